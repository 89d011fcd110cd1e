package widget

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/progress"

	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// Keys is a binding of Bubble Tea's names for keys, with spaces between them.
func Keys(names string) key.Binding {
	keys := strings.Fields(names)
	if i := slices.Index(keys, "space"); i >= 0 {
		keys[i] = " "
	}
	return key.NewBinding(key.WithKeys(keys...))
}

// Hint is a term and its meaning, for Bubbles' help to show.
func Hint(term, meaning string) key.Binding {
	return key.NewBinding(key.WithKeys(term), key.WithHelp(term, meaning))
}

// Hints draws as many hints as fit in a line, and returns the column for what follows.
func Hints(a canvas.Area, hints ...key.Binding) int {
	h := help.Model{Width: max(1, a.W), ShortSeparator: "  ", Styles: help.Styles{ShortKey: Keycap.Lipgloss(), ShortDesc: Muted.Lipgloss()}}
	view := h.ShortHelpView(hints)
	if present.Width(view) > h.Width { // it stops only where it has two cells to spare for an ellipsis
		h.Width += 2
		view = h.ShortHelpView(hints)
	}
	if view = strings.TrimSuffix(view, " "); view == "" {
		return 0
	}
	return a.Text(0, 0, canvas.Parse(view)...) + 2
}

// Gauge shows a share from 0 to 1 as a bar along a track.
func Gauge(width int, share float64, style canvas.Style) canvas.Line {
	meter := progress.Model{Width: width, Full: '━', Empty: '─'}
	view := meter.ViewAs(present.Ratio(steps(share, width), width))
	track := strings.TrimLeft(view, string(meter.Full))
	return canvas.Line{style.With(canvas.Bold).Of(strings.TrimSuffix(view, track)), Border.Of(track)}
}
