package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Chains links each read to the writes that reach it, in static single assignment form, so
// that its size stays linear however many writes meet.
//
// Every unit that is live into a block starts with a meeting there, of what each predecessor
// leaves in it. A meeting of only one value, besides itself, is replaced by that value, until
// none is (Aycock and Horspool, "Simple Generation of Static Single-Assignment Form"). Those
// left are the phi nodes, one for each register with such units.
type Chains struct {
	*Liveness
	Reads  [][]*Use   // by step: its Reads, then those that the convention adds
	Writes [][]*Value // by step: its Writes, then what a callee or the system leaves
	Phis   [][]*Value // by block
}

// Source is where a value comes from.
type Source uint8

const (
	Written Source = iota
	OnEntry        // it was there when the function began
	Phi            // it is one of several, depending on the path
	Left           // by a callee or the system
)

func (s Source) String() string { return [...]string{"write", "entry", "phi", "call"}[s] }

// Value is one definition of a register.
type Value struct {
	Source Source
	isa.Access
	Step   int      // of the write; the first of its block for OnEntry and Phi
	Merged []*Value // those that meet in a phi; or the older ones of which a write keeps part
	Uses   []*Use   // that read it directly, not through MergedInto
	Dead   bool     // nothing can read it
	// MergedInto is the values that have this one among their Merged.
	MergedInto []*Value
}

// Use is one read of a register.
type Use struct {
	isa.Access
	Step    int
	Values  []*Value // more than one if the register was written in parts
	Last    bool     // nothing reads this value afterwards
	Assumed bool     // the convention lets a callee, the caller or the system read it
}

// DeadWrites returns a step's dead writes that are worth pointing out: those of registers that it
// names, or the flags of a comparison that nothing tests.
func (c *Chains) DeadWrites(step int) (dead []*Value) {
	useless := !slices.ContainsFunc(c.Writes[step], func(v *Value) bool { return !v.Dead || v.Span.To > v.Span.From })
	for _, v := range c.Writes[step] {
		if v.Dead && (v.Span.To > v.Span.From || useless && !c.Steps[step].Has(isa.MayStore|isa.SideEffects)) {
			dead = append(dead, v)
		}
	}
	return dead
}

// Definitions returns the values that reach a use, looking through phi nodes.
func (u *Use) Definitions() []*Value {
	values := closure(u.Values, func(v *Value) []*Value { return v.Merged })
	return slices.DeleteFunc(values, func(v *Value) bool { return v.Source == Phi })
}

// Reached returns the uses that a value reaches, looking through phi nodes.
func (v *Value) Reached() (uses []*Use) {
	for _, later := range closure([]*Value{v}, func(v *Value) []*Value { return v.MergedInto }) {
		uses = append(uses, later.Uses...)
	}
	slices.SortStableFunc(uses, func(a, b *Use) int { return a.Step - b.Step })
	return slices.Compact(uses)
}

func closure(from []*Value, next func(*Value) []*Value) (values []*Value) {
	seen := map[*Value]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen[v] {
			seen[v], values, queue = true, append(values, v), append(queue, next(v)...)
		}
	}
	slices.SortStableFunc(values, func(a, b *Value) int { return a.Step - b.Step })
	return values
}
