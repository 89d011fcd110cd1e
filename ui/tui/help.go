package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// help lists the keys, what the cells mean and the filter's terms.
type help struct{ board }

func (h *help) key(m *model, key tea.KeyMsg) {
	moves := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -pickerPage, "pgdown": pickerPage, " ": pickerPage}
	if lines, ok := moves[key.String()]; ok {
		h.scroll += lines
	} else {
		m.dialog = nil
	}
}

func (h *help) draw(m *model, l layout) {
	var cards []card
	for rest := m.bindings; len(rest) > 0; {
		var entries []helpEntry
		group := rest[0].group
		for ; len(rest) > 0 && rest[0].group == group; rest = rest[1:] {
			pairs := rest[0].pairs()
			keys := pairs[0]
			if len(pairs) > 1 && canvas.Width(pairs[1]) <= len("h l") {
				keys += ", " + pairs[1]
			}
			entries = append(entries, helpEntry{keycap.Of(keys), rest[0].meaning})
		}
		cards = append(cards, helpCard(group, entries))
	}
	var terms []helpEntry
	for _, term := range filter.Terms() {
		terms = append(terms, helpEntry{accent.Of(term.Example), term.Meaning})
	}
	terms = append(terms, helpEntry{accent.Of("and or not ( )"), "combine terms; other words are looked for in the text"})
	cards = append(cards, helpCard("Cells", cellMeanings(m.side().info)), helpCard("Live ranges", []helpEntry{
		{strong.Of("● ×"), "written; and never read"}, {strong.Of("├ ╰"), "read; for the last time"},
		{strong.Of("φ"), "definitions meet"}, {strong.Of("▲"), "the most registers in use"},
	}), helpCard("Filter", terms))
	page := l.screen.Sub(0, 0, l.screen.W, l.screen.H-1)
	page.Fill(' ', plain)
	h.show(page, cards)
	drawHints(l.footer, hint("↑↓", "scroll"), hint("esc", "close"))
}

func cellMeanings(info *sim.Info) (entries []helpEntry) {
	for i, stage := range info.Stages {
		marks := strings.TrimSpace(strings.Join(slices.Compact([]string{stage.Cell, stage.Then}), " "))
		entries = append(entries, helpEntry{stageStyle(info, i).With(canvas.Bold).Of(marks), cmp.Or(stage.Meaning, stage.Name)})
	}
	for cause := sim.Register; cause < sim.Causes; cause++ {
		entries = append(entries, helpEntry{causeKey(cause)[0], "waits: " + present.Meaning(cause)})
	}
	return entries
}

type helpEntry struct {
	term    canvas.Span
	meaning string
}

func helpCard(title string, entries []helpEntry) card {
	terms := 0
	for _, e := range entries {
		terms = max(terms, canvas.Width(e.term.Text)+2)
	}
	lines := func(width int) (lines []canvas.Line) {
		for _, e := range entries {
			gap := plain.Of(strings.Repeat(" ", terms-canvas.Width(e.term.Text)))
			lines = append(lines, canvas.Line{e.term, gap, plain.Of(e.meaning)}.Wrap(width, terms)...)
		}
		return lines
	}
	return card{height: func(width int) int { return 1 + len(lines(width)) }, draw: func(a canvas.Area) {
		titled(a, title, "")
		a.Sub(0, 1, a.W, a.H-1).Lines(lines(a.W))
	}}
}
