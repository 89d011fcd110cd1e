package tui

import (
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// player steps through cycles by itself.
type player struct {
	playing bool
	speed   int // index into speeds
	round   int // counts the presses of play, so that an earlier one's tick is ignored
}

// speeds are in cycles a second.
var speeds = [...]int{1, 2, 4, 10, 30, 120, 600, 3000, 30000}

const (
	defaultSpeed    = 2
	framesPerSecond = 30
)

func (m *model) togglePlay() {
	m.player.playing = !m.player.playing
	m.player.round++
	if m.player.playing {
		if m.atEnd() {
			m.side().do(seek.GoTo(0))
		}
		m.play(m.player.round)
	}
}

func (m *model) play(round int) {
	speed := speeds[m.player.speed]
	cycles := max(1, speed/framesPerSecond)
	if m.fetching == nil { // else the source is not keeping up, and steps would pile up
		m.side().do(seek.Step(sim.Cycle(cycles)))
	}
	m.after(time.Second*time.Duration(cycles)/time.Duration(speed), func() {
		if round != m.player.round {
			return
		}
		if m.player.playing = m.player.playing && !m.atEnd(); m.player.playing {
			m.play(round)
		}
	})
}

func (m *model) changeSpeed(way int) {
	m.player.speed = clamp(m.player.speed+way, 0, len(speeds)-1)
	m.notice = "Playing speed: " + words.Thousands(speeds[m.player.speed]) + " cycles a second."
}

// atEnd reports whether every side is at its last cycle.
func (m *model) atEnd() bool {
	for _, s := range m.sides {
		if s.extending || s.frame.Cycle < s.frame.Extent.End-1 {
			return false
		}
	}
	return true
}
