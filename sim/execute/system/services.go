package system

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
)

func Calls(d *assemble.Dialect) Services {
	services := [...]func() Services{
		assemble.RARSCalls: rarsServices, assemble.RipesCalls: ripesServices, assemble.VenusCalls: venusServices,
		assemble.MARSCalls: marsServices, assemble.SPIMCalls: spimServices, assemble.LinuxMIPSCalls: linuxMIPSServices, assemble.EduMIPS64Calls: eduMIPS64Services,
	}[d.Calls]()
	if d.Prints32 {
		services = with(services, lowWordServices())
	}
	return with(with(services, fileServices(d)), dialogServices(d))
}

func printing(takes string, format func(*call) string) *Service {
	return &Service{takes, "", func(c *call) { c.print(format(c)) }}
}

// giving is a service that only returns a constant.
func giving(value int) *Service { return &Service{"", "i", func(c *call) { c.giveInt(value) }} }

func exiting() *Service { return &Service{"i", "", func(c *call) { c.Exit(c.word()) }} }

// hexadecimal prints all the digits of a register, in the case of the verb's.
func hexadecimal(verb string) *Service {
	return printing("i", func(c *call) string { return fmt.Sprintf("0x%0*"+verb, 2*int(c.Exe.WordBytes), c.unsigned()) })
}

// simulatorServices are SPIM's, and those that MARS added and RARS kept.
func simulatorServices() Services {
	nothing := &Service{run: func(*call) {}}
	return Services{
		1:  printing("i", func(c *call) string { return strconv.FormatInt(int64(c.word()), 10) }),
		2:  printing("f", func(c *call) string { return javaFloat(float64(c.single()), 32) }),
		3:  printing("f", func(c *call) string { return javaFloat(c.double(), 64) }),
		4:  printing("i", (*call).string),
		5:  {"", "i", func(c *call) { c.give(uint64(c.readInteger())) }},
		6:  {"", "f", func(c *call) { c.giveSingle(float32(c.readReal(32))) }},
		7:  {"", "f", func(c *call) { c.giveDouble(c.readReal(64)) }},
		8:  {"ii", "", (*call).readString},
		9:  {"i", "i", (*call).sbrk},
		10: {"", "", func(c *call) { c.Exit(0) }},
		11: printing("i", func(c *call) string { return string([]byte{byte(c.word())}) }),
		12: {"", "i", (*call).readCharacter},
		30: {"", "a", (*call).time},
		31: nothing, 33: nothing, // sound
		32: {"i", "", func(c *call) { c.sleep(int64(int32(c.word())) * process.TicksPerMillisecond) }},
		34: hexadecimal("x"),
		35: printing("i", func(c *call) string { return fmt.Sprintf("%0*b", 8*int(c.Exe.WordBytes), c.unsigned()) }),
		36: printing("i", func(c *call) string { return strconv.FormatUint(c.unsigned(), 10) }),
		40: {"ii", "", func(c *call) { c.Set(process.RandomReg, c.Regs[c.First+1]) }},
		41: {"i", "a", func(c *call) { c.giveIn(c.First, alu.Extend32(c.randomBits(32))) }},
		42: {"ii", "a", func(c *call) { c.giveIn(c.First, c.randomBelow(int32(c.Regs[c.First+1]))) }},
		43: {"i", "f", func(c *call) { c.giveSingle(float32(c.randomBits(24)) / (1 << 24)) }},
		44: {"i", "f", func(c *call) { c.giveDouble(float64(c.randomBits(26)<<27+c.randomBits(27)) / (1 << 53)) }},
	}
}

func with(base, more Services) Services {
	maps.Copy(base, more)
	return base
}

func reading() *Service { return &Service{"iii", "i", (*call).readCall} }
func writing() *Service { return &Service{"iii", "i", (*call).writeCall} }

func marsServices() Services {
	return with(simulatorServices(), Services{14: reading(), 15: writing(), 17: exiting()})
}

// spimServices print real numbers with C's printf. MARS's additions are kept.
func spimServices() Services {
	return with(marsServices(), Services{
		2: printing("f", func(c *call) string { return cFloat(float64(c.single()), conversion{verb: 'f', precision: 8}) }),
		3: printing("f", func(c *call) string { return cFloat(c.double(), conversion{verb: 'g', precision: 18}) }),
	})
}

func rarsServices() Services {
	return with(simulatorServices(), Services{
		17: giving(-1), 80: giving(-1),
		63: reading(), 64: writing(), 93: exiting(), 94: exiting(), 214: {"i", "i", (*call).brk},
	})
}

// lowWordServices print as RARS does, which reads a register into a Java int even in its 64-bit mode.
func lowWordServices() Services {
	low := func(format string, extend func(uint64) uint64) *Service {
		return printing("i", func(c *call) string {
			whole := c.word()
			shown := extend(whole)
			if (shown^whole)&c.Exe.AddressMask != 0 && c.Exe.File.Flags.Dialect == "" {
				c.remark(fmt.Sprintf("%s: RARS prints only the low 32 bits of %d, and Ripes prints all 64; the program is taken to be for RARS. "+
					"Say which with --dialect rars or --dialect ripes", c.where(), int64(whole)))
			}
			return fmt.Sprintf(format, int64(shown))
		})
	}
	return Services{1: low("%d", alu.Extend32), 34: low("0x%08x", alu.Low32), 35: low("%032b", alu.Low32), 36: low("%d", alu.Low32)}
}

