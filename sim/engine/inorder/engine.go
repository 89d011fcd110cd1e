// Package inorder simulates a superscalar core that issues in program order.
//
// There is no window. The next instruction issues as soon as it has a slot, its operands
// and its units, and while it cannot, nothing behind it does. So it is dispatched and
// issued in one cycle, all its waits come before that, and it retires as it completes:
//
//	cycle            0 1 2 3 4 5 6
//	ldr x0,[x1]      e e e ✓
//	add x2,x0,x0     r r r e e e ✓    waits for x0
//	add x3,x4,x4           e e e ✓    not yet next in line, so it has no waits
package inorder

import (
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
	"github.com/pipescope/pipescope/sim/engine/microarch/frontend"
	"github.com/pipescope/pipescope/sim/engine/microarch/ports"
	"github.com/pipescope/pipescope/sim/engine/microarch/prepare"
)

// Engine implements sim.Engine and sim.Periodic.
type Engine struct {
	model *microarch.Model
	now   sim.Cycle
	err   error // why it has stopped for good

	feed   frontend.Feed
	units  ports.Pool
	cells  []writer
	stores microarch.Stores

	// records is by Seq. The last belongs to the next instruction in line, if there is one,
	// and those before oldest were handed over in this cycle.
	records compact.Ring[sim.Record]
	oldest  sim.Seq
	issued  sim.Seq // how many have, and so the Seq of the next

	// Of the next instruction in line:
	enabler  compact.Event // what its last wait ends with
	linked   bool          // the following are known
	operands hazard
	sooner   int32 // the cycles that forwarding saves it

	spill                 int // slots owed to later cycles by an instruction wider than the core
	spillEndsGroup        bool
	lastWrite             deadline // of the last instruction that must complete in order
	lastDone              deadline // of the instruction that completes last
	loadFence, storeFence deadline

	counters sim.Counters

	misses   microarch.Misses
	accesses microarch.Accesses // of the last instruction to issue
	last     sim.Seq            // that one
}

// deadline is the cycle in which an instruction completes.
type deadline struct {
	at sim.Cycle
	by sim.Seq
}

// New builds an engine for a machine whose Spec is an in-order *spec.Core.
func New(machine *spec.Machine, stream sim.Stream) (*Engine, error) {
	model, feed, err := prepare.Model(machine, stream)
	if err != nil {
		return nil, err
	}
	return start(model, feed, 0), nil
}

// Restart implements sim.Restartable.
func (e *Engine) Restart(stream sim.Stream, at sim.Cycle) sim.Engine {
	return start(e.model, e.feed.Restarted(stream, at), at)
}

func start(model *microarch.Model, feed frontend.Feed, at sim.Cycle) *Engine {
	first := feed.Run.Seq
	e := &Engine{model: model, now: at, feed: feed, misses: model.NewMisses(), oldest: first, issued: first, last: first - 1, units: model.Units.NewPool()}
	e.records.First, e.records.Next = int64(first), int64(first)
	e.cells = slices.Repeat([]writer{{seq: sim.Nobody}}, len(model.Cells))
	if e.beginNext(); e.feed.Next == nil {
		e.err = sim.ErrFinished
	}
	return e
}

func (e *Engine) Info() *sim.Info { return &e.model.Info }
func (e *Engine) Now() sim.Cycle  { return e.now }

func (e *Engine) Counters() sim.Counters {
	counters := e.counters
	if e.model.Meets {
		counters.Events = e.misses.Events()
	}
	return counters
}

func (e *Engine) Advance(until sim.Cycle, sink sim.Sink) error {
	for ; e.err == nil && e.now < until; e.now++ {
		if err := e.feed.StartCycle(e.now, e.oldest == e.issued); err != nil {
			return err
		}
		e.records.First = int64(e.oldest)
		e.units.Release(e.now)
		e.issue(until)
		e.retire(sink)
		if e.err == nil && e.feed.Next == nil && e.oldest == e.issued {
			e.err = sim.ErrFinished
		}
	}
	return e.err
}

func (e *Engine) record(seq sim.Seq) *sim.Record { return e.records.At(int64(seq)) }

// beginNext starts the record of the next instruction in line.
func (e *Engine) beginNext() {
	if run := &e.feed.Run; e.feed.Next != nil {
		if e.records.Full() {
			e.records.Grow()
		}
		e.model.Reset(e.records.Add(), run.Seq, run.Slot, run.Iteration)
	}
}

// retire hands over the oldest records that are complete.
func (e *Engine) retire(sink sim.Sink) {
	for ; e.err == nil && e.oldest < e.issued; e.oldest++ {
		record := e.record(e.oldest)
		if record.End > e.now+1 {
			return
		}
		if !record.Squashed {
			e.err = e.feed.Commit(record)
		}
		sink(record)
	}
}

func (e *Engine) InFlight(sink sim.Sink) {
	var r sim.Record
	for seq := e.oldest; int64(seq) < e.records.Next; seq++ {
		r.CopyFrom(e.record(seq))
		switch {
		case r.Squashed:
		case r.End == sim.Never:
			microarch.Unreach(&r, microarch.Dispatch)
			r.Producers = r.Producers[:0]
		case r.End > e.now:
			microarch.Unreach(&r, microarch.Executed)
			r.End = sim.Never
		}
		if r.Begin() != sim.Never {
			sink(&r)
		}
	}
}

func (e *Engine) Clone() sim.Engine {
	clone := *e
	clone.feed, clone.units, clone.stores = e.feed.Clone(), e.units.Clone(), e.stores.Clone()
	clone.cells, clone.records = slices.Clone(e.cells), compact.CloneRecords(&e.records)
	clone.misses = e.misses.Clone()
	return &clone
}

func (e *Engine) Footprint() int {
	const listsPerRecord = 200
	return int(unsafe.Sizeof(*e)) + e.feed.Footprint() + e.misses.Footprint() + e.units.Footprint() + e.stores.Footprint() +
		e.records.Footprint() + e.records.Len()*listsPerRecord + len(e.cells)*int(unsafe.Sizeof(writer{}))
}

func (e *Engine) Fingerprint() (uint64, sim.Seq) {
	var h compact.Hash
	for seq := e.oldest; int64(seq) < e.records.Next; seq++ {
		r := e.record(seq)
		if r.End != sim.Never {
			h.Add(int64(r.Stages[microarch.Issue].At-e.now), int64(r.End-e.now), 0)
		}
		for _, wait := range r.Waits {
			h.Add(int64(wait.From-e.now), int64(wait.To-e.now), int64(wait.On))
		}
	}
	// A value can be needed a few cycles after it is written, by a slow bypass.
	const longestBypass = 16
	for _, w := range e.cells {
		h.Add(int64(max(w.issued+sim.Cycle(w.latency)-e.now, -longestBypass)), compact.Bit(w.seq == sim.Nobody), 0)
	}
	for i := e.stores.First; i < e.stores.Next; i++ {
		h.Add(int64(e.stores.At(i).Added-e.now), 0, 0)
	}
	h.Add(int64(e.spill), int64(e.issued-e.oldest), 0)
	e.units.Fingerprint(&h, e.now)
	e.feed.Fingerprint(&h, e.now)
	return uint64(h), e.issued
}
