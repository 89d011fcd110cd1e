package canvas

import "image"

// Area is a rectangle of a canvas, with its own coordinates. Whatever is drawn outside it
// is dropped.
type Area struct {
	W, H   int
	canvas *Canvas
	origin image.Point
	clip   image.Rectangle
}

// Sub returns a rectangle within a. It may reach outside, which is how content scrolls:
// only the part that overlaps a shows.
func (a Area) Sub(x, y, w, h int) Area {
	a.W, a.H = max(w, 0), max(h, 0)
	a.origin = a.origin.Add(image.Pt(x, y))
	a.clip = a.clip.Intersect(image.Rectangle{Min: a.origin, Max: a.origin.Add(image.Pt(a.W, a.H))})
	return a
}

func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// From returns all that lies from column x on.
func (a Area) From(x int) Area { return a.Sub(x, 0, a.W-x, a.H) }

// Inset leaves a margin at the sides, and at the top and bottom.
func (a Area) Inset(x, y int) Area { return a.Sub(x, y, a.W-2*x, a.H-2*y) }

// SplitY cuts a above line y.
func (a Area) SplitY(y int) (top, bottom Area) {
	y = max(0, min(y, a.H))
	return a.Sub(0, 0, a.W, y), a.Sub(0, y, a.W, a.H-y)
}

// SplitX cuts a before column x.
func (a Area) SplitX(x int) (left, right Area) {
	x = max(0, min(x, a.W))
	return a.Sub(0, 0, x, a.H), a.From(x)
}

// Set draws a character one cell wide.
func (a Area) Set(x, y int, char rune, style Style) {
	if at := a.origin.Add(image.Pt(x, y)); at.In(a.clip) {
		a.canvas.set(at, cell{char, style})
	}
}

// At returns the character in a cell, or 0 outside the area.
func (a Area) At(x, y int) rune {
	if at := a.origin.Add(image.Pt(x, y)); at.In(a.clip) {
		return a.canvas.cells[at.Y*a.canvas.width+at.X].char
	}
	return 0
}

// Fill draws a character in every cell.
func (a Area) Fill(char rune, style Style) {
	for y := a.clip.Min.Y; y < a.clip.Max.Y; y++ {
		for x := a.clip.Min.X; x < a.clip.Max.X; x++ {
			a.canvas.set(image.Pt(x, y), cell{char, style})
		}
	}
}

// Restyle changes the look of what has been drawn.
func (a Area) Restyle(change func(Style) Style) {
	for y := a.clip.Min.Y; y < a.clip.Max.Y; y++ {
		row := a.canvas.cells[y*a.canvas.width:]
		for x := a.clip.Min.X; x < a.clip.Max.X; x++ {
			row[x].style = change(row[x].style)
		}
	}
}

func (a Area) Emphasise(attributes Attribute) {
	a.Restyle(func(s Style) Style { return s.With(attributes) })
}

// Box clears the area, draws a border round it and returns the inside.
func (a Area) Box(style Style) Area {
	a.Fill('─', style)
	a.Inset(0, 1).Fill('│', style)
	a.Inset(1, 1).Fill(' ', Style{})
	a.Set(0, 0, '╭', style)
	a.Set(a.W-1, 0, '╮', style)
	a.Set(0, a.H-1, '╰', style)
	a.Set(a.W-1, a.H-1, '╯', style)
	return a.Inset(1, 1)
}

// OnClick says what a click in the area does. The handler is given the area's coordinates.
func (a Area) OnClick(click func(x, y int)) {
	a.canvas.targets = append(a.canvas.targets, target{a.origin, a.clip, click})
}

// Holds reports whether a cell of the whole canvas lies in the area.
func (a Area) Holds(x, y int) bool { return image.Pt(x, y).In(a.clip) }
