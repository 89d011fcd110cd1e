package session

// What is particular to a subject whose file is compiled before it is read.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/ui/tui/draft"
)

// CompiledBy is the command that made the subject's code from its file, or "".
func (s Subject) CompiledBy() string {
	if s.program == nil {
		return ""
	}
	return s.program.File.Flags.Compiled
}

// likest finds a region again after a compiler has renumbered its labels: it is the one of that
// function and kind whose source has most text in common with it. It returns -1 if there is none.
func likest(old *program.Region, was *job.Setup, regions []*program.Region, now *program.Program) int {
	texts := map[string]bool{}
	if was != nil {
		for line := old.FirstLine; line <= old.LastLine; line++ {
			texts[was.Program.File.OriginAt(line).Text] = true
		}
	}
	best, most := -1, -1.0
	for i, r := range regions {
		if r.Function == nil || old.Function == nil || r.Function.Name != old.Function.Name || (r.Loop == nil) != (old.Loop == nil) ||
			r.Loop != nil && r.Loop.Innermost != old.Loop.Innermost || r.Blocks() == nil && r.Name != old.Name {
			continue
		}
		shared, own := 0, map[string]bool{}
		for line := r.FirstLine; line <= r.LastLine; line++ {
			if text := now.File.OriginAt(line).Text; !own[text] {
				if own[text] = true; texts[text] {
					shared++
				}
			}
		}
		// A vectorised loop and its remainder have the same source, and differ in size.
		sizes := float64(min(r.Size, old.Size)) / float64(max(r.Size, old.Size))
		if likeness := float64(shared)/float64(len(own)+len(texts)-shared) + sizes/100; likeness > most {
			best, most = i, likeness
		}
	}
	return best
}

// followSource is follow for compiled code. Its settings name lines of the source, and go with those.
func (s *Subject) followSource(old *syntax.File, source []byte) {
	s.moved = s.findMoves(old, nil)
	s.flips = s.moved.lines(s.flips)
	var rows []int
	if s.Options.Compiles(s.Name) { // and is not a rewrite of the compiler's output
		rows = draft.NewMatch(strings.Split(string(source), "\n"), strings.Split(string(s.Data), "\n")).Complete()
	}
	var kept []string
	for _, setting := range s.Options.Settings {
		if place, override, ofLine := job.CutPlace(setting); !ofLine {
			kept = append(kept, setting)
		} else if place = s.movedPlace(place, rows); s.program.File.LinesAt(place) != nil {
			kept = append(kept, "line."+place+"."+override)
		}
	}
	s.Options.Settings = kept
}

// movedPlace renumbers a place such as dot.c:12/2, if it is in the subject's own file. It returns ""
// for a line that is gone.
func (s Subject) movedPlace(place string, rows []int) string {
	file := origin.Name(s.Name) + ":"
	number, ordinal, _ := strings.Cut(strings.TrimPrefix(place, file), "/")
	switch line, err := strconv.Atoi(number); {
	case err != nil || line < 1 || line > len(rows):
		return place
	case rows[line-1] == draft.Gone:
		return ""
	default:
		return strings.TrimSuffix(fmt.Sprintf("%s%d/%s", file, rows[line-1]+1, ordinal), "/")
	}
}
