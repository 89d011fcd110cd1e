package widget

import (
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// Heading draws a title on a rule, and returns the room for text below it.
func Heading(a canvas.Area, title ...canvas.Span) canvas.Area {
	a.Row(0).Fill('─', Border)
	x := a.Text(a.Text(1, 0, Plain.Of(" ")), 0, title...)
	a.Text(x, 0, Plain.Of(" "))
	return a.Sub(1, 1, a.W-2, a.H-1)
}

// Notice draws text of some width at the foot of the screen. All but its last line cover the view.
func Notice(all canvas.Area, width int, text string) {
	const mostLines = 5
	lines := canvas.Line{Changed.Of(text)}.Wrap(width, 0)
	lines = lines[:min(len(lines), mostLines)]
	over := all.Sub(0, all.H-len(lines), width+2, len(lines))
	over.Fill(' ', Plain)
	over.Inset(1, 0).Lines(lines)
}

// Bar draws a share from 0 to 1 as a solid bar.
func Bar(a canvas.Area, share float64, style canvas.Style) {
	a.Sub(0, 0, steps(share, a.W), 1).Fill('▆', style)
}

// steps scales a share from 0 to 1 so that only nothing comes to 0.
func steps(share float64, of int) int {
	if !(share > 0) {
		return 0
	}
	return min(of, max(1, int(math.Round(min(share, 1)*float64(of)))))
}

// Level is a block whose height shows a share from 0 to 1.
func Level(share float64) rune { return []rune(" ▁▂▃▄▅▆▇█")[steps(share, 8)] }

// Heat draws a share from 0 to 1 in one cell, by height so that it needs no colour.
func Heat(a canvas.Area, x, y int, share float64, style canvas.Style) {
	if share > 0 {
		Tower(a.Sub(x, y, 1, 1), share, style)
	} else {
		a.Set(x, y, '·', Border)
	}
}

// Tower draws a share from 0 to 1 as a column, which stops short of whatever is above it.
func Tower(a canvas.Area, share float64, style canvas.Style) {
	height := min(share, 1) * (float64(a.H) - 0.25)
	for y := range a.H {
		a.Set(0, a.H-1-y, Level(height-float64(y)), style)
	}
}

// Centred pads text on both sides to a width.
func Centred(text string, width int) string {
	spare := max(0, width-canvas.Width(text))
	return strings.Repeat(" ", spare/2) + text + strings.Repeat(" ", spare-spare/2)
}

// Clamp limits a value to a range; low wins if the range is empty.
func Clamp[T ~int | ~int64](value, low, high T) T { return max(low, min(value, high)) }

func Sum[T int | int64](values []T) (total T) {
	for _, value := range values {
		total += value
	}
	return total
}

// Peak is the greatest of some values, or 0.
func Peak(values []float64) float64 { return slices.Max(append([]float64{0}, values...)) }
