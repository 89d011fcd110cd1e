package isa

import "strings"

// formula is how a result follows from the sources a and b.
type formula uint8

const (
	notLinear formula = iota
	copies            // a
	stores            // a, with the destination written last
	addresses         // the address of a
	adds              // a + b
	subtracts         // a - b
	shifts            // a << b, for a constant b
	scales            // a * b, for a constant b
	increments
	decrements
	negates
	loadsUpper // a constant a, in the top bits of a word
	shiftsAdds // (a << n) + b, for the n in the mnemonic
	pushes
	pops
)

// formulaOf returns an instruction's formula, and whether its name makes it a 32-bit one.
func formulaOf(arch Arch, mnemonic string) (f formula, narrow bool) {
	switch arch {
	case X86:
		if f = x86Formula(mnemonic); f == notLinear && (strings.HasSuffix(mnemonic, "q") || strings.HasSuffix(mnemonic, "l")) {
			f = x86Formula(mnemonic[:len(mnemonic)-1])
		}
		return f, false
	case AArch64:
		return aarch64Formula(mnemonic), mnemonic == "ldrsw"
	case RISCV, MIPS:
		mnemonic = strings.TrimPrefix(mnemonic, "c.")
		return riscFormula(mnemonic), strings.Contains(mnemonic, "w")
	}
	return notLinear, false
}

func x86Formula(mnemonic string) formula {
	switch mnemonic {
	case "mov", "movabs", "movslq", "movsxd", "cltq", "cdqe":
		return copies
	case "lea":
		return addresses
	case "add":
		return adds
	case "sub":
		return subtracts
	case "shl", "sal":
		return shifts
	case "imul":
		return scales
	case "inc":
		return increments
	case "dec":
		return decrements
	case "neg":
		return negates
	case "push":
		return pushes
	case "pop":
		return pops
	}
	return notLinear
}

func aarch64Formula(mnemonic string) formula {
	switch mnemonic {
	case "mov", "sxtw", "uxtw", "ldr", "ldur", "ldrsw", "adr":
		return copies
	case "str", "stur":
		return stores
	case "add", "adds":
		return adds
	case "sub", "subs":
		return subtracts
	case "lsl":
		return shifts
	case "neg":
		return negates
	}
	return notLinear
}

// riscFormula serves RISC-V and MIPS, whose mnemonics agree wherever they coincide.
func riscFormula(mnemonic string) formula {
	switch mnemonic {
	case "mv", "move", "li", "sext.w", "zext.w", "ld", "lw", "lwu":
		return copies
	case "sd", "sw":
		return stores
	case "add", "addi", "addw", "addiw", "add.uw", "addu", "addiu", "dadd", "daddi", "daddu", "daddiu", "daddui":
		return adds
	case "sub", "subw", "subu", "subi", "dsub", "dsubu":
		return subtracts
	case "sll", "slli", "sllw", "slliw", "slli.uw", "dsll":
		return shifts
	case "neg", "negw", "negu":
		return negates
	case "lui":
		return loadsUpper
	case "sh1add", "sh2add", "sh3add", "sh1add.uw", "sh2add.uw", "sh3add.uw":
		return shiftsAdds
	}
	return notLinear
}
