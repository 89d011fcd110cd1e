package explain

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// Hot is a function, a source line or an instruction, with its part of a profile.
type Hot struct {
	sim.Spot
	Name    string // of a function; else its place
	Text    string // of a line or an instruction
	Slots   []int  // its instructions that ran, in order
	Hottest int    // the one of those that has the most cycles
	Leaf    bool   // it is an instruction
}

// Grain is what a Hot stands for.
type Grain uint8

const (
	ByFunction Grain = iota
	ByLine           // of the high-level source; an instruction that has none stands alone
	ByInstruction
)

// HotSpots gathers the instructions that ran, in the order of their code: those among some slots, and
// that pass a test, unless either is nil.
func HotSpots(info *sim.Info, profile *sim.Profile, grain Grain, among []int, passes func(slot int) bool) (all []*Hot) {
	type key struct {
		name   string
		origin syntax.Place
	}
	groups := map[key]*Hot{}
	add := func(slot int) {
		spot, in := profile.Spots[slot], info.Code[slot]
		if spot == nil || passes != nil && !passes(slot) {
			return
		}
		k := key{name: in.Function}
		if grain != ByFunction {
			k = key{origin: in.Origin().Place()}
		}
		leaf, hot := grain == ByInstruction || grain == ByLine && k.origin.Line == 0, groups[k]
		switch {
		case leaf:
			hot = &Hot{Name: in.Number(), Text: in.Text, Leaf: true}
		case hot == nil && grain == ByLine:
			hot = &Hot{Name: k.origin.String(), Text: in.Origin().Text}
		case hot == nil:
			hot = &Hot{Name: k.name}
		}
		if hot.Slots == nil {
			if all, hot.Hottest = append(all, hot), slot; !leaf {
				groups[k] = hot
			}
		} else if spot.Spent.Total() > profile.Spots[hot.Hottest].Spent.Total() {
			hot.Hottest = slot
		}
		hot.Slots = append(hot.Slots, slot)
		hot.Add(spot)
	}
	for _, slot := range among {
		add(slot)
	}
	if among == nil {
		for slot := range profile.Spots {
			add(slot)
		}
	}
	return all
}

// Hottest sorts spots by their cycles, and keeps up to a number.
func Hottest(all []*Hot, most int) []*Hot {
	slices.SortStableFunc(all, func(a, b *Hot) int { return cmp.Compare(b.Spent.Total(), a.Spent.Total()) })
	return all[:min(most, len(all))]
}

// Adds returns a function that gives the cycles that an instruction adds to the run, each time that it
// runs. This is what it causes, where its waits are what it suffers: behind a slow load every instruction
// waits long, and only the load adds much. Unless one chain sets its pace, a repeated region's figures
// come from its critical path, and are 0 without that.
func (a *Analysis) Adds(path Path) func(slot int) float64 {
	if !a.repeats {
		return func(slot int) float64 {
			runs := float64(max(1, a.Total.Slot(slot).Count))
			if a.added != nil {
				return float64(a.added[slot]) / runs
			} else if spot := a.Total.Profile.Spots[slot]; spot != nil {
				return float64(spot.Spent.Total()) / float64(a.Info.Width) / runs
			}
			return 0
		}
	}
	own, all := make([]int64, len(a.Info.Code)), int64(0)
	if a.NeedsPath() {
		for _, step := range path {
			own[step.From], all = own[step.From]+step.Cycles, all+step.Cycles
		}
	} else {
		for _, edge := range a.Verdict[0].Chain {
			own[edge.From], all = own[edge.From]+int64(edge.Latency), all+int64(edge.Latency)
		}
	}
	return func(slot int) float64 { return a.Pace * float64(own[slot]) / float64(max(1, all)) }
}

// NeedsPath reports whether Adds does.
func (a *Analysis) NeedsPath() bool {
	return a.repeats && (len(a.Verdict) == 0 || len(a.Verdict[0].Chain) == 0 || a.Verdict[0].Cycles < tie*a.Pace)
}
