package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
)

// SoFar analyses as much as is known of a run that has a profile. It simulates nothing.
func SoFar(source sim.Source) *Analysis {
	// The extent comes first, so that a total is never taken for whole when it is not.
	ended := source.Extent().Err
	a := &Analysis{Partial: ended == nil, Info: source.Info(), Total: source.Total(), source: source}
	if !errors.Is(ended, sim.ErrFinished) {
		a.Stopped = ended
	}
	spent, rest := &a.Total.Profile.Spent, a.Cycles()
	for cause, slots := range spent {
		if cycles := slots / int64(a.Info.Width); cycles > 0 || cause == int(sim.NoCause) {
			a.Stack, rest = append(a.Stack, Share{SpentOn(sim.Cause(cause)), sim.Cause(cause), cycles}), rest-cycles
		}
	}
	slices.SortStableFunc(a.Stack[1:], func(x, y Share) int { return cmp.Compare(y.Cycles, x.Cycles) })
	for i, share := range a.Stack[1:] {
		if lost := float64(share.Cycles); i < mostLimits && lost >= leastShare*float64(a.Cycles()) && 2*share.Cycles >= a.Stack[1].Cycles {
			a.Verdict = append(a.Verdict, a.loss(share))
		}
	}
	if width := slices.IndexFunc(a.Info.Things, func(t sim.Thing) bool { return t.Kind == sim.Width }); len(a.Verdict) == 0 && a.Cycles() > 0 {
		a.Verdict = Verdict{thingLimit(a.Info, sim.ThingID(width), sim.Width)}
	}
	a.Stack = append(a.Stack, Share{Name: "fill and drain", Cycles: max(0, rest)})
	a.flagGuesses()
	return a
}

// SpentOn names a part of a profile's CPI stack.
func SpentOn(cause sim.Cause) string {
	if cause == sim.NoCause {
		return "useful"
	}
	return cause.String()
}

// loss makes a limit of one cause's share, on the instructions that lose the most to it.
func (a *Analysis) loss(share Share) Limit {
	profile, cause := a.Total.Profile, share.Cause
	on := -1
	for id, thing := range a.Info.Things {
		if thing.Kind == cause && (on < 0 || profile.Things[id] > profile.Things[on]) {
			on = id
		}
	}
	limit := stallLimit(a.Info, cause, sim.ThingID(max(on, 0)))
	limit.Cycles, limit.profiled = float64(share.Cycles), true
	const candidates = 32 // instructions, of which inlining and unrolling put several on one source line
	lines := HotSpots(a.Info, profile, ByLine, a.costliest(cause, candidates), nil)
	slices.SortStableFunc(lines, func(x, y *Hot) int { return cmp.Compare(y.Spent[cause], x.Spent[cause]) })
	var named int64
	for i, line := range lines {
		if lost := line.Spent[cause]; i < mostLimits && 10*lost >= profile.Spent[cause] && 2*lost >= lines[0].Spent[cause] {
			for _, slot := range line.Slots {
				limit.Lines = append(limit.Lines, a.Info.Code[slot].Line)
			}
			named += lost
		}
	}
	switch {
	case cause == sim.Register:
		limit.Phrase = "waits for results"
	case cause == sim.Cache:
		limit.Phrase = "cache misses"
	case cause == sim.Branch && len(lines) > 0 && float64(lines[0].Spent[cause]) >= tie*float64(profile.Spent[cause]):
		limit.Phrase = "the mispredicted branch"
	case cause == sim.FrontEnd && 2*profile.Things[max(on, 0)] < profile.Spent[cause]:
		limit.Phrase = "the front end"
	}
	if limit.Lines = sortedSet(limit.Lines); 4*named < profile.Spent[cause] {
		limit.Lines = nil // it is spread thinly
	}
	return limit
}

