package inorder

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
	"github.com/pipescope/pipescope/sim/engine/microarch/ports"
)

// issue starts instructions until one has to wait. If that fills whole cycles in which
// nothing else happens, it moves Now to the last of them, short of until.
func (e *Engine) issue(until sim.Cycle) {
	width := e.model.Core.Dispatch.Width
	slots, issuedAny := width, false
	if e.spill > 0 {
		owed := min(e.spill, width)
		if slots, e.spill = slots-owed, e.spill-owed; e.spillEndsGroup {
			slots = 0
		}
	}
	for e.feed.Next != nil {
		op := e.feed.Next
		// An instruction wider than the core starts in any cycle, however little is left of it.
		if e.spill > 0 || op.Slots > slots && op.Slots <= width || op.BeginGroup && issuedAny {
			e.wait(awaiting(e.now+1, sim.Width, e.model.Things.DispatchWidth, e.last))
			return
		}
		if h := e.hazard(op); h.until > e.now {
			if slots == width && !issuedAny {
				h.until = min(h.until, until, e.nextRetirement()+1)
			} else {
				h.until = e.now + 1
			}
			e.wait(h)
			return
		}
		if op.Slots > slots {
			e.spill, e.spillEndsGroup, slots = op.Slots-slots, op.EndGroup, 0
		} else if slots, issuedAny = slots-op.Slots, issuedAny || op.Slots > 0; op.EndGroup {
			slots = 0
		}
		e.start(op)
		e.feed.Step(e.now)
		e.beginNext()
		if e.feed.Astray {
			e.squash()
		}
	}
}

// nextRetirement returns the first cycle from now in which a record is handed over.
func (e *Engine) nextRetirement() sim.Cycle {
	if e.oldest == e.issued {
		return compact.NoEvent - 1
	}
	return max(e.now, e.record(e.oldest).End-1)
}

// wait holds the next instruction from now until a hazard's end.
func (e *Engine) wait(h hazard) {
	r, culprit := e.record(e.issued), h.event
	if culprit.Cause() == sim.FrontEnd {
		culprit = compact.Entered(sim.Nobody, 0).Because(culprit)
	}
	if len(r.Waits) > 0 && h.event == e.enabler {
		r.Waits[len(r.Waits)-1].To = h.until
	} else {
		culprit.AddWait(r, e.now, h.until, microarch.Dispatch)
	}
	e.enabler = h.event
	cycles := int64(h.until - e.now)
	e.now = h.until - 1
	switch h.event.Cause() {
	case sim.Register:
		e.counters.RegisterPressure += cycles
	case sim.Unit:
		e.counters.ResourcePressure += cycles
	case sim.Memory:
		e.counters.MemoryPressure += cycles
	default:
		return
	}
	e.counters.DispatchStalls += cycles
}

// start issues the next instruction, which decides all the rest of its record.
func (e *Engine) start(op *microarch.Op) {
	seq, part := e.issued, &op.Parts[0]
	r := e.record(seq)
	if len(r.Waits) == 0 {
		e.enabler = compact.Entered(e.last, microarch.Issue).Because(compact.Why(sim.Order, e.model.Things.Order))
	}
	e.issued, e.last, e.linked = seq+1, seq, false
	done := deadline{e.now + sim.Cycle(max(0, part.Latency-e.sooner)), seq}
	if !op.RetireOutOfOrder {
		e.lastWrite = done
	}
	if e.model.Meets {
		done.at += e.access(op, r) // later results need not wait for a miss
	}
	if op.LoadBarrier {
		e.loadFence = done
	}
	if op.StoreBarrier {
		e.storeFence = done
	}
	// It is not complete until its last micro-op has had a slot.
	if width := e.model.Core.Dispatch.Width; e.spill > 0 {
		done.at = max(done.at, e.now+sim.Cycle((e.spill+width-1)/width))
	}
	if done.at >= e.lastDone.at {
		e.lastDone = done
	}

	stages := (*[microarch.Stages]sim.Entry)(r.Stages)
	e.enabler.Enables(&stages[microarch.Dispatch], e.now)
	stages[microarch.Issue] = sim.Entry{At: e.now, By: seq, From: microarch.Dispatch}
	stages[microarch.Executed] = sim.Entry{At: done.at, By: seq, From: microarch.Issue}
	stages[microarch.Retire] = sim.Entry{At: done.at, By: seq, From: microarch.Executed}
	r.End = done.at + 1
	holder := ports.Holder{Seq: seq, Slot: r.Slot, Cause: compact.Entered(seq, microarch.Issue), From: e.now}
	r.Uses = slices.Grow(r.Uses, op.Uses)
	e.units.Take(part.Class, &holder, &r.Uses)
	e.noteResults(op, seq)
}

// access sends an instruction that issues to the caches, and returns how much longer it takes for that.
func (e *Engine) access(op *microarch.Op, r *sim.Record) sim.Cycle {
	a := &e.accesses
	if e.misses.Admit(a, r, op, &e.feed.Run, &e.feed.Outcome, e.now); !a.Timed {
		return 0
	}
	if op.Load != microarch.NoPart {
		e.misses.Load(a, r, e.now)
		hit := e.now + sim.Cycle(max(0, op.LoadLatency-e.sooner))
		e.model.AddMissWaits(r, a.Late, hit, 0, compact.NoEvent, microarch.Executed)
	}
	if op.StoreData != microarch.NoPart {
		e.misses.Store(a, op, e.now)
	}
	e.misses.Retire(a)
	return sim.Cycle(a.Late.Cycles)
}

// squash follows a branch that has just issued, and is mispredicted. Nothing behind it can have
// issued before it resolves, so the wrong path is only the instructions that were next in line.
func (e *Engine) squash() {
	resolves := max(e.now+1, e.record(e.last).Stages[microarch.Executed].At)
	for n := 1; e.feed.Next != nil; n++ {
		r := e.record(e.issued)
		r.Squashed, r.End, r.Marks, r.Served, r.Address, r.Stored, r.Depth = true, resolves, 0, sim.NoLevel, 0, 0, 0
		microarch.Unreach(r, microarch.Dispatch)
		awaiting(resolves, sim.Branch, e.model.Things.Misprediction, e.last).event.AddWait(r, e.now, resolves, microarch.Dispatch)
		if e.issued++; n == e.model.Core.Dispatch.Width || e.feed.Held {
			break
		}
		e.feed.Step(e.now)
		e.beginNext()
	}
	e.feed.Recover(resolves)
	e.beginNext()
}
