package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/syntax"
)

const intelDialect = 1

var x86Set = instructionSet{
	assemblers: []string{"x86_64-linux-gnu:"},
	Dialect:    &x86.Dialect,
	printers:   [][]printer{{{0, true}}, {{intelDialect, true}}},
	registers:  x86Registers,
	preferred:  []string{"rbx", "rbp", "rdx", "rcx", "zmm1", "zmm2", "zmm3", "zmm4", "zmm5", "k2", "k4", "k5", "k6", "st(3)"},
	operands:   x86Operands,
	lines:      x86Lines,
	spellings:  x86Spellings,
	dimensions: x86Dimensions,
	bytes:      x86Bytes,
	amend:      x86Amend,
	names: opcodeNames{
		multiply: regexp.MustCompile(`MUL|^VFN?M(ADD|SUB)|PMADD|^V?DPP|^VPDP`),
		divide:   regexp.MustCompile(`^(I|V)?DIV|^V?SQRT`),
		float:    regexp.MustCompile(`^V?(MUL|DIV|SQRT)(P|S|BF|R?_F)|^VF|^V?DPP`),
		system:   regexp.MustCompile(`^(SYS|INT$|CPUID|RD(TSC|MSR|PMC)|WRMSR|[LMS]FENCE|SERIALIZE|XGETBV|F?XSAVE|F?XRSTOR)`),
		nop:      regexp.MustCompile(`^(NOOP|ENDBR)`),
		halt:     regexp.MustCompile(`^(TRAP|UD1|HLT|INT3)`),
		// x87 registers are named from the top of a stack, which most of its instructions move. A bit
		// string may lie anywhere past its address, and Knights Mill's V4 and VP4 read four registers.
		ordered: regexp.MustCompile(`_F|^(XCHG\d+rm|F|UCOM_|LD_|ST_|MMX_EMMS|BT[CRS]?\d+mr|VP?4|U(RD|WR)MSR|MOVDIR64B|V?(LD|ST)MXCSR)`),
	},
	models: []modelName{
		{"atom", "Atom", "Intel Atom (Bonnell)"},
		{"slm", "SLM", "Intel Silvermont"},
		{"sandybridge", "SB", "Intel Sandy Bridge"},
		{"haswell", "HW", "Intel Haswell"},
		{"broadwell", "BW", "Intel Broadwell"},
		{"skylake", "SKL", "Intel Skylake"},
		{"skylake-avx512", "SKX", "Intel Skylake server"},
		{"icelake-server", "ICX", "Intel Ice Lake"},
		{"alderlake", "ADLP", "Intel Alder Lake P-core"},
		{"sapphirerapids", "SPR", "Intel Sapphire Rapids"},
		{"lunarlake", "LNLP", "Intel Lunar Lake P-core"},
		{"btver2", "J", "AMD Jaguar"},
		{"bdver2", "Pd", "AMD Piledriver"},
		{"znver1", "Zn", "AMD Zen"},
		{"znver2", "Zn2", "AMD Zen 2"},
		{"znver3", "Zn3", "AMD Zen 3"},
		{"znver4", "Zn4", "AMD Zen 4"},
	},
}

const (
	accumulator table.Group = table.Ordinary + 1 + iota // and the other registers that opcodes imply
	shiftCount
	upperEight   // r8 to r15, xmm8 to xmm15
	upperSixteen // r16 to r31, xmm16 to xmm31
	instructionPointer
	gsSegment
)

