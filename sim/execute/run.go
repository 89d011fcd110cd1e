package execute

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/realtime"
)

// Run assembles and executes a program with no pipeline, and returns its exit status. Output is
// flushed before input is read. A fault is a *syntax.Error.
func Run(ctx context.Context, file *syntax.File, o Options, input *Input, stdout, stderr io.Writer) (status int, err error) {
	im, err := Load(file, o)
	if err != nil {
		return 0, err
	}
	return im.Run(ctx, input, stdout, stderr, o.Onlooker)
}

// Run is the same for a program that has been loaded.
func (im *Image) Run(ctx context.Context, input *Input, stdout, stderr io.Writer, onlooker realtime.Onlooker) (status int, err error) {
	c, err := im.runToEnd(ctx, &terminal{input, bufio.NewWriter(stdout), stderr}, cmp.Or(im.maxSteps, MaxSteps), onlooker)
	return im.status(&c.Regs), err
}

// CutShort tries the program with no pipeline, which is many times faster, and returns an image that
// has any code that it writes. If it would pass MaxPipelineSteps, that has the fault after RunawaySteps.
func (im *Image) CutShort(ctx context.Context, input *Input) (short *Image, runsAway bool) {
	const limit = MaxPipelineSteps
	c, err := im.runToEnd(ctx, &terminal{input, bufio.NewWriter(io.Discard), io.Discard}, cmp.Or(im.maxSteps, limit), nil)
	if im = im.foreseeing(&c); err == nil || c.Steps < limit || cmp.Or(im.maxSteps, limit) != limit {
		return im, false
	}
	cut := *im
	cut.maxSteps, cut.foreseen = RunawaySteps, err
	return &cut, true
}

// scout returns an image that has the code that the program writes early on, as far as the input so
// far takes it.
func (im *Image) scout(input *Input) *Image {
	const steps = 2 << 20
	t := im.Probe(input, io.Discard)
	t.RunTo(min(steps, cmp.Or(im.maxSteps, steps)))
	return im.foreseeing(&t.core)
}

// runToEnd executes the whole program, and returns the core as it ends.
func (im *Image) runToEnd(ctx context.Context, t *terminal, limit int64, onlooker realtime.Onlooker) (c core, err error) {
	batch, afterBatch := int64(1<<20), func() {}
	if c = im.newCore(t, t.Input); onlooker != nil {
		pacer := realtime.New(onlooker, &c.Process, im.screen, t.stdout.Flush)
		defer pacer.Show()
		c.system.Console, c.system.RealTime = watched{t, pacer}, pacer
		batch, afterBatch = realtime.Batch, func() { pacer.Slept(0) }
	}
	for c.pc >= 0 && c.Err == nil && err == nil {
		if c.Steps >= limit {
			c.Fail(c.image.runaway(limit))
			break
		}
		c.runAttended(min(c.Steps+batch, limit))
		afterBatch()
		err = cmp.Or(t.stdout.Flush(), ctx.Err())
	}
	if err == nil && c.Err != nil {
		err = c.place(c.pc, c.Err)
	}
	return c, err
}

// run executes until the program ends or an instruction fails, or Steps reaches Due. It takes the commonest
// instructions by a short cut, which a test holds equal to execute.
func (c *core) run() {
	code, regs, mask := c.image.code, &c.Regs, c.Exe.AddressMask
	var op sim.Op
	pc, steps := c.pc, c.Steps
	for ; pc >= 0 && steps < c.Due && c.Err == nil; steps++ {
		in := &code[pc]
		if c.suspect(in) {
			if pc = c.current(pc); c.Err != nil {
				break
			}
			code = c.image.code
			in = &code[pc]
		}
		a, b := regs[in.Sources[0]], regs[in.Sources[1]]
		if in.Pairs == 0 && c.pending == noPending {
			switch in.class {
			case computes, checks:
				if result := in.compute(a, b+in.Imm); in.class == computes || result == alu.Extend32(result) {
					regs[in.Results[0]], pc = result, in.Next
					continue
				}
			case loads:
				if result := c.Load((a+in.Imm)&mask, in.size); c.Err == nil {
					regs[in.Results[0]], pc = in.extend(result), in.Next
				}
				continue
			case stores:
				if c.Store((b+in.Imm)&mask, in.size, a); c.StoredText.To != 0 {
					c.noteOverwrite(pc)
				}
				if c.Err == nil {
					pc = in.Next
				}
				continue
			case branches:
				if !in.Delayed && in.Results[0] == process.SinkReg {
					if pc = in.Next; in.compute(a, b) != 0 {
						pc = in.Target
					}
					continue
				}
			}
		}
		c.pc, c.Steps = pc, steps+1
		c.read(in, &op)
		c.execute(in, &op)
		pc, steps, code = c.pc, c.Steps-1, c.image.code
	}
	c.pc, c.Steps = pc, steps
}
