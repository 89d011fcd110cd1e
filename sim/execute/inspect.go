package execute

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/program"
)

// Code lists the instructions by slot.
func (im *Image) Code() []*program.Instruction { return im.listing }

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
