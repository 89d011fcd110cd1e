package outoforder

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// window holds the instructions in flight.
type window struct {
	// By Seq. Those before oldest retired in this cycle, and stay for its tables.
	instructions compact.Ring[*instruction]
	oldest       sim.Seq
	retired      sim.Seq              // the last that was not squashed
	stalls       compact.Ring[moment] // before dispatch; each lasts until the next
}

// none is the index of nothing.
const none = -1

// moment is a cycle, and the event that explains it.
type moment struct {
	at    sim.Cycle
	event compact.Event
}

// instruction is one run of an Op. Once it has retired, a later run takes its storage.
type instruction struct {
	// The record's Stages, Waits and End are filled in only when it is handed over.
	sim.Record
	op    *microarch.Op
	parts []part
	later *instruction // the next run of op; from the newest, the oldest

	dispatched, executed moment
	accesses             microarch.Accesses

	firstStall int64
	stalls     int32
	unissued   int8 // parts
	unstarted  int8 // parts that make up the issue stage
	starter    int8 // the last of those to issue
	finisher   int8 // the part that completes last
	forwarded  bool // its load has its value from a store, and not from the cache
	finished   bool // it had executed when it was squashed
}

type part struct {
	in    *instruction
	spec  *microarch.Part
	list  *readyList // of its class
	index int8

	ready   bool
	after   int8 // how many parts back the operand's maker is, if in the same instruction
	latency int32
	late    int32 // cycles more that its load takes
	missing int32 // producers that have not issued
	rank    rank

	operand moment    // the last to arrive, and who makes it
	otherAt sim.Cycle // when the last of the other kind does: memory, if that one is a register
	enabled compact.Event
	issued  sim.Cycle
	// cited is what others name for its issue. A part that ran ahead of its instruction's
	// issue stage has no stage of its own, so it passes on what it waited for.
	cited compact.Event

	waiters       []waiter // until it issues
	ahead, behind *part    // in its ready list
	obstacle      int64    // the place in that list's log when it became ready
}

// waiter is a part that waits for another's issue.
type waiter struct {
	*part
	need need
}

// need is how long after a part's issue another may follow, and why.
type need struct {
	delay int32
	why   int32 // a compact.Event that names nobody, and perhaps early
}

// early marks a need for a result that a load gives without waiting for memory: its stepped base.
const early = 1 << 30

func (n need) event() compact.Event { return compact.Event(n.why &^ early) }

// arrives returns when a part that has issued meets a need.
func (p *part) arrives(n need) sim.Cycle {
	if p.late > 0 && n.why&early == 0 {
		return p.issued + sim.Cycle(n.delay+p.late)
	}
	return p.issued + sim.Cycle(n.delay)
}

func needs(delay int32, cause sim.Cause, on sim.ThingID) need {
	return need{delay, int32(compact.Why(cause, on))}
}

func (w *window) instruction(seq sim.Seq) *instruction { return *w.instructions.At(int64(seq)) }
func (w *window) kept() sim.Seq                        { return sim.Seq(w.instructions.First) }
func (w *window) next() sim.Seq                        { return sim.Seq(w.instructions.Next) }
func (w *window) empty() bool                          { return w.oldest == w.next() }
