// Package predictor guesses which way branches go, and where to.
//
// The dynamic predictors are one table of saturating counters, indexed by the branch's
// word address. A 1-bit predictor's counters jump between the extremes, and gshare mixes
// the latest outcomes into the index. All learn when a branch resolves, not when it is
// fetched. The btb predictor is the books' bare target buffer: it holds the direct branches
// and jumps that were taken the last time, with an entry for each instruction.
package predictor

import (
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/closeup"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

type scheme uint8

const (
	none scheme = iota
	notTaken
	taken
	backwardTaken
	perfect
	oneBit
	twoBit
	gshare
	btb
)

func schemeOf(name string) scheme {
	names := []string{"none", "not-taken", "taken", "backward-taken", "perfect", "1-bit", "2-bit", "gshare", "btb"}
	return scheme(slices.Index(names, name))
}

// The states of a counter.
const (
	stronglyNotTaken = iota
	weaklyNotTaken
	weaklyTaken
	stronglyTaken
)

// Branch is any transfer of control, as it is fetched.
type Branch struct {
	Address     uint64
	Slot        int32
	Conditional bool
	Direct      bool // the instruction holds its target

}

type Guess struct {
	Taken   bool
	Target  int32 // the slot that the target buffer gave, or Actual
	counter int32
}

// Actual is the Target of a guess that cannot have the wrong one.
const Actual = -1

// Predictor is a direction predictor and, if it has one, a target buffer.
type Predictor struct {
	spec     *spec.Prediction
	scheme   scheme
	counters []counter
	history  uint32
	targets  []target

	// What was last learnt, and when, for the tables.
	learntAt                sim.Cycle
	lastCounter, lastTarget int
	journal                 *journal // of one that has counters
}

type counter struct {
	state uint8
	slot  int32 // of the last branch to train it; -1 if none has
}

// target is an entry of the direct-mapped target buffer; from is -1 if it is empty.
type target struct{ from, to int32 }

// mostBuffered bounds the btb predictor, as branch.target_buffer is bounded.
const mostBuffered = 4096

// New returns a predictor that has learnt nothing, for code of some length.
func New(spec *spec.Prediction, slots int) Predictor {
	p := Predictor{spec: spec, scheme: schemeOf(spec.Predictor), learntAt: sim.Never}
	if p.scheme == btb {
		p.targets = slices.Repeat([]target{{from: -1}}, min(slots, mostBuffered))
		return p
	}
	if p.scheme >= oneBit {
		p.counters = slices.Repeat([]counter{{state: uint8(spec.Initial), slot: -1}}, spec.Entries)
		p.journal = &journal{}
	}
	if p.scheme != none && p.scheme != notTaken && p.scheme != perfect {
		p.targets = slices.Repeat([]target{{from: -1}}, spec.TargetBuffer)
	}
	return p
}

// Guesses reports whether the machine goes on past a branch, rather than waiting for it.
func (p *Predictor) Guesses() bool { return p.scheme != none }

// Predict guesses a branch, whose target may lie backward of it. Only the perfect predictor
// looks at the outcome. Without a target to go to, the guess is that it is not taken.
func (p *Predictor) Predict(b *Branch, backward, outcome bool) Guess {
	guess := Guess{Target: Actual}
	switch p.scheme {
	case none, notTaken:
		return guess
	case perfect:
		guess.Taken = outcome
		return guess
	case taken, btb:
		guess.Taken = true
	case backwardTaken:
		guess.Taken = backward || !b.Conditional
	default:
		guess.counter = int32((uint32(b.Address/4) ^ p.history) & uint32(len(p.counters)-1))
		guess.Taken = p.counters[guess.counter].state >= weaklyTaken || !b.Conditional
	}
	if len(p.targets) == 0 {
		guess.Taken = guess.Taken && b.Direct
	} else if entry := p.targets[p.targetIndex(b)]; entry.from == b.Slot {
		guess.Target = entry.to
	} else {
		guess.Taken = false
	}
	return guess
}

// Learn records that a branch, guessed earlier, was or was not taken to a slot.
func (p *Predictor) Learn(b *Branch, guess Guess, wasTaken bool, to int32, now sim.Cycle) {
	p.learntAt, p.lastCounter, p.lastTarget = now, -1, -1
	if p.scheme == btb && !(wasTaken && b.Direct) {
		p.targets[p.targetIndex(b)] = target{from: -1}
	} else if wasTaken && len(p.targets) > 0 {
		p.lastTarget = p.targetIndex(b)
		p.targets[p.lastTarget] = target{from: b.Slot, to: to}
	}
	if !b.Conditional || len(p.counters) == 0 {
		return
	}
	p.lastCounter = int(guess.counter)
	c := &p.counters[guess.counter]
	c.slot = b.Slot
	step, outcome := 1, uint32(1)
	if p.scheme == oneBit {
		step = stronglyTaken
	}
	if !wasTaken {
		step, outcome = -step, 0
	}
	was := c.state
	if c.state = uint8(min(max(int(was)+step, stronglyNotTaken), stronglyTaken)); p.journal != nil {
		p.journal.add(closeup.Move{Cycle: int64(now), Slot: b.Slot, Counter: guess.counter, From: was, To: c.state, Guessed: guess.Taken, Taken: wasTaken})
	}
	if p.scheme == gshare {
		p.history = (p.history<<1 | outcome) & (1<<p.spec.History - 1)
	}
}

func (p *Predictor) targetIndex(b *Branch) int { return int(b.Address / 4 % uint64(len(p.targets))) }

// CopyFrom makes p an independent copy of from but for its journal, reusing p's storage.
func (p *Predictor) CopyFrom(from *Predictor) {
	counters, targets := p.counters[:0], p.targets[:0]
	*p = *from
	p.journal = nil
	p.counters, p.targets = append(counters, from.counters...), append(targets, from.targets...)
}

// Footprint estimates the bytes that a copy takes.
func (p *Predictor) Footprint() int {
	return 8*(len(p.counters)+len(p.targets)) + p.journal.footprint()
}

// Fingerprint adds to a hash all that decides later guesses.
func (p *Predictor) Fingerprint(h *compact.Hash) {
	h.Add(int64(p.history), 0, 0)
	for _, c := range p.counters {
		h.Add(int64(c.state), 0, 0)
	}
	for _, t := range p.targets {
		h.Add(int64(t.from), int64(t.to), 0)
	}
}
