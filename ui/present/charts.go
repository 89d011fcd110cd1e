package present

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
)

type Bar struct {
	Label   string
	Figures []string
	Share   float64   // its length, from 0 to 1
	Cause   sim.Cause // its colour
}

// Bounds charts, up to a number, the cycles an iteration that each limit alone would take.
func Bounds(a *explain.Analysis, most int) (bars []Bar) {
	for _, bound := range a.Bounds[:min(most, len(a.Bounds))] {
		bars = append(bars, Bar{bound.Label(), []string{fmt.Sprintf("%.2f", bound.Cycles)}, Ratio(bound.Cycles, max(a.Pace, a.Bounds[0].Cycles)), bound.Cause})
	}
	return bars
}

// Stack charts the CPI stack, in cycles and in cycles an instruction. The useful ones come first.
func Stack(a *explain.Analysis) (bars []Bar) {
	for _, share := range a.Stack {
		figures := []string{words.Thousands(share.Cycles), fmt.Sprintf("%.2f", Ratio(share.Cycles, max(1, a.Total.Instructions())))}
		bars = append(bars, Bar{share.Name, figures, Ratio(share.Cycles, a.Cycles()), share.Cause})
	}
	return bars
}

// StageTimes charts the mean cycles that an instruction spends in each stage.
func StageTimes(info *sim.Info, total *sim.Summary) (bars []Bar) {
	for i, cycles := range total.StageCycles[:min(len(total.StageCycles), len(info.Stages))] {
		mean := fmt.Sprintf("%.2f", Ratio(cycles, max(1, total.Instructions())))
		bars = append(bars, Bar{info.Stages[i].Name, []string{mean}, Ratio(cycles, slices.Max(total.StageCycles)), sim.NoCause})
	}
	return bars
}

// BackPressure charts the cycles under each kind of pressure. It is nil if there are none.
func BackPressure(total *sim.Summary) []Bar {
	resource, register, memory := explain.Pressure(total)
	if resource+register+memory == 0 {
		return nil
	}
	bar := func(label string, cycles int64, cause sim.Cause) Bar {
		return Bar{label, []string{words.Thousands(cycles)}, Ratio(cycles, total.To-total.From), cause}
	}
	return []Bar{bar("resource", resource, sim.Unit), bar("register", register, sim.Register), bar("memory", memory, sim.Memory)}
}
