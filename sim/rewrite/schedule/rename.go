package schedule

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

// A web is a write and the reads of its value, through any instructions that update it in
// place. One that ends inside the stretch can live in any register that is dead and unused
// there, which removes its anti and output edges.
//
// Nothing here knows which operand of an instruction is which. Each way of replacing the
// register's name is decoded, and one is kept only if it reads and writes what was meant.

// Rename is a value moved to another register.
type Rename struct {
	From, To string

	node     int
	from, to isa.Reg // families
}

// findRenames gives a register of its own to each web that shares one, while any are free.
func (s *scheduler) findRenames(g *Graph) (renames []Rename) {
	if g.stretch.tight {
		return nil
	}
	busy := slices.Clone(g.stretch.liveIn)
	for _, node := range g.Nodes {
		busy.Union(node.Reads)
		busy.Union(node.Writes)
	}
	free := s.Free(busy)
	groups, liveAfter := slices.Clone(g.stretch.groups), g.liveAfter()
	for i := range g.stretch.movable() {
		for _, write := range groups[i][0].Last().Writes {
			class := s.ISA.Registers[write.Reg].Class
			at := slices.IndexFunc(free, func(reg isa.Reg) bool { return s.ISA.Registers[reg].Class == class })
			if at < 0 || s.ISA.Registers[write.Reg].Constant || s.isFixed(write.Reg) {
				continue
			}
			r := Rename{node: i, from: s.FamilyOf(write.Reg), to: s.FamilyOf(free[at])}
			if renamed, ok := s.rename(groups, liveAfter[:g.stretch.movable()], &r); ok && s.touches(renamed, r.from) {
				groups, renames, free = renamed, append(renames, r), slices.Delete(free, at, at+1)
				break
			}
		}
	}
	return renames
}

func (s *scheduler) touches(groups []group, family isa.Reg) bool {
	units := s.UnitsOf(family)
	return slices.ContainsFunc(groups, func(g group) bool {
		e := s.EffectOf(g.code()...)
		return e.Reads.Has(units...) || e.Writes.Has(units...)
	})
}

// renamed returns the stretch's groups with renames made, if they all still can be.
func (s *scheduler) renamed(g *Graph, renames []Rename) (groups []group, ok bool) {
	groups, ok = g.stretch.groups, true
	liveAfter := g.liveAfter()[:g.stretch.movable()]
	for i := 0; ok && i < len(renames); i++ {
		groups, ok = s.rename(groups, liveAfter, &renames[i])
	}
	return groups, ok
}

// rename follows one web. It reports false if that outlives the movable groups, mixes with
// another value, or passes through an instruction that cannot take the new register.
func (s *scheduler) rename(groups []group, liveAfter []dataflow.Set, r *Rename) ([]group, bool) {
	groups = slices.Clone(groups)
	var held []isa.RegUnit // the units that the web fills
	for at := r.node; at < len(liveAfter); at++ {
		reads, writes := s.unitsThrough(groups[at], r.from, held)
		continues, ok := false, true
		switch {
		case at == r.node:
			groups[at], ok = s.substitute(groups[at], r, reads == nil, true)
			held, continues, ok = writes, true, ok && writes != nil
		case !subset(reads, held), writes != nil && !subset(held, writes):
			return nil, false
		case reads == nil && writes == nil:
			continues = true
		default:
			old := groups[at]
			if groups[at], ok = s.substitute(old, r, true, false); ok {
				continues = writes == nil
			} else if groups[at], ok = s.substitute(old, r, true, true); ok { // it works in place
				held, continues = writes, true
			}
		}
		if !ok || !continues || !liveAfter[at].Has(held...) {
			return groups, ok
		}
	}
	return nil, false
}

