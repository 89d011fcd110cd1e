// Package trap is the part of a processor that sends a program to its handlers and back: MIPS's
// coprocessor 0, the user traps of RARS, and RISC-V's machine mode. It deals in addresses, and leaves
// finding the instruction there to its caller.
package trap

import (
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Event is a trap, and where the program was.
type Event struct {
	process.Exception
	PC          uint64 // of the instruction that failed, or of the next after an interrupt
	InDelaySlot bool
}

// scheme is one way of handling traps.
type scheme struct {
	// vector returns the address of the handler, unless the trap is masked.
	vector func(p *process.Process, cause sim.Trap) (address uint64, ok bool)
	// enter saves what the handler needs to know, and masks interrupts.
	enter func(p *process.Process, e Event)
}

// schemeFor picks machine mode only for what the program has not asked RARS's user handler to take.
func schemeFor(p *process.Process, cause sim.Trap) scheme {
	if p.Exe.Dialect.Arch == mips.Arch {
		return scheme{mipsVector, enterKernel}
	}
	if _, ok := userVector(p, cause); ok {
		return scheme{userVector, enterUser}
	}
	return scheme{machineVector, enterMachine}
}

// Vector returns the address to which a trap would go now, unless it is masked.
func Vector(p *process.Process, cause sim.Trap) (address uint64, ok bool) {
	address, ok = schemeFor(p, cause).vector(p, cause)
	return address & p.Exe.AddressMask, ok
}

// Enter takes a trap that has a Vector.
func Enter(p *process.Process, e Event) {
	schemeFor(p, e.Cause).enter(p, e)
	p.Set(process.ReservedReg, 0)
}

// Next returns the tick from which an interrupt is asked for, or device.Never.
func Next(p *process.Process, interrupt sim.Trap) int64 {
	if interrupt == sim.SoftwareInterrupt && p.Regs[uip]&1 != 0 {
		return 0
	}
	return device.Next(p, interrupt)
}

// resume is what every return from a handler does.
func resume(p *process.Process, epc assemble.Reg) uint64 {
	device.Pause(p)
	p.Attend()
	return p.Regs[epc] & p.Exe.AddressMask
}

// Register is a control register, for showing.
type Register struct {
	Name  string
	Reg   assemble.Reg
	Value uint64
}

// Registers lists the control registers that are not as they were at the start.
func Registers(x *assemble.Executable, regs *[256]uint64) (list []Register) {
	if x.Dialect.Arch == mips.Arch {
		for _, r := range cp0Registers {
			if regs[r.reg] != 0 {
				list = append(list, Register{r.name, r.reg, regs[r.reg] ^ r.start})
			}
		}
		return list
	}
	for _, r := range csrs {
		if r.reg != 0 && regs[r.reg] != 0 {
			list = append(list, Register{r.name, r.reg, regs[r.reg]})
		}
	}
	return list
}
