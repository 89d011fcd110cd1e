package isa

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// These are the facts that a rewrite needs beyond reads and writes. Each errs towards leaving
// code as it is.

// Pinned reports whether an instruction depends on more than its reads and writes say, so
// that nothing may move across it.
func (isa *ISA) Pinned(in *Instruction) bool {
	if in.Has(SideEffects) || in.Kind == System || isa.Placed(in.Syntax) {
		return true
	}
	mnemonic := in.Syntax.Mnemonic
	atomic := in.Has(MayLoad) && in.Has(MayStore)
	switch isa.Arch {
	case X86: // the x87 stack, locks, string instructions and bit strings
		return isa.UsesRegisterStack(in) || hasPrefix(mnemonic, "vzero") || slices.ContainsFunc(in.Syntax.Prefixes, func(prefix string) bool { return prefix[0] != '{' }) ||
			in.Has(MayLoad|MayStore) && hasPrefix(mnemonic, "xchg", "cmpxchg", "xadd", "bt", "xlat", "maskmov", "vmaskmovdqu", "movdir", "enter")
	case AArch64:
		return atomic || hasPrefix(mnemonic, "lda", "ldx", "ldl", "ldiapp", "stx", "stl", "stilp", "ldff", "ldnf", "rdffr", "wrffr", "setffr",
			"mrs", "msr", "pac", "aut", "bti", "hint", "smst", "cpyf", "cpyp", "cpym", "cpye", "set", "ldg", "stg", "stzg", "st2g", "stz2g")
	case RISCV:
		return atomic || strings.HasSuffix(mnemonic, "ff.v") || strings.Contains(mnemonic, ".aq") || strings.Contains(mnemonic, ".rl") ||
			hasPrefix(mnemonic, "lr.", "sc.", "amo", "fence", "csr", "rd", "vset", "cbo", "ntl", "cm.", "lpad", "frcsr", "fscsr", "frrm", "fsrm", "frflags", "fsflags")
	case MIPS: // on MIPS32 these stand for two accesses, the second with the next register
		return (mnemonic == "ld" || mnemonic == "sd") && strings.Contains(in.Syntax.Text, "$")
	}
	return true
}

// Leads reports whether an instruction is only the first half of one: a prefix on a line of
// its own, or a movprfx.
func (isa *ISA) Leads(in *Instruction) bool {
	return slices.Contains([]string{"movprfx", "lock", "rep", "repe", "repz", "repne", "repnz", "rex64", "data16", "addr32", "notrack", "bnd", "cs", "ds", "es", "fs", "gs", "ss"}, in.Syntax.Mnemonic)
}

// Placed reports whether a linker may rewrite an instruction together with its neighbours, or
// work its operand out from where they are. Any relocation may call for that, but those that are
// known only to fill in an address.
func (isa *ISA) Placed(in *syntax.Instruction) bool {
	plain := plainRelocations[isa.Arch]
	return hasExpr(in, func(e *syntax.Expr) bool {
		return e.Kind == syntax.Relocation && !slices.Contains(plain, e.Op) ||
			e.Kind == syntax.Symbol && (e.Text == "_gp_disp" || e.Text == "_GLOBAL_OFFSET_TABLE_")
	})
}

var plainRelocations = map[Arch][]string{
	X86:     {"plt", "got", "gotoff", "gotpcrel", "tpoff"},
	AArch64: {"lo12", "gotpage_lo15", "page", "pageoff", "gotpage", "gotpageoff", "literal"},
	RISCV:   {"hi", "lo", "pcrel_hi", "got_pcrel_hi", "pcrel_lo", "plt"},
	MIPS:    {"hi", "lo", "higher", "highest", "gp_rel", "got", "got_disp", "got_page", "got_ofst", "call16"},
}

// hasExpr reports whether any part of any operand matches.
func hasExpr(in *syntax.Instruction, match func(*syntax.Expr) bool) bool {
	var within func(e *syntax.Expr) bool
	within = func(e *syntax.Expr) bool { return e != nil && (match(e) || within(e.Left) || within(e.Right)) }
	return slices.ContainsFunc(in.Operands, func(operand syntax.Operand) bool {
		return within(operand.Value) || operand.Address != nil && within(operand.Address.Displacement)
	})
}

// IsHint reports whether an instruction changes nothing. It is then there for its encoding: as
// padding, as room for a patch, or as a signal to the processor or a debugger.
func (isa *ISA) IsHint(in *Instruction) bool {
	return in.Kind == NoOperation || !in.Has(MayLoad|MayStore) && !slices.ContainsFunc(in.Writes, func(write Access) bool { return !isa.isConstant(write) })
}

// IsExclusive reports whether an instruction is a load-reserved or a store-conditional.
func (isa *ISA) IsExclusive(in *Instruction) bool {
	return in.Has(MayLoad|MayStore) && (hasPrefix(in.Syntax.Mnemonic, "lr.", "sc.", "ldx", "ldax", "stx", "stlx") && isa.Arch != MIPS ||
		hasPrefix(in.Syntax.Mnemonic, "ll", "sc") && isa.Arch == MIPS)
}

// Anchors reports whether another instruction completes this one's address by naming its label.
func (isa *ISA) Anchors(in *Instruction) bool { return in.Syntax.Mnemonic == "auipc" }

// CountsBytes reports whether an instruction reaches something at a given distance from itself.
func (isa *ISA) CountsBytes(in *syntax.Instruction) bool {
	relative := slices.Contains([]string{"auipc", "adr", "adrp"}, in.Mnemonic)
	return hasExpr(in, isHere) || slices.ContainsFunc(in.Operands, func(operand syntax.Operand) bool {
		value, relative := operand.Value, relative && operand.Kind == syntax.Immediate
		if a := operand.Address; a != nil {
			value, relative = a.Displacement, a.Base != nil && a.Base.Name == conventionOf(isa.Arch).programCounter
		}
		_, constant := value.Constant()
		return relative && constant
	})
}

