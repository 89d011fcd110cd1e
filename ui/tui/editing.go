package tui

// What the editor needs of the model: the keys, the screen, and the terminal for another program.

import (
	"bytes"
	"os/exec"
	"reflect"
	"sync/atomic"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/tui/editor"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// editing is the model's part in that.
type editing struct {
	editor *editor.Editor
	lent   atomic.Bool // another program has the terminal
	split  []byte      // the start of a character
}

// rejoin makes a key of the last byte of a character that came in two reads. Where a terminal does not mark
// a paste, Bubble Tea sends each byte of such a character alone, in a type that it does not export.
func (e *editing) rejoin(message tea.Msg) tea.Msg {
	value := reflect.ValueOf(message)
	if value.Kind() != reflect.Uint8 {
		return message
	}
	if utf8.RuneStart(byte(value.Uint())) {
		e.split = nil
	}
	if e.split = append(e.split, byte(value.Uint())); utf8.Valid(e.split) {
		return tea.KeyMsg{Type: tea.KeyRunes, Runes: bytes.Runes(e.split)}
	}
	return message
}

// returned is the message that the other program has ended, and what is to be done then.
type returned func()

// Quit implements editor.Host.
func (m *model) Quit() { m.command = tea.Quit }

// Run implements editor.Host.
func (m *model) Run(program *exec.Cmd, ended func(error)) {
	m.lent.Store(true)
	m.command = tea.ExecProcess(program, func(err error) tea.Msg {
		m.lent.Store(false)
		return returned(func() { ended(err) })
	})
}

// start opens documents, and the editor on the first if it asks for that.
func (m *model) start(documents ...session.Document) error {
	if err := m.Open(documents...); err != nil || len(documents) == 0 || !documents[0].Edit {
		return err
	}
	return m.editor.Open(0)
}

func (m *model) edit(*session.Session) {
	if err := m.editor.Open(m.line()); err != nil {
		m.Notice = editor.Sentence(err)
	}
}

// quit asks first about any text that is not saved.
func (m *model) quit() { m.editor.Settle(m.Quit) }

// typedInEditor handles a key if the editor is to have it whole.
func (m *model) typedInEditor(key tea.KeyMsg) bool {
	if !m.editor.IsOpen() || m.Dialog != nil || key.Type == tea.KeyCtrlC {
		return false
	}
	m.Notice, m.Err = "", nil
	m.editor.Key(key)
	return true
}

// showEditor fetches what the editor needs, and draws it.
func (m *model) showEditor() {
	all := m.screen.Reset(m.width, m.height)
	if m.editor.Point(); m.width > 0 && len(m.Sides) > 0 {
		m.Fetch(func(side int) seek.View { return editor.Needs(all, m.Sides[side]) })
	}
	screen := m.editor.Draw(all)
	if m.Dialog != nil {
		all.OnClick(func(int, int) { m.Dialog = nil })
		screen.Footer.Fill(' ', widget.Plain)
		m.Dialog.Draw(screen)
	}
	m.drawn, m.view = layout{}, m.screen.Render(m.painter)
}
