package schedule

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
)

// count is how a loop counts its trips: it steps a register until that reaches a bound.
type count struct {
	*unrolling
	induction
	compare int  // the node that compares them, if that is not the branch or the update; else -1
	ordered bool // it goes on while short of the bound, rather than while unequal
	test    isa.Congruence
}

// side is one of the two things that a loop's test compares.
type side struct {
	reg      isa.Reg // 0 for a constant
	spelling string
	constant int64
}

// findCount returns nil, and why, if it cannot be told when a multiple of the copies is left.
func (u *unrolling) findCount() (*count, string) {
	if bits.OnesCount(uint(u.times)) != 1 {
		return nil, "the factor is not a power of two"
	}
	if len(u.slot) > 0 && u.slot[0].Syntax.Mnemonic != "nop" {
		return nil, "its delay slot is already filled"
	}
	for _, update := range u.inductions(u.graph) {
		c := &count{unrolling: u, induction: update, compare: -1}
		if counter, bound, ok := c.readTest(); ok {
			return c.withGuard(counter, bound)
		}
	}
	return nil, "it does not count up or down to a fixed bound"
}

// readTest reports whether the branch tests this induction register, once updated, against a bound.
func (c *count) readTest() (counter, bound side, ok bool) {
	tester := len(c.body)
	_, relation := c.ISA.Inverted(c.branch.Syntax.Mnemonic)
	sides := c.sidesOf(c.branch)
	if len(sides) == 0 { // it tests flags
		setters := c.producers(tester)
		if len(setters) != 1 {
			return counter, bound, false
		}
		tester, sides = setters[0], c.sidesOf(c.body[setters[0]])
		switch {
		case tester == c.node && relation == isa.Unequal:
			sides = sides[:1]
		case c.ISA.Compares(c.body[tester].Code[0].Instruction):
			c.compare = tester
		default:
			return counter, bound, false
		}
	}
	if slices.ContainsFunc(sides, func(s side) bool { return s.reg == isa.InMemory }) {
		return counter, bound, false
	}
	sides = append(sides, side{})
	counter, bound = sides[0], sides[1]
	rising := relation == isa.Less
	if c.FamilyOf(bound.reg) == c.FamilyOf(c.reg) {
		counter, bound, rising = bound, counter, !rising
	}
	c.ordered = relation == isa.Less || relation == isa.Greater
	fixed := !slices.ContainsFunc(c.graph.Nodes, func(n Node) bool { return n.Writes.Has(c.UnitsOf(bound.reg)...) })
	width := c.ISA.Registers[counter.reg].Bits
	// Stepping past the bound, or wrapping short of it, would end the loop between two tests.
	lands := rising == (c.step > 0) && bits.OnesCount64(uint64(max(c.step, -c.step))) == 1 && width == c.ISA.Registers[c.reg].Bits && (!c.narrow || width < 64)
	return counter, bound, c.FamilyOf(counter.reg) == c.FamilyOf(c.reg) && tester >= c.node && fixed && width >= 32 &&
		(relation == isa.Unequal || c.ordered && lands)
}

// producers returns the nodes whose results a node reads.
func (c *count) producers(node int) (from []int) {
	for _, i := range c.graph.Nodes[node].In {
		if e := c.graph.Edges[i]; e.Kind == Data {
			from = append(from, e.From)
		}
	}
	return from
}

// sidesOf returns an item's operands, destination first and a branch's target left out. One
// that is neither a register nor a constant is InMemory.
func (c *count) sidesOf(it item) (sides []side) {
	operands := isa.DestinationFirst(it.Syntax)
	if it.Statement() == c.branch.Statement() {
		operands = operands[:len(operands)-1] // in AT&T's syntax it has no other
	}
	for _, operand := range operands {
		constant, isConstant := operand.Value.Constant()
		switch reg := c.ISA.Names[operand.Name]; {
		case operand.Kind == syntax.Immediate && isConstant:
			sides = append(sides, side{constant: constant})
		case operand.Kind != syntax.Word || reg == 0:
			sides = append(sides, side{reg: isa.InMemory})
		case c.ISA.Registers[reg].Constant:
			sides = append(sides, side{})
		default:
			sides = append(sides, side{reg: reg, spelling: it.Spelling(&operand)})
		}
	}
	return sides
}

