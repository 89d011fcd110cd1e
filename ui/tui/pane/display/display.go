// Package display is the view of what a program has drawn, as of the cursor's cycle.
package display

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/machine"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

const Name = "Display"

type view struct{ machine.Tables }

func Pane() pane.Pane {
	draws := func(s *session.Session) bool { return s.Simulated() && s.Setup.Draws }
	return pane.Pane{
		Name:    Name,
		Offered: draws, Opens: draws,
		Needs: func(_ canvas.Area, _ *session.Session, view *seek.View) { view.Tables = true },
		Draw:  draw,
		Move:  func(s *session.Session, lines int) { session.Own[view](s).Scroll += lines },
	}
}

// draw gives the picture all the room that it can use, and the program's state what is left beside it.
func draw(a canvas.Area, s *session.Session) {
	const leastForState, leastForConsole, leastHeading = 42, 20, 35
	t := machine.TableOf(s.Frame.Tables, sim.Screen)
	if t == nil {
		return
	}
	inner := a.Inset(1, 0)
	fit := widget.FitPicture(t.Picture, inner.W, inner.H-1)
	left, beside := inner.SplitX(max(fit.Columns, leastHeading))
	switch tables := session.Own[view](s); {
	case beside.W >= leastForState:
		tables.Draw(a.From(left.W+1), s, sim.Console, sim.State)
	case beside.W >= leastForConsole:
		tables.Draw(a.From(left.W+1), s, sim.Console)
	default:
		left = inner
	}
	widget.Titled(left, t.Title, t.Detail+fit.Note())
	fit.Draw(left.Sub((left.W-fit.Columns)/2, 1, fit.Columns, fit.Lines))
}
