package outoforder

import (
	"cmp"
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// buffers counts the entries in use of the reorder buffer, the register files, the
// scheduler queues and the load and store queues.
type buffers struct {
	states    []bufferState // beside Model.Buffers
	lingering []lingering
}

type bufferState struct {
	room, size int32
	summed     int64         // each release's cycle less each dispatch's, by entry
	freed      compact.Event // the last release
	head       sim.Seq       // no older instruction holds an entry
}

// lingering is an entry that is kept for a while after its instruction issues.
type lingering struct {
	until  sim.Cycle
	issue  compact.Event
	buffer int32
}

func newBuffers(model *microarch.Model) buffers {
	b := buffers{states: make([]bufferState, len(model.Buffers))}
	for i, buffer := range model.Buffers {
		size := cmp.Or(buffer.Size, math.MaxInt32)
		b.states[i] = bufferState{room: size, size: size}
	}
	return b
}

func (s *bufferState) used() int32 { return s.size - s.room }

func (s *bufferState) occupancy(now sim.Cycle) int64 { return s.summed + int64(s.used())*int64(now) }

func (s *bufferState) release(entries int32, now sim.Cycle, event compact.Event) {
	s.room += entries
	s.summed += int64(entries) * int64(now)
	s.freed = event
}

func (b *buffers) take(shares []microarch.Share, now sim.Cycle) {
	states := b.states
	for _, share := range shares {
		state := &states[share.Buffer]
		state.room -= share.Take
		state.summed -= int64(share.Take) * int64(now)
	}
}

func (b *buffers) release(shares []microarch.Share, now sim.Cycle, event compact.Event) {
	states := b.states
	for _, share := range shares {
		states[share.Buffer].release(share.Take, now, event)
	}
}

// linger keeps entries for a while after their instruction issues.
func (b *buffers) linger(shares []microarch.Share, now sim.Cycle, issue compact.Event) {
	for _, share := range shares {
		b.lingering = append(b.lingering, lingering{now + sim.Cycle(share.Linger), issue, share.Buffer})
	}
}

func (b *buffers) releaseLingering(now sim.Cycle) {
	b.lingering = slices.DeleteFunc(b.lingering, func(l lingering) bool {
		if l.until <= now {
			b.states[l.buffer].release(1, now, l.issue)
		}
		return l.until <= now
	})
}

func (b *buffers) nextRelease() sim.Cycle {
	next := compact.NoEvent
	for _, l := range b.lingering {
		next = min(next, l.until)
	}
	return next
}

// firstFull returns the first buffer that has no room for its share, or none.
func (b *buffers) firstFull(shares []microarch.Share) int32 {
	states := b.states
	for _, share := range shares {
		if states[share.Buffer].room < share.Need {
			return share.Buffer
		}
	}
	return none
}

// headOf returns the oldest instruction in a buffer that is not empty.
func (e *Engine) headOf(buffer int32) sim.Seq {
	for _, l := range e.buffers.lingering {
		if l.buffer == buffer {
			return l.issue.By()
		}
	}
	state := &e.buffers.states[buffer]
	head := max(state.head, e.oldest)
	for untilIssue := e.model.Buffers[buffer].Kind == microarch.SchedulerQueue; !e.instruction(head).occupies(buffer, untilIssue); {
		head++
	}
	state.head = head
	return head
}

func (in *instruction) occupies(buffer int32, untilIssue bool) bool {
	return !in.Squashed && (in.unstarted > 0 || !untilIssue) && in.op.Holds(buffer)
}
