package merge

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/dataflow"
)

// liveBefore returns the registers that may be read from a node on; nil if that is not known.
func (s *source) liveBefore(n *node) dataflow.Set {
	block := s.BlockAt(n.statement)
	if live, known := s.liveAt[n]; known || block == nil {
		return live
	}
	l := s.live[block.Function]
	if l == nil {
		l = s.analyser.Liveness(block.Function)
		s.live[block.Function] = l
	}
	step := l.StepOf(n.statement)
	if step < 0 {
		return nil
	}
	// Within one function, any register that the file names may be live at a call or a return,
	// for compilers keep values in temporaries that they know a callee to leave alone. That
	// leaves a large program none to spare, so here the question is followed across functions.
	live := slices.Clone(l.Before(step))
	for _, r := range s.analyser.Scratch() {
		if unit := s.ISA.Registers[r].Units[0]; s.manner.Compiled && live.Has(unit) && !s.mayRead(n, unit) {
			live.Remove(unit)
		}
	}
	s.liveAt[n] = live
	return live
}

// mayRead searches the whole of a compiled program for a read of a temporary's present value. A
// return may go to the end of any call, or end the program.
func (s *source) mayRead(from *node, unit isa.RegUnit) bool {
	c, f := s.analyser.Convention, s.BlockAt(from.statement).Function
	search := search{source: s, unit: unit, seen: map[*node]bool{}, isArgument: dataflow.NewSet(s.ISA, slices.Concat(c.Arguments, c.Extras)...).Has(unit)}
	if search.finds(from) {
		return true
	}
	if search.returns == nil {
		return false
	}
	// A built-in function may read any argument, but no caller keeps one in a register that its
	// callee writes.
	inside := func(n *node) bool { return n.syntax != nil && s.BlockAt(n.statement).Function == f }
	if !slices.ContainsFunc(search.returns, func(n *node) bool { return !inside(n) }) &&
		slices.ContainsFunc(s.nodes, func(n *node) bool { return slices.Contains(n.writes, unit) && inside(n) }) {
		search.isArgument = false
	}
	return dataflow.NewSet(s.ISA, c.Results...).Has(unit) || search.finds(s.returnSites...)
}

// search looks for a read of a register that no write comes before.
type search struct {
	*source
	unit       isa.RegUnit
	isArgument bool
	seen       map[*node]bool
	returns    []*node // where it stopped
}

func (s *search) finds(starts ...*node) bool {
	const mostNodes = 4096
	return slices.ContainsFunc(starts, func(n *node) bool {
		if n == nil || s.seen[n] || n.isBuiltIn() && !s.isArgument {
			return false
		}
		s.seen[n] = true
		for _, step := range withSlot(n) {
			if slices.Contains(step.reads, s.unit) || step.syntax == nil || s.ISA.IsSystemCall(step.syntax.Mnemonic) || len(s.seen) > mostNodes {
				return true
			}
			if slices.Contains(step.writes, s.unit) {
				return false
			}
		}
		switch n.flow {
		case isa.Return:
			s.returns = append(s.returns, n)
			return false
		case isa.Jump, isa.Call:
			return n.target == nil || s.finds(n.target)
		}
		return s.finds(n.next, n.target)
	})
}
