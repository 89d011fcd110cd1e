package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// timeline is a row for each instruction and a column for each cycle:
//
//	                             0         10    ▼16 20
//	╭  9  addss %xmm0, %xmm1      Drrrrrrrrrrrreeee✓        ◀ gives xmm1
//	▸ 15  addss %xmm0, %xmm1       Drrrrrrrrrrrrrrreeee✓
//
// A large screen adds the machine's tables beside it, and its stage boxes below.
type timeline struct {
	aside, below structures
	axis         axis // as last drawn
}

const (
	asideWidth  = 52
	belowHeight = 10
	gutterWidth = 3
)

func (*timeline) move(s scene, rows int) { s.do(seek.Move(rows)) }

// split divides the pane among the chart and what accompanies it.
func (t *timeline) split(a canvas.Area, s scene) (chart, aside, below canvas.Area) {
	chart, aside = a.SplitX(a.W)
	if s.job != nil && a.W >= hugeScreen && !s.presenting {
		chart, aside = a.SplitX(a.W - asideWidth)
	}
	height := chart.H
	if a.H >= 3*belowHeight && tableOf(s.frame.Tables, sim.Latches) != nil {
		height -= belowHeight
	}
	chart, below = chart.SplitY(height)
	return chart, aside, below
}

func (t *timeline) needs(a canvas.Area, s scene) seek.View {
	chart, aside, _ := t.split(a, s)
	view := chartNeeds(chart, s)
	view.Tables = s.job != nil && (aside.W > 0 || a.H >= 3*belowHeight)
	view.Nearby = view.Tables // to tell which of their rows pass the filter
	return view
}

func chartNeeds(a canvas.Area, s scene) seek.View {
	return seek.View{Rows: (a.H - 2) / rowPitch(a.H-2, s), Span: zoomed(a.W-labelWidth(a, s)-1, s).span()}
}

// rowPitch spaces the rows out for a projector, if a pipeline's worth of them still fits.
func rowPitch(height int, s scene) int {
	const least = 8
	if s.presenting && height >= 2*least {
		return 2
	}
	return 1
}

// number is a row's sequence number, after its wave where several share the machine.
func number(r *sim.Record) string {
	if r.Wave > 0 {
		return fmt.Sprintf("w%-2d %3d", r.Wave, r.Seq)
	}
	return decimal(r.Seq)
}

func seqWidth(s scene) int {
	if rows := s.frame.Rows; len(rows) > 0 {
		return max(3, len(number(&rows[len(rows)-1])))
	}
	return 3
}

func labelWidth(a canvas.Area, s scene) int {
	const least = 27
	return min(max(least, gutterWidth+seqWidth(s)+2+s.textWidth+2), max(a.W*9/20, min(least, a.W*2/3)))
}

func (t *timeline) draw(a canvas.Area, s scene) {
	chart, aside, below := t.split(a, s)
	if aside.W > 0 {
		aside.Sub(0, 0, 1, aside.H).Fill('│', border)
		t.aside.draw(aside.From(1), s)
	}
	if below.H > 0 {
		t.below.draw(below, s)
	}
	t.drawChart(chart, s)
}

func (t *timeline) drawChart(chart canvas.Area, s scene) {
	labels, rows := labelWidth(chart, s), s.frame.Rows
	t.axis = zoomed(chart.W-labels-1, s)
	switch {
	case s.zoom > squeezes:
		t.axis = t.axis.from(s.frame.Cycle-t.axis.span()/2, s)
		drawOverview(chart, s, labels, t.axis)
	case len(rows) > 0:
		t.axis = t.axis.from(rows[0].Begin(), s)
		t.drawRows(chart, s, labels)
	case s.frame.Partial:
		chart.Centre(chart.H/2, muted.Of("Searching…"))
	case s.filter != nil:
		chart.Centre(chart.H/2, plain.Of("No instruction passes the filter."))
	}
}

