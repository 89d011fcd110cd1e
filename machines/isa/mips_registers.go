package isa

import (
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// MIPS's register units are 32 integer registers, 32 floating-point ones, HI, LO and 8
// condition flags. Unit u's usual name is Reg u+1. The other spellings ($8, R8, F4) are
// further Regs on the same units, so that explanations use the reader's own words.
const (
	mipsFloats = 32
	mipsHi     = 64
	mipsFlags  = 66
	mipsUnits  = 74

	mipsNumbered = mipsUnits         // $8
	mipsLettered = mipsNumbered + 32 // R8 and F4
)

func mipsRegisters() ([]Register, map[string]Reg) {
	registers, names := []Register{{}}, map[string]Reg{}
	add := func(name string, unit int, class RegClass) {
		registers = append(registers, Register{Name: name, Class: class, Bits: 64, Units: []RegUnit{RegUnit(unit)}, Whole: Reg(unit + 1), Constant: unit == 0})
		names[strings.ToLower(strings.TrimPrefix(name, "$"))] = Reg(unit + 1)
	}
	series := func(prefix string, first, count int, class RegClass) {
		for i := range count {
			add(prefix+strconv.Itoa(i), first+i, class)
		}
	}
	for unit, name := range strings.Fields("zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra") {
		add("$"+name, unit, GeneralRegs)
	}
	series("$f", mipsFloats, 32, FloatRegs)
	add("hi", mipsHi, SpecialRegs)
	add("lo", mipsHi+1, SpecialRegs)
	series("$fcc", mipsFlags, 8, FlagRegs)
	series("$", 0, 32, GeneralRegs)
	series("R", 0, 32, GeneralRegs)
	series("F", mipsFloats, 32, FloatRegs)
	for alias, name := range map[string]string{"s8": "fp", "a4": "8", "a5": "9", "a6": "10", "a7": "11"} {
		names[alias] = names[name]
	}
	return registers, names
}

// MIPSRegister returns the register that an operand names, as it is spelt; 0 if none. Only R1
// and F1 may go without a $, so that labels can have names such as a0.
func MIPSRegister(op *syntax.Operand) Reg {
	if op.Kind != syntax.Word {
		return 0
	}
	reg := mipsISA().Names[op.Name]
	switch {
	case reg == 0 || reg > mipsHi && reg <= mipsFlags:
		return 0
	case op.Sigil && op.Name[0] <= '9':
		return reg + mipsNumbered
	case op.Sigil:
		return reg
	case len(op.Name) > 1 && op.Name[1] <= '9' && (op.Name[0] == 'r' || op.Name[0] == 'f'):
		return reg + mipsLettered
	}
	return 0
}

// mipsShapes lists the shapes that a register operand fits.
func mipsShapes(op *syntax.Operand) string {
	if flag, ok := op.Value.Constant(); op.Kind == syntax.Immediate && ok && 0 <= flag && flag < 8 {
		return "cc"
	}
	reg := MIPSRegister(op)
	if reg == 0 {
		return ""
	}
	switch register := &mipsISA().Registers[reg]; {
	case register.Constant:
		return "r $0"
	case register.Class == GeneralRegs:
		return "r"
	case register.Class == FloatRegs:
		return "f d"
	}
	return "cc"
}

// IsTextbookMIPS reports whether an instruction names a register as the books do: R1 or F1.
func IsTextbookMIPS(in *syntax.Instruction) bool {
	lettered := false
	for i := range in.Operands {
		op := &in.Operands[i]
		if op.Kind == syntax.Memory && op.Address.Base != nil {
			op = op.Address.Base
		}
		// Beside a $ register, r1 may well be a label.
		reg := MIPSRegister(op)
		if reg != 0 && reg <= mipsLettered {
			return false
		}
		lettered = lettered || reg != 0
	}
	return lettered && mipsFlow(in.Mnemonic) != Call
}

func mipsNextRegister(op *syntax.Operand) string {
	registers := mipsISA().Registers
	return registers[registers[MIPSRegister(op)].Whole+1].Name
}
