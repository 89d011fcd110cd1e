package aarch64

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

//go:embed table.bin
var tables string

var open = sync.OnceValue(func() *isa.Forms { return decode.Open(tables, &Dialect) })

// Dialect completes addresses, whose modifiers the tables treat as plain numbers, and system
// registers, which they treat as plain names.
var Dialect = decode.Dialect{
	Syntaxes: []syntax.Syntax{syntax.AArch64}, Wraps: false, Expand: nil, Pseudos: nil, Respell: respell, Finish: finish,
	Notation: shape.Notation{TakesTarget: takesTarget, Keyword: keyword, BareAddresses: false, AddressKey: addressKey},
}

// Conditions lists them all, with the names that SVE gives them.
const Conditions isa.Words = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al nv none any nlast last first nfrst pmore plast tcont tstop"

func takesTarget(name string, _ bool) bool {
	return name == "b" || name == "bl" || syntax.HasPrefix(name, "b.", "bc.", "cb", "tbz", "tbnz") || name[0] == 'b' && Conditions.Has(name[1:])
}

func keyword(name string) string {
	switch {
	case Conditions.Has(name):
		return shape.Condition
	case name == "all": // Some cores count a whole SVE vector faster.
		return name
	}
	return ""
}

// addressKey makes each way of writing an address its own form.
func addressKey(_ *syntax.Instruction, a *syntax.Address, base, index, modifiers string) string {
	key := "[" + base
	if index != "" {
		key += ", " + index
	}
	if a.Displacement != nil {
		key += ", imm"
	}
	if a.Modifiers != nil {
		key += ", " + modifiers
	}
	if a.PreIndex {
		return key + "]!"
	}
	return key + "]"
}

func respell(d *decode.Decoder, in *syntax.Instruction) []*syntax.Instruction {
	if last := len(in.Operands) - 1; last == 1 && in.Operands[last].Kind == syntax.Word && (in.Mnemonic == "adrp" || in.Mnemonic == "adr") {
		// A variable may well be called s1 or lo.
		return []*syntax.Instruction{decode.Edited(in, func(in *syntax.Instruction) { in.Operands[last].Kind = syntax.Immediate })}
	}
	return d.NamesAsNumbers(in)
}

func finish(d *decode.Decoder, in *isa.Instruction, _ table.Form) {
	accessSystemRegister(d, in)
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

// systemRegisters are those that other instructions also use, each by name and then by encoding.
var systemRegisters = []string{"nzcv", "s3_3_c4_c2_0", "fpcr", "s3_3_c4_c4_0", "fpsr", "s3_3_c4_c4_1", "fpmr", "s3_3_c4_c4_2"}

// accessSystemRegister follows each of those by itself. All the rest count as one register, since
// cores access them in order.
func accessSystemRegister(d *decode.Decoder, in *isa.Instruction) {
	named := func(operand int) isa.Access {
		if i := slices.Index(systemRegisters, in.Syntax.Operands[operand].Name); i >= 0 {
			return d.Implicit(systemRegisters[i&^1])
		}
		return d.Implicit("sysreg")
	}
	switch in.Opcode {
	case "MSR":
		in.Writes = append(in.Writes, named(0))
	case "MRS":
		in.Reads = append(in.Reads, named(1))
		// The flags tell whether a random number could be had.
		if slices.Contains([]string{"rndr", "rndrrs", "s3_3_c2_c4_0", "s3_3_c2_c4_1"}, in.Syntax.Operands[1].Name) {
			in.Writes = append(in.Writes, d.Implicit("nzcv"))
		}
	}
}
