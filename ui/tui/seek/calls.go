package seek

// These motions go by instructions and calls, as a debugger does. Each ends in the cycle in which an
// instruction finishes, so that the program's state shows what it did.

import (
	"context"
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// StepOver goes to the next instruction, one way, that is not within a call, or else to a breakpoint in
// the call. Going forwards, it first finishes the selected instruction.
func StepOver(way Direction, breaks func(*sim.Record) bool) Motion {
	return func(ctx context.Context, c *Cursor) {
		switch from := c.current(); {
		case from == nil:
		case way == Forward && (!c.place.Pinned || from.Seq != c.place.Selected || c.lastCycle(from) > c.place.Cycle):
			Visit(from.Seq, c.lastCycle(from))(ctx, c)
		default:
			none := map[Direction]string{Backward: "No earlier instruction.", Forward: "No later instruction outside a call."}[way]
			c.walk(ctx, from.Seq, way, none, func(r *sim.Record) bool { return r.Depth <= from.Depth || breaks(r) })
		}
	}
}

// StepOut goes to the first instruction after the selected one's function has returned.
func StepOut(ctx context.Context, c *Cursor) {
	if from := c.current(); from != nil && from.Depth == 0 {
		c.notice = "This is not within a call."
	} else if from != nil {
		c.walk(ctx, from.Seq, Forward, "This call does not return.", func(r *sim.Record) bool { return r.Depth < from.Depth })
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
		c.scan(ctx, edge, Backward, writes.MayMatch, "Nothing before this wrote "+name+"; it still has its first value.",
			func(r *sim.Record) bool { return writes.Match(r) && c.lastCycle(r) <= cycle })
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
func (c *Cursor) walk(ctx context.Context, from sim.Seq, way Direction, none string, stops func(*sim.Record) bool) {
	c.scan(ctx, from+sim.Seq(max(0, way)), way, func(*sim.Summary) bool { return true }, none, stops)
}

// scan finishes the first instruction beyond an edge at which to stop, or else says that there is none.
func (c *Cursor) scan(ctx context.Context, edge sim.Seq, way Direction, mayHold func(*sim.Summary) bool, none string, stops func(*sim.Record) bool) {
	for ctx.Err() == nil {
		var batch []sim.Record
		if batch, edge = c.batch(edge, way, mayHold); len(batch) == 0 {
			c.notice = none
			return
		}
		order := slices.All(batch)
		if way == Backward {
			order = slices.Backward(batch)
		}
		for i := range order {
			if r := &batch[i]; !r.Squashed && stops(r) {
				Visit(r.Seq, c.lastCycle(r))(ctx, c)
				return
			}
		}
	}
}
