package isa

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// A RISC-V vector operand names only the first register of a group. The group's size is
// LMUL, from the vsetvli in force, scaled by how wide the operand's elements are beside
// SEW. Under e32,m2:
//
//	vwadd.vv v8, v4, v6    writes v8 to v11, and reads v4, v5 and v6, v7
//	vle8.v   v2, (a0)      writes v2 alone

const oneRegister = 8 // in eighths

// SetsVectorType reports whether a mnemonic replaces the VectorType in force.
func (isa *ISA) SetsVectorType(mnemonic string) bool {
	return mnemonic == "vsetvli" || mnemonic == "vsetivli" || mnemonic == "vsetvl"
}

// VectorTypeSet returns the type that such an instruction sets, or none if that comes from
// a register.
func (isa *ISA) VectorTypeSet(in *syntax.Instruction) VectorType {
	set := VectorType{KeepsTail: true, KeepsMasked: true} // as assemblers take it, if no policy is named
	for _, operand := range in.Operands[min(2, len(in.Operands)):] {
		if operand.Kind == syntax.Immediate && operand.Value.Kind == syntax.Integer {
			bits := operand.Value.Int
			return VectorType{Eighths: [8]int{8, 16, 32, 64, 0, 1, 2, 4}[bits&7], SEW: 8 << (bits >> 3 & 3), KeepsTail: bits>>6&1 == 0, KeepsMasked: bits>>7&1 == 0}
		}
		set = set.With(operand.Name)
	}
	if set.SEW == 0 {
		return VectorType{}
	}
	set.Eighths = cmp.Or(set.Eighths, oneRegister)
	return set
}

// With returns the type with one field replaced, as a word such as e32, mf4 or tu says.
// Any other word changes nothing.
func (t VectorType) With(word string) VectorType {
	if i := slices.Index([]string{"mf8", "mf4", "mf2", "m1", "m2", "m4", "m8"}, word); i >= 0 {
		t.Eighths = 1 << i
	}
	if i := slices.Index([]string{"e8", "e16", "e32", "e64"}, word); i >= 0 {
		t.SEW = 8 << i
	}
	t.KeepsTail = word == "tu" || t.KeepsTail && word != "ta"
	t.KeepsMasked = word == "mu" || t.KeepsMasked && word != "ma"
	return t
}

// hasTail reports whether the tail policy applies to a vector instruction's result. It does not to
// a mask, or to whole registers.
func hasTail(mnemonic string) bool {
	return !movesWhole(mnemonic) && !strings.HasSuffix(mnemonic, ".mm") && !hasPrefix(mnemonic, "vlm.", "vmsbf", "vmsif", "vmsof", "vmnot", "vmmv", "vmclr", "vmset") && !compares(mnemonic)
}

// movesWhole spots vl2re8.v, vs4r.v and vmv1r.v.
func movesWhole(mnemonic string) bool {
	head := mnemonic[:min(3, len(mnemonic))]
	return max(numberAfter(head, "vl"), numberAfter(head, "vs"), numberAfter(mnemonic, "vmv")) > 0
}

// compares spots the instructions that make a mask from vectors.
func compares(mnemonic string) bool {
	return hasPrefix(mnemonic, "vmseq", "vmsne", "vmsl", "vmsg", "vmf", "vmadc", "vmsbc")
}

// Grouped returns the instruction as it runs under a vector type: each vector operand's Units
// are its whole register group, and it reads a destination of which it keeps some elements. It
// returns in itself if that changes nothing.
func (isa *ISA) Grouped(in *Instruction, vtype VectorType) *Instruction {
	if !isa.Layout().VectorTypes || !strings.HasPrefix(in.Syntax.Mnemonic, "v") {
		return in
	}
	if vtype.Eighths == 0 || vtype.SEW == 0 {
		vtype = VectorType{Eighths: max(vtype.Eighths, oneRegister), SEW: 64}
	}
	grouped := *in
	grouped.Reads, grouped.Writes = slices.Clone(in.Reads), slices.Clone(in.Writes)
	changed := isa.readKept(&grouped, vtype)
	for _, accesses := range [][]Access{grouped.Reads, grouped.Writes} {
		for i := range accesses {
			if units := isa.groupUnits(in.Syntax, accesses[i], vtype); len(units) > len(accesses[i].Units) {
				accesses[i].Units, changed = units, true
			}
		}
	}
	if !changed {
		return in
	}
	return &grouped
}

