// Package compare is the view that sums up how two sides differ.
package compare

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

type view struct{ widget.Board }

func Pane() pane.Pane {
	return pane.Pane{
		Name: "Compare", Offered: (*session.Session).Comparing, Draw: draw, Joint: true,
		Move: func(s *session.Session, lines int) { session.Own[view](s).Scroll += lines },
	}
}

var (
	sideNames  = [...]string{"A", "B"}
	sideStyles = [...]canvas.Style{{Ink: widget.Blue}, {Ink: widget.Purple}}
)

// Title names a side, with its answer.
func Title(d *session.Desk, side int) canvas.Line {
	s, name := d.Sides[side], widget.Chip(sideStyles[side]).Of(" "+sideNames[side]+" ")
	return slices.Concat(canvas.Line{name, widget.Plain.Of(" ")}, widget.Title(s), canvas.Line{widget.Muted.Of(" · ")}, widget.Headline(s))
}

// differences is nil until both sides have been analysed.
func differences(d *session.Desk) *explain.Comparison {
	if a, b := d.Sides[0].Analysis.Value, d.Sides[1].Analysis.Value; a != nil && b != nil {
		return new(explain.Compare(a, b))
	}
	return nil
}

// Headline is the answer for two sides. If there is room, it gives the main change.
func Headline(d *session.Desk, roomy bool) canvas.Line {
	c := differences(d)
	if c == nil {
		return widget.Headline(d.Side())
	}
	if !c.Comparable() {
		line := canvas.Line{widget.Strong.Of(c.Before.String() + " against " + c.After.String())}
		if len(c.Changes) > 0 {
			line = append(line, widget.Plain.Of(" · "+c.Changes[0]))
		}
		return line
	}
	style := widget.Better
	if c.After.Cycles > c.Before.Cycles {
		style = widget.Warning
	}
	line := canvas.Line{widget.Strong.Of(c.Before.String() + " → " + c.After.String() + ": "), style.Of(c.Speedup())}
	if roomy && len(c.Changes) > 0 {
		line = append(line, widget.Plain.Of(" · "+c.Changes[0]))
	}
	return line
}

func draw(a canvas.Area, s *session.Session) {
	var summary []canvas.Line
	if c := differences(s.Desk); c != nil && len(c.Changes) > 0 {
		summary = append(summary, canvas.Line{widget.Plain.Of(strings.Join(c.Changes, "; ") + ".")})
	}
	for _, text := range s.Sides[1].Changes {
		summary = append(summary, canvas.Line{widget.Accent.Of(text)})
	}
	totals, waits := widget.Chart{Title: "Totals"}, widget.Chart{Title: "Cycles of waiting"}
	first, second := s.Sides[0].Frame.Total, s.Sides[1].Frame.Total
	addPair(&totals, "cycles", int64(first.To-first.From), int64(second.To-second.From))
	addPair(&totals, "instructions", first.Instructions(), second.Instructions())
	addPair(&totals, "squashed", first.Squashed, second.Squashed)
	for cause := range sim.Causes {
		addPair(&waits, present.Meaning(cause), first.Waited[cause], second.Waited[cause])
	}
	session.Own[view](s).Show(a, widget.TextCard("Compared", a.W, Title(s.Desk, 0), Title(s.Desk, 1)), widget.TextCard("From A to B", a.W, summary...), totals.Card(), waits.Card())
}

// addPair charts a figure of both sides, to a scale of its own.
func addPair(chart *widget.Chart, label string, values ...int64) {
	for side, value := range values {
		if most := slices.Max(values); most > 0 {
			chart.Add(label, words.Thousands(value)+" "+sideNames[side], present.Ratio(value, most), sideStyles[side])
		}
		label = ""
	}
}
