package schedule

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// An induction update adds a constant to a register that nothing else in the stretch writes.
// An access through that register can go to the update's other side if its offset makes up
// for the step:
//
//	fsd  f4, 0(x1)          addi x1, x1, -8
//	addi x1, x1, -8         fsd  f4, 8(x1)

// induction is such an update.
type induction struct {
	node   int
	reg    isa.Reg
	step   int64
	narrow bool // it works in 32 bits, so it may wrap where an address would not
}

func (s *scheduler) inductions(g *Graph) (found []induction) {
	nodes := g.Nodes
	for i, node := range nodes[:g.stretch.movable()] {
		code := node.group.code()
		if len(code) != 1 || code[0].Instruction == nil || code[0].Has(isa.MayLoad|isa.MayStore) {
			continue
		}
		for _, sum := range s.isa.Sums(code[0].Instruction) {
			from, ok := steps(sum)
			if !ok || s.familyOf(from) != s.familyOf(sum.To) || sum.Constant == 0 || s.isFixed(from) {
				continue
			}
			writes := func(n Node) bool { return n.writes.Has(s.unitsOf(from)...) }
			if !slices.ContainsFunc(nodes[:i], writes) && !slices.ContainsFunc(nodes[i+1:], writes) {
				found = append(found, induction{i, sum.To, sum.Constant, sum.Narrow})
			}
		}
	}
	return found
}

// findCrossings gives each access the form that it would take across an update.
func (s *scheduler) findCrossings(g *Graph) {
	if g.stretch.tight {
		return
	}
	for _, update := range s.inductions(g) {
		for i := range g.stretch.movable() {
			node, change := &g.Nodes[i], update.step
			if i < update.node {
				change = -change
			}
			if len(node.group) > 1 || node.crossed != nil {
				continue
			}
			if crossed, ok := s.compensated(node.group[0], update, change); ok {
				node.crossed, node.update = &crossed, update.node
			}
		}
	}
}

// mayCross reports whether two nodes' sharing of a unit is only that of an access and its update.
func (s *scheduler) mayCross(g *Graph, a, b int, unit isa.RegUnit) bool {
	crosses := func(access, update int) bool {
		n := &g.Nodes[access]
		return n.crossed != nil && n.update == update && s.isa.Registers[s.analyser.Family(unit)].Class == isa.GeneralRegs && !n.writes.Has(unit)
	}
	return crosses(a, b) || crosses(b, a)
}

// compensated returns an access that touches what it would if the induction register held more
// by change. It reports false unless the register serves it only as an address.
func (s *scheduler) compensated(it item, update induction, change int64) (item, bool) {
	in, family := it.code[0], s.familyOf(update.reg)
	if len(it.code) != 1 || len(in.Memory) != 1 || in.Memory[0].Size == 0 || update.narrow {
		return it, false
	}
	m, uses, factor := in.Memory[0], 0, int64(0)
	for _, term := range []isa.Term{{Reg: m.Base, Scale: 1}, {Reg: m.Index, Scale: int64(max(1, m.Scale))}} {
		if term.Reg != 0 && s.familyOf(term.Reg) == family && s.isa.Registers[term.Reg].Bits == s.isa.Registers[update.reg].Bits {
			uses, factor = uses+1, factor+term.Scale
		}
	}
	for _, access := range slices.Concat(in.Reads, in.Writes) {
		if s.familyOf(access.Reg) == family {
			uses--
		}
	}
	if uses != 0 || factor == 0 {
		return it, false
	}
	if m.Displacement += factor * change; change == 0 {
		return it, true
	}
	text, ok := s.isa.WithOffset(s.parsed(it), m)
	if !ok {
		return it, false
	}
	moved, ok := s.respelt(it, text)
	return moved, ok && len(moved.code) == 1 && slices.Equal(moved.code[0].Memory, []isa.MemoryOperand{m})
}

// parsed is an item as it was written, where its code may be an expansion.
func (s *scheduler) parsed(it item) *syntax.Instruction {
	in, err := grammar.Instruction(s.p.File.Statements[it.statement()].Syntax, it.text)
	if err != nil {
		return &syntax.Instruction{}
	}
	return in
}

// respelt returns an item with another text, and whether that is understood.
func (s *scheduler) respelt(it item, text string) (item, bool) {
	code, err := s.p.Variant(it.code[0], text)
	return item{text: text, code: code, carried: it.carried, edited: true}, err == nil
}