// readKept makes an instruction wait for its destination, if a policy keeps part of that.
func (isa *ISA) readKept(in *Instruction, vtype VectorType) bool {
	masked := slices.ContainsFunc(in.Syntax.Operands, func(o syntax.Operand) bool { return o.Suffix == ".t" })
	keeps := vtype.KeepsTail && hasTail(in.Syntax.Mnemonic) || vtype.KeepsMasked && masked
	if !keeps || len(in.Writes) == 0 || isa.Registers[in.Writes[0].Reg].Class != VectorRegs {
		return false
	}
	result := in.Writes[0]
	if i := slices.IndexFunc(in.Reads, func(read Access) bool { return read.Span == result.Span }); i >= 0 {
		in.Reads[i].Unawaited = false
	} else {
		in.Reads = append(in.Reads, Access{Reg: result.Reg, Units: result.Units, Span: result.Span})
	}
	return true
}

func (isa *ISA) groupUnits(in *syntax.Instruction, access Access, vtype VectorType) (units []RegUnit) {
	position := slices.IndexFunc(in.Operands, func(operand syntax.Operand) bool {
		return operand.Span.From < access.Span.To && access.Span.From < operand.Span.To
	})
	if position < 0 || isa.Registers[access.Reg].Class != VectorRegs || in.Operands[position].Suffix != "" {
		return nil
	}
	first := numberAfter(in.Operands[position].Name, "v")
	for n := range registersIn(groupEighths(in.Mnemonic, position, vtype)) {
		if reg := isa.Names["v"+strconv.Itoa(first+n)]; reg != 0 {
			units = append(units, isa.Registers[reg].Units...)
		}
	}
	return units
}

func registersIn(eighths int) int { return max(1, eighths/oneRegister) }

// groupEighths gives the size of the operand at a position, from the naming rules of the
// vector extension's specification.
func groupEighths(mnemonic string, position int, vtype VectorType) int {
	name, _, _ := strings.Cut(mnemonic, ".")
	operands := mnemonic[strings.LastIndexByte(mnemonic, '.')+1:]
	is := func(prefixes ...string) bool { return hasPrefix(mnemonic, prefixes...) }
	lmul := vtype.Eighths
	switch {
	case movesWhole(mnemonic): // Decode lists these groups itself
		return oneRegister
	case is("vle", "vse", "vlse", "vsse", "vlsse", "vssse", "vlux", "vlox", "vsux", "vsox") && operands == "v":
		return memoryEighths(name, position, vtype)
	case is("vlm.", "vsm.", "vmv.x.s", "vmv.s.x", "vfmv.f.s", "vfmv.s.f"), operands == "mm":
		return oneRegister
	case is("viota") && position == 0:
		return lmul
	case is("vaes", "vsm4r") && operands == "vs": // Every group of elements takes the one round key.
		if position == 0 {
			return lmul
		}
		return oneRegister
	case operands == "m", operands == "vs" && position != 1, operands == "vm" && position == 2, position == 3:
		return oneRegister
	case compares(mnemonic) && position == 0:
		return oneRegister
	case is("vw", "vfw") && position == 0, (operands[0] == 'w' || is("vfncvt")) && position == 1:
		return 2 * lmul
	case is("vzext", "vsext") && position == 1:
		return lmul / max(1, numberAfter(operands, "vf"))
	case is("vrgatherei16") && position == 2:
		return lmul * 16 / vtype.SEW
	}
	return lmul
}

// memoryEighths sizes an operand of a load or store, whose name gives its own element width
// and its number of fields: vlseg3e16, vluxei32.
func memoryEighths(name string, position int, vtype VectorType) int {
	fields := max(1, numberAfter(name, "seg"))
	indexWidth := numberAfter(name, "ei")
	switch {
	case indexWidth > 0 && position > 0:
		return vtype.Eighths * indexWidth / vtype.SEW
	case indexWidth > 0:
		return fields * registersIn(vtype.Eighths) * oneRegister
	}
	width := numberAfter(name[strings.LastIndexByte(name, 'e'):], "e")
	return fields * registersIn(vtype.Eighths*width/vtype.SEW) * oneRegister
}

// numberAfter returns the decimal number that follows the first mark in text, or 0.
func numberAfter(text, mark string) (n int) {
	_, rest, _ := strings.Cut(text, mark)
	for i := 0; i < len(rest) && '0' <= rest[i] && rest[i] <= '9'; i++ {
		n = n*10 + int(rest[i]-'0')
	}
	return n
}

// VectorType is the vsetvli in force, which times RISC-V vector instructions. The zero
// value is none.
type VectorType struct {
	Eighths int // LMUL, in eighths of a register
	SEW     int
	// KeepsTail and KeepsMasked say that elements past the vector length, and those that a
	// mask skips, stay undisturbed.
	KeepsTail, KeepsMasked bool
}
