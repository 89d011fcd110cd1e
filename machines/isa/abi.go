package isa

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// RegList is registers by name and by range: "sp a0-7".
type RegList string

// Named looks up a list of registers.
func (f *Forms) Named(list RegList) (regs []Reg) {
	for word := range strings.FieldsSeq(string(list)) {
		first, last, isRange := strings.Cut(word, "-")
		if !isRange {
			regs = append(regs, f.Names[word])
			continue
		}
		prefix := strings.TrimRight(first, "0123456789")
		for n := NumberAfter(first, prefix); n <= NumberAfter(last, ""); n++ {
			regs = append(regs, f.Names[prefix+strconv.Itoa(n)])
		}
	}
	return regs
}

// ABI spells a Convention: that of System V, with the system calls of Linux and of the teaching
// simulators.
type ABI struct {
	Calls, WindowsCalls            Calls // the second is empty if they are the same
	Extras, Fixed                  RegList
	Stack, Frame, Link             RegList
	ProgramCounter                 string // its name in an address
	SystemCall                     string // the mnemonic
	SystemArguments, SystemResults RegList
	Exits                          []Exit // the first that a file shows signs of applies
	General, Float, Vector, Mask   RegList
	Extended                       int // of the general and the vector bank
}

// Calls is the part of an ABI that depends on the operating system.
type Calls struct{ Arguments, Results, Preserved RegList }

// Exit is how a system call is chosen, and which choices end the program.
type Exit struct {
	Register RegList
	Numbers  []int64
	Signs    Words // a program that exits in this way has one in some instruction; "" if there need be none
}

// Convention is how a platform's functions and system calls use the registers.
type Convention struct {
	Arguments, Results []Reg // each class in the order used
	// Extras may also carry something into a call, though seldom into the caller.
	Extras []Reg
	// Preserved registers come back from a call unchanged; it may overwrite all others.
	Preserved []Reg
	// Fixed registers are preserved too, but have one job throughout a program, and are set
	// before it starts.
	Fixed []Reg
	// Link holds the return address on entry; 0 where that is on the stack.
	Stack, Link, ProgramCounter Reg
	// Frame is the preserved register that a function may point at its frame.
	Frame Reg

	SystemArguments, SystemResults []Reg
	Banks                          []Bank
}

// Bank is the registers of one class that a compiler allocates.
type Bank struct {
	Class     RegClass
	Registers []Reg
	// Extended is how many there are on processors with an extension that adds more; else 0.
	Extended int
}

// Convention returns the calling convention. An instruction set with none gives the zero value.
func (isa *ISA) Convention(windows bool) Convention {
	calls := isa.Calls
	if windows && isa.WindowsCalls != (Calls{}) {
		calls = isa.WindowsCalls
	}
	c := Convention{
		Arguments: isa.Named(calls.Arguments), Extras: isa.Named(isa.Extras), Results: isa.Named(calls.Results), Preserved: isa.Named(calls.Preserved), Fixed: isa.Named(isa.Fixed),
		Stack: isa.Names[string(isa.Stack)], Frame: isa.Names[string(isa.Frame)], Link: isa.Names[string(isa.Link)], ProgramCounter: isa.Names[isa.ProgramCounter],
		SystemArguments: isa.Named(isa.SystemArguments), SystemResults: isa.Named(isa.SystemResults),
	}
	for _, bank := range []Bank{
		{GeneralRegs, isa.Named(isa.General), isa.Extended}, {FloatRegs, isa.Named(isa.Float), 0},
		{VectorRegs, isa.Named(isa.Vector), isa.Extended}, {MaskRegs, isa.Named(isa.Mask), 0},
	} {
		if bank.Registers != nil {
			c.Banks = append(c.Banks, bank)
		}
	}
	return c
}

func (a *ABI) IsSystemCall(mnemonic string) bool { return mnemonic != "" && mnemonic == a.SystemCall }

// ExitOf returns the way in which a file's program would end itself.
func (a *ABI) ExitOf(file *syntax.File) Exit {
	for _, exit := range a.Exits {
		if exit.Signs == "" || slices.ContainsFunc(file.Statements, func(s syntax.Statement) bool {
			return s.Kind == syntax.Operation && exit.Signs.any(func(sign string) bool { return strings.Contains(strings.ToLower(s.Text), sign) })
		}) {
			return exit
		}
	}
	return Exit{}
}

// SelectsExit looks at an instruction before a system call. It reports whether that chooses
// the call, and if so whether it chooses one that ends the program.
func (isa *ISA) SelectsExit(in *Instruction, exit Exit) (selects, exits bool) {
	number := isa.Registers[isa.Names[string(exit.Register)]].Units[0]
	selects = slices.ContainsFunc(in.Writes, func(write Access) bool { return slices.Contains(write.Units, number) })
	sums := isa.Sums(in)
	return selects, selects && len(sums) == 1 && sums[0].Terms == nil && sums[0].Symbol == "" && slices.Contains(exit.Numbers, sums[0].Constant)
}
