// Package why is what stands below a view: why the selected instruction waits, and a lesson's note.
package why

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// Draw explains the selected instruction's wait or, at the end of a run that stopped short, the fault.
func Draw(a canvas.Area, s *session.Session) {
	fault := s.Fault()
	switch {
	case fault == nil || s.Frame.Cycle < s.Frame.Extent.End-1:
		DrawChain(a, s)
	case !s.Simulated():
		var paragraphs []canvas.Line
		for line := range strings.SplitSeq(fault.Error(), "\n") {
			paragraphs = append(paragraphs, canvas.Line{widget.Plain.Of(line)})
		}
		widget.Paragraphs(widget.Heading(a, widget.Warning.Of("The log is not shown whole")), paragraphs...)
	default:
		message, hint := fault.Error(), ""
		if placed, ok := errors.AsType[*syntax.Error](fault); ok {
			message, hint = widget.Capitalised(placed.Place(), placed.Included)+": "+placed.Message, placed.Hint
		}
		a = widget.Heading(a, widget.Warning.Of("The run stops here"), widget.Muted.Of(" · step back to see how it came to this"))
		widget.Paragraphs(a, canvas.Line{widget.Plain.Of(message)}, canvas.Line{widget.Muted.Of(hint)})
	}
}

// DrawChain explains the selected instruction's wait, and gives the best what-if where there is room.
func DrawChain(a canvas.Area, s *session.Session) {
	rest := DrawLinks(a, s, s.Why)
	if all := s.Experiments.Value; len(all) > 0 && all[0].Gain >= present.Worthwhile && !s.Presenting {
		line := canvas.Line{widget.Muted.Of("What if: "), widget.Plain.Of(all[0].Label + " → "), widget.Better.Of(all[0].Cost.String())}
		if line.Width() > rest.W { // the headline has the unit
			line[2].Text = all[0].Cost.Number()
		}
		rest.Text(0, min(1, rest.H-1), line...)
	}
}

// DrawLinks draws a chain back to its root, and returns the room that is left. Where it does not
// fit, links before the root are left out.
func DrawLinks(a canvas.Area, s *session.Session, chain explain.Chain) canvas.Area {
	text, links := widget.Heading(a, widget.Strong.Of(chain.Question)), chain.Links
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
		part.OnClick(func(int, int) { s.Jump(links[i].Seq, links[i].Cycle) })
		y += len(lines)
	}
	_, rest := text.SplitY(y)
	return rest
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
		line := append(canvas.Line{widget.Muted.Of(lead)}, sentence(link.Text, widget.CauseStyle(link.Cause))...)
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
		line = append(line, style.With(canvas.Bold).Of(word[:digits]), widget.Plain.Of(word[digits:]))
	}
	return line
}

// Culprit is the key that follows the chain.
func Culprit() pane.Binding {
	return pane.Binding{Group: pane.Selection, Keys: widget.Keys("enter"), Meaning: "jump to the culprit", Hint: "cause", Rank: 3, Do: jumpToCulprit}
}

func jumpToCulprit(s *session.Session) {
	switch links := s.Why.Links; {
	case len(links) > 1:
		s.Jump(links[1].Seq, links[1].Cycle)
	case len(links) == 1 && links[0].Culprit != sim.Nobody:
		s.Jump(links[0].Culprit, links[0].Cycle)
	default:
		s.Notice = "No other instruction is to blame. Press n for the next stall."
	}
}
