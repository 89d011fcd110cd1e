package execute

import (
	"bufio"
	"fmt"
	"io"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Start returns the state in which the program starts, to be changed and given to From.
func (im *Image) Start() process.Process { return im.start.Clone() }

// From returns the same code with another start, entry and limit on steps.
func (im *Image) From(start *process.Process, entry int32, maxSteps int64) *Image {
	other, x := *im, *im.Executable
	x.Entry = entry
	other.Executable, other.start, other.maxSteps = &x, start.Clone(), maxSteps
	return &other
}

// In returns the same program in other surroundings.
func (im *Image) In(s Surroundings) (*Image, error) {
	other := im.From(&im.start, im.Entry, im.maxSteps)
	return other, other.surround(s)
}

// FileContent returns one of the program's files as it is now, if it exists.
func (c *core) FileContent(path string) (string, bool) { return c.system.Files.Content(path) }

// checkData refuses a program whose data would fill more than a limit, before any is stored.
func checkData(x *assemble.Executable, limit uint64) error {
	var bytes uint64
	for _, d := range x.Data {
		bytes += d.Count * uint64(len(d.Bytes))
	}
	if limit > 0 && bytes > limit {
		return fmt.Errorf("the program's data is beyond the limit of %d MiB", limit>>20)
	}
	return nil
}

// Trial is a run with no pipeline that its caller steps and inspects.
type Trial struct {
	core
	console *terminal
	op      sim.Op
}

// Try starts the program. What it writes to standard error is dropped.
func (im *Image) Try(input *Input, stdout io.Writer) *Trial {
	t := &terminal{input, bufio.NewWriter(stdout), io.Discard}
	return &Trial{core: im.newCore(t, input), console: t}
}

// Probe is Try for a run that leaves the world alone: it takes only the input that has been recorded,
// and writes no file.
func (im *Image) Probe(input *Input, stdout io.Writer) *Trial { return im.Try(input.soFar(), stdout) }

// Statement is that of the next instruction.
func (t *Trial) Statement() int { return t.image.Instructions[t.pc].Statement }

// Running reports whether the program has neither ended nor failed.
func (t *Trial) Running() bool { return t.pc >= 0 && t.Err == nil }

// Slot is that of the next instruction, or of the one that failed.
func (t *Trial) Slot() int32 { return t.pc }

// InDelaySlot reports whether the next instruction is in a delay slot.
func (t *Trial) InDelaySlot() bool { return t.pending != noPending }

// RunTo executes until the program stops or Steps reaches a count, and flushes the output.
func (t *Trial) RunTo(steps int64) {
	t.runAttended(steps)
	t.console.stdout.Flush()
}

// Step executes one instruction of a running program. What it returns holds until the next.
func (t *Trial) Step() (*assemble.Operands, *sim.Op) {
	if t.settled = true; t.suspect(&t.image.code[t.pc]) {
		t.pc = t.current(t.pc)
	}
	in := &t.image.code[t.pc]
	t.op.Slot, t.op.Trap = t.pc, sim.NoTrap
	t.Steps++
	t.read(in, &t.op)
	if t.execute(in, &t.op); t.Err != nil {
		t.rescue(in, &t.op)
	}
	if t.Err == nil && t.Steps >= t.Due {
		t.interrupt(&t.op)
	}
	return &in.Operands, &t.op
}

// Fault returns the failure that stopped the program, at its line, or nil.
func (t *Trial) Fault() error {
	if t.Err == nil {
		return nil
	}
	return t.place(t.pc, t.Err)
}

// Status is the exit status of a program that has ended.
func (t *Trial) Status() int { return t.image.status(&t.Regs) }
