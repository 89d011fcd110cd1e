package tui

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

const filterExample = "stall:register   op:v* and wait>3   reg:xmm1   line:12   iter:3..5"

// step moves by columns of the timeline, which zooming makes longer than a cycle. Stepping
// past the end of a program that waits for input asks for it.
func (m *model) step(columns int) {
	s, scale := m.side(), sim.Cycle(1)
	switch m.tab {
	case timelineTab:
		scale = max(1, s.timeline.axis.scale)
	case scheduleTab:
		s.schedule.move(m.scene(), columns)
		return
	}
	if columns > 0 && s.awaitsInput() && m.atEnd() {
		m.askInput()
		return
	}
	s.do(seek.Step(sim.Cycle(columns) * scale))
}

func (m *model) goToEnd(way int) {
	s := m.side()
	if way < 0 {
		s.do(seek.GoTo(0))
		return
	}
	s.do(seek.Last)
	if s.frame.Extent.Err == nil {
		m.extend(s) // it was cancelled
	}
}

func (m *model) askPlace() {
	m.ask("Go to", "a cycle, or # and an instruction's number", "", func(text string) error {
		text, isSeq := strings.CutPrefix(strings.ReplaceAll(strings.TrimSpace(text), ",", ""), "#")
		number, err := strconv.ParseInt(text, 10, 64)
		switch s := m.side(); {
		case text == "":
		case err != nil || number < 0:
			return errors.New("type a cycle, such as 120, or an instruction, such as #15")
		case isSeq:
			s.do(seek.Select(sim.Seq(number)))
		default:
			s.do(seek.GoTo(sim.Cycle(number)))
		}
		return nil
	})
}

func (s *session) stalls() seek.Target {
	if s.filter == nil {
		return seek.Stalls(nil)
	}
	return seek.Stalls(s.filter)
}

func (m *model) askFilter() {
	m.ask("Filter", filterExample, m.filterText, m.setFilter)
}

func (m *model) setFilter(text string) error {
	if _, err := filter.Compile(text, m.side().info); err != nil {
		return err
	}
	m.filterText = strings.TrimSpace(text)
	for _, s := range m.sides {
		s.filter, _ = filter.Compile(text, s.info)
		if r := s.frame.Record; r == nil || !s.passes(r) {
			s.do(seek.Release)
		}
	}
	m.side().do(seek.Move(0))
	return nil
}

// escape undoes the most pressing thing that is going on.
func (m *model) escape() {
	switch {
	case m.err != nil:
		m.err = nil
	case m.player.playing:
		m.player.playing = false
	case m.longestTask() != nil:
		m.cancelWork()
		m.notice = "Cancelled."
	case m.filterText != "":
		m.err = m.setFilter("")
	case len(m.sides) == 2:
		m.closeComparison()
	default:
		m.side().do(seek.Release)
	}
}

// askInput types a line into a program that waits for one, and otherwise starts it again.
func (m *model) askInput() {
	s := m.side()
	if !s.awaitsInput() || s.extending {
		m.notice = "The program is not waiting for input. Press I to start it again."
		return
	}
	if stateTab.offered(m) {
		m.tab = stateTab
	}
	s.do(seek.Last)
	resume := func() {
		for _, side := range m.sides {
			if side.input == s.input {
				m.extend(side, seek.Last)
			}
		}
	}
	m.ask("Input", "enter sends a line; ctrl+d ends the input", "", func(text string) error {
		s.input.Feed(text + "\n")
		resume()
		return nil
	}).end = func() {
		s.input.Close()
		resume()
	}
}

// line is the source line that keys act on: Code's cursor, or the selected instruction's.
func (s scene) line() int {
	switch {
	case s.tab == codeTab:
		return s.code.line
	case s.frame.Record != nil:
		return s.frame.Record.Inst.Line
	}
	return 0
}

// missLatency is what a load takes when it is made to miss every cache.
const missLatency = 200

func (m *model) toggleMiss() {
	s, line := m.side(), m.scene().line()
	key := fmt.Sprintf("line.%d.latency", line)
	loads := func(slot int) bool { return s.info.Code[slot].Has(isa.MayLoad) }
	switch {
	case s.job.Machine.Lines[line].Latency != 0:
		m.vary(func() (subject, error) { return s.with(key) })
	case slices.ContainsFunc(s.slots[line], loads):
		m.notice = fmt.Sprintf("%s now takes %d cycles%s. Press x to undo.", capitalised(s.info.File().NameLines(line)), missLatency, s.costBefore())
		m.vary(func() (subject, error) { return s.with(key + "=" + decimal(missLatency)) })
	default:
		m.notice = "Select a load to make it miss."
	}
}

// costBefore is for a notice of a change, to set beside the new headline.
func (s *session) costBefore() string {
	if a := s.analysis.value; a != nil {
		return "; it was " + a.Cost().String()
	}
	return ""
}

func (m *model) flipBranch() {
	s, line := m.side(), m.scene().line()
	if s.job != nil && s.job.Region != nil {
		if _, err := s.workload.Program.Flip(s.job.Region, line); err != nil {
			m.notice = "Nothing to flip: " + err.Error() + "."
			return
		}
	}
	m.vary(func() (subject, error) { return s.flipped(line) })
}
