package inorder

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// hazard is a reason not to issue before a cycle, and the event from which its end follows.
type hazard struct {
	until sim.Cycle
	event compact.Event
}

// writer is the last instruction to write a cell.
type writer struct {
	seq      sim.Seq
	issued   sim.Cycle
	latency  int32
	resource uint16
}

// awaiting returns a hazard that is counted from by's issue.
func awaiting(until sim.Cycle, cause sim.Cause, on sim.ThingID, by sim.Seq) hazard {
	return hazard{until, compact.Entered(by, microarch.Issue) | compact.Why(cause, on)}
}

// raise replaces the hazard with one that lasts longer.
func (h *hazard) raise(until sim.Cycle, cause sim.Cause, on sim.ThingID, by sim.Seq) {
	if until > h.until {
		*h = awaiting(until, cause, on, by)
	}
}

// hazard returns the first reason for the next instruction to wait: the front end, then
// operands, units, and the order of results. It is over by now if there is none.
func (e *Engine) hazard(op *microarch.Op) hazard {
	switch {
	case e.feed.Resumes > e.now:
		return awaiting(e.feed.Resumes, sim.Branch, e.model.Things.Misprediction, e.last)
	case e.feed.Held:
		return hazard{e.now + 1, compact.Entered(e.lastDone.by, microarch.Retire).Because(compact.Why(sim.Order, e.model.Things.Drain))}
	case e.feed.Arrives > e.now:
		return awaiting(e.feed.Arrives, sim.FrontEnd, e.feed.Late, e.last)
	case !e.linked:
		e.link(op)
	}
	if e.operands.until > e.now {
		return e.operands
	}
	if class := op.Parts[0].Class; !e.units.Free(class) {
		on, hold := e.units.Obstacle(class)
		return awaiting(min(hold.Until, e.units.NextRelease()), sim.Unit, on, hold.Seq)
	}
	if until := e.lastWrite.at - sim.Cycle(op.FirstWrite); until > e.now && !op.RetireOutOfOrder {
		return awaiting(until, sim.Order, e.model.Things.WriteOrder, e.lastWrite.by)
	}
	return hazard{}
}

// link lists the next instruction's producers, and finds the last of its operands. Nothing
// else issues before it does, so once is enough.
func (e *Engine) link(op *microarch.Op) {
	r, horizon, reads, last := e.record(e.issued), e.feed.Horizon(), op.Reads, &e.operands
	e.linked, e.sooner, last.until = true, 0, 0
	for i := range reads {
		read := &reads[i]
		w := &e.cells[read.Cell]
		if w.seq < horizon {
			continue
		}
		producer := sim.Producer{Seq: w.seq, Latency: read.Delay(w.latency, w.resource), On: read.On}
		last.raise(w.issued+sim.Cycle(producer.Latency), sim.Register, read.On, w.seq)
		if !read.Again || !slices.Contains(r.Producers, producer) {
			r.Producers = append(r.Producers, producer)
		}
	}
	if op.StoreData != microarch.NoPart {
		e.awaitStoreBuffer()
		last.raise(e.storeFence.at, sim.Memory, e.model.Things.Fence, e.storeFence.by)
	} else if op.Load != microarch.NoPart {
		last.raise(e.loadFence.at, sim.Memory, e.model.Things.Fence, e.loadFence.by)
	}
	if run := &e.feed.Run; op.Load != microarch.NoPart && run.Size > 0 && e.stores.Len() > 0 {
		if store := e.stores.Source(run.Address, run.Size); store != nil && store.Seq >= horizon {
			forward := e.model.Forward(store, op, run.Address, run.Size)
			last.raise(store.Added+sim.Cycle(forward.Delay), sim.Memory, forward.On, store.Seq)
			r.Producers, e.sooner = append(r.Producers, sim.Producer{Seq: store.Seq, Latency: forward.Delay, On: forward.On}), forward.Sooner
		}
	}
}

// rememberedStores is how many stores a load is compared with, as in a store buffer.
const rememberedStores = 16

func (e *Engine) noteResults(op *microarch.Op, seq sim.Seq) {
	if op.Shifts != nil {
		isa.ApplyShifts(op.Shifts, e.cells)
	}
	writes := op.Writes
	for i := range writes {
		write := &writes[i]
		e.cells[write.Cell] = writer{seq: seq, issued: e.now, latency: write.After(e.sooner), resource: write.Resource}
		if write.Loaded {
			e.cells[write.Cell].latency += e.accesses.Late.Cycles
		}
	}
	if run := &e.feed.Run; op.StoreData != microarch.NoPart && run.Size > 0 && e.model.Core.Memory.ByAddress {
		if e.stores.Len() == rememberedStores {
			e.stores.DropOldest()
		}
		e.stores.Add(op, run, e.now)
	}
}

// awaitStoreBuffer holds a store while all the misses that can be in flight are.
func (e *Engine) awaitStoreBuffer() {
	if e.model.Meets {
		e.operands.raise(e.misses.NextFree(), sim.Cache, e.model.Things.MissBuffers, e.last)
	}
}
