package isa

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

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

// conventionTable spells a Convention. A list is of names and ranges: "sp a0-7".
type conventionTable struct {
	arguments, extras, results, preserved, fixed string
	stack, frame, link, programCounter           string
	systemArguments, systemResults               string
	systemCalls                                  string // mnemonics
	systemNumber                                 string // the register that selects one
	exits                                        []int64
	general, float, vector, mask                 string
	extended                                     int
}

// conventionOf has the System V conventions, and the system calls of Linux and of the
// teaching simulators. MIPS is the union of o32 and n64.
func conventionOf(arch Arch) conventionTable {
	switch arch {
	case X86:
		return conventionTable{
			arguments: "rdi rsi rdx rcx r8 r9 xmm0-7", extras: "al", results: "rax rdx xmm0-1", preserved: "rbx rbp r12-15",
			fixed: "rsp", stack: "rsp", frame: "rbp", programCounter: "rip",
			systemCalls: "syscall", systemNumber: "rax", exits: []int64{60, 231},
			systemArguments: "rax rdi rsi rdx r8-10", systemResults: "rax rcx r11",
			general: "rax rcx rdx rsi rdi r8-11 rbx rbp r12-15 rsp", vector: "xmm0-15", mask: "k0-7", extended: 32,
		}
	case AArch64:
		return conventionTable{
			arguments: "x0-7 q0-7", extras: "x8", results: "x0-1 q0-3", preserved: "x19-29 d8-15", fixed: "sp x18", stack: "sp", frame: "x29", link: "x30",
			systemCalls: "svc", systemNumber: "x8", exits: []int64{93, 94}, systemArguments: "x0-5 x8 x16", systemResults: "x0",
			general: "x0-30", vector: "q0-31", mask: "p0-15",
		}
	case RISCV:
		return conventionTable{
			arguments: "a0-7 fa0-7", results: "a0-1 fa0-1", preserved: "s0-11 fs0-11", fixed: "sp gp tp", stack: "sp", frame: "s0", link: "ra",
			systemCalls: "ecall", systemNumber: "a7", exits: []int64{10, 93, 94}, systemArguments: "a0-7 fa0-1", systemResults: "a0-1 fa0",
			general: "x1-31", float: "f0-31", vector: "v0-31",
		}
	case MIPS:
		return conventionTable{
			arguments: "a0-3 f12-15", extras: "t0-3 t9 f16-19", results: "v0-1 f0-3", preserved: "s0-8 f20-31", fixed: "k0-1 gp sp", stack: "sp", frame: "s8", link: "ra",
			systemCalls: "syscall", systemNumber: "v0", exits: []int64{10, 17}, systemArguments: "v0 a0-3 t6 f12-13", systemResults: "v0 a0-1 a3 f0-1",
			general: "r1-31", float: "f0-31",
		}
	}
	return conventionTable{}
}

// Convention returns the calling convention, which on x86-64 differs under Windows. An
// instruction set with none gives the zero value.
func (isa *ISA) Convention(windows bool) Convention {
	t := conventionOf(isa.Arch)
	if windows && isa.Arch == X86 {
		t.arguments, t.results, t.preserved = "rcx rdx r8 r9 xmm0-5", "rax xmm0-3", "rbx rbp rdi rsi r12-15 xmm6-15"
	}
	c := Convention{
		Arguments: isa.named(t.arguments), Extras: isa.named(t.extras), Results: isa.named(t.results), Preserved: isa.named(t.preserved), Fixed: isa.named(t.fixed),
		Stack: isa.Names[t.stack], Frame: isa.Names[t.frame], Link: isa.Names[t.link], ProgramCounter: isa.Names[t.programCounter],
		SystemArguments: isa.named(t.systemArguments), SystemResults: isa.named(t.systemResults),
	}
	for _, bank := range []Bank{
		{GeneralRegs, isa.named(t.general), t.extended}, {FloatRegs, isa.named(t.float), 0},
		{VectorRegs, isa.named(t.vector), t.extended}, {MaskRegs, isa.named(t.mask), 0},
	} {
		if bank.Registers != nil {
			c.Banks = append(c.Banks, bank)
		}
	}
	return c
}

// named looks up a list of names and ranges.
func (isa *ISA) named(list string) (regs []Reg) {
	for word := range strings.FieldsSeq(list) {
		first, last, isRange := strings.Cut(word, "-")
		if !isRange {
			regs = append(regs, isa.Names[word])
			continue
		}
		prefix := strings.TrimRight(first, "0123456789")
		for n := numberAfter(first, prefix); n <= numberAfter(last, ""); n++ {
			regs = append(regs, isa.Names[prefix+strconv.Itoa(n)])
		}
	}
	return regs
}

// IsSystemCall reports whether a mnemonic calls the operating system.
func (isa *ISA) IsSystemCall(mnemonic string) bool {
	return mnemonic != "" && mnemonic == conventionOf(isa.Arch).systemCalls
}

// EndsInterrupt reports whether a return is from a trap or an interrupt.
func (isa *ISA) EndsInterrupt(in *Instruction) bool {
	return hasPrefix(in.Syntax.Mnemonic, "iret", "uiret", "eret", "drps", "mret", "sret", "uret", "dret", "mnret")
}

// SelectsExit looks at an instruction before a system call. It reports whether that chooses
// the call, and if so whether it chooses one that ends the program. Venus, a simulator of RISC-V,
// numbers its calls in another register.
func (isa *ISA) SelectsExit(in *Instruction, venus bool) (selects, exits bool) {
	t := conventionOf(isa.Arch)
	if venus {
		t.systemNumber, t.exits = "a0", []int64{10, 17}
	}
	number := isa.Registers[isa.Names[t.systemNumber]].Units[0]
	for _, write := range in.Writes {
		selects = selects || slices.Contains(write.Units, number)
	}
	sums := isa.Sums(in)
	return selects, selects && len(sums) == 1 && sums[0].Terms == nil && sums[0].Symbol == "" && slices.Contains(t.exits, sums[0].Constant)
}

// Merges reports whether a write may leave some of the old value in its units, though the
// instruction does not read them.
func (isa *ISA) Merges(in *Instruction, write Access) bool {
	mnemonic, class := in.Syntax.Mnemonic, isa.Registers[write.Reg].Class
	switch isa.Arch {
	case X86: // these change only some flags, or none for a count of 0
		return class == FlagRegs && (len(in.Syntax.Prefixes) > 0 && in.Syntax.Prefixes[0] != "lock" || hasPrefix(mnemonic, "ro", "rc", "bt", "sahf", "stc", "clc", "cmc", "adcx", "adox", "cmpxchg8", "cmpxchg16")) ||
			class == FlagRegs && hasPrefix(mnemonic, "sh", "sa") && !slices.ContainsFunc(in.Syntax.Operands, isNonZeroCount)
	case RISCV: // elements that are masked off or past the end may be left undisturbed
		return class == VectorRegs && (slices.ContainsFunc(in.Syntax.Operands, isMask) || hasPrefix(mnemonic, "vslideup", "vmv.s", "vfmv.s"))
	}
	return false
}

func isMask(operand syntax.Operand) bool { return operand.Suffix == ".t" }

func isNonZeroCount(operand syntax.Operand) bool {
	count, ok := operand.Value.Constant()
	return operand.Kind == syntax.Immediate && ok && count%32 != 0
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
