package execute

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/program"
)

// Manner is what a tool that rewrites a program must know of its dialect.
type Manner struct {
	GNU      bool // it is for GNU as
	Textbook bool // registers are R1 and F1, and comments start with a semicolon
	Compiled bool // it keeps to the calling convention
	Bare     bool // no access can fault
	Terminal bool // a store may be a command that prints, or changes other memory
}

// Manner describes the program's dialect.
func (im *Image) Manner() Manner {
	d := im.Dialect
	return Manner{GNU: d.GNU, Textbook: d.Textbook, Compiled: im.Compiled, Bare: im.Bare, Terminal: d.HasTerminal && !im.Bare}
}

// Code lists the instructions by slot.
func (im *Image) Code() []*program.Instruction { return im.listing }

// Successors returns the slot that follows one, and the one that it names as a target; -1 for none.
func (im *Image) Successors(slot int) (next, target int) {
	return int(im.code[slot].Next), int(im.code[slot].Target)
}

// AddressOf returns the address of a label of data.
func (im *Image) AddressOf(name string) (uint64, bool) {
	i := slices.IndexFunc(im.Labels, func(l assemble.Label) bool { return l.Name == name })
	if i < 0 {
		return 0, false
	}
	return im.Labels[i].Address, true
}

// FarBranches counts the branches whose targets their encoding could not reach. They run here,
// but not every assembler would take them.
func (im *Image) FarBranches() (count int) {
	reach := int64(1 << 12)
	if im.Dialect.Arch == mips.Arch {
		reach = 1 << 17
	}
	for slot := range im.code {
		if in := &im.code[slot]; in.class == branches && in.Target >= 0 {
			if distance := int64(im.listing[in.Target].Address - im.listing[slot].Address); distance >= reach || distance < -reach+4 {
				count++
			}
		}
	}
	return count
}
