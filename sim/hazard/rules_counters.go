package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

const (
	missingWait = "missing-wait"
	sgprWait    = "gfx12-sgpr-wait"
)

// counterRules are the rules that a wait on a counter meets. They are those of LLVM's passes
// si-insert-waitcnts and amdgpu-wait-sgpr-hazards.
func counterRules() []rule {
	var (
		every      = gfx(6, 12)
		gfx1250    = feature("gfx1250-insts")
		gfx12      = all(gfx(12, 12), not(gfx1250))
		result     = role{anything, destinationOfLoad}
		anyUse     = role{anything, touches(everything)}
		overwrite  = role{anything, writes(everything)}
		operation  = role{is: not(controlsCache)}
		expert     = func(o *op) bool { return o.expert }
		gds        = func(o *op) bool { return o.IsGDS() }
		leaving    = func(o *op) bool { return o.exit != stays }
		returning  = func(o *op) bool { return o.exit == returns }
		alu        = either(salu, valu)
		numbered   = amdgpu.UnitRange{From: scalars.From, To: vcc.From}
		commits    = either(smem, all(vmem, not(is(amdgpu.Flat))))
		translated = counters(amdgpu.VMCnt, amdgpu.VSCnt, amdgpu.KMCnt)
	)
	const (
		loaded     = "a loaded register must not be used or overwritten until a wait has covered the load"
		replayed   = "a register must not be overwritten while a memory access that reads it may be replayed"
		committed  = "once a VALU instruction has read a pair of scalar registers, a later write to them must be waited for before they are read, and before a call or return"
		atReturn   = "a function must wait for its memory operations before it returns"
		oneAtATime = "a GWS or ordered GDS operation must be waited for at once, and must itself wait for other GDS operations"
	)
	return []rule{{
		name: missingWait, on: every, sentence: loaded, counters: vectorLoadCounters,
		producer: result, consumer: anyUse, varies: unlessInOrder,
	}, {
		name: missingWait, on: every, sentence: loaded, counters: counters(amdgpu.LGKMCnt, amdgpu.KMCnt),
		producer: result, consumer: anyUse,
	}, {
		name: missingWait, on: gfx(11, 12), sentence: loaded, counters: counters(amdgpu.ExpCnt),
		producer: role{is(amdgpu.LDSDirect), destinationOfLoad}, consumer: anyUse,
	}, {
		name: missingWait, on: gfx(12, 12), counters: counters(amdgpu.KMCnt), flushes: returning,
		sentence: "SCC must not be used until a wait has covered the barrier instruction that sets it",
		producer: role{setsSCCLate, writes(amdgpu.Sources)}, consumer: anyUse, ends: named("s_barrier_wait"),
	}, {
		name: missingWait, on: every, counters: counters(amdgpu.ExpCnt),
		sentence: "a register must not be overwritten until an export, a GDS operation or a store of gfx6 has read it",
		producer: role{anything, readLate}, consumer: overwrite,
	}, {
		name: missingWait, on: every, counters: counters(amdgpu.VMCnt) | copyCounters,
		sentence: "LDS must not be read until a wait has covered the load that fills it",
		producer: role{is: fillsLDS}, consumer: role{is: func(o *op) bool { return o.readsEmptyLDS }},
	}, {
		name: missingWait, on: every, sentence: atReturn, counters: conventionCounters,
		producer: role{is: all(operation.is, not(setsSCCLate))}, consumer: role{is: returning},
	}, {
		name: missingWait, on: every, counters: conventionCounters, inherited: true,
		sentence: "a function must start by waiting for its caller's memory operations",
		producer: role{is: not(anything)}, consumer: role{is: with(written(touches(everything)))},
	}, {
		name: missingWait, on: every, counters: counters(amdgpu.VMCnt),
		sentence: "a cache must not be invalidated until a wait has covered earlier vector memory operations",
		producer: operation, consumer: role{is: named("buffer_wbinvl1", "buffer_gl0_inv", "buffer_gl1_inv")},
	}, {
		name: missingWait, on: gfx(6, 10), counters: counters(amdgpu.VMCnt),
		sentence: "a geometry shader must wait for its vector memory operations before it says that it is done",
		producer: operation, consumer: role{is: sendsLastMessage},
	}, {
		name: missingWait, on: gfx(6, 11), sentence: oneAtATime, counters: counters(amdgpu.LGKMCnt),
		producer: role{is: gds}, consumer: role{is: alwaysGDS},
	}, {
		name: missingWait, on: gfx(6, 11), sentence: oneAtATime, counters: counters(amdgpu.LGKMCnt),
		producer: role{is: alwaysGDS}, consumer: role{is: not(named("s_wait"))},
	}, {
		name: "missing-wait-barrier", on: all(gfx(6, 9), not(feature("back-off-barrier"))), counters: conventionCounters,
		sentence: "this target cannot take a memory fault at a barrier, so every memory operation must be waited for first",
		producer: operation, consumer: role{is: named("s_barrier")},
	}, {
		name: missingWait, on: gfx(12, 12), counters: counters(amdgpu.VAVdst),
		sentence: "in expert scheduling mode, an instruction of another kind must wait to use a VALU result",
		producer: role{valu, writes(vgprs)}, consumer: role{all(expert, not(valu)), touches(vgprs)},
	}, {
		name: missingWait, on: gfx(12, 12), counters: counters(amdgpu.VMVsrc), implied: vectorLoadCounters | counters(amdgpu.VSCnt, amdgpu.LGKMCnt),
		sentence: "in expert scheduling mode, a register must not be overwritten until a memory instruction has read it",
		producer: role{vmemOrLDS, reads(vgprs)}, consumer: role{expert, writes(vgprs)},
	}, {
		name: missingWait, on: gfx1250, counters: counters(amdgpu.XCnt), implied: translated,
		sentence: "an atomic must not be replayed, so the addresses of earlier accesses must be translated first",
		producer: role{is: vmem}, consumer: role{is: all(is(amdgpu.Flat), is(amdgpu.Atomic))}, ends: smem,
	}, {
		// The hardware waits between scalar and vector accesses, and translates vector ones in order.
		name: missingWait, on: gfx1250, sentence: replayed, counters: counters(amdgpu.XCnt), implied: translated,
		producer: role{smem, reads(everything)}, consumer: overwrite, ends: translatesVectors, waitsItself: vmem,
	}, {
		name: missingWait, on: gfx1250, sentence: replayed, counters: counters(amdgpu.XCnt), implied: translated,
		producer: role{vmem, reads(everything)}, consumer: overwrite, ends: smem, waitsItself: vmem,
	}, {
		name: sgprWait, on: gfx12, sentence: committed, counters: counters(amdgpu.SASdst), flushes: leaving,
		producer: role{salu, exposed(writes(numbered))}, consumer: role{alu, written(reads(numbered))}, ends: commits,
	}, {
		name: sgprWait, on: gfx12, sentence: committed, counters: counters(amdgpu.SASdst), flushes: leaving,
		producer: role{salu, exposed(writes(vcc))}, consumer: role{alu, reads(vcc)}, ends: either(commits, with(writes(vcc))),
	}, {
		// A SALU instruction that reads a register waits for the VALU's writes by itself.
		name: sgprWait, on: gfx12, sentence: committed, counters: counters(amdgpu.VASdst), flushes: leaving,
		producer: role{valu, exposed(writes(numbered))}, consumer: role{valu, written(reads(numbered))},
		ends: either(commits, all(salu, with(exposed(reads(numbered))))),
	}, {
		name: sgprWait, on: gfx12, sentence: committed, counters: counters(amdgpu.VAVcc), flushes: leaving,
		producer: role{valu, exposed(writes(vcc))}, consumer: role{valu, reads(vcc)}, ends: either(commits, all(salu, with(touches(vcc)))),
	}}
}

