package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// riscvFront expands and binds RISC-V by itself: what a line becomes depends on its symbols'
// values and on the register width, and a run can then start without the timing tables.
type riscvFront struct {
	isa.Matcher
	forms     []isa.Pattern
	wide      bool
	registers map[string]Reg
}

// riscvNames is the calling convention's name for each register.
func riscvNames() []string {
	return strings.Fields(`zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6
		ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11`)
}

func riscvNumberedName(r Reg) string { return "xf"[r/32:r/32+1] + strconv.Itoa(int(r%32)) }

var roundingModes = [...]string{"rne", "rtz", "rdn", "rup", "rmm", DynamicRounding: "dyn"}

func newRISCVFront(a *assembler) front {
	forms, pseudos := RISCVPatterns(a.WordBytes == 8)
	f := &riscvFront{forms: forms, wide: a.WordBytes == 8, registers: map[string]Reg{"fp": 8}}
	if !a.Dialect.GNU {
		pseudos = append(unrelaxedCalls(), pseudos...)
	}
	f.Matcher = isa.Matcher{Patterns: isa.Patterns{}, Register: f.shapes, Constant: a.constant, LowBits: 12}
	for row, p := range slices.Concat(f.forms, pseudos) {
		f.Patterns.Add(row, p)
	}
	for i, name := range riscvNames() {
		f.registers[name], f.registers[riscvNumberedName(Reg(i))] = Reg(i), Reg(i)
	}
	return f
}

func (f *riscvFront) register(op *syntax.Operand) (Reg, bool) {
	r, ok := f.registers[op.Name]
	return r, ok && op.Kind == syntax.Word
}

// shapes lists the special shapes that an operand fits. Those of a number are csr, upper (lui
// alone makes it) and wide (it needs more than 32 bits).
func (f *riscvFront) shapes(op *syntax.Operand) string {
	if r, ok := f.register(op); ok {
		return "rf"[r/32 : r/32+1]
	}
	switch {
	case op.Kind == syntax.Word && slices.Contains(roundingModes[:], op.Name):
		return "rm"
	case op.Value == nil:
		return ""
	case f.csr(op) >= 0:
		return "csr"
	}
	switch value, known := f.Constant(op.Value); {
	case known && value != int64(int32(value)) && f.wide:
		return "wide"
	case known && value == int64(int32(value)) && value&0xfff == 0:
		return "upper"
	}
	return ""
}

func (f *riscvFront) csr(op *syntax.Operand) int {
	if value, known := f.Constant(op.Value); known {
		return slices.IndexFunc(CSRs[:], func(r CSR) bool { return r.Number == uint64(value) })
	}
	return slices.IndexFunc(CSRs[:], func(r CSR) bool { return r.Name == op.Name })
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
		items[i] = f.bind(match)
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
			it.Rounding = uint8(slices.Index(roundingModes[:], op.Name))
		case "csr":
			it.Imm, numbers = uint64(f.csr(op)), 1
			writeOut(op, int64(CSRs[it.Imm].Number))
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
