package tui

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// drawBelow fills the pane under the view: a lesson's note if there is one, and Why or, in
// Code, the line's details.
func (m *model) drawBelow(a canvas.Area) {
	if a.H == 0 {
		return
	}
	s := m.scene()
	if s.lesson() != nil && (len(m.sides) == 1 || a.W >= wideScreen) {
		a = drawLessonNote(a, s)
	}
	switch {
	case a.H < 2:
	case m.tab == codeTab:
		s.code.drawDetails(a, s)
	case s.fault() != nil && s.frame.Cycle >= s.frame.Extent.End-1:
		drawFault(a, s)
	default:
		drawWhy(a, s)
	}
}

// drawWhy explains the selected instruction's wait, back to its root. Where the chain does
// not fit, links before the root are left out.
func drawWhy(a canvas.Area, s scene) {
	heading(a, strong.Of(s.why.Question))
	text, links := a.Sub(1, 1, a.W-2, a.H-1), s.why.Links
	paragraphs := chainLines(links, false, text.W)
	for len(links) > 1 && len(slices.Concat(paragraphs...)) > text.H {
		if root := len(links) - 1; root > 1 {
			links = slices.Concat(links[:root-1], links[root:])
		} else {
			links = links[:1]
		}
		paragraphs = chainLines(links, true, text.W)
	}
	y := 0
	for i, lines := range paragraphs {
		part := text.Sub(0, y, text.W, len(lines))
		part.Lines(lines)
		part.OnClick(func(int, int) { s.jump(links[i].Seq, links[i].Cycle) })
		y += len(lines)
	}
	if best := s.bestExperiment(); best != nil && y < text.H && !s.presenting {
		text.Text(0, min(y+1, text.H-1), muted.Of("What if: "), plain.Of(best.Label+" → "), better.Of(best.Cost.String()))
	}
}

// chainLines sets each link a step further in than the last.
func chainLines(links []explain.Link, shortened bool, width int) (paragraphs [][]canvas.Line) {
	for depth, link := range links {
		indent, lead := 2*min(depth, 4), ""
		if depth > 0 {
			lead = strings.Repeat(" ", indent-2) + "└ "
		}
		if shortened && depth > 0 && depth == len(links)-1 {
			lead += "… "
		}
		line := append(canvas.Line{muted.Of(lead)}, sentence(link.Text, causeStyle(link.Cause))...)
		paragraphs = append(paragraphs, line.Wrap(width, indent))
	}
	return paragraphs
}

// sentence picks out the instructions that a sentence names.
func sentence(text string, style canvas.Style) (line canvas.Line) {
	for word := range strings.SplitAfterSeq(text, " ") {
		digits := len(word) - len(strings.TrimLeft(strings.TrimPrefix(word, "#"), "0123456789"))
		if word == "" || word[0] != '#' || digits < 2 {
			digits = 0
		}
		line = append(line, style.With(canvas.Bold).Of(word[:digits]), plain.Of(word[digits:]))
	}
	return line
}

func drawFault(a canvas.Area, s scene) {
	fault := s.fault()
	if s.job == nil {
		heading(a, warning.Of("The log is not shown whole"))
		var paragraphs []canvas.Line
		for line := range strings.SplitSeq(fault.Error(), "\n") {
			paragraphs = append(paragraphs, canvas.Line{plain.Of(line)})
		}
		a.Sub(1, 1, a.W-2, a.H-1).Lines(wrap(paragraphs, a.W-2))
		return
	}
	heading(a, warning.Of("The run stops here"), muted.Of(" · step back to see how it came to this"))
	paragraphs := []canvas.Line{{plain.Of(fault.Error())}}
	if placed, ok := errors.AsType[*syntax.Error](fault); ok {
		paragraphs = []canvas.Line{{plain.Of(capitalised(placed.Place()) + ": " + placed.Message)}, {muted.Of(placed.Hint)}}
	}
	a.Sub(1, 1, a.W-2, a.H-1).Lines(wrap(paragraphs, a.W-2))
}

// bestExperiment is the what-if that gains most, once they have been tried; or nil.
func (s *session) bestExperiment() *explain.Experiment {
	if all := s.experiments.value; len(all) > 0 && all[0].Gain >= worthwhile {
		return &all[0]
	}
	return nil
}

func (s *session) jump(seq sim.Seq, cycle sim.Cycle) {
	s.trail = append(s.trail, s.frame.Place)
	s.do(seek.Visit(seq, cycle))
}

func (m *model) jumpToCulprit() {
	switch s, links := m.side(), m.side().why.Links; {
	case len(links) > 1:
		s.jump(links[1].Seq, links[1].Cycle)
	case len(links) == 1 && links[0].Culprit != sim.Nobody:
		s.jump(links[0].Culprit, links[0].Cycle)
	default:
		m.notice = "No other instruction is to blame. Press n for the next stall."
	}
}

func (m *model) jumpBack() {
	s := m.side()
	last := len(s.trail) - 1
	s.do(seek.Restore(s.trail[last]))
	s.trail = s.trail[:last]
}