func counters(list ...amdgpu.Counter) (set amdgpu.Counters) {
	for _, c := range list {
		set |= 1 << c
	}
	return set
}

var (
	vectorLoadCounters = counters(amdgpu.VMCnt, amdgpu.SampleCnt, amdgpu.BVHCnt)
	copyCounters       = counters(amdgpu.AsyncCnt, amdgpu.TensorCnt)
	// By LLVM's calling convention, a function waits on these when it starts and when it returns.
	conventionCounters = vectorLoadCounters | counters(amdgpu.LGKMCnt, amdgpu.KMCnt, amdgpu.ExpCnt)

	controlsCache = named("buffer_wb", "buffer_inv", "buffer_gl", "global_wb", "global_inv")
	setsSCCLate   = named("s_barrier_signal_isfirst", "s_barrier_leave")
	alwaysGDS     = named("ds_gws_", "ds_ordered_count", "ds_add_gs_reg_rtn", "ds_sub_gs_reg_rtn")
)

func translatesVectors(o *op) bool { return o.queues[amdgpu.XCnt] == ordinary }

// fillsLDS matches a load that goes straight to LDS.
func fillsLDS(o *op) bool {
	return o.Is(amdgpu.VALU) && o.Has(isa.MayLoad) && strings.Contains(o.Opcode, "_load")
}

