package llvm

import "github.com/pipescope/pipescope/machines/internal/table"

// Target is LLVM's description of an instruction set, in LLVM's own numbering.
type Target struct {
	Version   string
	Registers []Register
	Classes   []Class
	Opcodes   []Opcode
	Models    []Model
}

// Register is a register, a part of one that has no name in assembly, or a tuple.
type Register struct {
	Name  string
	Parts []int // every sub-register, each before its own parts
}

// Class is the registers that an operand may be.
type Class struct {
	Name    string
	Members []int
}

// Opcode is an MCInstrDesc.
type Opcode struct {
	Number                     int
	Name                       string
	Operands                   []Operand
	Defs                       int // the first operands are written, and the rest read
	ImplicitDefs, ImplicitUses []int
	Flags                      Flag
	Variant                    bool // some model's figures depend on its operands
}

// Operand is an MCOperandInfo.
type Operand [3]int

// Class indexes Target.Classes, or is negative if the operand is no register.
func (o Operand) Class() int { return o[0] }

// Type is an MCOI::OperandType, or a target's own.
func (o Operand) Type() int { return o[1] }

// TiedTo is the operand that must be the same register, or is negative.
func (o Operand) TiedTo() int { return o[2] }

// Values of Operand.Type.
const (
	MemoryOperand = 3
	LabelOperand  = 4
)

// Flag is a set of MCID::Flag.
type Flag uint64

const (
	Pseudo      Flag = 1 << 3
	Return      Flag = 1 << 5
	Call        Flag = 1 << 7
	Barrier     Flag = 1 << 8
	Branch      Flag = 1 << 10
	Indirect    Flag = 1 << 11
	MayLoad     Flag = 1 << 19
	MayStore    Flag = 1 << 20
	MayRaise    Flag = 1 << 21 // a floating-point exception
	SideEffects Flag = 1 << 24
)

// Has reports whether the opcode has any of the flags.
func (o *Opcode) Has(flags Flag) bool { return o.Flags&flags != 0 }

// Model is a scheduling model and the CPUs that use it.
type Model struct {
	table.Model
	Names []string
	Files []RegisterFile
}

// RegisterFile is a pool of physical registers, with the classes that it holds.
type RegisterFile struct {
	table.RegisterFile
	Held []struct {
		Class, Cost    int
		EliminateMoves bool
	}
}

// RISCVExtensions are those that the tables cover, but for Zcb and Zcmop, which only compress.
const RISCVExtensions = "+m,+a,+f,+d,+q,+c,+v,+h,+zicsr,+zifencei,+zicond,+zicbom,+zicbop,+zicboz,+zihintpause,+zihintntl," +
	"+zimop,+zawrs,+zacas,+zabha,+zalasr,+zba,+zbb,+zbc,+zbs,+zbkb,+zbkx,+zkn,+zks,+zfa,+zfh,+zfbfmin,+zvfh,+zvfbfwma," +
	"+zvbb,+zvbc,+zvkg,+zvkned,+zvknhb,+zvksed,+zvksh,+svinval"