// costliest returns, up to a number, the slots that lose the most to a cause.
func (a *Analysis) costliest(cause sim.Cause, most int) (slots []int) {
	spots := a.Total.Profile.Spots
	for slot, spot := range spots {
		if spot == nil || spot.Spent[cause] == 0 {
			continue
		}
		rank := len(slots)
		for rank > 0 && spots[slots[rank-1]].Spent[cause] < spot.Spent[cause] {
			rank--
		}
		slots = slices.Insert(slots, rank, slot)[:min(len(slots)+1, most)]
	}
	return slots
}

// flagGuesses tells of the instructions that were timed as no-ops, in the headline too if they could matter.
func (a *Analysis) flagGuesses() {
	var runs, most int64
	var example string
	for slot, cost := range a.Info.Costs {
		if spot := a.Total.Profile.Spots[slot]; cost.Guessed && spot != nil {
			if runs += spot.Count; spot.Count > most {
				most, example = spot.Count, a.Info.Code[slot].Text
			}
		}
	}
	if runs == 0 {
		return
	}
	a.Flagged = fmt.Sprintf("%s has no figures for %d of the instructions that ran, such as %s, and times them as no-ops.", a.Info.Machine, runs, example)
	if share := 100 * float64(runs) / float64(a.Total.Instructions()); share >= 0.5 {
		a.flag = fmt.Sprintf("unsound: %s cannot time %.0f%% of these instructions", a.Info.Machine, max(1, share))
	}
}

// profileExperiments proposes a fix for each of the costliest loads and branches, and for all the branches.
func (a *Analysis) profileExperiments(add func(label, advice string, settings []string)) {
	const mostEach, worthTrying = 2, 0.02
	profile := a.Total.Profile
	for _, slot := range slices.Concat(a.costliest(sim.Cache, mostEach), a.costliest(sim.Branch, mostEach)) {
		if spot := profile.Spots[slot]; float64(spot.Spent[spot.Spent.Worst()]) >= worthTrying*float64(profile.Spent.Total()) {
			if fix, ok := Fix(a.Info, slot, spot); ok {
				add(fix.Label, Advise(a.source, slot, spot), fix.Settings)
			}
		}
	}
	if float64(profile.Spent[sim.Cache]) >= worthTrying*float64(profile.Spent.Total()) {
		add("every access hit L1", "", []string{"l1d.size=0"})
	}
}

// Fix proposes the experiment that spares an instruction its misses or its mispredictions, if it loses
// the most to one of those. It covers the others of its kind on its source line.
func Fix(info *sim.Info, slot int, spot *sim.Spot) (Experiment, bool) {
	label, setting, in := "the load at %s hit L1", "served=L1", info.Code[slot]
	switch worst := spot.Spent.Worst(); {
	case worst == sim.Branch:
		label, setting = "the branch at %s were predicted", "predicted=true"
	case worst != sim.Cache:
		return Experiment{}, false
	case !in.Has(isa.MayLoad):
		label = "the store at %s hit L1"
	}
	return Experiment{Label: fmt.Sprintf(label, in.Place()), Settings: []string{"line." + in.File.Key(in.Line) + "." + setting}}, true
}

// Advice lists what Advise says of the instructions that lose the most, each after its place.
func (a *Analysis) Advice() (all []string) {
	const worthTelling = 0.1
	profile := a.Total.Profile
	if profile == nil {
		return nil
	}
	for _, hot := range Hottest(HotSpots(a.Info, profile, ByInstruction, union(a.costliest(sim.Cache, mostLimits), a.costliest(sim.Branch, mostLimits)), nil), mostLimits) {
		if float64(hot.Spent[hot.Spent.Worst()]) >= worthTelling*float64(profile.Spent.Total()) {
			if advice := Advise(a.source, hot.Hottest, &hot.Spot); advice != "" {
				all = append(all, fmt.Sprintf("%s, %s: %s.", a.Info.Code[hot.Hottest].Place(), hot.Text, advice))
			}
		}
	}
	return all
}
