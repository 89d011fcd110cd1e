package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/query"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// Term describes one kind of term, for help.
type Term struct {
	Key, Example, Meaning string
}

// key is a Term and how to compile one of its values, which is a name or a range.
type key struct {
	Term
	named  func(c *compiler, name string) (condition, *syntax.SpanError)
	ranged func(c *compiler, r span) condition
}

var keys = [...]key{
	{Term: Term{"stall", "stall:register", "waited for this cause, or for any"}, named: (*compiler).stall},
	{Term: Term{"hazard", "hazard:RAW", "waited on this textbook hazard"}, named: (*compiler).hazard},
	{Term: Term{"op", "op:v*", "has this mnemonic"}, named: (*compiler).mnemonic},
	{Term: Term{"reg", "reg:xmm1", "reads or writes any part of this register"}, named: (*compiler).register},
	{Term: Term{"writes", "writes:t0", "writes this register, or at this address"}, named: (*compiler).writes},
	{Term: Term{"unit", "unit:Port5", "ran on this unit, or waited for it"}, named: (*compiler).unit},
	{Term: Term{"line", "line:12", "is on this source line"}, ranged: (*compiler).line},
	{Term: Term{"file", "file:sort.c", "is in this source file"}, named: (*compiler).file},
	{Term: Term{"func", "func:main", "is in this function"}, named: (*compiler).function},
	{Term: Term{"level", "level:L2", "touched memory that this level had: L1, L2, L3 or memory"}, named: (*compiler).level},
	{Term: Term{"iter", "iter:3..5", "belongs to this iteration, from 0"}, ranged: (*compiler).iteration},
	{Term: Term{"seq", "seq:100..", "has this sequence number"}, ranged: (*compiler).seq},
	{Term: Term{"cycle", "cycle:16", "is in the machine during this cycle"}, ranged: (*compiler).cycle},
	{Term: Term{"wait", "wait>3", "waited this many cycles in all"}, ranged: (*compiler).wait},
}

// Terms lists the keys of the language.
func Terms() []Term {
	terms := make([]Term, len(keys))
	for i, k := range keys {
		terms[i] = k.Term
	}
	return terms
}

// compiler turns syntax into conditions, and keeps the first error.
type compiler struct {
	info *sim.Info
	err  error
}

func (c *compiler) alternatives(f *query.Any) condition {
	return anyOf(each(f.Alternatives, func(all *query.All) condition { return allOf(each(all.Factors, c.factor)) }))
}

func (c *compiler) factor(f *query.Factor) condition {
	switch {
	case f.Not != nil:
		return not(c.factor(f.Not))
	case f.Group != nil:
		return c.alternatives(f.Group)
	case f.Term.Value == nil:
		return c.word(f.Term.Key)
	}
	return c.term(f.Term)
}

// word compiles a word that stands alone: a keyword, or else text to look for.
func (c *compiler) word(w *query.Word) condition {
	switch strings.ToLower(w.Bare) {
	case "squashed":
		return squashed()
	case "mispredicted":
		return mispredicted()
	case "missed":
		return anyOf(each([]sim.Level{sim.L2, sim.L3, sim.DRAM}, servedBy))
	case "stalled":
		return c.wait(span{1, unbounded})
	}
	if hazard, err := c.hazard(w.Bare); err == nil {
		return hazard
	}
	return c.text(w.Text())
}

func (c *compiler) term(t *query.Term) condition {
	i := slices.IndexFunc(keys[:], func(k key) bool { return strings.EqualFold(k.Key, t.Key.Bare) })
	if i < 0 {
		var names []string
		for _, k := range keys {
			names = append(names, k.Key)
		}
		return c.fail(t.Key, unknown("key", t.Key.Text(), names))
	}
	compiled := anyOf(each(strings.Split(t.Value.Text(), ","), func(value string) condition {
		one, err := c.value(keys[i], t.Relation, value)
		if err != nil {
			return c.fail(t.Value, err)
		}
		return one
	}))
	if t.Relation == "!=" {
		return not(compiled)
	}
	return compiled
}

func (c *compiler) value(k key, relation, value string) (condition, *syntax.SpanError) {
	ordered := relation[0] == '<' || relation[0] == '>'
	if k.named != nil && !ordered && value != "" {
		return k.named(c, value)
	}
	if r, ok := parseSpan(relation, value); ok && k.ranged != nil {
		return k.ranged(c, r), nil
	}
	return condition{}, &syntax.SpanError{Message: fmt.Sprintf("%s cannot be %s%q", k.Key, strings.Trim(relation, ":=!"), value), Hint: "for example, " + k.Example}
}

// fail places an error at a word.
func (c *compiler) fail(w *query.Word, err *syntax.SpanError) condition {
	if c.err == nil {
		c.err = w.Fault(err.Message, err.Hint)
	}
	return condition{}
}

// unknown reports a misspelt name, with the nearest known one or, if they are few, with all.
func unknown(what, name string, known []string) *syntax.SpanError {
	const few = 24
	hint := syntax.Suggest(name, slices.Values(known))
	if hint == "" && len(known) > 0 && len(known) <= few {
		hint = "choose from " + strings.Join(known, ", ")
	}
	return &syntax.SpanError{Message: fmt.Sprintf("there is no %s %q", what, name), Hint: hint}
}
