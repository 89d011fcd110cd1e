package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// eachUse visits the units held by the records around the cursor that pass the filter.
func eachUse(s scene, visit func(*sim.Record, sim.Use)) {
	for i := range s.frame.Nearby {
		if r := &s.frame.Nearby[i]; s.passes(r) {
			for _, use := range r.Uses {
				visit(r, use)
			}
		}
	}
}

func unitsOverTime(s scene, units []int, width int) card {
	labels := len("Units over time")
	for _, id := range units {
		labels = max(labels, canvas.Width(s.info.Things[id].Name)+len("00  100%"))
	}
	return card{width: width, height: fixedHeight(1 + len(units)), draw: func(a canvas.Area) {
		names, chart := a.SplitX(labels + 2)
		x := newAxis(chart.W, 1, 1)
		x = x.from(s.frame.Cycle-x.span()/2, s)
		held := make([]int, len(s.info.Things)*x.columns)
		eachUse(s, func(_ *sim.Record, use sim.Use) {
			for column := max(0, x.column(use.From)); column < min(x.columns, x.column(use.From+sim.Cycle(use.Cycles))); column++ {
				held[int(use.Unit)*x.columns+column]++
			}
		})
		names.Text(0, 0, strong.Of("Units over time"))
		x.drawRuler(chart, s)
		for i, id := range units {
			unit := s.info.Things[id]
			share := present.Utilisation(s.info, s.frame.Total, sim.ThingID(id))
			names.Text(0, 1+i, muted.Of(fmt.Sprintf("%2d ", i)), plain.Of(unit.Name))
			names.Right(labels, 1+i, heatStyle(share).With(canvas.Bold).Of(present.Percent(share)))
			for column, count := range held[id*x.columns:][:clamp(x.column(s.frame.Extent.End), 0, x.columns)] {
				heat(chart, column, 1+i, present.Ratio(count, max(1, unit.Capacity)), heatStyle(share))
			}
		}
		body := chart.Sub(0, 1, chart.W, len(units))
		s.veil(body.From(x.column(s.frame.Cycle) + 1))
		x.drawCursor(body, s)
	}}
}

// entries is a buffer's use, summed over the run's cycles.
func (s scene) entries(id int) int64 { return entriesIn(s.frame.Total, id) }

func entriesIn(summary *sim.Summary, id int) int64 {
	if id < len(summary.Counters.Occupancy) {
		return summary.Counters.Occupancy[id]
	}
	return 0
}

// buffersOverTime charts how full each buffer is through the whole run, some lines to each.
func buffersOverTime(s scene, buffers []int, width, lines int) card {
	labels := len("Buffers over the run")
	for _, id := range buffers {
		labels = max(labels, canvas.Width(s.info.Things[id].Name))
	}
	return card{width: width, height: fixedHeight(1 + lines*len(buffers)), draw: func(a canvas.Area) {
		names, chart := a.SplitX(labels + 2)
		x := wholeRun(chart.W, s)
		names.Text(0, 0, strong.Of("Buffers over the run"))
		x.drawRuler(chart, s)
		for i, id := range buffers {
			buffer := s.info.Things[id]
			used := x.rates(s.frame.Intervals, func(interval *sim.Summary) int64 { return entriesIn(interval, id) })
			full := cmp.Or(float64(buffer.Capacity), peak(used))
			names.Text(0, (i+1)*lines, plain.Of(buffer.Name))
			for column, entries := range used {
				tower(chart.Sub(column, 1+i*lines, 1, lines), present.Ratio(entries, full), heatStyle(present.Ratio(entries, buffer.Capacity)))
			}
		}
		x.drawCursor(chart.Sub(0, 1, chart.W, a.H-1), s)
	}}
}

// mostHeatRows bounds the instructions in the heat map, which shows those run most.
const mostHeatRows = 200

func unitsByInstruction(s scene, units []int, width int) card {
	slots := s.busiestSlots(mostHeatRows, func(t *sim.SlotSummary) int64 { return t.Count })
	runs, held := map[int]int{}, map[[2]int]int{}
	for i := range s.frame.Nearby {
		if r := &s.frame.Nearby[i]; s.passes(r) {
			runs[int(r.Slot)]++
		}
	}
	eachUse(s, func(r *sim.Record, use sim.Use) { held[[2]int{int(r.Slot), int(use.Unit)}] += int(use.Cycles) })
	lost := []sim.Cause{sim.Unit, sim.Register, sim.Memory}
	return card{width: width, height: fixedHeight(2 + len(slots)), draw: func(a canvas.Area) {
		titled(a, "By instruction", "cycles on each unit; mean waits: unit, register, memory")
		const waitPitch, leastLabel = 5, 14
		pitch := clamp((a.W-min(s.textWidth, a.W/4)-waitPitch*len(lost))/len(units), 3, 12)
		labels := clamp(a.W-pitch*len(units)-waitPitch*len(lost)-1, leastLabel, s.textWidth+1)
		unitEnd := func(i int) int { return labels + (i+1)*pitch }
		waitEnd := func(i int) int { return unitEnd(len(units)-1) + 1 + (i+1)*waitPitch }
		for i, id := range units {
			name := s.info.Things[id].Name
			if canvas.Width(name) >= pitch {
				name = decimal(i) // as the chart above numbers it
			}
			a.Right(unitEnd(i), 1, muted.Of(name))
		}
		for i, cause := range lost {
			a.Right(waitEnd(i), 1, causeKey(cause)[0])
		}
		for y, slot := range slots {
			row, total := a.Row(2+y), &s.frame.Total.Slots[slot]
			s.drawSlot(row.Sub(0, 0, labels, 1), slot)
			for i, id := range units {
				cycles := present.Ratio(held[[2]int{slot, id}], runs[slot])
				row.Right(unitEnd(i), 0, amount(cycles, pitch-1, chip(heatStyle(cycles))))
			}
			for i, cause := range lost {
				row.Right(waitEnd(i), 0, amount(present.Ratio(total.Waited[cause], total.Count), waitPitch-1, causeStyle(cause)))
			}
		}
	}}
}

// amount writes a figure as precisely as a width allows, or a dot for none.
func amount(value float64, width int, style canvas.Style) canvas.Span {
	text := ""
	for digits := 2; digits >= 0; digits-- {
		if text = fmt.Sprintf("%.*f", digits, value); len(text) > width && digits > 0 && text[0] == '0' {
			text = text[1:]
		}
		if len(text) <= width {
			break
		}
	}
	if strings.Trim(text, "0.") == "" {
		return border.Of("·")
	}
	return style.Of(text)
}