func ripesServices() Services {
	return with(rarsServices(), Services{
		// Ripes has no floating-point registers.
		2: printing("i", func(c *call) string {
			return cFloat(float64(math.Float32frombits(uint32(c.word()))), conversion{verb: 'g', precision: -1})
		}),
		31: {"", "i", func(c *call) { c.give(uint64(c.Steps)) }},
		// It pads to one digit for each byte.
		34: printing("i", func(c *call) string { return fmt.Sprintf("0x%0*x", int(c.Exe.WordBytes), c.unsigned()) }),
		35: printing("i", func(c *call) string { return fmt.Sprintf("0b%0*b", 8*int(c.Exe.WordBytes), c.unsigned()) }),
		214: {"i", "i", func(c *call) {
			_, ok := c.growHeap(int64(c.unsigned() - c.Regs[process.BreakReg]))
			c.give(alu.Truth(ok) - 1)
		}},
	})
}

func venusServices() Services {
	common := simulatorServices()
	return Services{
		1: common[1], 4: common[4], 9: common[9], 10: common[10], 11: common[11], 17: exiting(), 34: hexadecimal("X"),
		5: library()["atoi"], 18: giving(0), 19: giving(0), 20: giving(0),
		14: {"iii", "i", func(c *call) {
			if c.readCall(); c.given == 0 {
				c.giveInt(-1) // the end of a file
			}
		}},
		15: {"iii", "i", func(c *call) {
			descriptor, address, count, size := c.word(), c.unsigned(), c.unsigned(), c.unsigned()
			if c.writeFrom(descriptor, address, count*size); size > 0 && int64(c.given) > 0 {
				c.give(count)
			}
		}},
		// The allocator, with the function's number in a6.
		0x3cc: {"ii", "i", func(c *call) {
			const a6 = 16
			if s := library()[map[uint64]string{1: "malloc", 2: "calloc", 3: "realloc", 4: "free"}[c.Regs[a6]]]; s != nil {
				s.run(c)
			}
		}},
	}
}

// linuxMIPSServices are o32's and n64's, beside the simulators' own.
func linuxMIPSServices() Services {
	return with(marsServices(), someLinuxCalls(mips.Arch, "exit exit_group read write brk"))
}

func (c *call) readCall() { c.readInto(c.word(), c.unsigned(), c.unsigned()) }

func (c *call) writeCall() { c.writeFrom(c.word(), c.unsigned(), c.unsigned()) }

func (c *call) readInto(descriptor, address, size uint64) {
	if descriptor != stdin {
		c.readFile(descriptor, address, size)
		return
	}
	line := c.readLine(int(min(size, MaxInput)))
	c.putBytes(address, line)
	c.giveInt(len(line))
}

func (c *call) writeFrom(descriptor, address, size uint64) {
	if descriptor != stdout && descriptor != stderr {
		c.writeFile(descriptor, address, size)
		return
	}
	c.write(descriptor, c.bytesAt(address, size))
	c.give(size)
}

func (c *call) sbrk() {
	bytes := int64(c.word())
	old, ok := c.growHeap((bytes + 3) &^ 3)
	if !ok {
		c.Failf("the heap cannot grow by %d bytes", bytes)
	}
	c.give(old)
}

func (c *call) brk() {
	c.growHeap(int64(c.unsigned() - c.Regs[process.BreakReg]))
	c.give(c.Regs[process.BreakReg])
}

// time counts a millisecond for each thousand instructions, so that runs repeat.
func (c *call) time() {
	c.giveIn(c.First+1, 0)
	c.giveIn(c.First, uint64(c.Now()/process.TicksPerMillisecond))
}

// readNumber returns the next line that is not blank. At the end of the input that is a fault,
// except in SPIM, where it is 0.
func (c *call) readNumber() string {
	for {
		line := c.readLine(MaxInput)
		switch text := strings.TrimSpace(line); {
		case text != "":
			return text
		case line != "":
			continue
		case c.Exe.Dialect.ReadsLines:
			c.Failf("the program reads a number, but its input has ended")
		}
		return "0"
	}
}

func (c *call) readInteger() int64 {
	text := c.readNumber()
	value, err := strconv.ParseInt(text, 10, 8*int(c.Exe.WordBytes))
	if err != nil {
		c.Failf("the program reads a %d-bit integer, but its input is %.40q", 8*c.Exe.WordBytes, text)
	}
	return value
}

func (c *call) readReal(bits int) float64 {
	text := c.readNumber()
	value, err := strconv.ParseFloat(text, bits)
	if err != nil && !math.IsInf(value, 0) {
		c.Failf("the program reads a number, but its input is %.40q", text)
	}
	return value
}

// readString is fgets. MARS and RARS drop the rest of a line that does not fit.
func (c *call) readString() {
	address, size := c.unsigned(), int64(c.word())
	if size < 1 {
		return
	}
	room := int(min(size-1, MaxInput))
	if !c.Exe.Dialect.ReadsLines {
		c.putBytes(address, c.readLine(room)+"\x00")
		return
	}
	line := strings.TrimRight(c.readLine(MaxInput), "\r\n") + "\n"
	c.putBytes(address, line[:min(len(line), room)]+"\x00")
}

// readCharacter takes a line that holds one character whole, where the dialect reads by lines.
func (c *call) readCharacter() {
	line := c.peekLine(2)
	if len(line) == 0 {
		c.giveInt(-1)
		return
	}
	taken := 1
	if c.Exe.Dialect.ReadsLines && len(line) == 2 && line[1] == '\n' && c.console.StartsLine(int(c.Regs[process.ConsumedReg])) {
		taken = 2
	}
	c.consume(taken)
	c.giveInt(int(line[0]))
}
