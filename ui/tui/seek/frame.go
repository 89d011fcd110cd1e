package seek

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pipescope/pipescope/sim"
)

// Frame is all that a screen shows of a source at one place.
type Frame struct {
	Place
	Known

	Rows   []sim.Record // the timeline's, which pass the filter
	Record *sim.Record  // the selected one, or nil
	Nearby []sim.Record // unfiltered, around the cycle, if the view asks for them
	Tables []sim.Table  // likewise

	Partial bool   // the scan for rows has further to go
	Notice  string // what a motion had to say
}

// Known is the part of a source that has been worked through.
type Known struct {
	Extent    sim.Extent
	Total     *sim.Summary
	Intervals []*sim.Summary
}

const (
	// scanSlice is how long a frame looks for rows before it is shown with those found.
	scanSlice = 40 * time.Millisecond
	// mostInFlight bounds the records searched for one that is waiting.
	mostInFlight = 512
	// mostNearby bounds Frame.Nearby on each side of the cycle.
	mostNearby = 1024
)

// Find returns a record that the frame holds, or nil.
func (f *Frame) Find(seq sim.Seq) *sim.Record {
	return cmp.Or(find(f.Rows, seq), find(f.Nearby, seq))
}

// Frame gathers what the view shows at the cursor's place.
func (c *Cursor) Frame(ctx context.Context) *Frame {
	ctx, cancel := context.WithTimeout(ctx, scanSlice)
	defer cancel()
	if extent := c.source.Extent(); c.known.Total == nil || extent != c.known.Extent {
		c.known = Known{extent, c.source.Total(), c.source.Intervals()}
	}
	f := &Frame{Known: c.known, Notice: c.notice}
	c.notice = ""
	settled, scrolled := c.settle(ctx), c.scroll(ctx, f)
	f.Partial = !settled || !scrolled
	f.Place, f.Record = c.place, find(f.Rows, c.place.Selected)
	cycle := min(f.Cycle, f.Extent.End-1)
	if c.View.Nearby {
		at, _ := c.cover(ctx, &c.all, c.source.SeqAt(cycle), mostNearby, mostNearby)
		f.Nearby = c.all.records[max(0, at-mostNearby):min(len(c.all.records), at+mostNearby)]
	}
	if c.View.Tables && cycle >= c.source.Info().FirstCycle {
		f.Tables = c.source.Tables(cycle)
	}
	return f
}

// rows returns the window of records that pass the view's filter.
func (c *Cursor) rows() *window {
	if c.matching.filter != c.View.Filter {
		c.matching = window{filter: c.View.Filter}
	}
	return &c.matching
}

// settle selects an instruction for the cycle, unless the user has: the oldest that waits
// for a reason of its own, else the oldest that is executing, else the nearest.
func (c *Cursor) settle(ctx context.Context) (complete bool) {
	if c.place.Pinned {
		return true
	}
	w, cycle := c.rows(), c.place.Cycle
	ahead := mostInFlight
	if w.filter != nil {
		ahead = 1 // matches may be far apart; a batch brings those in flight with it
	}
	at, complete := c.cover(ctx, w, c.source.SeqAt(cycle), 1, ahead)
	if len(w.records) == 0 {
		c.place.Selected = sim.Nobody
		return complete
	}
	records, issue := w.records[min(at, len(w.records)-1):], c.source.Info().Issue
	records = records[:min(len(records), mostInFlight)]
	best := slices.IndexFunc(records, func(r sim.Record) bool {
		wait := r.WaitAt(cycle)
		return wait != nil && wait.Cause != sim.Order
	})
	if best < 0 {
		best = slices.IndexFunc(records, func(r sim.Record) bool { return r.StageAt(cycle) == issue })
	}
	c.place.Selected = records[max(0, best)].Seq
	return complete
}

// scroll fills in the rows, moving the top one as little as keeps the selection in view.
func (c *Cursor) scroll(ctx context.Context, f *Frame) (complete bool) {
	if c.place.Selected == sim.Nobody {
		return true
	}
	w, rows := c.rows(), max(1, c.View.Rows)
	at, complete := c.cover(ctx, w, c.place.Selected, rows, rows)
	records := w.records
	if c.place.Pinned && find(records, c.place.Selected) == nil {
		// A culprit that was jumped to is shown even if the filter hides it.
		if r := c.record(c.place.Selected); r != nil {
			records = slices.Concat(records[:at], []sim.Record{*r}, records[at:])
		}
	}
	if len(records) == 0 {
		return complete
	}
	top := index(records, c.place.Top)
	if !c.place.Pinned {
		oldest := index(records, c.source.SeqAt(c.place.Cycle))
		top = max(oldest-rows/3, min(top, oldest-1))
	}
	margin := min(2, (rows-1)/2)
	top = max(at+margin+1-rows, min(top, at-margin))
	top = max(0, min(top, len(records)-rows))
	f.Rows = records[top:min(len(records), top+rows)]
	c.place.Top = f.Rows[0].Seq
	return complete
}
