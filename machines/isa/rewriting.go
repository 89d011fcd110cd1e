package isa

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Rewriting is what a rewrite needs beyond reads and writes. Each fact errs towards leaving code as it is.
type Rewriting struct {
	// Variants matches the directives, after their dot, that leave instructions reading as they did
	// but obeying rules that are not modelled.
	Variants string
	// Doubt says why a compiler's output with these words in it may be for such a variant, or returns "".
	Doubt func(mentions map[string]int) string `nil:"ok"`

	// Pins reports whether an instruction depends on more than its reads, writes and traits say.
	Pins func(*Instruction) bool
	// Leaders are only the first half of an instruction, as a prefix on a line of its own is.
	Leaders Words
	// Exclusives begin the mnemonics of load-reserved and store-conditional.
	Exclusives Words
	// PlainRelocations are known only to fill in an address.
	PlainRelocations Words
	// Relative are the mnemonics that add a constant to their own address.
	Relative Words
	// Devices are the addresses of the teaching simulators' consoles, displays and timers.
	Devices []Range
	// Annulling ends the mnemonics of branches that skip their delay slot when they are not taken.
	Annulling string
	// Temporary returns the register that pseudo-instructions overwrite unasked in the dialect of some text, or 0.
	Temporary func(text string) Reg `nil:"ok"`

	// Reach is how many bytes away the label that an instruction names may be, or 0 if that is not limited.
	Reach func(mnemonic, text string) int64
	// Longest is the most bytes in an instruction.
	Longest int64
	// Expands says that assemblers may make several instructions of a statement.
	Expands bool
	// SizeVaries says that another register or offset can make an instruction longer.
	SizeVaries bool

	// Scratch is the caller-saved registers, which a rewrite may take over while they are dead, but
	// for those that linkers and nested functions use.
	Scratch RegList
	// Some attributes make a function save nearly all that it uses: clang's preserve_most and
	// preserve_all, and no_caller_saved_registers on x86-64, which gcc has too. Its callers then count
	// on the registers that it does not use, and nothing in its assembly says so. Such a function would
	// save the compiler's Witnesses, or not touch them, so one that overwrites any has no such attribute.
	Witnesses, GCCWitnesses RegList
	// NeverSaved is the Scratch registers that none of those attributes saves.
	NeverSaved RegList
	// RareResults is the Scratch registers in which clang's swiftcall and vectorcall also return values.
	RareResults RegList
	// Optional is the registers that some targets lack. Naming one of FullSigns shows that the target has all.
	Optional, FullSigns RegList
	// Ambiguous is the registers whose names stand for others in the ABIs of 64-bit code, which
	// the mnemonics in WideSigns show.
	Ambiguous RegList
	WideSigns Words
	// Renamable reports whether an instruction would take any Scratch register for any of its own.
	Renamable func(*Instruction) bool

	// Opposites lists mnemonics in pairs that branch on opposite outcomes. The rows start with those
	// for Equal, Less, Greater and OtherRelation.
	Opposites [4]string
	// Comparisons set the flags from the difference of two operands, and do nothing else.
	Comparisons Words
	// Jump is the mnemonic of an unconditional jump, and GNUJump the one to write for GNU as.
	Jump, GNUJump string
	// Congruences has a template for each of Syntaxes: see Test.
	Congruences []string
	// OffsetFits reports whether an instruction's address can be encoded with the displacement that m has.
	OffsetFits func(in *syntax.Instruction, a *syntax.Address, m MemoryOperand) bool
	// SpellAddress rewrites a memory operand with another offset, or returns "" if it cannot.
	SpellAddress func(in *syntax.Instruction, operand *syntax.Operand, offset string) string
}

// Range is the 32-bit addresses from First to Last.
type Range struct{ First, Last uint32 }

func (r *Rewriting) IsDevice(address int64) bool {
	return slices.ContainsFunc(r.Devices, func(d Range) bool { return d.First <= uint32(address) && uint32(address) <= d.Last })
}

