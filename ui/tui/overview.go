package tui

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// The overview is the timeline zoomed out past single instructions. It is drawn from the
// intervals' summaries alone: instructions finished per cycle, then the waiting by cause,
// then by instruction.

// strip is one figure over time.
type strip struct {
	label  canvas.Line
	rates  []float64
	style  canvas.Style
	figure string
}

func drawOverview(a canvas.Area, s scene, labels int, x axis) {
	names, chart := a.SplitX(labels)
	x.drawRuler(chart, s)
	names.Text(1, 0, muted.Of(words.Thousands(x.scale)+" cycles a column"))
	names, chart = names.Sub(1, 1, names.W-3, a.H-1), chart.Sub(0, 1, chart.W, a.H-1)
	chart.OnClick(func(column, _ int) { s.do(seek.GoTo(x.cycle(column))) })

	y := clamp(chart.H/4, 1, 6)
	pace := x.rates(s.frame.Intervals, (*sim.Summary).Instructions)
	most := peak(pace)
	names.Lines([]canvas.Line{{strong.Of("Instructions a cycle")}, {muted.Of(fmt.Sprintf("  up to %.2f", most))}}[:min(y, 2)])
	for column, rate := range pace {
		tower(chart.Sub(column, 0, 1, y), present.Ratio(rate, most), busy)
	}
	y += drawStrips(names.Sub(0, y, names.W, names.H), chart.Sub(0, y, chart.W, chart.H), "Waiting, by cause", causeStrips(s, x))
	y += drawStrips(names.Sub(0, y, names.W, names.H), chart.Sub(0, y, chart.W, chart.H), "By instruction", slotStrips(s, x, chart.H-y-1))
	x.drawCursor(chart.Sub(0, 0, chart.W, y), s)
}

// drawStrips draws strips to one scale under a title, and returns the lines used.
func drawStrips(names, chart canvas.Area, title string, strips []strip) int {
	if len(strips) == 0 {
		return 0
	}
	most := 0.0
	for _, strip := range strips {
		most = max(most, peak(strip.rates))
	}
	names.Text(0, 0, strong.Of(title))
	for i, strip := range strips {
		x := names.Right(names.W, 1+i, muted.Of(strip.figure))
		names.Sub(0, 1+i, x-1, 1).Text(2, 0, strip.label...)
		for column, rate := range strip.rates {
			heat(chart, column, 1+i, present.Ratio(rate, most), strip.style)
		}
	}
	return 1 + len(strips)
}

func causeStrips(s scene, x axis) (strips []strip) {
	waited := s.frame.Total.Waited
	for cause := range sim.Causes {
		if waited[cause] > 0 {
			strips = append(strips, strip{
				label:  causeKey(cause),
				rates:  x.rates(s.frame.Intervals, func(i *sim.Summary) int64 { return i.Waited[cause] }),
				style:  causeStyle(cause),
				figure: present.Percent(present.Ratio(waited[cause], sum(waited[:]))),
			})
		}
	}
	return strips
}

func slotStrips(s scene, x axis, room int) (strips []strip) {
	total := s.frame.Total
	for _, slot := range s.busiestSlots(room, func(t *sim.SlotSummary) int64 { return sum(t.Waited[:]) }) {
		waited := total.Slots[slot].Waited
		_, cause := present.MeanWait(&total.Slots[slot])
		strips = append(strips, strip{
			label: canvas.Line{plain.Of(s.info.Code[slot].Text)},
			rates: x.rates(s.frame.Intervals, func(i *sim.Summary) int64 {
				if i.Slots == nil {
					return 0
				}
				return sum(i.Slots[slot].Waited[:])
			}),
			style:  causeStyle(cause),
			figure: present.Percent(present.Ratio(sum(waited[:]), sum(total.Waited[:]))),
		})
	}
	return strips
}

// causeKey is a cause's letter and name, as legends show them.
func causeKey(cause sim.Cause) canvas.Line {
	return canvas.Line{causeStyle(cause).With(canvas.Bold).Of(string(cause.Letter())), muted.Of(" " + present.Meaning(cause))}
}
