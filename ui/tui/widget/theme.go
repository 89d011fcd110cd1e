// Package widget holds the parts that panes and dialogs are drawn from: styles, marks, cards on a
// board, axes and arcs on the canvas, and Bubbles' help and progress bar in our colours.
package widget

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// The palette is of middle tones, which read on black and on white and under white text,
// so the terminal is never asked which it has.
const (
	Blue    canvas.Color = 32
	Teal    canvas.Color = 30
	Green   canvas.Color = 29
	Olive   canvas.Color = 64
	Gold    canvas.Color = 136
	Orange  canvas.Color = 166
	Red     canvas.Color = 167
	Pink    canvas.Color = 168
	Purple  canvas.Color = 134
	Violet  canvas.Color = 99
	Steel   canvas.Color = 67
	Grey    canvas.Color = 244
	onColor canvas.Color = 231
)

// Styles, by role.
var (
	Plain    = canvas.Style{}
	Strong   = canvas.Style{Attributes: canvas.Bold}
	Muted    = canvas.Style{Ink: Grey}
	Border   = canvas.Style{Ink: Grey, Attributes: canvas.Faint}
	Accent   = canvas.Style{Ink: Blue}
	Keycap   = canvas.Style{Ink: Blue, Attributes: canvas.Bold}
	Chosen   = canvas.Style{Attributes: canvas.Reverse | canvas.Bold}
	Busy     = canvas.Style{Ink: Green}
	Better   = canvas.Style{Ink: Green, Attributes: canvas.Bold}
	Warning  = canvas.Style{Ink: Red, Attributes: canvas.Bold}
	Changed  = canvas.Style{Ink: Gold, Attributes: canvas.Bold}
	Limiting = canvas.Style{Ink: Orange, Attributes: canvas.Bold}
	Producer = canvas.Style{Ink: Orange}
	Consumer = canvas.Style{Ink: Teal}
)

var causeColors = [sim.Causes]canvas.Color{
	sim.NoCause: Green, sim.Register: Orange, sim.Memory: Purple, sim.Unit: Pink, sim.Buffer: Gold,
	sim.Width: Olive, sim.Order: Grey, sim.FrontEnd: Steel, sim.Branch: Violet, sim.Cache: Red,
	sim.Padding: Red, sim.Unknown: Grey,
}

// stageColors go round the stages of a machine that draws them by name.
var stageColors = [...]canvas.Color{Steel, Blue, Green, Violet, Teal, Olive}

// CauseStyle is the colour of a cause, wherever it shows.
func CauseStyle(cause sim.Cause) canvas.Style { return canvas.Style{Ink: causeColors[cause]} }

func StageStyle(info *sim.Info, stage int) canvas.Style {
	switch {
	case info.NamedCells:
		return canvas.Style{Ink: stageColors[stage%len(stageColors)]}
	case stage < info.Issue:
		return Accent
	case stage == info.Issue:
		return Busy
	}
	return Muted
}

func CellStyle(info *sim.Info, cell present.Cell) canvas.Style {
	if cell.Cause != sim.NoCause {
		return CauseStyle(cell.Cause)
	}
	return StageStyle(info, cell.Stage)
}

// Chip turns a style's colour into a background.
func Chip(style canvas.Style) canvas.Style {
	return canvas.Style{Ink: onColor, Paper: style.Ink, Attributes: canvas.Bold}
}

// HeatStyle colours a share from 0 to 1, from idle to saturated.
func HeatStyle(share float64) canvas.Style {
	switch {
	case share >= 0.9:
		return canvas.Style{Ink: Red}
	case share >= 0.6:
		return canvas.Style{Ink: Orange}
	case share >= 0.3:
		return canvas.Style{Ink: Gold}
	}
	return canvas.Style{Ink: Teal}
}

// Highlight restyles whatever is at a cursor.
func Highlight(canvas.Style) canvas.Style { return Chosen }

// CauseKey is a cause's letter and name, as legends show them.
func CauseKey(cause sim.Cause) canvas.Line {
	return canvas.Line{CauseStyle(cause).With(canvas.Bold).Of(string(cause.Letter())), Muted.Of(" " + present.Meaning(cause))}
}
