package survey

// Compiler Explorer hides the directives that mark a compiler's output. People imitate a compiler's
// labels, so those count only if the code also has a compiler's shape.

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// compilers are the directives that only a compiler writes.
const compilers isa.Words = ".file .ident .cfi_startproc .abicalls"

// shape is what labels and branches show of who wrote the code.
type shape struct {
	localLabels  int                 // a compiler's .L3 or $L3
	namedTargets bool                // a conditional branch goes to a label such as loop
	branch       *syntax.Instruction // the last instruction, if it is a branch or a jump
	returns      bool                // on MIPS, it jumps through $ra
	closed       bool                // control does not run off the end of the code so far

	// On MIPS, a branch's slot is the instruction after it.
	emptySlot   bool // a label or another branch stands there
	workingSlot int  // the line of the first that is no nop
	returnSlot  bool // a return has one
	returnWorks bool // which is no nop, and would never run without delay slots
}

func isLocalLabel(name string) bool {
	stem := strings.TrimRight(name, "0123456789_")
	return stem != name && isa.Words(".L .LC .LBB $L $LC $BB").Has(stem)
}

func isBranch(name string) bool {
	return name[0] == 'j' || name[0] == 'b' && !syntax.HasPrefix(name, "bre", "bclr", "bset", "binv", "bext") || isa.Words("call tail ret").Has(name)
}

func isConditional(name string) bool {
	return isBranch(name) && name[0] == 'b' && name != "b" && name != "bal"
}

func isReturn(in *syntax.Instruction) bool {
	return in.Mnemonic[0] == 'j' && len(in.Operands) == 1 && in.Operands[0].Sigil && isa.Words("31 ra").Has(in.Operands[0].Name)
}

func (h *shape) traceLabel(name string) {
	h.emptySlot, h.branch = h.emptySlot || h.branch != nil, nil
	if isLocalLabel(name) {
		h.localLabels++
	}
}

func (h *shape) trace(in *syntax.Instruction, line int) {
	name, before := in.Mnemonic, h.branch
	h.branch, h.closed = nil, false
	switch {
	case isBranch(name):
		h.branch, h.emptySlot = in, h.emptySlot || before != nil
		h.returns = h.returns || isReturn(in)
		h.closed = in.Syntax == syntax.RISCV && !isConditional(name)
		if n := len(in.Operands); n > 0 && isConditional(name) {
			target := in.Operands[n-1].Name
			h.namedTargets = h.namedTargets || target != "" && !in.Operands[n-1].Sigil && !strings.ContainsAny(target[:1], ".$0123456789")
		}
	case before != nil && in.Syntax == syntax.MIPS:
		returns := isReturn(before)
		h.closed = !isConditional(before.Mnemonic)
		h.returnSlot, h.returnWorks = h.returnSlot || returns, h.returnWorks || returns && name != "nop"
		if h.workingSlot == 0 && name != "nop" {
			h.workingSlot = line
		}
	case name == "ebreak" || name == "unimp": // as a compiler writes a trap
		h.closed = true
	}
}

func (s *Survey) concludeCompiled() {
	declared := s.Has(compilers) || s.count(".type .size") == 2
	looks := s.localLabels > 0 && !s.namedTargets
	if s.File.Syntax == syntax.MIPS {
		// A compiler numbers the registers, and fills every slot, even that of its last jump.
		looks = (looks || s.returnWorks && !s.namedTargets && s.Entry() != "") && s.numeric >= 0 &&
			!s.emptySlot && s.branch == nil && (s.returnSlot || s.closed) &&
			(s.made == 0 || s.localLabels > 1 && s.numeric > 0 && s.Has("nop"))
		s.FillsSlots = looks
		s.noteIf(looks && !declared && !s.NoReorder && !s.returnWorks && s.workingSlot > 0, doubtfulSlots, s.workingSlot)
	} else {
		looks = looks && s.made == 0 && s.Has("ret jr j tail") && (s.closed || s.Entry() == "")
	}
	s.noteIf(declared || looks, compiled, 1)
}
