package editor

// Drawing the text. The text area's own view cannot show a tab, or anything beside a line.

import (
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/draft"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

const tabStop = 8

// advance is the column after a character.
func advance(column int, char rune) int {
	switch {
	case char == '\t':
		return column + tabStop - column%tabStop
	case char >= ' ' && char <= '~':
		return column + 1
	}
	return column + canvas.Width(string(char))
}

func columnAt(line string, offset int) (column int) {
	for _, char := range line[:offset] {
		column = advance(column, char)
	}
	return column
}

// offsetAt finds the character that covers a column, or else the line's end.
func offsetAt(line string, column int) int {
	reached := 0
	for offset, char := range line {
		if reached = advance(reached, char); reached > column {
			return offset
		}
	}
	return len(line)
}

// mark is what the user has put on a line.
type mark struct {
	breaks    bool
	overrides []string
}

// marks finds those of the run on screen, by line, wherever their lines are now.
func (e *Editor) marks() map[draft.ID]mark {
	marks := map[draft.ID]mark{}
	if len(e.desk.Sides) == 0 {
		return marks
	}
	s, f := e.desk.Side(), e.file
	change := func(line int, to func(*mark)) {
		if name, row := placeOf(s.Subject, line); name == f.name && row >= 0 && row < f.shown.Len() {
			m := marks[f.shown.ID(row)]
			to(&m)
			marks[f.shown.ID(row)] = m
		}
	}
	for line := range s.Breaks.Lines {
		change(line, func(m *mark) { m.breaks = true })
	}
	for _, setting := range s.Options.Settings {
		if line, override := s.LineOf(setting); line > 0 {
			change(line, func(m *mark) { m.overrides = append(m.overrides, override) })
		}
	}
	return marks
}

// scroll brings the cursor into a view of some size, with a margin. A top of -1 centres it.
func (f *file) scroll(width, height, column int) {
	row, margin := f.Cursor.Row, min(2, (height-1)/2)
	if f.top < 0 {
		f.top = row - height/2
	}
	f.top = widget.Clamp(widget.Clamp(f.top, row+margin+1-height, row-margin), 0, f.Len()-height)
	if column < width-1 {
		f.left = 0
	} else if column < f.left || column >= f.left+width-1 {
		f.left = column - width/2
	}
}

func (e *Editor) drawText(a canvas.Area) {
	f, marks := e.file, e.marks()
	margin, text := a.Sub(0, 0, a.W-1, a.H).SplitX(len(fmt.Sprint(max(f.Len(), 10))) + 4)
	column := columnAt(f.Line(f.Cursor.Row), f.Cursor.Offset)
	e.page = max(1, a.H-1)
	f.scroll(text.W, a.H, column)
	widget.Scrollbar(a, f.top, f.Len())
	a.OnClick(func(x, y int) { f.goTo(f.top+y, max(0, f.left+x-margin.W)) })
	for y := range min(a.H, f.Len()-f.top) {
		row, number := f.top+y, widget.Muted
		end, mark := drawLine(text.Row(y), f.Line(row), f.left), marks[f.ID(row)]
		if mark.breaks {
			margin.Set(0, y, '●', widget.Warning)
		}
		if row == f.Cursor.Row {
			number = widget.Keycap
		}
		if mark.overrides != nil {
			end = text.Text(end+2, y, widget.Changed.Of("◀ "+strings.Join(mark.overrides, " ")))
		}
		if fault := e.faulty[f.ID(row)]; fault != nil {
			number = widget.Warning
			margin.Set(1, y, '✗', widget.Warning)
			underline(text.Row(y), f.Line(row), f.left, fault)
			text.Text(end+2, y, canvas.Style{Ink: widget.Red}.Of("◀ "+fault.Message))
		}
		margin.Right(margin.W-2, y, number.Of(fmt.Sprint(row+1)))
	}
	if e.isBlank() && !e.subject().Options.Compiles(f.name) {
		text.Text(2, 0, widget.Muted.Of("Type or paste x86-64, AArch64, RISC-V, MIPS or AMD GPU assembly."))
	}
	if e.desk.Dialog == nil {
		text.Sub(column-f.left, f.Cursor.Row-f.top, 1, 1).Restyle(widget.Highlight)
	}
}

// drawLine draws a line from a column on, and returns the place after it.
func drawLine(a canvas.Area, line string, left int) int {
	var shown strings.Builder
	label, comment := parts(line)
	column, from := 0, offsetAt(line, left)
	start := columnAt(line, from)
	spans := canvas.Line{}
	for _, part := range []struct {
		end   int
		style canvas.Style
	}{{label, widget.Accent}, {comment, widget.Plain}, {len(line), widget.Muted}} {
		shown.Reset()
		for _, char := range line[min(from, part.end):part.end] {
			next := advance(start+column, char) - start
			if char == '\t' {
				shown.WriteString(strings.Repeat(" ", next-column))
			} else {
				shown.WriteRune(char)
			}
			if column = next; start+column > left+a.W {
				break
			}
		}
		spans, from = append(spans, part.style.Of(shown.String())), max(from, part.end)
	}
	return a.Text(start-left, 0, spans...)
}

// parts guesses, for colour alone, where a line's label ends and its comment starts.
func parts(line string) (label, comment int) {
	if strings.IndexAny(strings.TrimSpace(line), "#;") == 0 {
		return 0, 0
	}
	comment = len(line)
	for _, opener := range []string{"# ", "//", "; "} {
		if i := strings.Index(line[:comment], opener); i >= 0 && strings.Count(line[:i], `"`)%2 == 0 && (opener != "; " || i > 0 && line[i-1] <= ' ') {
			comment = i
		}
	}
	if name, _, found := strings.Cut(line[:comment], ":"); found && !strings.ContainsAny(strings.TrimSpace(name), " \t") {
		label = len(name) + 1
	}
	return label, comment
}
