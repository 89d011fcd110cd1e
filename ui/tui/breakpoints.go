package tui

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// breakpoints are where running forwards or backwards stops: as an instruction on one of
// the lines, or one that passes the filter, enters the machine. It is a value, so a search
// can read it while the user changes it.
type breakpoints struct {
	lines  map[int]bool
	filter *filter.Filter
}

// rebound is the same breakpoints for another run.
func (b breakpoints) rebound(info *sim.Info) breakpoints {
	if b.filter != nil {
		b.filter, _ = filter.Compile(b.filter.String(), info)
	}
	return b
}

func (b breakpoints) target(info *sim.Info) seek.Target {
	var slots []int
	for slot, in := range info.Code {
		if b.lines[in.Line] {
			slots = append(slots, slot)
		}
	}
	return seek.Target{
		Name: "breakpoint",
		Cycles: func(r *sim.Record) []sim.Cycle {
			if !(b.lines[r.Inst.Line] && !r.Squashed || b.filter != nil && b.filter.Match(r)) {
				return nil
			}
			return []sim.Cycle{max(r.Begin(), r.Stages[0].At)}
		},
		MayHold: func(s *sim.Summary) bool {
			return b.filter != nil && b.filter.MayMatch(s) ||
				slices.ContainsFunc(slots, func(slot int) bool { return s.Slots == nil || s.Slots[slot].Count > 0 })
		},
	}
}

func (m *model) toggleBreakpoint() {
	s, line := m.side(), m.scene().line()
	if len(s.slots[line]) == 0 {
		m.notice = "Select an instruction that is simulated."
		return
	}
	lines := map[int]bool{line: true}
	maps.Copy(lines, s.breaks.lines)
	if m.notice = fmt.Sprintf("Breakpoint on %s. Press c to run to it, or C to run back.", s.info.File().NameLines(line)); s.breaks.lines[line] {
		delete(lines, line)
		m.notice = fmt.Sprintf("No breakpoint on %s.", s.info.File().NameLines(line))
	}
	s.breaks.lines = lines
}

func (m *model) askBreakpoint() {
	s, text := m.side(), ""
	if s.breaks.filter != nil {
		text = s.breaks.filter.String()
	}
	m.ask("Break on", filterExample, text, func(text string) error {
		compiled, err := filter.Compile(text, s.info)
		if err == nil {
			s.breaks.filter, m.notice = compiled, "Press c to run to the next breakpoint, or C to run back."
		}
		return err
	})
}

func (m *model) runToBreakpoint(way int) {
	s := m.side()
	if len(s.breaks.lines) == 0 && s.breaks.filter == nil {
		m.notice = "There are no breakpoints. Press b to set one on a line, or B on a filter."
		return
	}
	s.do(seek.Search(s.breaks.target(s.info), seek.Direction(way)))
}
