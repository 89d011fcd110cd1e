package seek

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pipescope/pipescope/sim"
)

// Target is a kind of event to search for.
type Target struct {
	Name    string                        // for "No later stall."
	Cycles  func(*sim.Record) []sim.Cycle // when it happens to a record, within the record's life
	MayHold func(*sim.Summary) bool
}

// Stalls are the starts of the waits of the records that pass a filter, which may be nil.
// Only being behind an older instruction counts just where a filter picked the record.
func Stalls(filter Filter) Target {
	counts := func(cause sim.Cause) bool { return cause != sim.Order || filter != nil }
	return Target{
		Name: "stall",
		Cycles: func(r *sim.Record) (starts []sim.Cycle) {
			if filter != nil && !filter.Match(r) {
				return nil
			}
			for _, wait := range r.Waits {
				if counts(wait.Cause) {
					starts = append(starts, wait.From)
				}
			}
			return starts
		},
		MayHold: func(s *sim.Summary) bool {
			for cause, cycles := range s.Waited {
				if cycles > 0 && counts(sim.Cause(cause)) {
					return filter == nil || filter.MayMatch(s)
				}
			}
			return false
		},
	}
}

// event is a moment in a run. Those in one cycle are in program order.
type event struct {
	cycle sim.Cycle
	seq   sim.Seq
}

// beyond reports whether e lies further along a direction than other.
func (e event) beyond(other event, way Direction) bool {
	return Direction(cmp.Or(cmp.Compare(e.cycle, other.cycle), cmp.Compare(e.seq, other.seq))) == way
}

// Search moves to the nearest event in a direction.
func Search(target Target, way Direction) Motion {
	return func(ctx context.Context, c *Cursor) {
		c.settle(ctx)
		s := search{Target: target, way: way, start: event{c.place.Cycle, c.place.Selected}}
		s.run(ctx, c)
		switch {
		case ctx.Err() != nil:
		case s.found:
			Visit(s.nearest.seq, s.nearest.cycle)(ctx, c)
		default:
			c.notice = fmt.Sprintf("No %s %s.", map[Direction]string{Backward: "earlier", Forward: "later"}[way], target.Name)
		}
	}
}

// Nearest moves to the next event or, if there is none, to the last before.
func Nearest(target Target) Motion {
	return func(ctx context.Context, c *Cursor) {
		if Search(target, Forward)(ctx, c); c.notice != "" {
			c.notice = ""
			Search(target, Backward)(ctx, c)
		}
	}
}

type search struct {
	Target
	way            Direction
	start, nearest event
	found          bool
}

// run scans in program order, which is not the order of events, so it goes on past the
// first that it finds until no record left can hold a nearer one.
func (s *search) run(ctx context.Context, c *Cursor) {
	oldest := c.source.SeqAt(s.start.cycle)
	for edge := oldest; ctx.Err() == nil; {
		var batch []sim.Record
		if batch, edge = c.batch(edge, Forward, s.MayHold); len(batch) == 0 {
			if s.way == Backward || s.found {
				break
			}
			if c.await(ctx, 0, edge); !c.View.Growing || c.source.Extent().Records <= edge {
				break
			}
			continue
		}
		s.consider(batch)
		last := &batch[len(batch)-1]
		if last.Squashed {
			continue // the right path's wait for the branch began before it
		}
		begun := last.Begin()
		if s.way == Backward && begun > s.start.cycle || s.way == Forward && s.found && begun > s.nearest.cycle {
			break
		}
	}
	for edge := oldest; s.way == Backward && edge > 0 && ctx.Err() == nil; {
		if s.found && edge <= c.source.SeqAt(s.nearest.cycle) {
			break
		}
		var batch []sim.Record
		batch, edge = c.batch(edge, Backward, s.MayHold)
		s.consider(batch)
	}
}

func (s *search) consider(batch []sim.Record) {
	for i := range batch {
		for _, cycle := range s.Cycles(&batch[i]) {
			e := event{cycle, batch[i].Seq}
			if e.beyond(s.start, s.way) && (!s.found || s.nearest.beyond(e, s.way)) {
				s.nearest, s.found = e, true
			}
		}
	}
}
