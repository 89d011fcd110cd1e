package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble/survey"
	"github.com/pipescope/pipescope/sim/program"
)

// Dialect is what one assembler and its simulator or system take for granted.
type Dialect struct {
	survey.Profile
	Arch       *isa.Arch
	Convention Convention
	Calls      Calls
	HowToExit  string

	MemoryMap
	Sparse    bool // every address is valid
	Unaligned bool // an access may be misaligned

	alignsData   bool // .word aligns itself, and takes its label along
	Textbook     bool // a word is 64 bits, each datum starts on one, and labels have no case
	GNU          bool // pseudo-instructions and conversions work as on a real system
	ReadsLines   bool // reading a character takes a whole line
	NamesProgram bool // the program's name comes before its arguments
	Prints32     bool // the calls that print an integer take its low 32 bits
	hasTerminal  bool // WinMIPS64's, in memory

	KeyboardLine, DisplayLine uint8 // on which of MIPS's eight lines they interrupt

	Variants        isa.Words // of instructions, as sim/execute's table of meanings names them
	TrapsDivision   bool      // by zero
	unsignedOffsets bool      // a load's or store's may be up to 65535
}

// MemoryMap is where a program lies. Unless it is sparse, data is valid from static to slack bytes beyond
// it, or to the end of the heap.
type MemoryMap struct {
	text, static, Data, heap, slack uint64
	SP, GP                          uint64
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
	SPIMCalls
	LinuxMIPSCalls
	EduMIPS64Calls
)

// Clues that several rows share.
const (
	spimCalls = "call:1 call:2 call:3 call:4 call:5 call:6 call:7 call:8 call:9 call:10 call:11 call:12"
	javaCalls = "call:30 call:31 call:32 call:33 call:34 call:35 call:36 call:40 call:41 call:42 call:43 call:44 " +
		"call:50 call:51 call:52 call:53 call:54 call:55 call:56 call:58 call:59"
	gnuDirectives = ".section .attribute .ascii .asciz .space .skip .zero .fill .dword .quad .short .long .2byte .4byte .8byte .float .double " +
		".equ .equiv .set .bss .comm .extern .global .balign .p2align .macro .endm .rept .include assignments numbered-labels"
	textbookMarks = "textbook halt " + syntax.TextbookDirectives
)

