package explain

import (
	"fmt"
	"math"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// Comparison is how a second run differs from a first.
type Comparison struct {
	Before, After Cost
	Changes       []string // the main one first
	Cases         []Case   // the same two on other data, if either hangs on that
	unlike        bool     // they are of different runs, and only the start of one is known
}

// Case is a comparison in which both runs meet a contingency.
type Case struct {
	Contingency
	Comparison
}

func (c Case) String() string {
	return fmt.Sprintf("%s: %s → %s, %s", c.Label(), c.Before.Number(), c.After.Number(), c.Speedup())
}

// Comparable reports whether the two costs have one unit, and cover the same work.
func (c Comparison) Comparable() bool {
	return c.Before.PerIteration == c.After.PerIteration && !c.unlike
}

// Cautions about comparing recordings.
const (
	onlyStarts = "only the start of a run was recorded, so this does not show which is faster"
	scaledUp   = "the figures are scaled from what was timed to the whole runs"
)

// scales returns what takes two runs' totals to the same work, and a caution if they need one. Two
// recordings of long runs each have a sample, whose size says nothing of the run's.
func scales(before, after *Analysis) (was, is float64, caution string) {
	if before.Info.File() == after.Info.File() && !before.Partial && !after.Partial {
		return 1, 1, ""
	} else if before.Info.Ran == sim.UnknownLength || after.Info.Ran == sim.UnknownLength {
		return 1, 1, onlyStarts
	}
	if was, is = before.scale(), after.scale(); was != 1 || is != 1 {
		caution = scaledUp
	}
	return was, is, caution
}

func (a *Analysis) scale() float64 {
	if a.Info.Ran == 0 {
		return 1
	}
	return float64(a.Info.Ran) / float64(max(1, a.Total.Instructions()))
}

// Compare sets two runs side by side.
func Compare(before, after *Analysis) Comparison {
	wasScale, isScale, caution := scales(before, after)
	c := Comparison{Before: before.Cost(), After: after.Cost(), unlike: caution == onlyStarts}
	if c.Before.Cycles, c.After.Cycles = wasScale*c.Before.Cycles, isScale*c.After.Cycles; c.unlike {
		c.Changes = []string{caution}
	}
	if !c.Comparable() {
		return c
	}
	for _, risk := range Contingencies(before, after) {
		c.Cases = append(c.Cases, Case{risk, Comparison{Before: before.CostIf(risk), After: after.CostIf(risk)}})
	}
	if was, is := before.Verdict.String(), after.Verdict.String(); was != is && len(before.Verdict) > 0 && len(after.Verdict) > 0 {
		c.Changes = []string{"was " + was + "; now " + is}
	}
	c.Changes = append(c.Changes, Differences(before, after)...)
	return c
}

// Differences lists the totals in which two runs differ.
func Differences(before, after *Analysis) (lines []string) {
	wasScale, isScale, caution := scales(before, after)
	if caution != "" {
		lines = []string{caution}
	}
	changed := func(what string, was, is int64) {
		if was, is = int64(math.Round(wasScale*float64(was))), int64(math.Round(isScale*float64(is))); was != is {
			lines = append(lines, fmt.Sprintf("%s: %s → %s", what, words.Thousands(was), words.Thousands(is)))
		}
	}
	changed("instructions", before.Total.Instructions(), after.Total.Instructions())
	changed("branches", before.Total.Branches, after.Total.Branches)
	was, is := before.Total.Profile, after.Total.Profile
	for cause := sim.Register; cause < sim.Causes; cause++ {
		if was == nil || is == nil {
			changed(cause.String()+" waits", before.Total.Waited[cause], after.Total.Waited[cause])
		} else if was, is := was.Spent[cause]/int64(before.Info.Width), is.Spent[cause]/int64(after.Info.Width); 100*math.Abs(wasScale*float64(was)-isScale*float64(is)) > wasScale*float64(before.Cycles()) {
			changed("cycles lost to "+cause.String(), was, is)
		}
	}
	for i, event := range before.Total.Counters.Events {
		if was != nil && is != nil && i < len(after.Total.Counters.Events) { // a run has none until part of it is timed
			changed(event.Name, event.Value, after.Total.Counters.Events[i].Value)
		}
	}
	if before.Result != nil && after.Result != nil && before.Result.Output != after.Result.Output {
		lines = append(lines, "the programs print different things")
	}
	return lines
}

// Speedup says how the second run compares with the first: "2.67× as fast".
func (c Comparison) Speedup() string {
	switch ratio := c.Before.Cycles / c.After.Cycles; {
	case !c.Comparable():
		return ""
	case c.Before == c.After || ratio > 0.995 && ratio < 1.005:
		return "no change"
	case ratio > 1:
		return fmt.Sprintf("%.2f× as fast", ratio)
	default:
		return fmt.Sprintf("%.2f× as slow", 1/ratio)
	}
}
