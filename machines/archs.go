package machines

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Archs is every instruction set, in the order in which their machines are listed.
var Archs = []*isa.Arch{x86.Arch, aarch64.Arch, riscv.Arch, mips.Arch, amdgpu.Arch}

// ArchOf returns the instruction set that a syntax spells.
func ArchOf(notation syntax.Syntax) *isa.Arch {
	return Archs[slices.IndexFunc(Archs, func(arch *isa.Arch) bool { return slices.Contains(arch.Syntaxes, notation) })]
}

// ClassroomArchs lists the instruction sets whose programs can be executed.
func ClassroomArchs() []*isa.Arch {
	return slices.DeleteFunc(slices.Clone(Archs), func(arch *isa.Arch) bool { return arch.Classroom == nil })
}

// Syntaxes lists the ways of writing some instruction sets.
func Syntaxes(archs []*isa.Arch) (notations []syntax.Syntax) {
	for _, arch := range archs {
		notations = append(notations, arch.Syntaxes...)
	}
	return notations
}
