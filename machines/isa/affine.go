package isa

import (
	"math"
	"slices"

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

// Formula is how a result follows from the sources a and b.
type Formula uint8

const (
	NotLinear Formula = iota
	Copies            // a
	Stores            // a, with the destination written last
	Addresses         // the address of a
	Adds              // a + b
	Subtracts         // a - b
	Shifts            // a << b, for a constant b
	Scales            // a * b, for a constant b
	Increments
	Decrements
	Negates
	LoadsUpper20 // a constant a, in the top 20 bits of a word
	LoadsUpper16 // or in the top 16
	ShiftsAdds   // (a << n) + b, for the n in the mnemonic
	Pushes
	Pops
)

// Formulas lists the mnemonics that have each Formula.
type Formulas [Pops + 1]Words

// Of looks a mnemonic up.
func (f *Formulas) Of(mnemonic string) Formula {
	return Formula(max(0, slices.IndexFunc(f[:], func(mnemonics Words) bool { return mnemonics.Has(mnemonic) })))
}

// Sums returns those of an instruction's results that are linear, in general registers of at
// least 32 bits or in memory.
func (isa *ISA) Sums(in *Instruction) (sums []Sum) {
	f, narrow := isa.Formula(in)
	operands := in.Syntax.Operands
	if f == Stores && len(operands) > 1 {
		operands = []syntax.Operand{operands[1], operands[0]}
	} else if f != NotLinear {
		operands = DestinationFirst(in.Syntax)
	}
	r := sumReader{isa: isa, in: in, Sum: Sum{Narrow: narrow}}
	if f != NotLinear && r.read(f, operands) {
		sums = append(sums, r.Sum)
	}
	if update, ok := isa.writeBack(in, f); ok {
		sums = append(sums, update)
	}
	return sums
}

// writeBack returns the step by which an access moves its own base register.
func (isa *ISA) writeBack(in *Instruction, f Formula) (Sum, bool) {
	if f == Pushes || f == Pops {
		stack, size := isa.Names[string(isa.Stack)], int64(8)
		if f == Pushes {
			size = -size
		}
		return Sum{To: stack, Terms: []Term{{stack, 1}}, Constant: size}, true
	}
	operands := in.Syntax.Operands
	at := slices.IndexFunc(operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Memory })
	if !isa.WritesBack || at < 0 || len(in.Memory) == 0 {
		return Sum{}, false
	}
	base := in.Memory[0].Base
	r := sumReader{isa: isa, in: in, Sum: Sum{To: base, Terms: []Term{{base, 1}}}}
	ok := false
	if address := operands[at].Address; address.PreIndex {
		r.Constant, ok = address.Displacement.Constant()
	} else if at+1 < len(operands) {
		// A step needs no # before it, and gcc writes none.
		if r.Constant, ok = r.constant(operands[at+1]); !ok {
			ok = r.add(operands[at+1], 1)
		}
	}
	return r.Sum, ok
}

type sumReader struct {
	isa *ISA
	in  *Instruction
	Sum
}

// read builds the sum from operands that have the destination first.
func (r *sumReader) read(f Formula, operands []syntax.Operand) bool {
	if len(operands) == 0 { // an extension of the accumulator in place
		if f != Copies || len(r.in.Reads) == 0 || len(r.in.Writes) == 0 {
			return false
		}
		r.To, r.Terms, r.Narrow = r.in.Writes[0].Reg, []Term{{r.in.Reads[0].Reg, 1}}, true
		return true
	}
	r.To = r.place(operands[0])
	sources, scale, ok := withoutShift(operands)
	if !ok || r.To == 0 && f != Pushes {
		return false
	}
	// Where there is no operand of its own for the destination, that is the first source.
	last := sources[len(sources)-1]
	first := sources[max(0, len(sources)-2)]
	constant, isConstant := r.constant(last)
	switch f {
	case Copies, Stores:
		return len(sources) > 1 && r.add(sources[1], scale)
	case Addresses:
		return r.addAddress(last)
	case Adds:
		return r.add(first, 1) && r.add(last, scale)
	case Subtracts:
		return r.add(first, 1) && r.add(last, -scale)
	case Shifts:
		return isConstant && 0 <= constant && constant < 32 && r.add(first, 1<<constant)
	case Scales:
		return isConstant && r.add(first, constant)
	case Increments, Decrements:
		r.Constant = 1 - 2*int64(f-Increments)
		return r.add(last, 1)
	case Negates:
		return r.add(last, -scale)
	case LoadsUpper20, LoadsUpper16:
		r.Constant, r.Narrow = constant<<(12+4*(f-LoadsUpper20)), true
		return isConstant
	case ShiftsAdds:
		return r.add(first, 1<<NumberAfter(r.in.Syntax.Mnemonic, "sh")) && r.add(last, 1)
	case Pushes:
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
	if a.Base != nil && a.Base.Name == r.isa.ProgramCounter {
		return !constant
	}
	return (a.Base == nil || r.add(*a.Base, 1)) && (a.Index == nil || r.add(*a.Index, int64(max(1, a.Scale))))
}
