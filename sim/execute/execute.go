// Package execute assembles and runs RISC-V and MIPS programs, written for GNU as or for one
// of the simulators that courses use.
//
// Assembly surveys the text to choose a dialect, lays out sections and symbols while it expands
// pseudo-instructions, and links. Instructions are never encoded: each is bound to a meaning
// from one table, and numbered by its slot. Run then executes the result at full speed, and a
// Stream does so for a pipeline, with wrong paths and a committed state.
package execute

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Limits on a program. Each is far above real use, and is refused by name.
const (
	MaxMemory = 256 << 20 // bytes of pages written, and of a section
	MaxStack  = 8 << 20
	MaxInput  = 64 << 20
	MaxOutput = 64 << 20

	// Instructions executed: by Run; in a pipeline; and by a snippet that opens with a loop and
	// was given no registers, which will seldom end.
	MaxSteps         = 1_000_000_000
	MaxPipelineSteps = 100_000_000
	MaxUnsetSteps    = 100_000
	// RunawaySteps is how much is simulated of a program that is known to pass its limit.
	RunawaySteps = 100_000
)

// Options say how to assemble and start a program.
type Options struct {
	DelaySlot bool     // the instruction after a branch always runs
	Init      []string // REG=VALUE or ADDRESS=VALUE
	MaxSteps  int64    // 0 is the default
}

// Image is an assembled program. It is immutable.
type Image struct {
	Dialect   string   // and register width: "RARS, 32-bit"
	DelaySlot bool     // asked for, or demanded by the source
	Notes     []string // what was assumed

	file     *syntax.File
	dialect  *dialect
	code     []instruction
	items    []item                 // beside code
	listing  []*program.Instruction // beside code
	slots    []int32                // by word of text: the first instruction from there on
	labels   []label                // of data
	uses     [256]use
	services services
	foreseen error // the fault of a runaway that was cut short

	entry  int32
	regs   [256]uint64
	memory memory
	zeros  page

	text, readableText, static, stack span
	heap                              uint64 // where it starts
	dataEnd                           uint64
	addressMask                       uint64
	wordBytes                         uint8
	maxSteps                          int64
	bare                              bool // a snippet: all memory is there, at any alignment
	unset                             bool // a snippet that opens with a loop, with every register zero
	compiled                          bool // main's result is the exit status
	pairs                             bool // a double takes two registers
	checksBoxes                       bool
}

type label struct {
	name    string
	address uint64
}

// Runnable is false for compiler output that has functions but no entry point.
func Runnable(p *program.Program) bool {
	if p.File.Listing || p.ISA.Arch != isa.RISCV && p.ISA.Arch != isa.MIPS {
		return false
	}
	s := surveyOf(p.File)
	return s.entry() != "" || !s.compiled() || s.calls > 0
}

// Assemble prepares a program for a pipeline. An error in the source is a *syntax.Error.
func Assemble(p *program.Program, o Options) (*Image, error) {
	im, err := assemble(p.File, o)
	if err != nil {
		return nil, err
	}
	return im, im.list(p)
}

func faultf(format string, args ...any) *syntax.SpanError {
	return &syntax.SpanError{Message: fmt.Sprintf(format, args...)}
}

func hinted(err *syntax.SpanError, hint string) *syntax.SpanError {
	err.Hint = hint
	return err
}

// place gives a fault the line of a slot or, inside a built-in function, of its caller.
func (c *core) place(slot int32, err error) error {
	im := c.image
	if im.items[slot].builtIn != "" {
		caller := (c.regs[im.dialect.convention.link] - 4 - 4*truth(im.DelaySlot)) & im.addressMask
		if from, ok := im.slotAt(caller); ok && from >= 0 {
			slot = from
		}
	}
	return errorAt(im.file, im.items[slot].statement, err)
}

func errorAt(file *syntax.File, statement int, err error) error {
	s := &file.Statements[statement]
	placed := file.ErrorAt(s.Line, s.Column, err)
	if s.Expanded {
		placed.Column = s.Column
	}
	return placed
}

// slotAt returns the instruction at an address. The end of the text is finished, and so is 0
// for a snippet, whose return address is zeroed like the rest.
func (im *Image) slotAt(address uint64) (slot int32, ok bool) {
	word := (address - im.text.from) / 4
	if address%4 != 0 || word >= uint64(len(im.slots)) {
		return finished, im.bare && address == 0
	}
	return im.slots[word], true
}

// narrow returns a value as a register holds it.
func (im *Image) narrow(value uint64) uint64 { return signExtend(value, im.wordBytes) }

func (im *Image) status(regs *[256]uint64) int {
	if regs[exitReg] == 0 && im.compiled {
		return int(regs[im.dialect.convention.result] & 0xff)
	}
	return int(max(regs[exitReg], 1) - 1)
}

func (im *Image) stepLimit(usual int64) int64 {
	switch {
	case im.maxSteps > 0:
		return im.maxSteps
	case im.unset:
		return MaxUnsetSteps
	}
	return usual
}

func (im *Image) runaway(limit int64) error {
	return im.endless(faultf("runaway loop: still running after the limit of %d instructions", limit), "; --max-steps N changes the limit")
}

// endless gives a fault the advice for a loop that does not end.
func (im *Image) endless(err *syntax.SpanError, more string) error {
	if im.bare {
		return hinted(err, "a snippet's registers start at 0: set them with --init REG=VALUE, or repeat its loop with --iterations N")
	}
	return hinted(err, "check this loop's exit test"+more)
}
