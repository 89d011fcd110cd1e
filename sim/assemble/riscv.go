package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/parse/syntax"
)

// riscvFront binds RISC-V by patterns, so that a run can start without the timing tables.
type riscvFront struct {
	isa.Matcher
	forms     []isa.Pattern
	wide      bool
	registers map[string]Reg

	declared   optionStack
	options    riscvOptions // that the patterns now follow
	overridden isa.Patterns // as they were before the options
}

func riscvNames() []string { return strings.Fields(encoding.RISCVRegisters) }

func riscvNumberedName(r Reg) string { return "xf"[r/32:r/32+1] + strconv.Itoa(int(r%32)) }

func newRISCVFront(a *assembler) front {
	forms, pseudos := RISCVPatterns(a.WordBytes == 8)
	f := &riscvFront{forms: forms, wide: a.WordBytes == 8, registers: map[string]Reg{"fp": 8}}
	f.Matcher = isa.Matcher{Patterns: isa.Patterns{}, Register: f.shapes, Constant: a.constant, LowBits: 12}
	f.Computed = func(in *syntax.Instruction) []string { return riscv.LoadConstant(&f.Matcher, in, f.wide) }
	for row, p := range slices.Concat(f.forms, pseudos) {
		f.Patterns.Add(row, p)
	}
	for i, name := range riscvNames() {
		f.registers[name], f.registers[riscvNumberedName(Reg(i))] = Reg(i), Reg(i)
	}
	if a.survey != nil { // it reads source, and not what was decoded
		f.declared.riscvOptions = firstOptions(a.survey, a.Dialect)
		f.adopt(f.declared.riscvOptions)
	}
	return f
}

func (f *riscvFront) register(op *syntax.Operand) (Reg, bool) {
	r, ok := f.registers[op.Name]
	return r, ok && op.Kind == syntax.Word
}

func (f *riscvFront) number(mnemonic string, op *syntax.Operand) (int64, bool) {
	if r, ok := f.register(op); ok || op.Kind != syntax.Word || mnemonic[0] != 'f' {
		return int64(r % 32), ok
	}
	keywords := encoding.RoundingModes[:]
	if mnemonic == "fence" {
		keywords = encoding.FenceSets[:]
	}
	i := slices.Index(keywords, op.Name)
	return int64(i), i >= 0
}

// shapes lists the special shapes that an operand fits. A number may be a csr.
func (f *riscvFront) shapes(op *syntax.Operand) string {
	if r, ok := f.register(op); ok {
		return "rf"[r/32 : r/32+1]
	}
	switch {
	case op.Kind == syntax.Word && slices.Contains(encoding.RoundingModes[:], op.Name):
		return "rm"
	case op.Value == nil:
		return ""
	case f.csr(op) >= 0:
		return "csr"
	}
	return ""
}

// csr returns the number of the control and status register that an operand stands for, or -1.
func (f *riscvFront) csr(op *syntax.Operand) int64 {
	if value, known := f.Constant(op.Value); known && value>>12 == 0 {
		return value
	}
	if i := slices.IndexFunc(CSRs[:], func(r CSR) bool { return r.Name == op.Name }); i >= 0 {
		return int64(CSRs[i].Number)
	}
	return -1
}

// withoutOrdering drops the suffix of an atomic instruction that only matters to other harts.
func withoutOrdering(mnemonic string) string {
	for _, suffix := range []string{".aqrl", ".aq", ".rl"} {
		mnemonic = strings.TrimSuffix(mnemonic, suffix)
	}
	return mnemonic
}

func (f *riscvFront) expand(in *syntax.Instruction) ([]item, error) {
	plain := *in
	plain.Mnemonic = withoutOrdering(in.Mnemonic)
	matches, err := f.Expand(&plain)
	items := make([]item, len(matches))
	for i, match := range matches {
		it := f.bind(match)
		it.ordering, it.compressed = in.Mnemonic[len(plain.Mnemonic):], f.compression(in)
		it.lengthens = it.label != nil && (it.Syntax.Mnemonic != "jal" || hasWord(calls, in.Mnemonic))
		items[i] = it
	}
	return items, err
}

func (f *riscvFront) bind(match isa.Match) item {
	// Numbers are written out in the copy that the timing tables will see.
	notation := *match.Syntax
	notation.Operands = slices.Clone(notation.Operands)
	it, sources, numbers := item{transfers: notation.Mnemonic == "jalr"}, 0, 0
	it.Syntax, it.Rounding = &notation, DynamicRounding
	read := func(op *syntax.Operand) {
		it.Sources[sources], _ = f.register(op)
		sources++
	}
	for i, shape := range strings.Fields(strings.Trim(f.forms[match.Row].Operands, "*")) {
		switch op := &notation.Operands[i]; shape {
		case "=r", "=f":
			it.Results[0], _ = f.register(op)
		case "r", "f":
			read(op)
		case "mem":
			read(op.Address.Base)
			it.numbers[0], it.accesses = op.Address.Displacement, !it.transfers
		case "label":
			it.label, it.transfers = op.Value, true
		case "rm":
			it.Rounding = uint8(slices.Index(encoding.RoundingModes[:], op.Name))
		case "csr":
			it.Imm, numbers = uint64(f.csr(op)), 1
			writeOut(op, int64(it.Imm))
		default:
			it.numbers[numbers] = op.Value
			value, known := f.Constant(op.Value)
			if shape == "u20" {
				it.shift, value = 12, value&0xfffff
			}
			if known {
				writeOut(op, value)
			}
		}
	}
	if operation, _, _ := strings.Cut(notation.Mnemonic, "."); hasWord("fsgnj fsgnjn fsgnjx fmin fmax feq flt fle fclass", operation) {
		it.Rounding = 0 // they never round, so a bad frm is no fault
	}
	return it
}

func writeOut(op *syntax.Operand, value int64) {
	*op = syntax.Operand{Kind: syntax.Immediate, Span: op.Span, Value: &syntax.Expr{Int: value}}
}
