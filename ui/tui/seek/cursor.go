// Package seek moves through a sim.Source and gathers what one screen shows of it.
//
// Every call that may replay a simulation is made here, so that the explorer can make them
// all off its drawing goroutine. Keys become Motions; a Cursor applies them in order and
// then yields a Frame, which is immutable and which panes draw from.
package seek

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pipescope/pipescope/sim"
)

// Place is where the user is in a run.
type Place struct {
	Cycle    sim.Cycle
	Selected sim.Seq // Nobody if no record passes the filter
	Top      sim.Seq // the first row of the timeline
	// Pinned is set while the selection is the user's choice. Otherwise it follows the
	// cycle, to the oldest instruction that is waiting.
	Pinned bool
}

// Filter selects records. MayMatch rules out whole intervals, which are then not replayed.
type Filter interface {
	Match(*sim.Record) bool
	MayMatch(*sim.Summary) bool
}

// View is what a screen has room for.
type View struct {
	Rows    int       // of the timeline
	Span    sim.Cycle // the cycles that it shows at once
	Filter  Filter    // nil for every record
	Tables  bool      // it shows the machine's structures
	Nearby  bool      // it shows every record around the cycle, not only the timeline's rows
	SoFar   bool      // it tells of nothing after the cycle
	Growing bool      // the source is being extended, so a cycle past its end may yet come
	Horizon sim.Cycle // the end of a longer run that this one is stepped with
}

// Cursor is a place in a source. Only Scanned may be called while another method runs.
type Cursor struct {
	View   View
	source sim.Source
	place  Place
	notice string
	known  Known // kept, since a long program's totals are large

	matching, all window
	scanned       atomic.Int64
}

func NewCursor(source sim.Source) *Cursor {
	return &Cursor{source: source, place: Place{Cycle: source.Info().FirstCycle, Selected: sim.Nobody}}
}

// Scanned is the record that the latest search has reached.
func (c *Cursor) Scanned() sim.Seq { return sim.Seq(c.scanned.Load()) }

// record returns one record, or nil if the source has none by that number.
func (c *Cursor) record(seq sim.Seq) *sim.Record {
	if seq < 0 {
		return nil
	}
	for _, w := range []*window{&c.all, &c.matching} {
		if r := find(w.records, seq); r != nil && r.End != sim.Never {
			return r
		}
	}
	return find(c.source.Records(seq, 1), seq)
}

// clamp returns the nearest cycle that exists.
func (c *Cursor) clamp(cycle sim.Cycle) sim.Cycle {
	return max(c.source.Info().FirstCycle, min(cycle, max(c.source.Extent().End, c.View.Horizon)-1))
}

// await waits until a growing source has a cycle and a record, or stops short of them.
func (c *Cursor) await(ctx context.Context, cycle sim.Cycle, seq sim.Seq) {
	for c.View.Growing && ctx.Err() == nil {
		extent := c.source.Extent()
		if extent.Err != nil || extent.End > cycle && extent.Records > seq {
			return
		}
		c.scanned.Store(int64(extent.Records))
		time.Sleep(time.Millisecond)
	}
}

// distance is how many cycles lie between a record's life and a cycle.
func distance(r *sim.Record, cycle sim.Cycle) sim.Cycle {
	if r.End != sim.Never && cycle >= r.End {
		return cycle - r.End + 1
	}
	return max(0, r.Begin()-cycle)
}
