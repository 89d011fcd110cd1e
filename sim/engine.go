package sim

import (
	"errors"
	"fmt"

	"github.com/pipescope/pipescope/sim/program"
)

// Engine simulates one kind of pipeline. It is deterministic, and keeps its mutable state
// apart from the machine and the program, so that a clone replays exactly.
type Engine interface {
	Info() *Info
	// Advance simulates every cycle before until, or to the end of the run if that is
	// sooner. It hands each record to sink, in order of Seq, in the first cycle by whose
	// end that record and all older ones have finished. Squashed records aside,
	// Begin never falls as Seq rises.
	//
	// It returns nil if there is more to do, ErrFinished at the end, ErrNeedsInput if it
	// can go on once the program has more to read, and otherwise the program's fault.
	// The records do not depend on how a run is cut into calls.
	Advance(until Cycle, sink Sink) error
	// Now is the first cycle not yet simulated.
	Now() Cycle
	// InFlight hands sink the records that have begun and that Advance has not handed over.
	InFlight(sink Sink)
	// Tables shows the machine's structures, and the stream's, during cycle Now()-1.
	Tables() []Table
	// Counters returns the totals so far, which the caller may keep.
	Counters() Counters
	// Clone returns an independent copy. Many are kept, so it holds only what is live.
	Clone() Engine
	// Footprint estimates the bytes that a clone takes.
	Footprint() int
}

// Periodic is an engine that can tell when a repeated region has come back to a state that
// it was in before.
type Periodic interface {
	// Fingerprint hashes all that decides the engine's future, relative to Now and to the
	// next instruction to fetch, whose Seq it also returns. While the stream lasts, equal
	// fingerprints at the same slot have the same future, shifted in time.
	Fingerprint() (hash uint64, next Seq)
}

// Restartable is an engine whose work on the code need not be done again for another stretch of a run.
type Restartable interface {
	Engine
	// Restart returns an empty engine at a cycle, for another stream of the same code. Its records
	// differ with that cycle, and with the stream's first Seq, only by being shifted.
	Restart(stream Stream, at Cycle) Engine
}

// Sink receives a record, which is only valid during the call.
type Sink func(*Record)

var (
	ErrFinished   = errors.New("the run has finished")
	ErrNeedsInput = errors.New("the program is waiting for input")
)

// InstructionError is how an engine refuses an instruction that its machine cannot run.
type InstructionError struct {
	Inst *program.Instruction
	Err  error
}

func (e *InstructionError) Error() string { return fmt.Sprintf("%s: %v", e.Inst.Place(), e.Err) }
func (e *InstructionError) Unwrap() error { return e.Err }

// Counters are the totals that cannot be read from records.
type Counters struct {
	// Overlapping counts of the cycles in which back-end pressure rose, as llvm-mca's
	// bottleneck analysis takes them. Reports give zeros unless DispatchStalls is positive.
	ResourcePressure, RegisterPressure, MemoryPressure int64
	DispatchStalls                                     int64
	// Occupancy is, by ThingID, the entries of a buffer in use, summed over cycles.
	Occupancy []int64
	// Events are named counts for reports, always in the same order: cache misses,
	// mispredictions.
	Events []Count
}

// Count is a named total.
type Count struct {
	Name  string
	Of    string // if set, Name begins with it, and reports put such counts together: "data cache"
	Value int64
}
