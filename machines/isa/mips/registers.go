package mips

import (
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// MIPS's register units are 32 integer registers, 32 floating-point ones, HI, LO and 8
// condition flags. Unit u's usual name is Reg u+1. The other spellings ($8, R8, F4) are
// further Regs on the same units, so that explanations use the reader's own words.
const (
	firstFloat = 32
	hi         = 64
	firstFlag  = 66
	units      = 74

	numberedRegs = units             // $8
	letteredRegs = numberedRegs + 32 // R8 and F4
)

func newForms() *isa.Forms {
	registers, names := []isa.Register{{}}, map[string]isa.Reg{}
	add := func(name string, unit int, class isa.RegClass) {
		registers = append(registers, isa.Register{Name: name, Class: class, Bits: 64, Units: []isa.RegUnit{isa.RegUnit(unit)}, Whole: isa.Reg(unit + 1), Constant: unit == 0})
		names[strings.ToLower(strings.TrimPrefix(name, "$"))] = isa.Reg(unit + 1)
	}
	series := func(prefix string, first, count int, class isa.RegClass) {
		for i := range count {
			add(prefix+strconv.Itoa(i), first+i, class)
		}
	}
	for unit, name := range strings.Fields("zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra") {
		add("$"+name, unit, isa.GeneralRegs)
	}
	series("$f", firstFloat, 32, isa.FloatRegs)
	add("hi", hi, isa.SpecialRegs)
	add("lo", hi+1, isa.SpecialRegs)
	series("$fcc", firstFlag, 8, isa.FlagRegs)
	series("$", 0, 32, isa.GeneralRegs)
	series("R", 0, 32, isa.GeneralRegs)
	series("F", firstFloat, 32, isa.FloatRegs)
	for alias, name := range map[string]string{"s8": "fp", "a4": "8", "a5": "9", "a6": "10", "a7": "11"} {
		names[alias] = names[name]
	}
	return &isa.Forms{Registers: registers, RegUnits: units, Names: names, Decoder: guesser{}}
}

// RegisterOf returns the register that an operand names, as it is spelt; 0 if none. Only R1
// and F1 may go without a $, so that labels can have names such as a0.
func RegisterOf(op *syntax.Operand) isa.Reg {
	if op.Kind != syntax.Word {
		return 0
	}
	reg := open().Names[op.Name]
	switch {
	case reg == 0 || reg > hi && reg <= firstFlag:
		return 0
	case op.Sigil && op.Name[0] <= '9':
		return reg + numberedRegs
	case op.Sigil:
		return reg
	case len(op.Name) > 1 && op.Name[1] <= '9' && (op.Name[0] == 'r' || op.Name[0] == 'f'):
		return reg + letteredRegs
	}
	return 0
}

// shapes lists the shapes that a register operand fits.
func shapes(op *syntax.Operand) string {
	if flag, ok := op.Value.Constant(); op.Kind == syntax.Immediate && ok && 0 <= flag && flag < 8 {
		return "cc"
	}
	reg := RegisterOf(op)
	if reg == 0 {
		return ""
	}
	switch register := &open().Registers[reg]; {
	case register.Constant:
		return "r $0 c0"
	case register.Class == isa.GeneralRegs:
		return "r c0"
	case register.Class == isa.FloatRegs:
		return "f d"
	}
	return "cc"
}

// IsTextbook reports whether an instruction names a register as the books do: R1 or F1.
func IsTextbook(in *syntax.Instruction) bool {
	lettered := false
	for i := range in.Operands {
		op := &in.Operands[i]
		if op.Kind == syntax.Memory && op.Address.Base != nil {
			op = op.Address.Base
		}
		// Beside a $ register, r1 may well be a label.
		reg := RegisterOf(op)
		if reg != 0 && reg <= letteredRegs {
			return false
		}
		lettered = lettered || reg != 0
	}
	return lettered && guesser{}.FlowOf(in.Mnemonic) != isa.Call
}

func nextRegister(op *syntax.Operand) string {
	registers := open().Registers
	return registers[registers[RegisterOf(op)].Whole+1].Name
}
