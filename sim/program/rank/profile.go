package rank

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/sim/program"
)

// hotRegions lists, hottest first, the loops of some functions that have a fair share of the samples, and
// those functions that have one but no loop. If none has, it gives the one that has most, or else nil.
func hotRegions(p *program.Program, functions []*program.Function) (hot []*program.Region) {
	if !p.Profiled {
		return nil
	}
	asked := map[*program.Function]bool{}
	for _, f := range functions {
		if asked[f] = true; f.Loops == nil {
			hot = append(hot, p.From(f.Blocks[0]))
		}
	}
	hot = slices.DeleteFunc(append(hot, p.Loops()...), func(r *program.Region) bool { return !asked[r.Function] || r.Percent == 0 })
	if len(hot) == 0 {
		return nil
	}
	slices.SortStableFunc(hot, bySamples(p))
	first := hot[0]
	return slices.DeleteFunc(hot, func(r *program.Region) bool { return r != first && r.Percent < hotPercent })
}

// bySamples puts the hotter region first. Where shares are each function's own, they cannot be
// compared, but perf lists the hottest function first.
func bySamples(p *program.Program) func(a, b *program.Region) int {
	local := SharesAreLocal(p)
	return func(a, b *program.Region) int {
		if local && a.Function != b.Function && a.Percent > 0 && b.Percent > 0 {
			return a.Function.Blocks[0].First - b.Function.Blocks[0].First
		}
		return cmp.Compare(b.Percent, a.Percent)
	}
}

// SharesAreLocal reports whether a profile's percentages are of each function's samples, as those of
// perf annotate --stdio2 are, and not of them all.
func SharesAreLocal(p *program.Program) bool {
	const beyondRounding = 150
	var total float32
	for i := 0; p.Profiled && i < len(p.File.Statements); i++ {
		total += p.File.Statements[i].Percent
	}
	return total > beyondRounding
}
