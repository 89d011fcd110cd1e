package system

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// WinMIPS64's terminal acts on a command stored at one address, with its value at the next.
const (
	TerminalControl = 0x10000
	terminalData    = 0x10008
)

// Command carries out a command that was stored to the terminal.
func (s *System) Command(p *process.Process, number uint64) {
	c := call{Process: p, console: s.Console}
	switch value := c.Load(terminalData, 8); number {
	case 1:
		c.print(strconv.FormatUint(value, 10) + "\n")
	case 2:
		c.print(strconv.FormatInt(int64(value), 10) + "\n")
	case 3:
		c.print(cFloat(math.Float64frombits(value), conversion{verb: 'f', precision: -1}) + "\n")
	case 4:
		c.print(c.stringAt(value, assemble.MaxMemory))
	case 8:
		c.Store(terminalData, 8, c.readTypedNumber())
	case 9:
		key := c.readLine(1) + "\x00"
		c.Store(terminalData, 8, uint64(key[0]))
	}
	// The other commands draw on a screen, or clear it.
}

// readTypedNumber gives a double if the text has a point, else an integer.
func (c *call) readTypedNumber() uint64 {
	text := c.readNumber()
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return uint64(value)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		c.Failf("the program reads a number, but its input is %.40q", text)
	}
	return math.Float64bits(value)
}

// eduMIPS64Services take their arguments from the doublewords at R14, and answer in R1.
func eduMIPS64Services() Services {
	taking := func(run func(c *call, next func() uint64)) *Service {
		return &Service{"i", "i", func(c *call) {
			address := c.word() - 8
			run(c, func() uint64 {
				address += 8
				return c.Load(address, 8)
			})
		}}
	}
	return Services{
		0: {"", "", func(c *call) { c.Exit(0) }},
		3: taking(func(c *call, next func() uint64) { c.readInto(next(), next(), next()) }),
		4: taking(func(c *call, next func() uint64) { c.writeFrom(next(), next(), next()) }),
		5: taking(eduPrintf),
	}
}

// eduPrintf knows %s, %d, %i and %%.
func eduPrintf(c *call, next func() uint64) {
	var b strings.Builder
	for rest := c.stringAt(next(), assemble.MaxMemory); rest != "" && b.Len() <= MaxOutput; {
		var before string
		before, rest, _ = strings.Cut(rest, "%")
		if b.WriteString(before); rest == "" {
			break
		}
		switch rest[0] {
		case 's':
			b.WriteString(c.stringAt(next(), assemble.MaxMemory))
		case 'd', 'i':
			b.WriteString(strconv.FormatInt(int64(next()), 10))
		case '%':
			b.WriteByte('%')
		}
		rest = rest[1:]
	}
	c.print(b.String())
	c.giveInt(b.Len())
}
