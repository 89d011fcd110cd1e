package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// kernelBase is where the kernel's half of MIPS's addresses starts.
const kernelBase = 0x8000_0000

// kernelText handles .ktext. With no address, it carries on from the last one.
func (a *assembler) kernelText(address string) error {
	base := int64(kernelBase)
	for _, s := range a.sections {
		if strings.HasPrefix(s.name, ".ktext") {
			base = int64(s.base)
		}
	}
	if address != "" {
		e, err := grammar.Expr(address)
		if err == nil {
			base, err = a.absolute(e, a.here)
		}
		if base = int64(uint32(base)); err != nil || base < kernelBase || base%4 != 0 {
			return syntax.Faultf(".ktext takes nothing, or the address of a word from %#x up", kernelBase).Hinted("the exception handler is at 0x80000180")
		}
	}
	a.enter(fmt.Sprintf(".ktext %#x", base), true)
	a.current.fixed, a.current.base = true, uint64(base)
	return nil
}

// placeKernel gives the kernel's instructions the slots after the program's.
func (a *assembler) placeKernel() error {
	a.kernelSlots = map[uint64]int32{}
	for _, s := range slices.SortedFunc(slices.Values(a.sections), func(s, t *section) int { return cmp.Compare(s.base, t.base) }) {
		if !s.text || !s.fixed {
			continue
		}
		for _, it := range s.items {
			if _, taken := a.kernelSlots[it.address()]; taken {
				return a.ErrorIn(it.statement, syntax.Faultf("there is already an instruction at %#x", it.address()))
			}
			a.kernelSlots[it.address()], a.items = int32(len(a.items)), append(a.items, it)
		}
	}
	return nil
}
