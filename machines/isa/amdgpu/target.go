package amdgpu

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// Target is what LLVM knows of one processor.
type Target struct {
	Name       string // as gfx90a, whatever it was called
	Generation int    // 6 to 12
	features   []string
	modes      map[int]Mode // by wave size
}

// Mode is a target at one wave size.
type Mode struct {
	Target   *Target
	Wave     int // lanes
	MaxWaves int // on a SIMD; 0 if the target has no waves of that size

	bit                  uint64 // in the table's sets
	vgprs, vgprsPerBlock int
}

func (t *Target) Mode(wave int) Mode { return t.modes[wave] }

// Has reports whether the target has one of the LLVM features that the generator keeps.
func (t *Target) Has(feature string) bool { return slices.Contains(t.features, feature) }

// Names lists the GPU targets, under every name that LLVM has for them.
func Names() (names []string) {
	for name := range rows("=") {
		names = append(names, name[1:])
	}
	return names
}

// TargetNamed returns one of Names.
func TargetNamed(name string) *Target {
	fields := strings.Split(row("="+name), "\t")
	target := &Target{Name: fields[0], features: strings.Fields(fields[4]), modes: map[int]Mode{}}
	target.Generation, _ = strconv.Atoi(fields[1])
	for i, wave := range []int{32, 64} {
		if n := tableNumbers(fields[2+i]); len(n) > 0 {
			target.modes[wave] = Mode{target, wave, n[1], 1 << n[0], n[2], n[3]}
		}
	}
	return target
}

// Family is GCN, CDNA or RDNA.
func (t *Target) Family() string {
	switch {
	case t.Has("mai-insts"):
		return "CDNA"
	case t.Generation >= 10:
		return "RDNA"
	}
	return "GCN"
}

// LatencyOf returns the cycles that a mnemonic takes, or 0 if the target lacks it.
func (m Mode) LatencyOf(mnemonic string) int {
	for _, form := range formsOf(mnemonic) {
		if form.modes&m.bit != 0 {
			return form.latency
		}
	}
	return 0
}

// Occupancy is how many waves fit on a SIMD.
type Occupancy struct {
	Waves, Most int          // with this many registers, and with any number
	Limit       isa.RegClass // the class that holds Waves under Most, if one does
}

// Occupancy returns the waves that fit when each needs so many 32-bit registers of each class.
func (m Mode) Occupancy(scalar, vector, accumulator int) Occupancy {
	o := Occupancy{Waves: m.MaxWaves, Most: m.MaxWaves}
	limit := func(class isa.RegClass, total, used, block int) {
		if fit := max(1, total/roundUp(max(used, 1), block)); fit < o.Waves {
			o.Waves, o.Limit = fit, class
		}
	}
	if m.Target.Has("gfx90a-insts") { // one file holds both kinds
		vector, accumulator = roundUp(vector, 4)+accumulator, 0
	}
	limit(isa.VectorRegs, m.vgprs, vector, m.vgprsPerBlock)
	limit(isa.AccumulatorRegs, m.vgprs, accumulator, m.vgprsPerBlock)
	// VCC, and on later targets the scratch address and XNACK mask, come from the same file.
	// From gfx10 on every wave has its own.
	switch m.Target.Generation {
	case 6, 7:
		limit(isa.GeneralRegs, 512, scalar+2, 8)
	case 8, 9:
		limit(isa.GeneralRegs, 800, scalar+6, 4)
	}
	return o
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
