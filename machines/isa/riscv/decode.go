package riscv

import (
	_ "embed"
	"fmt"
	"math/bits"
	"slices"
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

// pseudo is one pseudo-instruction. Its pattern has a letter for each operand: a
// register, a number, a value (number or symbol), or a label, which may have a register's name.
// In its expansion, $m is the mnemonic and $0 the first operand.
type pseudo struct {
	mnemonics          isa.Words
	pattern, expansion string
}

const (
	loads       = "lb lbu lh lhu lw lwu ld"
	withScratch = "sb sh sw sd flh flw fld flq fsh fsw fsd fsq"
)

var pseudos = []pseudo{
	{"la lla", "rl", "auipc $0, %pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"},
	{"lga", "rv", "auipc $0, %got_pcrel_hi($1); ld $0, %pcrel_lo($1)($0)"},
	{"la.tls.ie", "rv", "auipc $0, %tls_ie_pcrel_hi($1); ld $0, %pcrel_lo($1)($0)"},
	{"la.tls.gd", "rv", "auipc $0, %tls_gd_pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"},
	{loads + " " + withScratch, "rn", "$m $0, $1(zero)"},
	{loads, "rv", "auipc $0, %pcrel_hi($1); $m $0, %pcrel_lo($1)($0)"},
	{withScratch, "rvr", "auipc $2, %pcrel_hi($1); $m $0, %pcrel_lo($1)($2)"},
	{"b", "l", "j $0"},
	{"uret", "", "mret"},
	{"subi", "rrv", "addi $0, $1, -($2)"},
	{"seq", "rrr", "sub $0, $1, $2; seqz $0, $0"},
	{"sne", "rrr", "sub $0, $1, $2; snez $0, $0"},
	{"sge", "rrr", "slt $0, $1, $2; xori $0, $0, 1"},
	{"sgeu", "rrr", "sltu $0, $1, $2; xori $0, $0, 1"},
	{"sle", "rrr", "slt $0, $2, $1; xori $0, $0, 1"},
	{"sleu", "rrr", "sltu $0, $2, $1; xori $0, $0, 1"},
	{"vmsge.vx", "rrr", "vmslt.vx $0, $1, $2; vmnot.m $0, $0"},
	{"vmsgeu.vx", "rrr", "vmsltu.vx $0, $1, $2; vmnot.m $0, $0"},
	{"vmsge.vx", "rrrr", "vmslt.vx $0, $1, $2, $3; vmxor.mm $0, $0, v0"},
	{"vmsgeu.vx", "rrrr", "vmsltu.vx $0, $1, $2, $3; vmxor.mm $0, $0, v0"},
}

var pseudoUses = sync.OnceValue(func() map[string]decode.Pseudo {
	uses := map[string]decode.Pseudo{"b": {Flow: isa.Jump}, "uret": {Flow: isa.Return}}
	words := strings.NewReplacer("r", ", register", "n", ", imm", "v", ", symbol", "l", ", label")
	for _, pseudo := range pseudos {
		for mnemonic := range strings.FieldsSeq(string(pseudo.mnemonics)) {
			use := uses[mnemonic]
			use.Shapes = append(use.Shapes, strings.TrimPrefix(words.Replace(pseudo.pattern), ", "))
			uses[mnemonic] = use
		}
	}
	return uses
})

func expand(d *decode.Decoder, in *syntax.Instruction) []string {
	if in.Mnemonic == "li" && fitsPattern(d, in, "rn") {
		if value, _ := in.Operands[1].Value.Constant(); !isa.Fits(value, 12) {
			return loadImmediate(in.Operands[0].Name, value)
		}
	}
	for _, pseudo := range pseudos {
		if !pseudo.mnemonics.Has(in.Mnemonic) || !fitsPattern(d, in, pseudo.pattern) {
			continue
		}
		replacements := []string{"$m", in.Mnemonic}
		for i, o := range in.Operands {
			replacements = append(replacements, fmt.Sprint("$", i), in.Text[o.Span.From:o.Span.To])
		}
		steps, replacer := strings.Split(pseudo.expansion, "; "), strings.NewReplacer(replacements...)
		for i, step := range steps {
			steps[i] = replacer.Replace(step)
		}
		return steps
	}
	return nil
}

func fitsPattern(d *decode.Decoder, in *syntax.Instruction, pattern string) bool {
	return slices.EqualFunc(in.Operands, []byte(pattern), func(o syntax.Operand, letter byte) bool {
		register := o.Kind == syntax.Word && d.Operand(o.Name) != 0
		switch bare := o.Kind == syntax.Word || o.Kind == syntax.Immediate; letter {
		case 'r':
			return register
		case 'n':
			_, constant := o.Value.Constant()
			return bare && constant
		case 'v':
			return bare && !register
		default:
			return bare
		}
	})
}

// loadImmediate builds a constant with the base instructions: directly, or else without its
// trailing or leading zeros and then a shift, whichever is shortest.
func loadImmediate(rd string, value int64) []string {
	best := buildConstant(rd, value)
	try := func(shifted int64, shift string, by int) {
		if steps := append(buildConstant(rd, shifted), fmt.Sprintf("%s %s, %s, %d", shift, rd, rd, by)); len(steps) < len(best) {
			best = steps
		}
	}
	if zeros := bits.TrailingZeros64(uint64(value)); zeros > 0 {
		try(value>>zeros, "slli", zeros)
	}
	if zeros := bits.LeadingZeros64(uint64(value)); zeros > 0 {
		try(value<<zeros|(1<<zeros-1), "srli", zeros)
		try(value<<zeros, "srli", zeros)
	}
	return best
}

// buildConstant makes all but the low 12 bits of a constant, then adds those.
func buildConstant(rd string, value int64) (steps []string) {
	low, add := value<<52>>52, "addi"
	switch high := value - low; {
	case high == 0:
		return []string{fmt.Sprintf("addi %s, zero, %d", rd, low)}
	case value == int64(int32(value)):
		if steps = []string{fmt.Sprintf("lui %s, %d", rd, high>>12&0xfffff)}; high != int64(int32(high)) {
			add = "addiw" // lui has overflowed, and the sum must wrap back.
		}
	default:
		shift := bits.TrailingZeros64(uint64(high))
		if high >>= shift; shift > 12 && !isa.Fits(high, 12) && high<<12 == int64(int32(high<<12)) {
			high, shift = high<<12, shift-12 // lui shifts by 12 for nothing.
		}
		steps = append(buildConstant(rd, high), fmt.Sprintf("slli %s, %s, %d", rd, rd, shift))
	}
	if low != 0 {
		steps = append(steps, fmt.Sprintf("%s %s, %s, %d", add, rd, rd, low))
	}
	return steps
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
