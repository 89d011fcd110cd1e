package spec

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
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

	Target *amdgpu.Target
}

// GPUMachine returns one of amdgpu.Names, with its usual settings.
func GPUMachine(name string) *Machine {
	target := amdgpu.TargetNamed(name)
	gpu := &GPU{Target: target, Waves: 1, Wave: 64, XNACK: target.Has("xnack-support")}
	if target.Generation >= 10 {
		gpu.Wave = 32
	}
	mode := gpu.Mode()
	gpu.Latency.VMEM = mode.LatencyOf("buffer_load_dword")
	gpu.Latency.SMEM = mode.LatencyOf("s_load_dword")
	gpu.Latency.LDS = mode.LatencyOf("ds_read_b32")
	gpu.Latency.Export = max(1, mode.LatencyOf("exp")) // CDNA has no exports
	gpu.Latency.Branch = mode.LatencyOf("s_branch")
	return &Machine{
		Spec:        gpu,
		Description: fmt.Sprintf("AMD %s GPU (%s), one SIMD", target.Family(), target.Name),
		Source:      "LLVM 22's AMDGPU scheduling model and hazard recognizer",
		Assumptions: []string{
			"Every memory access of a kind takes the same time: see the latency settings.",
			"A cycle is one issue slot, in which a wave issues at most one instruction.",
			"The hazard rules were confirmed against LLVM 22, not on a GPU.",
		},
	}
}

func (g *GPU) Mode() amdgpu.Mode { return g.Target.Mode(g.Wave) }

// Validate implements Spec.
func (g *GPU) Validate() error {
	switch most := g.Mode().MaxWaves; {
	case most == 0:
		sizes := map[bool]string{true: "32 or 64", false: "64"}[g.Target.Generation >= 10]
		if g.Target.Has("gfx1250-insts") {
			sizes = "32"
		}
		return fmt.Errorf("a wave on %s has %s lanes, not %d", g.Target.Name, sizes, g.Wave)
	case g.Waves > most:
		return fmt.Errorf("a SIMD of %s holds at most %d waves, not %d", g.Target.Name, most, g.Waves)
	case g.XNACK && !g.Target.Has("xnack-support"):
		return fmt.Errorf("%s has no xnack", g.Target.Name)
	}
	return nil
}

// SettingsFor returns the KEY=VALUE settings that fit the GPU to a file.
func (g *GPU) SettingsFor(file amdgpu.File) (settings []string) {
	if g.Target.Mode(file.Wave).MaxWaves > 0 && file.Wave != g.Wave {
		settings = append(settings, "wave=64") // any target with a choice starts at 32
	}
	if file.NoXNACK && g.XNACK && file.Target == g.Target.Name {
		settings = append(settings, "xnack=false")
	}
	if file.TGSplit {
		settings = append(settings, "tgsplit=true")
	}
	return settings
}
