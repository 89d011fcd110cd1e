package hazard

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
)

// laterRules are the rules of gfx10 and after. Where one instruction needs several fixes,
// they stand in this order.
func laterRules() []rule {
	var (
		gfx1250     = feature("gfx1250-insts")
		gfx11Wave64 = all(gfx(11, 11), func(g *spec.GPU) bool { return g.Wave == 64 })
		exports     = feature("required-export-priority")
		ldsBranch   = feature("lds-branch-vmem-war-hazard")
		ldsDirect   = role{is(amdgpu.LDSDirect), writes(vgprs)}
		coexecutes  = all(valu, not(matrix), not(trans), not(is(amdgpu.VMEM)), not(named("tensor_")))
		intoLDS     = either(lds, all(valu, vmem))
		branch      = func(o *op) bool { return o.Flow == isa.Branch || o.Flow == isa.Jump }
		storesDone  = either(vmemOrLDS, drains(amdgpu.VSCnt))
		sourcesRead = either(valu, drains(amdgpu.VMVsrc), drains(amdgpu.VMCnt, amdgpu.ExpCnt, amdgpu.LGKMCnt))
		banked      = func(o *op) bool { return o.addressing.Banks != [4]uint8{} }
		barrier     = role{is: named("ds_atomic_async_barrier_arrive_b64")}
	)
	const (
		afterVCMPX    = "v_permlane needs a VALU instruction other than v_nop after v_cmpx"
		acrossBranch  = "with a branch between an LDS access and a vector memory access, stores must first be waited for"
		directMemory  = "an LDS direct or parameter load must not overwrite a register that a memory instruction may still be using"
		coexecution   = "a VALU instruction runs beside a transcendental, so must not at once read its result or overwrite its source"
		matrixBeside  = "a VALU instruction runs beside a WMMA, so must wait to read its result or overwrite its registers"
		barrierArrive = "ds_atomic_async_barrier_arrive needs a wait for vm_vsrc on both sides"
		scratchBase   = "the flat scratch base must not be read soon after s102 or s103 is written"
	)
	return []rule{{
		name: "vmem-sgpr-scalar-overwrite", on: feature("vmem-to-scalar-write-hazard"),
		sentence: "a scalar instruction must not overwrite a register that a memory instruction may still be reading",
		producer: role{vmemOrLDS, reads(scalars)}, consumer: role{either(salu, smem), destination},
		ends: sourcesRead, fix: depctr(amdgpu.VMVsrc),
	}, {
		name: "vcmpx-permlane", on: feature("vcmpx-permlane-hazard"),
		sentence: afterVCMPX, producer: role{is: vcmpx}, consumer: role{is: all(permlane, not(banked))},
		ends: all(valu, not(named("v_nop"))), fix: moveInPlace,
	}, {
		name: "vcmpx-permlane", on: gfx1250,
		sentence: afterVCMPX, producer: role{is: vcmpx}, consumer: role{is: all(permlane, banked)},
		ends: all(valu, not(named("v_nop"))), advice: func(breach) string { return "move a register onto itself first, in a bank that is allocated" },
	}, {
		name: "smem-sgpr-valu-overwrite", on: feature("smem-to-vector-write-hazard"),
		sentence: "a VALU instruction must not overwrite a register that a scalar memory instruction may still be reading",
		producer: role{smem, reads(scalars)}, consumer: role{valu, writes(scalars)},
		ends: either(drains(amdgpu.LGKMCnt), all(salu, not(is(amdgpu.SOPP)), not(named("s_waitcnt", "s_version", "s_setvskip")))),
		fix:  insert("s_mov_b32 null, 0"),
	}, {
		name: "exec-read-valu-overwrite", on: feature("vcmpx-exec-war-hazard"),
		sentence: "a VALU instruction must not write EXEC while another kind of instruction may still be reading it",
		producer: role{not(valu), reads(exec)}, consumer: role{valu, writes(exec)},
		ends: either(all(valu, not(named("v_readlane", "v_readfirstlane")), with(scalarResult)), drains(amdgpu.SASdst)),
		fix:  depctr(amdgpu.SASdst),
	}, {
		name: "lds-branch-vmem", on: ldsBranch, sentence: acrossBranch,
		producer: role{is: intoLDS}, via: branch, consumer: role{is: all(vmem, not(intoLDS))},
		ends: storesDone, fix: insert("s_waitcnt_vscnt null, 0x0"),
	}, {
		name: "lds-branch-vmem", on: ldsBranch, sentence: acrossBranch,
		producer: role{is: all(vmem, not(intoLDS))}, via: branch, consumer: role{is: intoLDS},
		ends: storesDone, fix: insert("s_waitcnt_vscnt null, 0x0"),
	}, {
		name: "lds-direct-valu", on: gfx(11, 12), distance: 15, clock: valus, step: untilValuDone, personal: true,
		sentence: "an LDS direct or parameter load must wait for the VALU instructions that use its destination",
		producer: role{valu, touches(vgprs)}, consumer: ldsDirect, ends: drainsVALU,
		advice: func(b breach) string {
			return fmt.Sprintf("lower its %s to %d", choose(b.consumer.Named("ds_"), "wait_va_vdst", "wait_vdst"), b.present)
		},
	}, {
		name: "lds-direct-vmem", on: gfx(11, 11), sentence: directMemory,
		producer: role{vmemOrLDS, touches(vgprs)}, consumer: ldsDirect,
		ends: either(sourcesRead, is(amdgpu.Export)), fix: depctr(amdgpu.VMVsrc),
	}, {
		name: "lds-direct-vmem", on: gfx(12, 12), sentence: directMemory,
		producer: role{vmemOrLDS, touches(vgprs)}, consumer: role{all(ldsDirect.is, not(waitsForSources)), ldsDirect.operands},
		ends:   either(sourcesRead, is(amdgpu.Export), waitsForSources),
		advice: func(breach) string { return "give it wait_vm_vsrc:0" },
	}, {
		name: "valu-partial-forwarding", on: gfx11Wave64, step: partialForwarding, personal: true,
		sentence: "a VALU instruction must not at once read two VALU results with a write of EXEC between them",
		producer: role{salu, writes(exec)}, consumer: role{is: all(valu, readsTwoVGPRs)},
		ends: drainsVALU, fix: depctr(amdgpu.VAVdst),
	}, {
		name: "trans-use", on: feature("valu-trans-use-hazard"), distance: 6, clock: valus, step: untilSecondTrans,
		sentence: "a VALU instruction must wait to read a transcendental's result",
		producer: role{trans, writes(vgprs)}, consumer: role{valu, reads(vgprs)},
		ends: drainsVALU, fix: depctr(amdgpu.VAVdst),
	}, {
		name: "trans-coexec", on: gfx1250, distance: 1, clock: valus, fix: vnops, sentence: coexecution,
		producer: role{trans, written(writes(everything))}, consumer: role{all(valu, not(trans)), written(reads(everything))},
	}, {
		name: "trans-coexec", on: gfx1250, distance: 1, clock: valus, fix: vnops, sentence: coexecution,
		producer: role{trans, written(reads(everything))}, consumer: role{all(valu, not(trans)), writes(vgprs)},
	}, {
		name: "wmma-wmma", on: gfx(11, 12), distance: 1, clock: valus, fix: vnops,
		sentence: "a WMMA needs a VALU instruction before it reads a WMMA's result as A, B or index",
		producer: role{matrix, writes(vgprs)}, consumer: role{matrix, factor},
	}, {
		name: "wmma-coexec-wmma", on: gfx1250, distance: 9, varies: wmmaCyclesPlus(1), clock: valus, fix: vnops,
		sentence: "a WMMA must wait to read a WMMA's result as A, B or index",
		producer: role{xdlMatrix, writes(vgprs)}, consumer: role{xdlMatrix, factor},
	}, {
		name: "wmma-coexec-valu", on: gfx1250, distance: 8, varies: wmmaCyclesPlus(0), clock: valus, fix: vnops, sentence: matrixBeside,
		producer: role{xdlMatrix, writes(vgprs)}, consumer: role{coexecutes, touches(vgprs)},
	}, {
		name: "wmma-coexec-valu", on: gfx1250, distance: 8, varies: wmmaCyclesPlus(0), clock: valus, fix: vnops, sentence: matrixBeside,
		producer: role{xdlMatrix, factor}, consumer: role{coexecutes, writes(vgprs)},
	}, {
		name: maskWrite, on: gfx11Wave64, find: unlessAwaited, step: untilOverwritten, after: true,
		sentence: "a register that a VALU instruction read as a lane mask must be waited for after it is overwritten",
		producer: role{valu, laneMask}, consumer: role{either(salu, valu), writesMask},
		fix: func(g *graph, b breach) []string { return []string{g.depctr(maskCounter(b.consumer.op))} },
	}, {
		name: "export-priority", on: exports, find: entryPriority, fix: insert("s_setprio 2"),
		sentence: "a shader that exports must start by raising its priority", consumer: role{is: anything},
	}, {
		name: "export-priority", on: exports, find: lastExport, after: true, fix: yieldAfterExport,
		sentence: "a shader must drop its priority for a moment after a run of exports", consumer: role{is: is(amdgpu.Export)},
	}, {
		name: "export-priority", on: exports, find: lowPriority,
		sentence: "a shader that exports must keep a priority of 2 or more", consumer: role{is: named("s_setprio")},
		advice: func(b breach) string { return fmt.Sprintf("make it s_setprio %d", b.consumer.Immediate()+2) },
	}, {
		name: "getreg-wait-idle", on: gfx1250, find: unguarded, ends: drains(depctrFields...), fix: depctr(depctrFields...),
		sentence: "s_getreg of a status or exception register needs all earlier work to have finished",
		consumer: role{is: all(getreg, hardwareRegister(amdgpu.HWStatus, amdgpu.HWStatePriv, amdgpu.HWExceptionPriv, amdgpu.HWExceptionUser))},
	}, {
		name: "ds-async-barrier-arrive", on: gfx1250, find: unguarded, sentence: barrierArrive,
		consumer: barrier, ends: drains(amdgpu.VMVsrc), fix: depctr(amdgpu.VMVsrc),
	}, {
		name: "ds-async-barrier-arrive", on: gfx1250, find: unguarded, sentence: barrierArrive, after: true,
		consumer: barrier, ends: drains(amdgpu.VMVsrc), fix: depctr(amdgpu.VMVsrc),
	}, {
		name: "scratch-base-forwarding", on: gfx1250, distance: 10, clock: scalarWrites, sentence: scratchBase,
		producer: role{anything, writes(sgpr(102))}, consumer: role{is: readsScratchBase("lo", amdgpu.HWScratchLow)},
		ends: drains(amdgpu.SASdst, amdgpu.VASdst), fix: depctr(amdgpu.SASdst, amdgpu.VASdst),
	}, {
		name: "scratch-base-forwarding", on: gfx1250, distance: 10, clock: scalarWrites, sentence: scratchBase,
		producer: role{anything, writes(sgpr(103))}, consumer: role{is: readsScratchBase("hi", amdgpu.HWScratchHigh)},
		ends: drains(amdgpu.SASdst, amdgpu.VASdst), fix: depctr(amdgpu.SASdst, amdgpu.VASdst),
	}, {
		name: "setreg-mode-vnop", on: gfx1250, find: unguarded, distance: 2, clock: valus, ends: named("v_nop"), fix: vnops,
		sentence: "s_setreg of the first bit of MODE needs two v_nops directly before it",
		consumer: role{is: all(setreg, func(o *op) bool { return o.HardwareField() == amdgpu.HardwareField{ID: amdgpu.HWMode, Width: 1} })},
	}, {
		name: "dealloc-vgprs-nop", on: all(gfx(11, 12), not(gfx1250)), find: unguarded, ends: named("s_nop"), fix: insert("s_nop 0"),
		sentence: "the message that frees the vector registers needs an s_nop directly before it",
		consumer: role{is: sendsLastMessage},
	}, {
		name: "nsa-vmem", on: feature("nsa-to-vmem-bug"), distance: 1,
		sentence: "a buffer instruction with bit 1 or 2 of its offset set must not follow a long image instruction with scattered addresses",
		producer: role{is: scattersAddresses}, consumer: role{is: all(is(amdgpu.Buffer), func(o *op) bool { return o.Setting("offset", 0)&6 != 0 })},
	}, {
		name: "fp-atomic-denorm-mode", on: gfx(10, 10), distance: 3, ends: either(valu, all(named("s_waitcnt"), not(named("s_waitcnt_depctr")))),
		sentence: "s_denorm_mode must wait after a floating-point atomic",
		producer: role{is: all(vmem, is(amdgpu.FloatAtomic))}, consumer: role{is: named("s_denorm_mode")},
	}}
}

