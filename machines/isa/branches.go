package isa

import (
	"slices"
	"strings"
)

// Relation is what a conditional branch tests of two values, or of the comparison before it.
type Relation uint8

// The relations come in pairs, each the other's negation.
const (
	Equal Relation = iota
	Unequal
	Less
	NotLess
	Greater
	NotGreater
	OtherRelation
)

// opposites lists mnemonics in pairs that branch on opposite outcomes. Rows are by Relation.
func opposites(arch Arch) [4]string {
	switch arch {
	case X86:
		return [4]string{"je jne jz jnz", "jl jge jb jae jc jnc jnge jnl jnae jnb", "jg jle ja jbe jnle jng jnbe jna", "js jns jo jno jp jnp jpe jpo"}
	case AArch64:
		return [4]string{"b.eq b.ne beq bne cbz cbnz", "b.lt b.ge blt bge b.lo b.hs blo bhs b.cc b.cs bcc bcs", "b.gt b.le bgt ble b.hi b.ls bhi bls",
			"b.mi b.pl bmi bpl b.vs b.vc bvs bvc tbz tbnz"}
	case RISCV, MIPS:
		return [4]string{"beq bne beqz bnez", "blt bge bltu bgeu bltz bgez", "bgt ble bgtu bleu bgtz blez", "bc1t bc1f bfpt bfpf"}
	}
	return [4]string{}
}

// Inverted returns the mnemonic that, with the same operands, branches just when this one
// does not, and the relation that this one tests. It returns "" if there is none.
func (isa *ISA) Inverted(mnemonic string) (string, Relation) {
	for row, list := range opposites(isa.Arch) {
		names := strings.Fields(list)
		if i := slices.Index(names, strings.ToLower(mnemonic)); i >= 0 {
			return names[i^1], min(Relation(2*row+i%2), OtherRelation)
		}
	}
	return "", OtherRelation
}
