package amdgpu

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Instruction is an instruction as one target runs it. Its Opcode is the target's own
// mnemonic, without the suffix that chooses an encoding.
type Instruction struct {
	*isa.Instruction
	Class     Traits
	Operands  []Operand        // as written, then the implicit ones
	Modifiers []syntax.Operand // what follows them
	Latency   int              // cycles until its results are ready; for an MFMA, its passes
	Busy      int              // cycles for which it holds its unit
	Counts    Counters         // those that it adds to until it completes
	Awaits    []Wait           // before it issues
}

// Operand is an operand with its role. A list has one for each of its registers.
type Operand struct {
	Syntax        *syntax.Operand // nil if implicit
	Reg           isa.Reg         // 0 for a constant or a keyword
	Units         UnitRange
	Source        int8 // its place among the operands that are only read, from 0; else -1
	Read, Written bool
}

// Traits say what kind an instruction is.
type Traits uint32

const (
	SALU   Traits = 1 << iota
	SOPP          // scalar, with no register operand: branches, waits, messages
	VALU          // as LLVM has it, loads straight into LDS too
	VOP3          // the long encoding
	VOP3P         // its variant with op_sel_hi
	Packed        // works on both halves of its operands, unless told otherwise
	DPP
	SDWA
	Trans  // transcendental
	Dot    // v_dot*
	MAI    // MFMA, and the accumulator moves
	WMMA   //
	SWMMAC // sparse WMMA
	Interp // parameter interpolation before gfx11
	SMEM
	Buffer
	Image
	Flat // flat, global and scratch
	LDS
	LDSDirect
	Export
	Atomic
	FloatAtomic
	loads
	stores
	hasEffects
	vectorCount
	scalarCount
	MFMA
	DualIssue

	VMEM = Buffer | Image | Flat
)

// traitNames are the table's words for the traits, by bit.
var traitNames = [...]string{
	"salu", "sopp", "valu", "vop3", "vop3p", "packed", "dpp", "sdwa", "trans", "dot", "mai", "wmma", "swmmac",
	"interp", "smem", "buffer", "image", "flat", "lds", "ldsdir", "export", "atomic", "fpatomic",
	"load", "store", "effects", "vmcnt", "lgkmcnt",
}

func (in *Instruction) Is(traits Traits) bool { return in.Class&traits != 0 }

func (in *Instruction) Named(prefixes ...string) bool {
	return syntax.HasPrefix(in.Opcode, prefixes...)
}

// Modifier returns the modifier with a name, or nil.
func (in *Instruction) Modifier(name string) *syntax.Operand {
	for i := range in.Modifiers {
		if in.Modifiers[i].Name == name {
			return &in.Modifiers[i]
		}
	}
	return nil
}

// Setting returns a modifier's number, or a default if it is not written.
func (in *Instruction) Setting(name string, otherwise int) int {
	return numberOf(in.Modifier(name), otherwise)
}

// Element returns a number from a modifier's list, as op_sel:[0,1], or a default.
func (in *Instruction) Element(name string, index, otherwise int) int {
	if list := in.Modifier(name); list != nil && index < len(list.Items) {
		return numberOf(&list.Items[index], otherwise)
	}
	return otherwise
}

// Keyword returns a modifier's word in lower case, as word_1 for dst_sel:WORD_1, or "".
func (in *Instruction) Keyword(name string) string {
	if modifier := in.Modifier(name); modifier != nil && modifier.Value != nil {
		return strings.ToLower(modifier.Value.Text)
	}
	return ""
}

// Immediate returns the number that the last written operand holds, or -1.
func (in *Instruction) Immediate() int {
	for i := len(in.Operands) - 1; i >= 0; i-- {
		if operand := in.Operands[i].Syntax; operand != nil {
			return numberOf(operand, -1)
		}
	}
	return -1
}

func numberOf(operand *syntax.Operand, otherwise int) int {
	if operand != nil && operand.Value != nil {
		if n, ok := operand.Value.Constant(); ok {
			return int(n & 0xffff)
		}
	}
	return otherwise
}

// NopStates is the most wait states that one s_nop holds.
func (t *Target) NopStates() int {
	switch {
	case t.Generation < 8:
		return 8
	case t.Generation < 12:
		return 16
	}
	return 128
}

// The hardware registers of s_getreg and s_setreg that hazards name.
const (
	HWMode          = 1
	HWStatus        = 2
	HWTrapStatus    = 3
	HWStatePriv     = 4
	HWExceptionPriv = 17
	HWExceptionUser = 18
	HWScratchLow    = 20
	HWScratchHigh   = 21
	HWScheduling    = 26
)

var hardwareRegisterIDs = [...]isa.Words{
	HWMode: "mode", HWStatus: "status", HWTrapStatus: "trapsts", HWStatePriv: "hw_id state_priv",
	5: "gpr_alloc", 6: "lds_alloc", 7: "ib_sts", 15: "sh_mem_bases", 16: "tba_lo",
	HWExceptionPriv: "tba_hi excp_flag_priv", HWExceptionUser: "tma_lo excp_flag_user", 19: "tma_hi trap_ctrl",
	HWScratchLow: "flat_scr_lo scratch_base_lo xcc_id", HWScratchHigh: "flat_scr_hi scratch_base_hi sq_perf_snapshot_data",
	22: "sq_perf_snapshot_data1", 23: "sq_perf_snapshot_pc_lo", 24: "sq_perf_snapshot_pc_hi", HWScheduling: "sched_mode",
}

// HardwareField is the bits that s_getreg or s_setreg names. ID is 0 for the registers of
// gfx10 and later that no hazard concerns.
type HardwareField struct{ ID, Offset, Width int }

// HardwareField reads hwreg(NAME, offset, width), or the number that encodes it.
func (in *Instruction) HardwareField() (field HardwareField) {
	for _, operand := range in.Operands {
		written := operand.Syntax
		if written == nil || operand.Reg != 0 {
			continue
		}
		if written.Kind != syntax.Modifier {
			n := numberOf(written, 0)
			return HardwareField{n & 63, n >> 6 & 31, n>>11 + 1}
		}
		field = HardwareField{ID: numberOf(written, 0), Width: 32}
		name := strings.TrimPrefix(strings.TrimPrefix(written.Items[0].Name, "hw_reg_"), "wave_")
		for id, names := range hardwareRegisterIDs {
			if names.Has(name) {
				field.ID = id
			}
		}
		if len(written.Items) == 3 {
			field.Offset, field.Width = numberOf(&written.Items[1], 0), numberOf(&written.Items[2], 32)
		}
		break
	}
	return field
}
