// Package outcome works out what each instruction of a run meets in a real core's caches and
// predictors, and remembers it.
//
// Tags and predictor tables are large, and a checkpoint every few thousand cycles could not afford
// its own copy of what changes in them. But they depend on the path and the addresses alone. So there
// is one Oracle for a run, which goes through it once, and every copy of the engine reads the Log
// that this leaves. That also lets stretches of a run be timed side by side.
package outcome

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/memory"
	"github.com/pipescope/pipescope/sim/engine/unit/speculation"
)

// Oracle is the caches and predictors. For each instruction, Begin is called first, then Access or
// Prefetch for each of its accesses, and then End.
type Oracle struct {
	*memory.Hierarchy
	predictor *speculation.Predictor // nil if it is perfect
	microOps  memory.Tags
	outcome   sim.Outcome

	// The stretch of code being fetched: up to a line's end, a taken branch, or as much as an entry
	// of the micro-op cache holds.
	line    uint64
	left    int
	decoded sim.Marks
}

// entryMicroOps is how many micro-ops an entry of the micro-op cache holds. Most instructions are one.
const entryMicroOps = 8

// Figures is all of a core that its outcomes depend on.
type Figures struct {
	spec.Hierarchy
	spec.Speculation
	microOps int
}

// FiguresOf lets two cores be told to have the same outcomes. What only takes time is left out.
func FiguresOf(core *spec.Core) Figures {
	f := Figures{core.Hierarchy, core.Speculation, core.FrontEnd.CacheSize}
	f.L1D.Misses, f.L1D.SetGap, f.L2.Link, f.L3.Link, f.DRAM = 0, 0, spec.Link{}, spec.Link{}, spec.Link{}
	f.TLB.Latency, f.TLB.Walk, f.TLB.Walkers = 0, 0, 0
	f.Penalty, f.FarPenalty, f.NewPenalty, f.IndirectPenalty, f.ReturnPenalty, f.RunAhead = 0, 0, 0, 0, 0, 0
	return f
}

// NewOracle returns one that has seen nothing.
func NewOracle(f Figures) *Oracle {
	const ways = 8
	o := &Oracle{Hierarchy: memory.NewHierarchy(&f.Hierarchy), microOps: memory.NewTags(f.microOps/entryMicroOps, ways)}
	if f.Predicts() {
		o.predictor = speculation.New(&f.Speculation)
	}
	return o
}

// Begin fetches an instruction.
func (o *Oracle) Begin(pc uint64) {
	o.Fills, o.outcome.Code = o.Fills[:0], sim.NoLevel
	if o.left--; o.left >= 0 && pc/spec.LineBytes == o.line {
		o.outcome.Marks = o.decoded
		return
	}
	o.fetch(pc)
}

func (o *Oracle) fetch(pc uint64) {
	o.line, o.left, o.decoded, o.outcome.Marks = pc/spec.LineBytes, entryMicroOps-1, 0, 0
	if o.microOps.Exists() {
		if o.microOps.Recall(pc) {
			return
		}
		o.decoded, o.outcome.Marks = sim.Decoded, sim.Decoded
	}
	var walked bool
	if o.outcome.Code, walked = o.Fetch(pc); walked {
		o.outcome.Marks |= sim.MissedTLB
	}
}

// End returns the outcome of an instruction that ends before after, and is followed by the one at
// next. That is valid until the next Begin.
func (o *Oracle) End(pc, after, next uint64, kind speculation.Kind) *sim.Outcome {
	if o.outcome.Fills = o.Fills; kind != 0 || next != after {
		o.branch(pc, after, next, kind)
	}
	return &o.outcome
}

func (o *Oracle) branch(pc, after, next uint64, kind speculation.Kind) {
	if next != after {
		o.left = 0
	}
	switch {
	case o.predictor == nil:
	case kind == 0: // a signal has arrived
		o.outcome.Marks, o.outcome.Guess = o.outcome.Marks|sim.Mispredicted, after
	default:
		marks, guess := o.predictor.Branch(pc, after, next, kind)
		o.outcome.Marks, o.outcome.Guess = o.outcome.Marks|marks, guess
	}
}
