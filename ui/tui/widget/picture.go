package widget

// A cell is about twice as tall as it is wide, so half blocks make it two square dots.

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// Fitted is a picture at a whole scale, so that its pixels stay alike in size.
type Fitted struct {
	sim.Picture
	Columns, Lines int
	dots, pixels   int // so many dots stand for so many pixels, each way; one of them is 1
}

// FitPicture returns the largest scale at which all of a picture shows in some cells.
func FitPicture(p sim.Picture, columns, lines int) Fitted {
	const largest = 4
	width, height := max(columns, 1), 2*max(lines, 1)
	f := Fitted{Picture: p, dots: Clamp(min(width/p.Width, height/p.Height), 1, largest)}
	f.pixels = max((p.Width+width-1)/width, (p.Height+height-1)/height)
	f.Columns, f.Lines = f.scaled(p.Width), (f.scaled(p.Height)+1)/2
	return f
}

func (f Fitted) scaled(pixels int) int { return (pixels*f.dots + f.pixels - 1) / f.pixels }

// Note ends a heading, if detail is lost.
func (f Fitted) Note() string {
	if f.pixels == 1 {
		return ""
	}
	return fmt.Sprintf(", at 1:%d", f.pixels)
}

// Draw leaves black unlit, so that the shapes show on a terminal with no colours too.
func (f Fitted) Draw(a canvas.Area) {
	const black = 16
	background := f.commonest()
	for y := range f.Lines {
		for x := range f.Columns {
			top, bottom := f.dot(x, 2*y, background), f.dot(x, 2*y+1, background)
			switch {
			case top == black && bottom == black:
				a.Set(x, y, ' ', canvas.Style{Paper: black})
			case top == black && bottom != 0:
				a.Set(x, y, '▄', canvas.Style{Ink: bottom, Paper: black})
			case top == bottom:
				a.Set(x, y, '█', canvas.Style{Ink: top, Paper: top})
			default:
				a.Set(x, y, '▀', canvas.Style{Ink: top, Paper: bottom})
			}
		}
	}
}

// commonest returns the colour that most pixels have, if one does, by Boyer and Moore's vote.
func (f Fitted) commonest() (colour uint32) {
	lead := 0
	for _, pixel := range f.Pixels {
		if lead == 0 {
			colour = pixel
		}
		if lead--; pixel == colour {
			lead += 2
		}
	}
	return colour
}

// dot averages the pixels that it stands for. It leaves out the background, in which a thin line would
// drown. Below the picture it is the terminal's own colour.
func (f Fitted) dot(x, y int, background uint32) canvas.Color {
	x, y = x*f.pixels/f.dots, y*f.pixels/f.dots
	if y >= f.Height {
		return 0
	}
	var red, green, blue, count uint32
	for row := y; row < min(y+f.pixels, f.Height); row++ {
		for _, pixel := range f.Pixels[row*f.Width:][x:min(x+f.pixels, f.Width)] {
			if pixel != background {
				red, green, blue, count = red+pixel>>16, green+pixel>>8&0xff, blue+pixel&0xff, count+1
			}
		}
	}
	if count == 0 {
		red, green, blue, count = background>>16, background>>8&0xff, background&0xff, 1
	}
	return nearest(int(red/count), int(green/count), int(blue/count))
}

// nearest picks from the 6×6×6 cube and the 24 greys, which unlike the first 16 colours no theme changes.
func nearest(red, green, blue int) canvas.Color {
	step := func(level int) int { return Clamp((level-35)/40, min(level/48, 1), 5) }
	levels := [...]int{0, 95, 135, 175, 215, 255}
	distance := func(r, g, b int) int { return (r-red)*(r-red) + (g-green)*(g-green) + (b-blue)*(b-blue) }
	r, g, b, shade := step(red), step(green), step(blue), Clamp(((red+green+blue)/3-3)/10, 0, 23)
	if grey := 8 + 10*shade; distance(grey, grey, grey) < distance(levels[r], levels[g], levels[b]) {
		return canvas.Color(232 + shade)
	}
	return canvas.Color(16 + 36*r + 6*g + b)
}
