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
func (isa *ISA) WithOffset(in *syntax.Instruction, m MemoryOperand) (string, bool) {
	at := slices.IndexFunc(in.Operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Memory })
	if at < 0 || in.Operands[at].Address.Base == nil || !isa.offsetFits(in, in.Operands[at].Address, m) {
		return "", false
	}
	span, a := in.Operands[at].Span, in.Operands[at].Address
	text := func(operand *syntax.Operand) string { return in.Text[operand.Span.From:operand.Span.To] }
	old := text(&in.Operands[at])
	offset := fmt.Sprint(m.Displacement)
	if m.Symbol != "" {
		offset = strings.TrimSuffix(fmt.Sprintf("%s%+d", m.Symbol, m.Displacement), "+0")
	}
	var operand string
	switch open, end := strings.IndexByte(old, '['), strings.LastIndexByte(old, ']'); {
	case in.Syntax == syntax.AArch64:
		operand = fmt.Sprintf("[%s, #%s]", text(a.Base), offset)
	case in.Syntax == syntax.Intel && 0 <= open && open < end:
		index := ""
		if a.Index != nil {
			index = fmt.Sprintf("+%s*%d", text(a.Index), max(1, a.Scale))
		}
		if offset[0] != '-' {
			offset = "+" + offset
		}
		// gcc puts the displacement before the bracket: QWORD PTR 8[rax]
		operand = strings.TrimRight(old[:open], "-0123456789") + "[" + text(a.Base) + index + offset + old[end:]
	case strings.Contains(old, "(") && a.Segment == nil:
		operand = offset + old[strings.LastIndexByte(old, '('):]
	default:
		return "", false
	}
	return in.Text[:span.From] + operand + in.Text[span.To:], true
}

func (isa *ISA) offsetFits(in *syntax.Instruction, a *syntax.Address, m MemoryOperand) bool {
	size, offset := int64(m.Size), m.Displacement
	// A label's own value may fill most of the field, but for these it has room to spare.
	if m.Symbol != "" {
		return a.Displacement.Kind != syntax.Relocation && (isa.Arch == X86 || IsTextbookMIPS(in)) && !strings.ContainsAny(m.Symbol, "@%( ") && fitsSigned(offset, 12)
	}
	within := func(bits int, unit int64) bool { return unit > 0 && offset%unit == 0 && fitsSigned(offset/unit, bits) }
	switch isa.Arch {
	case X86:
		return within(32, 1)
	case MIPS:
		return within(16, 1)
	case RISCV:
		return within(12, 1) && !hasPrefix(in.Mnemonic, "c.", "v", "lr.", "sc.")
	case AArch64:
		switch {
		case a.Index != nil || a.PreIndex || a.Modifiers != nil || in.Operands[len(in.Operands)-1].Kind != syntax.Memory || in.Operands[0].Kind != syntax.Word:
		case hasPrefix(in.Mnemonic, "ldp", "stp", "ldnp", "stnp"):
			return within(7, size/2)
		case hasPrefix(in.Mnemonic, "ldur", "stur"):
			return within(9, 1)
		case hasPrefix(in.Mnemonic, "ldr", "str") && !hasPrefix(in.Mnemonic, "ldra") && !hasPrefix(in.Operands[0].Name, "z", "p"):
			return within(9, 1) || offset > 0 && within(13, size)
		}
	}
	return false
}

func fitsSigned(value int64, bits int) bool { return -1<<(bits-1) <= value && value < 1<<(bits-1) }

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

// Compares reports whether an instruction sets the flags from the difference of two operands,
// and does nothing else.
func (isa *ISA) Compares(in *Instruction) bool {
	return slices.Contains([]string{"cmp", "cmpl", "cmpq"}, in.Syntax.Mnemonic) && len(in.Syntax.Operands) == 2 && !in.Has(MayLoad)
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
func (c Congruence) Test(notation syntax.Syntax) []string {
	const risc = "xor {s}, {r}, {b}|xori {s}, {r}, {c}; andi {s}, {s}, {m}; beqz {s}, {l}"
	// A step has two forms where it differs for a bound in a register and a constant one.
	template := map[syntax.Syntax]string{
		syntax.ATT:     "mov {r}, {s}; xor {b}, {s}|xor ${c}, {s}; test ${m}, {s}; je {l}",
		syntax.Intel:   "mov {s}, {r}; xor {s}, {b}|xor {s}, {c}; test {s}, {m}; je {l}",
		syntax.AArch64: "eor {s}, {r}, {b}|sub {s}, {r}, #{c}; and {s}, {s}, #{m}; cbz {s}, {l}",
		syntax.RISCV:   risc, syntax.MIPS: risc,
	}[notation]
	fill := strings.NewReplacer("{s}", c.Scratch, "{r}", c.Register, "{b}", c.Bound, "{c}", fmt.Sprint(c.Constant&c.Mask), "{m}", fmt.Sprint(c.Mask), "{l}", c.Label)
	var steps []string
	for step := range strings.SplitSeq(template, "; ") {
		step, constant, differs := strings.Cut(step, "|")
		if differs && c.Bound == "" {
			step = constant
		}
		steps = append(steps, fill.Replace(step))
	}
	return steps
}

// JumpTo writes an unconditional jump. For MIPS, only the teaching simulators all take j, and
// only b is position-independent.
func (isa *ISA) JumpTo(label string, gnu bool) string {
	if isa.Arch == MIPS && gnu {
		return "b " + label
	}
	return map[Arch]string{X86: "jmp ", AArch64: "b ", RISCV: "j ", MIPS: "j "}[isa.Arch] + label
}
