package tui

import (
	"fmt"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// quiz stops one cycle before a stall and asks who stalls, on what and for how long. Then
// it steps into the stall, and Why explains it.
type quiz struct {
	stall      seek.Place
	questions  []question // those still to answer
	results    canvas.Line
	right, all int
	presenting bool // as it was before the quiz hid the future
}

type question struct {
	text    string
	answers []string
	right   string
}

const (
	quizHeight  = 7
	quizAnswers = 4
)

func (m *model) startQuiz() {
	q := &quiz{presenting: m.presenting}
	m.dialog, m.presenting, m.tab, m.zoom, m.player.playing = q, true, timelineTab, 0, false
	q.next(m)
}

// next looks for the next stall, and asks about it once it has been found.
func (q *quiz) next(m *model) {
	s := m.side()
	s.do(seek.Search(s.stalls(), seek.Forward))
	s.arrived = func() {
		r := s.frame.Record
		switch {
		case m.dialog != q:
		case s.frame.Notice != "" || r == nil || r.WaitAt(s.frame.Cycle) == nil:
			q.end(m)
			m.notice = "There are no more stalls. " + m.notice
		default:
			q.stall, q.questions, q.results = s.frame.Place, questionsOn(s, r, r.WaitAt(s.frame.Cycle)), nil
			s.do(seek.Step(-1))
			s.do(seek.Release)
		}
	}
}

func (q *quiz) end(m *model) {
	m.dialog, m.presenting, m.notice = nil, q.presenting, ""
	if q.all > 0 {
		m.notice = fmt.Sprintf("You got %d of %d right.", q.right, q.all)
	}
}

func questionsOn(s *session, r *sim.Record, wait *sim.Wait) []question {
	name := func(r *sim.Record) string { return fmt.Sprintf("#%d %s", r.Seq, r.Inst.Text) }
	var others []string
	// An instruction that has yet to enter the pipeline is not on the screen to be chosen.
	for i := len(s.frame.Rows) - 1; i >= 0 && r.StageAt(wait.From) >= 0; i-- {
		// One that waits in the same cycle would be a second right answer.
		if other := &s.frame.Rows[i]; !other.Squashed && other.StageAt(wait.From) >= 0 && other.WaitAt(wait.From) == nil {
			others = append(others, name(other))
		}
	}
	var causes, lengths []string
	for _, cause := range []sim.Cause{sim.Register, sim.Unit, sim.Branch, sim.Memory} {
		causes = append(causes, present.Meaning(cause))
	}
	length := wait.To - wait.From
	for n := max(1, length-sim.Cycle(r.Seq%quizAnswers)); len(lengths) < quizAnswers; n++ {
		lengths = append(lengths, words.Count(n, "cycle"))
	}
	questions := []question{
		newQuestion(fmt.Sprintf("Which instruction stalls in cycle %d?", wait.From), name(r), others),
		newQuestion(fmt.Sprintf("What holds up %s in cycle %d?", name(r), wait.From), present.Meaning(wait.Cause), causes),
		{"For how long?", lengths, words.Count(length, "cycle")},
	}
	return slices.DeleteFunc(questions, func(q question) bool { return len(q.answers) < 2 })
}

// newQuestion puts the right answer among wrong ones, in an order that does not give it away.
func newQuestion(text, right string, wrong []string) question {
	wrong = slices.DeleteFunc(wrong, func(answer string) bool { return answer == right })
	answers := append(wrong[:min(len(wrong), quizAnswers-1)], right)
	slices.Sort(answers)
	return question{text, answers, right}
}

func (q *quiz) key(m *model, key tea.KeyMsg) {
	switch number, _ := strconv.Atoi(key.String()); {
	case key.Type == tea.KeyEsc, key.String() == "q", key.String() == "Q":
		q.end(m)
	case len(q.questions) > 0:
		q.answer(m, number-1)
	case (key.Type == tea.KeyEnter || key.Type == tea.KeySpace) && m.side().arrived == nil:
		q.next(m)
	}
}

func (q *quiz) answer(m *model, index int) {
	if len(q.questions) == 0 || index < 0 || index >= len(q.questions[0].answers) {
		return
	}
	asked, mark := q.questions[0], warning.Of("✗ no: ")
	if q.all++; asked.answers[index] == asked.right {
		q.right, mark = q.right+1, better.Of("✓ ")
	}
	q.results = append(q.results, mark, plain.Of(asked.right+"   "))
	if q.questions = q.questions[1:]; len(q.questions) == 0 {
		m.side().do(seek.Restore(q.stall))
	}
}

func (q *quiz) draw(m *model, l layout) {
	l.screen.OnClick(func(int, int) {})
	l.below.Fill(' ', plain)
	a, results := l.below.SplitY(l.below.H - 1)
	results.Text(1, 0, q.results...)
	score := canvas.Line{muted.Of(fmt.Sprintf("%d of %d right", q.right, q.all))}
	if len(q.questions) == 0 {
		drawWhy(a, m.scene())
		drawHints(l.footer, hint("enter", "next stall"), hint("esc", "end the quiz"), score)
		return
	}
	asked := q.questions[0]
	heading(a, keycap.Of("Quiz  "), strong.Of(asked.text))
	for i, answer := range asked.answers {
		a.Text(3, 1+i, keycap.Of(decimal(i+1)), plain.Of("  "+answer))
		a.Row(1 + i).OnClick(func(int, int) { q.answer(m, i) })
	}
	drawHints(l.footer, hint("1-"+decimal(len(asked.answers)), "answer"), hint("esc", "end the quiz"), score)
}
