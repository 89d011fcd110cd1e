package trap

import (
	"slices"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Coprocessor 0's registers. Each holds how its value differs from the one that it starts with.
const (
	badVAddr = process.ControlRegs + iota
	count    // what to add to the clock
	compare
	status
	cause
	epc
)

const (
	mipsHandler = 0x8000_0180
	startStatus = 0xff11 // as in MARS: user mode, with every interrupt enabled

	interruptEnable = 1 << 0 // of Status
	exceptionLevel  = 1 << 1
	causeCode       = 0x1f << 2 // of Cause
	causeLines      = 0xff << 8
	branchDelay     = 1 << 31

	countTicks = 10 * process.TicksPerMillisecond // SPIM's timer counts hundredths of a second
)

type cp0Register struct {
	name   string
	number uint64
	reg    assemble.Reg
	start  uint64
}

var cp0Registers = [...]cp0Register{
	{"BadVAddr", 8, badVAddr, 0}, {"Count", 9, count, 0}, {"Compare", 11, compare, 0},
	{"Status", 12, status, startStatus}, {"Cause", 13, cause, 0}, {"EPC", 14, epc, 0},
}

// mipsCodes has each exception's code in Cause. That of an interrupt is 0.
var mipsCodes = [sim.Traps]uint64{
	sim.MisalignedLoad: 4, sim.BadLoad: 4, sim.BadFetch: 4, sim.MisalignedStore: 5, sim.BadStore: 5,
	sim.EnvironmentCall: 8, sim.Breakpoint: 9, sim.IllegalInstruction: 10, sim.Overflow: 12, sim.TrapCondition: 13,
}

// lineOf returns an interrupt's bit in Cause, and in Status's mask.
func lineOf(p *process.Process, t sim.Trap) uint64 {
	const first, timerLine = 1 << 8, 7
	d := p.Exe.Dialect
	return [sim.Traps]uint64{sim.KeyboardInterrupt: first << d.KeyboardLine, sim.DisplayInterrupt: first << d.DisplayLine, sim.TimerInterrupt: first << timerLine}[t]
}

func mipsVector(p *process.Process, t sim.Trap) (uint64, bool) {
	s := p.Regs[status] ^ startStatus
	return mipsHandler, !t.IsInterrupt() || s&(interruptEnable|exceptionLevel) == interruptEnable && s&lineOf(p, t) != 0
}

func enterKernel(p *process.Process, e Event) {
	code := p.Regs[cause]&^(causeCode|causeLines|branchDelay) | mipsCodes[e.Cause]<<2 | lineOf(p, e.Cause)
	if e.InDelaySlot {
		e.PC, code = e.PC-4, code|branchDelay
	}
	if e.Cause <= sim.BadFetch {
		p.Set(badVAddr, p.Exe.Narrow(e.Value))
	}
	if e.Cause == sim.TimerInterrupt {
		device.SetAlarm(p, device.Never)
	}
	p.Set(cause, alu.Extend32(code))
	p.Set(epc, p.Exe.Narrow(e.PC))
	p.Set(status, p.Regs[status]|exceptionLevel)
}

// ReturnFromException is eret. It returns the address at which the program goes on.
func ReturnFromException(p *process.Process) uint64 {
	p.Set(status, p.Regs[status]&^exceptionLevel)
	p.Set(process.ReservedReg, 0)
	return resume(p, epc)
}

func findCP0(p *process.Process, number uint64) (r cp0Register, ok bool) {
	i := slices.IndexFunc(cp0Registers[:], func(r cp0Register) bool { return r.number == number })
	if i < 0 {
		p.Fail(syntax.Faultf("coprocessor 0 has no register %d here", number).Hinted("it has BadVAddr $8, Count $9, Compare $11, Status $12, Cause $13 and EPC $14"))
		return r, false
	}
	return cp0Registers[i], true
}

// ReadCP0 is mfc0.
func ReadCP0(p *process.Process, number uint64) uint64 {
	switch r, ok := findCP0(p, number); {
	case !ok:
		return 0
	case r.reg == count:
		return alu.Extend32(p.Regs[count] + uint64(p.Now()/countTicks))
	default:
		return p.Regs[r.reg] ^ r.start
	}
}

// WriteCP0 is mtc0.
func WriteCP0(p *process.Process, number, value uint64) {
	r, ok := findCP0(p, number)
	if !ok {
		return
	}
	counted := uint64(p.Now() / countTicks)
	if r.reg == count {
		value -= counted
	}
	p.Set(r.reg, value^r.start)
	if r.reg == compare || r.reg == count && p.Regs[compare] != 0 {
		// The timer interrupts when Count next becomes equal to Compare.
		left := alu.Low32(p.Regs[compare]-p.Regs[count]-counted-1) + 1
		device.SetAlarm(p, (counted+left)*countTicks)
	}
	p.Attend()
}
