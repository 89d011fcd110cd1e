// Package speculation is a real core's branch predictors: for directions, for indirect targets and
// for returns, with the target buffers that tell the front end where a branch is. They learn at once,
// and in program order.
package speculation

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/memory"
)

// Kind is how an instruction passes control on.
type Kind uint8

const (
	Conditional Kind = 1 << iota
	Always           // it is always taken
	Indirect
	Call
	Return
)

// Predictor is the state of them all.
type Predictor struct {
	history    history
	directions tage[bool]
	indirect   tage[uint64]
	returns    []uint64 // a ring
	depth      int
	near, far  memory.Tags
	sites      [1024]site // by hash
}

// site is an indirect branch. While it has had one target, the target buffer predicts it as quickly as a jump.
type site struct {
	pc, target uint64
	varied     bool
}

// New returns a predictor that has seen nothing.
func New(s *spec.Speculation) *Predictor {
	const targetWays = 8
	return &Predictor{
		history:    newHistory(max(1, s.History)),
		directions: newTAGE[bool](s.Entries, max(1024, s.Entries)),
		indirect:   newTAGE[uint64](s.Indirect, max(64, s.Targets)),
		returns:    make([]uint64, max(1, s.Returns)),
		near:       memory.NewTags(s.NearTargets, targetWays), far: memory.NewTags(s.Targets, targetWays),
	}
}

// Branch predicts a branch that ends before after and goes to next. If that is wrong, it returns the
// address that was guessed, or 0 for the target of a conditional branch that was not taken.
func (p *Predictor) Branch(pc, after, next uint64, kind Kind) (marks sim.Marks, guess uint64) {
	varied, taken := false, next != after || kind&Conditional == 0
	switch guess = next; {
	case kind&Conditional != 0:
		if p.directions.predict(pc, &p.history, taken) != taken {
			if guess = 0; taken {
				guess = after
			}
		}
	case kind&Return != 0:
		p.depth = (p.depth + len(p.returns) - 1) % len(p.returns)
		guess = p.returns[p.depth]
	case kind&Indirect != 0:
		guess, varied = p.indirect.predict(pc, &p.history, next), p.varies(pc, next)
	}
	if kind&Call != 0 {
		p.returns[p.depth], p.depth = after, (p.depth+1)%len(p.returns)
	}
	if taken {
		p.history.add(pc, next)
		if marks = p.findTarget(pc); varied && marks != sim.NewTarget {
			marks = sim.VariedTarget
		}
	}
	if guess != next {
		return sim.Mispredicted, guess
	}
	return marks, 0
}

func (p *Predictor) varies(pc, target uint64) bool {
	s := &p.sites[memory.Scatter(pc)%uint64(len(p.sites))]
	if s.pc != pc {
		*s = site{pc: pc, target: target}
	}
	s.varied = s.varied || s.target != target
	return s.varied
}

func (p *Predictor) findTarget(pc uint64) sim.Marks {
	switch {
	case !p.near.Exists() || p.near.Recall(pc):
		return 0
	case p.far.Exists() && p.far.Recall(pc):
		return sim.FarTarget
	}
	return sim.NewTarget
}
