package session

// When a text changes, whatever the user has put on its lines goes with them.

import (
	"strconv"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/draft"
)

// moves gives, for each line of a program's earlier version that still has an instruction, its
// line now. It is nil if the text has not been read again.
type moves map[int]int

// findMoves matches the lines of two versions. Where the editor knows, it has the last word.
func (s Subject) findMoves(old *syntax.File, edits []Edit) moves {
	new := s.program.File
	match := draft.NewMatch(old.Lines, new.Lines)
	for _, edit := range edits {
		before, _ := s.linesIn(old, edit.Name)
		if after, count := s.LinesOf(edit.Name); before > 0 && count > 0 && (after > 1 || new.Text == edit.Now.String()) {
			for was, is := range edit.Now.Kept(edit.Was) {
				match.Pair(before-1+was, after-1+is)
			}
		}
	}
	holds := make([]bool, len(new.Lines)+1)
	for _, statement := range new.Statements {
		holds[statement.Line] = holds[statement.Line] || statement.Kind == syntax.Operation
	}
	moved := moves{}
	for was, is := range match.Complete() {
		if is != draft.Gone && holds[is+1] {
			moved[was+1] = is + 1
		}
	}
	return moved
}

// LinesOf returns where in its program the lines of the subject's own file, or of one that it includes,
// start, and how many they are. Both are 0 for any other file.
func (s Subject) LinesOf(name string) (first, count int) { return s.linesIn(s.program.File, name) }

func (s Subject) linesIn(file *syntax.File, name string) (first, count int) {
	if name == s.Name {
		return 1, file.OwnLines()
	}
	for _, include := range file.Includes {
		if include.Path == name {
			return include.First, include.End - include.First
		}
	}
	return 0, 0
}

func (m moves) lines(old []int) (lines []int) {
	for _, line := range old {
		if now, ok := m[line]; ok {
			lines = append(lines, now)
		}
	}
	return lines
}

// settings renumbers those of lines, and drops those whose instruction is gone.
func (m moves) settings(old []string) (settings []string) {
	for _, setting := range old {
		place, override, ofLine := job.CutPlace(setting)
		if line, err := strconv.Atoi(place); !ofLine || err != nil {
			settings = append(settings, setting)
		} else if now, ok := m[line]; ok {
			settings = append(settings, "line."+strconv.Itoa(now)+"."+override)
		}
	}
	return settings
}

// LineOf splits a setting into the first line that it is for, or 0, and what it sets there.
func (s Subject) LineOf(setting string) (line int, override string) {
	place, override, ofLine := job.CutPlace(setting)
	if !ofLine {
		return 0, ""
	}
	if file := s.program.File; !file.HasPlaces() {
		line, _ = strconv.Atoi(place)
	} else if lines := file.LinesAt(place); lines != nil {
		line = lines[0]
	}
	return line, override
}

// follow moves the overrides and flips from an earlier version of the subject's program.
func (s *Subject) follow(old *syntax.File, edits []Edit) {
	s.moved = s.findMoves(old, edits)
	s.Options.Settings, s.flips = s.moved.settings(s.Options.Settings), s.moved.lines(s.flips)
}
