// Package bottleneck is the view of what limits a run, by how much, and what relaxing it would gain.
package bottleneck

import (
	"cmp"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/timeline"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

type view struct {
	widget.Board
	experiment int  // the cursor in the what-if table
	scrolled   bool // the last move went past an end of it
}

// Pane is the Bottleneck view.
func Pane() pane.Pane {
	return pane.Pane{
		Name: "Bottleneck", Offered: (*session.Session).Simulated, Needs: needs, Draw: draw, Move: move, Selects: true,
		Keys: []pane.Binding{
			{Group: pane.Selection, Keys: widget.Keys("enter"), Meaning: "Bottleneck: compare with the what-if", Hint: "compare", Rank: 1,
				Do: openExperiment},
		},
	}
}

// move goes through the what-if table, and scrolls beyond its ends.
func move(s *session.Session, lines int) {
	b := session.Own[view](s)
	to := widget.Clamp(b.experiment+lines, 0, len(s.Experiments.Value)-1)
	if b.scrolled = to == b.experiment; b.scrolled {
		b.Scroll += lines
	}
	b.experiment = to
}

func openExperiment(s *session.Session) {
	if i := session.Own[view](s).experiment; i < len(s.Experiments.Value) {
		s.Compare(session.With(s.Experiments.Value[i].Settings...))
	}
}

// A tall screen gives its lower half to the critical path.
func needs(a canvas.Area, s *session.Session, view *seek.View) {
	if _, path := a.SplitY(a.H/2 + 1); a.H >= widget.TallScreen {
		*view = timeline.PathRows(path, s)
	}
}

func draw(a canvas.Area, s *session.Session) {
	if !s.Analyse() {
		a.Centre(a.H/2, widget.StandIn(&s.Analysis))
		return
	}
	code := max(7, a.H/2-2) // instructions
	if top, path := a.SplitY(a.H / 2); a.H >= widget.TallScreen {
		widget.Heading(path, widget.Strong.Of("The critical path, cycle by cycle"))
		timeline.DrawPath(path.Sub(0, 1, path.W, path.H-1), s)
		a, code = top, max(7, top.H/2-2)
		if a.W >= 4*widget.LeastColumn { // the other cards go beside it
			code = a.H/2 + 1
		}
	}
	const mostBounds = 7
	b, analysis := session.Own[view](s), s.Analysis.Value
	var verdict widget.Card
	if headline := widget.Headline(s); s.Comparing() && headline.Width() > a.W-2 {
		verdict = widget.TextCard("Verdict", a.W, headline)
	}
	leading, trailing := codeChanges(s, a.W), widget.Card{}
	if s.Comparing() { // the figures are what differ, and each side has little room
		leading, trailing = trailing, leading
	}
	b.Show(a, verdict, leading, onOtherData(analysis, a.W), limitedCode(s, analysis, a.W/2-widget.ColumnGap, code),
		widget.Chart{Title: "CPI stack", Note: "cycles, and per instruction"}.With(present.Stack(analysis)).Card(),
		widget.Chart{Title: "Bounds", Note: "cycles/iteration"}.With(present.Bounds(analysis, mostBounds)).Card(),
		trailing, b.whatIfs(s, widget.Half(a)), pathSteps(s), eventCounts(analysis.Total.Counters.Events), assumptions(s, widget.Half(a)))
}

func (b *view) whatIfs(s *session.Session, width int) widget.Card {
	ready := s.TryWhatIfs()
	experiments, analysis := s.Experiments.Value, s.Analysis.Value
	b.experiment = widget.Clamp(b.experiment, 0, len(experiments)-1)
	labels, advice := 0, 0
	for _, e := range experiments {
		labels = max(labels, canvas.Width(e.Label))
		if e.Advice != "" {
			advice = 2
		}
	}
	cursor := 0
	if b.experiment > 0 && !b.scrolled {
		cursor = 1 + b.experiment
	}
	return widget.Card{Width: width, Height: widget.FixedHeight(1 + max(1, len(experiments)) + advice), Cursor: cursor, Draw: func(a canvas.Area) {
		widget.Titled(a, "What if", "each was simulated; enter compares")
		switch {
		case s.AwaitsInput():
			a.Text(2, 1, widget.Muted.Of("These are tried once the program has had its input."))
		case !ready:
			a.Text(2, 1, widget.StandIn(&s.Experiments))
		case len(experiments) == 0:
			a.Text(2, 1, widget.Muted.Of(cmp.Or(analysis.Omitted.NoGains(), "There is nothing to relax.")))
		}
		figures := len(analysis.Cost().Number()) + 2
		labels := min(labels, a.W-figures-len("  10.00× as fast  ")-4)
		for i, e := range experiments {
			row, style := a.Row(1+i), widget.Muted
			if e.Gain >= present.Worthwhile {
				style = widget.Better
			}
			row.OnClick(func(int, int) { b.experiment = i })
			row.Sub(2, 0, labels, 1).Text(0, 0, widget.Plain.Of(e.Label))
			row.Right(2+labels+figures, 0, widget.Plain.Of(e.Cost.Number()))
			row.Text(4+labels+figures, 0, style.Of(explain.Comparison{Before: analysis.Cost(), After: e.Cost}.Speedup()))
			widget.Bar(row.From(4+labels+figures+len("10.00× as fast")), e.Gain, widget.Busy)
			if i == b.experiment {
				row.Set(0, 0, '▸', widget.Keycap)
				row.Sub(2, 0, labels, 1).Restyle(widget.Highlight)
				a.Sub(2, 1+len(experiments), a.W-2, advice).Lines(canvas.Line{widget.Accent.Of(e.Advice)}.Wrap(a.W-2, 0))
			}
		}
	}}
}

// pathSteps charts where the critical path spends the run's cycles.
func pathSteps(s *session.Session) widget.Card {
	const most = 8
	s.TracePath()
	path, chart := s.Critical.Value.Path, widget.Chart{Title: "Critical path", Note: "line→line, cycles"}
	if s.PathIsLocal() {
		chart.Note = "near the cursor"
	}
	steps, files := path[:min(most, len(path))], map[string]bool{}
	for _, step := range steps {
		files[fileOf(s.Info.Code[step.From].Number())], files[fileOf(s.Info.Code[step.To].Number())] = true, true
	}
	for _, step := range steps {
		from, to := s.Info.Code[step.From].Number(), s.Info.Code[step.To].Number()
		file := fileOf(from)
		label := from + "→" + strings.TrimPrefix(to, file) + " " // a file is named once
		if len(files) == 1 {
			label = strings.TrimPrefix(label, file) // or not at all, to leave room for the cause
		}
		if step.Carried {
			label += "↻ "
		}
		if step.Cause == sim.NoCause {
			label += "its own stages"
		} else {
			label += s.Info.Things[step.On].Name
		}
		if step.Cycles > 0 {
			chart.Add(label, words.Thousands(step.Cycles), present.Ratio(step.Cycles, path.Cycles()), widget.CauseStyle(step.Cause))
		}
	}
	return chart.Card()
}

// fileOf is the "dot.c:" of "dot.c:12".
func fileOf(number string) string { return number[:strings.LastIndex(number, ":")+1] }

func eventCounts(events []sim.Count) widget.Card {
	if len(events) == 0 {
		return widget.Card{}
	}
	var lines []canvas.Line
	for _, event := range events {
		lines = append(lines, canvas.Line{widget.Plain.Of(event.Name + ": "), widget.Strong.Of(words.Thousands(event.Value))})
	}
	return widget.TextCard("Events", 0, lines...)
}

func assumptions(s *session.Session, width int) widget.Card {
	lines := []canvas.Line{{widget.Plain.Of(s.Setup.Machine.Name + ": " + s.Setup.Machine.Source)}}
	for _, text := range s.Setup.Assumptions(s.Info) {
		lines = append(lines, canvas.Line{widget.Muted.Of("· " + text)})
	}
	return widget.TextCard("Model and assumptions", width, lines...)
}
