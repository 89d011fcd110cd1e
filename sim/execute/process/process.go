// Package process is the state of a running program: its registers and its memory, which clones
// share, and a journal that can take back what was done to them.
package process

import (
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

// The rest of a program's state, memory apart, lies beyond the instruction set's registers, so
// that one journal can undo all of it.
const (
	SinkReg     assemble.Reg = 74 + iota // takes writes to the zero register
	FCSRReg                              // the rounding mode and the exception flags
	ReservedReg                          // one more than the address of a load-reserved
	ConsumedReg                          // bytes of input read
	PrintedReg                           // bytes of output written
	BreakReg                             // the end of the heap
	RandomReg                            // the generator's state
	ExitReg                              // one more than the exit status, once there is one
	RemarkedReg                          // 1 once the user has been told why a call failed
	SleptReg                             // ticks of the clock in which no instruction ran
	RewroteReg                           // not zero once code in memory may differ from what was first decoded
	MappedReg                            // bytes that mmap has handed out
	ThreadReg                            // MIPS's thread pointer
	FeaturesReg                          // bytes read of semihosting's list of features

	FreeListRegs assemble.Reg = 160 // and the next 31: the heads of malloc's lists
	ControlRegs  assemble.Reg = 192 // and the next 31: those of package trap
	DeviceRegs   assemble.Reg = 224 // and onwards: those of package device
)

// Process is a program's state. The first failure in an instruction is kept in Err, and stops
// its later effects.
type Process struct {
	Exe    *assemble.Executable
	Regs   [256]uint64
	Memory Memory
	Steps  int64 // instructions executed
	// Charged is the part of Steps that stands for the work of services, and not for instructions.
	Charged int64
	// Allowance, if not 0, is the Steps beyond which a service fails without doing its work.
	Allowance int64
	Due       int64 // the Steps at which an interrupt may next be due
	Err       error
	Raised    Exception // what Err is to a handler

	Screen           assemble.Span // whole pages that are memory because a screen shows them, even those of devices
	ToHost, FromHost uint64        // the addresses of those labels, if it has them
	StoredText       assemble.Span // what has been stored to in the text, until the core takes note of it

	Journaling bool
	Journal
}

// Clone returns an independent copy.
func (p *Process) Clone() Process {
	clone := *p
	clone.StoredText = assemble.Span{} // what is stored to set a program up has no line
	clone.Memory, clone.changes = p.Memory.Clone(), slices.Clone(p.Live())
	return clone
}

// Footprint estimates the bytes that a clone takes beyond its own struct.
func (p *Process) Footprint() int {
	pages := p.Memory.unshared
	if p.Memory.owner != nil {
		pages = p.Memory.owner.pages
	}
	directories := min(pages, len(p.Memory.directories))
	return len(p.Live())*int(unsafe.Sizeof(Change{})) + pages*pageBytes + directories*int(unsafe.Sizeof(directory{}))
}

func (p *Process) Fail(err error) { p.Raise(sim.NoTrap, 0, err) }

func (p *Process) Failf(format string, args ...any) { p.Fail(syntax.Faultf(format, args...)) }

// Endless gives a fault the advice for a loop that does not end.
func (p *Process) Endless(err *syntax.SpanError, more string) error {
	if p.Exe.Bare {
		return err.Hinted("a snippet's registers start at 0: set them with --init REG=VALUE, or repeat its loop with --iterations N")
	}
	return err.Hinted("check this loop's exit test" + more)
}

func (p *Process) Set(r assemble.Reg, value uint64) {
	if p.Journaling {
		p.record(Change{p.Seq, uint64(r), p.Regs[r], 0})
	}
	p.Regs[r] = value
}

// SetPair splits a double between an even register and the next.
func (p *Process) SetPair(r assemble.Reg, value uint64) {
	p.Set(r, alu.Extend32(value))
	p.Set(r+1, alu.Extend32(value>>32))
}

func (p *Process) Pair(r assemble.Reg) uint64 { return p.Regs[r+1]<<32 | p.Regs[r]&0xffffffff }

// Rewrote notes that instructions must now be compared with memory before they run.
func (p *Process) Rewrote() {
	if p.Regs[RewroteReg] == 0 {
		p.Set(RewroteReg, 1)
	}
}

func (p *Process) Exit(status uint64) { p.Set(ExitReg, status&0xff+1) }

// Box returns a single as a register holds it.
func (p *Process) Box(single uint64) uint64 {
	if p.Exe.Dialect.Arch == mips.Arch {
		return alu.Extend32(single)
	}
	return single | NaNBox
}

// NaNBox is the high half of a RISC-V register that holds a single.
const NaNBox = 0xffffffff << 32
