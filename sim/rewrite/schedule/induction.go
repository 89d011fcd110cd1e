package schedule

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/dataflow"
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
		for _, sum := range s.ISA.Sums(code[0].Instruction) {
			from, ok := dataflow.Stepped(sum)
			if !ok || s.FamilyOf(from) != s.FamilyOf(sum.To) || sum.Constant == 0 || s.isFixed(from) {
				continue
			}
			writes := func(n Node) bool { return n.Writes.Has(s.UnitsOf(from)...) }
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
		return n.crossed != nil && n.update == update && s.ISA.Registers[s.Family(unit)].Class == isa.GeneralRegs && !n.Writes.Has(unit)
	}
	return crosses(a, b) || crosses(b, a)
}

// compensated returns an access that touches what it would if the induction register held more
// by change. It reports false unless the register serves it only as an address.
func (s *scheduler) compensated(it item, update induction, change int64) (item, bool) {
	in, family := it.Code[0], s.FamilyOf(update.reg)
	if len(it.Code) != 1 || len(in.Memory) != 1 || in.Memory[0].Size == 0 || update.narrow {
		return it, false
	}
	m, uses, factor := in.Memory[0], 0, int64(0)
	for _, term := range []isa.Term{{Reg: m.Base, Scale: 1}, {Reg: m.Index, Scale: int64(max(1, m.Scale))}} {
		if term.Reg != 0 && s.FamilyOf(term.Reg) == family && s.ISA.Registers[term.Reg].Bits == s.ISA.Registers[update.reg].Bits {
			uses, factor = uses+1, factor+term.Scale
		}
	}
	for _, access := range slices.Concat(in.Reads, in.Writes) {
		if s.FamilyOf(access.Reg) == family {
			uses--
		}
	}
	if uses != 0 || factor == 0 {
		return it, false
	}
	if m.Displacement += factor * change; change == 0 {
		return it, true
	}
	text, ok := s.ISA.WithOffset(it.Syntax, m)
	if !ok {
		return it, false
	}
	moved, ok := s.respelt(it, text)
	return moved, ok && len(moved.Code) == 1 && slices.Equal(moved.Code[0].Memory, []isa.MemoryOperand{m})
}

// respelt returns an item with another text, and whether that is understood.
func (s *scheduler) respelt(it item, text string) (item, bool) {
	other, ok := s.Respelt(it.Item, text)
	return item{other, it.carried, true}, ok
}