var (
	everything = amdgpu.UnitRange{To: amdgpu.RegUnits}
	matrix     = is(amdgpu.WMMA | amdgpu.SWMMAC)
	xdlMatrix  = all(matrix, not(named("v_wmma_f32_16x16x4_f32", "v_wmma_f64")))
	// A memory instruction or export waits for every VALU result before it.
	drainsVALU   = either(is(amdgpu.VMEM|amdgpu.LDS|amdgpu.Export), drains(amdgpu.VAVdst))
	scalarWrites = counting("writes of scalar registers", all(either(salu, valu), with(scalarResult)))
)

func sgpr(n isa.RegUnit) amdgpu.UnitRange {
	return amdgpu.UnitRange{From: scalars.From + n, To: scalars.From + n + 1}
}

// destination selects a scalar result that the text names.
func destination(o *op, x *amdgpu.Operand) bool { return x.Syntax != nil && writes(scalars)(o, x) }

// scalarResult selects any scalar result, even one that is thrown away into null.
func scalarResult(o *op, x *amdgpu.Operand) bool {
	return writes(scalars)(o, x) || x.Written && x.Units == amdgpu.UnitRange{}
}

func waitsForSources(o *op) bool {
	return o.Is(amdgpu.LDSDirect) && o.Setting("wait_vm_vsrc", 0) == 0
}

