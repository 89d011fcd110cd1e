package assemble

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
)

// Dialect is what one assembler and its simulator or system take for granted.
type Dialect struct {
	Name       string
	Arch       *isa.Arch
	Convention Convention
	Calls      Calls
	HowToExit  string

	// The memory map. Unless it is sparse, data is valid from static to slack bytes beyond it, or
	// to the end of the heap.
	text, static, Data, heap, slack uint64
	SP, GP                          uint64
	Sparse                          bool // every address is valid
	Unaligned                       bool // an access may be misaligned

	alignsData  bool // .word aligns itself, and takes its label along
	Textbook    bool // a word is 64 bits, each datum starts on one, and labels have no case
	GNU         bool // pseudo-instructions and conversions work as on a real system
	ReadsLines  bool // reading a character takes a whole line
	hasTerminal bool // WinMIPS64's, in memory
}

// Convention is how a system call or a built-in function gets its arguments.
type Convention struct {
	Number                 Reg // of a system call
	First, Result          Reg // the rest of the arguments follow the first
	FirstFloat, FloatValue Reg
	Link, SP, GP           Reg
}

var (
	riscvConvention = Convention{Number: 17, First: 10, Result: 10, FirstFloat: FloatRegs + 10, FloatValue: FloatRegs + 10, Link: 1, SP: 2, GP: 3}
	mipsConvention  = Convention{Number: 2, First: 4, Result: 2, FirstFloat: FloatRegs + 12, FloatValue: FloatRegs, Link: 31, SP: 29, GP: 28}
)

// Calls names a set of system calls.
type Calls uint8

const (
	RARSCalls Calls = iota
	RipesCalls
	VenusCalls
	MARSCalls
	LinuxMIPSCalls
	EduMIPS64Calls
)

func rars() *Dialect {
	return &Dialect{
		Name: "RARS", Arch: riscv.Arch, Calls: RARSCalls, Convention: riscvConvention,
		HowToExit: "to end the program, write li a7, 10 and ecall",
		text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20,
		SP: 0x7fff_effc, GP: 0x1000_8000, alignsData: true, ReadsLines: true,
	}
}

func ripes() *Dialect {
	d := rars()
	d.Name, d.Calls = "Ripes", RipesCalls
	d.text, d.Data, d.heap, d.SP, d.GP = 0, 0x1000_0000, 0, 0x7fff_fff0, 0x1000_0000
	d.Sparse, d.Unaligned, d.alignsData = true, true, false
	return d
}

func venus() *Dialect {
	d := ripes()
	d.Name, d.Calls, d.HowToExit = "Venus", VenusCalls, "to end the program, write li a0, 10 and ecall"
	d.Convention.Number, d.Convention.First = 10, 11
	d.heap, d.Sparse = 0x1000_8000, false
	return d
}

func gnuRISCV() *Dialect {
	d := rars()
	d.Name, d.HowToExit = "GNU", "to end the program, write li a7, 93 and ecall"
	d.heap, d.slack, d.SP = 0, 0, 0x7fff_f000
	d.GNU, d.Unaligned, d.alignsData = true, true, false
	return d
}

func mars() *Dialect {
	d := rars()
	d.Name, d.Arch, d.Calls, d.HowToExit = "MARS", mips.Arch, MARSCalls, "to end the program, write li $v0, 10 and syscall"
	d.Convention = mipsConvention
	return d
}

// spim also stands for MARS programs that use nothing that SPIM lacks.
func spim() *Dialect {
	d := mars()
	d.Name, d.ReadsLines = "SPIM or MARS", false
	return d
}

func gnuMIPS() *Dialect {
	d := mars()
	d.Name, d.Calls = "GNU", LinuxMIPSCalls
	d.heap, d.slack, d.SP, d.GNU = 0, 0, 0x7fff_f000, true
	return d
}

// winMIPS64 keeps code and data in separate memories, both from address 0.
func winMIPS64() *Dialect {
	return &Dialect{
		Name: "WinMIPS64", Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
		HowToExit: "to end the program, write halt", slack: 1 << 20, alignsData: true, Textbook: true, hasTerminal: true,
	}
}

func eduMIPS64() *Dialect {
	d := winMIPS64()
	d.Name, d.Calls, d.hasTerminal = "EduMIPS64", EduMIPS64Calls, false
	d.Convention.First, d.Convention.Result = 14, 1
	return d
}
