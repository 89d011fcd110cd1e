package device

import (
	"fmt"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/process"
)

const (
	// keyTicks is the pause before a key that interrupts, so that the program gets on between keys.
	keyTicks = 200
	// showTicks is how long the display is busy with a character: MARS's and RARS's default.
	showTicks = 5
)

// Pause starts the keyboard's pause again, as a handler returns.
func Pause(p *process.Process) { p.Set(quietReg, uint64(p.Now())) }

// InputEnded reports whether the keyboard has looked for a key beyond the last.
func InputEnded(p *process.Process) bool { return p.Regs[keyboardReg]&ended != 0 }

// NoMoreKeys is the fault of a program that would wait for ever.
func NoMoreKeys() error { return syntax.Faultf("the program waits for a key, but its input has ended") }

// press puts the next key in the data register, if there is one.
func press(p *process.Process, t Terminal) bool {
	key, pressed, more := t.Key(p)
	switch {
	case p.Err != nil:
		return false
	case pressed:
		p.Set(keyReg, uint64(key))
		p.Set(keyboardReg, p.Regs[keyboardReg]|ready|unannounced)
		p.Attend()
	case !more:
		p.Set(keyboardReg, p.Regs[keyboardReg]|ended)
	}
	Pause(p)
	return pressed
}

// poll reads the keyboard's control register. A program that only polls gets its next key at once.
func poll(p *process.Process, t Terminal) uint64 {
	switch state := p.Regs[keyboardReg]; {
	case state&ready != 0:
	case state&ended != 0:
		pollInVain(p)
	case state&interrupts == 0 || p.Now() >= Next(p, sim.KeyboardInterrupt):
		press(p, t)
	}
	return p.Regs[keyboardReg] & (ready | interrupts)
}

// pollInVain stops a loop that does nothing but wait for a key after the last. One that counts, draws
// or has a timer may end by itself.
func pollInVain(p *process.Process) {
	const longestLoop, mostPolls, prime = 16, 100, 0x100000001b3
	var state, alike uint64
	for _, value := range p.Regs[:32] {
		state = (state ^ value) * prime
	}
	if state == p.Regs[pollStateReg] && uint64(p.Steps)-p.Regs[pollReg] <= longestLoop && p.Regs[alarmReg] == 0 {
		alike = p.Regs[pollsReg] + 1
	}
	if alike == mostPolls {
		p.Fail(NoMoreKeys())
	}
	p.Set(pollReg, uint64(p.Steps))
	p.Set(pollStateReg, state)
	p.Set(pollsReg, alike)
}

func takeKey(p *process.Process) uint64 {
	p.Set(keyboardReg, p.Regs[keyboardReg]&^(ready|unannounced))
	return p.Regs[keyReg]
}

// show prints the low byte of a word. In MARS and RARS a form feed clears the display, and a bell
// moves the cursor to the column and row in the rest of the word; here they become a terminal's escapes.
func show(p *process.Process, t Terminal, word uint64) {
	text := string([]byte{byte(word)})
	switch text {
	case "\f":
		text = "\x1b[2J\x1b[H"
	case "\a":
		text = fmt.Sprintf("\x1b[%d;%dH", word>>8&0xfff+1, word>>20&0xfff+1)
	}
	t.Print(p, text)
	p.Set(shownReg, uint64(p.Now()+showTicks))
	if p.Regs[displayReg]&interrupts != 0 {
		p.Set(displayReg, interrupts|unannounced)
	}
}
