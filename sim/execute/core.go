package execute

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/ieee"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/system"
)

// noPending is the slot that is pending outside a delay slot.
const noPending int32 = -2

// instruction is a meaning bound to its operands.
type instruction struct {
	meaning
	assemble.Operands
	ports [4]uint8 // where each source is in Op.In
}

// core executes a process one instruction at a time.
type core struct {
	process.Process
	image   *Image
	system  system.System
	pc      int32
	pending int32     // where to go after the delay slot at pc
	astray  bool      // it is on a wrong path, where the outside world is not touched
	settled bool      // its caller knows the slots, so none may be added
	found   []finding // the code that it has decoded
	overwrites

	// What general meanings work on.
	in  [4]uint64
	out [3]uint64
	env ieee.Env
	op  *sim.Op
}

func (im *Image) newCore(console system.Console, input *Input) core {
	s := system.System{Console: console}
	if im.folder != nil {
		s.Files = files.NewSet(im.folder, &input.files)
	}
	return core{Process: im.start.Clone(), image: im, system: s, pc: im.Entry, pending: noPending}
}

// read fills in an instruction's operand values.
func (c *core) read(in *instruction, op *sim.Op) {
	op.In[in.ports[0]&3], op.In[in.ports[1]&3] = c.Regs[in.Sources[0]], c.Regs[in.Sources[1]]
	op.In[in.ports[2]&3], op.In[in.ports[3]&3] = c.Regs[in.Sources[2]], c.Regs[in.Sources[3]]
	if in.Pairs != 0 {
		for i, source := range in.Sources {
			if in.Pairs>>i&1 != 0 {
				op.In[in.ports[i]] = c.Pair(source)
			}
		}
	}
}

// execute carries out the instruction at pc on the values in op.In. If that fails, pc stays.
func (c *core) execute(in *instruction, op *sim.Op) {
	a, b := op.In[in.ports[0]&3], op.In[in.ports[1]&3]
	next, result := in.Next, uint64(0)
	if c.pending != noPending {
		next = c.pending
	}
	op.Target, op.Taken, op.Size, op.Out[1] = in.Target, false, 0, 0
	switch in.class {
	case computes:
		result = in.compute(a, b+in.Imm)
	case checks:
		if result = in.compute(a, b+in.Imm); result != alu.Extend32(result) {
			c.overflow()
		}
	case loads:
		op.Address, op.Size = (a+in.Imm)&c.Exe.AddressMask, int32(in.size)
		result = in.extend(c.Load(op.Address, in.size))
	case stores:
		op.Address, op.Size = (b+in.Imm)&c.Exe.AddressMask, int32(in.size)
		c.Store(op.Address, in.size, a)
	case branches, jumps:
		next, result = c.transfer(in, op, a, b, next), in.Extra
		if c.Err == nil {
			c.finish(in, op, result, next)
		}
		return
	case undecoded: // it has failed to be decoded
	default:
		next, result = c.perform(in, op, next), c.out[0]
	}
	if c.StoredText.To != 0 {
		c.noteOverwrite(c.pc)
	}
	if c.Err == nil {
		c.pending = noPending
		c.finish(in, op, result, next)
	}
}

func (c *core) finish(in *instruction, op *sim.Op, result uint64, next int32) {
	op.Out[0], op.Next, c.pc = result, next, next
	if in.Pairs&assemble.PairedResult != 0 {
		c.SetPair(in.Results[0], result)
	} else if in.Results[0] != process.SinkReg {
		c.Set(in.Results[0], result)
	}
}

// transfer decides a branch or jump, and returns the slot to fetch next.
func (c *core) transfer(in *instruction, op *sim.Op, a, b uint64, next int32) int32 {
	if c.pending != noPending {
		c.Fail(syntax.Faultf("a branch or jump in a delay slot").Hinted("put a nop after the branch before it"))
	}
	op.Taken = in.class == jumps || in.compute(a, b) != 0
	target := in.Target
	switch {
	case !op.Taken && in.annuls && in.Delayed:
		if c.suspect(&c.image.code[next]) {
			next = c.current(next)
		}
		return c.image.code[next].Next
	case !op.Taken:
		return next
	case !in.Direct:
		if target = c.slotAt((a + in.Imm) & c.Exe.AddressMask &^ 1); target == c.pc && in.Results[0] == process.SinkReg {
			c.Fail(syntax.Faultf("runaway loop: this jump goes to itself").Hinted(checkReturnAddress))
		}
	case target == c.pc && in.class == jumps:
		c.idle()
	}
	if in.Delayed && c.Err == nil {
		c.pending, target = target, next
	}
	return target
}

// perform carries out a general meaning, and returns the slot to fetch next.
func (c *core) perform(in *instruction, op *sim.Op, next int32) int32 {
	for i, port := range in.ports {
		c.in[i] = op.In[port&3]
	}
	c.op, c.out, op.Next = op, [3]uint64{}, next
	in.perform(c, in)
	if c.Err != nil {
		return next
	}
	op.Out[1] = c.out[1]
	for i := 1; i < len(in.Results) && in.Results[i] != process.SinkReg; i++ {
		c.Set(in.Results[i], c.out[i])
	}
	if c.Regs[process.ExitReg] != 0 {
		return assemble.Finished
	}
	return op.Next
}

// access notes the memory that a general meaning touches, and returns its address.
func (c *core) access(address uint64, size uint8) uint64 {
	c.op.Address, c.op.Size = address&c.Exe.AddressMask, int32(size)
	return c.op.Address
}

func (c *core) overflow() {
	c.Raise(sim.Overflow, 0, syntax.Faultf("arithmetic overflow").Hinted("the forms that end in u, such as addu, wrap around instead"))
}
