package execute

import (
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// service is a system call or a built-in function. Its signature has an i for each integer
// argument and an f for a floating-point one. It gives an i or an f, an a (in the first
// argument's register), or nothing.
type service struct {
	takes, gives string
	run          func(*call)
}

type services map[int64]*service

// call is a service in progress. It reads the registers as they are when it is fetched. After
// a failure its loads give 0 and its effects are dropped, so only its loops need check err.
type call struct {
	*core
	convention
	taken uint64 // words of arguments
}

func isSystemCall(it *item) bool {
	return it.syntax.Mnemonic == "ecall" || it.syntax.Mnemonic == "syscall"
}

// systemCall does nothing on a wrong path.
func (c *core) systemCall(in *instruction) {
	if c.astray {
		return
	}
	im, it := c.image, &c.image.items[c.pc]
	s, convention := it.service, im.dialect.convention
	if it.builtIn != "" {
		convention = im.functionConvention()
	} else {
		number := int64(c.regs[convention.number])
		if len(it.syntax.Operands) > 0 && im.dialect.textbook {
			number = int64(in.imm)
		}
		if s = im.services[number]; s == nil {
			c.fail(hinted(faultf("system call %d is not supported", number), "the program was taken to be for "+im.dialect.name+"; docs/programs.md lists its calls"))
			return
		}
	}
	s.run(&call{core: c, convention: convention})
}

// functionConvention is the C convention, whatever the dialect's system calls use.
func (im *Image) functionConvention() convention {
	if im.dialect.arch == isa.MIPS {
		return mars().convention
	}
	return rars().convention
}

// findServices notes which service each system call asks for, where its block says.
func (a *assembler) findServices() {
	a.services = a.dialect.services()
	targets := map[int32]bool{}
	for i := range a.code {
		targets[a.code[i].target] = true
	}
	var known *service
	for slot := range a.code {
		in, it := &a.code[slot], &a.items[slot]
		if targets[int32(slot)] {
			known = nil
		}
		switch {
		case it.builtIn != "":
			it.service = library()[it.builtIn]
		case isSystemCall(it) && len(it.syntax.Operands) > 0:
			it.service = a.services[int64(in.imm)]
		case isSystemCall(it):
			if it.service = known; known == nil || known.gives != "" {
				known = nil
			}
		case in.class == jumps:
			known = nil
		case slices.Contains(in.results[:], a.dialect.convention.number):
			if known = nil; (in.class == computes || in.class == checks) && in.sources == [4]reg{} {
				known = a.services[int64(in.compute(0, in.imm))]
			}
		}
	}
}

// word returns the next argument, from a register or, when those run out, from the stack.
func (c *call) word() uint64 {
	n, size := c.taken, uint64(c.image.wordBytes)
	c.taken++
	inRegisters, skipped := uint64(8), uint64(8)
	if c.image.dialect.arch == isa.MIPS && size == 4 {
		inRegisters, skipped = 4, 0 // o32 leaves room on the stack for the first four
	}
	if n < inRegisters {
		return c.regs[c.first+reg(n)]
	}
	return c.image.narrow(c.load((c.regs[c.sp]+(n-skipped)*size)&c.image.addressMask, uint8(size)))
}

// unsigned returns the next argument as an address or a size.
func (c *call) unsigned() uint64 { return c.word() & c.image.addressMask }

// doubleword returns the next 64-bit argument, which on a 32-bit machine is an aligned pair.
func (c *call) doubleword() uint64 {
	if c.image.wordBytes == 8 {
		return c.word()
	}
	c.taken += c.taken & 1
	low := low32(c.word())
	return c.word()<<32 | low
}

func (c *call) single() float32 { return math.Float32frombits(uint32(c.regs[c.firstFloat])) }

func (c *call) double() float64 { return c.doubleIn(c.firstFloat) }

func (c *call) doubleIn(r reg) float64 {
	if c.image.pairs {
		return math.Float64frombits(c.pair(r))
	}
	return math.Float64frombits(c.regs[r])
}

func (c *call) give(value uint64) { c.giveIn(c.result, c.image.narrow(value)) }
func (c *call) giveInt(value int) { c.give(uint64(value)) }

func (c *call) giveIn(r reg, value uint64) {
	if c.err == nil {
		c.out[0] = value
		c.set(r, value)
	}
}

func (c *call) giveSingle(value float32) {
	c.giveIn(c.floatValue, c.image.box(uint64(math.Float32bits(value))))
}

func (c *call) giveDouble(value float64) {
	if c.giveIn(c.floatValue, math.Float64bits(value)); c.image.pairs && c.err == nil {
		c.setPair(c.floatValue, math.Float64bits(value))
	}
}

// stringAt returns the bytes before a zero one, but no more than limit.
func (c *core) stringAt(address, limit uint64) string {
	var b strings.Builder
	for i := uint64(0); i < limit; i++ {
		char := c.load((address+i)&c.image.addressMask, 1)
		if char == 0 {
			break
		}
		b.WriteByte(byte(char))
	}
	c.charge(uint64(b.Len()))
	return b.String()
}

func (c *call) string() string { return c.stringAt(c.unsigned(), MaxMemory) }

func (c *core) bytesAt(address, size uint64) string {
	var b strings.Builder
	if c.charge(size); size > MaxMemory {
		c.fail(faultf("a size of %d bytes is beyond the limit of %d MiB", size, MaxMemory>>20))
	}
	for i := uint64(0); i < size && c.err == nil; i++ {
		b.WriteByte(byte(c.load((address+i)&c.image.addressMask, 1)))
	}
	return b.String()
}

// putBytes writes to memory. A long write is not journaled: it is never on a wrong path, so all
// that is lost is that views show it a few cycles early.
func (c *core) putBytes(address uint64, text string) {
	const longest = 4096
	journaling := c.journaling
	c.journaling = journaling && len(text) <= longest
	c.charge(uint64(len(text)))
	for i := 0; i < len(text) && c.err == nil; i++ {
		c.store((address+uint64(i))&c.image.addressMask, 1, uint64(text[i]))
	}
	c.journaling = journaling
}

// charge counts a service's work against the limit on steps, so that a loop around a long copy
// is stopped as soon as any other.
func (c *core) charge(bytes uint64) { c.steps += int64(min(bytes, MaxMemory)) }

// growHeap moves the break, and returns where it was.
func (c *core) growHeap(bytes int64) (old uint64, ok bool) {
	old = c.regs[breakReg]
	moved := old + uint64(bytes)
	if ok = moved >= c.image.heap && moved < c.image.stack.from-MaxStack; ok {
		c.set(breakReg, moved)
	}
	return old, ok
}
