package hazard

import "math/big"

type memoKey struct {
	rule *rule
	trail
}

// memo is what long searches have learnt about one trail, entering blocks from their ends.
// Fixes only ever end hazards, so what was clean stays so.
type memo struct {
	memoKey
	clean   big.Int // by block: nothing is to be found
	reaches big.Int // by block: witness is
	witness breach
}

func (m *memo) covers(s *search, t trail) bool { return m.rule == s.rule && m.trail == t }

func (s *search) memoOf(t trail) *memo {
	if s.memo == nil || !s.memo.covers(s, t) {
		key := memoKey{s.rule, t}
		if s.memo = s.memos[key]; s.memo == nil {
			s.memo = &memo{memoKey: key}
			s.memos[key] = s.memo
		}
	}
	return s.memo
}

// recall reports whether the outcome of a visit is known, and takes it if so.
func (s *search) recall(v visit) bool {
	if len(s.memos) == 0 || s.rule.clock == waitStates {
		return false
	}
	m := s.memoOf(v.trail)
	if m.reaches.Bit(v.block.Index) == 1 {
		s.worst = m.witness
		s.worst.operand = s.operand
		return true
	}
	return m.clean.Bit(v.block.Index) == 1
}

// remember notes the outcome of a walk, which ended in a visit.
func (s *search) remember(start trail, last int) {
	if s.worst.shortfall() <= 0 {
		if before := s.consumer.prev; before != nil {
			before.clean = s.memoOf(start)
		}
		for _, v := range s.visits {
			m := s.memoOf(v.trail)
			m.clean.SetBit(&m.clean, v.block.Index, 1)
		}
		return
	}
	// The path stays open only as far as it lies behind the consumer in the text, where no
	// more fixes will come.
	for at := last; at >= 0 && s.settled() && s.visits[at].block.Index < s.consumer.block.Index; at = s.visits[at].parent {
		m := s.memoOf(s.visits[at].trail)
		if m.witness.producer != s.worst.producer {
			m.witness = s.worst
			m.reaches.SetInt64(0)
		}
		m.reaches.SetBit(&m.reaches, s.visits[at].block.Index, 1)
	}
}

// forget drops all memos, before a new pass over the code.
func (g *graph) forget() {
	g.memos, g.allowance = map[memoKey]*memo{}, 0
	for n := range g.nodes() {
		n.clean = nil
		g.allowance += personalSteps
	}
}
