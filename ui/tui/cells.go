package tui

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// cellPainter draws rows' cells, and notes which kinds it drew for the legend.
type cellPainter struct {
	scene
	axis axis
	lit  map[sim.Seq][]report.Range // nil unless the critical path is shown
	seen []present.Cell
}

// idle is the filler that the cursor's line runs over.
const idle = "·"

// draw returns the columns that the record's cells take.
func (p *cellPainter) draw(a canvas.Area, r *sim.Record) stretch {
	now, used := p.axis.column(p.frame.Cycle), stretch{start: a.W}
	a.Set(now*p.axis.pitch+(p.axis.pitch-1)/2, 0, '│', border)
	if p.axis.column(r.Begin()) >= p.axis.columns {
		return stretch{a.W, a.W}
	}
	end := r.End
	if end == sim.Never {
		end = p.frame.Extent.End
	}
	for column := max(0, p.axis.column(r.Begin())); column < p.axis.columns && p.axis.cycle(column) < end; column++ {
		cell := p.cell(r, column)
		if cell.Text == "" || p.presenting && column > now {
			continue
		}
		if !slices.ContainsFunc(p.seen, func(c present.Cell) bool { return c.Text == cell.Text && c.Cause == cell.Cause }) {
			p.seen = append(p.seen, cell)
		}
		x := column * p.axis.pitch
		used = stretch{min(used.start, x), x + p.axis.pitch}
		text := string([]rune(cell.Text)[:1])
		if p.axis.pitch > 1 {
			text = centred(cell.Text, p.axis.pitch)
		}
		if style := p.style(r, cell, column, now); column == now && text == idle {
			a.Text(x, 0, border.Of("│"))
		} else {
			a.Sub(x, 0, p.axis.pitch, 1).Text(0, 0, style.Of(text))
		}
	}
	return used
}

// cell is a column's cell. Of several cycles, a stage's mark shows before a wait, and a wait
// before filler.
func (p *cellPainter) cell(r *sim.Record, column int) (shown present.Cell) {
	best := 0
	for cycle := p.axis.cycle(column); cycle < p.axis.cycle(column+1); cycle++ {
		cell, rank := present.CellAt(p.info, r, cycle), 1
		switch {
		case cell.Text == "":
			continue
		case cell.Cause != sim.NoCause:
			rank = 2
		case cell.Stage == p.info.Issue:
			rank = 3
		}
		if rank > best {
			shown, best = cell, rank
		}
	}
	return shown
}

func cellStyle(info *sim.Info, cell present.Cell) canvas.Style {
	if cell.Cause != sim.NoCause {
		return causeStyle(cell.Cause)
	}
	return stageStyle(info, cell.Stage)
}

func (p *cellPainter) style(r *sim.Record, cell present.Cell, column, now int) canvas.Style {
	style := cellStyle(p.info, cell)
	switch {
	case p.lit != nil:
		if slices.ContainsFunc(p.lit[r.Seq], func(s report.Range) bool {
			return p.axis.column(s.First) <= column && column <= p.axis.column(s.Last)
		}) {
			return style.With(canvas.Reverse | canvas.Bold)
		}
		return style.With(canvas.Faint)
	case column > now:
		return style.With(canvas.Faint)
	case r.Squashed && r.End <= p.frame.Cycle+1:
		return muted.With(canvas.Strike)
	case p.axis.pitch > 1 && cell.Cause == sim.NoCause:
		return chip(style)
	case column == now:
		return style.With(canvas.Reverse | canvas.Bold)
	case cell.Cause != sim.NoCause:
		return style.With(canvas.Bold)
	}
	return style
}

// legend explains the cells drawn, the waits first.
func (p *cellPainter) legend() (items []canvas.Line) {
	if p.lit != nil {
		items = append(items, canvas.Line{chosen.Of(" "), muted.Of(" critical path")})
	}
	slices.SortStableFunc(p.seen, func(a, b present.Cell) int {
		if a.Cause == sim.NoCause && b.Cause == sim.NoCause {
			return a.Stage - b.Stage
		}
		return int(a.Cause-1) - int(b.Cause-1) // NoCause wraps round to last
	})
	for _, cell := range p.seen {
		meaning := present.Meaning(cell.Cause)
		if cell.Cause == sim.NoCause {
			meaning = p.info.Stages[cell.Stage].Meaning
		}
		if meaning != "" {
			items = append(items, canvas.Line{cellStyle(p.info, cell).With(canvas.Bold).Of(cell.Text), muted.Of(" " + meaning)})
		}
	}
	return items
}

// litCycles returns, for the rows shown, their cycles on the critical path.
func litCycles(s scene) map[sim.Seq][]report.Range {
	if !s.critical || !s.path.ready {
		return nil
	}
	lit, first, last := map[sim.Seq][]report.Range{}, s.frame.Rows[0].Seq, s.frame.Rows[len(s.frame.Rows)-1].Seq
	for _, edge := range s.path.value.edges {
		// An edge's cycles are spent by the instruction that is waited for.
		if from := edge.From; first <= from.Seq && from.Seq <= last && edge.To.At > from.At {
			lit[from.Seq] = append(lit[from.Seq], report.Range{First: from.At, Last: edge.To.At - 1})
		}
	}
	return lit
}
