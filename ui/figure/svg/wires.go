package svg

import (
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"

	"github.com/pipescope/pipescope/ui/figure"
)

func heading(from, to image.Point) image.Point {
	return image.Pt(cmp.Compare(to.X, from.X), cmp.Compare(to.Y, from.Y))
}

// steps yields a wire's moves from one cell to the next.
func steps(wire figure.Wire) iter.Seq2[image.Point, image.Point] {
	return func(yield func(from, to image.Point) bool) {
		for i := 1; i < len(wire.Points); i++ {
			for at, end := wire.Points[i-1], wire.Points[i]; at != end; at = at.Add(heading(at, end)) {
				if !yield(at, at.Add(heading(at, end))) {
					return
				}
			}
		}
	}
}

func drawWire(f *figure.Figure, wire figure.Wire) string {
	var points []place
	for _, cell := range wire.Points {
		points = append(points, middle(cell))
	}
	width, head := 2.0, ""
	if wire.Tone == figure.Idle {
		width = 1.2
	}
	if n := len(points); wire.Arrow && n > 1 {
		const length, halfWidth = 8, 4
		way := heading(wire.Points[n-2], wire.Points[n-1])
		x, y := float64(way.X), float64(way.Y)
		// The head touches the box that it points at, whose outline may be as far as the middle of the next cell.
		reach := 0.5
		if box := boxAt(f, wire.Points[n-1].Add(way)); box != nil && box.Shape != figure.Bar && (box.Shape != figure.Pill || y == 0) {
			reach = 1
		}
		tip := points[n-1].plus(x*reach*cellWidth, y*reach*cellHeight)
		base := tip.plus(-x*length, -y*length)
		points[n-1] = base
		head = fmt.Sprintf(`<polygon points="%s" fill="%s"/>`, path(tip, base.plus(y*halfWidth, x*halfWidth), base.plus(-y*halfWidth, -x*halfWidth)), colour(wire.Look))
	}
	return fmt.Sprintf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round"/>%s`, path(points...), colour(wire.Look), width, head)
}

// junction is where wires from one source part, as against where others only cross.
type junction struct {
	at   image.Point
	look figure.Look // of the last wire through it
}

func junctions(wires []figure.Wire) (dots []junction) {
	type node struct{ source, at image.Point }
	onward, looks := map[node][]image.Point{}, map[node]figure.Look{}
	var forks []node
	for _, wire := range wires {
		for from, to := range steps(wire) {
			n := node{wire.Points[0], from}
			if looks[n] = wire.Look; !slices.Contains(onward[n], to) {
				if onward[n] = append(onward[n], to); len(onward[n]) == 2 {
					forks = append(forks, n)
				}
			}
		}
	}
	for _, n := range forks {
		dots = append(dots, junction{n.at, looks[n]})
	}
	return dots
}
