package tui

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// axis lays cycles out in columns.
type axis struct {
	left    sim.Cycle // the first cycle of the first column
	scale   sim.Cycle // cycles in a column
	pitch   int       // cells in a column
	columns int
}

func newAxis(width, pitch int, scale sim.Cycle) axis {
	return axis{scale: scale, pitch: pitch, columns: max(1, width/pitch)}
}

// span is the number of cycles shown.
func (x axis) span() sim.Cycle { return sim.Cycle(x.columns) * x.scale }

func (x axis) cycle(column int) sim.Cycle { return x.left + sim.Cycle(column)*x.scale }

// column is -1 for a cycle left of the axis.
func (x axis) column(cycle sim.Cycle) int {
	if cycle < x.left {
		return -1
	}
	return int((cycle - x.left) / x.scale)
}

// from starts the axis as near to a cycle as keeps the cursor in view and the screen full.
func (x axis) from(cycle sim.Cycle, s scene) axis {
	now, first := s.frame.Cycle, s.info.FirstCycle
	left := clamp(cycle, now-x.span()*3/4, now)
	left = clamp(left, first, max(s.frame.Extent.End, now+1)-x.span()+x.scale-1)
	x.left = left - (left-first)%x.scale
	return x
}

// drawRuler numbers the columns and marks the cursor's. A click goes to a cycle.
func (x axis) drawRuler(a canvas.Area, s scene) {
	a = a.Row(0)
	a.OnClick(func(cell, _ int) { s.do(seek.Step(x.cycle(cell/x.pitch) - s.frame.Cycle)) })
	now := decimal(s.frame.Cycle)
	at := x.column(s.frame.Cycle) * x.pitch
	label := canvas.Line{keycap.Of("▼" + now)}
	if x.pitch > len(now) {
		label = canvas.Line{chosen.Of(centred(now, x.pitch))}
	} else if at+label.Width() > a.W {
		label, at = canvas.Line{keycap.Of(now + "▼")}, at-len(now)
	}
	every, gap := x.tickInterval(), max(0, 2-x.pitch)
	for tick := (x.left + every - 1) / every * every; tick < min(x.left+x.span(), s.frame.Extent.End); tick += every {
		text, cell := centred(decimal(tick), x.pitch), x.column(tick)*x.pitch
		if end := cell + len(text); end <= a.W && (end+gap <= at || cell >= at+label.Width()+gap) {
			a.Text(cell, 0, muted.Of(text))
		}
	}
	a.Text(at, 0, label...)
}

// tickInterval is the least round number of cycles whose labels do not touch.
func (x axis) tickInterval() sim.Cycle {
	room := len(decimal(x.left+x.span())) + 1
	if x.pitch == 1 {
		room += 4
	}
	for power := sim.Cycle(1); ; power *= 10 {
		for _, every := range []sim.Cycle{power, 2 * power, 5 * power} {
			if int(every/x.scale)*x.pitch >= room {
				return every
			}
		}
	}
}

// drawCursor marks the cursor's column down a chart.
func (x axis) drawCursor(a canvas.Area, s scene) {
	a.Sub(x.column(s.frame.Cycle)*x.pitch, 0, x.pitch, a.H).Restyle(func(canvas.Style) canvas.Style { return strong })
}

// spread shares the intervals' totals among the axis's columns, calling add with the part
// of an interval that falls in a column.
func (x axis) spread(intervals []*sim.Summary, add func(column int, interval *sim.Summary, part float64)) {
	for _, interval := range intervals {
		for column := max(0, x.column(interval.From)); column < x.columns && x.cycle(column) < interval.To; column++ {
			overlap := min(interval.To, x.cycle(column+1)) - max(interval.From, x.cycle(column))
			add(column, interval, present.Ratio(overlap, interval.To-interval.From))
		}
	}
}

// rates returns, for each column, a figure of the intervals per cycle.
func (x axis) rates(intervals []*sim.Summary, figure func(*sim.Summary) int64) []float64 {
	totals, cycles := make([]float64, x.columns), make([]float64, x.columns)
	known := 0
	x.spread(intervals, func(column int, interval *sim.Summary, part float64) {
		totals[column] += part * float64(figure(interval))
		cycles[column] += part * float64(interval.To-interval.From)
		known = column + 1
	})
	for i := range totals {
		totals[i] = present.Ratio(totals[i], cycles[i])
	}
	return totals[:known]
}

// wholeRun is the axis that fits all of a run in a width.
func wholeRun(width int, s scene) axis {
	x := newAxis(width, 1, 1)
	x.left = s.info.FirstCycle
	x.scale = max(1, (s.frame.Extent.End-x.left+x.span()-1)/x.span())
	return x
}
