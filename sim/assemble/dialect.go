package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Dialect is what one assembler and its simulator or system take for granted.
type Dialect struct {
	Key        string // what --dialect calls it; GNU has a row for each instruction set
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
	venusConvention = Convention{Number: 10, First: 11, Result: 10, FirstFloat: FloatRegs + 10, FloatValue: FloatRegs + 10, Link: 1, SP: 2, GP: 3}
	eduConvention   = Convention{Number: 2, First: 14, Result: 1, FirstFloat: FloatRegs + 12, FloatValue: FloatRegs, Link: 31, SP: 29, GP: 28}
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

// dialects returns every row, afresh.
func dialects() []Dialect {
	return []Dialect{
		{
			Key: "rars", Name: "RARS", Arch: riscv.Arch, Calls: RARSCalls, Convention: riscvConvention,
			HowToExit: "to end the program, write li a7, 10 and ecall",
			text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000,
			alignsData: true, ReadsLines: true,
		},
		{
			Key: "ripes", Name: "Ripes", Arch: riscv.Arch, Calls: RipesCalls, Convention: riscvConvention,
			HowToExit: "to end the program, write li a7, 10 and ecall",
			static:    0x1000_0000, Data: 0x1000_0000, slack: 4 << 20, SP: 0x7fff_fff0, GP: 0x1000_0000,
			Sparse: true, Unaligned: true, ReadsLines: true,
		},
		{
			Key: "venus", Name: "Venus", Arch: riscv.Arch, Calls: VenusCalls, Convention: venusConvention,
			HowToExit: "to end the program, write li a0, 10 and ecall",
			static:    0x1000_0000, Data: 0x1000_0000, heap: 0x1000_8000, slack: 4 << 20, SP: 0x7fff_fff0, GP: 0x1000_0000,
			Unaligned: true, ReadsLines: true,
		},
		{
			Key: "gnu", Name: "GNU", Arch: riscv.Arch, Calls: RARSCalls, Convention: riscvConvention,
			HowToExit: "to end the program, write li a7, 93 and ecall",
			text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, SP: 0x7fff_f000, GP: 0x1000_8000,
			GNU: true, Unaligned: true, ReadsLines: true,
		},
		{
			Key: "spim", Name: "SPIM", Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
			HowToExit: "to end the program, write li $v0, 10 and syscall",
			text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000,
			alignsData: true,
		},
		{
			Key: "mars", Name: "MARS", Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
			HowToExit: "to end the program, write li $v0, 10 and syscall",
			text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000,
			alignsData: true, ReadsLines: true,
		},
		// These two keep code and data in separate memories, both from address 0.
		{
			Key: "winmips64", Name: "WinMIPS64", Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
			HowToExit:  "to end the program, write halt",
			slack:      1 << 20,
			alignsData: true, Textbook: true, hasTerminal: true,
		},
		{
			Key: "edumips64", Name: "EduMIPS64", Arch: mips.Arch, Calls: EduMIPS64Calls, Convention: eduConvention,
			HowToExit:  "to end the program, write halt",
			slack:      1 << 20,
			alignsData: true, Textbook: true,
		},
		{
			Key: "gnu", Name: "GNU", Arch: mips.Arch, Calls: LinuxMIPSCalls, Convention: mipsConvention,
			HowToExit: "to end the program, write li $v0, 10 and syscall",
			text:      0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, SP: 0x7fff_f000, GP: 0x1000_8000,
			alignsData: true, GNU: true, ReadsLines: true,
		},
	}
}

// DialectOf returns the row that has a key and a syntax, or nil.
func DialectOf(key string, notation syntax.Syntax) *Dialect {
	for _, d := range dialects() {
		if d.Key == key && slices.Contains(d.Arch.Syntaxes, notation) {
			return &d
		}
	}
	return nil
}

// DialectKeys lists what --dialect takes.
func DialectKeys() (keys []string) {
	for _, d := range dialects() {
		if !slices.Contains(keys, d.Key) {
			keys = append(keys, d.Key)
		}
	}
	return keys
}

// DialectSyntaxes returns the syntaxes of the rows that have a key.
func DialectSyntaxes(key string) (syntaxes []syntax.Syntax, err error) {
	for _, d := range dialects() {
		if d.Key == key {
			syntaxes = append(syntaxes, d.Arch.Syntaxes...)
		}
	}
	if syntaxes == nil {
		err = fmt.Errorf("there is no dialect %q; choose from %s", key, strings.Join(DialectKeys(), ", "))
	}
	return syntaxes, err
}
