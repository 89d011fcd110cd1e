package sim

import (
	"errors"
	"slices"
)

const (
	pageSize   Seq   = 256
	mostPages        = 48
	pagesAhead       = 4 // older pages kept on the way to the one asked for, for rewinding
	replayStep Cycle = 64
)

// reader replays for records, and caches them in pages.
type reader struct {
	cursor
	filling *Records   // the page that the cursor is in the middle of, if it is wanted
	pages   [][]Record // whole ones, the most recently used last
}

// viewer replays for a cycle's tables.
type viewer struct {
	cursor
	before Seq // next, one cycle ago; Nobody if not known
	tables []Table
}

func (r *Run) Records(from Seq, n int) []Record {
	r.mu.Lock()
	extent, handed, inFlight := r.extent, r.handed, r.inFlight
	r.mu.Unlock()
	from = max(from, 0)
	end := min(from+Seq(n), extent.Records)
	if from >= end {
		return nil
	}
	r.seeking.Lock()
	defer r.seeking.Unlock()
	records := make([]Record, 0, end-from)
	for from < min(end, handed) {
		start := from - from%pageSize
		stop := min(end, handed, start+pageSize)
		page := r.page(start, stop, extent)
		if len(page) < int(stop-start) {
			return nil // a recording's file has changed
		}
		records = append(records, page[from-start:stop-start]...)
		from = stop
	}
	if end > handed {
		records = append(records, inFlight[from-handed:end-handed]...)
	}
	return records
}

// page returns the page that begins at start, filled at least to stop.
func (r *Run) page(start, stop Seq, extent Extent) []Record {
	rd := &r.reader
	if page := rd.cached(start); page != nil {
		return page
	}
	if rd.filling == nil || rd.filling.List[0].Seq != start {
		if r.rewind(&rd.cursor, func(c cursor) bool { return c.next > start }) {
			rd.filling = nil
		}
	}
	limit := extent.End
	if extent.Err != nil && !errors.Is(extent.Err, ErrNeedsInput) {
		limit++ // a fault can hand over records in a cycle that it does not finish
	}
	r.replay(&rd.cursor, limit, func() int64 { return int64(stop - rd.next) }, func(record *Record) {
		if record.Seq%pageSize == 0 && record.Seq >= start-pagesAhead*pageSize {
			rd.filling = &Records{List: make([]Record, 0, pageSize)}
		}
		if rd.filling == nil {
			return
		}
		if rd.filling.Add(record); len(rd.filling.List) == int(pageSize) {
			rd.store(rd.filling.List)
			rd.filling = nil
		}
	})
	if page := rd.cached(start); page != nil || rd.filling == nil {
		return page
	}
	return rd.filling.List
}

func (rd *reader) cached(start Seq) []Record {
	for i, page := range slices.Backward(rd.pages) {
		if page[0].Seq == start {
			rd.pages = append(slices.Delete(rd.pages, i, i+1), page)
			return page
		}
	}
	return nil
}

func (rd *reader) store(page []Record) {
	if rd.cached(page[0].Seq) != nil {
		return
	}
	if len(rd.pages) == mostPages {
		rd.pages = slices.Delete(rd.pages, 0, 1)
	}
	rd.pages = append(rd.pages, page)
}

func (r *Run) SeqAt(cycle Cycle) Seq {
	if cycle = min(cycle, r.Extent().End); cycle <= r.info.FirstCycle {
		return 0
	}
	r.seeking.Lock()
	defer r.seeking.Unlock()
	if v := &r.viewer; v.Engine != nil && v.Now() == cycle+1 && v.before != Nobody {
		return v.before
	}
	r.view(cycle)
	return r.viewer.next
}

func (r *Run) Tables(cycle Cycle) []Table {
	r.mu.Lock()
	end, prompting := r.extent.End, r.prompting
	r.mu.Unlock()
	if prompting != nil && cycle >= end-1 {
		return prompting
	}
	if end == r.info.FirstCycle {
		return nil
	}
	cycle = max(min(cycle, end-1), r.info.FirstCycle)
	r.seeking.Lock()
	defer r.seeking.Unlock()
	v := &r.viewer
	if v.Engine == nil || v.Now() != cycle+1 || v.before == Nobody {
		// The cycle is simulated in a call of its own, so that changes in it are marked.
		r.view(cycle)
		v.before = v.next
		r.replay(&v.cursor, cycle+1, func() int64 { return int64(cycle + 1 - v.Now()) }, nil)
		v.tables = v.Tables()
	}
	return v.tables
}

// view brings the viewer to the start of a cycle.
func (r *Run) view(cycle Cycle) {
	v := &r.viewer
	v.before = Nobody
	r.rewind(&v.cursor, func(c cursor) bool { return c.Now() > cycle })
	r.replay(&v.cursor, cycle, func() int64 { return int64(cycle - v.Now()) }, nil)
}

// rewind replaces c by the latest checkpoint that is not past what is wanted, unless c is
// nearer. It reports whether it did.
func (r *Run) rewind(c *cursor, past func(cursor) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	nearest := r.checkpoints.latest(func(c checkpoint) bool { return past(c.cursor) })
	r.checkpoints.focus = nearest.at
	if c.Engine != nil && !past(*c) && c.Now() >= nearest.at {
		return false
	}
	*c = nearest.clone()
	return true
}

// replay advances c until nothing remains, but never beyond limit. It leaves a checkpoint
// each time that the distance has shrunk to a quarter, so that stepping back is cheap.
func (r *Run) replay(c *cursor, limit Cycle, remaining func() int64, sink Sink) {
	count := func(record *Record) {
		c.next = record.Seq + 1
		if sink != nil {
			sink(record)
		}
	}
	for mark := remaining(); remaining() > 0 && c.Now() < limit; {
		if left := remaining(); 4*left <= mark && left >= int64(leastSpacing) {
			mark = left
			r.mu.Lock()
			r.checkpoints.keep(*c)
			r.mu.Unlock()
		}
		if c.Advance(min(c.Now()+replayStep, limit), count) != nil && (remaining() <= 0 || !r.nextStretch(c)) {
			return
		}
	}
}
