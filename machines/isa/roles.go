package isa

import (
	"slices"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Roles picks out operands. For each place, counted from the destination as 0, it has the
// beginnings of the mnemonics whose operand in that place is meant.
type Roles [AnyOperand + 1]Words

// AnyOperand stands for every place in Roles.
const AnyOperand = 4

func (r *Roles) Has(in *Instruction, access Access) bool {
	place := slices.IndexFunc(DestinationFirst(in.Syntax), func(o syntax.Operand) bool { return o.Span.From <= access.Span.From && access.Span.To <= o.Span.To })
	return place >= 0 && (r[AnyOperand].Begin(in.Syntax.Mnemonic) || r[min(place, AnyOperand)].Begin(in.Syntax.Mnemonic))
}

// DestinationFirst returns an instruction's operands in the order that all syntaxes but AT&T's have.
func DestinationFirst(in *syntax.Instruction) []syntax.Operand {
	if in.Syntax != syntax.ATT {
		return in.Operands
	}
	operands := slices.Clone(in.Operands)
	slices.Reverse(operands)
	return operands
}
