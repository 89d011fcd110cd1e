package classroom

import (
	"iter"
	"math"
	"math/bits"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/cache"
	"github.com/pipescope/pipescope/sim/engine/unit/predictor"
)

// Forever is later than any cycle, with room to add to it.
const Forever sim.Cycle = math.MaxInt64 / 2

// Flight is an instruction in the machine.
type Flight struct {
	sim.Record
	Op      sim.Op
	Form    *Form
	Sources []sim.Seq // beside Form.Reads: the producer of each, or Nobody

	Stage     int       // the last that it entered; -1 while it is next in line
	Done      sim.Cycle // the first cycle in which its present work lets it move on
	Ready     sim.Cycle // the first cycle in which its result can be used; until then, a forecast
	Wrong     bool      // it was fetched on a wrong path
	EndsGroup bool      // fetch turns elsewhere after it
	Evaluated bool      // the stream has executed it

	Seat    int   // the station or unit that it was issued to
	Ordinal int64 // how many were issued before it, not counting those squashed

	onTime    sim.Cycle   // what Done would be, had the cache hit
	delay     cache.Delay // the rest
	predicted bool        // it is a branch on the right path, and guess is set
	guess     predictor.Guess
	went      int32                // the slot to which it goes if taken
	stages    [maxStages]sim.Entry // the record's
}

// Passed reports whether the instruction entered a stage before a cycle.
func (f *Flight) Passed(stage uint8, cycle sim.Cycle) bool {
	at := f.stages[stage].At
	return at != sim.Never && at < cycle
}

// Traps reports whether the instruction sends the program to a handler.
func (f *Flight) Traps() bool { return f.Trap != sim.NoTrap }

// Diverts reports whether what is fetched after the instruction may be squashed.
func (f *Flight) Diverts() bool { return f.Form.Control || f.Traps() }

// Ignores reports whether a what-if has cut the instruction loose from an older one.
func (f *Flight) Ignores(older *Flight) bool {
	return f.Form.Override.Ignores(older.Slot >= f.Slot || older.Iteration < f.Iteration)
}

// window is a ring of instructions by Seq. Those from head to tail are in flight. Those
// from kept to head have been handed over, but the last cycle's tables still show them.
type window struct {
	ring             []*Flight // its length is a power of two
	kept, head, tail sim.Seq
	recall           sim.Seq
	stages           int // of the machine
}

const minRing, maxStages = 8, 5

// At returns an instruction that is in flight or has only just finished.
func (w *window) At(seq sim.Seq) *Flight { return w.ring[int(seq)&(len(w.ring)-1)] }

// Find is At for any Seq: it returns nil for Nobody, and for one that finished long ago.
func (w *window) Find(seq sim.Seq) *Flight {
	if seq < w.kept {
		return nil
	}
	return w.At(seq)
}

// Shown lists the instructions that the tables show, oldest first.
func (w *window) Shown() iter.Seq[*Flight] {
	return func(yield func(*Flight) bool) {
		for seq := w.kept; seq < w.tail && yield(w.At(seq)); seq++ {
		}
	}
}

// InFlight implements sim.Engine.
func (w *window) InFlight(sink sim.Sink) {
	for seq := w.head; seq < w.tail; seq++ {
		if f := w.At(seq); f.Begin() != sim.Never {
			sink(&f.Record)
		}
	}
}

// grow gives the ring more places. The instructions that it shows stay where they are.
func (w *window) grow(size int) {
	old, flights := *w, make([]Flight, size-int(w.tail-w.kept))
	w.ring = make([]*Flight, size)
	for f := range old.Shown() {
		w.ring[int(f.Seq)&(size-1)] = f
	}
	for i := range flights {
		f := &flights[i]
		f.Stages, w.ring[(int(w.tail)+i)&(size-1)] = f.stages[:w.stages], f
	}
}

func (w *window) handOver(sink sim.Sink) {
	w.kept = max(w.kept, w.head-w.recall)
	for ; w.head < w.tail; w.head++ {
		f := w.At(w.head)
		if f.End == sim.Never {
			return
		}
		sink(&f.Record)
	}
}

// copyFrom makes w an independent copy of from, reusing w's storage.
func (w *window) copyFrom(from *window) {
	if len(w.ring) < from.leastRing() {
		*w = window{stages: from.stages}
		w.grow(from.leastRing())
	}
	w.kept, w.head, w.tail, w.recall = from.kept, from.head, from.tail, from.recall
	for f := range from.Shown() {
		to := w.At(f.Seq)
		record, sources := to.Record, to.Sources[:0]
		*to = *f
		to.Record, to.Sources = record, append(sources, f.Sources...)
		to.CopyFrom(&f.Record)
	}
}

func (w *window) leastRing() int { return 1 << bits.Len(uint(w.tail-w.kept)) }

func (w *window) footprint() int {
	const flight, itsSlices = 544, 180
	return w.leastRing()*flight + int(w.tail-w.kept)*itsSlices
}
