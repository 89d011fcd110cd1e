package system

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Limits on what a program may read and print, in bytes.
const (
	MaxInput  = 64 << 20
	MaxOutput = 64 << 20
)

// Console is a program's input and output. Each is addressed by offset, so that a replay can be
// told from a first run.
type Console interface {
	// Write takes the bytes that follow the first offset.
	Write(offset int, text string, isError bool)
	// Line returns the input from an offset through the next line feed, but no more than limit
	// bytes. It is asked for when so much has been printed; -1 asks for it with no echo.
	Line(offset, limit, printed int) ([]byte, error)
	// StartsLine reports whether the byte at an offset that has been read is the first of a line.
	StartsLine(offset int) bool
	// Remark tells the user something that is not part of the output. A run makes at most one.
	Remark(text string)
}

// Keyboard has keys as they are pressed, and never waits for one.
type Keyboard interface {
	// Key takes the next key. If there is none, more says whether there may be one later.
	Key() (key byte, pressed, more bool)
}

// RealTime is what a run that is being watched has beside its console.
type RealTime interface {
	Keyboard
	// Slept follows a move of the program's clock.
	Slept(ticks int64)
}

// The descriptors that a program has.
const (
	stdin = iota
	stdout
	stderr
)

func (c *call) write(descriptor uint64, text string) {
	printed := int(c.Regs[process.PrintedReg])
	if printed+len(text) > MaxOutput {
		c.Failf("the program has printed more than the limit of %d MiB", MaxOutput>>20)
	}
	if c.Err == nil {
		c.console.Write(printed, text, descriptor == stderr)
		c.Set(process.PrintedReg, uint64(printed+len(text)))
	}
}

func (c *call) remark(text string) {
	if c.Regs[process.RemarkedReg] == 0 {
		c.Set(process.RemarkedReg, 1)
		c.console.Remark(text)
	}
}

func (c *call) print(text string) { c.write(stdout, text) }

// peekLine returns the unread input up to the end of its line, but no more than limit bytes.
func (c *call) peekLine(limit int) []byte {
	if c.Err != nil {
		return nil
	}
	line, err := c.console.Line(int(c.Regs[process.ConsumedReg]), limit, int(c.Regs[process.PrintedReg]))
	if err != nil {
		c.Fail(err)
	}
	return line
}

func (c *call) consume(n int) { c.Set(process.ConsumedReg, c.Regs[process.ConsumedReg]+uint64(n)) }

func (c *call) readLine(limit int) string {
	line := c.peekLine(limit)
	c.consume(len(line))
	return string(line)
}

// Key takes the next byte of input for the keyboard. With Print, it implements device.Terminal.
func (s *System) Key(p *process.Process) (key byte, pressed, more bool) {
	c := call{Process: p, console: s.Console}
	if s.RealTime != nil {
		return s.RealTime.Key()
	} else if s.Hurried {
		p.Fail(sim.ErrNeedsInput)
		return 0, false, true
	}
	text, err := s.Console.Line(int(p.Regs[process.ConsumedReg]), 1, -1)
	if err != nil {
		p.Fail(err)
	} else if len(text) > 0 {
		c.consume(1)
		return text[0], true, true
	}
	return 0, false, false
}

// Print shows text on the display.
func (s *System) Print(p *process.Process, text string) {
	c := call{Process: p, console: s.Console}
	c.print(text)
}

// Sleep lets ticks of the program's clock pass.
func (s *System) Sleep(p *process.Process, ticks int64) {
	c := call{Process: p, realTime: s.RealTime}
	c.sleep(ticks)
}

func (c *call) sleep(ticks int64) {
	if c.Sleep(ticks); c.realTime != nil && ticks > 0 {
		c.realTime.Slept(ticks)
	}
}
