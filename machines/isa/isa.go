// Package isa holds each instruction set's registers and forms.
package isa

import "github.com/pipescope/pipescope/parse/syntax"

// Arch names an instruction set.
type Arch string

const (
	X86     Arch = "x86-64"
	AArch64 Arch = "aarch64"
	RISCV   Arch = "riscv"
	MIPS    Arch = "mips"
	AMDGPU  Arch = "amdgpu"
)

// ArchOf returns the instruction set that a syntax spells.
func ArchOf(notation syntax.Syntax) Arch {
	return [...]Arch{syntax.ATT: X86, syntax.Intel: X86, syntax.AArch64: AArch64, syntax.RISCV: RISCV, syntax.MIPS: MIPS, syntax.AMDGPU: AMDGPU}[notation]
}

// ISA is an instruction set: its registers, and the forms that give syntax a meaning.
// It is immutable, and safe for concurrent use.
type ISA struct {
	Arch      Arch
	Registers []Register // by Reg
	RegUnits  int        // how many register units there are
	Names     map[string]Reg
	Decoder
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

// LoadISA returns an instruction set, reading its tables on first use.
func LoadISA(arch Arch) *ISA { return instructionSets[arch]() }

var instructionSets = map[Arch]func() *ISA{
	X86:     x86ISA,
	AArch64: aarch64ISA,
	RISCV:   riscvISA,
	MIPS:    mipsISA,
	AMDGPU:  amdgpuISA,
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
