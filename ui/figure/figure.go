// Package figure lays a machine's diagram out as boxes, wires and text on a grid of a terminal's cells.
// The explorer paints the result and exports turn it into SVG, so that a slide shows what the screen did.
package figure

import (
	"image"

	"github.com/pipescope/pipescope/sim"
)

// Figure is a drawing. Wires lie under boxes, and boxes under labels.
type Figure struct {
	Size   image.Point
	Wires  []Wire
	Boxes  []Box
	Labels []Label
}

// Box is a border, which hides what lies under it.
type Box struct {
	image.Rectangle
	Shape Shape
	Look
}

// Shape is a box's outline. A terminal draws those that it cannot as Rounded.
type Shape uint8

const (
	Rounded Shape = iota
	Pill          // one line high
	Bar           // one column wide, and solid: a pipeline register
	Oval          // a multiplexer
	Notched       // an ALU
)

// Wire runs through points, each level with the last or straight above or below it.
type Wire struct {
	Points []image.Point
	Arrow  bool // at the last point
	Look
}

// Label is a line of text.
type Label struct {
	At   image.Point
	Text string
	Look
}

// Look says what a shape means, from which each medium chooses its colour.
type Look struct {
	Tone  Tone
	Cause sim.Cause // of a Waiting tone
	Seq   sim.Seq   // the instruction with which it is selected, or sim.Nobody
}

// Tone is how much a shape stands out, and why.
type Tone uint8

const (
	Plain   Tone = iota
	Idle         // not in use in this cycle
	Active       // in use
	Heading      // names a part
	Waiting      // an instruction that waits
	Alarm        // full, starved or stalled
	Quiet        // a caption
	Control      // a control line that is asserted
	Marked       // worth a look: a forwarded value, a bubble
	Value        // what a wire in use carries
)
