package tui

import (
	"cmp"

	"github.com/pipescope/pipescope/parse/lesson"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/lessons"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

func (m *model) pickLesson() {
	examples, err := lessons.List()
	m.err = cmp.Or(err, m.err)
	var choices []choice
	for _, example := range examples {
		choices = append(choices, choice{
			name: example.Lesson.Title, value: example.Lesson.CPU.Text,
			about:   func() string { return example.Lesson.About },
			current: len(m.sides) > 0 && m.side().Name == example.Name,
			choose: func() {
				m.load(&m.loading, func() (subject, error) { return start(Document{Name: example.Name, Data: example.Data}) }, func(s subject) {
					m.display = display{presenting: m.presenting}
					m.showOnly(s)
				})
			},
		})
	}
	m.pick("Lessons", choices).aboutLines = 5
}

// note is what a lesson says at the scene's place: of the cycle, else of the instruction
// that the user has selected or that is waiting, else of itself.
func note(lesson *lesson.Lesson, s scene) (about, text string) {
	for _, n := range lesson.Notes {
		if n.Line == 0 && sim.Cycle(n.Cycle) == s.frame.Cycle {
			return "cycle " + decimal(n.Cycle), n.Text
		}
	}
	r := s.frame.Record
	if s.tab == codeTab || r != nil && (s.frame.Pinned || s.frame.Cycle > s.info.FirstCycle) {
		for _, n := range lesson.Notes {
			if n.Line == s.line() {
				return s.info.File().NameLines(n.Line), n.Text
			}
		}
	}
	return "", lesson.About
}

// drawLessonNote returns the room that it leaves.
func drawLessonNote(a canvas.Area, s scene) (rest canvas.Area) {
	lesson := s.lesson()
	about, text := note(lesson, s)
	title := canvas.Line{keycap.Of(lesson.Title)}
	if about != "" {
		title = append(title, changed.Of(" · "+about))
	}
	if a.W >= wideScreen {
		a, rest = a.SplitX(a.W / 2)
	}
	lines := canvas.Line{plain.Of(text)}.Wrap(a.W-2, 0)
	if rest.W == 0 {
		a, rest = a.SplitY(1 + len(lines))
	}
	heading(a, title...)
	a.Sub(1, 1, a.W-2, a.H-1).Lines(lines)
	return rest
}
