package tui

import (
	"context"
	"sync"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// model is the explorer's state. It routes messages; behaviour is with the panes and actions.
type model struct {
	ctx      context.Context
	bindings []binding

	sides      []*session // one, two that are compared, or none while home is shown
	focus      int
	home       func()   // opens the picker that is shown until there is a session
	library    *subject // whose regions home lists, if it does
	watched    []string // paths
	beforeSave *subject // what the last save replaced
	display
	visits int // counts changes of view

	dialog dialog
	player player
	notice string // in the footer, until the next key
	err    error  // over the view, until Esc or a save that mends it

	updates  chan update
	tasks    []*task
	fetching *task
	loading  *task      // of a subject that is not a variant of a side
	saving   sync.Mutex // held while an export is written
	beating  bool
	beats    int
	command  tea.Cmd // for Bubble Tea, from the action that just ran

	width, height int
	screen        canvas.Canvas
	painter       *canvas.Painter
	view          string
}

// display is how the user has asked to see every side.
type display struct {
	tab         tab
	zoom        int
	presenting  bool
	critical    bool // the critical path is lit
	plainMemory bool // scheduling takes no access to be volatile or atomic
	registers   bool // Code shows live ranges, where it has no room for costs too
	filterText  string
}

// scene is what a pane draws: one side, as the user has asked to see it.
type scene struct {
	*session
	display
	sides []*session // it, and any that it is compared with
}

func newModel(ctx context.Context, colors termenv.Profile) *model {
	return &model{
		ctx: ctx, bindings: bindings(), player: player{speed: defaultSpeed},
		updates: make(chan update), painter: canvas.NewPainter(colors),
	}
}

func (m *model) Init() tea.Cmd { return m.listen }

func (m *model) listen() tea.Msg {
	select {
	case change := <-m.updates:
		return change
	case <-m.ctx.Done():
		return nil
	}
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	m.command = nil
	shown := m.tab
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyMsg:
		m.typed(message)
	case tea.MouseMsg:
		m.pointed(message)
	case tea.ResumeMsg:
		m.command = tea.EnableMouseCellMotion
	case update:
		message()
		m.command = m.listen
	}
	if m.tab != shown {
		m.visits++
	}
	if len(m.sides) == 0 && m.dialog == nil && len(m.tasks) == 0 {
		m.home()
	}
	m.fetch()
	m.draw()
	return m, m.command
}

func (m *model) View() string { return m.view }

// typed handles a key. Keys typed quickly arrive as one message.
func (m *model) typed(key tea.KeyMsg) {
	if key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste {
		for _, char := range key.Runes {
			m.typed(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{char}})
			m.fetch()
		}
		return
	}
	m.notice = ""
	switch {
	case key.Alt: // Esc and another key, typed quickly
		key.Alt = false
		m.typed(tea.KeyMsg{Type: tea.KeyEsc})
		m.typed(key)
	case key.Type == tea.KeyCtrlC, key.Type == tea.KeyEsc && len(m.sides) == 0 && m.err == nil:
		m.command = tea.Quit
	case key.Type == tea.KeyCtrlZ:
		m.command = tea.Suspend
	case m.dialog != nil:
		m.err = nil
		m.dialog.key(m, key)
	case len(m.sides) > 0:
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
		m.notice = ""
		m.screen.Click(mouse.X, mouse.Y)
	}
}

// side is the session that keys act on.
func (m *model) side() *session { return m.sides[m.focus] }

func (m *model) scene() scene { return m.sceneOf(m.side()) }

func (m *model) sceneOf(s *session) scene { return scene{s, m.display, m.sides} }

// veil dims what has not happened yet, or hides it when presenting.
func (d display) veil(future canvas.Area) {
	if d.presenting {
		future.Fill(' ', plain)
	}
	future.Emphasise(canvas.Faint)
}

func (s *session) passes(r *sim.Record) bool { return s.filter.Match(r) }
