package table

import "github.com/pipescope/pipescope/machines/isa"

// Register is a register, with what decoding must know of it.
type Register struct {
	isa.Register
	Aliases []string
	Shape   string // how it appears in a shape: r32, xmm; empty if it is never an operand
	Group   Group
	Prefix  int // bytes of x86 REX prefix that naming it takes
}

// Group sorts registers of one shape by how they change an instruction's encoding or cost, as
// the accumulator does on x86. Groups above Ordinary are each instruction set's own.
type Group uint8

const (
	Absent Group = iota // an address's missing base or index
	Ordinary
)

func (r *Register) code(c *codec) {
	text(c, &r.Name, &r.Shape)
	texts(c, &r.Aliases)
	number(c, (*uint8)(&r.Class), (*uint8)(&r.Group))
	number(c, &r.Prefix, &r.Bits)
	number(c, &r.Whole)
	numbers(c, &r.Parts)
	numbers(c, &r.Within)
	numbers(c, &r.Units)
	flags(c, &r.Constant)
}

// Link leads to a Form, or if negative to the Node numbered by its complement.
type Link int

// Node is a step of a decision tree.
type Node struct {
	Test    Test
	Yes, No Link
}

// Test is a question about one slot: a register or number among an instruction's operands.
type Test struct {
	Question Question
	Slot     int
	Argument int64
}

// Question is what a Test asks.
type Question uint8

const (
	InGroup  Question = iota // the register is in Group Argument
	SameAs                   // the register is the one in slot Argument
	Symbolic                 // the number is not known until link time
	OneChunk                 // the number (complemented, if Argument is 1) lies in one aligned 16-bit chunk
	Aligned                  // the number is a multiple of Argument
	AtMost                   // the number is known, and no more than Argument
)

func (n *Node) code(c *codec) {
	number(c, &n.Test.Question)
	number(c, &n.Test.Slot)
	number(c, &n.Test.Argument)
	number(c, &n.Yes, &n.No)
}

// Form is one machine instruction, as one shape of operands spells it.
type Form struct {
	Opcode   int // in Texts
	Binding  int
	Timing   int
	Kind     isa.Kind
	Flow     isa.Flow
	Traits   isa.Traits
	Size     int // bytes, less what Encoding says that the operands add
	Encoding Encoding
	Bytes    int // of memory that it accesses; 0 if not known

	ModelTraits       isa.Traits // the Traits that LLVM gives it
	Rounding, Accrues isa.Reg
	Pushes            int // onto the x87 stack; negative for pops
}

// Encoding says how an instruction's length depends on its operands.
type Encoding uint8

const (
	Fixed    Encoding = iota
	Legacy            // x86: an address, and a REX prefix if any register needs it
	Prefixed          // x86: an address; its REX, VEX or XOP prefix reaches every register
	ShortVEX          // x86: an address, and the longer VEX prefix if its registers need that
	EVEX              // x86: an address, whose short displacement counts in units of Bytes
)

func (f *Form) code(c *codec) {
	number(c, &f.Opcode, &f.Binding, &f.Timing, &f.Size, &f.Bytes, &f.Pushes)
	number(c, &f.Rounding, &f.Accrues)
	number(c, (*uint8)(&f.Kind), (*uint8)(&f.Flow), (*uint8)(&f.Encoding))
	number(c, &f.Traits, &f.ModelTraits)
}

// Binding is what a form does with its slots, and what it demands of them.
type Binding struct {
	Reads, Writes []Access
	Memory        []Memory
	Checks        []Check
	Limits        []Limit
}

// Implicit is the Slot of something that is not written in the text.
const Implicit = -1

// Access is a read or write of a register.
type Access struct {
	Slot    int
	Reg     isa.Reg // if Implicit; else how far past the slot's register it is, in a group
	Bits    int     // if not 0, it is the part of this width of the same whole register
	Operand uint8   // from 1, its place among the reads or writes of a Cost; 0 if it has none
	Only    uint8   // if not 0, a bit for each of the register's units that it touches
	Address bool
	Widens  bool // it replaces the whole register
	Clears  bool // and llvm-mca knows that

	Unawaited bool // it is real, but cores do not wait for it
	Phantom   bool // LLVM lists it, but it does not happen
}

type Memory struct {
	Slot         int     // the first of an address's slots
	Base         isa.Reg // if Implicit
	Displacement int64   // if Implicit
	Bytes        int     // if Implicit
	Load, Store  bool
}

// Check restricts the register in a slot.
type Check struct {
	Slot   int
	Set    int // in Texts: the whole registers allowed
	SameAs int // a slot that must name the same register; itself if none
}

// Limit restricts the number in a slot.
type Limit struct {
	Slot     int
	Min, Max int64
}

func (a *Access) code(c *codec) {
	number(c, &a.Slot, &a.Bits)
	number(c, &a.Reg)
	number(c, &a.Operand, &a.Only)
	flags(c, &a.Address, &a.Widens, &a.Clears, &a.Unawaited, &a.Phantom)
}

func (b *Binding) code(c *codec) {
	slice(c, &b.Reads, (*Access).code)
	slice(c, &b.Writes, (*Access).code)
	slice(c, &b.Memory, func(m *Memory, c *codec) {
		number(c, &m.Slot, &m.Bytes)
		number(c, &m.Base)
		number(c, &m.Displacement)
		flags(c, &m.Load, &m.Store)
	})
	slice(c, &b.Checks, func(k *Check, c *codec) { number(c, &k.Slot, &k.Set, &k.SameAs) })
	slice(c, &b.Limits, func(l *Limit, c *codec) {
		number(c, &l.Slot)
		number(c, &l.Min, &l.Max)
	})
}
