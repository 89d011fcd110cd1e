package seek

import (
	"context"
	"fmt"

	"github.com/pipescope/pipescope/sim"
)

// Motion changes a cursor's place. One that is cancelled leaves it where it was.
type Motion func(context.Context, *Cursor)

func Step(cycles sim.Cycle) Motion {
	return func(_ context.Context, c *Cursor) { c.moveTo(c.place.Cycle + cycles) }
}

// GoTo moves to a cycle, waiting for a growing source to reach it.
func GoTo(cycle sim.Cycle) Motion {
	return func(ctx context.Context, c *Cursor) {
		if c.await(ctx, cycle, sim.Nobody); ctx.Err() == nil {
			c.moveTo(cycle)
		}
	}
}

// Last moves to the last cycle known.
func Last(_ context.Context, c *Cursor) {
	c.moveTo(max(c.source.Extent().End, c.View.Horizon))
}

// Follow moves a cursor to the cycle of the one that it is stepped with.
func Follow(leader *Cursor) Motion {
	return func(_ context.Context, c *Cursor) { c.moveTo(leader.place.Cycle) }
}

// moveTo keeps a pinned selection while the cycle is in its life, or is closing in on it.
func (c *Cursor) moveTo(cycle sim.Cycle) {
	cycle = c.clamp(cycle)
	if c.place.Pinned && cycle != c.place.Cycle {
		r := c.record(c.place.Selected)
		c.place.Pinned = r != nil && distance(r, cycle) <= max(0, distance(r, c.place.Cycle)-1)
	}
	c.place.Cycle = cycle
}

// Restore returns to a place, perhaps one from an earlier version of the run.
func Restore(place Place) Motion {
	return func(ctx context.Context, c *Cursor) {
		if c.await(ctx, place.Cycle, place.Selected); ctx.Err() != nil {
			return
		}
		c.place = place
		c.place.Cycle = c.clamp(place.Cycle)
		r := c.record(place.Selected)
		c.place.Pinned = place.Pinned && r != nil && distance(r, c.place.Cycle) <= c.View.Span
	}
}

// Move selects the row that lies a number of rows down, or up if negative.
func Move(rows int) Motion {
	return func(ctx context.Context, c *Cursor) {
		if !c.settle(ctx) || c.place.Selected == sim.Nobody {
			return
		}
		w := c.rows()
		at, complete := c.cover(ctx, w, c.place.Selected, max(0, -rows), max(0, rows)+1)
		if rows > 0 && find(w.records, c.place.Selected) == nil {
			at-- // the selection is between two matches
		}
		if complete && len(w.records) > 0 {
			c.pin(&w.records[max(0, min(at+rows, len(w.records)-1))])
		}
	}
}

// Approach brings the cycle to the selection if that is out of sight, without making it the user's.
func Approach(ctx context.Context, c *Cursor) {
	pinned := c.place.Pinned
	Move(0)(ctx, c)
	c.place.Pinned = pinned
}

func Select(seq sim.Seq) Motion {
	return func(_ context.Context, c *Cursor) {
		if r := c.record(seq); r != nil {
			c.pin(r)
		} else {
			c.notice = fmt.Sprintf("There is no instruction #%d.", seq)
		}
	}
}

// Visit selects a record at a cycle.
func Visit(seq sim.Seq, cycle sim.Cycle) Motion {
	return func(_ context.Context, c *Cursor) {
		c.place.Selected, c.place.Cycle, c.place.Pinned = seq, c.clamp(cycle), true
	}
}

// Release lets the selection follow the cycle again.
func Release(_ context.Context, c *Cursor) { c.place.Pinned = false }

// pin selects a record, and brings the cycle to it if it would be out of sight.
func (c *Cursor) pin(r *sim.Record) {
	c.place.Selected, c.place.Pinned = r.Seq, true
	if gap := distance(r, c.place.Cycle); gap > c.View.Span/4 {
		if r.Begin() < c.place.Cycle {
			gap = -gap
		}
		c.place.Cycle = c.clamp(c.place.Cycle + gap)
	}
}

// Opening moves to the end of the longest wait among the first few instructions, so that
// the first screen has something to explain.
func Opening(ctx context.Context, c *Cursor) {
	const few = 16
	c.await(ctx, 0, few-1)
	var longest sim.Cycle
	for _, r := range c.source.Records(0, few) {
		for _, wait := range r.Waits {
			if length := wait.To - wait.From; length > longest && wait.Cause != sim.Order {
				longest = length
				c.place.Cycle = c.clamp(wait.To - 1)
			}
		}
	}
}
