package widget

import (
	"testing"

	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

func TestAThinLineSurvivesShrinking(t *testing.T) {
	p := sim.Picture{Width: 64, Height: 64, Pixels: make([]uint32, 64*64)}
	for i := range 64 {
		p.Pixels[65*i] = 0x600000
	}
	var c canvas.Canvas
	fit := FitPicture(p, 4, 9)
	fit.Draw(c.Reset(fit.Columns, fit.Lines))
	if got := c.Render(canvas.NewPainter(termenv.Ascii)); got != "▀▄  \n  ▀▄" || fit.Note() != ", at 1:16" {
		t.Errorf("got %q%s", got, fit.Note())
	}
}

func TestNearestColour(t *testing.T) {
	for rgb, want := range map[[3]int]canvas.Color{{}: 16, {255, 255, 255}: 231, {255, 135, 0}: 208, {0, 0, 95}: 17, {128, 128, 128}: 244} {
		if got := nearest(rgb[0], rgb[1], rgb[2]); got != want {
			t.Errorf("%v: got %d, want %d", rgb, got, want)
		}
	}
}
