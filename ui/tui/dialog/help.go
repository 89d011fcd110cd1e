package dialog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// helpPage lists the keys, what the marks mean and the filter's terms.
type helpPage struct {
	desk     *session.Desk
	sections []pane.Section
	page     viewport.Model
}

// Help shows the bindings, which are in order of group, and the panes' own marks.
func Help(s *session.Session, bindings []pane.Binding, marks []pane.Section) {
	var groups [pane.Other + 1]pane.Section
	for _, b := range bindings {
		names := b.Names()
		if len(names) > 1 && canvas.Width(names[1]) <= len("h l") {
			names[0] += ", " + names[1]
		}
		groups[b.Group].Title = b.Group.String()
		groups[b.Group].Add(widget.Keycap.Of(names[0]), b.Meaning)
	}
	cells, terms := pane.Section{Title: "Cells"}, pane.Section{Title: "Filter"}
	for i, stage := range s.Info.Stages {
		texts := strings.TrimSpace(strings.Join(slices.Compact([]string{stage.Cell, stage.Then}), " "))
		cells.Add(widget.StageStyle(s.Info, i).With(canvas.Bold).Of(texts), cmp.Or(stage.Meaning, stage.Name))
	}
	for cause := sim.Register; cause < sim.Causes; cause++ {
		cells.Add(widget.CauseKey(cause)[0], "waits: "+present.Meaning(cause))
	}
	for _, term := range filter.Terms() {
		terms.Add(widget.Accent.Of(term.Example), term.Meaning)
	}
	terms.Add(widget.Accent.Of("and or not ( )"), "combine terms; other words are looked for in the text")
	h := &helpPage{desk: s.Desk, sections: slices.Concat(groups[:], []pane.Section{cells}, marks, []pane.Section{terms}), page: viewport.New(0, 0)}
	h.page.KeyMap = viewport.KeyMap{Up: widget.Keys("up k"), Down: widget.Keys("down j"), HalfPageUp: widget.Keys("pgup"), HalfPageDown: widget.Keys("pgdown space")}
	s.Dialog = h
}

func (h *helpPage) Key(typed tea.KeyMsg) {
	if keys := h.page.KeyMap; !key.Matches(typed, keys.Up, keys.Down, keys.HalfPageUp, keys.HalfPageDown) {
		h.desk.Dialog = nil
	}
	h.page, _ = h.page.Update(typed)
}

func (h *helpPage) Draw(l session.Screen) {
	a, _ := l.All.SplitY(l.All.H - 1)
	if h.page.Height = a.H; h.page.Width != a.W-2 {
		h.page.Width = a.W - 2
		h.page.SetContent(h.layOut(a.W - 2))
	}
	h.page.SetYOffset(h.page.YOffset)
	a.Fill(' ', widget.Plain)
	a.Inset(1, 0).Paste(h.page.View())
	widget.Scrollbar(a, h.page.YOffset, h.page.TotalLineCount())
	widget.Hints(l.Footer.From(1), widget.Hint("↑↓", "scroll"), widget.Hint("esc", "close"))
}

// layOut puts each section in the column where it comes highest.
func (h *helpPage) layOut(width int) string {
	columns := make([]string, widget.Columns(width))
	width = (width+widget.ColumnGap)/len(columns) - widget.ColumnGap
	for _, section := range h.sections {
		shortest := slices.MinFunc(columns, func(a, b string) int { return lipgloss.Height(a) - lipgloss.Height(b) })
		columns[slices.Index(columns, shortest)] += sectionView(section, width) + "\n\n"
	}
	for i := range columns {
		if columns[i] = strings.TrimSuffix(columns[i], "\n\n"); i > 0 {
			columns[i] = lipgloss.NewStyle().PaddingLeft(widget.ColumnGap).Render(columns[i])
		}
	}
	return lipgloss.JoinHorizontal(lipgloss.Top, columns...)
}

// sectionView gives each line of a long meaning as an entry, since Bubbles' help does not wrap.
func sectionView(section pane.Section, width int) string {
	room := width
	for _, term := range section.Terms {
		room = min(room, width-canvas.Width(term.Text.Text)-2)
	}
	var entries []key.Binding
	for _, term := range section.Terms {
		text := canvas.Line{term.Text}.Escaped() + " "
		for _, line := range present.Wrap(syntax.Printable(term.Meaning), room, 0, present.Width) {
			entries, text = append(entries, widget.Hint(text, strings.TrimSpace(line))), ""
		}
	}
	title := canvas.Line{widget.Strong.Of(section.Title + " "), widget.Border.Of(strings.Repeat("─", max(0, width-len(section.Title)-1)))}
	return title.Escaped() + "\n" + help.Model{}.FullHelpView([][]key.Binding{entries})
}
