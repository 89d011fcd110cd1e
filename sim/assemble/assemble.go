// Package assemble assembles and links RISC-V and MIPS programs, written for GNU as or for one
// of the simulators that courses use.
//
// It surveys the text to choose a dialect, lays out sections and symbols while it expands
// pseudo-instructions, links, and encodes. An Executable has the machine code, and also lists the
// instructions by slot with their operands worked out. What they do is left to sim/execute.
package assemble

import (
	"fmt"
	"image"
	"math"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble/survey"
	"github.com/pipescope/pipescope/sim/program"
)

// Options say how to assemble a program.
type Options struct {
	DelaySlot bool                       // the instruction after a branch always runs
	Init      []string                   // REG=VALUE or ADDRESS=VALUE
	BuiltIn   func(function string) bool // the C library supplies it
	LEDs      image.Point                // the size of Ripes' LED matrix, if not its default
	Padding   Padding
	MapOf     *Dialect // whose addresses to take, to find out if that matters
}

// Padding overrides whether data aligns itself, to find out if that matters. Either way of doing
// so also allows misaligned accesses.
type Padding uint8

const (
	DialectsPadding Padding = iota
	Padded
	Packed
)

// item is an instruction while it is being assembled.
type item struct {
	Instruction
	site
	numbers   [2]*syntax.Expr // to become Imm and Extra
	label     *syntax.Expr    // to become Target
	shift     uint8           // of Imm
	part      int             // which of a pseudo-instruction's parts it is
	transfers bool            // it is a branch or a jump
	accesses  bool            // it is a load or a store

	ordering   string // an atomic instruction's suffix, such as .aq
	compressed string // the compressed form that it must take, or anyCompressed
	lengthens  bool   // it has a far form
	skips      bool   // it is the branch over a far jump
}

// front is the part of the assembler that knows an instruction set.
type front interface {
	// expand returns the machine instructions that in stands for, with their registers.
	expand(in *syntax.Instruction) ([]item, error)
	// register returns the register that an operand names.
	register(op *syntax.Operand) (Reg, bool)
	// number returns what the encodings call an operand that is a register or a keyword.
	number(mnemonic string, op *syntax.Operand) (int64, bool)
	// noOps returns what turns some bytes of zeros into no-ops.
	noOps(address, bytes uint64) []Datum
}

type assembler struct {
	*Executable
	builtIn func(string) bool
	survey  *survey.Survey
	leds    image.Point
	front   front
	symbolTable
	layout
	relaxation
	faults faults
	here   site // the statement being laid out

	items   []item            // beside Instructions
	reorder []bool            // a stack: MIPS's assembler fills delay slots itself
	got     map[uint64]uint64 // the address of the entry that holds a value
	linked  bool
}

// Assemble links a file on its own. Each error in the source is a *syntax.Error, and several are joined.
func Assemble(file *syntax.File, o Options) (*Executable, error) {
	switch {
	case file.Syntax != syntax.RISCV && file.Syntax != syntax.MIPS:
		return nil, fmt.Errorf("%s is %s; only RISC-V and MIPS programs can be executed", file.Name, file.Syntax)
	case file.Syntax == syntax.RISCV && file.Flags.Endian == "big":
		return nil, fmt.Errorf("%s is RISC-V, which is little-endian; --endian big is for MIPS", file.Name)
	case file.Listing:
		return nil, fmt.Errorf("%s is a listing, which lacks the program's data; only source can be executed", file.Name)
	}
	s := survey.Of(file)
	var a *assembler
	for r := (relaxation{reaches: map[int]reach{}}); a == nil || a.grew; r.layouts++ {
		a = newAssembler(file, s, o)
		a.relaxation = r
		// An error in a layout that is not the last may be gone from the next.
		if err := a.layOutAndLink(); err != nil && !a.grew {
			return nil, err
		}
	}
	a.gatherCode()
	for _, setting := range o.Init {
		if err := a.initialise(setting); err != nil {
			return nil, fmt.Errorf("--init %s: %w", setting, err)
		}
	}
	return a.Executable, nil
}

func (a *assembler) layOutAndLink() error {
	a.collectDefinitions(a.File, a.Dialect.Textbook)
	for i := range a.File.Statements {
		if !a.report(i, a.statement(i)) {
			return a.faults.errors(false)
		}
	}
	// What stops linking may well follow from the errors so far.
	if err := a.link(); err != nil && a.faults.count == 0 {
		return err
	}
	return a.faults.errors(a.report(0, nil))
}

