package isa

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

// riscvDialect expands the pseudo-instructions that are more than one instruction, or that
// only RARS and Venus have.
type riscvDialect struct{}

// riscvPseudo is one pseudo-instruction. Its pattern has a letter for each operand: a
// register, a number, a value (number or symbol), or a label, which may have a register's name.
// In its expansion, $m is the mnemonic and $0 the first operand.
type riscvPseudo struct {
	mnemonics, pattern, expansion string
}

const (
	riscvLoads       = "lb lbu lh lhu lw lwu ld"
	riscvWithScratch = "sb sh sw sd flh flw fld flq fsh fsw fsd fsq"
)

var riscvPseudos = []riscvPseudo{
	{"la lla", "rl", "auipc $0, %pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"},
	{"lga", "rv", "auipc $0, %got_pcrel_hi($1); ld $0, %pcrel_lo($1)($0)"},
	{"la.tls.ie", "rv", "auipc $0, %tls_ie_pcrel_hi($1); ld $0, %pcrel_lo($1)($0)"},
	{"la.tls.gd", "rv", "auipc $0, %tls_gd_pcrel_hi($1); addi $0, $0, %pcrel_lo($1)"},
	{riscvLoads + " " + riscvWithScratch, "rn", "$m $0, $1(zero)"},
	{riscvLoads, "rv", "auipc $0, %pcrel_hi($1); $m $0, %pcrel_lo($1)($0)"},
	{riscvWithScratch, "rvr", "auipc $2, %pcrel_hi($1); $m $0, %pcrel_lo($1)($2)"},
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

func (riscvDialect) pseudos() map[string]pseudoUse { return riscvPseudoUses() }

var riscvPseudoUses = sync.OnceValue(func() map[string]pseudoUse {
	uses := map[string]pseudoUse{"b": {flow: Jump}, "uret": {flow: Return}}
	words := strings.NewReplacer("r", ", register", "n", ", imm", "v", ", symbol", "l", ", label")
	for _, pseudo := range riscvPseudos {
		for mnemonic := range strings.FieldsSeq(pseudo.mnemonics) {
			use := uses[mnemonic]
			use.shapes = append(use.shapes, strings.TrimPrefix(words.Replace(pseudo.pattern), ", "))
			uses[mnemonic] = use
		}
	}
	return uses
})

func (riscvDialect) expand(d *tableDecoder, in *syntax.Instruction) []string {
	if in.Mnemonic == "li" && fitsPattern(d, in, "rn") {
		if value, _ := in.Operands[1].Value.Constant(); !fitsImmediate(value) {
			return loadImmediate(in.Operands[0].Name, value)
		}
	}
	for _, pseudo := range riscvPseudos {
		if !strings.Contains(" "+pseudo.mnemonics+" ", " "+in.Mnemonic+" ") || !fitsPattern(d, in, pseudo.pattern) {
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

func fitsPattern(d *tableDecoder, in *syntax.Instruction, pattern string) bool {
	return slices.EqualFunc(in.Operands, []byte(pattern), func(o syntax.Operand, letter byte) bool {
		register := o.Kind == syntax.Word && d.regs.Operand(o.Name) != 0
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

func fitsImmediate(value int64) bool { return -2048 <= value && value < 2048 }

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
		if high >>= shift; shift > 12 && !fitsImmediate(high) && high<<12 == int64(int32(high<<12)) {
			high, shift = high<<12, shift-12 // lui shifts by 12 for nothing.
		}
		steps = append(buildConstant(rd, high), fmt.Sprintf("slli %s, %s, %d", rd, rd, shift))
	}
	if low != 0 {
		steps = append(steps, fmt.Sprintf("%s %s, %s, %d", add, rd, rd, low))
	}
	return steps
}

func (riscvDialect) respell(d *tableDecoder, in *syntax.Instruction) []*syntax.Instruction {
	// vsetvli's later fields may be left out.
	if strings.HasPrefix(in.Mnemonic, "vset") && len(in.Operands) > 2 && d.isName(&in.Operands[2]) {
		return []*syntax.Instruction{edited(in, func(in *syntax.Instruction) {
			for len(in.Operands) < 6 {
				in.Operands = append(in.Operands, in.Operands[2])
			}
		})}
	}
	return d.namesAsNumbers(in)
}

func (riscvDialect) finish(d *tableDecoder, in *Instruction, _ table.Form) {
	switch operands := in.Syntax.Operands; {
	case strings.HasPrefix(in.Opcode, "CSRR"):
		d.accessCSR(in)
	case hasPrefix(in.Opcode, "VLOX", "VLUX", "VSOX", "VSUX"):
		in.Memory[0].Index = in.RegisterAt(operands[2].Span)
	case in.Rounding != 0 && slices.Contains([]string{"rne", "rtz", "rdn", "rup", "rmm"}, operands[len(operands)-1].Name):
		in.Rounding = 0
	case (in.Opcode == "VSETVLI" || in.Opcode == "VSETVL") && d.isZero(&operands[0]) && d.isZero(&operands[1]):
		in.Reads = append(in.Reads, d.implicit("vl")) // It changes the type, and keeps the length.
	}
}

func (d *tableDecoder) isZero(o *syntax.Operand) bool {
	if reg := d.regs.Operand(o.Name); o.Kind == syntax.Word && reg != 0 {
		return d.isa.Registers[reg].Constant
	}
	value, constant := o.Value.Constant()
	return constant && value == 0
}
