package execute

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// item is an instruction while it is being assembled, and where it came from.
type item struct {
	site
	syntax  *syntax.Instruction // the machine instruction
	form    *isa.Instruction    // if expanding it also decoded it
	numbers [2]*syntax.Expr     // to become imm and extra
	target  *syntax.Expr
	shift   uint8 // of imm
	part    int   // which of a pseudo-instruction's parts it is
	parts   int
	builtIn string   // the function that it is part of
	service *service // that it is known to call
	code    instruction
}

// front is the part of the assembler that knows an instruction set.
type front interface {
	// expand returns the machine instructions that in stands for, with their meanings and registers.
	expand(in *syntax.Instruction) ([]item, error)
	// register returns the register that an operand names.
	register(op *syntax.Operand) (reg, bool)
}

type assembler struct {
	*Image
	survey *survey
	front  front
	symbolTable
	layout
	here site // the statement being laid out

	reorder []bool            // a stack: MIPS's assembler fills delay slots itself
	got     map[uint64]uint64 // the address of the entry that holds a value
	linked  bool
}

func assemble(file *syntax.File, o Options) (*Image, error) {
	switch {
	case file.Syntax != syntax.RISCV && file.Syntax != syntax.MIPS:
		return nil, fmt.Errorf("%s is %s; only RISC-V and MIPS programs can be executed", file.Name, file.Syntax)
	case file.Listing:
		return nil, fmt.Errorf("%s is a listing, which lacks the program's data; only source can be executed", file.Name)
	}
	a := newAssembler(file, o)
	a.collectDefinitions(file)
	for i := range file.Statements {
		if err := a.statement(i); err != nil {
			return nil, errorAt(file, i, err)
		}
	}
	if err := a.link(); err != nil {
		return nil, err
	}
	for _, setting := range o.Init {
		if err := a.initialise(setting); err != nil {
			return nil, fmt.Errorf("--init %s: %w", setting, err)
		}
	}
	a.unset = a.bare && len(o.Init) == 0 && slices.ContainsFunc(a.code, func(in instruction) bool { return in.direct && in.target == 0 })
	a.memory = a.memory.clone()
	return a.Image, nil
}

func newAssembler(file *syntax.File, o Options) *assembler {
	s := surveyOf(file)
	d := s.dialect()
	im := &Image{file: file, dialect: d, maxSteps: o.MaxSteps, bare: s.bare(), compiled: s.compiled(), wordBytes: 4, addressMask: math.MaxUint32}
	im.memory.directories = map[uint64]*directory{}
	if s.wide || d.textbook {
		im.wordBytes, im.addressMask = 8, math.MaxUint64
	}
	im.Dialect = fmt.Sprintf("%s, %d-bit", d.name, 8*im.wordBytes)
	if !im.bare {
		im.Notes = []string{"the source's dialect is taken to be " + im.Dialect}
	}
	a := &assembler{Image: im, survey: s, reorder: []bool{true}, got: map[uint64]uint64{}}
	a.foldsCase, a.aligning = d.textbook, d.alignsData
	im.DelaySlot = o.DelaySlot
	if d.arch == isa.MIPS {
		// Compiler Explorer hides the directives, but its code still has the slots filled.
		a.reorder[0] = !s.localLabels || s.noReorder || s.directives[".file"]
		im.DelaySlot = im.DelaySlot || d.gnu && (s.noReorder || !a.reorder[0])
		im.pairs = im.wordBytes == 4 && !s.wideFloats && !im.bare
		a.front = newMIPSFront(a)
	} else {
		im.checksBoxes = d.gnu && !im.bare
		a.front = newRISCVFront(a)
	}
	a.enter(".text", true)
	return a
}

func (a *assembler) statement(i int) error {
	statement := &a.file.Statements[i]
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
	in, err := grammar.Instruction(a.file.Syntax, text)
	if err != nil {
		return err
	}
	if !a.current.text {
		return hinted(faultf("an instruction in the data section %s", a.current.name), "put .text before the code")
	}
	items, err := a.front.expand(in)
	if err != nil {
		return err
	}
	a.align(4, true)
	for i, it := range items {
		it.site, it.part, it.parts, it.builtIn = site{a.here.statement, a.current, a.current.size}, i, len(items), builtIn
		a.current.items = append(a.current.items, it)
		if err := a.advance(4); err != nil {
			return err
		}
	}
	last := items[len(items)-1].code.class
	fillsSlots := builtIn != "" || a.dialect.gnu && a.dialect.arch == isa.MIPS && a.reorder[len(a.reorder)-1]
	if a.DelaySlot && fillsSlots && (last == branches || last == jumps) {
		return a.emit("nop", builtIn)
	}
	return nil
}

// constant is the value of an operand, if the layout so far decides it. On a 32-bit machine
// 0xffffffff is -1.
func (a *assembler) constant(e *syntax.Expr) (int64, bool) {
	value, err := a.absolute(e, a.here)
	if a.linked {
		value, err = a.evaluate(e, a.here, 0)
	}
	if a.wordBytes == 4 && value>>32 == 0 {
		value = int64(int32(value))
	}
	return value, err == nil
}

var errNoCode = errors.New("there are no instructions to execute")
