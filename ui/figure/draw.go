package figure

import (
	"fmt"
	"image"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
)

// write adds text that is about no instruction, cut to a width, and returns the column after it.
func (f *Figure) write(at image.Point, width int, text string, tone Tone) int {
	return f.label(at, width, text, toned(tone))
}

func (f *Figure) label(at image.Point, width int, text string, look Look) int {
	if width <= 0 || text == "" {
		return at.X
	}
	if len(text) > width {
		text = present.Shorten(text, width)
	}
	f.Labels = append(f.Labels, Label{At: at, Text: text, Look: look})
	return at.X + present.Width(text)
}

// box adds a border with a title, and returns the inside.
func (f *Figure) box(r image.Rectangle, title string, border Tone) image.Rectangle {
	f.Boxes = append(f.Boxes, Box{Rectangle: r, Look: toned(border)})
	if title != "" {
		f.write(r.Min.Add(image.Pt(1, 0)), r.Dx()-2, " "+title+" ", Heading)
	}
	return image.Rect(r.Min.X+2, r.Min.Y+1, r.Max.X-2, r.Max.Y-1)
}

func (f *Figure) centre(r image.Rectangle, y int, text string, tone Tone) {
	f.write(image.Pt(r.Min.X+max(0, r.Dx()-present.Width(text))/2, y), r.Dx(), text, tone)
}

// heading writes a name and what follows it on the first line, and a total at its right.
func (f *Figure) heading(name, detail, total string) {
	right := f.Size.X - 1 - len(total)
	x := f.write(image.Pt(1, 0), right-2, name, Heading) + 2
	f.write(image.Pt(x, 0), right-x-1, detail, Quiet)
	f.write(image.Pt(right, 0), len(total), total, Plain)
}

// explain adds a mark and its meaning to a legend, if they fit, and moves past them.
func (f *Figure) explain(at *image.Point, mark string, look Look, meaning string) {
	if width := present.Width(mark) + 1 + len(meaning); at.X+width <= f.Size.X {
		at.X = f.label(*at, width, mark, look) + 1
		at.X = f.write(*at, width, meaning, Quiet) + 2
	}
}

// when places an event in the cycle shown, or before it.
func when(event int64, shown sim.Cycle) string {
	if sim.Cycle(event) == shown {
		return "in this cycle"
	}
	return fmt.Sprint("in cycle ", event)
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
