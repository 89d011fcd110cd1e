package explain

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
)

// advice says how to break a loop-carried chain, where its pattern leaves no doubt.
func (a *Analysis) advice(limit Limit) string {
	if !isChain(limit) {
		return ""
	}
	for _, edge := range limit.Chain {
		in := a.Info.Code[edge.To]
		if read, ok := a.readOf(edge); ok && machines.ArchOf(in.Syntax.Syntax).UpperLanes.Has(in.Instruction, read) {
			return fmt.Sprintf("a false dependency: %s only keeps the upper lanes of %s, so xor that with itself first", in.Place(), a.Info.Things[edge.On].Name)
		}
	}
	if a.isReduction(limit.Chain) {
		return "a reduction: keep more accumulators, and add them up after the loop"
	}
	return ""
}

// isReduction reports whether a chain only adds to a sum that nothing else in the loop reads.
func (a *Analysis) isReduction(c []Dependence) bool {
	on := make([]bool, len(a.Info.Code))
	for _, edge := range c {
		in := a.Info.Code[edge.To]
		if read, ok := a.readOf(edge); !ok || !machines.ArchOf(in.Syntax.Syntax).Addends.Has(in.Instruction, read) {
			return false
		}
		on[edge.To] = true
	}
	return !slices.ContainsFunc(a.edges, func(d Dependence) bool { return on[d.From] && !on[d.To] })
}

// readOf returns the operand by which a dependence enters its consumer, if there is just one.
func (a *Analysis) readOf(edge Dependence) (read isa.Access, ok bool) {
	found := 0
	for _, candidate := range a.Info.Code[edge.To].Reads {
		if writes(a.Info.Code[edge.From], candidate) {
			read, found = candidate, found+1
		}
	}
	return read, found == 1 && !read.Address
}