func newAssembler(file *syntax.File, s *survey.Survey, o Options) *assembler {
	d, rivals := chooseDialect(s)
	if o.Padding != DialectsPadding {
		d.alignsData, d.Unaligned = o.Padding == Padded, true
	}
	if o.MapOf != nil {
		d.MemoryMap = o.MapOf.MemoryMap
	}
	x := &Executable{File: file, Dialect: d, Rivals: rivals, DelaySlot: o.DelaySlot, BigEndian: file.Flags.Endian == "big", WidthShown: s.WidthShown, Bare: s.Bare(), Compiled: s.Compiled(), WordBytes: 4, AddressMask: math.MaxUint32}
	if s.Wide || d.Textbook {
		x.WordBytes, x.AddressMask = 8, math.MaxUint64
	}
	if !x.Bare {
		x.Terminal = d.hasTerminal
		x.Notes = []string{fmt.Sprintf("the source's dialect is taken to be %s, %d-bit", d.Name, 8*x.WordBytes)}
	}
	a := &assembler{Executable: x, builtIn: o.BuiltIn, leds: o.LEDs, survey: s, reorder: []bool{true}, got: map[uint64]uint64{}}
	a.aligning = d.alignsData
	if d.Arch == mips.Arch {
		// Compiler Explorer hides the directives, but its code still has the slots filled.
		a.reorder[0] = !s.FillsSlots || s.NoReorder || s.Has(".file")
		x.DelaySlot = x.DelaySlot || d.GNU && (s.NoReorder || !a.reorder[0])
		x.Pairs = x.WordBytes == 4 && !s.WideFloats && !x.Bare
		a.front = newMIPSFront(a)
	} else {
		a.front = newRISCVFront(a)
	}
	a.stack = program.NewSectionStack(func(e *syntax.Expr) (int64, error) { return a.absolute(e, a.here) })
	a.enter(".text", true)
	return a
}

func (a *assembler) statement(i int) error {
	statement := &a.File.Statements[i]
	a.here = site{i, a.current, a.current.size}
	switch statement.Kind {
	case syntax.Label:
		return a.label(statement.Text)
	case syntax.Directive:
		return a.directive(statement.Text)
	case syntax.Operation:
		return a.emit(statement.Text, "")
	}
	return nil
}

// emit lays out the machine instructions for a line of text.
func (a *assembler) emit(text, builtIn string) error {
	in, err := grammar.Instruction(a.File.Syntax, text)
	if err != nil {
		return err
	}
	// Only a program that says that it changes its code is likely to mean this.
	if !a.current.text && !a.survey.Has("fence.i") {
		// Going on as if it were there keeps this to one error.
		a.report(a.here.statement, syntax.Faultf("an instruction in the data section %s", a.current.name).Hinted("put .text before the code"))
		labels := a.unplaced
		a.enter(".text", true)
		for _, label := range labels {
			label.section, label.offset = a.current, a.current.size
		}
	}
	expand := a.front.expand
	if f, ok := a.front.(*riscvFront); ok && a.reaches[a.here.statement] == far && builtIn == "" {
		expand = f.expandFar
	}
	items, err := expand(in)
	if err != nil {
		return err
	}
	a.halves = a.halves || items[0].compressed != ""
	a.align(a.grain(), true)
	for i, it := range items {
		it.site, it.part, it.parts, it.BuiltIn = site{a.here.statement, a.current, a.current.size}, i, len(items), builtIn
		if err := a.measure(&it); err != nil {
			return err
		}
		a.current.items = append(a.current.items, it)
		if err := a.advance(uint64(it.Code.Size)); err != nil {
			return err
		}
	}
	fillsSlots := builtIn != "" || a.Dialect.GNU && a.Dialect.Arch == mips.Arch && a.reorder[len(a.reorder)-1]
	if a.DelaySlot && fillsSlots && items[len(items)-1].transfers {
		return a.emit("nop", builtIn)
	}
	return nil
}

// constant is the value of an operand, if the layout so far decides it. On a 32-bit machine
// 0xffffffff is -1.
func (a *assembler) constant(e *syntax.Expr) (value int64, known bool) {
	var err error
	if a.linked {
		value, err = a.evaluate(e, a.here, 0)
	} else {
		value, err = a.absolute(e, a.here)
	}
	if a.WordBytes == 4 && value>>32 == 0 {
		value = int64(int32(value))
	}
	return value, err == nil
}
