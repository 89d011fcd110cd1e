package widget

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// Axis lays cycles out in columns.
type Axis struct {
	Left    sim.Cycle // the first cycle of the first column
	Scale   sim.Cycle // cycles in a column
	Pitch   int       // cells in a column
	Columns int
}

func NewAxis(width, pitch int, scale sim.Cycle) Axis {
	return Axis{Scale: scale, Pitch: pitch, Columns: max(1, width/pitch)}
}

// Span is the number of cycles shown.
func (x Axis) Span() sim.Cycle { return sim.Cycle(x.Columns) * x.Scale }

// Cycle is the first of a column.
func (x Axis) Cycle(column int) sim.Cycle { return x.Left + sim.Cycle(column)*x.Scale }

// Column is -1 for a cycle left of the axis.
func (x Axis) Column(cycle sim.Cycle) int {
	if cycle < x.Left {
		return -1
	}
	return int((cycle - x.Left) / x.Scale)
}

// From starts the axis as near to a cycle as keeps the cursor in view and the screen full.
func (x Axis) From(cycle sim.Cycle, s *session.Session) Axis {
	now, first := s.Frame.Cycle, s.Info.FirstCycle
	left := Clamp(cycle, now-x.Span()*3/4, now)
	left = Clamp(left, first, max(s.Frame.Extent.End, now+1)-x.Span()+x.Scale-1)
	x.Left = left - (left-first)%x.Scale
	return x
}

// DrawRuler numbers the columns and marks the cursor's. A click goes to a cycle.
func (x Axis) DrawRuler(a canvas.Area, s *session.Session) {
	a = a.Row(0)
	a.OnClick(func(cell, _ int) { s.Do(seek.Step(x.Cycle(cell/x.Pitch) - s.Frame.Cycle)) })
	now := fmt.Sprint(s.Frame.Cycle)
	at := x.Column(s.Frame.Cycle) * x.Pitch
	label := canvas.Line{Keycap.Of("▼" + now)}
	if x.Pitch > len(now) {
		label = canvas.Line{Chosen.Of(Centred(now, x.Pitch))}
	} else if at+label.Width() > a.W {
		label, at = canvas.Line{Keycap.Of(now + "▼")}, at-len(now)
	}
	every, gap := x.tickInterval(), max(0, 2-x.Pitch)
	for tick := (x.Left + every - 1) / every * every; tick < min(x.Left+x.Span(), s.Frame.Extent.End); tick += every {
		text, cell := Centred(fmt.Sprint(tick), x.Pitch), x.Column(tick)*x.Pitch
		if end := cell + len(text); end <= a.W && (end+gap <= at || cell >= at+label.Width()+gap) {
			a.Text(cell, 0, Muted.Of(text))
		}
	}
	a.Text(at, 0, label...)
}

// tickInterval is the least round number of cycles whose labels do not touch.
func (x Axis) tickInterval() sim.Cycle {
	room := len(fmt.Sprint(x.Left+x.Span())) + 1
	if x.Pitch == 1 {
		room += 4
	}
	for power := sim.Cycle(1); ; power *= 10 {
		for _, every := range []sim.Cycle{power, 2 * power, 5 * power} {
			if int(every/x.Scale)*x.Pitch >= room {
				return every
			}
		}
	}
}

// DrawCursor marks the cursor's column down a chart.
func (x Axis) DrawCursor(a canvas.Area, s *session.Session) {
	a.Sub(x.Column(s.Frame.Cycle)*x.Pitch, 0, x.Pitch, a.H).Restyle(func(canvas.Style) canvas.Style { return Strong })
}

// Rates returns, for each column, a figure of the intervals per cycle. An interval is shared among
// the columns that it falls in.
func (x Axis) Rates(intervals []*sim.Summary, figure func(*sim.Summary) int64) []float64 {
	totals, cycles := make([]float64, x.Columns), make([]float64, x.Columns)
	known := 0
	for _, interval := range intervals {
		for column := max(0, x.Column(interval.From)); column < x.Columns && x.Cycle(column) < interval.To; column++ {
			overlap := min(interval.To, x.Cycle(column+1)) - max(interval.From, x.Cycle(column))
			part := present.Ratio(overlap, interval.To-interval.From)
			totals[column] += part * float64(figure(interval))
			cycles[column] += part * float64(interval.To-interval.From)
			known = column + 1
		}
	}
	for i := range totals {
		totals[i] = present.Ratio(totals[i], cycles[i])
	}
	return totals[:known]
}

// WholeRun is the axis that fits all of a run in a width.
func WholeRun(width int, s *session.Session) Axis {
	x := NewAxis(width, 1, 1)
	x.Left = s.Info.FirstCycle
	x.Scale = max(1, (s.Frame.Extent.End-x.Left+x.Span()-1)/x.Span())
	return x
}
