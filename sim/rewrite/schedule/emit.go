package schedule

import (
	"strings"

	"github.com/pipescope/pipescope/sim/rewrite"
)

// emit writes each item of a plan on the line of the one whose place it takes. Labels stay.
func (s *scheduler) emit(plan *Plan) {
	was, now := plan.stretch.items(), plan.items(plan.Order, plan.Filled)
	for i, old := range was {
		if i < len(now) && now[i].Statement() == old.Statement() && !now[i].edited {
			continue
		}
		for _, line := range old.carried {
			s.Editor.Replace(line)
		}
		place, _ := s.Editor.Line(old.Statement())
		if i < len(now) {
			s.Editor.Replace(old.Line(), s.linesOf(now[i], place)...)
		} else {
			s.Editor.Replace(old.Line(), s.remainsOf(old, place)...)
		}
	}
}

func (s *scheduler) linesOf(it item, place rewrite.Line) []string {
	line, _ := s.Editor.Line(it.Statement())
	if line.Head = place.Head; it.edited {
		line.Code = it.Text
	}
	return append(s.carriedLines(it), line.String())
}

// remainsOf is the comments and labels of the nop whose slot was filled.
func (s *scheduler) remainsOf(nop item, place rewrite.Line) []string {
	lines := s.carriedLines(nop)
	if rest := strings.TrimRight(place.Head+strings.TrimSpace(place.Comment), " \t"); rest != "" {
		lines = append(lines, rest)
	}
	return lines
}

func (s *scheduler) carriedLines(it item) (lines []string) {
	for _, line := range it.carried {
		lines = append(lines, s.Editor.Raw(line))
	}
	return lines
}
