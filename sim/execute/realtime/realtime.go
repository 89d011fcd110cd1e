// Package realtime keeps a run's screen and clock in step with someone who is watching it.
package realtime

import (
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/system"
)

// Onlooker is someone at a terminal.
type Onlooker interface {
	system.Keyboard
	// Show draws the screen.
	Show(sim.Picture)
	// Wait lets time pass.
	Wait(time.Duration)
}

// Batch is how many instructions should run between looks at the wall clock.
const Batch = 10 * process.TicksPerMillisecond

// Pacer implements system.RealTime. A program's sleeps take their time. One that takes keys is also
// held to the pace of its own clock, since a game may wait by counting.
type Pacer struct {
	onlooker Onlooker
	process  *process.Process
	screen   *device.Screen // may be nil
	flush    func() error   // of the text, whose errors the run sees too

	shown  time.Time // when the screen was last drawn
	paced  time.Time // when the wall clock last agreed with the program's
	clock  int64     // the program's, then
	played bool      // the program takes keys
}

func New(o Onlooker, p *process.Process, screen *device.Screen, flush func() error) *Pacer {
	return &Pacer{onlooker: o, process: p, screen: screen, flush: flush, paced: time.Now()}
}

func (p *Pacer) Key() (key byte, pressed, more bool) {
	p.played = true
	return p.onlooker.Key()
}

// Show draws the screen, below all that has been printed.
func (p *Pacer) Show() {
	if m := &p.process.Memory; p.screen != nil {
		p.flush()
		p.onlooker.Show(p.screen.Picture(m, m.Peek))
		p.shown = time.Now()
	}
}

// Slept follows a sleep of some ticks or, given 0, a batch of instructions. A program that sleeps does
// so when it has finished a frame, so it is seldom shown between sleeps.
func (p *Pacer) Slept(ticks int64) {
	const tick, frame, longFrame = time.Millisecond / process.TicksPerMillisecond, time.Second / 30, time.Second / 4
	wait, gap := time.Duration(ticks)*tick, frame
	if ticks == 0 && p.process.Regs[process.SleptReg] != 0 {
		gap = longFrame
	}
	if p.flush(); time.Since(p.shown)+wait >= gap {
		p.Show()
	}
	if p.played {
		wait = time.Duration(p.process.Now()-p.clock)*tick - time.Since(p.paced)
	}
	if wait > 0 {
		p.onlooker.Wait(wait)
	}
	p.paced, p.clock = time.Now(), p.process.Now()
}
