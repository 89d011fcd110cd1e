package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// pressure shows how hard units and buffers are worked, and the cycles lost to each.
// Totals are of the whole run. The two heat maps are of the records around the cursor, so
// they honour the filter.
type pressure struct{ board }

func (p *pressure) draw(a canvas.Area, s scene) {
	var cards []card
	width := max(2*leastColumn, a.W*11/20)
	if units := things(s, func(id int) int64 { return s.frame.Total.Things[id].Busy }); len(units) > 0 {
		cards = append(cards, unitsOverTime(s, units, width), unitsByInstruction(s, units, width))
	}
	if buffers := things(s, s.entries); len(buffers) > 0 {
		cards = append(cards, buffersOverTime(s, buffers, width, clamp(a.H/3/len(buffers), 1, 4)))
	}
	for _, c := range []func(scene) (card, bool){backPressure, occupancy, dispatchStalls, unitWaits, timePerStage} {
		if c, ok := c(s); ok {
			cards = append(cards, c)
		}
	}
	p.show(a, cards)
}

// things lists those whose figure is above zero.
func things(s scene, figure func(id int) int64) (ids []int) {
	for id := range s.frame.Total.Things {
		if figure(id) > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s scene) cycles() sim.Cycle { return s.frame.Total.To - s.frame.Total.From }

func backPressure(s scene) (card, bool) {
	resource, register, memory := explain.Pressure(s.frame.Total)
	lost := func(label string, cause sim.Cause, cycles int64) meter {
		return meter{label, words.Thousands(cycles), present.Ratio(cycles, s.cycles()), causeStyle(cause)}
	}
	return meterCard("Cycles under pressure", "of "+words.Thousands(s.cycles()), []meter{
		lost("resource", sim.Unit, resource),
		lost("register", sim.Register, register),
		lost("memory", sim.Memory, memory),
	}), resource+register+memory > 0
}

func occupancy(s scene) (card, bool) {
	var meters []meter
	for id, entries := range s.frame.Total.Counters.Occupancy {
		if entries == 0 {
			continue
		}
		buffer, mean := s.info.Things[id], present.Ratio(entries, s.cycles())
		m := meter{label: buffer.Name, value: fmt.Sprintf("%.1f", mean), share: present.Ratio(mean, buffer.Capacity)}
		if m.style = heatStyle(m.share); buffer.Capacity > 0 {
			m.value += "/" + decimal(buffer.Capacity)
		}
		meters = append(meters, m)
	}
	return meterCard("Buffers", "mean entries in use", meters), len(meters) > 0
}

func dispatchStalls(s scene) (card, bool) {
	return waitsOn(s, "Stalls before execution", sim.Buffer, sim.Width, sim.FrontEnd, sim.Branch, sim.Padding)
}

func unitWaits(s scene) (card, bool) {
	return waitsOn(s, "Waits to execute", sim.Unit, sim.Register, sim.Memory, sim.Cache)
}

// waitsOn charts the things of some kinds that were waited on longest.
func waitsOn(s scene, title string, kinds ...sim.Cause) (card, bool) {
	const most = 10
	waited := func(id int) int64 {
		if !slices.Contains(kinds, s.info.Things[id].Kind) {
			return 0
		}
		return s.frame.Total.Things[id].Waited
	}
	ids := things(s, waited)
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(waited(b), waited(a)) })
	var meters []meter
	for _, id := range ids[:min(most, len(ids))] {
		thing := s.info.Things[id]
		meters = append(meters, meter{string(thing.Kind.Letter()) + " " + thing.Name, words.Thousands(waited(id)), present.Ratio(waited(id), waited(ids[0])), causeStyle(thing.Kind)})
	}
	return meterCard(title, "cycles", meters), len(meters) > 0
}

func timePerStage(s scene) (card, bool) {
	total := s.frame.Total
	var meters []meter
	for i, cycles := range total.StageCycles {
		if cycles > 0 && i < len(s.info.Stages) {
			mean := fmt.Sprintf("%.2f", present.Ratio(cycles, total.Instructions()))
			meters = append(meters, meter{s.info.Stages[i].Name, mean, present.Ratio(cycles, slices.Max(total.StageCycles)), stageStyle(s.info, i)})
		}
	}
	return meterCard("Time per stage", "mean cycles", meters), len(meters) > 0
}
