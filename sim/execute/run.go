package execute

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// Run assembles and executes a program with no pipeline, and returns its exit status. Output is
// flushed before input is read. A fault is a *syntax.Error.
func Run(ctx context.Context, file *syntax.File, o Options, input *Input, stdout, stderr io.Writer) (status int, err error) {
	im, err := assemble(file, o)
	if err != nil {
		return 0, err
	}
	c := im.newCore(input, &terminal{stdout: bufio.NewWriter(stdout), stderr: stderr})
	err = c.runToEnd(ctx, im.stepLimit(MaxSteps))
	return im.status(&c.regs), err
}

// CutShort tries the program with no pipeline, which is many times faster. If it would pass
// MaxPipelineSteps, it returns an image that has that fault after RunawaySteps.
func (im *Image) CutShort(ctx context.Context, input *Input) (short *Image, runsAway bool) {
	const limit = MaxPipelineSteps
	if im.stepLimit(limit) != limit {
		return im, false
	}
	c := im.newCore(input, &terminal{stdout: bufio.NewWriter(io.Discard), stderr: io.Discard})
	err := c.runToEnd(ctx, limit)
	if err == nil || c.steps < limit {
		return im, false
	}
	cut := *im
	cut.maxSteps, cut.foreseen = RunawaySteps, err
	return &cut, true
}

// runToEnd executes the rest of the program.
func (c *core) runToEnd(ctx context.Context, limit int64) (err error) {
	const batch = 1 << 20
	for c.pc >= 0 && c.err == nil && err == nil {
		if c.steps >= limit {
			c.fail(c.image.runaway(limit))
			break
		}
		c.run(min(c.steps+batch, limit))
		err = cmp.Or(c.console.flush(), ctx.Err())
	}
	if err == nil && c.err != nil {
		err = c.place(c.pc, c.err)
	}
	return err
}

// run executes until the program ends or fails, or steps reaches until. It takes the commonest
// instructions by a short cut, which a test holds equal to execute.
func (c *core) run(until int64) {
	code, regs, mask := c.image.code, &c.regs, c.image.addressMask
	var op sim.Op
	pc, steps := c.pc, c.steps
	for ; pc >= 0 && steps < until && c.err == nil; steps++ {
		in := &code[pc]
		a, b := regs[in.sources[0]], regs[in.sources[1]]
		if in.pairs == 0 && c.pending == noPending {
			switch in.class {
			case computes, checks:
				if result := in.compute(a, b+in.imm); in.class == computes || result == extend32(result) {
					regs[in.results[0]], pc = result, in.next
					continue
				}
			case loads:
				if result := c.load((a+in.imm)&mask, in.size); c.err == nil {
					regs[in.results[0]], pc = in.extend(result), in.next
				}
				continue
			case stores:
				if c.store((b+in.imm)&mask, in.size, a); c.err == nil {
					pc = in.next
				}
				continue
			case branches:
				if !in.delayed && in.results[0] == sinkReg {
					if pc = in.next; in.compute(a, b) != 0 {
						pc = in.target
					}
					continue
				}
			}
		}
		c.pc, c.steps = pc, steps+1
		c.read(in, &op)
		c.execute(in, &op)
		pc, steps = c.pc, c.steps-1
	}
	c.pc, c.steps = pc, steps
}
