package svg

import (
	"image"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/ui/figure"
)

func markup(f *figure.Figure) (all string) {
	for _, shape := range Shapes(f) {
		all += shape.Markup + "\n"
	}
	return all
}

func TestAnArrowJoinsTwoBorders(t *testing.T) {
	f := &figure.Figure{
		Boxes: []figure.Box{{Rectangle: image.Rect(0, 0, 3, 3)}, {Rectangle: image.Rect(0, 5, 3, 8)}},
		Wires: []figure.Wire{{Points: []image.Point{{1, 3}, {1, 4}}, Arrow: true}},
	}
	if got := markup(f); !strings.Contains(got, `<polyline points="13.5,50 `) || !strings.Contains(got, `<polygon points="13.5,110 `) {
		t.Errorf("the borders are at 50 and 110:\n%s", got)
	}
	f.Labels = []figure.Label{{At: image.Pt(1, 5), Text: "T"}}
	if got := markup(f); !strings.Contains(got, `<polygon points="13.5,100 `) {
		t.Errorf("a title hides the head:\n%s", got)
	}
}

func TestOnlyAForkHasADot(t *testing.T) {
	f := &figure.Figure{Wires: []figure.Wire{
		{Points: []image.Point{{0, 1}, {6, 1}}},
		{Points: []image.Point{{0, 1}, {2, 1}, {2, 3}}},
		{Points: []image.Point{{4, 0}, {4, 3}}},
	}}
	if got := markup(f); strings.Count(got, "<circle") != 1 || !strings.Contains(got, `cx="22.5" cy="30"`) {
		t.Error(got)
	}
}
