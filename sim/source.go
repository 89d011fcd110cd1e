package sim

import "context"

// Source is what views read: a simulation (Run) or a trace. Its methods are safe for
// concurrent use, and what they return must not be changed. Records, SeqAt and Tables may
// have to replay, which takes a few milliseconds near the last request and longer far
// from it.
type Source interface {
	Info() *Info
	// Extend works through the source until it ends, needs input or is cancelled. It is
	// run in the background; meanwhile the other methods answer for the part that is known.
	Extend(ctx context.Context)
	Extent() Extent
	// Records returns up to n records, starting at from.
	Records(from Seq, n int) []Record
	// SeqAt returns the oldest record that has not ended before a cycle.
	SeqAt(cycle Cycle) Seq
	// Tables shows the machine's structures during a cycle. A trace has none.
	Tables(cycle Cycle) []Table
	// Intervals summarises the known part, in order and without gaps.
	Intervals() []*Summary
	// Total is all the intervals merged.
	Total() *Summary
}

// Extent is how much of a source is known.
type Extent struct {
	End      Cycle // the cycle after the last known
	Records  Seq
	Progress float64 // from 0 to 1; negative if the length is not known
	// Err is nil while the source can grow, and then ErrFinished, ErrNeedsInput, a
	// program's fault, or what is wrong with a trace.
	Err error
}