// Pinned reports whether nothing may move across an instruction.
func (r *Rewriting) Pinned(in *Instruction) bool {
	return in.Has(SideEffects) || in.Kind == System || r.Placed(in.Syntax) || r.Pins(in)
}

// Placed reports whether a linker may rewrite an instruction together with its neighbours, or
// work its operand out from where they are. Any relocation but the plain ones may call for that.
func (r *Rewriting) Placed(in *syntax.Instruction) bool {
	return in.HasExpr(func(e *syntax.Expr) bool {
		return e.Kind == syntax.Relocation && !r.PlainRelocations.Has(e.Op) ||
			e.Kind == syntax.Symbol && (e.Text == "_gp_disp" || e.Text == "_GLOBAL_OFFSET_TABLE_")
	})
}

// IsHint reports whether an instruction changes nothing. It is then there for its encoding: as
// padding, as room for a patch, or as a signal to the processor or a debugger.
func (f *Forms) IsHint(in *Instruction) bool {
	return in.Kind == NoOperation || !in.Has(MayLoad|MayStore) && !slices.ContainsFunc(in.Writes, func(write Access) bool { return !f.Registers[write.Reg].Constant })
}

// IsExclusive reports whether an instruction is a load-reserved or a store-conditional.
func (r *Rewriting) IsExclusive(in *Instruction) bool {
	return in.Has(MayLoad|MayStore) && r.Exclusives.Begin(in.Syntax.Mnemonic)
}

// CountsBytes reports whether an instruction reaches something at a given distance from itself.
func (a *Arch) CountsBytes(in *syntax.Instruction) bool {
	return in.HasExpr(isHere) || slices.ContainsFunc(in.Operands, func(operand syntax.Operand) bool {
		value, relative := operand.Value, operand.Kind == syntax.Immediate && a.Relative.Has(in.Mnemonic)
		if address := operand.Address; address != nil {
			value, relative = address.Displacement, address.Base != nil && address.Base.Name == a.ProgramCounter
		}
		_, constant := value.Constant()
		return relative && constant
	})
}

func isHere(e *syntax.Expr) bool { return e.Kind == syntax.Symbol && e.Text == "." }

// MostBytes is the most that any assembler makes of a statement, given its parts or nil if
// it is not understood.
func (r *Rewriting) MostBytes(parts []*Instruction) int64 {
	switch {
	case r.Expands && len(parts) != 1: // assemblers expand these in their own ways
		return 8 * r.Longest
	case r.Expands && parts[0].Flow != Next: // it may be lengthened, or given a delay slot
		return 2 * r.Longest
	}
	return r.Longest
}

// FitsDelaySlot reports whether every assembler makes one instruction of what was written. MARS
// makes three of addu with a constant, which is addiu to the others.
func (a *Arch) FitsDelaySlot(written *syntax.Instruction, decoded *Instruction) bool {
	return written.Mnemonic == decoded.Syntax.Mnemonic || written.Mnemonic == "li" || a.Classroom != nil && a.Classroom.IsTextbook(written) ||
		!slices.ContainsFunc(written.Operands, func(operand syntax.Operand) bool { return operand.Kind == syntax.Immediate })
}

// Annuls reports whether a branch skips its delay slot when it is not taken.
func (r *Rewriting) Annuls(in *Instruction) bool {
	return r.Annulling != "" && in.Flow == Branch && strings.HasSuffix(in.Syntax.Mnemonic, r.Annulling)
}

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

// Inverted returns the mnemonic that, with the same operands, branches just when this one
// does not, and the relation that this one tests. It returns "" if there is none.
func (r *Rewriting) Inverted(mnemonic string) (string, Relation) {
	for row, list := range r.Opposites {
		names := strings.Fields(list)
		if i := slices.Index(names, strings.ToLower(mnemonic)); i >= 0 {
			return names[i^1], min(Relation(2*row+i%2), OtherRelation)
		}
	}
	return "", OtherRelation
}

// AssemblerTemporary is Temporary, or 0 if there is none.
func (r *Rewriting) AssemblerTemporary(text string) Reg {
	if r.Temporary == nil {
		return 0
	}
	return r.Temporary(text)
}
