// Package canvas is a grid of styled cells that becomes one frame of terminal output.
//
// Panes draw into an Area, which clips, so no size of screen needs a special case. A frame
// is written as runs of equal style with cached escapes: styling each cell through Lip
// Gloss would take longer than a key may.
package canvas

import (
	"image"
	"slices"
	"strings"
)

// Canvas is one screen of cells, and what clicking on them does.
type Canvas struct {
	width, height int
	cells         []cell
	targets       []target
}

type cell struct {
	char  rune
	style Style
}

// spill fills the second cell of a wide character.
const spill rune = -1

type target struct {
	origin image.Point
	bounds image.Rectangle
	click  func(x, y int)
}

// Reset blanks the canvas at a size, and returns the whole of it.
func (c *Canvas) Reset(width, height int) Area {
	c.width, c.height = max(width, 0), max(height, 0)
	c.cells, c.targets = c.cells[:0], c.targets[:0]
	for range c.width * c.height {
		c.cells = append(c.cells, cell{char: ' '})
	}
	return Area{canvas: c, clip: image.Rect(0, 0, c.width, c.height), W: c.width, H: c.height}
}

// Click runs the handler drawn last at a cell, if there is one.
func (c *Canvas) Click(x, y int) {
	at := image.Pt(x, y)
	for _, t := range slices.Backward(c.targets) {
		if at.In(t.bounds) {
			t.click(x-t.origin.X, y-t.origin.Y)
			return
		}
	}
}

// Render returns the canvas as lines of exactly its width.
func (c *Canvas) Render(p *Painter) string {
	var out strings.Builder
	out.Grow(2 * len(c.cells))
	for y := range c.height {
		if y > 0 {
			out.WriteByte('\n')
		}
		var style Style
		var current escapes
		for _, cell := range c.cells[y*c.width:][:c.width] {
			if cell.char == spill {
				continue
			}
			if cell.style != style {
				out.WriteString(current.off)
				style, current = cell.style, p.escapes(cell.style)
				out.WriteString(current.on)
			}
			out.WriteRune(cell.char)
		}
		out.WriteString(current.off)
	}
	return out.String()
}

// set writes one cell, blanking the other half of any wide character that it cuts.
func (c *Canvas) set(at image.Point, with cell) {
	row := c.cells[at.Y*c.width:][:c.width]
	if row[at.X].char == spill {
		row[at.X-1].char = ' '
	}
	if next := at.X + 1; next < c.width && row[next].char == spill {
		row[next].char = ' '
	}
	row[at.X] = with
}
