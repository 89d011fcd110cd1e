package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// Worthwhile is the least gain of a what-if that is shown as one.
const Worthwhile = 0.02

// Ratio divides, and gives 0 for a whole of 0.
func Ratio[A, B ~int | ~int64 | ~float64](part A, whole B) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Percent writes a share from 0 to 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Length says how long a run is: "600 instructions in 412 cycles".
func Length(total *sim.Summary) string {
	return words.Count(total.Instructions(), "instruction") + " in " + words.Count(total.To-total.From, "cycle")
}

// MeanWait returns the cycles that an instruction waits each time that it runs, and the
// greatest cause. Only keeping its place behind another does not count.
func MeanWait(sum *sim.SlotSummary) (cycles float64, greatest sim.Cause) {
	for cause := sim.Register; cause < sim.Causes; cause++ {
		if cause == sim.Order {
			continue
		}
		if cycles += float64(sum.Waited[cause]); sum.Waited[cause] > sum.Waited[greatest] {
			greatest = cause
		}
	}
	return cycles / float64(max(1, sum.Count)), greatest
}

// Mostly is what a profile spends the most on, which may be useful work.
func Mostly(spent *sim.Spent) sim.Cause {
	if worst := spent.Worst(); spent[worst] > spent[sim.NoCause] {
		return worst
	}
	return sim.NoCause
}

// Units lists the units and groups that an instruction asks for, and then the engine's
// remark: "Port01, Port23×2 (micro-fused)".
func Units(info *sim.Info, cost sim.Cost) string {
	var names []string
	for _, demand := range cost.Demands {
		thing := info.Things[demand.On]
		if thing.Kind != sim.Unit || demand.Amount == 0 {
			continue
		}
		if demand.Amount != 1 {
			thing.Name += fmt.Sprintf("×%.3g", demand.Amount)
		}
		names = append(names, thing.Name)
	}
	if cost.Remark == "" {
		return strings.Join(names, ", ")
	}
	return strings.TrimSpace(strings.Join(names, ", ") + " (" + cost.Remark + ")")
}

// Utilisation is the share of a unit's cycles, or of a buffer's entries, that were in use.
func Utilisation(info *sim.Info, sum *sim.Summary, id sim.ThingID) float64 {
	return Ratio(cmp.Or(sum.Things[id].Busy, Entries(sum, int(id))), int64(info.Things[id].Capacity)*int64(sum.To-sum.From))
}

// Entries is a buffer's entries in use, summed over some cycles.
func Entries(sum *sim.Summary, id int) int64 {
	if id < len(sum.Counters.Occupancy) {
		return sum.Counters.Occupancy[id]
	}
	return 0
}
