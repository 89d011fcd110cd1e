package isa

import (
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Sum is a result that is linear in an instruction's operands: Terms + Symbol + Constant. These
// are the copies, additions and shifts by which addresses are worked out.
type Sum struct {
	To       Reg
	Terms    []Term
	Symbol   string
	Constant int64
	Narrow   bool // it holds only in the low 32 bits
}

// Term is a register's value before the instruction, times a constant.
type Term struct {
	Reg   Reg
	Scale int64
}

// InMemory stands, in a Sum, for what is at the instruction's memory operand.
const InMemory Reg = math.MaxUint16

// Sums returns those of an instruction's results that are linear, in general registers of at
// least 32 bits or in memory.
func (isa *ISA) Sums(in *Instruction) (sums []Sum) {
	f, narrow := formulaOf(isa.Arch, in.Syntax.Mnemonic)
	operands := in.Syntax.Operands
	if f == notLinear && isa.Arch == MIPS && strings.HasPrefix(in.Opcode, "or") && slices.ContainsFunc(in.Reads, isa.isConstant) {
		f = adds // how move and li are expanded
	}
	if f == stores && len(operands) > 1 {
		operands = []syntax.Operand{operands[1], operands[0]}
	} else if f != notLinear && in.Syntax.Syntax == syntax.ATT {
		operands = slices.Clone(operands)
		slices.Reverse(operands)
	}
	r := sumReader{isa: isa, in: in, Sum: Sum{Narrow: narrow}}
	if f != notLinear && r.read(f, operands) {
		sums = append(sums, r.Sum)
	}
	if update, ok := isa.writeBack(in, f); ok {
		sums = append(sums, update)
	}
	return sums
}

func (isa *ISA) isConstant(access Access) bool { return isa.Registers[access.Reg].Constant }

// writeBack returns the step by which an access moves its own base register.
func (isa *ISA) writeBack(in *Instruction, f formula) (Sum, bool) {
	if f == pushes || f == pops {
		stack, size := isa.Names[conventionOf(isa.Arch).stack], int64(8)
		if f == pushes {
			size = -size
		}
		return Sum{To: stack, Terms: []Term{{stack, 1}}, Constant: size}, true
	}
	operands := in.Syntax.Operands
	at := slices.IndexFunc(operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Memory })
	if isa.Arch != AArch64 || at < 0 || len(in.Memory) == 0 {
		return Sum{}, false
	}
	base := in.Memory[0].Base
	r := sumReader{isa: isa, in: in, Sum: Sum{To: base, Terms: []Term{{base, 1}}}}
	ok := false
	if address := operands[at].Address; address.PreIndex {
		r.Constant, ok = address.Displacement.Constant()
	} else if at+1 < len(operands) {
		ok = r.add(operands[at+1], 1)
	}
	return r.Sum, ok
}

type sumReader struct {
	isa *ISA
	in  *Instruction
	Sum
}

// read builds the sum from operands that have the destination first.
func (r *sumReader) read(f formula, operands []syntax.Operand) bool {
	if len(operands) == 0 { // an extension of the accumulator in place
		if f != copies || len(r.in.Reads) == 0 || len(r.in.Writes) == 0 {
			return false
		}
		r.To, r.Terms, r.Narrow = r.in.Writes[0].Reg, []Term{{r.in.Reads[0].Reg, 1}}, true
		return true
	}
	r.To = r.place(operands[0])
	sources, scale, ok := withoutShift(operands)
	if !ok || r.To == 0 && f != pushes {
		return false
	}
	// Where there is no operand of its own for the destination, that is the first source.
	last := sources[len(sources)-1]
	first := sources[max(0, len(sources)-2)]
	constant, isConstant := r.constant(last)
	switch f {
	case copies, stores:
		return len(sources) > 1 && r.add(sources[1], scale)
	case addresses:
		return r.addAddress(last)
	case adds:
		return r.add(first, 1) && r.add(last, scale)
	case subtracts:
		return r.add(first, 1) && r.add(last, -scale)
	case shifts:
		return isConstant && 0 <= constant && constant < 32 && r.add(first, 1<<constant)
	case scales:
		return isConstant && r.add(first, constant)
	case increments, decrements:
		r.Constant = 1 - 2*int64(f-increments)
		return r.add(last, 1)
	case negates:
		return r.add(last, -scale)
	case loadsUpper:
		if r.Constant, r.Narrow = constant<<12, true; r.isa.Arch == MIPS {
			r.Constant = constant << 16
		}
		return isConstant
	case shiftsAdds:
		return r.add(first, 1<<numberAfter(r.in.Syntax.Mnemonic, "sh")) && r.add(last, 1)
	case pushes:
		r.To = InMemory
		return last.Kind != syntax.Memory && r.add(last, 1)
	}
	r.Terms = []Term{{InMemory, 1}}
	return last.Kind != syntax.Memory
}

