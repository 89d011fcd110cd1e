package machines

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
)

// gpuMachine returns one of GPUNames, with a *GPU as its Spec.
func gpuMachine(name string) *spec.Machine {
	gpu := isa.NewGPU(name)
	return &spec.Machine{
		Name: name, Archs: []isa.Arch{isa.AMDGPU}, Spec: gpu,
		Description: fmt.Sprintf("AMD %s GPU (%s), one SIMD", gpu.Target.Family(), gpu.Target.Name),
		Source:      "LLVM 22's AMDGPU scheduling model and hazard recognizer",
		Assumptions: []string{
			"Every memory access of a kind takes the same time: see the latency settings.",
			"A cycle is one issue slot, in which a wave issues at most one instruction.",
			"The hazard rules were confirmed against LLVM 22, not on a GPU.",
		},
	}
}
