// Package survey works out which dialect a RISC-V or MIPS source is in, and how wide its registers are.
//
// One pass over the program collects clues, each a word. A directive is its own clue, and so is
// a mnemonic; a system call is "call:34"; the rest are the constants below. Each dialect's Profile
// lists the clues that it accepts, and Choose takes the one that accepts most. Comments are never
// clues, and neither is the spelling of one label.
package survey

import (
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// The clues that are neither a directive, a mnemonic nor a call. Those that reading leaves no
// trace of are in syntax.File.Idioms.
const (
	compiled         = "compiled"
	doubtfulSlots    = "delay-slots?" // it may be a compiler's, or written by hand for no delay slots
	numberedInA7     = "a7-calls"
	numberedInA0     = "a0-calls"
	mayBeInA0        = "a0-calls?"    // either register could hold the numbers
	numberedInline   = "inline-calls" // syscall 5
	linuxCalls       = "linux-calls"
	exportsStart     = "exports-start"
	textbookMIPS     = "textbook" // R1 and F1, or 64 bits and no system call
	numberedLabels   = "numbered-labels"
	assignments      = "assignments" // size = 8
	reals            = "reals"       // floating-point instructions
	controlRegs      = "csr"
	compressed       = "compressed"
	realInA0         = "real-in-a0"    // it prints a real, and has no floating-point instruction
	lowData          = "low-data"      // it has data, and reaches for 0x10000000 by number or through gp
	onlyLowData      = "only-low-data" // and takes no address from a label
	bareData         = "bare-data"     // it has lui with 0x1000, which on MIPS makes 0x10000000
	usualData        = "usual-data"    // it builds an address from 0x10010000
	terminal         = "terminal"      // its data holds the address of WinMIPS64's
	ripesDevices     = "led-symbols"   // LED_MATRIX_0_BASE
	spacedAddress    = "spaced-address"
	givenArguments   = "arguments"
	devicePage       = "device-page"       // it names 0xffff0000
	deviceInterrupts = "device-interrupts" // and has a handler
)

// Survey is what a source shows of the system that it is for.
type Survey struct {
	File       *syntax.File
	Wide       bool // its registers have 64 bits
	WidthShown bool // that is no guess
	WideFloats bool // so do a MIPS32 program's floating-point registers
	NoReorder  bool
	FillsSlots bool // it has the shape of a compiler's MIPS code, with its delay slots filled

	clues  map[string]int // the line on which each first shows
	labels map[string]bool

	lettered int // instructions that name registers R1 or F1, less those that use a $
	numeric  int // operands such as $4, less those such as $a0
	shape
	width
	calls
}

// Of surveys a program.
func Of(file *syntax.File) *Survey {
	s := &Survey{File: file, clues: map[string]int{}, labels: map[string]bool{}}
	for idiom, line := range file.Idioms {
		s.note(idiom, line)
	}
	for i := range file.Statements {
		switch statement := &file.Statements[i]; statement.Kind {
		case syntax.Label:
			s.label(statement.Text, statement.Line)
		case syntax.Directive:
			s.directive(statement.Text, statement.Line)
		case syntax.Operation:
			// What does not parse is reported when it is assembled.
			if in, err := grammar.Instruction(statement.Syntax, statement.Text); err == nil {
				s.instruction(in, statement.Line)
			}
		}
	}
	s.conclude()
	return s
}

func (s *Survey) note(clue string, line int) {
	if s.clues[clue] == 0 {
		s.clues[clue] = max(line, 1)
	}
}

func (s *Survey) noteIf(shown bool, clue string, line int) {
	if shown {
		s.note(clue, line)
	}
}

// Has reports whether the program shows any of some clues.
func (s *Survey) Has(clues isa.Words) bool { return s.count(clues) > 0 }

func (s *Survey) count(clues isa.Words) (n int) {
	for clue := range strings.FieldsSeq(string(clues)) {
		if s.clues[clue] > 0 {
			n++
		}
	}
	return n
}

func (s *Survey) label(name string, line int) {
	s.labels[name] = true
	s.endBlock()
	s.noteIf(grammar.Numbered(name, ""), numberedLabels, line)
	s.traceLabel(name)
}

func (s *Survey) directive(text string, line int) {
	name, arguments := grammar.SplitDirective(text)
	if grammar.IsAssignment(text) {
		name = assignments
	}
	s.note(name, line)
	switch name {
	case ".attribute":
		s.declare(arguments, `"rv32`, `"rv64`)
	case ".option":
		s.declare(arguments, "rv32", "rv64")
	case ".section":
		s.declare(arguments, ".mdebug.abi32", ".mdebug.abi64", ".mdebug.abiN32")
	case ".set", ".module":
		s.NoReorder = s.NoReorder || arguments == "noreorder"
		s.WideFloats = s.WideFloats || arguments == "fp=64"
	case ".globl", ".global":
		s.noteIf(arguments == "_start", exportsStart, line)
	case ".word", ".word32", ".word64":
		address, _ := strconv.ParseInt(arguments, 0, 64)
		s.noteIf(address == 0x10000, terminal, line)
	}
}

func (s *Survey) instruction(in *syntax.Instruction, line int) {
	name := in.Mnemonic
	s.note(name, line)
	s.noteIf(s.File.Flags.HasArguments, givenArguments, line)
	if in.Syntax == syntax.MIPS {
		s.noteIf(strings.Contains(strings.ToLower(in.Text), "0xffff00") || name == "lui" && strings.HasSuffix(strings.ToLower(in.Text), "0xffff"), devicePage, line)
		s.noteIf(s.clues[devicePage] > 0 && s.clues["mfc0"] > 0, deviceInterrupts, s.clues["mfc0"])
		s.countRegisters(in)
		s.noteIf(strings.HasSuffix(name, ".s") || strings.HasSuffix(name, ".d") || strings.HasSuffix(name, "c1") || strings.HasPrefix(name, "cvt."), reals, line)
	} else {
		s.noteIf(name[0] == 'f' && !strings.HasPrefix(name, "fence"), reals, line)
		s.noteIf(strings.HasPrefix(name, "csr"), controlRegs, line)
		s.noteIf(strings.HasPrefix(name, "c."), compressed, line)
		s.noteIf(reachesLowData(in), lowData, line)
		s.noteIf(strings.Contains(in.Text, "LED_MATRIX_") || strings.Contains(in.Text, "D_PAD_") || strings.Contains(in.Text, "SWITCHES_"), ripesDevices, line)
		s.noteIf(len(in.Operands) == 2 && in.Operands[1].Kind == syntax.Memory && !strings.Contains(in.Text, "("), spacedAddress, line)
	}
	if last := len(in.Operands) - 1; last > 0 {
		value, _ := in.Operands[last].Value.Constant()
		s.noteIf(name == "lui" && value == 0x1000, bareData, line)
		s.noteIf(name == "lui" && (value == 0x1001 && in.Syntax == syntax.MIPS || value == 0x10010) || value>>16 == 0x1001, usualData, line)
	}
	s.trace(in, line)
	s.measure(in, line)
	s.follow(in, line)
}

func (s *Survey) countRegisters(in *syntax.Instruction) {
	if mips.IsTextbook(in) {
		s.lettered++
	} else if strings.Contains(in.Text, "$") {
		s.lettered--
	}
	for _, operand := range in.Operands {
		if operand.Sigil && grammar.Numbered(operand.Name, "") {
			s.numeric++
		} else if operand.Sigil && grammar.Numbered(operand.Name, "a", "s", "t", "v") {
			s.numeric--
		}
	}
}

func reachesLowData(in *syntax.Instruction) bool {
	if len(in.Operands) != 2 {
		return false
	}
	last := in.Operands[1]
	if last.Kind == syntax.Memory && last.Address.Base != nil {
		return isa.Words("gp x3").Has(last.Address.Base.Name) && in.Mnemonic[0] == 'l'
	}
	value, _ := last.Value.Constant()
	return in.Mnemonic == "lui" && value == 0x10000 || in.Mnemonic == "li" && value == 0x1000_0000
}

// conclude draws the clues that only the whole program gives.
func (s *Survey) conclude() {
	s.concludeCalls()
	s.concludeWidth()
	s.concludeCompiled()
	if s.File.Syntax == syntax.MIPS {
		// The books' simulators give main no stack, and nowhere to return to.
		isFunction := s.Entry() != "" && s.returns
		s.noteIf(s.lettered > 0 || s.Wide && s.made == 0 && !s.Has(compiled) && !isFunction, textbookMIPS, 1)
		if !s.Has(textbookMIPS+" .code") && !s.Wide {
			delete(s.clues, numberedInline) // MIPS32's syscall has a field that nothing reads
		}
		if !s.Has(textbookMIPS + " .code halt") {
			delete(s.clues, terminal)
		}
	}
	if !s.Has(".data") {
		delete(s.clues, lowData)
	}
	s.noteIf(s.Has(lowData) && !s.Has("la"), onlyLowData, s.clues[lowData])
}

// Entry returns the label at which the program starts, if it has one.
func (s *Survey) Entry() string {
	return program.EntryLabel(s.Defines)
}

// Defines reports whether the program has a label, which may be written as 1b or 1f.
func (s *Survey) Defines(label string) bool {
	number := strings.TrimRight(label, "bf")
	return s.labels[label] || s.labels[number] && grammar.Numbered(number, "")
}

// Compiled reports whether it is a compiler's output.
func (s *Survey) Compiled() bool { return s.Has(compiled) }

// Bare reports whether it is a snippet, with no sections, no entry point and no dialect named.
func (s *Survey) Bare() bool {
	return s.File.Flags.Dialect == "" && !s.File.Flags.Whole && s.Entry() == "" && !s.Has(".text .data .code .section .bss .rodata .rdata")
}

// ReachesBareData reports whether it builds the address at which SPIM's bare machine has .data, and not the usual one.
func (s *Survey) ReachesBareData() bool { return s.Has(bareData) && !s.Has(usualData) }

// Runnable is false for compiler output that has functions but no entry point.
func (s *Survey) Runnable() bool { return s.Entry() != "" || !s.Compiled() || s.made > 0 }
