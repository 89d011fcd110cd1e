package hazard

import (
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
)

// earlyRules are the rules of gfx6 to gfx9, but for those of the matrix units.
func earlyRules() []rule {
	var (
		xnack        = func(g *spec.GPU) bool { return g.XNACK }
		gfx90a       = all(feature("gfx90a-insts"), not(feature("gfx940-insts")))
		gfx942       = feature("gfx940-insts")
		gfx950       = feature("gfx950-insts")
		valuToScalar = role{valu, writes(scalars)}
		valuToVGPR   = role{valu, writes(vgprs)}
		valuToExec   = role{valu, writes(exec)}
		saluToM0     = role{salu, writes(m0)}
		branchOnVCC  = role{is: named("s_cbranch_vcc")}
		dpp          = is(amdgpu.DPP)
	)
	return []rule{{
		name: "smem-soft-clause", on: xnack, distance: 1, find: softClause,
		sentence: "a run of scalar memory instructions may be replayed, so it must not overwrite its own inputs or follow a load with a store",
		producer: role{is: smem}, consumer: role{is: smem},
	}, {
		name: "vmem-soft-clause", on: all(xnack, gfx(8, 9)), distance: 1, find: softClause,
		sentence: "a run of vector memory instructions may be replayed, so it must not overwrite its own inputs or follow a load with a store",
		producer: role{is: vmem}, consumer: role{is: vmem},
	}, {
		name: "valu-sgpr-smrd", on: gfx(6, 6), distance: 4,
		sentence: "a scalar load must wait to read a scalar register that a VALU instruction wrote",
		producer: valuToScalar, consumer: role{smem, reads(scalars)},
	}, {
		name: "salu-sgpr-buffer-smrd", on: gfx(6, 6), distance: 4,
		sentence: "a scalar buffer load must wait to read a register that a SALU instruction wrote",
		producer: role{salu, writes(scalars)}, consumer: role{named("s_buffer_load"), reads(scalars)},
	}, {
		name: "valu-sgpr-vmem", on: gfx(8, 9), distance: 5,
		sentence: "a vector memory instruction must wait to read a scalar register, or EXEC, that a VALU instruction wrote",
		producer: valuToScalar, consumer: role{vmem, reads(scalars)},
	}, {
		name: "vgpr-write-dpp", on: gfx(8, 9), distance: 2,
		sentence: "a DPP instruction must wait to use a vector register that was just written",
		producer: role{anything, writes(vgprs)}, consumer: role{dpp, reads(vgprs)},
	}, {
		name: "valu-exec-dpp", on: gfx(8, 9), distance: 5,
		sentence: "a DPP instruction must wait after a VALU instruction writes EXEC",
		producer: valuToExec, consumer: role{dpp, reads(exec)},
	}, {
		name: "valu-vcc-div-fmas", on: gfx(6, 9), distance: 4,
		sentence: "v_div_fmas must wait after a VALU instruction writes VCC",
		producer: valuToScalar, consumer: role{named("v_div_fmas"), reads(vcc)},
	}, {
		name: "valu-sgpr-lane-select", on: gfx(6, 9), distance: 4,
		sentence: "v_readlane and v_writelane must wait to take their lane from a register that a VALU instruction wrote",
		producer: valuToScalar, consumer: role{named("v_readlane", "v_writelane"), source(1, scalars)},
	}, {
		name: "setreg-getreg", on: gfx(6, 9), distance: 2, varies: sameHardwareRegister(2),
		sentence: "s_getreg must wait after s_setreg of the same hardware register",
		producer: role{is: setreg}, consumer: role{is: getreg},
	}, {
		name: "setreg-setreg", on: gfx(6, 7), distance: 1, varies: sameHardwareRegister(1),
		sentence: setregTwice, producer: role{is: setreg}, consumer: role{is: setreg},
	}, {
		name: "setreg-setreg", on: gfx(8, 9), distance: 2, varies: sameHardwareRegister(2),
		sentence: setregTwice, producer: role{is: setreg}, consumer: role{is: setreg},
	}, {
		name: "setreg-trapsts-rfe", on: gfx(8, 9), distance: 1,
		sentence: "s_rfe must wait after s_setreg of TRAPSTS",
		producer: role{is: all(setreg, hardwareRegister(amdgpu.HWTrapStatus))}, consumer: role{is: named("s_rfe_b64")},
	}, {
		name: "wide-store-data-overwrite", on: all(gfx(7, 9), not(gfx942)), distance: 1,
		sentence: wideStore, producer: role{storesLate, wideData}, consumer: role{valu, writes(vectors)},
	}, {
		name: "wide-store-data-overwrite", on: gfx942, distance: 2,
		sentence: wideStore, producer: role{storesLate, wideData}, consumer: role{valu, writes(vectors)},
	}, {
		name: "m0-movrel-interp", on: gfx(9, 9), distance: 1,
		sentence: "a relative move, an interpolation or an addtid access must wait after a SALU instruction writes M0",
		producer: saluToM0, consumer: role{either(is(amdgpu.Interp), named("s_movrel", "ds_read_addtid", "ds_write_addtid")), reads(m0)},
	}, {
		name: "m0-sendmsg-gds", on: gfx(8, 9), distance: 1,
		sentence: "a message, s_ttracedata or a GDS operation must wait after a SALU instruction writes M0",
		producer: saluToM0, consumer: role{is: either(named("s_sendmsg", "s_ttracedata"), func(o *op) bool { return o.IsGDS() })},
	}, {
		name: "m0-lds-dma", on: gfx(9, 9), distance: 1,
		sentence: "a load straight into LDS must wait after a SALU instruction writes M0",
		producer: saluToM0, consumer: role{all(valu, vmem), reads(m0)},
	}, {
		name: "m0-lds-direct", on: all(gfx(9, 9), not(feature("gfx90a-insts"))), distance: 1,
		sentence: "a read of src_lds_direct must wait after a SALU instruction writes M0",
		producer: saluToM0, consumer: role{is: with(registerNamed("lds_direct"))},
	}, {
		name: "trans-forwarding", on: gfx942, distance: 1,
		sentence: "another kind of VALU instruction must wait to read a transcendental's result",
		producer: role{trans, writes(vgprs)}, consumer: role{all(valu, not(trans)), reads(vgprs)},
	}, {
		name: "dst-sel-forwarding", on: gfx942, distance: 1,
		sentence: "a VALU instruction must wait to use a register that was written in parts",
		producer: role{writesInParts, writes(vgprs)}, consumer: role{valu, touches(vgprs)},
	}, {
		name: "valu-sgpr-valu", on: gfx942, distance: 2,
		sentence: "a VALU instruction must wait to read a scalar register that a VALU instruction wrote",
		producer: valuToScalar, consumer: role{valu, written(reads(scalars))},
	}, {
		name: "valu-exec-lane-op", on: gfx942, distance: 4,
		sentence: "a lane read or write must wait after a VALU instruction writes EXEC",
		producer: valuToExec, consumer: role{is: named("v_readlane", "v_readfirstlane", "v_writelane")},
	}, {
		name: "valu-vgpr-readlane", on: gfx942, distance: 1,
		sentence: "a lane read must wait for a vector register that a VALU instruction wrote",
		producer: valuToVGPR, consumer: role{named("v_readlane", "v_readfirstlane"), reads(vgprs)},
	}, {
		name: "valu-vgpr-permlane-swap", on: gfx950, distance: 2,
		sentence: "a lane swap must wait for a vector register that a VALU instruction wrote",
		producer: valuToVGPR, consumer: role{permlane, reads(vgprs)},
	}, {
		name: "vcmpx-permlane-swap", on: gfx950, distance: 4,
		sentence: "a lane swap must wait after v_cmpx",
		producer: role{vcmpx, writes(exec)}, consumer: role{permlane, reads(exec)},
	}, {
		name: "stale-vccz", on: gfx(6, 7), step: untilVCCZIsSound, fix: waitAndRewriteVCC,
		sentence: "a scalar memory access may spoil VCCZ, so before a branch on that it must be waited for and VCC written again",
		producer: role{is: smem}, consumer: branchOnVCC,
	}, {
		name: "stale-vccz", on: gfx(6, 9), ends: with(writesWholeVCC), fix: insert(rewriteVCC),
		sentence: "a write of half of VCC does not update VCCZ, so before a branch on that all of VCC must be written",
		producer: role{anything, writesHalfOfVCC}, consumer: branchOnVCC,
	}, {
		name: "gds-endpgm", on: gfx(6, 11), distance: 2,
		sentence: "s_endpgm must not directly follow the wait for an ordered GDS operation",
		producer: role{is: all(alwaysGDS, not(named("ds_gws_")))}, consumer: role{is: named("s_endpgm")},
	}, {
		name: "shift64-high-reg", on: gfx90a, find: lastOfBlock,
		sentence: "a 64-bit shift misreads an amount in the last of eight vector registers, if the next is not allocated",
		consumer: role{named("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"), source(0, vgprs)},
		advice: func(b breach) string {
			return fmt.Sprintf("copy the amount from %s to another register, and shift by that", b.operand.Syntax.Name)
		},
	}}
}

