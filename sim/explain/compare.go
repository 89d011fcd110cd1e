package explain

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// Comparison is how a second run differs from a first.
type Comparison struct {
	Before, After Cost
	Changes       []string // the main one first
}

// Comparable reports whether the two costs have one unit.
func (c Comparison) Comparable() bool { return c.Before.PerIteration == c.After.PerIteration }

// Compare sets two runs side by side.
func Compare(before, after *Analysis) Comparison {
	c := Comparison{Before: before.Cost(), After: after.Cost()}
	if !c.Comparable() {
		return c
	}
	if was, is := before.Verdict.String(), after.Verdict.String(); was != is && len(before.Verdict) > 0 && len(after.Verdict) > 0 {
		c.Changes = []string{"was " + was + "; now " + is}
	}
	c.Changes = append(c.Changes, Differences(before, after)...)
	return c
}

// Differences lists the totals in which two runs differ.
func Differences(before, after *Analysis) (lines []string) {
	changed := func(what string, was, is int64) {
		if was != is {
			lines = append(lines, fmt.Sprintf("%s: %s → %s", what, words.Thousands(was), words.Thousands(is)))
		}
	}
	changed("instructions", before.Total.Instructions(), after.Total.Instructions())
	changed("branches", before.Total.Branches, after.Total.Branches)
	was, is := before.Total.Profile, after.Total.Profile
	for cause := sim.Register; cause < sim.Causes; cause++ {
		if was == nil || is == nil {
			changed(cause.String()+" waits", before.Total.Waited[cause], after.Total.Waited[cause])
		} else if was, is := was.Spent[cause]/int64(before.Info.Width), is.Spent[cause]/int64(after.Info.Width); 100*max(was-is, is-was) > before.Cycles() {
			changed("cycles lost to "+cause.String(), was, is)
		}
	}
	for i, event := range before.Total.Counters.Events {
		if was != nil && is != nil {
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
