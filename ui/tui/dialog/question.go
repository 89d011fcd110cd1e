package dialog

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// Answer is one of a question's.
type Answer struct {
	Key, Meaning string
	Do           func() // called with the question closed
}

type question struct {
	desk    *session.Desk
	text    string
	answers []Answer
}

// Question asks for one key. Esc closes it, and any other key does nothing.
func Question(d *session.Desk, text string, answers ...Answer) {
	d.Dialog = &question{d, text, append(answers, Answer{"esc", "go back", func() {}})}
}

func (q *question) Key(typed tea.KeyMsg) {
	for _, answer := range q.answers {
		if strings.EqualFold(typed.String(), answer.Key) {
			q.desk.Dialog = nil
			answer.Do()
		}
	}
}

func (q *question) Draw(l session.Screen) {
	lines := canvas.Line{widget.Changed.Of(q.text)}.Wrap(l.All.W-4, 0)
	box := l.All.Sub(0, l.All.H-len(lines)-3, l.All.W, len(lines)+3)
	box.OnClick(func(int, int) {})
	inside := box.Box(widget.Changed).Inset(1, 0)
	inside.Lines(lines)
	var hints []key.Binding
	for _, answer := range q.answers {
		hints = append(hints, widget.Hint(answer.Key, answer.Meaning))
	}
	widget.Hints(inside.Row(len(lines)), hints...)
}
