package tui

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// drawHeader puts the answer first, then what is simulated and the cycle, then the tabs.
// Compared sides have titles of their own.
func (m *model) drawHeader(a canvas.Area) {
	a = a.Inset(1, 0)
	s, top := m.scene(), a.Row(0)
	switch {
	case m.presenting:
		clock := top.Right(top.W, 0, keycap.Of("  cycle "+words.Thousands(s.frame.Cycle)))
		top.Sub(0, 0, clock, 1).Text(0, 0, s.title()...)
	case len(m.sides) == 2:
		x := top.Text(0, 0, m.comparisonHeadline()...)
		if tabs := m.drawTabs(a.Row(1)); tabs < x {
			m.drawClock(a.Row(1).From(tabs))
		} else {
			m.drawClock(top.From(x))
		}
	default:
		top.Text(0, 0, s.headline()...)
		title := a.Sub(0, 1, a.W-len("  cycle 10,000 of 10,000"), 1)
		m.drawClock(a.Row(1).From(title.Text(0, 0, s.title()...)))
		m.drawTabs(a.Row(2))
	}
}

// headline is the answer: what the run costs, and what limits it.
func (s *session) headline() canvas.Line {
	extent, total := s.frame.Extent, s.frame.Total
	switch {
	case s.fault() != nil && s.job != nil:
		message := s.fault().Error()
		if placed, ok := errors.AsType[*syntax.Error](s.fault()); ok {
			message = placed.Place() + ": " + placed.Message
		}
		return canvas.Line{warning.Of("Stopped in cycle " + words.Thousands(max(0, extent.End-1))), plain.Of(" · " + message)}
	case s.awaitsInput():
		return canvas.Line{changed.Of("Waiting for input in cycle " + words.Thousands(extent.End)), plain.Of(" · press "), keycap.Of("i"), plain.Of(" to type it")}
	case s.analysis.ready:
		h := s.analysis.value.Headline()
		if len(h.Verdict) == 0 {
			return canvas.Line{strong.Of(h.String())}
		}
		return canvas.Line{strong.Of(strings.Join(h.Figures, " · ") + " · "), plain.Of("limited by "), limiting.Of(h.Verdict.List())}
	}
	line := canvas.Line{
		strong.Of(fmt.Sprintf("IPC %.2f", present.Ratio(total.Instructions(), total.To-total.From))),
		plain.Of(" · " + words.Count(total.Instructions(), "instruction") + " in " + words.Count(total.To-total.From, "cycle")),
	}
	if extent.Err == nil {
		line = append(line, muted.Of(" so far"))
	} else if s.fault() != nil {
		line = append(line, warning.Of(" · "+flawInBrief(s.fault())))
	} else if total.Unfinished > 0 {
		line = append(line, muted.Of(" · "+words.Thousands(total.Unfinished)+" left in flight"))
	}
	return line
}

// flawInBrief says what is wrong with a trace. The last cycle's Why has it in full.
func flawInBrief(flaw error) string {
	if placed, ok := errors.AsType[*syntax.Error](flaw); ok {
		return fmt.Sprintf("fault at line %d; press G", placed.Line)
	}
	return "only a part; press G"
}

// title is what is simulated, and on what.
func (s *session) title() canvas.Line {
	line := canvas.Line{plain.Of(filepath.Base(s.Name))}
	if s.job == nil {
		return append(line, accent.Of("  "+s.info.Machine))
	}
	if s.job.Region != nil {
		line = append(line, muted.Of(" › "), plain.Of(s.job.Name))
	}
	line = append(line, muted.Of(" on "), accent.Of(s.job.Machine.Name))
	if changes := s.Options.Settings; len(changes) > 0 {
		line = append(line, changed.Of(" "+strings.Join(changes, " ")))
	}
	return line
}

// drawTabs returns the column after them. Where there is no room for all their names, the
// others show only their numbers.
func (m *model) drawTabs(a canvas.Area) (x int) {
	tabs, width := m.tabs(), 0
	for _, t := range tabs {
		width += len(" 1 " + t.String() + " ")
	}
	for i, t := range tabs {
		name := " " + t.String()
		if width > a.W && t != m.tab {
			name = ""
		}
		label := canvas.Line{keycap.Of(" " + decimal(i+1)), plain.Of(name + " ")}
		if t == m.tab {
			label[0].Style, label[1].Style = chosen, chosen
		}
		a.Sub(x, 0, label.Width(), 1).OnClick(func(int, int) { m.tab = t })
		x = a.Text(x, 0, label...)
	}
	return x
}

// drawClock shows the cycle at the right of an area and, if there is room, the whole run
// in miniature: its pace, and the cursor in it.
func (m *model) drawClock(a canvas.Area) {
	const leastSpark, widestSpark = 8, 32
	s := m.scene()
	last := words.Thousands(max(0, s.frame.Extent.End-1))
	clock := canvas.Line{muted.Of("cycle "), strong.Of(words.Thousands(s.frame.Cycle)), muted.Of(" of " + last)}
	spark := min(widestSpark, m.width/5, a.W-len("   cycle  of ")-2*len(last))
	if spark < leastSpark {
		if clock.Width() >= a.W {
			clock = clock[:2]
		}
		if clock.Width() < a.W {
			a.Right(a.W, 0, clock...)
		}
		return
	}
	x := wholeRun(spark, s)
	rates := x.rates(s.frame.Intervals, (*sim.Summary).Instructions)
	chart := a.From(a.W - len(rates))
	a.Right(a.W-len(rates)-1, 0, clock...)
	chart.OnClick(func(column, _ int) { s.do(seek.GoTo(x.cycle(column))) })
	most := peak(rates)
	for column, rate := range rates {
		style := border
		if column <= x.column(s.frame.Cycle) {
			style = accent
		}
		chart.Set(column, 0, level(max(0.1, 0.5*present.Ratio(rate, most))), style)
	}
}
