package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// These write instructions. What they return should be decoded and checked before it is used.

// Respell names the part of a register that is like one already written, in the same style:
// given w3 and x9, it returns w9.
func (isa *ISA) Respell(written string, to Reg) string {
	lower := strings.ToLower(written)
	like, whole := &isa.Registers[isa.Names[lower]], isa.Registers[to].Whole
	fits := func(reg Reg) bool {
		r := &isa.Registers[reg]
		return r.Whole == whole && r.Bits == like.Bits && len(r.Units) == len(like.Units)
	}
	var name string
	for reg := range isa.Registers {
		if fits(Reg(reg)) && name == "" {
			name = strings.TrimPrefix(isa.Registers[reg].Name, "$")
		}
	}
	if prefix := strings.TrimRight(lower, "0123456789"); prefix != lower {
		for n := range 32 {
			if candidate := prefix + strconv.Itoa(n); fits(isa.Names[candidate]) {
				name = candidate
			}
		}
	}
	if lower != written {
		return strings.ToUpper(name)
	}
	return name
}

// WithOffset returns an instruction's text with the displacement that m has, in place of its
// memory operand's own. It reports false if that cannot be encoded.
func (r *Rewriting) WithOffset(in *syntax.Instruction, m MemoryOperand) (string, bool) {
	at := slices.IndexFunc(in.Operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Memory })
	if at < 0 || in.Operands[at].Address.Base == nil || !r.OffsetFits(in, in.Operands[at].Address, m) {
		return "", false
	}
	old, offset := &in.Operands[at], fmt.Sprint(m.Displacement)
	if m.Symbol != "" {
		// A label's own value may fill most of the field. Where one fits at all, a little more does.
		if old.Address.Displacement.Kind == syntax.Relocation || strings.ContainsAny(m.Symbol, "@%( ") || !Fits(m.Displacement, 12) {
			return "", false
		}
		offset = strings.TrimSuffix(fmt.Sprintf("%s%+d", m.Symbol, m.Displacement), "+0")
	}
	operand := r.SpellAddress(in, old, offset)
	return in.Text[:old.Span.From] + operand + in.Text[old.Span.To:], operand != ""
}

// SpellParenthesised is SpellAddress for addresses such as 8(sp).
func SpellParenthesised(in *syntax.Instruction, operand *syntax.Operand, offset string) string {
	old := TextOf(in, operand)
	if !strings.Contains(old, "(") || operand.Address.Segment != nil {
		return ""
	}
	return offset + old[strings.LastIndexByte(old, '('):]
}

// TextOf returns an operand as it is written.
func TextOf(in *syntax.Instruction, operand *syntax.Operand) string {
	return in.Text[operand.Span.From:operand.Span.To]
}

// Fits reports whether a signed field of so many bits can hold a value.
func Fits(value int64, bits int) bool { return -1<<(bits-1) <= value && value < 1<<(bits-1) }

// MaxStep is the largest constant that every instruction set can add, or test, in one instruction.
const MaxStep = 2047

// WithStepTimes returns an addition's text with its constant multiplied.
func (isa *ISA) WithStepTimes(in *syntax.Instruction, times int64) (string, bool) {
	at := slices.IndexFunc(in.Operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Immediate })
	if at < 0 {
		return "", false
	}
	span := in.Operands[at].Span
	step, ok := in.Operands[at].Value.Constant()
	sigil := in.Text[span.From : span.From+1]
	if sigil != "#" && sigil != "$" {
		sigil = ""
	}
	return fmt.Sprint(in.Text[:span.From], sigil, strconv.FormatInt(step*times, 10), in.Text[span.To:]),
		ok && max(step, -step) <= MaxStep/times && !strings.HasPrefix(in.Mnemonic, "c.")
}

// Compares reports whether an instruction is one of the Comparisons, of registers or constants.
func (isa *ISA) Compares(in *Instruction) bool {
	return isa.Comparisons.Has(in.Syntax.Mnemonic) && len(in.Syntax.Operands) == 2 && !in.Has(MayLoad)
}

// Congruence is a test that a register agrees with a bound in its low bits. The registers are
// spelt as they should be written, and are of one size.
type Congruence struct {
	Register, Scratch string
	Bound             string // a register; if "", Constant is the bound
	Constant, Mask    int64  // the mask is one less than a power of two
	Label             string // where to go if it holds
}

// Test writes the instructions that make a test. They overwrite the scratch register and any flags.
// A template names the test's fields by their first letters. A step in it has two forms, apart by |,
// where it differs for a bound in a register and a constant one.
func (a *Arch) Test(c Congruence, notation syntax.Syntax) (steps []string) {
	fill := strings.NewReplacer("{s}", c.Scratch, "{r}", c.Register, "{b}", c.Bound, "{c}", fmt.Sprint(c.Constant&c.Mask), "{m}", fmt.Sprint(c.Mask), "{l}", c.Label)
	for step := range strings.SplitSeq(a.Congruences[slices.Index(a.Syntaxes, notation)], "; ") {
		step, constant, differs := strings.Cut(step, "|")
		if differs && c.Bound == "" {
			step = constant
		}
		steps = append(steps, fill.Replace(step))
	}
	return steps
}

// JumpFor returns the mnemonic of an unconditional jump, for GNU as or for the teaching simulators.
func (r *Rewriting) JumpFor(gnu bool) string {
	if gnu {
		return r.GNUJump
	}
	return r.Jump
}