func (t *timeline) drawRows(a canvas.Area, s scene, labels int) {
	t.axis.drawRuler(a.From(labels), s)
	if t.axis.scale > 1 {
		a.Text(1, 0, muted.Of(words.Count(t.axis.scale, "cycle")+" a column"))
	}
	body, pitch := a.Sub(0, 1, a.W-1, a.H-2), rowPitch(a.H-2, s)
	painter := cellPainter{scene: s, axis: t.axis, lit: litCycles(s)}
	for i := range s.frame.Rows {
		r := &s.frame.Rows[i]
		if s.presenting && r.Begin() > s.frame.Cycle {
			continue
		}
		label, cells := body.Row(i * pitch).SplitX(labels)
		label.OnClick(func(int, int) { s.do(seek.Select(r.Seq)) })
		cells.OnClick(func(x, _ int) { s.do(seek.Visit(r.Seq, painter.axis.cycle(x/painter.axis.pitch))) })
		drawLabel(label, s, r)
		drawTag(cells, painter.draw(cells, r), tag(s, r))
	}
	drawLinks(body, s)
	if !s.presenting {
		spaced(a.Row(a.H-1).Inset(1, 0), painter.legend())
	}
}

func drawLabel(a canvas.Area, s scene, r *sim.Record) {
	if s.breaks.lines[r.Inst.Line] {
		a.Set(0, 0, '●', warning)
	}
	a = a.Sub(gutterWidth, 0, a.W-gutterWidth-1, 1)
	a.Right(seqWidth(s), 0, muted.Of(number(r)))
	text := a.From(seqWidth(s) + 2)
	end := text.Text(0, 0, instruction(r.Inst.Text, s.mnemonicWidth)...)
	switch {
	case r.Seq == s.frame.Selected:
		a.Restyle(highlight)
	case r.Squashed && r.End <= s.frame.Cycle+1:
		text.Sub(0, 0, end, 1).Emphasise(canvas.Faint | canvas.Strike)
	case r.Note != "" && !s.presenting:
		text.Restyle(func(canvas.Style) canvas.Style { return warning })
	case r.Begin() > s.frame.Cycle:
		a.Emphasise(canvas.Faint)
	}
}

// operands names what a consumer reads from a producer.
func operands(info *sim.Info, from, to *sim.Record) string {
	if from == nil || to == nil {
		return ""
	}
	var names []string
	for _, p := range to.Producers {
		if name := info.Things[p.On].Name; p.Seq == from.Seq && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// tag is what is written after a row's cells: how it bears on the selection, or a warning.
func tag(s scene, r *sim.Record) canvas.Span {
	gives, uses := operands(s.info, r, s.frame.Record), operands(s.info, s.frame.Record, r)
	switch {
	case r.Note != "" && (!s.presenting || r.End <= s.frame.Cycle+1):
		return warning.Of("! " + r.Note)
	case s.presenting:
	case gives != "":
		return producer.Of("◀ gives " + gives)
	case uses != "":
		return consumer.Of("▶ uses " + uses)
	case r.Squashed && r.End <= s.frame.Cycle+1:
		return muted.Of("squashed")
	case r.Inst.Pseudo != "":
		return border.Of("from " + r.Inst.Pseudo)
	}
	return canvas.Span{}
}

// drawTag writes a tag after a row's cells or, failing that, before them. Where neither
// has room, its first character stands at the edge.
func drawTag(a canvas.Area, used stretch, tag canvas.Span) {
	switch width := canvas.Width(tag.Text); {
	case width == 0:
	case used.end+2+min(width, 16) <= a.W:
		a.Text(used.end+2, 0, tag)
	case tag.Style == border || tag.Style == muted: // not worth the clutter
	case width+2 <= used.start:
		a.Right(used.start-2, 0, tag)
	default:
		a.Right(a.W, 0, tag.Style.Of(" "+string([]rune(tag.Text)[0])))
	}
}

// drawLinks joins the selected row, in the gutter, to its producers and its consumers.
func drawLinks(a canvas.Area, s scene) {
	rows, pitch := s.frame.Rows, rowPitch(a.H, s)
	selected := slices.IndexFunc(rows, func(r sim.Record) bool { return r.Seq == s.frame.Selected })
	if selected < 0 {
		return
	}
	at := image.Pt(1, selected*pitch)
	if !s.presenting {
		for i := range rows {
			if operands(s.info, &rows[i], &rows[selected]) != "" {
				a.Path(producer, at, image.Pt(1, i*pitch), image.Pt(2, i*pitch))
			} else if operands(s.info, &rows[selected], &rows[i]) != "" {
				a.Path(consumer, at, image.Pt(1, i*pitch), image.Pt(2, i*pitch))
			}
		}
		if slices.ContainsFunc(rows[selected].Producers, func(p sim.Producer) bool { return p.Seq < rows[0].Seq }) {
			a.Path(producer, at, image.Pt(1, -1))
		}
	}
	a.Set(at.X, at.Y, '▸', keycap)
}