// unitsThrough returns the units that a group needs and writes, through operands that are in
// a family or overlap the units held.
func (s *scheduler) unitsThrough(g group, family isa.Reg, held []isa.RegUnit) (reads, writes []isa.RegUnit) {
	e := s.EffectOf(g.code()...)
	concerned := dataflow.NewSet(s.ISA, family)
	concerned.Add(held...)
	for _, in := range g.code() {
		for _, access := range slices.Concat(in.Reads, in.Writes) {
			if concerned.Has(access.Units...) {
				concerned.Add(access.Units...)
			}
		}
	}
	e.Reads.Intersect(concerned)
	e.Writes.Intersect(concerned)
	return slices.Collect(e.Reads.Units()), slices.Collect(e.Writes.Units())
}

func subset(part, whole []isa.RegUnit) bool {
	return !slices.ContainsFunc(part, func(unit isa.RegUnit) bool { return !slices.Contains(whole, unit) })
}

// substitute renames the value that comes into a group, the one that it leaves, or both.
func (s *scheduler) substitute(g group, r *Rename, incoming, outgoing bool) (group, bool) {
	it := g[0]
	tokens := s.tokens(it, r.from)
	if len(g) > 1 || it.Any(func(in *program.Instruction) bool { return !s.ISA.Renamable(in.Instruction) }) {
		return nil, false
	}
	for chosen := uint(1); chosen < 1<<len(tokens); chosen++ {
		text := it.Text
		for i, token := range slices.Backward(tokens) {
			if chosen>>i&1 != 0 {
				text = text[:token.From] + s.ISA.Respell(text[token.From:token.To], r.to) + text[token.To:]
			}
		}
		if renamed, ok := s.respelt(it, text); ok && s.isRenaming(it.Code, renamed.Code, r, incoming, outgoing) {
			if token := tokens[bits.TrailingZeros(chosen)]; r.From == "" {
				r.From, r.To = it.Text[token.From:token.To], s.ISA.Respell(it.Text[token.From:token.To], r.to)
			}
			return group{renamed}, true
		}
	}
	return nil, false
}

// tokens finds where an item's text names a register of a family, in order.
func (s *scheduler) tokens(it item, family isa.Reg) (spans []syntax.Span) {
	add := func(word *syntax.Operand) {
		if word == nil || word.Kind != syntax.Word || s.FamilyOf(s.ISA.Names[word.Name]) != family {
			return
		}
		if at := strings.Index(strings.ToLower(it.Text[word.Span.From:word.Span.To]), word.Name); at >= 0 {
			spans = append(spans, syntax.Span{From: word.Span.From + at, To: word.Span.From + at + len(word.Name)})
		}
	}
	for _, operand := range it.Syntax.Operands {
		if add(&operand); operand.Address != nil {
			add(operand.Address.Base)
			add(operand.Address.Index)
		}
	}
	slices.SortFunc(spans, func(a, b syntax.Span) int { return a.From - b.From })
	return spans
}

// isRenaming checks that two decodings differ in just the registers meant.
func (s *scheduler) isRenaming(old, renamed []*program.Instruction, r *Rename, incoming, outgoing bool) bool {
	same := func(moves bool) func(a, b isa.Access) bool {
		return func(a, b isa.Access) bool {
			want := s.FamilyOf(a.Reg)
			if want == r.from && moves {
				want = r.to
			}
			return s.FamilyOf(b.Reg) == want && len(a.Units) == len(b.Units) && s.ISA.Registers[a.Reg].Bits == s.ISA.Registers[b.Reg].Bits
		}
	}
	return slices.EqualFunc(old, renamed, func(a, b *program.Instruction) bool {
		ok := a.Syntax.Mnemonic == b.Syntax.Mnemonic && slices.EqualFunc(a.Reads, b.Reads, same(incoming)) && slices.EqualFunc(a.Writes, b.Writes, same(outgoing))
		for _, write := range a.Writes {
			if s.FamilyOf(write.Reg) == r.from {
				ok = ok && (incoming == outgoing || s.Replaces(a, write))
				incoming = outgoing // a later part of an expansion reads this part's result
			}
		}
		return ok
	})
}
