package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// bottleneck shows what limits a run, by how much, and what relaxing it would gain.
type bottleneck struct {
	board
	experiment int  // the cursor in the what-if table
	scrolled   bool // the last move went past an end of it
}

// move goes through the what-if table, and scrolls beyond its ends.
func (b *bottleneck) move(s scene, lines int) {
	to := clamp(b.experiment+lines, 0, len(s.experiments.value)-1)
	if b.scrolled = to == b.experiment; b.scrolled {
		b.scroll += lines
	}
	b.experiment = to
}

// pathDisplay is how the timeline is shown under the cards.
var pathDisplay = display{critical: true}

// split gives the lower part of a tall screen to the critical path.
func (*bottleneck) split(a canvas.Area) (cards, path canvas.Area) {
	if a.H < tallScreen {
		return a.SplitY(a.H)
	}
	return a.SplitY(a.H / 2)
}

func (b *bottleneck) draw(a canvas.Area, s scene) {
	analysis := s.analysis.value
	if analysis == nil {
		a.Centre(a.H/2, s.analysis.standIn())
		return
	}
	a, path := b.split(a)
	if path.H > 0 {
		heading(path, strong.Of("The critical path, cycle by cycle"))
		s.display = pathDisplay
		s.timeline.drawChart(path.Sub(0, 1, path.W, path.H-1), s)
	}
	cards := []card{limitedCode(s, analysis, a.W/2-columnGap, max(7, a.H/2-2)), bounds(analysis), b.whatIfs(s, half(a))}
	if verdict := s.headline(); verdict.Width() > a.W-2 {
		cards = slices.Insert(cards, 0, textCard("Verdict", a.W, []canvas.Line{verdict}))
	}
	if s.path.ready {
		cards = append(cards, pathSteps(s))
	}
	if events := analysis.Total.Counters.Events; len(events) > 0 {
		cards = append(cards, eventCounts(events))
	}
	b.show(a, append(cards, assumptions(s, half(a))))
}

// bounds charts the pace that each limit alone would allow or, for a program, its CPI stack.
func bounds(a *explain.Analysis) card {
	const most = 7
	var meters []meter
	for i, share := range a.Stack {
		style := causeStyle(share.Cause)
		if i > 0 && share.Cause == sim.NoCause {
			style = muted // filling and draining
		}
		value := fmt.Sprintf("%.2f", present.Ratio(share.Cycles, a.Total.Instructions()))
		meters = append(meters, meter{share.Name, words.Thousands(share.Cycles) + "  " + value, present.Ratio(share.Cycles, a.Cycles()), style})
	}
	if meters != nil {
		return meterCard("CPI stack", "cycles, and per instruction", meters)
	}
	for _, bound := range a.Bounds[:min(most, len(a.Bounds))] {
		label := strings.TrimPrefix(bound.Phrase, "the ")
		meters = append(meters, meter{label, fmt.Sprintf("%.2f", bound.Cycles), present.Ratio(bound.Cycles, max(a.Pace, a.Bounds[0].Cycles)), causeStyle(bound.Cause)})
	}
	return meterCard("Bounds", "cycles/iteration", meters)
}

func (b *bottleneck) whatIfs(s scene, width int) card {
	experiments, analysis := s.experiments.value, s.analysis.value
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
	return card{width: width, height: fixedHeight(1 + max(1, len(experiments)) + advice), cursor: cursor, draw: func(a canvas.Area) {
		titled(a, "What if", "each was simulated; enter compares")
		switch {
		case !s.experiments.ready:
			a.Text(2, 1, s.experiments.standIn())
		case len(experiments) == 0:
			a.Text(2, 1, muted.Of("There is nothing to relax."))
		}
		figures := len(analysis.Cost().Number()) + 2
		labels := min(labels, a.W-figures-len("  10.00× as fast  ")-4)
		for i, e := range experiments {
			row, style := a.Row(1+i), muted
			if e.Gain >= worthwhile {
				style = better
			}
			row.OnClick(func(int, int) { b.experiment = i })
			row.Sub(2, 0, labels, 1).Text(0, 0, plain.Of(e.Label))
			row.Right(2+labels+figures, 0, plain.Of(e.Cost.Number()))
			row.Text(4+labels+figures, 0, style.Of(explain.Comparison{Before: analysis.Cost(), After: e.Cost}.Speedup()))
			bar(row.From(4+labels+figures+len("10.00× as fast")), e.Gain, busy)
			if i == b.experiment {
				row.Set(0, 0, '▸', keycap)
				row.Sub(2, 0, labels, 1).Restyle(highlight)
				a.Sub(2, 1+len(experiments), a.W-2, advice).Lines(canvas.Line{accent.Of(e.Advice)}.Wrap(a.W-2, 0))
			}
		}
	}}
}

// worthwhile is the least gain that is shown as one.
const worthwhile = 0.02

func (m *model) openExperiment() {
	s := m.side()
	if i := s.bottleneck.experiment; i < len(s.experiments.value) {
		settings := s.experiments.value[i].Settings
		m.compareWith(func() (subject, error) { return s.with(settings...) })
	}
}

// pathSteps charts where the critical path spends the run's cycles.
func pathSteps(s scene) card {
	const most = 8
	path := s.path.value.Path
	var meters []meter
	for _, step := range path[:min(most, len(path))] {
		label := s.info.Code[step.From].Number() + "→" + s.info.Code[step.To].Number() + " "
		if step.Carried {
			label += "↻ "
		}
		if step.Cause == sim.NoCause {
			label += "its own stages"
		} else {
			label += s.info.Things[step.On].Name
		}
		if step.Cycles > 0 {
			meters = append(meters, meter{label, words.Thousands(step.Cycles), present.Ratio(step.Cycles, path.Cycles()), causeStyle(step.Cause)})
		}
	}
	return meterCard("Critical path", "line→line, cycles", meters)
}

func eventCounts(events []sim.Count) card {
	var lines []canvas.Line
	for _, event := range events {
		lines = append(lines, canvas.Line{strong.Of(words.Thousands(event.Value)), plain.Of(" " + event.Name)})
	}
	return textCard("Events", 0, lines)
}

func assumptions(s scene, width int) card {
	lines := []canvas.Line{{plain.Of(s.job.Machine.Name + ": " + s.job.Machine.Source)}}
	for _, text := range s.job.Assumptions(s.info) {
		lines = append(lines, canvas.Line{muted.Of("· " + text)})
	}
	return textCard("Model and assumptions", width, lines)
}
