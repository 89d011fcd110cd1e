package session

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// Breakpoints are where running forwards or backwards stops: as an instruction on one of
// the lines, or one that passes the filter, enters the machine. It is a value, so a search
// can read it while the user changes it.
type Breakpoints struct {
	Lines  map[int]bool
	Filter *filter.Filter
}

// rebound is the same breakpoints for another run, in which lines may have moved.
func (b Breakpoints) rebound(info *sim.Info, moved moves) Breakpoints {
	if old := b.Lines; moved != nil {
		b.Lines = map[int]bool{}
		for _, line := range moved.lines(slices.Collect(maps.Keys(old))) {
			b.Lines[line] = true
		}
	}
	if b.Filter != nil {
		b.Filter, _ = filter.Compile(b.Filter.String(), info)
	}
	return b
}

// StopAt reports whether an instruction is at one of the breakpoints.
func (b Breakpoints) StopAt(r *sim.Record) bool {
	return b.Lines[r.Inst.Line] && !r.Squashed || b.Filter != nil && b.Filter.Match(r)
}

// Target is the breakpoints as something to search for.
func (b Breakpoints) Target(info *sim.Info) seek.Target {
	return seek.Target{
		Name: "breakpoint",
		Cycles: func(r *sim.Record) []sim.Cycle {
			if !b.StopAt(r) {
				return nil
			}
			return []sim.Cycle{max(r.Begin(), r.Stages[0].At)}
		},
		MayHold: func(s *sim.Summary) bool {
			for slot := range s.Ran {
				if b.Lines[info.Code[slot].Line] {
					return true
				}
			}
			return len(b.Lines) > 0 && !s.KnowsSlots() || b.Filter != nil && b.Filter.MayMatch(s)
		},
	}
}

// ToggleBreakpoint sets or clears the one on a line.
func (s *Session) ToggleBreakpoint(line int) {
	if len(s.Slots[line]) == 0 {
		s.Notice = "Select an instruction that is simulated."
		return
	}
	lines := map[int]bool{line: true}
	maps.Copy(lines, s.Breaks.Lines)
	if s.Notice = fmt.Sprintf("Breakpoint on %s. Press c to run to it, or C to run back.", s.Info.File().NameLines(line)); s.Breaks.Lines[line] {
		delete(lines, line)
		s.Notice = fmt.Sprintf("No breakpoint on %s.", s.Info.File().NameLines(line))
	}
	s.Breaks.Lines = lines
}

// RunToBreakpoint goes to the nearest, one way.
func (s *Session) RunToBreakpoint(way int) {
	if len(s.Breaks.Lines) == 0 && s.Breaks.Filter == nil && s.Watched() == nil {
		s.Notice = "There are no breakpoints. Press b to set one on a line, or B on a filter."
		return
	}
	s.Do(seek.Search(withWatches(s.Breaks.Target(s.Info), s.Watched()), seek.Direction(way)))
}
