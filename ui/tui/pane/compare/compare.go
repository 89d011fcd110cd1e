// Package compare is the view that sums up how two sides differ.
package compare

import (
	"math"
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

// Title names a side, with its answer. Short of room it leaves out the figures, which the headline of
// the comparison has, then what the two sides' names have in common, and then the limits' lines, to keep
// what limits each.
func Title(d *session.Desk, side, room int) canvas.Line {
	s, chip := d.Sides[side], widget.Chip(sideStyles[side]).Of(" "+sideNames[side]+" ")
	name, answer := widget.Title(s), widget.Headline(s)
	line := func() canvas.Line {
		return slices.Concat(canvas.Line{chip, widget.Plain.Of(" ")}, name, canvas.Line{widget.Muted.Of(" · ")}, answer)
	}
	if verdict := widget.Verdict(s, true); line().Width() > room && verdict != nil {
		answer = verdict
	}
	if line().Width() > room {
		name = distinct(name, widget.Title(d.Sides[1-side]))
	}
	const shortName, leastName = 24, 16
	if verdict := widget.Verdict(s, false); line().Width()-max(0, name.Width()-shortName) > room && verdict != nil {
		answer = verdict
	}
	if over := line().Width() - room; over > 0 && len(name) > 0 {
		var text strings.Builder
		for _, span := range name {
			text.WriteString(span.Text)
		}
		name = canvas.Line{name[0].Style.Of(present.Shorten(text.String(), max(leastName, name.Width()-over)))}
	}
	return line()
}

// distinct is the part of a title from where it first differs from another. It is never empty.
func distinct(title, other canvas.Line) canvas.Line {
	same := 0
	for same < len(title)-1 && same < len(other) && title[same] == other[same] {
		same++
	}
	title = slices.Clone(title[same:])
	title[0].Text = strings.TrimSpace(title[0].Text)
	return title
}

// differences is nil until both sides have been analysed.
func differences(d *session.Desk) *explain.Comparison {
	if a, b := d.Sides[0].Analysis.Value, d.Sides[1].Analysis.Value; a != nil && b != nil {
		return new(explain.Compare(a, b))
	}
	return nil
}

// Headline is the answer for two sides. It gives the main change if that fits beside the clock.
func Headline(d *session.Desk, room int) canvas.Line {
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
	if len(c.Changes) > 0 && line.Width()+canvas.Width(" · "+c.Changes[0]+"  cycle 10,000") <= room {
		line = append(line, widget.Plain.Of(" · "+c.Changes[0]))
	}
	return line
}

// Lead gives the comparison again on other data, in as many cases as fit a line.
func Lead(d *session.Desk, width int) []canvas.Line {
	c := differences(d)
	if c == nil || c.Cases == nil {
		return nil
	}
	var cases canvas.Line
	for i, each := range c.Cases {
		more := append(slices.Clip(cases), widget.Plain.Of(each.String()), widget.Muted.Of(" · "))
		if i == 0 || widget.OnData(more, 0).Width() <= width {
			cases = more
		}
	}
	return []canvas.Line{widget.OnData(cases, width)}
}

func draw(a canvas.Area, s *session.Session) {
	var summary []canvas.Line
	if c := differences(s.Desk); c != nil {
		if len(c.Changes) > 0 {
			summary = append(summary, canvas.Line{widget.Plain.Of(widget.Capitalised(strings.Join(c.Changes, "; "), false) + ".")})
		}
		for _, each := range c.Cases {
			summary = append(summary, canvas.Line{widget.Plain.Of(widget.Capitalised(each.String(), false) + ".")})
		}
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
	session.Own[view](s).Show(a, widget.TextCard("Compared", a.W, Title(s.Desk, 0, math.MaxInt), Title(s.Desk, 1, math.MaxInt)), widget.TextCard("From A to B", a.W, summary...), totals.Card(), waits.Card())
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
