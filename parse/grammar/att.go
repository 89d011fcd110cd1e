package grammar

import (
	"cmp"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/syntax"
)

// attOperands is the grammar of x86 operands in AT&T syntax.
type attOperands struct {
	Operands []*attOperand `parser:"@@ (',' @@)*"`
}

type attOperand struct {
	Pos, EndPos lexer.Position
	Indirect    bool          `parser:"@'*'?"`
	Register    lexer.Token   `parser:"( @Register (?! ':')"`
	Slot        lexer.Token   `parser:"  ('(' @Number ')')?"`
	Immediate   *expression   `parser:"| '$' @@"`
	Rounding    *decoration   `parser:"| @@"`
	Memory      *attMemory    `parser:"| @@ )"`
	Decorations []*decoration `parser:"@@*"`
}

type attMemory struct {
	Segment      lexer.Token   `parser:"(@Register ':')?"`
	Registers    *attRegisters `parser:"( @@"`
	Displacement *expression   `parser:"| @@"`
	After        *attRegisters `parser:"  @@? )"`
}

type attRegisters struct {
	Base  lexer.Token `parser:"'(' (?= Register | ',') @Register?"`
	Index lexer.Token `parser:"(',' @Register?"`
	Scale *expression `parser:" (','? @@)? )? ')'"`
}

func (list *attOperands) lower(l *lowering) []syntax.Operand {
	operands := make([]syntax.Operand, 0, len(list.Operands))
	for _, node := range list.Operands {
		var operand syntax.Operand
		switch {
		case present(node.Register):
			operand = l.x86Word(node.Register, node.Slot)
		case node.Immediate != nil:
			operand = syntax.Operand{Kind: syntax.Immediate, Sigil: true, Value: node.Immediate.lower(l)}
		case node.Rounding != nil:
			operand = node.Rounding.lower(l)
		default:
			operand = node.Memory.lower(l, l.between(node.Pos, node.EndPos))
		}
		operand.Indirect = node.Indirect
		operand.Span = l.undecorated(node.Pos, node.EndPos, node.Decorations)
		operands = decorate(l, operands, operand, node.Decorations)
	}
	return operands
}

// lower leaves a bare displacement as a value, since it may be a branch's target.
func (m *attMemory) lower(l *lowering, span syntax.Span) syntax.Operand {
	registers := cmp.Or(m.Registers, m.After)
	if registers == nil && !present(m.Segment) {
		return l.value(m.Displacement)
	}
	address := &syntax.Address{Segment: l.optionalWord(m.Segment), Displacement: m.Displacement.lower(l)}
	if registers != nil {
		address.Base, address.Index = l.optionalWord(registers.Base), l.optionalWord(registers.Index)
		if registers.Scale != nil {
			l.setScale(address, registers.Scale.lower(l), span)
		}
		dropZeroIndex(address)
	}
	return syntax.Operand{Kind: syntax.Memory, Address: address}
}