// sendsLastMessage matches message 3, which is GS_DONE before gfx11 and DEALLOC_VGPRS from then on.
func sendsLastMessage(o *op) bool {
	if o.Opcode != "s_sendmsg" && o.Opcode != "s_sendmsghalt" {
		return false
	}
	if message := o.Syntax.Operands[0]; len(message.Items) > 0 && strings.HasPrefix(message.Items[0].Name, "msg_") {
		return message.Items[0].Name == "msg_gs_done" || message.Items[0].Name == "msg_dealloc_vgprs"
	}
	return o.Immediate()&0x8f == 3
}

func destinationOfLoad(o *op, x *amdgpu.Operand) bool {
	return x.Syntax != nil && writes(everything)(o, x)
}

// readLate selects what an operation reads after it has issued: the registers and EXEC of an
// export or a GDS operation, and the data of a store.
func readLate(o *op, x *amdgpu.Operand) bool {
	if o.Is(amdgpu.VMEM) {
		return x == &o.Operands[0] && x.Units.Overlaps(vectors)
	}
	return !o.Is(amdgpu.LDSDirect) && (reads(vectors)(o, x) || reads(exec)(o, x))
}

// exposed narrows a selector to the scalar registers whose pair a VALU instruction may have read.
func exposed(s selector) selector {
	return func(o *op, x *amdgpu.Operand) bool { return s(o, x) && o.exposed&scalarPairs(x.Units) != 0 }
}

// callersLoads lists what may be pending when a function that keeps the convention is entered.
func (g *graph) callersLoads() (list []pending) {
	target := g.gpu.Target
	set := counters(amdgpu.VMCnt, amdgpu.LGKMCnt)
	graphics := !target.Has("gfx90a-insts") && !target.Has("gfx1250-insts")
	if target.Generation >= 12 {
		set |= counters(amdgpu.KMCnt)
	}
	if graphics {
		set |= counters(amdgpu.ExpCnt)
	}
	if graphics && target.Generation >= 12 {
		set |= vectorLoadCounters
	}
	r, caller := g.rules[slices.IndexFunc(g.rules, func(r *rule) bool { return r.inherited })], &op{}
	for c := range amdgpu.MemoryCounters {
		if caller.queues[c] = unordered; set.Has(c) && g.ignored&r.bit == 0 {
			list = append(list, newPending(r, caller, c, amdgpu.UnitRange{}))
		}
	}
	return list
}

// waits spells the waits that a breach lacks.
func waits(g *graph, b breach) (lines []string) {
	var fields []string
	var dependencies []amdgpu.Wait
	for _, wait := range slices.SortedFunc(slices.Values(b.waits), func(a, b amdgpu.Wait) int { return int(a.Counter) - int(b.Counter) }) {
		switch name := g.gpu.Target.CounterName(wait.Counter); {
		case slices.Contains(depctrFields, wait.Counter):
			dependencies = append(dependencies, wait)
		case g.gpu.Target.Generation >= 12:
			lines = append(lines, fmt.Sprintf("s_wait_%s %#x", name, wait.Most))
		default:
			fields = append(fields, fmt.Sprintf("%s(%d)", name, wait.Most))
		}
	}
	if fields != nil {
		lines = append(lines, "s_waitcnt "+strings.Join(fields, " "))
	}
	if dependencies != nil {
		lines = append(lines, g.depctrWaits(dependencies))
	}
	return lines
}
