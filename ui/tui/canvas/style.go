package canvas

import (
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Color is an index into the terminal's 256 colours; 0 is its own foreground or background.
type Color uint8

// Attribute is a set of effects, which unlike colours show on every terminal.
type Attribute uint8

const (
	Bold Attribute = 1 << iota
	Faint
	Reverse
	Underline
	Strike
)

// Style is how a cell looks.
type Style struct {
	Ink, Paper Color
	Attributes Attribute
}

// With adds attributes. Terminals cannot show bold and faint at once, so faint wins.
func (s Style) With(attributes Attribute) Style {
	if s.Attributes |= attributes; s.Attributes&Faint != 0 {
		s.Attributes &^= Bold
	}
	return s
}

// Painter turns styles into a terminal's escapes, asking Lip Gloss once for each.
type Painter struct {
	renderer *lipgloss.Renderer
	coloured bool
	known    map[Style]escapes
}

type escapes struct{ on, off string }

// NewPainter paints in as many colours as a profile has. With none it keeps attributes.
func NewPainter(profile termenv.Profile) *Painter {
	p := &Painter{renderer: lipgloss.NewRenderer(io.Discard), coloured: profile != termenv.Ascii, known: map[Style]escapes{}}
	p.renderer.SetColorProfile(min(profile, termenv.ANSI))
	return p
}

func (p *Painter) escapes(s Style) escapes {
	e, ok := p.known[s]
	if !ok {
		const sample = "*"
		e.on, e.off, _ = strings.Cut(s.lipgloss(p).Render(sample), sample)
		p.known[s] = e
	}
	return e
}

func (s Style) lipgloss(p *Painter) lipgloss.Style {
	has := func(a Attribute) bool { return s.Attributes&a != 0 }
	style := p.renderer.NewStyle().Bold(has(Bold)).Faint(has(Faint)).Reverse(has(Reverse)).
		Underline(has(Underline)).Strikethrough(has(Strike))
	if p.coloured && s.Ink != 0 {
		style = style.Foreground(lipgloss.Color(strconv.Itoa(int(s.Ink))))
	}
	if p.coloured && s.Paper != 0 {
		style = style.Background(lipgloss.Color(strconv.Itoa(int(s.Paper))))
	}
	return style
}
