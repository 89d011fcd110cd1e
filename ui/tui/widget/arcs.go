package widget

import (
	"image"
	"slices"

	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// Arc joins two rows of a list, in a gutter to its left:
//
//	╭─ mulsd %xmm1, %xmm0
//	╰▸ addsd %xmm0, %xmm1
type Arc struct {
	From, To int
	Style    canvas.Style
}

// MostLanes bounds the gutter.
const MostLanes = 6

// Lanes gives each arc the innermost lane that is free along it, shortest arcs first, and
// returns the width of the gutter.
func Lanes(arcs []Arc) (lane []int, width int) {
	length := func(a Arc) int { return max(a.From-a.To, a.To-a.From) }
	slices.SortStableFunc(arcs, func(a, b Arc) int { return length(a) - length(b) })
	lane = make([]int, len(arcs))
	for i, a := range arcs {
		var taken [MostLanes]bool
		for j, b := range arcs[:i] {
			if max(min(a.From, a.To), min(b.From, b.To)) < min(max(a.From, a.To), max(b.From, b.To)) {
				taken[lane[j]] = true
			}
		}
		lane[i] = slices.Index(append(taken[:MostLanes-1], false), false)
		width = max(width, lane[i]+2)
	}
	return lane, width
}

// DrawArcs draws arcs against an area's right edge.
func DrawArcs(a canvas.Area, arcs []Arc) {
	lane, _ := Lanes(arcs)
	tip := a.W - 1
	// Where arcs meet, a faint one gives way.
	for _, faint := range []bool{true, false} {
		for i, arc := range arcs {
			if x := tip - 1 - lane[i]; arc.From != arc.To && faint == (arc.Style == Border) {
				from, to := Clamp(arc.From, -1, a.H), Clamp(arc.To, -1, a.H)
				a.Path(arc.Style, image.Pt(tip, from), image.Pt(x, from), image.Pt(x, to), image.Pt(tip, to))
			}
		}
	}
	for _, arc := range arcs {
		if arc.Style != Border || a.At(tip, arc.To) != '▸' {
			a.Set(tip, arc.To, '▸', arc.Style)
		}
		if arc.From == arc.To {
			a.Set(tip-1, arc.To, '↻', arc.Style)
		}
	}
}