// withGuard works out the test that a multiple of the copies is left.
func (c *count) withGuard(counter, bound side) (*count, string) {
	mask, live := int64(c.times)*(c.step&-c.step)-1, c.graph.stretch.liveIn
	scratch := c.Free(live)
	free := slices.IndexFunc(scratch, func(reg isa.Reg) bool { return c.ISA.Registers[reg].Class == isa.GeneralRegs })
	flagsLive := slices.ContainsFunc(slices.Collect(live.Units()), func(unit isa.RegUnit) bool {
		return c.ISA.Registers[c.Family(unit)].Class == isa.FlagRegs
	})
	switch {
	case mask > isa.MaxStep:
		return nil, "its step is too large"
	case free < 0 || flagsLive && len(c.sidesOf(c.branch)) == 0:
		return nil, "no register is free to test the count in"
	}
	name := strings.TrimLeft(counter.spelling, "%$")
	c.test = isa.Congruence{
		Register: counter.spelling, Bound: bound.spelling, Constant: bound.constant, Mask: mask,
		Scratch: strings.TrimSuffix(counter.spelling, name) + c.ISA.Respell(name, scratch[free]),
	}
	return c, ""
}

// guard goes to the unrolled loop if a multiple of its copies is left. A loop that starts
// past its bound still runs once, so that goes to the single copy.
func (c *count) guard(unrolled, single string) (texts []string) {
	if c.ordered && c.compare >= 0 {
		texts = append(texts, c.body[c.compare].Text)
	}
	if c.ordered {
		texts = c.delayed(append(texts, c.retargeted(single, true))...)
	}
	c.test.Label = unrolled
	return append(texts, c.delayed(c.ISA.Test(c.test, c.branch.Syntax.Syntax)...)...)
}

// copies writes the unrolled body. Updates that only addresses and the test depend on are
// made once, in the last copy, and so is the comparison.
func (c *count) copies() []string {
	copies := make([][]item, c.times)
	for k := range copies {
		copies[k] = slices.Clone(c.body)
		if k < c.times-1 && c.compare >= 0 && c.onlyForBranch(c.compare, c.graph.Nodes[c.compare].Writes) {
			copies[k][c.compare] = item{}
		}
	}
	for _, update := range c.inductions(c.graph) {
		if folded, ok := c.fold(copies, update); ok {
			copies = folded
		}
	}
	return texts(slices.DeleteFunc(slices.Concat(copies...), func(it item) bool { return it.Code == nil }))
}

// onlyForBranch reports whether nothing but the branch, in this trip or later, can read what a
// node leaves in some units.
func (c *count) onlyForBranch(node int, units dataflow.Set) bool {
	list := slices.Collect(units.Units())
	block := c.Live(c.region.Function).Blocks[c.graph.stretch.block.Index]
	return !block.Out.Has(list...) && !slices.ContainsFunc(c.graph.Nodes[node+1:len(c.body)], func(n Node) bool { return n.Reads.Has(list...) })
}

func (c *count) fold(copies [][]item, update induction) (folded [][]item, ok bool) {
	flags := slices.Clone(c.graph.Nodes[update.node].Writes)
	flags.Remove(c.UnitsOf(update.reg)...)
	text, ok := c.ISA.WithStepTimes(c.body[update.node].Syntax, int64(c.times))
	whole, understood := c.respelt(c.body[update.node], text)
	if !ok || !understood || len(whole.Code) != 1 || !c.onlyForBranch(update.node, flags) {
		return nil, false
	}
	for k, items := range copies {
		items, last := slices.Clone(items), k == len(copies)-1
		for i, it := range items {
			steps := int64(k) // that the register is now short of
			if i > update.node {
				steps = (steps + 1) % int64(c.times)
			}
			switch {
			case i == update.node && last:
				items[i] = whole
			case i == update.node:
				items[i] = item{}
			case it.Code != nil && c.graph.Nodes[i].Reads.Has(c.UnitsOf(update.reg)...) && !(last && i > update.node):
				if items[i], ok = c.compensated(it, update, steps*update.step); !ok {
					return nil, false
				}
			}
		}
		folded = append(folded, items)
	}
	return folded, true
}
