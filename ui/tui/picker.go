package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// picker is a list to choose from, which typing narrows.
type picker struct {
	title   string
	choices []choice
	shown   []*choice
	query   field
	list
	nameWidth, valueWidth int
	aboutLines            int // under the list, for the choice at the cursor
}

type choice struct {
	name, value, detail string
	current             bool
	choose              func()
	about               func() string // more than detail says, found only for the choice at the cursor

	folded string // what the query is matched against
}

const (
	pickerWidth = 110
	pickerPage  = 10
)

func (m *model) pick(title string, choices []choice) *picker {
	p := &picker{title: title, choices: choices, aboutLines: 2}
	for i := range choices {
		c := &choices[i]
		c.folded = strings.ToLower(c.name + " " + c.value + " " + c.detail)
		p.nameWidth, p.valueWidth = max(p.nameWidth, canvas.Width(c.name)), max(p.valueWidth, canvas.Width(c.value))
	}
	p.search()
	p.cursor = max(0, slices.IndexFunc(choices, func(c choice) bool { return c.current }))
	p.top = p.cursor - pickerPage/2
	m.dialog = p
	return p
}

// search keeps the choices that hold every word of the query. One named by it comes first,
// then those whose names start with it.
func (p *picker) search() {
	query := strings.ToLower(strings.TrimSpace(p.query.String()))
	words := strings.Fields(query)
	var named, leading, others []*choice
	for i := range p.choices {
		switch c := &p.choices[i]; {
		case slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(c.folded, word) }):
		case strings.EqualFold(c.name, query):
			named = append(named, c)
		case strings.HasPrefix(c.folded, query):
			leading = append(leading, c)
		default:
			others = append(others, c)
		}
	}
	p.shown, p.list = slices.Concat(named, leading, others), list{}
}

func (p *picker) key(m *model, key tea.KeyMsg) {
	moves := map[tea.KeyType]int{
		tea.KeyUp: -1, tea.KeyCtrlP: -1, tea.KeyShiftTab: -1, tea.KeyPgUp: -pickerPage,
		tea.KeyDown: 1, tea.KeyCtrlN: 1, tea.KeyTab: 1, tea.KeyPgDown: pickerPage,
	}
	switch {
	case moves[key.Type] != 0:
		p.cursor = clamp(p.cursor+moves[key.Type], 0, len(p.shown)-1)
	case key.Type == tea.KeyEsc:
		m.dialog = nil
	case key.Type == tea.KeyEnter:
		p.choose(m, p.cursor)
	case p.query.edit(key):
		p.search()
	}
}

func (p *picker) choose(m *model, row int) {
	if row < len(p.shown) {
		m.dialog, p.cursor = nil, row
		p.shown[row].choose()
	}
}

func (p *picker) draw(m *model, l layout) {
	const chrome = 5 // lines of border, query and rules
	a := l.window(pickerWidth, len(p.choices)+chrome+p.aboutLines, p.title)
	top := a.Row(0).Inset(1, 0)
	count := top.Right(top.W, 0, muted.Of(fmt.Sprintf(" %s of %s", words.Thousands(len(p.shown)), words.Thousands(len(p.choices)))))
	p.query.draw(top.Sub(0, 0, count, 1).From(top.Text(0, 0, keycap.Of("› "))), "type to search")
	a.Row(1).Fill('─', border)

	rows, about := a.Sub(0, 2, a.W, a.H-2).SplitY(max(1, a.H-3-p.aboutLines))
	first, end := p.show(len(p.shown), rows.H)
	for i := first; i < end; i++ {
		row := rows.Sub(0, i-first, rows.W-1, 1)
		p.drawChoice(row, p.shown[i])
		row.OnClick(func(int, int) { p.choose(m, i) })
		if i == p.cursor {
			row.Restyle(highlight)
		}
	}
	scrollbar(rows, first, len(p.shown))
	about.Row(0).Fill('─', border)
	if len(p.shown) == 0 {
		rows.Text(3, 0, muted.Of("Nothing matches."))
	} else {
		c, text := p.shown[p.cursor], about.Sub(1, 1, about.W-2, p.aboutLines)
		words := c.detail
		if c.about != nil {
			words = c.about()
		}
		text.Lines(canvas.Line{strong.Of(c.name + "  "), plain.Of(words)}.Wrap(text.W, 0))
	}
	drawHints(l.footer, hint("↑↓", "select"), hint("enter", "choose"), hint("esc", "close"))
}

func (p *picker) drawChoice(a canvas.Area, c *choice) {
	if c.current {
		a.Set(1, 0, '●', accent)
	}
	names := min(p.nameWidth, a.W/2)
	a.Sub(3, 0, names, 1).Text(0, 0, plain.Of(c.name))
	x := 5 + names
	if p.valueWidth > 0 {
		values := min(p.valueWidth, a.W/6)
		a.Sub(x, 0, values, 1).Text(0, 0, accent.Of(c.value))
		x += values + 2
	}
	a.Text(x, 0, muted.Of(c.detail))
}