const (
	setregTwice = "s_setreg must wait after another of the same hardware register"
	wideStore   = "a VALU instruction must wait to overwrite the data of a store of more than 64 bits"
)

func sameHardwareRegister(distance int) func(pair) int {
	return func(p pair) int {
		return choose(p.producer.HardwareField().ID == p.consumer.HardwareField().ID, distance, 0)
	}
}

// storesLate matches the stores and atomics that read their data after they issue. A buffer
// store with its offset in a register, its fourth operand, takes long enough anyway.
func storesLate(o *op) bool {
	return o.Has(isa.MayStore) && (o.Is(amdgpu.Flat) || o.Is(amdgpu.Buffer) && len(o.Operands) > 3 && o.Operands[3].Reg == 0)
}

func wideData(o *op, x *amdgpu.Operand) bool {
	return reads(vectors)(o, x) && amdgpu.Arch.Open().Registers[x.Reg].Bits > 64
}

// writesInParts matches the instructions whose result is shifted into place.
func writesInParts(o *op) bool {
	switch {
	case !o.Is(amdgpu.VALU), o.Named("v_dot4", "v_dot8"): // those have no op_sel
		return false
	case o.Is(amdgpu.SDWA):
		return o.WritesPart()
	case o.Is(amdgpu.VOP3P) && o.Is(amdgpu.Packed):
		return o.Element("op_sel_hi", 0, 1) != 0
	case o.Is(amdgpu.VOP3P):
		return o.Element("op_sel_hi", 0, 0) != 0
	case strings.Contains(o.Opcode, "sr_pk_fp4_"):
		return true
	}
	// The bits of op_sel after the sources' choose the part; an 8-bit result takes two.
	first := 0
	for _, x := range o.Operands {
		first = max(first, int(x.Source)+1)
	}
	if strings.Contains(o.Opcode, "_sr_fp8_") || strings.Contains(o.Opcode, "_sr_bf8_") || strings.Contains(o.Opcode, "_pk_fp4_") {
		first = 2
	}
	return !o.Is(amdgpu.MAI) && o.Element("op_sel", first, 0)|o.Element("op_sel", 3, 0) != 0
}
