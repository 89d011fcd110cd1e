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

func TestACardIsNotCutShortWhileRoomStandsEmpty(t *testing.T) {
	var screen canvas.Canvas
	sizes := make([][2]int, 3)
	card := func(i, roomy, lines int) Card {
		return Card{Roomy: roomy, Height: FixedHeight(lines), Shrinks: true, Draw: func(a canvas.Area) { sizes[i] = [2]int{a.W, a.H} }}
	}
	new(Board).Show(screen.Reset(120, 20), card(0, 0, 5), card(1, 60, 5), card(2, 60, 5))
	if sizes[1][0] < 60 || sizes[2][0] < 60 {
		t.Errorf("with room for all, the cards are %v", sizes)
	}
	new(Board).Show(screen.Reset(120, 20), card(0, 0, 100), card(1, 60, 100))
	if sizes[0][1] != 20 || sizes[1] != [2]int{78, 20} {
		t.Errorf("with too little height, the cards are %v", sizes[:2])
	}
}
