package outoforder

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// storage makes instructions. The runs of each Op form a circle, which grows until it is
// as long as the most that are in flight at once. From then on nothing is allocated, and
// what all runs of an Op have in common is never written again.
type storage struct {
	newest []*instruction // by Op.ID; nil until the engine runs, so that checkpoints do without
	budget int            // instructions to be made before starting afresh

	instructions slab[instruction]
	parts        slab[part]
	waiters      slab[waiter]
	producers    slab[sim.Producer]
	uses         slab[sim.Use]
}

const (
	usualWaiters      = 2 // that a part starts with room for
	spareInstructions = 4096
)

// slab hands out small slices from few allocations.
type slab[T any] []T

func (s *slab[T]) take(n int) []T {
	const batch = 32
	if len(*s) < n {
		*s = make([]T, max(n, batch))
	}
	taken := (*s)[:n:n]
	*s = (*s)[n:]
	return taken
}

// vacant returns the storage for another run of an Op.
func (e *Engine) vacant(op *microarch.Op) *instruction {
	newest := &e.storage.newest[op.ID]
	if last := *newest; last != nil && last.later.Seq < e.kept() {
		*newest = last.later
	} else {
		e.storage.join(e.allocate(op))
		e.storage.budget--
	}
	return *newest
}

func (e *Engine) allocate(op *microarch.Op) *instruction {
	s := &e.storage
	in := &s.instructions.take(1)[0]
	in.Stages = e.stages[:]
	in.op, in.parts = op, s.parts.take(len(op.Parts))
	in.Producers, in.Uses = s.producers.take(len(op.Reads))[:0], s.uses.take(op.Uses)[:0]
	for i := range in.parts {
		p, spec := &in.parts[i], &op.Parts[i]
		p.in, p.spec, p.list, p.index = in, spec, &e.scheduler.classes[spec.Class.ID], int8(i)
		p.waiters = s.waiters.take(usualWaiters)[:0]
	}
	return in
}

// join makes an instruction the newest in its Op's circle.
func (s *storage) join(in *instruction) {
	newest := &s.newest[in.op.ID]
	if in.later = in; *newest != nil {
		in.later, (*newest).later = (*newest).later, in
	}
	*newest = in
}

// renewStorage starts the circles with only the instructions in flight. Otherwise a running
// program would keep a full window for every loop that it has been through.
func (e *Engine) renewStorage() {
	if e.storage.newest != nil {
		e.ownInstructions()
	}
	e.storage.newest = make([]*instruction, e.model.OpIDs)
	e.storage.budget = e.model.OpIDs + e.instructions.Len() + spareInstructions
	for seq := e.kept(); seq < e.next(); seq++ {
		e.storage.join(e.instruction(seq))
	}
}
