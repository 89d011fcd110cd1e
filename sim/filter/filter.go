// Package filter selects records by expressions such as `op:v* and wait>3`.
//
// Every condition can answer two questions. Of a record, it says whether it holds. Of a scope
// (the records of one instruction, or of one interval, or both) it says that it holds for none,
// for all, or perhaps for some. The second answer lets a search skip intervals without
// replaying them; having all three values keeps it sound under `not`.
package filter

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/query"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// Filter is a compiled expression. It is safe for concurrent use. A nil Filter matches
// everything.
type Filter struct {
	text string
	root condition
}

// Compile binds an expression to a source's instructions, registers and units. A blank one
// gives a nil Filter. An error is a *syntax.Error on line 1 of "filter".
func Compile(expression string, info *sim.Info) (*Filter, error) {
	expression = syntax.Printable(expression)
	if strings.TrimSpace(expression) == "" {
		return nil, nil
	}
	tree, err := query.Parse(expression)
	if err == nil {
		c := compiler{info: info}
		root := c.alternatives(tree)
		if err = c.err; err == nil {
			return &Filter{text: expression, root: root}, nil
		}
	}
	return nil, (&syntax.File{Name: "filter", Lines: []string{expression}}).ErrorAt(1, 1, err)
}

// String returns the expression.
func (f *Filter) String() string {
	if f == nil {
		return ""
	}
	return f.text
}

// Match reports whether a record is selected.
func (f *Filter) Match(r *sim.Record) bool { return f == nil || f.root.holds(r) }

// MatchCode reports whether an instruction could be selected, going by its text alone.
func (f *Filter) MatchCode(slot int) bool {
	return f == nil || f.root.within(scope{slot: slot, squashed: some}) != none
}

// InProfile returns a MatchCode that also goes by what each instruction met in a profile.
func (f *Filter) InProfile(profile *sim.Profile) func(slot int) bool {
	return func(slot int) bool {
		return f == nil || f.root.within(scope{slot: slot, spot: profile.Spots[slot], squashed: some}) != none
	}
}

// MayMatch is false only if none of an interval's records is selected.
func (f *Filter) MayMatch(s *sim.Summary) bool {
	if s.First == s.Next || f == nil {
		return s.First != s.Next
	}
	if s.Squashed > 0 && f.root.within(scope{interval: s, slot: anySlot, squashed: every}) != none {
		return true
	}
	if !s.KnowsSlots() {
		return s.Instructions()+s.Unfinished > 0 && f.root.within(scope{interval: s, slot: anySlot}) != none
	}
	for slot := range s.Ran {
		if f.root.within(scope{interval: s, slot: slot}) != none {
			return true
		}
	}
	return false
}

// share is for how many of a scope's records a condition holds. `and` takes the least of two,
// and `or` the greatest.
type share uint8

const (
	none share = iota
	some       // or not known
	every
)

// possibly is some or none.
func possibly(may bool) share {
	if may {
		return some
	}
	return none
}

const anySlot = -1

// scope is a set of records.
type scope struct {
	interval *sim.Summary // nil for the whole run
	slot     int
	spot     *sim.Spot // that slot's totals, if they are known
	squashed share
}

// totalled reports whether the interval's waits are those of the scope's records. Summaries
// leave out the waits of squashed ones.
func (s scope) totalled() bool { return s.interval != nil && s.squashed == none }

type condition struct {
	holds  func(*sim.Record) bool
	within func(scope) share
}

func not(c condition) condition {
	return condition{
		holds:  func(r *sim.Record) bool { return !c.holds(r) },
		within: func(s scope) share { return every - c.within(s) },
	}
}

func anyOf(conditions []condition) condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return condition{
		holds: func(r *sim.Record) bool {
			return slices.ContainsFunc(conditions, func(c condition) bool { return c.holds(r) })
		},
		within: func(s scope) (most share) {
			for _, c := range conditions {
				most = max(most, c.within(s))
			}
			return most
		},
	}
}

func allOf(conditions []condition) condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return not(anyOf(each(conditions, not)))
}

func each[T any](items []T, compile func(T) condition) []condition {
	conditions := make([]condition, len(items))
	for i, item := range items {
		conditions[i] = compile(item)
	}
	return conditions
}