// withoutShift takes off a last operand such as lsl #3 or sxtw, and gives the factor that it applies.
func withoutShift(operands []syntax.Operand) (_ []syntax.Operand, scale int64, ok bool) {
	last := operands[len(operands)-1]
	if last.Kind != syntax.Modifier {
		return operands, 1, true
	}
	shift, ok := last.Value.Constant()
	linear := slices.Contains([]string{"lsl", "sxtw", "uxtw", "sxtx", "uxtx"}, last.Name)
	return operands[:len(operands)-1], 1 << (shift & 63), ok && linear && len(operands) > 1
}

// place returns the register or memory that an operand names, or 0 if it is neither or too small.
func (r *sumReader) place(operand syntax.Operand) Reg {
	if operand.Kind == syntax.Memory {
		if len(r.in.Memory) == 0 || r.in.Memory[0].Size < 4 {
			return 0
		}
		r.Narrow = r.Narrow || r.in.Memory[0].Size < 8
		return InMemory
	}
	reg := r.in.RegisterAt(operand.Span)
	register := &r.isa.Registers[reg]
	if reg == 0 || !register.Constant && register.Class != GeneralRegs || register.Bits < 32 || operand.Suffix != "" {
		return 0
	}
	r.Narrow = r.Narrow || register.Bits < r.isa.Registers[register.Whole].Bits
	return reg
}

func (r *sumReader) constant(operand syntax.Operand) (int64, bool) {
	if operand.Kind != syntax.Immediate {
		return 0, false
	}
	return operand.Value.Constant()
}

func (r *sumReader) add(operand syntax.Operand, scale int64) bool {
	bare := operand.Kind != syntax.Memory && r.in.RegisterAt(operand.Span) == 0
	if bare && (operand.Sigil || len(r.in.Memory) == 0 || r.To == InMemory && operand.Kind == syntax.Immediate) {
		value, ok := operand.Value.Constant()
		r.Constant += value * scale
		if !ok && scale == 1 && r.Symbol == "" {
			r.Symbol, ok = operand.Value.String(), true
		}
		return ok && operand.Value != nil
	}
	reg := r.place(operand)
	r.addTerm(reg, scale)
	return reg != 0
}

func (r *sumReader) addTerm(reg Reg, scale int64) {
	if reg == InMemory || reg != 0 && !r.isa.Registers[reg].Constant {
		r.Terms = append(r.Terms, Term{reg, scale})
	}
}

// addAddress adds up a memory operand's address, as lea does.
func (r *sumReader) addAddress(operand syntax.Operand) bool {
	a := operand.Address
	if a == nil || a.Segment != nil {
		return false
	}
	displacement, constant := a.Displacement.Constant()
	if r.Constant = displacement; !constant {
		r.Symbol = a.Displacement.String()
	}
	if a.Base != nil && a.Base.Name == conventionOf(r.isa.Arch).programCounter {
		return !constant
	}
	return (a.Base == nil || r.add(*a.Base, 1)) && (a.Index == nil || r.add(*a.Index, int64(max(1, a.Scale))))
}

// RegisterAt returns the register written in a span of the instruction's text, or 0.
func (in *Instruction) RegisterAt(span syntax.Span) Reg {
	for _, accesses := range [][]Access{in.Reads, in.Writes} {
		for _, access := range accesses {
			if access.Span.From < span.To && span.From < access.Span.To {
				return access.Reg
			}
		}
	}
	return 0
}
