package tui

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/dialog"
	"github.com/pipescope/pipescope/ui/tui/editor"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/state"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// What the keys of every pane do, where that is more than a call to the session.

const filterExample = "stall:register   op:v* and wait>3   reg:xmm1   line:12   iter:3..5"

// step moves by cycles, or as the pane does. Stepping past the end of a program that waits for
// input asks for it.
func (m *model) step(s *session.Session, steps int) {
	cycles := sim.Cycle(steps)
	if step := m.shown().Step; step != nil {
		cycles = step(s, steps)
	}
	if cycles > 0 && s.AwaitsInput() && s.AtEnd() {
		state.AskInput(s)
	} else {
		s.Do(seek.Step(cycles))
	}
}

func (m *model) move(s *session.Session, lines int) {
	if move := m.shown().Move; move != nil {
		move(s, lines)
	}
}

func (m *model) turnTab(s *session.Session, way int) {
	tabs := m.tabs()
	s.Show(tabs[(slices.Index(tabs, m.shown())+way+len(tabs))%len(tabs)].Name)
}

func (m *model) numberedTab(s *session.Session) {
	if tabs, index := m.tabs(), int(m.pressed.Runes[0]-'1'); index < len(tabs) {
		s.Show(tabs[index].Name)
	}
}

func (m *model) help(s *session.Session) {
	var marks []pane.Section
	for _, p := range m.panes {
		if p.Marks.Title != "" {
			marks = append(marks, p.Marks)
		}
	}
	dialog.Help(s, m.reference(), append(marks, editor.Help()))
}

func askPlace(s *session.Session) {
	dialog.Ask(s.Desk, "Go to", "a cycle, or # and an instruction's number", "", func(text string) error {
		text, isSeq := strings.CutPrefix(strings.ReplaceAll(strings.TrimSpace(text), ",", ""), "#")
		number, err := strconv.ParseInt(text, 10, 64)
		switch s := s.Side(); {
		case text == "":
		case err != nil || number < 0:
			return errors.New("type a cycle, such as 120, or an instruction, such as #15")
		case isSeq:
			s.Do(seek.Select(sim.Seq(number)))
		default:
			s.Do(seek.GoTo(sim.Cycle(number)))
		}
		return nil
	})
}

func askFilter(s *session.Session) {
	dialog.Ask(s.Desk, "Filter", filterExample, s.FilterText, s.SetFilter)
}

func askBreakpoint(s *session.Session) {
	text := ""
	if s.Breaks.Filter != nil {
		text = s.Breaks.Filter.String()
	}
	dialog.Ask(s.Desk, "Break on", filterExample, text, func(text string) error {
		compiled, err := filter.Compile(text, s.Side().Info)
		if err == nil {
			s.Side().Breaks.Filter, s.Notice = compiled, "Press c to run to the next breakpoint, or C to run back."
		}
		return err
	})
}

// escape undoes the most pressing thing that is going on.
func escape(s *session.Session) {
	switch {
	case s.Err != nil:
		s.Err = nil
	case s.Playing:
		s.Playing = false
	case s.LongestTask() != nil:
		s.CancelWork()
		s.Notice = "Cancelled."
	case s.FilterText != "":
		s.Err = s.SetFilter("")
	case s.Comparing():
		s.CloseComparison()
	default:
		s.Do(seek.Release)
	}
}

// pointedLine is the source line at the pane's own cursor, or 0.
func (m *model) pointedLine() int {
	if line := m.shown().Line; line != nil {
		return line(m.Side())
	}
	return 0
}

// line is the source line that keys act on.
func (m *model) line() int { return cmp.Or(m.pointedLine(), m.Side().SelectedLine()) }
