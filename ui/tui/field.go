package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// field is a line of text being typed. Bubbles' text input is not used because importing it
// searches the PATH for a clipboard at the start of every command.
type field struct{ before, after []rune } // the cursor

func (f *field) String() string { return string(f.before) + string(f.after) }

// edit applies a key, and reports whether the text changed.
func (f *field) edit(key tea.KeyMsg) bool {
	old, text, at := f.String(), slices.Concat(f.before, f.after), len(f.before)
	moveTo := func(at int) {
		at = clamp(at, 0, len(text))
		f.before, f.after = slices.Clip(text[:at]), text[at:]
	}
	switch key.Type {
	case tea.KeyRunes, tea.KeySpace:
		f.before = append(f.before, []rune(syntax.Printable(string(key.Runes)))...)
	case tea.KeyBackspace, tea.KeyCtrlH:
		f.before = f.before[:max(0, at-1)]
	case tea.KeyDelete:
		f.after = f.after[min(1, len(f.after)):]
	case tea.KeyCtrlU:
		f.before = nil
	case tea.KeyCtrlK:
		f.after = nil
	case tea.KeyCtrlW:
		kept := strings.TrimRight(string(f.before), " ")
		f.before = []rune(kept[:strings.LastIndex(kept, " ")+1])
	case tea.KeyLeft:
		moveTo(at - 1)
	case tea.KeyRight:
		moveTo(at + 1)
	case tea.KeyHome, tea.KeyCtrlA:
		moveTo(0)
	case tea.KeyEnd, tea.KeyCtrlE:
		moveTo(len(text))
	}
	return f.String() != old
}

// draw shows the text, scrolled to keep the cursor in view, or an example if there is none.
func (f *field) draw(a canvas.Area, example string) {
	after := append(slices.Clone(f.after), ' ')
	x := min(0, a.W-2-canvas.Width(string(f.before)))
	x = a.Text(x, 0, plain.Of(string(f.before)), chosen.Of(string(after[:1])), plain.Of(string(after[1:])))
	if f.String() == "" {
		a.Text(x, 0, muted.Of(example))
	}
}
