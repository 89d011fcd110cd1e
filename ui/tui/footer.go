package tui

import (
	"github.com/charmbracelet/bubbles/spinner"

	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

func hint(keys, meaning string) canvas.Line {
	return canvas.Line{keycap.Of(keys), muted.Of(" " + meaning)}
}

// drawHints puts a dialog's keys in the footer.
func drawHints(footer canvas.Area, hints ...canvas.Line) {
	footer.Fill(' ', plain)
	spaced(footer.From(1), hints)
}

// longestNotice is in lines; all but the last cover the view.
const longestNotice = 5

// drawFooter shows a notice, or else as many keys as fit. Help and quit always do.
func (m *model) drawFooter(l layout) {
	a := l.footer.Inset(1, 0)
	if status := m.status(); status != nil {
		a = a.Sub(0, 0, a.Right(a.W, 0, status...)-2, 1)
	}
	switch {
	case len(m.sides) == 0 || a.H == 0:
	case m.notice != "":
		lines := canvas.Line{changed.Of(m.notice)}.Wrap(a.W, 0)
		lines = lines[:min(len(lines), longestNotice)]
		over := l.screen.Sub(0, l.screen.H-len(lines), a.W+2, len(lines))
		over.Fill(' ', plain)
		over.Inset(1, 0).Lines(lines)
	case m.presenting:
		spaced(a, []canvas.Line{hint("←→", "step"), hint("P", "stop presenting")})
	default:
		last := []canvas.Line{hint("?", "help"), hint("q", "quit")}
		x := spaced(a.Sub(0, 0, a.W-len("  ? help  q quit"), 1), m.hints())
		spaced(a.From(x), last)
	}
}

// status is the work in hand, or the mode that the explorer is in.
func (m *model) status() canvas.Line {
	frames := spinner.MiniDot.Frames
	spin := accent.Of(frames[m.beats%len(frames)] + " ")
	if t := m.longestTask(); t != nil {
		text := t.label
		if t.progress != nil && t.progress() >= 0 {
			text += " " + present.Percent(t.progress())
		}
		if m.fetching != nil && t != m.fetching {
			text = "seeking, " + text
		}
		return append(canvas.Line{spin, plain.Of(text + "  ")}, hint("esc", "cancel")...)
	}
	switch {
	case m.player.playing:
		return canvas.Line{better.Of("▶ " + words.Thousands(speeds[m.player.speed]) + "/s")}
	case m.fetching != nil:
		return canvas.Line{accent.Of("seeking")}
	case m.filterText != "":
		return append(canvas.Line{chip(accent).Of(" /" + m.filterText + " "), plain.Of(" ")}, hint("esc", "clear")...)
	}
	return nil
}
