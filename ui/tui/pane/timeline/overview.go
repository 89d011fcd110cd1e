package timeline

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/widget"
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

func drawOverview(a canvas.Area, s scene, labels int, x widget.Axis) {
	names, chart := a.SplitX(labels)
	x.DrawRuler(chart, s.Session)
	names.Text(1, 0, widget.Muted.Of(words.Thousands(x.Scale)+" cycles a column"))
	names, chart = names.Sub(1, 1, names.W-3, a.H-1), chart.Sub(0, 1, chart.W, a.H-1)
	chart.OnClick(func(column, _ int) { s.Do(seek.GoTo(x.Cycle(column))) })

	y := widget.Clamp(chart.H/4, 1, 6)
	pace := x.Rates(s.Frame.Intervals, (*sim.Summary).Instructions)
	most := widget.Peak(pace)
	names.Lines([]canvas.Line{{widget.Strong.Of("Instructions a cycle")}, {widget.Muted.Of(fmt.Sprintf("  up to %.2f", most))}}[:min(y, 2)])
	for column, rate := range pace {
		widget.Tower(chart.Sub(column, 0, 1, y), present.Ratio(rate, most), widget.Busy)
	}
	y += drawStrips(names.Sub(0, y, names.W, names.H), chart.Sub(0, y, chart.W, chart.H), "Waiting, by cause", causeStrips(s, x))
	y += drawStrips(names.Sub(0, y, names.W, names.H), chart.Sub(0, y, chart.W, chart.H), "By instruction", slotStrips(s, x, chart.H-y-1))
	x.DrawCursor(chart.Sub(0, 0, chart.W, y), s.Session)
}

// drawStrips draws strips to one scale under a title, and returns the lines used.
func drawStrips(names, chart canvas.Area, title string, strips []strip) int {
	if len(strips) == 0 {
		return 0
	}
	most := 0.0
	for _, strip := range strips {
		most = max(most, widget.Peak(strip.rates))
	}
	names.Text(0, 0, widget.Strong.Of(title))
	for i, strip := range strips {
		x := names.Right(names.W, 1+i, widget.Muted.Of(strip.figure))
		names.Sub(0, 1+i, x-1, 1).Text(2, 0, strip.label...)
		for column, rate := range strip.rates {
			widget.Heat(chart, column, 1+i, present.Ratio(rate, most), strip.style)
		}
	}
	return 1 + len(strips)
}

func causeStrips(s scene, x widget.Axis) (strips []strip) {
	waited := s.Frame.Total.Waited
	for cause := range sim.Causes {
		if waited[cause] > 0 {
			strips = append(strips, strip{
				label:  widget.CauseKey(cause),
				rates:  x.Rates(s.Frame.Intervals, func(i *sim.Summary) int64 { return i.Waited[cause] }),
				style:  widget.CauseStyle(cause),
				figure: present.Percent(present.Ratio(waited[cause], widget.Sum(waited[:]))),
			})
		}
	}
	return strips
}

func slotStrips(s scene, x widget.Axis, room int) (strips []strip) {
	total := s.Frame.Total
	for _, slot := range s.BusiestSlots(room, func(t *sim.SlotSummary) int64 { return widget.Sum(t.Waited[:]) }) {
		waited := total.Slot(slot).Waited
		_, cause := present.MeanWait(total.Slot(slot))
		strips = append(strips, strip{
			label:  canvas.Line{widget.Plain.Of(s.Info.Code[slot].Text)},
			rates:  x.Rates(s.Frame.Intervals, func(i *sim.Summary) int64 { return widget.Sum(i.Slot(slot).Waited[:]) }),
			style:  widget.CauseStyle(cause),
			figure: present.Percent(present.Ratio(widget.Sum(waited[:]), widget.Sum(total.Waited[:]))),
		})
	}
	return strips
}
