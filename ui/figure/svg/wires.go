package svg

import (
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"

	"github.com/pipescope/pipescope/ui/figure"
	"github.com/pipescope/pipescope/ui/present"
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
	if len(points) > 1 && boxAt(f, wire.Points[0]) == nil {
		if back := heading(wire.Points[1], wire.Points[0]); boxAt(f, wire.Points[0].Add(back)) != nil {
			points[0] = touch(f, wire.Points[0], back)
		}
	}
	width, head := 2.0, ""
	if wire.Tone == figure.Idle {
		width = 1.2
	}
	if n := len(points); wire.Arrow && n > 1 {
		const length, halfWidth = 8, 4
		way := heading(wire.Points[n-2], wire.Points[n-1])
		x, y := float64(way.X), float64(way.Y)
		tip := touch(f, wire.Points[n-1], way)
		base := tip.plus(-x*length, -y*length)
		points[n-1] = base
		head = fmt.Sprintf(`<polygon points="%s" fill="%s"/>`, path(tip, base.plus(y*halfWidth, x*halfWidth), base.plus(-y*halfWidth, -x*halfWidth)), colour(wire.Look))
	}
	return fmt.Sprintf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round"/>%s`, path(points...), colour(wire.Look), width, head)
}

// touch returns where a wire's end meets what is in the next cell. A border or a bus runs through the middle
// of that, but a title, a bar and the top and bottom of a pill fill it.
func touch(f *figure.Figure, end, way image.Point) place {
	next, reach := end.Add(way), 1.0
	box := boxAt(f, next)
	titled := slices.ContainsFunc(f.Labels, func(l figure.Label) bool {
		return l.At.Y == next.Y && l.At.X <= next.X && next.X < l.At.X+present.Width(l.Text)
	})
	if titled || box != nil && (box.Shape == figure.Bar || box.Shape == figure.Pill && way.Y != 0) {
		reach = 0.5
	}
	return middle(end).plus(float64(way.X)*reach*cellWidth, float64(way.Y)*reach*cellHeight)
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
