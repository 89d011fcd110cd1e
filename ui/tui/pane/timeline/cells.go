package timeline

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// cellPainter draws rows' cells, and notes which kinds it drew for the legend.
type cellPainter struct {
	scene
	axis   widget.Axis
	lit    map[sim.Seq][]explain.Edge // nil unless the critical path is shown
	legend present.Legend
}

// draw returns the columns that the record's cells take.
func (p *cellPainter) draw(a canvas.Area, r *sim.Record) (first, after int) {
	now, first := p.axis.Column(p.Frame.Cycle), a.W
	a.Set(now*p.axis.Pitch+(p.axis.Pitch-1)/2, 0, '│', widget.Border)
	if p.axis.Column(r.Begin()) >= p.axis.Columns {
		return a.W, a.W
	}
	end := r.End
	if end == sim.Never {
		end = p.Frame.Extent.End
	}
	for column := max(0, p.axis.Column(r.Begin())); column < p.axis.Columns && p.axis.Cycle(column) < end; column++ {
		cell := p.cell(r, column)
		if cell.Text == "" || p.Presenting && column > now {
			continue
		}
		p.legend.Add(cell)
		x := column * p.axis.Pitch
		first, after = min(first, x), x+p.axis.Pitch
		text := string([]rune(cell.Text)[:1])
		if p.axis.Pitch > 1 {
			text = widget.Centred(cell.Text, p.axis.Pitch)
		}
		if style := p.style(r, cell, column, now); column == now && text == present.Idle {
			a.Text(x, 0, widget.Border.Of("│"))
		} else {
			a.Sub(x, 0, p.axis.Pitch, 1).Text(0, 0, style.Of(text))
		}
	}
	return first, after
}

// cell is a column's cell. Of several cycles, a stage's mark shows before a wait, and a wait
// before filler.
func (p *cellPainter) cell(r *sim.Record, column int) (shown present.Cell) {
	best := 0
	for cycle := p.axis.Cycle(column); cycle < p.axis.Cycle(column+1); cycle++ {
		cell, rank := present.CellAt(p.Info, r, cycle), 1
		switch {
		case cell.Text == "":
			continue
		case cell.Cause != sim.NoCause:
			rank = 2
		case cell.Stage == p.Info.Issue:
			rank = 3
		}
		if rank > best {
			shown, best = cell, rank
		}
	}
	return shown
}

func (p *cellPainter) style(r *sim.Record, cell present.Cell, column, now int) canvas.Style {
	style := widget.CellStyle(p.Info, cell)
	switch {
	case p.lit != nil:
		if slices.ContainsFunc(p.lit[r.Seq], func(e explain.Edge) bool {
			return p.axis.Column(e.From.At) <= column && column <= p.axis.Column(e.To.At-1)
		}) {
			return style.With(canvas.Reverse | canvas.Bold)
		}
		return style.With(canvas.Faint)
	case column > now:
		return style.With(canvas.Faint)
	case r.Squashed && r.End <= p.Frame.Cycle+1:
		return widget.Muted.With(canvas.Strike)
	case p.axis.Pitch > 1 && cell.Cause == sim.NoCause:
		return widget.Chip(style)
	case column == now:
		return style.With(canvas.Reverse | canvas.Bold)
	case cell.Cause != sim.NoCause:
		return style.With(canvas.Bold)
	}
	return style
}

// drawLegend explains as many of the cells drawn as fit, the waits first.
func (p *cellPainter) drawLegend(a canvas.Area) {
	var hints []key.Binding
	if p.lit != nil {
		hints = append(hints, widget.Hint(canvas.Line{widget.Chosen.Of(" ")}.Escaped(), "critical path"))
	}
	for _, cell := range slices.Concat(p.legend.Waits, p.legend.Stages) {
		if meaning := cell.Explain(p.Info); meaning != "" {
			hints = append(hints, widget.Hint(canvas.Line{widget.CellStyle(p.Info, cell).With(canvas.Bold).Of(cell.Text)}.Escaped(), meaning))
		}
	}
	widget.Hints(a, hints...)
}

// litCycles returns, for the rows shown, the critical path's edges that start from them.
func litCycles(s scene) map[sim.Seq][]explain.Edge {
	if !s.critical || !s.TracePath() {
		return nil
	}
	lit, first, last := map[sim.Seq][]explain.Edge{}, s.Frame.Rows[0].Seq, s.Frame.Rows[len(s.Frame.Rows)-1].Seq
	for _, edge := range s.Critical.Value.Edges {
		// An edge's cycles are spent by the instruction that is waited for.
		if from := edge.From; first <= from.Seq && from.Seq <= last && edge.To.At > from.At {
			lit[from.Seq] = append(lit[from.Seq], edge)
		}
	}
	return lit
}
