package canvas

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Bubbles' widgets draw strings with escapes in them. These are read back into spans, so that
// they are clipped, painted and kept free of control characters like any other text.

var fullColour = sync.OnceValue(func() *Painter { return NewPainter(termenv.ANSI256) })

// Lipgloss is the style for a widget to draw in.
func (s Style) Lipgloss() lipgloss.Style { return s.lipgloss(fullColour()) }

// Escaped is the line for a widget to hold. It takes on no style from the widget.
func (l Line) Escaped() string {
	text := ansi.ResetStyle
	for _, span := range l {
		e := fullColour().escapes(span.Style)
		text += e.on + syntax.Printable(span.Text) + e.off
	}
	return text
}

// Paste draws a widget's view.
func (a Area) Paste(view string) {
	for y, text := range strings.Split(view, "\n") {
		a.Text(0, y, Parse(text)...)
	}
}

// Parse reads one line of a widget's view.
func Parse(text string) (line Line) {
	var style Style
	for i, run := range strings.Split(text, "\x1b[") {
		if codes, rest, ok := strings.Cut(run, "m"); ok && i > 0 {
			style, run = style.after(strings.Split(codes, ";")), rest
		}
		line = append(line, style.Of(run))
	}
	return line
}

// after applies those of ECMA-48's graphic renditions that a Painter writes.
func (s Style) after(codes []string) Style {
	for ; len(codes) > 0; codes = codes[1:] {
		switch attribute := slices.Index([]string{"1", "2", "7", "4", "9"}, codes[0]); {
		case attribute >= 0:
			s.Attributes |= 1 << attribute
		case len(codes) < 3 || codes[1] != "5":
			s = Style{}
		case codes[0] == "38":
			index, _ := strconv.Atoi(codes[2])
			s.Ink, codes = Color(index), codes[2:]
		default:
			index, _ := strconv.Atoi(codes[2])
			s.Paper, codes = Color(index), codes[2:]
		}
	}
	return s
}
