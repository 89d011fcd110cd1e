package tui

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/rewrite/schedule"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// The palette is of middle tones, which read on black and on white and under white text,
// so the terminal is never asked which it has.
const (
	blue    canvas.Color = 32
	teal    canvas.Color = 30
	green   canvas.Color = 29
	olive   canvas.Color = 64
	gold    canvas.Color = 136
	orange  canvas.Color = 166
	red     canvas.Color = 167
	pink    canvas.Color = 168
	purple  canvas.Color = 134
	violet  canvas.Color = 99
	steel   canvas.Color = 67
	grey    canvas.Color = 244
	onColor canvas.Color = 231
)

// Styles, by role.
var (
	plain    = canvas.Style{}
	strong   = canvas.Style{Attributes: canvas.Bold}
	muted    = canvas.Style{Ink: grey}
	border   = canvas.Style{Ink: grey, Attributes: canvas.Faint}
	accent   = canvas.Style{Ink: blue}
	keycap   = canvas.Style{Ink: blue, Attributes: canvas.Bold}
	chosen   = canvas.Style{Attributes: canvas.Reverse | canvas.Bold}
	busy     = canvas.Style{Ink: green}
	better   = canvas.Style{Ink: green, Attributes: canvas.Bold}
	warning  = canvas.Style{Ink: red, Attributes: canvas.Bold}
	changed  = canvas.Style{Ink: gold, Attributes: canvas.Bold}
	limiting = canvas.Style{Ink: orange, Attributes: canvas.Bold}
	producer = canvas.Style{Ink: orange}
	consumer = canvas.Style{Ink: teal}
)

var causeColors = [sim.Causes]canvas.Color{
	sim.NoCause: green, sim.Register: orange, sim.Memory: purple, sim.Unit: pink, sim.Buffer: gold,
	sim.Width: olive, sim.Order: grey, sim.FrontEnd: steel, sim.Branch: violet, sim.Cache: red,
	sim.Padding: red, sim.Unknown: grey,
}

// stageColors go round the stages of a machine that draws them by name.
var stageColors = [...]canvas.Color{steel, blue, green, violet, teal, olive}

func causeStyle(cause sim.Cause) canvas.Style { return canvas.Style{Ink: causeColors[cause]} }

func stageStyle(info *sim.Info, stage int) canvas.Style {
	switch {
	case info.NamedCells:
		return canvas.Style{Ink: stageColors[stage%len(stageColors)]}
	case stage < info.Issue:
		return accent
	case stage == info.Issue:
		return busy
	}
	return muted
}

// chip turns a style's colour into a background.
func chip(style canvas.Style) canvas.Style {
	return canvas.Style{Ink: onColor, Paper: style.Ink, Attributes: canvas.Bold}
}

// heatStyle colours a share from 0 to 1, from idle to saturated.
func heatStyle(share float64) canvas.Style {
	switch {
	case share >= 0.9:
		return canvas.Style{Ink: red}
	case share >= 0.6:
		return canvas.Style{Ink: orange}
	case share >= 0.3:
		return canvas.Style{Ink: gold}
	}
	return canvas.Style{Ink: teal}
}

// highlight restyles whatever is at a cursor.
func highlight(canvas.Style) canvas.Style { return chosen }

// laneColors tell neighbouring live ranges apart.
var laneColors = [...]canvas.Color{blue, green, gold, purple, teal, pink, olive}

var edgeColors = [...]canvas.Color{schedule.Data: orange, schedule.Anti: teal, schedule.Output: blue, schedule.Memory: purple, schedule.Volatile: purple, schedule.Barrier: grey}