func x86Registers() (list []register) {
	add := func(r register, number int) {
		switch {
		case number >= 16:
			r.Group, r.Prefix = upperSixteen, 2
		case number >= 8:
			r.Group, r.Prefix = upperEight, 1
		case number == 0:
			r.Group = accumulator
		case r.Name == "cl":
			r.Group = shiftCount
		case r.Bits == 8 && number >= 4: // Without REX these would be ah to bh.
			r.Prefix = 1
		}
		list = append(list, r)
	}
	legacy := []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}
	for n := range 32 {
		r := fmt.Sprint("r", n)
		names := []string{r, r + "d", r + "w", r + "b"}
		if n < len(legacy) {
			names = []string{"r" + legacy[n], "e" + legacy[n], legacy[n], strings.TrimSuffix(legacy[n], "x") + "l"}
		}
		for i, name := range names {
			add(newRegister(name, fmt.Sprint("r", 64>>i), isa.GeneralRegs, 64>>i), n)
		}
	}
	for _, name := range []string{"ah", "ch", "dh", "bh"} {
		list = append(list, newRegister(name, "r8", isa.GeneralRegs, 8))
	}
	stack := numbered("st", 8, isa.FloatRegs, 80)
	for n := range stack {
		stack[n].llvm, stack[n].Aliases = []string{fmt.Sprint("ST", n)}, []string{stack[n].Name}
		stack[n].Name = fmt.Sprintf("st(%d)", n)
	}
	stack[0].Aliases = append(stack[0].Aliases, "st")
	debug := numbered("dr", 16, isa.SpecialRegs, 64)
	for n := range debug {
		debug[n].Aliases = []string{fmt.Sprint("db", n)}
	}
	for _, bank := range [][]register{
		numbered("xmm", 32, isa.VectorRegs, 128), numbered("ymm", 32, isa.VectorRegs, 256),
		numbered("zmm", 32, isa.VectorRegs, 512), numbered("k", 8, isa.MaskRegs, 64), stack,
		numbered("cr", 16, isa.SpecialRegs, 64), debug,
	} {
		for n, r := range bank {
			add(r, n)
		}
	}
	for _, name := range []string{"cs", "ds", "es", "ss", "fs", "gs"} {
		list = append(list, newRegister(name, "sreg", isa.SpecialRegs, 16))
	}
	list[len(list)-1].Group = gsSegment
	for i, name := range []string{"rip", "eip"} {
		r := newRegister(name, "rip", isa.SpecialRegs, 64>>i)
		r.Group = instructionPointer
		list = append(list, r)
	}
	flags := newRegister("eflags", "", isa.FlagRegs, 32)
	mxcsr := status("mxcsr")[0]
	flags.split, mxcsr.split = true, true
	return slices.Concat(list, []register{flags, mxcsr}, numbered("mm", 8, isa.FloatRegs, 64), numbered("tmm", 8, isa.AccumulatorRegs, 8192),
		status("df", "fpcw", "fpsw", "ssp", "fs_base", "gs_base", "tmmcfg"))
}

// X86's own values of llvm.Operand.Type.
const (
	x86Rounding  = 13
	x86Condition = 14
)

var x86Comparison = regexp.MustCompile(`^V?P?CMP(U?[BWDQ]|[PS][SDH]|BF16)|^VPCOM`)

// x86Operands gives an address every part, so that each one's role shows.
func x86Operands(g *generator, op *llvm.Opcode, words operands) []operands {
	set := func(i int, llvmNames ...string) {
		if word, ok := g.member(op.Operands[i], llvmNames...); ok {
			words[i] = word
		}
	}
	segment := func(i int) bool {
		if i >= len(op.Operands) || op.Operands[i].Type() != llvm.MemoryOperand && !strings.HasPrefix(op.Name, "LEA") {
			return false
		}
		_, ok := g.member(op.Operands[i], "FS")
		return ok
	}
	var varied, values []int
	for i := 0; i < len(words); i++ {
		switch operand := op.Operands[i]; {
		case segment(i + 4):
			set(i, "RSI")
			set(i+2, "RDI", "XMM7", "YMM7", "ZMM7")
			set(i+4, "FS")
			words[i+1], words[i+3] = integerWord(2), integerWord(0x12345)
			i += 4
		case segment(i + 1): // a string's source, or an absolute address
			words[i] = integerWord(0x12345)
			set(i, "RSI")
			set(i+1, "FS")
			i++
		case operand.Type() == llvm.MemoryOperand:
			set(i, "RDI")
		case operand.Type() == x86Condition:
			varied, values = append(varied, i), upTo(16)
		case operand.Type() == x86Rounding || operand.Type() == llvm.LabelOperand || operand.Class() >= 0:
		case x86Comparison.MatchString(op.Name):
			varied, values = append(varied, i), append(upTo(32), 100)
		default:
			words[i] = integerWord(10)
		}
	}
	if varied != nil {
		return words.each(varied[0], values)
	}
	return []operands{words}
}

