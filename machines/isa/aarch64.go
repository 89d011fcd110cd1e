package isa

import (
	"slices"

	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

// aarch64Dialect completes addresses, whose modifiers the tables treat as plain numbers, and
// system registers, which they treat as plain names.
type aarch64Dialect struct{}

func (aarch64Dialect) expand(*tableDecoder, *syntax.Instruction) []string { return nil }
func (aarch64Dialect) pseudos() map[string]pseudoUse                      { return nil }

func (aarch64Dialect) respell(d *tableDecoder, in *syntax.Instruction) []*syntax.Instruction {
	if last := len(in.Operands) - 1; last == 1 && in.Operands[last].Kind == syntax.Word && (in.Mnemonic == "adrp" || in.Mnemonic == "adr") {
		// A variable may well be called s1 or lo.
		return []*syntax.Instruction{edited(in, func(in *syntax.Instruction) { in.Operands[last].Kind = syntax.Immediate })}
	}
	return d.namesAsNumbers(in)
}

func (aarch64Dialect) finish(d *tableDecoder, in *Instruction, _ table.Form) {
	d.accessSystemRegister(in)
	at := slices.IndexFunc(in.Syntax.Operands, func(o syntax.Operand) bool { return o.Kind == syntax.Memory })
	if at < 0 || len(in.Memory) == 0 {
		return
	}
	m := &in.Memory[0]
	for _, modifier := range in.Syntax.Operands[at].Address.Modifiers {
		if shift, ok := modifier.Value.Constant(); ok && m.Index != 0 {
			m.Scale = 1 << (shift & 7)
		} else if m.Displacement != 0 { // It counts vectors, whose length is not known.
			m.Symbol, m.Displacement = in.Syntax.Operands[at].Address.Displacement.String()+"*vl", 0
		}
	}
}
