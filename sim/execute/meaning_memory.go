package execute

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/system"
)

func memoryDefinitions() []definition {
	signed := func(size uint8) meaning { return meaning{class: loads, size: size, unused: 64 - 8*size} }
	unsigned := func(size uint8) meaning { return meaning{class: loads, size: size} }
	storing := func(size uint8) meaning { return meaning{class: stores, size: size} }
	choosing := func(test func(a, b uint64) uint64) func(a, b uint64) uint64 {
		return func(a, b uint64) uint64 { return [2]uint64{b, a}[test(a, b)] }
	}
	definitions := []definition{
		{"lb", "lb", signed(1)},
		{"lh", "lh", signed(2)},
		{"lw", "lw lwc1", signed(4)},
		{"ld fld", "ld ldc1", signed(8)},
		{"lbu", "lbu", unsigned(1)},
		{"lhu", "lhu", unsigned(2)},
		{"lwu", "lwu", unsigned(4)},
		{"flw", "", meaning{class: loads, size: 4, fill: process.NaNBox}},
		{"sb", "sb", storing(1)},
		{"sh", "sh", storing(2)},
		{"sw fsw", "sw swc1", storing(4)},
		{"sd fsd", "sd sdc1", storing(8)},
		{"", "lwxc1", loadingIndexed(4)},
		{"", "ldxc1", loadingIndexed(8)},
		{"", "swxc1", storingIndexed(4)},
		{"", "sdxc1", storingIndexed(8)},
		{"", "sb/terminal", commanding(1)},
		{"", "sh/terminal", commanding(2)},
		{"", "sw/terminal", commanding(4)},
		{"", "sd/terminal", commanding(8)},

		{"lr.w", "ll", reserving(4)},
		{"lr.d", "lld", reserving(8)},
		{"sc.w", "", storingIfReserved(4, 0)},
		{"sc.d", "", storingIfReserved(8, 0)},
		{"", "sc", storingIfReserved(4, 1)},
		{"", "scd", storingIfReserved(8, 1)},

		{"", "lwl", loadingPart(4, true)},
		{"", "lwr", loadingPart(4, false)},
		{"", "ldl", loadingPart(8, true)},
		{"", "ldr", loadingPart(8, false)},
		{"", "swl", storingPart(4, true)},
		{"", "swr", storingPart(4, false)},
		{"", "sdl", storingPart(8, true)},
		{"", "sdr", storingPart(8, false)},
	}
	for name, f := range map[string]func(old, operand uint64) uint64{
		"amoswap": func(_, b uint64) uint64 { return b },
		"amoadd":  alu.Add,
		"amoand":  func(a, b uint64) uint64 { return a & b },
		"amoor":   func(a, b uint64) uint64 { return a | b },
		"amoxor":  func(a, b uint64) uint64 { return a ^ b },
		"amomin":  choosing(alu.Less),
		"amomax":  choosing(alu.Greater),
		"amominu": choosing(alu.Below),
		"amomaxu": choosing(alu.NotBelow),
	} {
		definitions = append(definitions, definition{name + ".w", "", modifying(4, f)}, definition{name + ".d", "", modifying(8, f)})
	}
	return definitions
}

func loadingIndexed(size uint8) meaning {
	return performing(func(c *core, _ *instruction) {
		c.out[0] = alu.SignExtend(c.Load(c.access(c.in[0]+c.in[1], size), size), size)
	})
}

func storingIndexed(size uint8) meaning {
	return performing(func(c *core, _ *instruction) { c.Store(c.access(c.in[1]+c.in[2], size), size, c.in[0]) })
}

// atomically is access for the instructions that no dialect lets be misaligned.
func (c *core) atomically(address uint64, size uint8, cause sim.Trap) uint64 {
	if address = c.access(address, size); address%uint64(size) != 0 && !c.Exe.Bare {
		c.Raise(cause, address, syntax.Faultf("misaligned atomic access to %#x: the address must be a multiple of %d", address, size))
	}
	return address
}

func modifying(size uint8, f func(old, operand uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		address := c.atomically(c.in[1], size, sim.MisalignedStore)
		if c.out[0] = alu.SignExtend(c.Load(address, size), size); c.Err == nil {
			c.Store(address, size, f(c.out[0], alu.SignExtend(c.in[0], size)))
		}
	})
}

func reserving(size uint8) meaning {
	return performing(func(c *core, in *instruction) {
		address := c.atomically(c.in[0]+in.Imm, size, sim.MisalignedLoad)
		c.out[0] = alu.SignExtend(c.Load(address, size), size)
		c.Set(process.ReservedReg, address+1)
	})
}

func storingIfReserved(size uint8, success uint64) meaning {
	return performing(func(c *core, in *instruction) {
		address := c.atomically(c.in[1]+in.Imm, size, sim.MisalignedStore)
		if c.out[0] = success ^ 1; c.Regs[process.ReservedReg] == address+1 {
			c.Store(address, size, c.in[0])
			c.out[0] = success
		}
		c.Set(process.ReservedReg, 0)
	})
}

// part is the bytes of an aligned word that MIPS's "left" or "right" access reaches: count of
// them from an address. The first matches the register's bits from shift, and each is step bits on.
func (c *core) part(address uint64, size uint8, left bool) (from, count uint64, shift, step int) {
	offset := address % uint64(size)
	if from, count = address, uint64(size)-offset; left != c.Exe.BigEndian {
		from, count = address-offset, offset+1
	}
	if step = 8; left {
		shift = 8 * (int(size) - int(count))
	}
	if c.Exe.BigEndian {
		shift, step = shift+8*int(count-1), -8
	}
	return c.access(from, uint8(count)), count, shift, step
}

func loadingPart(size uint8, left bool) meaning {
	return performing(func(c *core, in *instruction) {
		from, count, shift, step := c.part(c.in[1]+in.Imm, size, left)
		value := c.in[0]
		for i := range count {
			value = value&^(0xff<<shift) | c.Load(from+i, 1)<<shift
			shift += step
		}
		c.out[0] = alu.SignExtend(value, size)
	})
}

func storingPart(size uint8, left bool) meaning {
	return performing(func(c *core, in *instruction) {
		from, count, shift, step := c.part(c.in[1]+in.Imm, size, left)
		for i := range count {
			c.Store(from+i, 1, c.in[0]>>shift)
			shift += step
		}
	})
}

// commanding is a store that the terminal watches.
func commanding(size uint8) meaning {
	m := performing(func(c *core, in *instruction) {
		address := c.access(c.in[1]+in.Imm, size)
		if address != system.TerminalControl {
			c.Store(address, size, c.in[0])
		} else if !c.astray {
			c.system.Command(&c.Process, c.in[0]&alu.LowBytes(size))
		}
	})
	m.size = size
	return m
}
