package execute

// Traps and devices stay off the path that every instruction takes. An instruction that meets one
// simply fails, with pc still on it, and its caller then asks rescue whether the program can go on.
// Interrupts are looked for only once Steps reaches Due, which whatever may change them resets.

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/trap"
)

// rescue clears the failure of the instruction at pc, if a device answers it or a handler takes it.
func (c *core) rescue(in *instruction, op *sim.Op) {
	raised := c.Raised
	switch {
	case raised.Cause == sim.NoTrap:
	case raised.Cause == sim.BadStore && in.class == stores && raised.Value == c.ToHost && c.ToHost != 0:
		c.Err = nil
		c.system.CommandHost(&c.Process, op.In[in.ports[0]&3]&alu.LowBytes(in.size))
		if next := in.Next; c.Err == nil {
			if c.Regs[process.ExitReg] != 0 {
				next = assemble.Finished
			}
			c.finish(in, op, 0, next)
		}
	case (raised.Cause == sim.BadLoad && in.class == loads || raised.Cause == sim.BadStore && in.class == stores) && device.Holds(&c.Process, raised.Value):
		c.accessDevice(in, op, raised.Value)
	default:
		e := trap.Event{Exception: raised, PC: c.addressOf(c.pc), InDelaySlot: c.pending != noPending}
		if raised.Cause == sim.BadFetch {
			e.PC, e.InDelaySlot = raised.Value, false
		}
		// A handler whose first instruction fails would go round for ever.
		if handler, ok := c.handler(raised.Cause); ok && handler != c.pc {
			c.Err, op.Taken, op.Size, op.Out = nil, false, 0, [2]uint64{}
			c.enter(handler, e, op)
		}
	}
}

// accessDevice finishes a load or store. No cache sees it.
func (c *core) accessDevice(in *instruction, op *sim.Op, address uint64) {
	var result uint64
	if c.Err = nil; in.class == loads {
		result = in.extend(device.Load(&c.Process, &c.system, address, in.size))
	} else {
		device.Store(&c.Process, &c.system, address, in.size, op.In[in.ports[0]&3])
	}
	if next := in.Next; c.Err == nil {
		if c.pending != noPending {
			next = c.pending
		}
		c.pending, op.Size = noPending, 0
		c.finish(in, op, result, next)
	}
}

func (c *core) addressOf(slot int32) uint64 { return c.image.Instructions[slot].Address }

// handler returns the slot to which a trap would go now, if it is not masked and there is code there.
func (c *core) handler(cause sim.Trap) (slot int32, ok bool) {
	address, ok := trap.Vector(&c.Process, cause)
	if ok {
		slot, ok = c.locate(address)
	}
	return slot, ok && slot >= 0
}

func (c *core) enter(handler int32, e trap.Event, op *sim.Op) {
	trap.Enter(&c.Process, e)
	c.Attend()
	c.pc, c.pending, op.Next, op.Trap = handler, noPending, handler, e.Cause
}

// interrupt follows an instruction. It takes an interrupt that is due, or notes when one will be. If it
// fails for want of input, it may be called again.
func (c *core) interrupt(op *sim.Op) {
	if c.pending != noPending || c.pc < 0 || op.Trap != sim.NoTrap {
		return // a branch is not parted from its delay slot, and a handler gets to start
	}
	due := int64(device.Never)
	for cause := sim.KeyboardInterrupt; cause < sim.Traps; cause++ {
		handler, at := c.awaited(cause)
		if at <= c.Now() {
			if device.Claim(&c.Process, &c.system, cause) {
				c.enter(handler, trap.Event{Exception: process.Exception{Cause: cause}, PC: c.addressOf(c.pc)}, op)
				return
			} else if c.Err != nil {
				return
			}
			_, at = c.awaited(cause)
		}
		due = min(due, at)
	}
	c.Due = due - int64(c.Regs[process.SleptReg])
}

// awaited returns the handler of an interrupt, and the tick from which it would be taken.
func (c *core) awaited(interrupt sim.Trap) (handler int32, at int64) {
	if at = trap.Next(&c.Process, interrupt); at != device.Never {
		if handler, ok := c.handler(interrupt); ok {
			return handler, at
		}
	}
	return 0, device.Never
}

// idle is a jump to itself, which only an interrupt can end.
func (c *core) idle() {
	for cause := sim.KeyboardInterrupt; cause < sim.Traps; cause++ {
		if _, at := c.awaited(cause); at != device.Never {
			c.waitForInterrupt(nil)
			return
		}
	}
	if device.InputEnded(&c.Process) {
		c.Fail(device.NoMoreKeys())
	}
	c.Fail(syntax.Faultf("runaway loop: this jump goes to itself").Hinted(c.Exe.Dialect.HowToExit))
}

// waitForInterrupt moves the clock on to the next interrupt, masked or not, if there will be one.
func (c *core) waitForInterrupt(*instruction) {
	first := int64(device.Never)
	for cause := sim.KeyboardInterrupt; cause < sim.Traps; cause++ {
		first = min(first, trap.Next(&c.Process, cause))
	}
	switch {
	case c.astray:
	case first != device.Never:
		c.system.Sleep(&c.Process, first-c.Now())
	case device.InputEnded(&c.Process):
		c.Fail(device.NoMoreKeys())
	}
}

// returning is a return from a handler, which has no delay slot.
func returning(leave func(*process.Process) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		if address := leave(&c.Process); c.Err == nil {
			c.op.Next, c.op.Taken = c.slotAt(address), true
			c.Raised.Cause = sim.NoTrap // if that fails, a handler would only return there again
		}
	})
}

// runAttended executes until the program ends or fails for good, or Steps reaches until.
func (c *core) runAttended(until int64) {
	var op sim.Op
	for c.pc >= 0 && c.Err == nil && c.Steps < until {
		c.Due = min(max(c.Due, c.Steps+1), until)
		if c.run(); c.Err != nil {
			in := &c.image.code[c.pc]
			c.read(in, &op)
			c.rescue(in, &op)
		}
		if c.Err == nil {
			c.interrupt(&op)
		}
		op.Trap = sim.NoTrap
	}
}
