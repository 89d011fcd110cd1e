package riscv

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// A RISC-V vector operand names only the first register of a group. The group's size is
// LMUL, from the vsetvli in force, scaled by how wide the operand's elements are beside
// SEW. Under e32,m2:
//
//	vwadd.vv v8, v4, v6    writes v8 to v11, and reads v4, v5 and v6, v7
//	vle8.v   v2, (a0)      writes v2 alone

// vectors is the isa.Vectors that follows those rules.
type vectors struct{}

const oneRegister = 8 // in eighths

func (vectors) SetsType(mnemonic string) bool {
	return mnemonic == "vsetvli" || mnemonic == "vsetivli" || mnemonic == "vsetvl"
}

func (vectors) TypeSet(in *syntax.Instruction) isa.VectorType {
	set := isa.VectorType{KeepsTail: true, KeepsMasked: true} // as assemblers take it, if no policy is named
	for _, operand := range in.Operands[min(2, len(in.Operands)):] {
		if operand.Kind == syntax.Immediate && operand.Value.Kind == syntax.Integer {
			bits := operand.Value.Int
			return isa.VectorType{Eighths: [8]int{8, 16, 32, 64, 0, 1, 2, 4}[bits&7], SEW: 8 << (bits >> 3 & 3), KeepsTail: bits>>6&1 == 0, KeepsMasked: bits>>7&1 == 0}
		}
		set = set.With(operand.Name)
	}
	if set.SEW == 0 {
		return isa.VectorType{}
	}
	set.Eighths = cmp.Or(set.Eighths, oneRegister)
	return set
}

// hasTail reports whether the tail policy applies to a vector instruction's result. It does not to
// a mask, or to whole registers.
func hasTail(mnemonic string) bool {
	return !movesWhole(mnemonic) && !strings.HasSuffix(mnemonic, ".mm") && !syntax.HasPrefix(mnemonic, "vlm.", "vmsbf", "vmsif", "vmsof", "vmnot", "vmmv", "vmclr", "vmset") && !compares(mnemonic)
}

// movesWhole spots vl2re8.v, vs4r.v and vmv1r.v.
func movesWhole(mnemonic string) bool {
	head := mnemonic[:min(3, len(mnemonic))]
	return max(isa.NumberAfter(head, "vl"), isa.NumberAfter(head, "vs"), isa.NumberAfter(mnemonic, "vmv")) > 0
}

// compares spots the instructions that make a mask from vectors.
func compares(mnemonic string) bool {
	return syntax.HasPrefix(mnemonic, "vmseq", "vmsne", "vmsl", "vmsg", "vmf", "vmadc", "vmsbc")
}

func (vectors) Grouped(in *isa.Instruction, vtype isa.VectorType) *isa.Instruction {
	if !strings.HasPrefix(in.Syntax.Mnemonic, "v") {
		return in
	}
	if vtype.Eighths == 0 || vtype.SEW == 0 {
		vtype = isa.VectorType{Eighths: max(vtype.Eighths, oneRegister), SEW: 64}
	}
	grouped := *in
	grouped.Reads, grouped.Writes = slices.Clone(in.Reads), slices.Clone(in.Writes)
	changed := readKept(&grouped, vtype)
	for _, accesses := range [][]isa.Access{grouped.Reads, grouped.Writes} {
		for i := range accesses {
			if units := groupUnits(in.Syntax, accesses[i], vtype); len(units) > len(accesses[i].Units) {
				accesses[i].Units, changed = units, true
			}
		}
	}
	if !changed {
		return in
	}
	return &grouped
}

func isMasked(in *isa.Instruction) bool {
	return slices.ContainsFunc(in.Syntax.Operands, func(o syntax.Operand) bool { return o.Suffix == ".t" })
}

// readKept makes an instruction wait for its destination, if a policy keeps part of that.
func readKept(in *isa.Instruction, vtype isa.VectorType) bool {
	keeps := vtype.KeepsTail && hasTail(in.Syntax.Mnemonic) || vtype.KeepsMasked && isMasked(in)
	if !keeps || len(in.Writes) == 0 || open().Registers[in.Writes[0].Reg].Class != isa.VectorRegs {
		return false
	}
	result := in.Writes[0]
	if i := slices.IndexFunc(in.Reads, func(read isa.Access) bool { return read.Span == result.Span }); i >= 0 {
		in.Reads[i].Unawaited = false
	} else {
		in.Reads = append(in.Reads, isa.Access{Reg: result.Reg, Units: result.Units, Span: result.Span})
	}
	return true
}

func groupUnits(in *syntax.Instruction, access isa.Access, vtype isa.VectorType) (units []isa.RegUnit) {
	position := slices.IndexFunc(in.Operands, func(operand syntax.Operand) bool {
		return operand.Span.From < access.Span.To && access.Span.From < operand.Span.To
	})
	if position < 0 || open().Registers[access.Reg].Class != isa.VectorRegs || in.Operands[position].Suffix != "" {
		return nil
	}
	first := isa.NumberAfter(in.Operands[position].Name, "v")
	for n := range registersIn(groupEighths(in.Mnemonic, position, vtype)) {
		if reg := open().Names["v"+strconv.Itoa(first+n)]; reg != 0 {
			units = append(units, open().Registers[reg].Units...)
		}
	}
	return units
}

func registersIn(eighths int) int { return max(1, eighths/oneRegister) }

// groupEighths gives the size of the operand at a position, from the naming rules of the
// vector extension's specification.
func groupEighths(mnemonic string, position int, vtype isa.VectorType) int {
	name, _, _ := strings.Cut(mnemonic, ".")
	operands := mnemonic[strings.LastIndexByte(mnemonic, '.')+1:]
	is := func(prefixes ...string) bool { return syntax.HasPrefix(mnemonic, prefixes...) }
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
		return lmul / max(1, isa.NumberAfter(operands, "vf"))
	case is("vrgatherei16") && position == 2:
		return lmul * 16 / vtype.SEW
	}
	return lmul
}

// memoryEighths sizes an operand of a load or store, whose name gives its own element width
// and its number of fields: vlseg3e16, vluxei32.
func memoryEighths(name string, position int, vtype isa.VectorType) int {
	fields := max(1, isa.NumberAfter(name, "seg"))
	indexWidth := isa.NumberAfter(name, "ei")
	switch {
	case indexWidth > 0 && position > 0:
		return vtype.Eighths * indexWidth / vtype.SEW
	case indexWidth > 0:
		return fields * registersIn(vtype.Eighths) * oneRegister
	}
	width := isa.NumberAfter(name[strings.LastIndexByte(name, 'e'):], "e")
	return fields * registersIn(vtype.Eighths*width/vtype.SEW) * oneRegister
}
