package merge

import (
	"cmp"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

// A compiler reaches a global variable through a register that it has set earlier, often before the loop:
//
//	lui  a4, %hi(count)          lla  a5, table
//	...                          ...
//	lw   a0, %lo(count)(a4)      lw   a1, 8(a5)
//
// If every write that reaches such an access leaves the same, its address is that of a label, on any input.

// labelled is a register's content, where that is the same on every path.
type labelled struct {
	address int64
	upper   bool // it has only the part that %hi gives, and awaits %lo of the same
}

// fixedAddress returns the address that a node's memory operand always has, if that is known.
func (s *source) fixedAddress(n *node, at *syntax.Address) (int64, bool) {
	const mostSteps = 3
	base, ok := s.contentOf(n, at.Base, mostSteps)
	if ok {
		base, ok = s.plus(base, at.Displacement)
	}
	// A branch may be all that keeps a constant index within its array.
	address := uint64(base.address)
	return base.address, ok && s.image.Dialect.Data <= address && address < s.image.DataEnd
}

// plus adds a constant to an address, or completes one.
func (s *source) plus(base labelled, offset *syntax.Expr) (labelled, bool) {
	if base.upper {
		address, ok := s.partOf(offset, "lo")
		return labelled{address: address}, ok && address == base.address
	}
	constant, ok := offset.Constant()
	return labelled{address: base.address + constant}, ok
}

// partOf returns the address in %hi(label+4) or the like.
func (s *source) partOf(e *syntax.Expr, relocation string) (int64, bool) {
	if e == nil || e.Kind != syntax.Relocation || e.Op != relocation {
		return 0, false
	}
	return s.addressIn(e.Left)
}

func (s *source) addressIn(e *syntax.Expr) (int64, bool) {
	if e == nil {
		return 0, false
	}
	label, offset := isa.SplitSymbol(e)
	address, ok := s.image.AddressOf(cmp.Or(s.anchors()[label], label))
	return int64(address) + offset, ok && !isNumbered(label) && !s.Redefines(label)
}

// findAnchors gives the label that stands at each of gcc's section anchors, which it writes as
// ".set .LANCHOR0, . + 0" above the first of the variables that it reaches from there.
func (s *source) findAnchors() map[string]string {
	anchors, pending := map[string]string{}, ""
	for i := range s.File.Statements {
		statement := &s.File.Statements[i]
		if name, value := program.Assignment(statement); value != nil {
			if symbol, offset := isa.SplitSymbol(value); symbol == "." && offset == 0 {
				pending = name
			}
		} else if statement.Kind == syntax.Label && pending != "" {
			anchors[pending], pending = statement.Text, ""
		} else if statement.Kind != syntax.Comment && !syntax.HasPrefix(statement.Text, ".type", ".size", ".globl") {
			pending = ""
		}
	}
	return anchors
}

// contentOf returns what a register that a node reads must hold, going back by up to some instructions.
func (s *source) contentOf(n *node, register *syntax.Operand, steps int) (content labelled, ok bool) {
	f := n.block.Function
	// Only a compiler can be trusted to show every way into its code, and what each call changes.
	if !s.image.Compiled || register == nil || steps == 0 || s.Live(f).Err != nil {
		return content, false
	}
	if s.chains[f] == nil {
		s.chains[f] = s.Live(f).Chains()
	}
	chains := s.chains[f]
	for _, use := range chains.Reads[chains.StepOf(n.Statement())] {
		if use.Assumed || use.Reg != s.ISA.Classroom.RegisterOf(register) {
			continue
		}
		for _, definition := range use.Definitions() {
			if definition.Source != dataflow.Written {
				return content, false
			}
			written, known := s.resultOf(s.byStatement[chains.Steps[definition.Step].Statement], use.Reg, steps-1)
			if !known || ok && written != content {
				return content, false
			}
			content, ok = written, true
		}
	}
	return content, ok
}

// resultOf returns what a node leaves in a register, if that is an address or part of one.
func (s *source) resultOf(n *node, reg isa.Reg, steps int) (labelled, bool) {
	if n == nil || len(n.Syntax.Operands) < 2 || s.ISA.Classroom.RegisterOf(&n.Syntax.Operands[0]) != reg {
		return labelled{}, false
	}
	switch mnemonic, operands := n.Syntax.Mnemonic, n.Syntax.Operands; {
	case mnemonic == "lui":
		address, ok := s.partOf(operands[1].Value, "hi")
		return labelled{address, true}, ok
	case isa.Words("la lla").Has(mnemonic) && operands[1].Kind != syntax.Memory:
		address, ok := s.addressIn(operands[1].Value)
		return labelled{address: address}, ok
	case isa.Words("mv move").Has(mnemonic):
		return s.contentOf(n, &operands[1], steps)
	case isa.Words("addi addiu daddiu").Has(mnemonic) && len(operands) == 3 && operands[2].Value != nil:
		if base, ok := s.contentOf(n, &operands[1], steps); ok {
			return s.plus(base, operands[2].Value)
		}
	}
	return labelled{}, false
}
