package capture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim/recording"
)

// Tape takes all that a program runs, in order, and keeps the part that a job asks for.
type Tape struct {
	// Header may be changed until the first call is timed or, for a whole run, until Close.
	Header recording.Header

	job       *Job
	calls     *calls  // one of these
	spread    *spread // two is set
	footprint *footprint
	packer    packer
	huge      []recording.Range
	notes     []string

	ran, timed int64
	windows    []*window // not yet written
	writer     *recording.Writer
	wasTimed   []bool // for each block that the writer has
	outcome    Outcome
}

type window struct {
	touched       []recording.Touch
	huge          []recording.Range
	leadIn, timed path
}

const (
	unlimited     = math.MaxInt64
	longestLeadIn = 2_000_000 // instructions
	// LeadInWords is about as many words of records as a lead-in has.
	LeadInWords = longestLeadIn / 2
)

// NewTape starts a tape. Nothing is written to the job's file until there is something to time, so a
// tape of a whole run, or on which Calls is 0, may be dropped for a new one.
func NewTape(job *Job, header recording.Header) *Tape {
	header.Function = job.Function
	t := &Tape{Header: header, job: job, footprint: newFootprint(), packer: newPacker()}
	if job.Function != "" {
		t.calls = newCalls(t)
	} else {
		t.spread = newSpread(t)
	}
	return t
}

// Define adds a block that is about to run, and returns the head of its records. The tape keeps the block.
func (t *Tape) Define(b *recording.Block) Head {
	t.packer.define(b)
	return headOf(t.footprint.define(b), len(b.Instructions), b.Words())
}

// Ran takes the next records. It is quickest with some thousands at a time.
func (t *Tape) Ran(records []uint64) {
	if t.calls != nil {
		t.calls.ran(records)
	} else {
		t.spread.ran(records)
	}
	t.job.Progress.Ran.Store(t.ran)
	t.job.Progress.Timed.Store(t.timed)
}

// RanElsewhere is Ran for a thread that is not in the call being timed, if there is one.
func (t *Tape) RanElsewhere(records []uint64) {
	if t.calls == nil || !t.calls.timing {
		t.Ran(records)
	} else {
		t.footprint.add(records, unlimited)
	}
}

// Passed is Ran for a stretch that no path will have: one within a Gap, or more than LeadInWords before the
// next call. Only its lines are kept, so records that touch no fresh one may be left out, and counted as others.
func (t *Tape) Passed(records []uint64, others int64) {
	for t.calls != nil && len(t.calls.queue) > 0 {
		t.calls.retire(unlimited)
	}
	_, n := t.footprint.add(records, unlimited)
	t.ran += n + others
	t.job.Progress.Ran.Store(t.ran)
}

// KernelUsed takes memory that a system call read or wrote.
func (t *Tape) KernelUsed(address, size uint64, written bool) {
	id := kernelReadID
	if written {
		id = kernelWriteID
	}
	t.RanElsewhere([]uint64{uint64(headOf(id, 0, 2)), address, size})
}

// Huge says which memory now lies in 2 MiB pages. A window gets all that was said while it was the latest.
func (t *Tape) Huge(ranges []recording.Range) {
	t.huge = ranges
	if len(t.windows) > 0 {
		w := t.windows[len(t.windows)-1]
		w.huge = union(slices.Concat(w.huge, ranges))
	}
}

// union sorts ranges, and joins those that meet.
func union(ranges []recording.Range) (joined []recording.Range) {
	slices.SortFunc(ranges, func(a, b recording.Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && r.From <= joined[last].To {
			joined[last].To = max(joined[last].To, r.To)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// Note adds a sentence about what the recording leaves out, unless it has that one.
func (t *Tape) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}

// Done reports whether the tape wants no more.
func (t *Tape) Done() bool {
	return t.calls != nil && t.calls.done() || t.writer != nil && t.writer.Err() != nil
}

func (t *Tape) startWindow(touched []recording.Touch) *window {
	w := &window{touched: touched, huge: t.huge}
	t.windows = append(t.windows, w)
	return w
}

// write moves the windows to the file.
func (t *Tape) write() {
	for _, w := range t.windows {
		if len(w.timed) == 0 {
			continue
		}
		if t.writer == nil {
			t.writer = recording.NewWriter(t.job.Out, t.Header)
		}
		for _, b := range t.packer.filed[len(t.wasTimed):] {
			t.writer.Define(b)
			t.wasTimed = append(t.wasTimed, false)
		}
		if t.writer.StartWindow(w.touched, w.huge); t.writer.Err() == nil {
			t.outcome.Windows++
		}
		for _, piece := range w.leadIn {
			t.writer.Add(piece)
		}
		t.writer.StartTiming()
		for _, piece := range w.timed {
			if t.writer.Err() == nil {
				t.outcome.Timed += int64(piece.Instructions)
			}
			t.writer.Add(piece)
			for _, id := range piece.Blocks {
				t.wasTimed[id] = true
			}
		}
	}
	t.windows = nil
}

func (t *Tape) timedCode() (code []recording.Range) {
	for id, timed := range t.wasTimed {
		if b := t.packer.filed[id]; timed {
			code = append(code, recording.Range{From: b.Address, To: b.End()})
		}
	}
	return union(code)
}

// Close ends the recording. Whole says whether the tape was fed for as long as it wanted, or
// to the program's end. Name is asked what the timed code is called. If nothing was timed, nothing
// is written, and the error is an Empty.
func (t *Tape) Close(whole bool, name func(code []recording.Range) recording.Names) (Outcome, error) {
	t.job.Progress.Done.Store(true)
	var ran int64
	if t.calls != nil {
		ran = t.calls.close()
	} else {
		ran = t.spread.close()
	}
	if !whole {
		ran = 0
	}
	if t.write(); t.writer == nil {
		return Outcome{Notes: t.notes}, Empty{t.job.Options, t.Calls()}
	}
	t.writer.Name(name(t.timedCode()))
	t.outcome.Notes = t.notes
	return t.outcome, t.writer.Close(recording.Ending{Ran: ran, Notes: t.notes})
}
