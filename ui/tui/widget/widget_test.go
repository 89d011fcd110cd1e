package widget

import (
	"slices"
	"testing"

	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// The figure is the Web Content Accessibility Guidelines' least contrast for graphics and
// large text.
func TestColoursReadOnBlackAndOnWhite(t *testing.T) {
	const leastContrast = 3
	for _, color := range slices.Concat(causeColors[:], stageColors[:], []canvas.Color{Blue, Teal, Green, Olive, Gold, Orange, Pink, Purple, Violet, Grey}) {
		red, green, blue := termenv.ConvertToRGB(termenv.ANSI256Color(color)).LinearRgb()
		light := 0.2126*red + 0.7152*green + 0.0722*blue + 0.05
		if onBlack, onWhite := light/0.05, 1.05/light; min(onBlack, onWhite) < leastContrast {
			t.Errorf("colour %d has a contrast of %.1f on black and %.1f on white", color, onBlack, onWhite)
		}
	}
}

func TestHintsAreAsManyAsFitWhole(t *testing.T) {
	for width, want := range map[int]int{-3: 0, 1: 0, 5: 0, 6: 8, 7: 8, 13: 8, 14: 16, 15: 16, 16: 16, 22: 24} {
		var c canvas.Canvas
		if got := Hints(c.Reset(width, 1), Hint("a", "step"), Hint("b", "back"), Hint("c", "quit")); got != want {
			t.Errorf("in %d cells the hints take %d, want %d", width, got, want)
		}
	}
}
