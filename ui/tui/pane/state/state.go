// Package state is the view of a program's console, registers and memory, and takes its input.
package state

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/dialog"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/display"
	"github.com/pipescope/pipescope/ui/tui/pane/machine"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

const name = "State"

type view struct{ machine.Tables }

func Pane() pane.Pane {
	reads := (*session.Session).ReadsInput
	return pane.Pane{
		Name: name, Offered: reads,
		Needs: func(_ canvas.Area, _ *session.Session, view *seek.View) { view.Tables = true },
		Draw: func(a canvas.Area, s *session.Session) {
			session.Own[view](s).Draw(drawPlace(a, s), s, sim.Console, sim.State)
		},
		Move: func(s *session.Session, lines int) { session.Own[view](s).Scroll += lines },
		Keys: append(debuggingKeys(), []pane.Binding{
			machine.InFull(),
			{Group: pane.Experiments, Keys: widget.Keys("i"), Meaning: "type the program's input", Anywhere: true, When: reads, Do: AskInput},
			{Group: pane.Experiments, Keys: widget.Keys("I"), Meaning: "start again, with no input typed",
				Anywhere: true, When: reads, Do: func(s *session.Session) { s.Vary(session.Afresh) }},
		}...),
	}
}

// AskInput types a line into a program that waits for one.
func AskInput(s *session.Session) {
	if !s.AwaitsInput() {
		s.Notice = "The program is not waiting for input. Press I to start it again."
		return
	}
	if s.Sides[0].ReadsInput() && s.Sides[len(s.Sides)-1].ReadsInput() && !(s.Setup.Draws && s.Desk.View() == display.Name) {
		s.Show(name)
	}
	s.Do(seek.Last)
	dialog.Ask(s.Desk, "Input", "enter sends a line; ctrl+d ends the input", "", func(text string) error {
		s.Feed(text + "\n")
		return nil
	}).End = func() { s.Feed("") }
}
