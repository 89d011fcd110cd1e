package canvas

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"
)

func plain(c *Canvas) string { return c.Render(NewPainter(termenv.Ascii)) }

func TestText(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"add", "add   "},
		{"vfmadd231ps", "vfmad…"},
		{"vfmadd  ", "vfmadd"},
		{"a\x1b[2Jb", "a\ufffd[2Jb"},
		{"加法", "加法  "},
		{"a加法器", "a加法…"},
		{"加法器!", "加法 …"},
	} {
		var c Canvas
		c.Reset(6, 1).Text(0, 0, Span{Text: test.text})
		if got := plain(&c); got != test.want {
			t.Errorf("%q drew %q, want %q", test.text, got, test.want)
		}
	}
}

func TestWrap(t *testing.T) {
	var c Canvas
	c.Reset(12, 3).Lines(Line{{Text: "It needs "}, {Text: "xmm1"}, {Text: ", from #9 addss."}}.Wrap(12, 2))
	if got, want := plain(&c), "It needs    \n  xmm1, from\n  #9 addss. "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestColourlessKeepsAttributes(t *testing.T) {
	var c Canvas
	c.Reset(3, 1).Text(0, 0, Style{Ink: 33, Attributes: Bold}.Of("ab"))
	if got, want := plain(&c), "\x1b[1mab\x1b[0m "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := c.Render(NewPainter(termenv.ANSI256)), "\x1b[1;38;5;33mab\x1b[0m "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClickReachesTheTopmostVisibleTarget(t *testing.T) {
	var c Canvas
	var got [3]int
	screen := c.Reset(10, 10)
	screen.OnClick(func(x, y int) { got = [3]int{1, x, y} })
	screen.Sub(2, 2, 4, 4).Sub(0, -5, 4, 50).OnClick(func(x, y int) { got = [3]int{2, x, y} })
	if c.Click(3, 2); got != [3]int{2, 1, 5} {
		t.Errorf("a click on scrolled content gave %v", got)
	}
	if c.Click(3, 7); got != [3]int{1, 3, 7} {
		t.Errorf("a click on clipped content gave %v", got)
	}
}

func TestAnyDrawingKeepsTheSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Canvas
		number := func() int { return rapid.IntRange(-3, 12).Draw(t, "n") }
		screen := c.Reset(9, 3)
		for range 6 {
			text := rapid.StringOf(rapid.RuneFrom([]rune("a 加\n\x1b\u0301\ufe0f❤🏽🇺─"))).Draw(t, "text")
			screen.Sub(number(), number()/4, number(), number()).Text(number(), 0, Span{Text: text})
		}
		lines := strings.Split(plain(&c), "\n")
		for _, line := range lines {
			if lipgloss.Width(line) != 9 || len(lines) != 3 {
				t.Fatalf("not 9x3: %q", lines)
			}
		}
	})
}

func TestAWidgetsStylesAreReadBack(t *testing.T) {
	for _, style := range []Style{{}, {Ink: 32}, {Paper: 38, Ink: 48, Attributes: Bold}, {Attributes: Faint | Reverse}, {Ink: 244, Attributes: Underline | Strike}} {
		var drawn, pasted Canvas
		drawn.Reset(4, 1).Text(0, 0, style.Of("m1"), Span{Text: "m"})
		pasted.Reset(4, 1).Paste(style.Lipgloss().Render("m1") + "m")
		if !slices.Equal(drawn.cells, pasted.cells) {
			t.Errorf("pasted %v, want %v", pasted.cells, drawn.cells)
		}
	}
}
