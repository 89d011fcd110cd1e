package riscv

import (
	_ "embed"
	"strings"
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

// Dialect expands the pseudo-instructions that are more than one instruction, or that only RARS and
// Venus have.
var Dialect = decode.Dialect{
	Syntaxes: []syntax.Syntax{syntax.RISCV}, Wraps: true, Expand: expand, Pseudos: pseudoUses, Respell: respell, Finish: finish,
	Notation: shape.Notation{
		TakesTarget: takesTarget, Keyword: keyword, BareAddresses: false,
		AddressKey: func(_ *syntax.Instruction, _ *syntax.Address, base, _, _ string) string {
			return "offset(" + base + ")"
		},
	},
}

func takesTarget(mnemonic string, _ bool) bool {
	name := strings.TrimPrefix(mnemonic, "c.")
	return isa.Words("j jal call tail").Has(name) || syntax.HasPrefix(name, "beq", "bne", "blt", "bge", "bgt", "ble")
}

// staticRounding is the rounding modes that do not come from a register.
const staticRounding isa.Words = "rne rtz rdn rup rmm"

func keyword(name string) string {
	if name == "dyn" || staticRounding.Has(name) {
		return "rounding"
	}
	return ""
}

func respell(d *decode.Decoder, in *syntax.Instruction) []*syntax.Instruction {
	// vsetvli's later fields may be left out.
	if strings.HasPrefix(in.Mnemonic, "vset") && len(in.Operands) > 2 && d.IsName(&in.Operands[2]) {
		return []*syntax.Instruction{decode.Edited(in, func(in *syntax.Instruction) {
			for len(in.Operands) < 6 {
				in.Operands = append(in.Operands, in.Operands[2])
			}
		})}
	}
	return d.NamesAsNumbers(in)
}

func finish(d *decode.Decoder, in *isa.Instruction, _ table.Form) {
	switch operands := in.Syntax.Operands; {
	case strings.HasPrefix(in.Opcode, "CSRR"):
		accessCSR(d, in)
	case syntax.HasPrefix(in.Opcode, "VLOX", "VLUX", "VSOX", "VSUX"):
		in.Memory[0].Index = in.RegisterAt(operands[2].Span)
	case in.Rounding != 0 && staticRounding.Has(operands[len(operands)-1].Name):
		in.Rounding = 0
	case (in.Opcode == "VSETVLI" || in.Opcode == "VSETVL") && isZero(d, &operands[0]) && isZero(d, &operands[1]):
		in.Reads = append(in.Reads, d.Implicit("vl")) // It changes the type, and keeps the length.
	}
}

func isZero(d *decode.Decoder, o *syntax.Operand) bool {
	if reg := d.Operand(o.Name); o.Kind == syntax.Word && reg != 0 {
		return d.Registers[reg].Constant
	}
	value, constant := o.Value.Constant()
	return constant && value == 0
}
