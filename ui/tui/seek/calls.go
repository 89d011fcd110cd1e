package seek

// These motions go by instructions and calls, as a debugger does. Each ends in the cycle in which an
// instruction finishes, so that the program's state shows what it did.

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// StepOver goes to the next instruction, one way, that is not within a call, or else to a breakpoint in
// the call. Going forwards, it first finishes the selected instruction, and it enters a call that never returns.
func StepOver(way Direction, breaks func(*sim.Record) bool) Motion {
	return func(ctx context.Context, c *Cursor) {
		switch from := c.current(); {
		case from == nil:
		case way == Forward && (!c.place.Pinned || from.Seq != c.place.Selected || c.lastCycle(from) > c.place.Cycle):
			Visit(from.Seq, c.lastCycle(from))(ctx, c)
		case c.walk(ctx, from.Seq, way, func(r *sim.Record) bool { return r.Depth <= from.Depth || breaks(r) }):
		case way == Backward:
			c.notice = "No earlier instruction."
		case c.hasEnded() && c.walk(ctx, from.Seq, way, func(*sim.Record) bool { return true }):
			c.notice = "This call never returns, so the step went into it."
		default:
			c.sayEnd("No later instruction.")
		}
	}
}

// StepOut goes to the first instruction after the selected one's function has returned.
func StepOut(ctx context.Context, c *Cursor) {
	switch from := c.current(); {
	case from == nil:
	case from.Depth == 0:
		c.notice = "This is not within a call."
	case !c.walk(ctx, from.Seq, Forward, func(r *sim.Record) bool { return r.Depth < from.Depth }):
		c.sayEnd("This call never returns.")
	}
}

// hasEnded reports whether the run can go no further, even with more input.
func (c *Cursor) hasEnded() bool {
	err := c.source.Extent().Err
	return err != nil && !errors.Is(err, sim.ErrNeedsInput)
}

// sayEnd says why there is nothing further on, in the given words if the run has ended.
func (c *Cursor) sayEnd(ended string) {
	switch {
	case c.hasEnded():
		c.notice = ended
	case c.source.Extent().Err != nil:
		c.notice = "The program waits for input before that. Press i to type it."
	default:
		c.notice = "The simulation was stopped before that."
	}
}

// LastWrite goes back to the latest instruction that passes a filter and has finished. If the selected one
// was chosen by the user, only those before it count, since it is they that gave it its operands.
func LastWrite(writes Filter, name string) Motion {
	return func(ctx context.Context, c *Cursor) {
		edge, cycle := c.place.Selected, sim.Cycle(math.MaxInt64)
		if !c.place.Pinned {
			edge, cycle = min(c.source.SeqAt(c.place.Cycle)+mostInFlight, c.source.Extent().Records), c.place.Cycle
		}
		if !c.scan(ctx, edge, Backward, writes.MayMatch, func(r *sim.Record) bool { return writes.Match(r) && c.lastCycle(r) <= cycle }) {
			c.notice = "Nothing before this wrote " + name + "; it still has its first value."
		}
	}
}

// current is the instruction that the user selected, or else the oldest in the machine. It was not squashed.
func (c *Cursor) current() *sim.Record {
	seq := c.place.Selected
	if !c.place.Pinned {
		seq = c.source.SeqAt(c.place.Cycle)
	}
	r := c.record(seq)
	for r != nil && r.Squashed {
		r = c.record(r.Seq + 1)
	}
	return r
}

func (c *Cursor) lastCycle(r *sim.Record) sim.Cycle {
	if r.End == sim.Never {
		return c.source.Extent().End - 1
	}
	return r.End - 1
}

// walk scans every record beyond one.
func (c *Cursor) walk(ctx context.Context, from sim.Seq, way Direction, stops func(*sim.Record) bool) (done bool) {
	return c.scan(ctx, from+sim.Seq(max(0, way)), way, func(*sim.Summary) bool { return true }, stops)
}

// scan finishes the first instruction beyond an edge at which to stop. It is done if there is one, or if
// it is cancelled.
func (c *Cursor) scan(ctx context.Context, edge sim.Seq, way Direction, mayHold func(*sim.Summary) bool, stops func(*sim.Record) bool) (done bool) {
	for ctx.Err() == nil {
		if way == Forward {
			c.await(ctx, 0, edge)
		}
		var batch []sim.Record
		if batch, edge = c.batch(edge, way, mayHold); len(batch) == 0 {
			return ctx.Err() != nil
		}
		order := slices.All(batch)
		if way == Backward {
			order = slices.Backward(batch)
		}
		for i := range order {
			if r := &batch[i]; !r.Squashed && stops(r) {
				Visit(r.Seq, c.lastCycle(r))(ctx, c)
				return true
			}
		}
	}
	return true
}