func readsScratchBase(half string, id int) predicate {
	return either(with(registerNamed("flat_scratch_base_"+half)), all(getreg, hardwareRegister(id)))
}

// scattersAddresses matches an image instruction of 16 bytes or more: each word after the
// first two holds four addresses.
func scattersAddresses(o *op) bool {
	return o.Is(amdgpu.Image) && len(o.Syntax.Operands) > 1 && len(o.Syntax.Operands[1].Items) > 5
}

// wmmaCyclesPlus is the VALU instructions that fit beside a WMMA, and some more.
func wmmaCyclesPlus(extra int) func(pair) int {
	return func(p pair) int { return p.producer.Latency/choose(p.producer.Is(amdgpu.SWMMAC), 4, 2) + extra }
}

// moveInPlace copies a permlane's first source, which is sure to be allocated, onto itself.
func moveInPlace(_ *graph, b breach) []string {
	operand := b.consumer.Operands[0] // of a swap, which has no pure source
	if i := slices.IndexFunc(b.consumer.Operands, func(x amdgpu.Operand) bool { return x.Source == 0 && x.Units.Overlaps(vgprs) }); i >= 0 {
		operand = b.consumer.Operands[i]
	}
	return []string{fmt.Sprintf("v_mov_b32_e32 %[1]s, %[1]s", operand.Units)}
}
