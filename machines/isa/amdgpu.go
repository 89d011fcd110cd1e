package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// GPU is one SIMD unit of an AMD GPU, running some waves of one kernel.
type GPU struct {
	Waves   int  `toml:"waves" range:"1,20" doc:"waves that share the SIMD, each running the same code"`
	Wave    int  `toml:"wave" range:"32,64" doc:"lanes in a wave: 64, or from gfx10 on 32"`
	XNACK   bool `toml:"xnack" doc:"a memory access may be replayed after a page fault"`
	TGSplit bool `toml:"tgsplit" doc:"a work-group may span compute units, so flat accesses never go to LDS"`
	Latency struct {
		VMEM   int `toml:"vmem" range:"1,100000" doc:"cycles for a buffer, image, flat, global or scratch access"`
		SMEM   int `toml:"smem" range:"1,100000" doc:"cycles for a scalar load"`
		LDS    int `toml:"lds" range:"1,100000" doc:"cycles for an access to the local data share"`
		Export int `toml:"export" range:"1,100000" doc:"cycles for an export"`
		Branch int `toml:"branch" range:"1,100000" doc:"cycles from a taken branch to its target"`
	} `toml:"latency"`

	Target *GPUTarget
}

// GPUTarget is what LLVM knows of one processor.
type GPUTarget struct {
	Name       string // as gfx90a, whatever it was called
	Generation int    // 6 to 12
	features   []string
	modes      map[int]gpuMode // by wave size
}

// gpuMode is a target at one wave size.
type gpuMode struct {
	bit                            uint64 // in the table's sets
	maxWaves, vgprs, vgprsPerBlock int
}

// Has reports whether the target has one of the LLVM features that the generator keeps.
func (t *GPUTarget) Has(feature string) bool { return slices.Contains(t.features, feature) }

// GPUNames lists the GPU targets, under every name that LLVM has for them.
func GPUNames() (names []string) {
	for name := range gpuRows("=") {
		names = append(names, name[1:])
	}
	return names
}

func GPUTargetNamed(name string) *GPUTarget {
	row := strings.Split(gpuRow("="+name), "\t")
	target := &GPUTarget{Name: row[0], features: strings.Fields(row[4]), modes: map[int]gpuMode{}}
	target.Generation, _ = strconv.Atoi(row[1])
	for i, wave := range []int{32, 64} {
		if n := tableNumbers(row[2+i]); len(n) > 0 {
			target.modes[wave] = gpuMode{1 << n[0], n[1], n[2], n[3]}
		}
	}
	return target
}

// NewGPU returns one of GPUNames, with its usual settings.
func NewGPU(name string) *GPU {
	target := GPUTargetNamed(name)
	gpu := &GPU{Target: target, Waves: 1, Wave: 64, XNACK: target.Has("xnack-support")}
	if target.Generation >= 10 {
		gpu.Wave = 32
	}
	gpu.Latency.VMEM = gpu.latencyOf("buffer_load_dword")
	gpu.Latency.SMEM = gpu.latencyOf("s_load_dword")
	gpu.Latency.LDS = gpu.latencyOf("ds_read_b32")
	gpu.Latency.Export = max(1, gpu.latencyOf("exp")) // CDNA has no exports
	gpu.Latency.Branch = gpu.latencyOf("s_branch")
	return gpu
}

func (t *GPUTarget) Family() string {
	switch {
	case t.Has("mai-insts"):
		return "CDNA"
	case t.Generation >= 10:
		return "RDNA"
	}
	return "GCN"
}

func (g *GPU) mode() gpuMode { return g.Target.modes[g.Wave] }

func (g *GPU) latencyOf(mnemonic string) int {
	for _, form := range gpuForms(mnemonic) {
		if form.modes&g.mode().bit != 0 {
			return form.latency
		}
	}
	return 0
}

// Validate implements Spec.
func (g *GPU) Validate() error {
	mode, known := g.Target.modes[g.Wave]
	switch {
	case !known:
		sizes := map[bool]string{true: "32 or 64", false: "64"}[g.Target.Generation >= 10]
		if g.Target.Has("gfx1250-insts") {
			sizes = "32"
		}
		return fmt.Errorf("a wave on %s has %s lanes, not %d", g.Target.Name, sizes, g.Wave)
	case g.Waves > mode.maxWaves:
		return fmt.Errorf("a SIMD of %s holds at most %d waves, not %d", g.Target.Name, mode.maxWaves, g.Waves)
	case g.XNACK && !g.Target.Has("xnack-support"):
		return fmt.Errorf("%s has no xnack", g.Target.Name)
	}
	return nil
}

// Occupancy is how many waves fit on a SIMD.
type Occupancy struct {
	Waves, Most int      // with this many registers, and with any number
	Limit       RegClass // the class that holds Waves under Most, if one does
}

// Occupancy returns the waves that fit when each needs so many 32-bit registers of each class.
func (g *GPU) Occupancy(scalar, vector, accumulator int) Occupancy {
	mode := g.mode()
	o := Occupancy{Waves: mode.maxWaves, Most: mode.maxWaves}
	limit := func(class RegClass, total, used, block int) {
		if fit := max(1, total/roundUp(max(used, 1), block)); fit < o.Waves {
			o.Waves, o.Limit = fit, class
		}
	}
	if g.Target.Has("gfx90a-insts") { // one file holds both kinds
		vector, accumulator = roundUp(vector, 4)+accumulator, 0
	}
	limit(VectorRegs, mode.vgprs, vector, mode.vgprsPerBlock)
	limit(AccumulatorRegs, mode.vgprs, accumulator, mode.vgprsPerBlock)
	// VCC, and on later targets the scratch address and XNACK mask, come from the same file.
	// From gfx10 on every wave has its own.
	switch g.Target.Generation {
	case 6, 7:
		limit(GeneralRegs, 512, scalar+2, 8)
	case 8, 9:
		limit(GeneralRegs, 800, scalar+6, 4)
	}
	return o
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
