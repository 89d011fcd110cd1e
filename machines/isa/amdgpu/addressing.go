package amdgpu

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Addressing is the state that decides which vector registers an instruction's numbers
// stand for. It has an entry for each of the fields src0, src1, src2 and dst.
type Addressing struct {
	Banks   [4]uint8 // of 256 registers, which s_set_vgpr_msb chooses on gfx1250
	Indexed [4]bool  // an index that is known only at run time is added
}

// destinationField is the place of dst among the fields.
const destinationField = 3

// SetsBanks returns the banks that an instruction chooses, if it does.
func (t *Target) SetsBanks(in *Instruction) (banks [4]uint8, sets bool) {
	var bits int
	switch {
	case in.Opcode == "s_set_vgpr_msb":
		bits = in.Immediate()
	case in.Opcode == "s_setreg_imm32_b32" && in.HardwareField().ID == HWMode && t.Has("setreg-vgpr-msb-fixup"):
		// Bits 12 to 19 are taken whatever field is named, and have dst first.
		value, _ := in.Operands[1].Syntax.Value.Constant()
		bits = int(value>>14&0x3f | value>>12&3<<6)
	default:
		return banks, false
	}
	for field := range banks {
		banks[field] = uint8(bits >> (2 * field) & 3)
	}
	return banks, true
}

// SetsIndexing returns the fields that an instruction has VALU instructions index from now on,
// if it changes that.
func (in *Instruction) SetsIndexing() (indexed [4]bool, sets bool) {
	if !in.Named("s_set_gpr_idx_on", "s_set_gpr_idx_mode") {
		return indexed, in.Opcode == "s_set_gpr_idx_off"
	}
	mode := in.Syntax.Operands[len(in.Syntax.Operands)-1]
	for field, name := range [...]string{"src0", "src1", "src2", "dst"} {
		indexed[field] = numberOf(&mode, 0)>>field&1 != 0 ||
			slices.ContainsFunc(mode.Items, func(item syntax.Operand) bool { return item.Name == name })
	}
	return indexed, true
}

// Relative returns the fields to which a relative move adds M0.
func (in *Instruction) Relative() (indexed [4]bool) {
	both := in.Named("v_movrelsd", "s_movrelsd", "v_swaprel")
	indexed[0] = both || in.Named("v_movrels", "s_movrels")
	indexed[destinationField] = both || in.Named("v_movreld", "s_movreld")
	return indexed
}

// Addressed returns a copy whose operands have the units that they stand for. An indexed
// operand may be any register from the one that it names upwards.
func (in *Instruction) Addressed(a Addressing) *Instruction {
	const bankUnits = 2 * bankSize
	addressed := *in
	addressed.Operands = slices.Clone(in.Operands)
	for i := range addressed.Operands {
		field, units := in.FieldOf(i), &addressed.Operands[i].Units
		switch {
		case field < 0:
		case units.Overlaps(Vectors):
			if a.Indexed[field] {
				units.To = max(units.To, bankUnits)
			}
			shift := isa.RegUnit(a.Banks[field]) * bankUnits
			*units = UnitRange{units.From + shift, units.To + shift}.Intersect(Vectors)
		case a.Indexed[field] && in.Is(SALU) && units.Overlaps(Scalars):
			units.To = Scalars.To
		}
	}
	return &addressed
}

// FieldOf returns the field of Addressing that applies to an operand, or -1.
func (in *Instruction) FieldOf(operand int) int {
	x := &in.Operands[operand]
	switch {
	case x.Syntax == nil || x.Source >= destinationField || in.Named("v_wmma_ld_scale"): // scales are in the first bank
		return -1
	case in.Is(Buffer), in.Is(Flat) && in.Is(VALU) && !in.Named("global_store"), in.Named("v_swap", "v_permlane16_swap"):
		if operand == 0 { // the data, an address in LDS, or one side of a swap
			return destinationField
		}
		return 0
	case x.Written:
		return destinationField
	case operand == 0 && in.Named("ds_store_addtid", "global_store_addtid"): // data, with no address before it
		return 1
	}
	return int(x.Source)
}
