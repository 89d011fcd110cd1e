package hazard

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

// A search walks backwards from one operand of a consumer. It enters a block again only with
// a different trail, so every path is covered without being walked.
//
// Wait states run out within some twenty instructions, but other rules can reach to the top
// of the file. To keep those near-linear, a long search leaves a memo for later ones with the
// same trail, and a consumer that is reported or mended stops them too.

// personalSteps bounds the searches that no memo can shorten: they may take so many steps in all
// for each instruction of the code. A few VALU instructions end one, so real code stays far below.
const personalSteps = 256

// breach is the worst path to a consumer under a rule. The zero value is none.
type breach struct {
	rule               *rule
	producer, consumer *node
	operand            *amdgpu.Operand  // the consumer's
	units              amdgpu.UnitRange // what it shares with the producer's
	needed, present    int
	waits              []amdgpu.Wait // that it lacks, under a rule with counters
}

func (b breach) shortfall() int { return b.needed - b.present }

// trail is what a search knows of the path behind it.
type trail struct {
	units    amdgpu.UnitRange // of the consumer's operand
	distance int16
	stage    uint8 // progress through a pattern of three instructions
	seen     uint8 // for the rule's own use
	probed   bool  // it has passed the searcher's probe
}

type verdict uint8

const (
	onward verdict = iota
	stop
)

// searcher is the state that searches share.
type searcher struct {
	current    search // kept here so that each need not be allocated
	probe      *node  // if set, only the paths through it count
	memos      map[memoKey]*memo
	longSearch int     // the length from which a search is worth remembering
	allowance  int     // the steps left to personal searches in this pass
	gaveUp     *node   // the consumer at which those ran out
	walks      int     // numbers them, for block.walk
	visits     []visit // of this walk
	todo       []int   // among those
}

// visit is the entry into a block from its end.
type visit struct {
	block  *block
	parent int // the visit that led to it, or -1
	trail
}

type search struct {
	*graph
	rule     *rule
	consumer *node
	operand  *amdgpu.Operand
	worst    breach
	memo     *memo // the last looked up
}

func (g *graph) worst(r *rule, n *node) breach {
	b := r.find(g, r, n)
	b.rule, b.consumer = r, n
	return b
}

// backwards searches from each of the operands that a rule names.
func (g *graph) backwards(r *rule, n *node) breach {
	s := &g.current
	*s = search{graph: g, rule: r, consumer: n}
	if r.consumer.operands == nil {
		s.walk(trail{units: everything})
		return s.worst
	}
	for i := range n.Operands {
		if s.operand = &n.Operands[i]; r.consumer.operands(n.op, s.operand) && r.mayMeet(s.operand.Units) {
			s.walk(trail{units: s.operand.Units})
		}
	}
	return s.worst
}

func (s *search) walk(start trail) {
	start.probed = s.probe == nil
	s.walks++
	s.visits, s.todo = s.visits[:0], s.todo[:0]
	at, steps := -1, s.cross(s.consumer.block, s.consumer.prev, start, -1)
	for len(s.todo) > 0 && !s.settled() {
		at, s.todo = s.todo[len(s.todo)-1], s.todo[:len(s.todo)-1]
		if v := s.visits[at]; !s.recall(v) {
			steps += s.cross(v.block, v.block.last, v.trail, at)
		}
	}
	if steps > s.longSearch && s.rule.clock != waitStates && !s.rule.personal {
		s.remember(start, at)
	}
}

// settled reports whether a breach has been found, of a rule under which all are alike.
func (s *search) settled() bool { return s.rule.clock == nil && s.worst.needed > 0 }

// cross follows a trail from a node to the top of its block, and returns the steps taken.
func (s *search) cross(b *block, n *node, t trail, from int) (steps int) {
	for ; n != nil; n = n.prev {
		if steps++; s.rule.personal && s.exhausted() {
			return steps
		}
		if n.clean != nil && n.clean.covers(s, t) || s.rule.step(s, &t, n) == stop || s.settled() {
			return steps
		}
	}
	for _, source := range b.Preds {
		pred := s.blocks[source.Index]
		if pred.walk != s.walks {
			pred.walk, pred.trails = s.walks, pred.trails[:0]
		}
		if !slices.Contains(pred.trails, t) {
			pred.trails, s.todo = append(pred.trails, t), append(s.todo, len(s.visits))
			s.visits = append(s.visits, visit{pred, from, t})
		}
	}
	return steps
}

// exhausted takes a step from the allowance, and reports whether there was none.
func (s *search) exhausted() bool {
	if s.allowance--; s.allowance < 0 && s.gaveUp == nil {
		s.gaveUp = s.consumer
	}
	return s.allowance < 0
}

// step is the ordinary way past an instruction: it may be the producer, end the hazard, or
// add to the distance. Overwriting the register does not end it, under most rules.
func (s *search) step(t *trail, n *node) verdict {
	r := s.rule
	if n.produces&r.bit != 0 && (r.via == nil || t.stage > 0) {
		s.meet(t, n)
	}
	if r.ends != nil && r.ends(n.op) && n.states > 0 || r.clock == nil && n.reported&r.bit != 0 {
		return stop
	}
	if r.superseded && n.produces&r.bit != 0 {
		if t.units = without(t.units, n.Operands[0].Units); t.units.From >= t.units.To {
			return stop
		}
	}
	if r.via != nil && r.via(n.op) {
		t.stage = 1
	}
	if r.clock == nil {
		return onward
	}
	t.probed = t.probed || n == s.probe
	if t.distance += int16(r.clock.ticks(n)); int(t.distance) >= r.distance {
		return stop
	}
	return onward
}

// without takes some units off either end of a range. It leaves those in the middle.
func without(units, taken amdgpu.UnitRange) amdgpu.UnitRange {
	switch {
	case !units.Overlaps(taken):
	case taken.From <= units.From:
		units.From = taken.To
	case taken.To >= units.To:
		units.To = taken.From
	}
	return units
}

func (s *search) meet(t *trail, n *node) {
	p := pair{target: s.gpu.Target, producer: n.op, consumer: s.consumer.op, taken: s.operand}
	if s.rule.producer.operands == nil {
		s.weigh(t, n, p, amdgpu.UnitRange{})
		return
	}
	for i := range n.Operands {
		if p.given = &n.Operands[i]; p.given.Units.Overlaps(t.units) && s.rule.producer.operands(n.op, p.given) {
			s.weigh(t, n, p, p.given.Units.Intersect(t.units))
		}
	}
}

func (s *search) weigh(t *trail, n *node, p pair, units amdgpu.UnitRange) {
	needed := max(1, s.rule.distance)
	if s.rule.varies != nil {
		needed = s.rule.varies(p)
	}
	if t.probed && needed-int(t.distance) > s.worst.shortfall() {
		s.worst = breach{producer: n, operand: s.operand, units: units, needed: needed, present: int(t.distance)}
	}
}
