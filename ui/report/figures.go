package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/sim"
)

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
	used := sum.Things[id].Busy
	if int(id) < len(sum.Counters.Occupancy) {
		used = cmp.Or(used, sum.Counters.Occupancy[id])
	}
	if capacity := int64(info.Things[id].Capacity) * int64(sum.To-sum.From); capacity > 0 {
		return float64(used) / float64(capacity)
	}
	return 0
}
