package riscv

// These are the pseudo-instructions that stand for other than one instruction with the same operands.
// A loop that is repeated and a program that is executed both expand them from here.

import (
	"fmt"
	"math/bits"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Loads and Stores are those of integer registers.
const (
	Loads         = "lb lh lw ld lbu lhu lwu"
	Stores        = "sb sh sw sd"
	floatAccesses = "flh flw fld flq fsh fsw fsd fsq"
)

// Sequences lists them for RV32 or, if wide, for RV64. LoadConstant comes first.
func Sequences(wide bool) []isa.Pattern {
	load := "lw"
	if wide {
		load = "ld"
	}
	return []isa.Pattern{
		{"li", "r label", "lui {0}, %hi({1}); addi {0}, {0}, %lo({1})"},
		{"la lla", "r i12", "addi {0}, zero, {1}"},
		{"la lla", "r label", "auipc {0}, %pcrel_hi({1}); addi {0}, {0}, %pcrel_lo({1})"},
		{"lga", "r label", "auipc {0}, %got_pcrel_hi({1}); " + load + " {0}, %pcrel_lo({1})({0})"},
		{Loads + " " + Stores, "r i12", "{op} {0}, {1}(zero)"},
		{floatAccesses, "f i12", "{op} {0}, {1}(zero)"},
		{Loads, "r i32", "lui {0}, {1.hi}; {op} {0}, {1.lo}({0})"},
		{Loads, "r label", "auipc {0}, %pcrel_hi({1}); {op} {0}, %pcrel_lo({1})({0})"},
		{Stores, "r label r", "auipc {2}, %pcrel_hi({1}); {op} {0}, %pcrel_lo({1})({2})"},
		{floatAccesses, "f label r", "auipc {2}, %pcrel_hi({1}); {op} {0}, %pcrel_lo({1})({2})"},
		{"b", "label", "j {0}"},
		{"seq:seqz sne:snez", "r r r", "sub {*}; {op} {0}, {0}"},
		{"sge:slt sgeu:sltu", "r r r", "{op} {*}; xori {0}, {0}, 1"},
		{"sle:slt sleu:sltu", "r r r", "{op} {0}, {2}, {1}; xori {0}, {0}, 1"},
	}
}

// LongForms are the sequences for what is otherwise one instruction. They stand in for extensions that
// the source does not declare, and make the calls that no linker will shorten, as in the simulators.
func LongForms(wide bool) []isa.Pattern {
	byteShift, halfShift := "24", "16" // to the top of a register
	if wide {
		byteShift, halfShift = "56", "48"
	}
	return []isa.Pattern{
		{"sext.b", "r r", "slli {0}, {1}, " + byteShift + "; srai {0}, {0}, " + byteShift},
		{"sext.h", "r r", "slli {0}, {1}, " + halfShift + "; srai {0}, {0}, " + halfShift},
		{"zext.h", "r r", "slli {0}, {1}, " + halfShift + "; srli {0}, {0}, " + halfShift},
		{"zext.w", "r r", "slli {0}, {1}, 32; srli {0}, {0}, 32"},
		{"call", "label", "auipc ra, %pcrel_hi({0}); jalr ra, %pcrel_lo({0})(ra)"},
		{"call", "r label", "auipc t1, %pcrel_hi({1}); jalr {0}, %pcrel_lo({1})(t1)"},
		{"tail", "label", "auipc t1, %pcrel_hi({0}); jalr zero, %pcrel_lo({0})(t1)"},
		{"jump", "label r", "auipc {1}, %pcrel_hi({0}); jalr zero, %pcrel_lo({0})({1})"},
	}
}

// unexecuted are the pseudo-instructions that only a repeated loop needs.
func unexecuted() []isa.Pattern {
	return []isa.Pattern{
		{"la.tls.ie", "r any", "auipc {0}, %tls_ie_pcrel_hi({1}); ld {0}, %pcrel_lo({1})({0})"},
		{"la.tls.gd", "r any", "auipc {0}, %tls_gd_pcrel_hi({1}); addi {0}, {0}, %pcrel_lo({1})"},
		{"uret", "", "mret"},
		{"subi", "r r any", "addi {0}, {1}, {2.negative}"},
		{"vmsge.vx:vmslt.vx vmsgeu.vx:vmsltu.vx", "v v r", "{op} {*}; vmnot.m {0}, {0}"},
		{"vmsge.vx:vmslt.vx vmsgeu.vx:vmsltu.vx", "v v r v", "{op} {*}; vmxor.mm {0}, {0}, v0"},
	}
}

var (
	pseudos   = sync.OnceValue(func() isa.Patterns { return byMnemonic(append(Sequences(true), unexecuted()...)) })
	longForms = sync.OnceValue(func() isa.Patterns { return byMnemonic(LongForms(true)) })
)

func byMnemonic(list []isa.Pattern) isa.Patterns {
	patterns := isa.Patterns{}
	for _, p := range list {
		patterns.Add(-1, p)
	}
	return patterns
}

var pseudoUses = sync.OnceValue(func() map[string]decode.Pseudo {
	uses := map[string]decode.Pseudo{"b": {Flow: isa.Jump}, "uret": {Flow: isa.Return}}
	words := strings.NewReplacer("label", "label", "any", "symbol", "i12", "imm", "i32", "imm", "r", "register", "f", "register", "v", "register", " ", ", ")
	for _, p := range append(Sequences(true), unexecuted()...) {
		for name := range strings.FieldsSeq(p.Mnemonics) {
			mnemonic, _, _ := strings.Cut(name, ":")
			use := uses[mnemonic]
			use.Shapes = append(use.Shapes, words.Replace(p.Operands))
			uses[mnemonic] = use
		}
	}
	return uses
})

// expand takes the registers to have 64 bits, as the real cores' do.
func expand(d *decode.Decoder, in *syntax.Instruction) []string {
	patterns := pseudos()
	if in.Long {
		patterns = longForms()
	}
	if patterns[in.Mnemonic] == nil {
		return nil
	}
	register := func(op *syntax.Operand) string {
		if reg := d.Operand(op.Name); op.Kind == syntax.Word && reg != 0 {
			return [...]string{isa.GeneralRegs: "r", isa.FloatRegs: "f", isa.VectorRegs: "v", isa.AccumulatorRegs: ""}[d.Registers[reg].Class]
		}
		return ""
	}
	// With no table of symbols to say otherwise, lw a0, a1 is a slip, and does not name a label.
	if !in.Long && !isa.Words("la lla").Has(in.Mnemonic) && len(in.Operands) == 2 && register(&in.Operands[1]) != "" {
		return nil
	}
	m := isa.Matcher{Patterns: patterns, Register: register, Constant: (*syntax.Expr).Constant, LowBits: 12}
	if steps := LoadConstant(&m, in, true); steps != nil {
		return steps
	}
	if in.Mnemonic == "li" && !isSymbolic(in.Operands) {
		return nil // it is the tables' own name for addi
	}
	return m.Steps(in)
}

// isSymbolic reports whether li's value depends on a label, and is not cut down to fit by %lo or its like.
func isSymbolic(operands []syntax.Operand) bool {
	if len(operands) != 2 || operands[1].Value == nil {
		return false
	}
	value := operands[1].Value
	_, known := value.Constant()
	return !known && !value.Has(func(e *syntax.Expr) bool { return e.Kind == syntax.Relocation })
}

// LoadConstant returns the instructions for li or la of a number that addi cannot make; otherwise nil.
func LoadConstant(m *isa.Matcher, in *syntax.Instruction, wide bool) []string {
	if len(in.Operands) != 2 || !isa.Words("li la lla").Has(in.Mnemonic) || in.Operands[1].Value == nil || m.Register(&in.Operands[0]) != "r" {
		return nil
	}
	rd := isa.TextOf(in, &in.Operands[0])
	switch value, known := m.Constant(in.Operands[1].Value); {
	case !known || isa.Fits(value, 12):
		return nil
	case wide:
		return loadImmediate(rd, value)
	case isa.Fits(value, 32):
		return buildConstant(rd, value, "addi")
	}
	return nil
}

// loadImmediate builds a constant with the base instructions: directly, or else without its
// trailing or leading zeros and then a shift, whichever is shortest.
func loadImmediate(rd string, value int64) []string {
	best := buildConstant(rd, value, "addiw")
	try := func(shifted int64, shift string, by int) {
		if steps := append(buildConstant(rd, shifted, "addiw"), fmt.Sprintf("%s %s, %s, %d", shift, rd, rd, by)); len(steps) < len(best) {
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

// buildConstant makes all but the low 12 bits of a constant, then adds those. add32 is the
// addi that keeps a 32-bit value sign-extended.
func buildConstant(rd string, value int64, add32 string) (steps []string) {
	low, add := value<<52>>52, "addi"
	switch high := value - low; {
	case high == 0:
		return []string{fmt.Sprintf("addi %s, zero, %d", rd, low)}
	case value == int64(int32(value)):
		if steps = []string{fmt.Sprintf("lui %s, %#x", rd, high>>12&0xfffff)}; high != int64(int32(high)) {
			add = add32 // lui has overflowed, and the sum must wrap back.
		}
	default:
		shift := bits.TrailingZeros64(uint64(high))
		if high >>= shift; shift > 12 && !isa.Fits(high, 12) && high<<12 == int64(int32(high<<12)) {
			high, shift = high<<12, shift-12 // lui shifts by 12 for nothing.
		}
		steps = append(buildConstant(rd, high, add32), fmt.Sprintf("slli %s, %s, %d", rd, rd, shift))
	}
	if low != 0 {
		steps = append(steps, fmt.Sprintf("%s %s, %s, %d", add, rd, rd, low))
	}
	return steps
}
