package survey

import (
	"slices"
	"strconv"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// calls follows the constants that are loaded before each system call.
//
// Venus takes a call's number in a0, and all the others in a7 or $v0. One program uses one of
// them, so a single call with a constant in a7 from its own block settles it.
type calls struct {
	made           int
	numbered       []call // those whose block loads a7 or $v0 with a constant
	inA0           []call // those whose block loads a0 with one
	hoisted        []call // every constant that a7 is loaded with
	setsA1, setsA7 bool
	readsA7        bool         // an instruction does, so it may be an ordinary register
	a7, a0         *syntax.Expr // as they are now
}

type call struct {
	number int64
	line   int
}

func (c *calls) endBlock() { c.a7, c.a0 = nil, nil }

func (s *Survey) follow(in *syntax.Instruction, line int) {
	add := func(list *[]call, e *syntax.Expr) {
		if e != nil {
			number, _ := e.Constant() // 0 if it is a name
			*list = append(*list, call{number, line})
		}
	}
	writesFirst := !isBranch(in.Mnemonic) && !isa.Words("sb sh sw sd").Has(in.Mnemonic)
	for i := range in.Operands {
		operand := &in.Operands[i]
		if operand.Kind == syntax.Memory && operand.Address.Base != nil {
			operand = operand.Address.Base
		}
		s.readsA7 = s.readsA7 || (i > 0 || !writesFirst) && (operand.Name == "a7" || operand.Name == "x17")
	}
	switch name, operands := in.Mnemonic, in.Operands; {
	case name == "ecall" || name == "syscall" || name == "trap":
		s.made++
		s.noteIf(len(operands) > 0, numberedInline, line)
		add(&s.numbered, s.a7)
		add(&s.inA0, s.a0)
	case isBranch(name):
		s.endBlock()
	case len(operands) > 0 && writesFirst:
		switch to := operands[0].Name; {
		case to == "a7" || to == "x17" || in.Syntax == syntax.MIPS && (to == "v0" || to == "2"):
			s.a7, s.setsA7 = loadedConstant(in), true
			add(&s.hoisted, s.a7)
		case to == "a0" || to == "x10":
			s.a0 = loadedConstant(in)
		case to == "a1" || to == "x11":
			s.setsA1 = true
		}
	}
}

// loadedConstant returns the value of li, or of its spelling with the zero register; else nil.
func loadedConstant(in *syntax.Instruction) *syntax.Expr {
	operands := in.Operands
	if in.Mnemonic == "li" && len(operands) == 2 ||
		len(operands) == 3 && isa.Words("addi addiu ori").Has(in.Mnemonic) && isa.Words("zero x0 0").Has(operands[1].Name) {
		return operands[len(operands)-1].Value
	}
	return nil
}

// venusNumbers has 0 for a number that is given by name.
const venusNumbers isa.Words = "0 1 4 5 9 10 11 13 14 15 16 17 18 19 20 34 972"

func (s *Survey) concludeCalls() {
	const firstLinuxCall = 4000
	numbers := s.numbered
	if s.File.Syntax == syntax.RISCV && s.made > 0 && len(numbers) == 0 {
		numbers = s.concludeRegister()
	}
	for _, c := range numbers {
		s.note("call:"+strconv.FormatInt(c.number, 10), c.line)
		s.noteIf(s.File.Syntax == syntax.MIPS && c.number > firstLinuxCall, linuxCalls, c.line)
	}
	s.noteIf(s.File.Syntax == syntax.RISCV && s.made > 0 && s.setsA7 && !s.Has(numberedInA0), numberedInA7, 1)
	s.noteIf(s.Has("call:2") && !s.Has(reals), realInA0, s.clues["call:2"])
}

// concludeRegister is for a program that loads a7 beside none of its calls. It returns the
// numbers that a7 may hold, unless they are in a0.
func (s *Survey) concludeRegister() []call {
	if len(s.inA0) == 0 {
		return s.hoisted
	}
	fitsVenus, exits := true, false
	for _, c := range s.inA0 {
		fitsVenus = fitsVenus && venusNumbers.Has(strconv.FormatInt(c.number, 10))
		exits = exits || c.number == 10 || c.number == 17
	}
	// What is put in a7 and never read can only be for the calls, unless it is no call's number.
	numbersA7 := slices.ContainsFunc(s.hoisted, call.mayBeInA7) || len(s.hoisted) == 0 && !s.readsA7
	switch line := s.inA0[0].line; {
	case !s.setsA7, s.Has(".import"), fitsVenus && exits && !numbersA7:
		s.note(numberedInA0, line)
		return nil
	case fitsVenus && exits && s.setsA1 && s.readsA7:
		s.note(numberedInA0, line)
		s.note(mayBeInA0, line)
		return nil
	case fitsVenus:
		s.note(mayBeInA0, line)
	}
	return s.hoisted
}

// mayBeInA7 reports whether a number is in the ranges that RARS, Ripes and Linux programs use.
func (c call) mayBeInA7() bool {
	return c.number >= 0 && c.number <= 17 || c.number >= 30 && c.number <= 94 || c.number == 214 || c.number == 1024
}
