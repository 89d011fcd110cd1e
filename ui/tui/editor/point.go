package editor

// The cursor's line in the text, and its instructions in the run.

import (
	"slices"

	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// placeOf is the file and the row that a line of a program was written at. The row is -1 if it is not known.
func placeOf(s session.Subject, line int) (name string, row int) {
	file := s.Setup.Program.File
	if file.HasPlaces() { // it was compiled, and code from a header goes by the call that brought it in
		at := file.OriginAt(line)
		for at.File != origin.Name(s.Name) && at.Caller > 0 {
			at = file.Origins[at.Caller-1]
		}
		if at.File != origin.Name(s.Name) {
			return s.Name, -1
		}
		return s.Name, at.Line - 1
	}
	if include := file.IncludeAt(line); include != nil {
		return include.Path, line - include.First
	}
	return s.Name, line - 1
}

// linesAt lists the lines of the program on screen that were written at a row of the shown text.
func (e *Editor) linesAt(row int) []int {
	if file := e.desk.Side().Setup.Program.File; file.HasPlaces() {
		return file.LinesAt(syntax.Place{File: origin.Name(e.file.name), Line: row + 1}.String())
	}
	first, count := e.desk.Side().LinesOf(e.file.name)
	if row >= count {
		return nil
	}
	return []int{first + row}
}

// Point brings the timeline to the cursor's line, if that has changed and is one that runs.
func (e *Editor) Point() {
	f := e.file
	if len(e.desk.Sides) == 0 || e.pointed == f.ID(f.Cursor.Row) || e.trial.Busy() || e.trial.Err != nil {
		return
	}
	s := e.desk.Side()
	if s.Frame.Extent.Err == nil {
		return // what runs is not known yet
	}
	e.pointed = f.ID(f.Cursor.Row)
	running := map[int]bool{}
	for _, line := range e.linesAt(f.Cursor.Row) {
		if slices.ContainsFunc(s.Slots[line], func(slot int) bool { return s.Frame.Total.Slot(slot).Count > 0 }) {
			running[line] = true
		}
	}
	if r := nearestRow(s.Frame, running); r != nil {
		s.Do(seek.Visit(r.Seq, telling(r)))
	} else if len(running) > 0 {
		s.Do(seek.Nearest(session.Breakpoints{Lines: running}.Target(s.Info)))
	}
}

// nearestRow finds, among the rows in view from some lines, the one nearest to the selection.
func nearestRow(frame *seek.Frame, lines map[int]bool) (nearest *sim.Record) {
	distance := func(r *sim.Record) sim.Seq { return max(r.Seq-frame.Selected, frame.Selected-r.Seq) }
	for i := range frame.Rows {
		if r := &frame.Rows[i]; lines[r.Inst.Line] && !r.Squashed && (nearest == nil || distance(r) < distance(nearest)) {
			nearest = r
		}
	}
	return nearest
}

// telling is the cycle in which Why has most to say of an instruction: the last of its longest wait.
func telling(r *sim.Record) sim.Cycle {
	at, longest := r.Begin(), sim.Cycle(0)
	for _, wait := range r.Waits {
		if length := wait.To - wait.From; length > longest && wait.Cause != sim.Order {
			at, longest = wait.To-1, length
		}
	}
	return at
}
