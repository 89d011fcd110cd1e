package tui

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// comparison is the view that sums up how two sides differ.
type comparison struct{ board }

var sideNames = [...]string{"A", "B"}

func sideChip(side int) canvas.Span {
	return chip([...]canvas.Style{accent, {Ink: purple}}[side]).Of(" " + sideNames[side] + " ")
}

// compareWith shows a subject beside the focused side, as the second of the two.
func (m *model) compareWith(build func() (subject, error)) {
	m.load(&m.loading, build, func(second subject) {
		m.closeComparison()
		m.show(1, second)
		if m.tab != codeTab && m.tab != machineTab {
			m.tab = timelineTab
		}
	})
}

// compareWithBeforeSave puts the older version first, so that the summary reads forwards.
func (m *model) compareWithBeforeSave() {
	before := *m.beforeSave
	before.Name, before.snapshot = before.Name+" before the save", true
	m.load(&m.loading, before.start, func(before subject) {
		m.closeComparison()
		m.show(1, before)
		m.sides[0], m.sides[1], m.focus = m.sides[1], m.sides[0], 1
	})
}

// closeComparison keeps the focused side.
func (m *model) closeComparison() {
	if len(m.sides) == 2 {
		m.sides[1-m.focus].end()
		m.sides, m.focus = []*session{m.side()}, 0
		m.side().do(seek.Step(0)) // back within its own run, if the other was longer
	}
	if !m.tab.offered(m) {
		m.tab = timelineTab
	}
}

// differences is nil until both sides have been analysed.
func differences(sides []*session) *explain.Comparison {
	if a, b := sides[0].analysis, sides[1].analysis; a.ready && b.ready {
		return new(explain.Compare(a.value, b.value))
	}
	return nil
}

func (m *model) comparisonHeadline() canvas.Line {
	c := differences(m.sides)
	if c == nil {
		return m.side().headline()
	}
	if !c.Comparable() {
		return canvas.Line{strong.Of(c.Before.String() + " against " + c.After.String())}
	}
	style := better
	if c.After.Cycles > c.Before.Cycles {
		style = warning
	}
	line := canvas.Line{strong.Of(c.Before.String() + " → " + c.After.String() + ": "), style.Of(c.Speedup())}
	if m.width >= wideScreen && len(c.Changes) > 0 {
		line = append(line, plain.Of(" · "+c.Changes[0]))
	}
	return line
}

func (m *model) drawSideTitle(a canvas.Area, side int) {
	s := m.sides[side]
	a.OnClick(func(int, int) { m.focus = side })
	mark := plain.Of("  ")
	if side == m.focus {
		mark = keycap.Of(" ▸")
	}
	a.Fill('─', border)
	title := slices.Concat(canvas.Line{mark, sideChip(side), plain.Of(" ")}, s.title(), canvas.Line{muted.Of(" · ")}, s.headline(), canvas.Line{plain.Of(" ")})
	a.Text(0, 0, title...)
}

func (c *comparison) draw(a canvas.Area, s scene) {
	var about []canvas.Line
	for i, side := range s.sides {
		about = append(about, slices.Concat(canvas.Line{sideChip(i), plain.Of(" ")}, side.title(), canvas.Line{muted.Of(" · ")}, side.headline()))
	}
	var summary []canvas.Line
	if c := differences(s.sides); c != nil && len(c.Changes) > 0 {
		summary = append(summary, canvas.Line{plain.Of(strings.Join(c.Changes, "; ") + ".")})
	}
	for _, text := range s.sides[1].changes {
		summary = append(summary, canvas.Line{accent.Of(text)})
	}
	c.show(a, []card{
		textCard("Compared", a.W, about),
		textCard("From A to B", a.W, summary),
		pairCard("Totals", s.sides, []string{"cycles", "instructions", "squashed"}, func(t *sim.Summary) []int64 {
			return []int64{int64(t.To - t.From), t.Instructions(), t.Squashed}
		}),
		pairCard("Cycles of waiting", s.sides, causeMeanings(), func(t *sim.Summary) []int64 { return t.Waited[:] }),
	})
}

func causeMeanings() (meanings []string) {
	for cause := range sim.Causes {
		meanings = append(meanings, present.Meaning(cause))
	}
	return meanings
}

// pairCard charts figures of both sides, each pair to its own scale.
func pairCard(title string, sides []*session, labels []string, figures func(*sim.Summary) []int64) card {
	var meters []meter
	first, second := figures(sides[0].frame.Total), figures(sides[1].frame.Total)
	for i, label := range labels {
		most := max(first[i], second[i])
		for side, value := range []int64{first[i], second[i]} {
			if most > 0 {
				meters = append(meters, meter{label, words.Thousands(value) + " " + sideNames[side], present.Ratio(value, most), canvas.Style{Ink: sideChip(side).Style.Paper}})
			}
			label = ""
		}
	}
	return meterCard(title, "", meters)
}