// dialects returns every row, afresh. Of those that fit a program equally, the first is taken.
func dialects() []Dialect {
	return []Dialect{
		{
			Profile: survey.Profile{
				Key: "rars", Name: "RARS",
				Marks: "a7-calls .end_macro .eqv",
				Takes: ".ascii .asciz .space .dword .float .double .extern .global .macro .include reals csr uret ebreak unicode-escapes long-negatives usual-data " +
					"call:17 call:57 call:62 call:63 call:64 call:93 call:1024 call:60 " + spimCalls + " " + javaCalls,
				UnicodeEscapes: true, Literals32: true,
			},
			Arch: riscv.Arch, Calls: RARSCalls, Convention: riscvConvention,
			HowToExit:  "to end the program, write li a7, 10 and ecall",
			MemoryMap:  MemoryMap{text: 0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000},
			alignsData: true, ReadsLines: true, Prints32: true,
		},
		{
			Profile: survey.Profile{
				Key: "ripes", Name: "Ripes",
				Marks: "a7-calls led-symbols",
				Takes: ".asciz .zero .dword .short .long .2byte .4byte .equ .bss .global numbered-labels compressed spaced-address bit-patterns long-negatives " +
					"call:1 call:2 call:4 call:10 call:11 call:17 call:30 call:31 call:34 call:35 call:36 call:57 call:62 call:63 call:64 call:80 call:93 call:214 call:1024",
				Leans: "real-in-a0 only-low-data", Own: "call:2 call:31 call:34 call:35 low-data",
				Decimal: true, AlignsBytes: true, Literals32: true, BitPatterns: true,
			},
			Arch: riscv.Arch, Calls: RipesCalls, Convention: riscvConvention,
			HowToExit: "to end the program, write li a7, 10 and ecall",
			MemoryMap: MemoryMap{static: 0x1000_0000, Data: 0x1000_0000, slack: 4 << 20, SP: 0x7fff_fff0, GP: 0x1000_0000},
			Sparse:    true, Unaligned: true, ReadsLines: true,
		},
		{
			Profile: survey.Profile{
				Key: "venus", Name: "Venus",
				Marks: "a0-calls .import",
				Takes: ".asciiz .space .float .double .equ .equiv .set numbered-labels reals csr ebreak odd-labels",
				Leans: "only-low-data", Own: "a0-calls? low-data arguments",
				Decimal: true, Only32: true,
			},
			Arch: riscv.Arch, Calls: VenusCalls, Convention: venusConvention,
			HowToExit: "to end the program, write li a0, 10 and ecall",
			MemoryMap: MemoryMap{static: 0x1000_0000, Data: 0x1000_0000, heap: 0x1000_8000, slack: 4 << 20, SP: 0x7fff_fff0, GP: 0x1000_0000},
			Unaligned: true, ReadsLines: true, NamesProgram: true, Variants: "pauses",
		},
		{
			Profile: survey.Profile{
				Key: "gnu", Name: "GNU",
				Marks: "a7-calls compiled .type .option .pushsection",
				Takes: gnuDirectives + " reals csr compressed usual-data mret ebreak call:17 call:56 call:57 call:62 call:63 call:64 call:80 call:93 call:94 call:214",
				Leans: "exports-start", Own: "arguments",
				Semicolon: syntax.SemicolonSeparates,
			},
			Arch: riscv.Arch, Calls: RARSCalls, Convention: riscvConvention,
			HowToExit: "to end the program, write li a7, 93 and ecall",
			MemoryMap: MemoryMap{text: 0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, SP: 0x7fff_f000, GP: 0x1000_8000},
			GNU:       true, Unaligned: true, ReadsLines: true, NamesProgram: true,
		},
		{
			Profile: survey.Profile{
				Key: "spim", Name: "SPIM",
				Takes:   ".ent .end .frame .mask .rdata .sdata .comm .lcomm assignments " + spimCalls,
				Own:     "call:2 call:3 arguments device-interrupts",
				Decimal: true,
			},
			Arch: mips.Arch, Calls: SPIMCalls, Convention: mipsConvention,
			HowToExit: "to end the program, write li $v0, 10 and syscall",
			MemoryMap: MemoryMap{text: 0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1002_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000},
			Variants:  "skips", alignsData: true, NamesProgram: true, KeyboardLine: 3, DisplayLine: 2,
		},
		{
			Profile: survey.Profile{
				Key: "mars", Name: "MARS",
				Marks: ".end_macro .eqv",
				Takes: ".include subi subiu " + spimCalls + " " + javaCalls + " call:57",
				Leans: "reals arguments device-interrupts",
			},
			Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
			HowToExit: "to end the program, write li $v0, 10 and syscall",
			MemoryMap: MemoryMap{text: 0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20, SP: 0x7fff_effc, GP: 0x1000_8000},
			Variants:  "skips", alignsData: true, ReadsLines: true, DisplayLine: 1,
		},
		// These two keep code and data in separate memories, both from address 0.
		{
			Profile: survey.Profile{
				Key: "winmips64", Name: "WinMIPS64",
				Marks: textbookMarks + " terminal", NeedsMark: true,
				Takes:     ".org c.le.d",
				Semicolon: syntax.SemicolonComments, AlignsBytes: true,
			},
			Arch: mips.Arch, Calls: MARSCalls, Convention: mipsConvention,
			HowToExit:  "to end the program, write halt",
			MemoryMap:  MemoryMap{slack: 1 << 20},
			alignsData: true, Textbook: true, hasTerminal: true, Variants: "whole",
		},
		{
			Profile: survey.Profile{
				Key: "edumips64", Name: "EduMIPS64",
				Marks: textbookMarks + " inline-calls #include", NeedsMark: true,
				Takes: ".word64 break dmuhu dmod dmult dmultu mflo mfhi", Own: "mtc1 mfc1",
				Semicolon: syntax.SemicolonComments, AlignsBytes: true, Decimal: true,
			},
			Arch: mips.Arch, Calls: EduMIPS64Calls, Convention: eduConvention,
			HowToExit:  "to end the program, write halt",
			MemoryMap:  MemoryMap{slack: 1 << 20},
			alignsData: true, Textbook: true, Variants: "unextended", TrapsDivision: true, unsignedOffsets: true,
		},
		{
			Profile: survey.Profile{
				Key: "gnu", Name: "GNU",
				Marks: "compiled linux-calls .section .type .option .pushsection .module", NeedsMark: true,
				Own:       "arguments",
				Semicolon: syntax.SemicolonSeparates,
			},
			Arch: mips.Arch, Calls: LinuxMIPSCalls, Convention: mipsConvention,
			HowToExit:  "to end the program, write li $v0, 10 and syscall",
			MemoryMap:  MemoryMap{text: 0x0040_0000, static: 0x1000_0000, Data: 0x1001_0000, SP: 0x7fff_f000, GP: 0x1000_8000},
			alignsData: true, GNU: true, ReadsLines: true, NamesProgram: true, DisplayLine: 1,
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

// profilesFor returns the rows for a syntax, and beside them their profiles.
func profilesFor(notation syntax.Syntax) (rows []*Dialect, profiles []*survey.Profile) {
	for _, d := range dialects() {
		if slices.Contains(d.Arch.Syntaxes, notation) {
			rows, profiles = append(rows, &d), append(profiles, &d.Profile)
		}
	}
	return rows, profiles
}

func chooseDialect(s *survey.Survey) (chosen *Dialect, rivals []*Dialect) {
	rows, profiles := profilesFor(s.File.Syntax)
	choice := s.Choose(profiles)
	for _, rival := range choice.Rivals {
		rivals = append(rivals, rows[slices.Index(profiles, rival)])
	}
	return rows[slices.Index(profiles, choice.Profile)], rivals
}

// SettleDialect makes a source's literals and pseudo-instructions mean what they do in its dialect, and notes
// where the guess matters. Other instruction sets, and listings, have no dialects.
func SettleDialect(file *syntax.File) error {
	if file.Listing || file.Syntax != syntax.RISCV && file.Syntax != syntax.MIPS {
		return nil
	}
	_, profiles := profilesFor(file.Syntax)
	s, err := survey.Settle(file, profiles)
	if s != nil && file.Syntax == syntax.RISCV {
		d, _ := chooseDialect(s)
		markLongForms(s, d)
	}
	return err
}

// OrRival adds to the hint for a fault, if another dialect that the source fits would allow it.
func (x *Executable) OrRival(hint string, allows func(*Dialect) bool) string {
	i := slices.IndexFunc(x.Rivals, allows)
	if i < 0 {
		return hint
	}
	return fmt.Sprintf("%s; or, if the program is for %s, which allows this, give --dialect %s", hint, x.Rivals[i].Name, x.Rivals[i].Key)
}

// PaddingRival returns another dialect that the source fits, if it would lay out the data differently.
func (x *Executable) PaddingRival() *Dialect {
	for _, rival := range x.Rivals {
		if x.OffBoundary != nil && rival.alignsData != x.Dialect.alignsData {
			return rival
		}
	}
	return nil
}

// Runnable is false for compiler output that has functions but no entry point.
func Runnable(p *program.Program) bool {
	return !p.File.Listing && p.ISA.Classroom != nil && survey.Of(p.File).Runnable()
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
