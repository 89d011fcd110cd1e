package session

import (
	"slices"
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// player steps through cycles by itself.
type player struct {
	Playing bool
	speed   int // index into speeds
	round   int // counts the presses of play, so that an earlier one's tick is ignored
}

// speeds are in cycles a second.
var speeds = [...]int{1, 2, 4, 10, 30, 120, 600, 3000, 30000}

const (
	defaultSpeed    = 2
	framesPerSecond = 30
)

// Speed is in cycles a second.
func (p *player) Speed() int { return speeds[p.speed] }

func (d *Desk) TogglePlay() {
	d.Playing = !d.Playing
	d.round++
	if d.Playing {
		if d.AtEnd() {
			d.Side().Do(seek.GoTo(0))
		}
		d.play(d.round)
	}
}

func (d *Desk) play(round int) {
	speed := d.Speed()
	cycles := max(1, speed/framesPerSecond)
	if d.Seeking == nil { // else the source is not keeping up, and steps would pile up
		d.Side().Do(seek.Step(sim.Cycle(cycles)))
	}
	d.later(time.Second*time.Duration(cycles)/time.Duration(speed), func() {
		if round != d.round {
			return
		}
		if d.Playing = d.Playing && !d.AtEnd(); d.Playing {
			d.play(round)
		}
	})
}

// ChangeSpeed plays faster, or slower.
func (d *Desk) ChangeSpeed(way int) {
	d.speed = max(0, min(d.speed+way, len(speeds)-1))
	d.Notice = "Playing speed: " + words.Thousands(d.Speed()) + " cycles a second."
}

// AtEnd reports whether every side is at its last cycle.
func (d *Desk) AtEnd() bool {
	return !slices.ContainsFunc(d.Sides, func(s *Session) bool { return s.extending || s.Frame.Cycle < s.Frame.Extent.End-1 })
}
