// Package svg draws a figure with lines, outlines and arrowheads, for a white slide or page.
//
// Each cell of the figure becomes a rectangle of a fixed size. Borders and wires run through the middles of
// their cells, as a terminal's do. Everything is styled by attributes, since slide programs ignore style sheets.
package svg

import (
	"fmt"
	"html"
	"image"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/figure"
	"github.com/pipescope/pipescope/ui/present"
)

// The size of a cell, whose font is 15 units high.
const (
	cellWidth, cellHeight = 9, 20
	baseline              = 15
)

// Font is the attributes that the element around a figure's shapes must have.
const Font = `font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15" fill="` + ink + `"`

// Shape is one or a few elements, with their text escaped.
type Shape struct {
	Markup string
	Seq    sim.Seq // the instruction with which it is selected, or sim.Nobody
}

// Size is that of a figure's drawing.
func Size(f *figure.Figure) image.Point { return corner(f.Size) }

// Shapes draws a figure, from the bottom up.
func Shapes(f *figure.Figure) (shapes []Shape) {
	add := func(markup string) { shapes = append(shapes, Shape{markup, sim.Nobody}) }
	for _, wire := range f.Wires {
		add(drawWire(f, wire))
	}
	for _, dot := range junctions(f.Wires) {
		at := middle(dot.at)
		add(fmt.Sprintf(`<circle cx="%g" cy="%g" r="3" fill="%s"/>`, at.x, at.y, colour(dot.look)))
	}
	for _, box := range f.Boxes {
		add(drawBox(box))
	}
	lines := linesOf(f)
	for _, label := range f.Labels {
		if markup := drawLabel(label, lines); markup != "" {
			shapes = append(shapes, Shape{markup, label.Seq})
		}
	}
	return shapes
}

const ink = "#1f2328"

func colour(look figure.Look) string {
	switch look.Tone {
	case figure.Idle:
		return "#bcc3cc"
	case figure.Quiet:
		return "#6b7280"
	case figure.Active, figure.Value:
		return "#15803d"
	case figure.Control:
		return "#0b57d0"
	case figure.Marked:
		return "#c27400"
	case figure.Alarm:
		return "#cf222e"
	case figure.Waiting:
		return [sim.Causes]string{
			sim.NoCause: "#15803d", sim.Register: "#d75f00", sim.Memory: "#9a3fc4", sim.Unit: "#c93a72", sim.Buffer: "#9a7700",
			sim.Width: "#5f8700", sim.Order: "#6b7280", sim.FrontEnd: "#4a76a0", sim.Branch: "#7048e8",
			sim.Cache: "#cf222e", sim.Padding: "#cf222e", sim.Unknown: "#6b7280",
		}[look.Cause]
	}
	return ink
}

// place is a point of the drawing, where an image.Point is a cell.
type place struct{ x, y float64 }

func corner(cell image.Point) image.Point { return image.Pt(cell.X*cellWidth, cell.Y*cellHeight) }

func middle(cell image.Point) place {
	return place{(float64(cell.X) + 0.5) * cellWidth, (float64(cell.Y) + 0.5) * cellHeight}
}

func (p place) plus(x, y float64) place { return place{p.x + x, p.y + y} }

// path lists points for the attribute of that name.
func path(points ...place) string {
	var all []string
	for _, p := range points {
		all = append(all, fmt.Sprintf("%g,%g", p.x, p.y))
	}
	return strings.Join(all, " ")
}

func drawBox(box figure.Box) string {
	from, to := middle(box.Min), middle(box.Max.Sub(image.Pt(1, 1)))
	fill, radius := "#f6f8fa", 6.0
	switch box.Tone {
	case figure.Idle:
		fill = "#fff"
	case figure.Alarm:
		fill = "#fff1f0"
	}
	switch box.Shape {
	case figure.Bar:
		from, to, radius = from.plus(-cellWidth/2.0, -cellHeight/2), to.plus(cellWidth/2.0, cellHeight/2), 1
		if fill = "#dbe4f0"; box.Tone == figure.Alarm {
			fill = "#f8b4b4"
		}
	case figure.Pill:
		from, to, radius = from.plus(0, -cellHeight/2), to.plus(0, cellHeight/2), cellHeight/2
	case figure.Oval:
		radius = (to.x - from.x) / 2
	}
	paint := fmt.Sprintf(`fill="%s" stroke="%s" stroke-width="1.5"`, fill, colour(box.Look))
	if box.Shape == figure.Notched {
		const slope, notch = 8, 9
		waist := place{from.x, (from.y + to.y) / 2}
		return fmt.Sprintf(`<polygon points="%s" %s/>`, path(from.plus(0, -slope), place{to.x, from.y + slope}, to.plus(0, -slope),
			place{from.x, to.y + slope}, waist.plus(0, notch), waist.plus(notch, 0), waist.plus(0, -notch)), paint)
	}
	return fmt.Sprintf(`<rect x="%g" y="%g" width="%g" height="%g" rx="%g" %s/>`, from.x, from.y, to.x-from.x, to.y-from.y, radius, paint)
}

// block is what a figure's meters are made of.
const block = "▆"

// drawLabel clears the lines under a label, as a terminal does.
func drawLabel(label figure.Label, lines map[image.Point]bool) (markup string) {
	at, cells := corner(label.At), present.Width(label.Text)
	for x := range cells {
		if lines[label.At.Add(image.Pt(x, 0))] {
			markup = fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" rx="4" fill="#fff"/>`, at.X, at.Y+2, cells*cellWidth, cellHeight-4)
			break
		}
	}
	text := strings.TrimLeft(label.Text, " ")
	at.X += (len(label.Text) - len(text)) * cellWidth
	switch text = strings.TrimRight(text, " "); {
	case text == "":
		return markup
	case strings.Trim(text, block) == "":
		return markup + fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, at.X, at.Y+4, present.Width(text)*cellWidth, baseline-2, colour(label.Look))
	}
	if strings.Contains(text, "  ") { // which SVG would make one
		text = strings.ReplaceAll(text, " ", "\u00a0")
	}
	style := ""
	if paint := colour(label.Look); paint != ink {
		style = ` fill="` + paint + `"`
	}
	switch label.Tone {
	case figure.Heading, figure.Value, figure.Control, figure.Marked, figure.Alarm:
		style += ` font-weight="bold"`
	}
	return markup + fmt.Sprintf(`<text x="%d" y="%d"%s>%s</text>`, at.X, at.Y+baseline, style, html.EscapeString(text))
}

// linesOf marks the cells in which a wire or a border shows.
func linesOf(f *figure.Figure) map[image.Point]bool {
	lines := map[image.Point]bool{}
	for _, wire := range f.Wires {
		for from, to := range steps(wire) {
			lines[from], lines[to] = true, true
		}
	}
	for cell := range lines {
		if boxAt(f, cell) != nil {
			delete(lines, cell)
		}
	}
	for _, box := range f.Boxes {
		for x := box.Min.X; x < box.Max.X && box.Shape != figure.Pill; x++ {
			lines[image.Pt(x, box.Min.Y)], lines[image.Pt(x, box.Max.Y-1)] = true, true
		}
	}
	return lines
}

func boxAt(f *figure.Figure, cell image.Point) *figure.Box {
	for i := range f.Boxes {
		if cell.In(f.Boxes[i].Rectangle) {
			return &f.Boxes[i]
		}
	}
	return nil
}
