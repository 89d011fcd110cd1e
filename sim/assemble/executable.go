package assemble

import (
	"encoding/binary"
	"image"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Limits on a program's memory. Each is far above real use, and is refused by name.
const (
	MaxMemory = 256 << 20 // bytes of pages written, and of a section
	MaxStack  = 8 << 20
)

// PageBytes is the grain of the memory map.
const PageBytes = 1 << 12

// Stack is where every dialect has its stack.
var Stack = Span{1<<31 - MaxStack, 1 << 31}

// Executable is an assembled and linked program. It is immutable.
type Executable struct {
	File    *syntax.File
	Dialect *Dialect
	Rivals  []*Dialect // the others that the source fits as well
	Notes   []string   // what was assumed

	Instructions []Instruction // by slot
	Code         []Datum       // what the text holds, in pieces; the rest of it is zero
	Data         []Datum       // to be stored in order; all other memory is zero
	Labels       []Label       // of data
	CodeLabels   []Label
	Initial      []Setting   // from Options.Init
	LEDs         image.Point // the size of Ripes' LED matrix, if the program names it
	Entry        int32
	EntryAddress uint64
	EntersMain   bool // the entry is a C function, not the start of a process

	Text, Static     Span
	TextEnd, DataEnd uint64 // the addresses after their last bytes
	Heap             uint64 // where it starts
	AddressMask      uint64
	WordBytes        uint8

	DelaySlot  bool // asked for, or demanded by the source
	Bare       bool // a snippet: all memory is there, at any alignment
	Compiled   bool // it keeps to the calling convention, and main's result is the exit status
	Terminal   bool // a store may be a command that prints, or changes other memory
	Pairs      bool // a double takes two registers
	BigEndian  bool
	WidthShown bool // the source or a flag decides WordBytes
	DataInText bool // which may be instructions written as numbers, or room for more

	// OffBoundary is the first datum that would be misaligned without padding, or nil.
	OffBoundary *syntax.Statement

	StringsInText map[uint64]bool // by address; these are never meant for instructions

	slots       []int32          // by grain of text: the first instruction from there on
	halves      bool             // instructions may be compressed
	kernelSlots map[uint64]int32 // by address
}

// Instruction is a machine instruction, and where it came from.
type Instruction struct {
	Operands
	Syntax    *syntax.Instruction
	Form      *isa.Instruction // if expanding it also decoded it
	Code      encoding.Code    // it has only a size if there is no such machine instruction, as in the books
	Address   uint64
	Statement int
	BuiltIn   string // the function that it is part of
	parts     int    // of the pseudo-instruction that it is one of
}

// Operands is what decoding an instruction would give. Registers and numbers are in written
// order, and any that it lacks is zero.
type Operands struct {
	Imm, Extra   uint64 // its numbers; a jump's Extra is its return address
	Next, Target int32  // slots; the target is Finished if it is not known until run time
	Sources      [4]Reg
	Results      [3]Reg
	Pairs        uint8 // bit i: source i is a double in two registers; PairedResult too
	Rounding     uint8 // as RISC-V numbers the modes
	Direct       bool  // it names its target
	Delayed      bool  // it has a delay slot
}

const (
	Finished        int32 = -1 // the slot at which a program ends
	PairedResult          = 1 << 4
	DynamicRounding       = 7 // defers to fcsr
)

// Reg numbers the registers of both instruction sets as MIPS's register units are numbered.
type Reg uint8

const (
	ZeroReg   Reg = 0
	FloatRegs Reg = 32
	HiReg     Reg = 64
)

// Datum is Count copies of some bytes.
type Datum struct {
	Address, Count uint64
	Bytes          string
}

// Label is a name for an address.
type Label struct {
	Name    string
	Address uint64
	End     uint64 // of its section, or of its object if an executable says
}

// Span is the addresses From <= a < To.
type Span struct{ From, To uint64 }

func (s Span) Holds(address uint64) bool { return s.From <= address && address < s.To }

// DataWord is the size of the dialect's .word.
func (x *Executable) DataWord() uint8 {
	if x.Dialect.Textbook {
		return 8
	}
	return 4
}

// Narrow returns a value as a register holds it.
func (x *Executable) Narrow(value uint64) uint64 {
	unused := 64 - 8*x.WordBytes
	return uint64(int64(value<<unused) >> unused)
}

// InMemory returns the low bytes of a value, in the order that they are stored.
func (x *Executable) InMemory(value uint64, size int) string {
	if x.BigEndian {
		return string(binary.BigEndian.AppendUint64(nil, value)[8-size:])
	}
	return string(binary.LittleEndian.AppendUint64(nil, value)[:size])
}

// ConventionOf returns how a system call or a built-in function gets its arguments. A function
// keeps to C's convention, whatever the dialect's system calls use.
func (x *Executable) ConventionOf(call *Instruction) *Convention {
	switch {
	case call.BuiltIn == "":
		return &x.Dialect.Convention
	case x.Dialect.Arch == mips.Arch:
		return &mipsConvention
	}
	return &riscvConvention
}

// ErrorIn places an error in a statement of the source.
func (x *Executable) ErrorIn(statement int, err error) error {
	s := &x.File.Statements[statement]
	placed := x.File.ErrorAt(s.Line, s.Column, err)
	if s.Expanded {
		placed.Column = s.Column
	}
	return placed
}

// SlotAt returns the instruction at an address. The end of the text is Finished, and so is 0
// for a snippet, whose return address is zeroed like the rest.
func (x *Executable) SlotAt(address uint64) (slot int32, ok bool) {
	index := (address - x.Text.From) / x.grain()
	if address%x.grain() != 0 || index >= uint64(len(x.slots)) || x.slots[index] == midway {
		if slot, ok := x.kernelSlots[address]; ok {
			return slot, true
		}
		return Finished, x.Bare && address == 0
	}
	return x.slots[index], true
}

// midway stands in slots for the second half of an instruction.
const midway = -2

// grain is what every instruction's address is a multiple of.
func (x *Executable) grain() uint64 {
	if x.halves {
		return 2
	}
	return 4
}