// x86Immediates holds both ends of each range that has its own encoding. Listings print
// negative numbers as unsigned ones, of 16 or 32 bits.
var x86Immediates = []int64{
	-0x80000001, -0x80000000, -129, -128, -1, 0, 1, 2, 3, 4, 127, 128, 255, 256, 0xff7f, 0xff80, 0xffff, 0x10000,
	0x7fffffff, 0x80000000, 0xffffff7f, 0xffffff80, 0xffffffff, 0x100000000,
}

var x86VectorShape = regexp.MustCompile(`\b([xyzt]?mm|k)\b`)

func x86Dimensions(g *generator, seed *sample) (all []dimension) {
	if strings.HasPrefix(seed.Opcode.Name, "LEA") && seed.hasAddress() {
		return []dimension{x86Addresses(seed)}
	}
	vex := seed.Bytes[x86Prefixes(seed.Bytes)]&^1 == 0xc4
	plain := !seed.hasAddress() && !strings.Contains(seed.Key, "{k}")
	vector := x86VectorShape.MatchString(seed.Key)
	for _, slot := range seed.Slots {
		switch {
		case slot.Role == shape.Register:
			all = append(all, g.registerDimension(slot, plain, x86Alternatives(g, seed, slot, len(all), vex, vector)...))
		case slot.Role == shape.Number && !vector:
			symbol := map[syntax.Syntax]string{syntax.ATT: "sym", syntax.Intel: "offset sym"}[seed.in.Syntax]
			all = append(all, numberDimension(seed, slot, x86Immediates, symbol)...)
		case slot.Role == shape.Number && seed.Opcode.Variant: // 0x88 makes vperm2f128 a zero idiom.
			all = append(all, numberDimension(seed, slot, []int64{0, 1, 0x87, 0x88, 0x89})...)
		}
	}
	return all
}

// x86Alternatives lists the whole registers that could give a slot another encoding.
func x86Alternatives(g *generator, seed *sample, slot shape.Slot, n int, vex, vector bool) (wholes []string) {
	switch r := &g.regs.List[slot.Reg]; r.Class {
	case isa.VectorRegs:
		if vex {
			wholes = append(wholes, fmt.Sprint("zmm", 16+n))
		}
		if vex && !seed.hasAddress() {
			wholes = append(wholes, fmt.Sprint("zmm", 8+n))
		}
	case isa.GeneralRegs:
		if vex && !seed.hasAddress() {
			wholes = append(wholes, fmt.Sprint("r", 8+n))
		}
		if !vex && !vector {
			wholes = append(wholes, "rax")
		}
		if r.Bits == 8 && syntax.HasPrefix(seed.in.Mnemonic, "sh", "sa", "ro", "rc") {
			wholes = append(wholes, "rcx")
		}
	case isa.SpecialRegs:
		if r.Shape == "sreg" {
			wholes = append(wholes, "fs", "gs")
		}
	case isa.FloatRegs:
		if r.Shape == "st" {
			wholes = append(wholes, "st(0)", fmt.Sprintf("st(%d)", 4+n))
		}
	}
	return wholes
}

// x86Addresses varies lea's address, since its cost depends on which parts it has.
func x86Addresses(seed *sample) dimension {
	at := slices.IndexFunc(seed.in.Operands, func(o syntax.Operand) bool { return o.Kind == syntax.Memory })
	d := dimension{span: seed.in.Operands[at].Span}
	for _, base := range []string{"", "rsi", "rip"} {
		for _, scale := range []int{0, 1, 2, 4, 8} {
			for _, displacement := range []string{"-1", "0", "1", "sym"} {
				att, intel := "", displacement
				if base != "" {
					att, intel = "%"+base, base+"+"+intel
				}
				if scale > 0 {
					att, intel = fmt.Sprint(att, ",%rdi,", scale), fmt.Sprint(intel, "+", scale, "*rdi")
				}
				if seed.in.Syntax == syntax.Intel {
					d.choices = append(d.choices, "["+intel+"]")
				} else {
					d.choices = append(d.choices, strings.TrimSuffix(displacement+"("+att+")", "()"))
				}
			}
		}
	}
	return d
}
