package system

import (
	"math"
	"math/bits"
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// The heap is made of blocks whose sizes are powers of two, each after a header that holds its
// power. A free block's first word links it to the next of its size, from process.FreeListRegs+power.
const headerBytes = 16

func (c *call) allocate(size uint64) uint64 {
	if size > assemble.MaxMemory*4 {
		return 0
	}
	power := bits.Len64(max(size, headerBytes) - 1)
	list := process.FreeListRegs + assemble.Reg(power)
	if block := c.Regs[list]; block != 0 {
		c.Set(list, c.Load(block, 8))
		return block
	}
	padding := -c.Regs[process.BreakReg] % headerBytes
	header, ok := c.growHeap(int64(padding + headerBytes + 1<<power))
	if !ok {
		return 0
	}
	c.Store(header+padding, 8, uint64(power))
	return header + padding + headerBytes
}

func (c *call) powerOf(block uint64) uint64 {
	power := c.Load(block-headerBytes, 8)
	if power < 4 || power > 30 || block < c.Exe.Heap {
		c.Failf("%#x did not come from malloc, or what lies before it was overwritten", block)
		return 0
	}
	return power
}

func (c *call) release(block uint64) {
	if block != 0 {
		list := process.FreeListRegs + assemble.Reg(c.powerOf(block))
		c.Store(block, 8, c.Regs[list])
		c.Set(list, block)
	}
}

func (c *call) calloc() {
	size, top := min(c.unsigned(), math.MaxUint32)*min(c.unsigned(), math.MaxUint32), c.Regs[process.BreakReg]
	block := c.allocate(size)
	if block != 0 && block < top { // a new block is zero already
		c.putBytes(block, strings.Repeat("\x00", int(size)))
	}
	c.give(block)
}

func (c *call) realloc() {
	old, size := c.unsigned(), c.unsigned()
	block := c.allocate(size)
	if old != 0 && block != 0 {
		c.putBytes(block, c.bytesAt(old, min(size, 1<<c.powerOf(old))))
		c.release(old)
	}
	c.give(block)
}
