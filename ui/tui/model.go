package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/dialog"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/timeline"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// model routes messages to the desk's dialog, or through the bindings, and lays out the screen.
type model struct {
	*session.Desk
	panes    []pane.Pane
	bindings []binding
	pressed  tea.KeyMsg // the key being dispatched
	command  tea.Cmd    // for Bubble Tea, from the action that just ran

	width, height int
	screen        canvas.Canvas
	painter       *canvas.Painter
	view          string
}

func newModel(ctx context.Context, colors termenv.Profile, panes []pane.Pane) *model {
	m := &model{Desk: session.NewDesk(ctx), panes: panes, painter: canvas.NewPainter(colors)}
	m.bind()
	m.OnCompare = func() {
		if !m.shown().Pairs {
			m.Show(timeline.Name)
		}
	}
	return m
}

func (m *model) Init() tea.Cmd { return m.listen }

func (m *model) listen() tea.Msg {
	select {
	case change := <-m.Updates:
		return change
	case <-m.Context.Done():
		return nil
	}
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	m.command = nil
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyMsg:
		m.typed(message)
	case tea.MouseMsg:
		m.pointed(message)
	case tea.ResumeMsg:
		m.command = tea.EnableMouseCellMotion
	case session.Update:
		message()
		m.command = m.listen
	}
	switch {
	case len(m.Sides) > 0 || m.Dialog != nil || !m.Idle():
	case m.Library != nil:
		dialog.Regions(m.Desk, *m.Library)
	default:
		dialog.Lessons(m.Desk)
	}
	m.fetch()
	m.draw()
	return m, m.command
}

func (m *model) View() string { return m.view }

// fetch gets the frames that the pane needs.
func (m *model) fetch() {
	if m.width == 0 || len(m.Sides) == 0 {
		return
	}
	p, l := m.shown(), m.layout()
	m.Fetch(func(side int) seek.View {
		view := timeline.Rows(l.sides[side], m.Sides[side])
		if p.Needs != nil {
			p.Needs(l.sides[side], m.Sides[side], &view)
		}
		return view
	})
}

// typed handles a key. Keys typed quickly arrive as one message.
func (m *model) typed(key tea.KeyMsg) {
	if key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste {
		for _, char := range key.Runes {
			m.typed(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{char}})
			m.fetch()
		}
		return
	}
	m.Notice = ""
	switch {
	case key.Alt: // Esc and another key, typed quickly
		key.Alt = false
		m.typed(tea.KeyMsg{Type: tea.KeyEsc})
		m.typed(key)
	case key.Type == tea.KeyCtrlC, key.Type == tea.KeyEsc && len(m.Sides) == 0 && m.Err == nil:
		m.command = tea.Quit
	case key.Type == tea.KeyCtrlZ:
		m.command = tea.Suspend
	case m.Dialog != nil:
		m.Err = nil
		m.Dialog.Key(key)
	case len(m.Sides) > 0:
		m.dispatch(key)
	}
}

// pointed handles the mouse. The wheel stands for the arrow keys.
func (m *model) pointed(mouse tea.MouseMsg) {
	arrows := map[tea.MouseButton]tea.KeyType{
		tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown,
		tea.MouseButtonWheelLeft: tea.KeyLeft, tea.MouseButtonWheelRight: tea.KeyRight,
	}
	if arrow, ok := arrows[mouse.Button]; ok {
		m.typed(tea.KeyMsg{Type: arrow})
	} else if mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress {
		m.Notice = ""
		m.screen.Click(mouse.X, mouse.Y)
	}
}
