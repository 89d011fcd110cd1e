// Package system is what a program can ask of the world outside it: each dialect's system calls,
// WinMIPS64's terminal, and the part of the C library that is built in.
package system

import (
	"math"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Service is a system call or a built-in function. Its signature has an i for each integer
// argument and an f for a floating-point one. It gives an i or an f, an a (in the first
// argument's register), or nothing.
type Service struct {
	Takes, Gives string
	run          func(*call)
}

// Services are system calls, by number.
type Services map[int64]*Service

// System serves a process's calls.
type System struct {
	Console   Console
	Files     files.Set
	RealTime  RealTime // nil unless someone is watching
	Hurried   bool     // as in sim.Op
	Statement int      // of the system call that is being served
	call      call     // the one in progress, kept here so that none is allocated
}

// Serve carries out a service, and returns the last value that it gave.
func (s *System) Serve(p *process.Process, service *Service, convention *assemble.Convention) uint64 {
	s.call = call{Process: p, Convention: convention, console: s.Console, files: &s.Files, realTime: s.RealTime, statement: s.Statement}
	service.run(&s.call)
	s.call.Process, s.call.files = nil, nil // or a copy of s would keep p alive
	return s.call.given
}

// call is a service in progress. It reads the registers as they are when it is fetched. After
// a failure its loads give 0 and its effects are dropped, so only its loops need check Err.
type call struct {
	*process.Process
	*assemble.Convention
	console   Console
	files     *files.Set
	realTime  RealTime
	statement int
	given     uint64
	taken     uint64 // words of arguments
}

// where names the file and line of the call.
func (c *call) where() string {
	file := c.Exe.File
	return syntax.Printable(file.Where(file.Statements[c.statement].Line).String())
}

// word returns the next argument, from a register or, when those run out, from the stack.
func (c *call) word() uint64 {
	n, size := c.taken, uint64(c.Exe.WordBytes)
	c.taken++
	inRegisters, skipped := uint64(8), uint64(8)
	if c.Exe.Dialect.Arch == mips.Arch && size == 4 {
		inRegisters, skipped = 4, 0 // o32 leaves room on the stack for the first four
	}
	if n < inRegisters {
		return c.Regs[c.First+assemble.Reg(n)]
	}
	return c.Exe.Narrow(c.Load((c.Regs[c.SP]+(n-skipped)*size)&c.Exe.AddressMask, uint8(size)))
}

// unsigned returns the next argument as an address or a size.
func (c *call) unsigned() uint64 { return c.word() & c.Exe.AddressMask }

// doubleword returns the next 64-bit argument, which on a 32-bit machine is an aligned pair.
func (c *call) doubleword() uint64 {
	if c.Exe.WordBytes == 8 {
		return c.word()
	}
	c.taken += c.taken & 1
	low, high := c.word(), c.word()
	if c.Exe.BigEndian {
		low, high = high, low
	}
	return high<<32 | alu.Low32(low)
}

func (c *call) single() float32 { return math.Float32frombits(uint32(c.Regs[c.FirstFloat])) }

func (c *call) double() float64 { return c.doubleIn(c.FirstFloat) }

func (c *call) doubleIn(r assemble.Reg) float64 {
	if c.Exe.Pairs {
		return math.Float64frombits(c.Pair(r))
	}
	return math.Float64frombits(c.Regs[r])
}

func (c *call) give(value uint64) { c.giveIn(c.Result, c.Exe.Narrow(value)) }
func (c *call) giveInt(value int) { c.give(uint64(value)) }

func (c *call) giveIn(r assemble.Reg, value uint64) {
	if c.Err == nil {
		c.given = value
		c.Set(r, value)
	}
}

func (c *call) giveSingle(value float32) {
	c.giveIn(c.FloatValue, c.Box(uint64(math.Float32bits(value))))
}

func (c *call) giveDouble(value float64) {
	if c.giveIn(c.FloatValue, math.Float64bits(value)); c.Exe.Pairs && c.Err == nil {
		c.SetPair(c.FloatValue, math.Float64bits(value))
	}
}

// stringAt returns the bytes before a zero one, but no more than limit.
func (c *call) stringAt(address, limit uint64) string {
	var b strings.Builder
	for i := uint64(0); i < limit; i++ {
		char := c.Load((address+i)&c.Exe.AddressMask, 1)
		if char == 0 {
			break
		}
		b.WriteByte(byte(char))
	}
	c.charge(uint64(b.Len()))
	return b.String()
}

func (c *call) string() string { return c.stringAt(c.unsigned(), assemble.MaxMemory) }

func (c *call) bytesAt(address, size uint64) string {
	var b strings.Builder
	if c.charge(size); size > assemble.MaxMemory {
		c.Failf("a size of %d bytes is beyond the limit of %d MiB", size, assemble.MaxMemory>>20)
	}
	for i := uint64(0); i < size && c.Err == nil; i++ {
		b.WriteByte(byte(c.Load((address+i)&c.Exe.AddressMask, 1)))
	}
	return b.String()
}

// putBytes writes to memory. A long write is not journaled: it is never on a wrong path, so all
// that is lost is that views show it a few cycles early.
func (c *call) putBytes(address uint64, text string) {
	const longest = 4096
	journaling := c.Journaling
	c.Journaling = journaling && len(text) <= longest
	c.charge(uint64(len(text)))
	for i := 0; i < len(text) && c.Err == nil; i++ {
		c.Store((address+uint64(i))&c.Exe.AddressMask, 1, uint64(text[i]))
	}
	c.Journaling = journaling
}

// charge counts a service's work against the limit on steps, so that a loop around a long copy
// is stopped as soon as any other.
func (c *call) charge(bytes uint64) {
	steps := int64(min(bytes, assemble.MaxMemory))
	if c.Steps, c.Charged = c.Steps+steps, c.Charged+steps; c.Allowance > 0 && c.Steps > c.Allowance {
		c.Failf("handling %d bytes here takes the program past the limit of %d steps", bytes, c.Allowance)
	}
}

// growHeap moves the break, and returns where it was.
func (c *call) growHeap(bytes int64) (old uint64, ok bool) {
	old = c.Regs[process.BreakReg]
	moved := old + uint64(bytes)
	limit := c.Mapped().From
	if c.Exe.Heap > limit {
		limit = min(c.Exe.Heap+1<<30, c.Exe.AddressMask) // it is above the stack
	}
	if ok = moved >= c.Exe.Heap && moved < limit; ok {
		c.Set(process.BreakReg, moved)
	}
	return old, ok
}
