package system

// A dialog of MARS or RARS is a prompt on the console, and a line of input answers it. The end of the
// input is Cancel.

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
)

// What an input dialog leaves in the second argument's register.
const (
	accepted   = 0
	unparsable = -1
	cancelled  = -2
	noAnswer   = -3
	tooLong    = -4
)

func dialogServices(d *assemble.Dialect) Services {
	message := func(takes string, value func(*call) string) *Service {
		return printing(takes, func(c *call) string { return strings.TrimSuffix(c.string()+value(c), "\n") + "\n" })
	}
	floatMessage := func(r assemble.Reg) *Service {
		return message("if", func(c *call) string { return javaFloat(float64(math.Float32frombits(uint32(c.Regs[r]))), 32) })
	}
	services := Services{
		50: {"i", "a", (*call).confirm},
		51: {"i", "a", (*call).askInteger},
		52: {"i", "f", func(c *call) { c.askReal(32) }},
		53: {"i", "f", func(c *call) { c.askReal(64) }},
		54: {"iii", "", (*call).askString},
		55: message("i", func(*call) string { return "" }),
		56: message("ii", func(c *call) string { return strconv.FormatInt(int64(c.word()), 10) }),
		58: message("if", func(c *call) string { return javaFloat(c.double(), 64) }),
		59: message("ii", (*call).string),
	}
	switch {
	case d.Calls == assemble.MARSCalls:
		return with(services, Services{57: floatMessage(d.Convention.FirstFloat)})
	case d.Calls == assemble.RARSCalls && !d.GNU:
		return with(services, Services{60: floatMessage(d.Convention.FirstFloat + 1)})
	}
	return nil
}

// ask shows the message that is the next argument, and reads the answer.
func (c *call) ask(choices string) (answer string, status int64) {
	prompt := c.string()
	if choices != "" {
		prompt = strings.TrimRight(prompt, " \n") + choices
	} else if !strings.HasSuffix(prompt, " ") && !strings.HasSuffix(prompt, "\n") {
		prompt += " "
	}
	c.print(prompt)
	line := c.readLine(MaxInput)
	switch answer = strings.TrimRight(line, "\r\n"); {
	case line == "":
		return "", cancelled
	case answer == "":
		return "", noAnswer
	}
	return answer, accepted
}

// confirm gives 0 for yes, 1 for no and 2 for cancel.
func (c *call) confirm() {
	answer, _ := c.ask(" [yes/no/cancel] ")
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		c.giveIn(c.First, 0)
	case "n", "no":
		c.giveIn(c.First, 1)
	default:
		c.giveIn(c.First, 2)
	}
}

func (c *call) askInteger() {
	answer, status := c.ask("")
	value, err := strconv.ParseInt(strings.TrimSpace(answer), 10, 32)
	if status == accepted && err != nil {
		value, status = 0, unparsable
	}
	c.giveIn(c.First+1, uint64(status))
	c.giveIn(c.First, uint64(value))
}

// askReal answers in the first floating-point register, which in RARS is ft0 and not fa0.
func (c *call) askReal(bits int) {
	answer, status := c.ask("")
	value, err := strconv.ParseFloat(strings.TrimSpace(answer), bits)
	if status == accepted && err != nil && !math.IsInf(value, 0) {
		status = unparsable
	}
	c.giveIn(c.First+1, uint64(status))
	convention := *c.Convention
	convention.FloatValue, c.Convention = assemble.FloatRegs, &convention
	if bits == 32 {
		c.giveSingle(float32(value))
	} else {
		c.giveDouble(value)
	}
}

// askString stores what fits of the answer and a line feed, as fgets does.
func (c *call) askString() {
	answer, status := c.ask("")
	if address, room := c.unsigned(), int64(c.word())-1; status == accepted && room >= 0 {
		if int64(len(answer)) > room {
			status = tooLong
		}
		answer += "\n"
		c.putBytes(address, answer[:min(int64(len(answer)), room)]+"\x00")
	}
	c.giveIn(c.First+1, uint64(status))
}
