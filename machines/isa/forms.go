package isa

import (
	"slices"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Forms is an instruction set's registers, and the forms that give syntax a meaning.
type Forms struct {
	Registers []Register // by Reg
	RegUnits  int        // how many register units there are
	Names     map[string]Reg
	Decoder
}

func (f *Forms) Touches(in *Instruction, match func(*Register) bool) bool {
	return slices.ContainsFunc(slices.Concat(in.Reads, in.Writes), func(access Access) bool { return match(&f.Registers[access.Reg]) })
}

// Decoder binds syntax to an instruction set's forms.
type Decoder interface {
	// Decode returns the machine instructions that in stands for: one, or a
	// pseudo-instruction's expansion. An error is a *syntax.SpanError.
	Decode(in *syntax.Instruction) ([]*Instruction, error)
	// FlowOf tells from the mnemonic alone whether an instruction may transfer control, so
	// that a listing's loops are found without decoding the rest of it.
	FlowOf(mnemonic string) Flow
}

// Reg is a register's index in its instruction set; 0 is none.
type Reg uint16

// RegUnit is the smallest piece of register state. Registers overlap where they share one.
type RegUnit uint16

// RegClass is a bank of registers, the grain at which register pressure is counted.
type RegClass uint8

const (
	SpecialRegs     RegClass = iota // control, segment and status registers
	GeneralRegs                     // on a GPU, the scalar registers
	FloatRegs                       // where apart from the vector registers
	VectorRegs                      //
	MaskRegs                        // predicates
	FlagRegs                        //
	AccumulatorRegs                 //
)

// Register describes one name for a set of register units.
type Register struct {
	Name     string // as people write it: eax, x0, a0, $t0
	Class    RegClass
	Bits     int
	Units    []RegUnit
	Whole    Reg   // the widest register that it is part of; itself if none
	Parts    []Reg // the registers inside it
	Within   []Reg // the registers that it is inside
	Constant bool  // reads as zero and drops writes, so carries no dependency
}
