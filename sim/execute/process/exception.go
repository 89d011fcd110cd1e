package process

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

// Exception is a failure that the program's own handler may deal with.
type Exception struct {
	Cause sim.Trap // NoTrap if the failure ends the program, whatever handlers it has
	Value uint64   // the address at fault, or the illegal instruction
}

// Raise fails with an exception. The error is reported if no handler takes it.
func (p *Process) Raise(cause sim.Trap, value uint64, err error) {
	if p.Err == nil {
		p.Err, p.Raised = err, Exception{cause, value}
	}
}

// TicksPerMillisecond is the pace of a program's clock. An instruction takes a tick, so runs repeat.
const TicksPerMillisecond = 1000

// Now is the program's clock: its instructions, and the ticks that it has slept.
func (p *Process) Now() int64 { return p.Steps + int64(p.Regs[SleptReg]) }

// Sleep moves the clock on.
func (p *Process) Sleep(ticks int64) {
	p.Set(SleptReg, p.Regs[SleptReg]+uint64(max(0, ticks)))
	p.Attend()
}

// Attend asks for a look at the interrupts after this instruction, which may have changed them.
func (p *Process) Attend() { p.Due = 0 }

// DevicePage is where MARS, SPIM and RARS have their devices. It is not memory, so an access to it
// raises an exception, from which the devices take over.
const DevicePage = 0xffff_0000

// InDevicePage takes a 64-bit address with or without its sign extended.
func InDevicePage(address uint64) bool {
	page := address &^ (pageBytes - 1)
	return page == DevicePage || page == alu.Extend32(DevicePage)
}

var errNoDevice error = &syntax.SpanError{
	Message: "bad address: no device answers this access to the page at 0xffff0000",
	Hint:    "if it is a pixel of the bitmap display, give --display WIDTHxHEIGHT@0xffff0000",
}

// access is a load or a store, as its faults name it.
type access struct {
	verb            string
	misaligned, bad sim.Trap
}

var (
	loading = access{"load from", sim.MisalignedLoad, sim.BadLoad}
	storing = access{"store to", sim.MisalignedStore, sim.BadStore}
)
