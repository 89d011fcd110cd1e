package tui

import (
	"github.com/charmbracelet/bubbles/spinner"

	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// drawFooter shows a notice, or else as many keys as fit. Help and quit always do.
func (m *model) drawFooter(l layout) {
	a := l.Footer.Inset(1, 0)
	if status := m.status(); status != nil {
		a = a.Sub(0, 0, a.Right(a.W, 0, status...)-2, 1)
	}
	switch {
	case len(m.Sides) == 0 || a.H == 0:
	case m.Notice != "":
		widget.Notice(l.All, a.W, m.Notice)
	case m.Presenting:
		widget.Hints(a, widget.Hint("←→", "step"), widget.Hint("P", "stop presenting"))
	default:
		x := widget.Hints(a.Sub(0, 0, a.W-len("  ? help  q quit"), 1), m.hints()...)
		widget.Hints(a.From(x), widget.Hint("?", "help"), widget.Hint("q", "quit"))
	}
}

// status is the work in hand, or the mode that the explorer is in.
func (m *model) status() canvas.Line {
	const gaugeWidth = 10
	switch t := m.LongestTask(); {
	case t != nil:
		frames, text := spinner.MiniDot.Frames, t.Label
		if m.Seeking != nil && t != m.Seeking {
			text = "seeking, " + text
		}
		line := canvas.Line{widget.Accent.Of(frames[m.Beats%len(frames)] + " "), widget.Plain.Of(text)}
		if done := t.Progress(); done >= 0 {
			line = append(append(line, widget.Plain.Of(" "+present.Percent(done)+" ")), widget.Gauge(gaugeWidth, done, widget.Accent)...)
		}
		return append(line, widget.Keycap.Of("  esc"), widget.Muted.Of(" cancel"))
	case m.Playing:
		return canvas.Line{widget.Better.Of("▶ " + words.Thousands(m.Speed()) + "/s")}
	case m.Seeking != nil:
		return canvas.Line{widget.Accent.Of("seeking")}
	case m.FilterText != "":
		return canvas.Line{widget.Chip(widget.Accent).Of(" /" + m.FilterText + " "), widget.Keycap.Of(" esc"), widget.Muted.Of(" clear")}
	}
	return nil
}