func isHere(e *syntax.Expr) bool { return e.Kind == syntax.Symbol && e.Text == "." }

// Reach is how many bytes away the label that an instruction names may be, or 0 if that is not
// limited. It does not count on an assembler to lengthen a branch, but on x86-64, where all do.
func (isa *ISA) Reach(mnemonic, text string) int64 {
	is := func(prefixes ...string) bool { return hasPrefix(mnemonic, prefixes...) }
	switch isa.Arch {
	case X86:
		if is("loop", "jcxz", "jecxz", "jrcxz") || is("j") && strings.Contains(strings.ToLower(text), "short") {
			return 1 << 7
		}
	case AArch64:
		switch {
		case is("tb"):
			return 1 << 15
		case is("cb") && !is("cbz", "cbnz"):
			return 1 << 10
		case mnemonic == "b" || mnemonic == "bl":
			return 1 << 27
		case mnemonic != "adrp" && !strings.ContainsAny(text, ":@"):
			return 1 << 20
		}
	case RISCV:
		switch {
		case is("c.b"):
			return 1 << 8
		case is("c.j"):
			return 1 << 11
		case is("b"):
			return 1 << 12
		case mnemonic == "j" || mnemonic == "jal":
			return 1 << 20
		}
	case MIPS: // in position-independent code, j is a branch too
		if is("b") || mnemonic == "j" {
			return 1 << 17
		}
	}
	return 0
}

// MostBytes is the most that any assembler makes of a statement, given its parts or nil if
// it is not understood.
func (isa *ISA) MostBytes(parts []*Instruction) int64 {
	switch {
	case isa.Arch == X86:
		return 15
	case isa.Arch == AArch64:
		return 4
	case len(parts) != 1: // assemblers expand these in their own ways
		return 32
	case parts[0].Flow != Next: // it may be lengthened, or given a delay slot
		return 8
	}
	return 4
}

// SizeVaries reports whether another register or offset can make an instruction longer.
func (isa *ISA) SizeVaries() bool { return isa.Arch == X86 || isa.Arch == RISCV }

// FitsDelaySlot reports whether every assembler makes one instruction of what was written. MARS
// makes three of addu with a constant, which is addiu to the others.
func (isa *ISA) FitsDelaySlot(written *syntax.Instruction, decoded *Instruction) bool {
	return written.Mnemonic == decoded.Syntax.Mnemonic || written.Mnemonic == "li" || IsTextbookMIPS(written) ||
		!slices.ContainsFunc(written.Operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Immediate })
}

// Annuls reports whether a branch skips its delay slot when it is not taken.
func (isa *ISA) Annuls(in *Instruction) bool {
	return isa.Arch == MIPS && in.Flow == Branch && strings.HasSuffix(in.Syntax.Mnemonic, "l")
}

// IsDevice reports whether an address is that of a teaching simulator's console, display or timer.
func (isa *ISA) IsDevice(address int64) bool {
	word := uint32(address)
	return (isa.Arch == MIPS || isa.Arch == RISCV) && (word>>8 == 0xffff00 || word>>12 == 0xf0000) || isa.Arch == MIPS && word>>4 == 0x1000
}

// AssemblerTemporary returns the register that pseudo-instructions overwrite unasked in the
// dialect of some text, or 0. The textbooks' R1 is an ordinary register.
func (isa *ISA) AssemblerTemporary(text string) Reg {
	if isa.Arch == MIPS && strings.Contains(text, "$") {
		return isa.Names["at"]
	}
	return 0
}

// Renamable reports whether an instruction would take any Scratch register for any of its own.
func (isa *ISA) Renamable(in *Instruction) bool {
	accesses := slices.Concat(in.Reads, in.Writes)
	has := func(match func(*Register) bool) bool {
		return slices.ContainsFunc(accesses, func(access Access) bool { return match(&isa.Registers[access.Reg]) })
	}
	mnemonic := in.Syntax.Mnemonic
	switch isa.Arch {
	case X86:
		return !has(func(r *Register) bool { return r.Class == GeneralRegs && r.Bits < 32 }) &&
			!hasPrefix(mnemonic, "blendv", "pblendv", "sha256", "vgather", "vpgather", "lods", "stos", "scas", "v4f", "vp4") &&
			len(in.Memory) <= 1
	case AArch64: // lanes, lists and predicates have short fields or fixed pairs
		return !strings.ContainsAny(in.Syntax.Text, "{/") && !slices.ContainsFunc(in.Syntax.Operands, func(operand syntax.Operand) bool { return operand.Lane != nil })
	case RISCV:
		return !strings.HasPrefix(mnemonic, "c.") && !strings.Contains(in.Syntax.Text, "%") && !has(func(r *Register) bool { return r.Class == VectorRegs })
	case MIPS: // an odd register may be half of a double, except in the books
		return IsTextbookMIPS(in.Syntax) || !strings.Contains(in.Syntax.Text, "%") && !slices.ContainsFunc(accesses, func(access Access) bool {
			return isa.Registers[access.Reg].Class == FloatRegs && access.Units[0]%2 != 0
		})
	}
	return false
}

// UsesRegisterStack reports whether an instruction is x87's, whose register names move with
// every push and pop.
func (isa *ISA) UsesRegisterStack(in *Instruction) bool {
	return isa.Arch == X86 && strings.HasPrefix(in.Syntax.Mnemonic, "f")
}
