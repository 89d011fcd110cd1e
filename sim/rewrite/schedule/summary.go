package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim/words"
)

// Changed reports whether a region's text is other than it was.
func (r *Region) Changed() bool { return r.After != 0 }

// blocksListed is how many changed regions that are not loops a summary gives one by one.
const blocksListed = 4

// Summary words what changed, a line for each thing.
func (r *Result) Summary() (lines []string) {
	// After unrolling, line numbers are no longer the input's.
	numbered := !slices.ContainsFunc(r.Regions, func(region *Region) bool { return region.Unrolled > 0 })
	changed := slices.DeleteFunc(slices.Clone(r.Regions), func(region *Region) bool { return !region.Changed() })
	loops := slices.DeleteFunc(slices.Clone(changed), func(region *Region) bool { return !region.Loop })
	if blocks := len(changed) - len(loops); blocks > blocksListed || blocks > 0 && !numbered {
		rest := &Region{Name: words.Count(blocks, "block") + " outside loops, each run once"}
		for _, region := range changed {
			if !region.Loop {
				rest.Before, rest.After, rest.Plans = rest.Before+region.Before, rest.After+region.After, append(rest.Plans, region.Plans...)
			}
		}
		changed = append(loops, rest)
	}
	for _, region := range changed {
		lines = append(append(lines, region.headline()), region.changes(numbered)...)
	}
	if lines == nil {
		lines = append(lines, "No faster order was found, so nothing changed.")
	}
	if gains := r.PlainGains(); gains != nil {
		lines = append(append(lines, "If no access is volatile or atomic, --plain-memory would gain:"), gains...)
	}
	return append(lines, r.Notes...)
}

// PlainGains words what would be faster if accesses that cannot overlap could change places.
func (r *Result) PlainGains() (lines []string) {
	if r.Plain == nil {
		return nil
	}
	paces, saved := map[string]float64{}, 0.0
	for _, region := range r.Regions {
		if region.Loop {
			paces[region.Name] = region.After
		} else {
			saved -= region.Before - region.After
		}
	}
	for _, region := range r.Plain.Regions {
		pace, known := paces[region.Name]
		if !region.Loop {
			saved += region.Before - region.After
		} else if pace = cmp.Or(pace, region.Before); known && region.Changed() && region.After < pace*(1-leastGain) {
			lines = append(lines, fmt.Sprintf("  %s: %.2f → %.2f cycles/iteration", region.Name, pace, region.After))
		}
	}
	if saved > 0 {
		lines = append(lines, "  outside loops: "+words.Count(int(saved), "cycle")+" fewer")
	}
	return lines
}

func (r *Region) headline() string {
	switch {
	case r.Unrolled > 0:
		return fmt.Sprintf("%s, unrolled: %.2f → %.2f cycles/iteration (%.4g cycles for %d)", r.Name, r.Before, r.After, r.After*float64(r.Unrolled), r.Unrolled)
	case r.Loop:
		return fmt.Sprintf("%s: %.2f → %.2f cycles/iteration", r.Name, r.Before, r.After)
	}
	return fmt.Sprintf("%s: %.0f → %.0f cycles", r.Name, r.Before, r.After)
}

// renamesListed is how many renames a summary spells out.
const renamesListed = 6

func (r *Region) changes(numbered bool) (changes []string) {
	var offsets, filled []int
	var renames []string
	moved := 0
	for _, plan := range r.Plans {
		moved += plan.Moved()
		offsets = append(offsets, plan.Offsets...)
		if plan.Filled {
			filled = append(filled, plan.Nodes[plan.Order[plan.stretch.movable()-1]].Line)
		}
		for _, rename := range plan.Renames {
			renames = append(renames, rename.From+" to "+rename.To)
		}
	}
	from := func(lines []int) string {
		if !numbered {
			return ""
		}
		return " (" + r.Plans[0].stretch.groups[0][0].Code[0].File.NameLines(lines...) + ")"
	}
	if moved > 0 {
		changes = append(changes, "  moved "+words.Count(moved, "instruction"))
	}
	if len(renames) > renamesListed {
		renames = []string{words.Count(len(renames), "value")}
	}
	if renames != nil {
		changes = append(changes, "  renamed "+strings.Join(renames, ", "))
	}
	if offsets != nil {
		changes = append(changes, "  changed "+words.Count(len(offsets), "offset")+" to cross an induction update"+from(offsets))
	}
	if filled != nil {
		changes = append(changes, "  filled "+words.Count(len(filled), "delay slot")+from(filled))
	}
	return changes
}

// Moved counts the fewest nodes that must move to give the plan's order: all but its longest
// rising subsequence.
func (p *Plan) Moved() int {
	var tails []int
	for _, node := range p.Order {
		if at, _ := slices.BinarySearch(tails, node); at == len(tails) {
			tails = append(tails, node)
		} else {
			tails[at] = node
		}
	}
	return len(p.Order) - len(tails)
}
