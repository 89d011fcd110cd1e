package machines

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
)

// Default names the machine for code of an instruction set when the user names none: the
// host's CPU if it runs that code and has a model, else a current core.
func Default(arch isa.Arch) string {
	host := hostCPU()
	if slices.ContainsFunc(spec.LLVMCPUs(), func(cpu spec.CPU) bool { return cpu.Name == host && cpu.Arch == arch }) {
		return host
	}
	return Current(arch)
}

// Current names a recent core whose model covers most of an instruction set.
func Current(arch isa.Arch) string {
	return map[isa.Arch]string{isa.X86: "sapphirerapids", isa.AArch64: "neoverse-v2", isa.RISCV: "sifive-p670", isa.MIPS: "five-stage", isa.AMDGPU: "gfx942"}[arch]
}
