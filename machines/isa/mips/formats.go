package mips

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// fields gives the R, I and J formats, and the floating-point FR and FI.
func fields(word uint32) []isa.Field {
	const special, jump, jumpAndLink, andi, lui, floating, floatingExtra, special2, special3 = 0, 2, 3, 0xc, 0xf, 0x11, 0x13, 0x1c, 0x1f
	const system, floatBranch = 0x10, 8
	five := func(name string) isa.Field { return isa.Field{Name: name, Short: name, Bits: 5} }
	op, funct := isa.Field{Name: "op", Short: "op", Bits: 6}, isa.Field{Name: "funct", Short: "fn", Bits: 6}
	code := word >> 26
	constant := isa.Field{Name: "immediate", Short: "imm", Bits: 16, Signed: code < andi || code > lui}
	switch {
	case code == special, code == special2, code == special3, code == system:
		return []isa.Field{op, five("rs"), five("rt"), five("rd"), {Name: "shamt", Short: "sh", Bits: 5}, funct}
	case code == jump, code == jumpAndLink:
		return []isa.Field{op, {Name: "address", Short: "address", Bits: 26}}
	case code == floating && word>>21&31 == floatBranch:
		return []isa.Field{op, five("fmt"), five("ft"), constant}
	case code == floating:
		return []isa.Field{op, five("fmt"), five("ft"), five("fs"), five("fd"), funct}
	case code == floatingExtra:
		return []isa.Field{op, five("fr"), five("ft"), five("fs"), five("fd"), funct}
	}
	return []isa.Field{op, five("rs"), five("rt"), constant}
}

// destination is 0 for rt, 1 for rd, and 2 for the $ra of a call that names no register.
func destination(in *isa.Instruction) int {
	const shifts = isa.Words("sll srl sra rotr dsll dsrl dsra drotr dsll32 dsrl32 dsra32 drotr32 jalr")
	const intoRT = isa.Words("mfc0 dmfc0 mfc1 dmfc1 mfhc1 cfc1 rdhwr")
	hasConstant := slices.ContainsFunc(in.Syntax.Operands, func(o syntax.Operand) bool { return RegisterOf(&o) == 0 })
	switch {
	case shifts.Has(in.Opcode):
		return 1
	case in.Flow != isa.Next:
		return 2
	case hasConstant, intoRT.Has(in.Opcode):
		return 0
	}
	return 1
}
