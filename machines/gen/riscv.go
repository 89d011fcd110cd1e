package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/syntax"
)

var riscvSet = instructionSet{
	// Code is compressed as for RV64GC. What exists only in Zcb or RV32 comes after.
	assemblers: []string{
		"riscv64-linux-gnu:" + llvm.RISCVExtensions,
		"riscv64-linux-gnu:+zcb,+zcmop," + llvm.RISCVExtensions,
		"riscv32-linux-gnu:" + llvm.RISCVExtensions,
	},
	Dialect:    &riscv.Dialect,
	printers:   [][]printer{{{0, true}, {0, false}}},
	registers:  riscvRegisters,
	preferred:  []string{"s2", "s4", "s6", "s8", "fs2", "fs4", "fs6", "fs8", "v8", "v16", "v24", "v4"},
	operands:   riscvOperands,
	lines:      [][]string{riscvLines},
	spellings:  riscvSpellings,
	dimensions: riscvDimensions,
	tests:      func(_ *sample, slot int) []table.Test { return alignments(slot) },
	limited:    regexp.MustCompile(`^([^cf]|c[^.]|f[ls][hwdq]$)`),
	flow:       riscvFlow,
	bytes:      riscvBytes,
	amend:      riscvAmend,
	names: opcodeNames{
		multiply: regexp.MustCompile(`MUL|^FN?M(ADD|SUB)|^V.*(MACC|MSAC|MADD|MSUB)`),
		divide:   regexp.MustCompile(`DIV|^V?REM|^V?FSQRT`),
		float:    regexp.MustCompile(`^V?F`),
		system:   regexp.MustCompile(`^(CSRR|ECALL|(C_)?EBREAK|[SH]?FENCE|WFI|WRS|CBO)`),
		nop:      regexp.MustCompile(`^C_NOP$`),
		halt:     regexp.MustCompile(`UNIMP$`),
		ordered:  regexp.MustCompile(`^(AMO|LR_|SC_)|_(AQ|RL|AQRL)$`),
	},
	models: []modelName{
		{"andes-45-series", "Andes45", "Andes 45 series"},
		{"generic-ooo", "GenericOOO", "generic out-of-order RISC-V"},
		{"mips-p8700", "p8700", "MIPS P8700"},
		{"rocket", "Rocket", "Rocket"},
		{"sifive-7-series", "VLEN512SiFive7", "SiFive 7 series"},
		{"sifive-x390", "VLEN1024X300SiFive7", "SiFive X390"},
		{"sifive-p450", "SiFiveP400", "SiFive P400 series"},
		{"sifive-p550", "SiFiveP500", "SiFive P500 series"},
		{"sifive-p670", "SiFiveP600", "SiFive P600 series"},
		{"sifive-p870", "SiFiveP800", "SiFive P800 series"},
		{"spacemit-x60", "SMX60", "SpacemiT X60"},
		{"syntacore-scr1-base", "SCR1", "Syntacore SCR1"},
		{"syntacore-scr3-rv32", "SCR3RV32", "Syntacore SCR3, RV32"},
		{"syntacore-scr3-rv64", "SCR3RV64", "Syntacore SCR3, RV64"},
		{"syntacore-scr4-rv32", "SCR4RV32", "Syntacore SCR4, RV32"},
		{"syntacore-scr4-rv64", "SCR4RV64", "Syntacore SCR4, RV64"},
		{"syntacore-scr5-rv32", "SCR5RV32", "Syntacore SCR5, RV32"},
		{"syntacore-scr5-rv64", "SCR5RV64", "Syntacore SCR5, RV64"},
		{"syntacore-scr7", "SCR7", "Syntacore SCR7"},
		{"tt-ascalon-d8", "Ascalon", "Tenstorrent Ascalon D8"},
		{"xiangshan-nanhu", "XS2", "XiangShan Nanhu"},
	},
}

func riscvRegisters() []register {
	x, f := numbered("x", 32, isa.GeneralRegs, 64), numbered("f", 32, isa.FloatRegs, 64)
	name := func(bank []register, abi string, widths ...string) {
		for n, name := range strings.Fields(abi) {
			r := &bank[n]
			for _, width := range widths {
				r.llvm = append(r.llvm, strings.ToUpper(r.Name)+width)
			}
			if r.Name, r.Aliases = name, []string{r.Name}; n/8 == 1 {
				r.Group = compressible
			}
		}
	}
	name(x, "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6", "", "_W", "_H")
	name(f, "ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11",
		"_H", "_F", "_D", "_Q")
	x[0].Group, x[0].Constant, x[1].Group, x[2].Group = zeroRegister, true, linkRegister, stackPointer
	x[8].Aliases = append(x[8].Aliases, "fp")
	return slices.Concat(x, f, numbered("v", 32, isa.VectorRegs, 128), status("vl", "vtype", "vxrm", "vxsat", "frm", "fflags", "csr"))
}

// riscvFields holds rounding modes, fence sets, CSRs with aliases, a vector type and the
// immediates that make aliases.
var riscvFields = append(upTo(8), -1, 8, 15, 16, 32, 0xd0, 255, 0xc00, 0xc01, 0xc02, 0xc80, 0xc81, 0xc82, 0x7ff)

func riscvOperands(g *generator, op *llvm.Opcode, plain operands) []operands {
	patterns := append(g.aliasPatterns(op, plain, "X0"), g.aliasPatterns(op, plain, "X1")...)
	if last := len(plain) - 1; last >= 0 && op.Operands[last].Class() >= 0 && g.probe.Classes[op.Operands[last].Class()].Name == "VMV0" {
		for _, pattern := range patterns {
			patterns = append(patterns, pattern.with(last, registerWord(0)))
		}
	}
	all, numbers := slices.Clone(patterns), numberOperands(op)
	for n, i := range numbers {
		for _, pattern := range patterns {
			all = append(all, pattern.each(i, riscvFields)...)
			for _, j := range numbers[:n] {
				all = append(all, pattern.with(j, integerWord(3)).each(i, riscvFields)...)
			}
		}
	}
	return all
}

var riscvLines = strings.Split(`call sym; call s2, sym; tail sym; jump sym, s2; jal sym; j sym; ret; li s2, 1; `+
	`jalr s2, s4, 8; jalr s2, 8; jr s2, 8; jr 8(s2); jalr 8(s2); jalr s2, s4; move s2, s4; zext.b s2, s4; zext.w s2, s4; `+
	`sext.w s2, s4; add s2, s4, tp, %tprel_add(sym); scall; sbreak; fence; pause; fmv.x.s s2, fs2; fmv.s.x fs2, s2; `+
	`frsr s2; fssr s2; fssr s2, s4; vsetvli s2, s4, 208; vsetivli s2, 4, 208; ntl.p1; ntl.pall; ntl.s1; ntl.all; c.nop; `+
	`vl1r.v v8, (s2); vl2r.v v8, (s2); vl4r.v v8, (s2); vl8r.v v8, (s2); prefetch.r 32(s2); prefetch.w 32(s2); prefetch.i 32(s2)`, "; ")

var riscvSynonyms = [][2]string{
	{"blt", "bgt"}, {"bge", "ble"}, {"slt", "sgt"}, {"flt", "fgt"}, {"fle", "fge"},
	{"vmslt", "vmsgt"}, {"vmsle", "vmsge"}, {"vmsle", "vmslt"}, {"vmflt", "vmfgt"}, {"vmfle", "vmfge"},
	{"vcpop", "vpopc"}, {"vfredusum", "vfredsum"}, {"vfwredusum", "vfwredsum"}, {"vmandn", "vmandnot"}, {"vmorn", "vmornot"},
	{"vlm", "vle1"}, {"vsm", "vse1"},
}

func riscvSpellings(seed *sample) []string {
	name := seed.in.Mnemonic
	lines := []string{seed.without(len(seed.in.Operands) - 1)}
	if i := strings.LastIndexByte(name, 'i'); i > 0 { // GNU writes add for addi.
		lines = append(lines, seed.renamed(name[:i]+name[i+1:])...)
	}
	lines = append(lines, seed.synonyms(riscvSynonyms)...)
	if strings.HasPrefix(name, "csr") {
		lines = append(lines, riscvCSR.ReplaceAllString(seed.in.Text, " 2047$1"))
	}
	return lines
}

var riscvCSR = regexp.MustCompile(` (?:fflags|frm|fcsr|cycle|time|instret|vstart)(,|$)`)

// riscvImmediates holds the ends of every immediate's range, compressed ones included, and
// numbers of each alignment inside them.
var riscvImmediates = []int64{
	-2048, -1024, -528, -513, -512, -496, -49, -48, -40, -33, -32, -31, -24, -17, -16, -15, -8, -4, -2, -1,
	0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 16, 17, 20, 24, 31, 32, 33, 36, 40, 48, 63, 64, 65, 100, 120, 124, 126, 128, 132, 136,
	248, 250, 252, 256, 260, 264, 496, 500, 504, 508, 512, 520, 528, 1016, 1020, 1022, 1023, 1024, 2016, 2047,
}

// riscvUnsigned holds the ends of the ranges of CSR numbers and upper immediates.
var riscvUnsigned = []int64{0, 1, 2, 16, 31, 32, 33, 4095, 0xfffd0, 0xfffdf, 0xfffe0, 0xfffe1, 0xfffff}

var riscvCompressible = regexp.MustCompile(`^(addi?w?|subw?|andi?|x?or|s[lr][la]i?|li|lui|mv|move|sext\.w|f?[ls][wd]|b(eq|ne)z?|j(al)?r?|negw?)$`)

func riscvDimensions(g *generator, seed *sample) (all []dimension) {
	name := seed.in.Mnemonic
	compresses := riscvCompressible.MatchString(name)
	for _, slot := range seed.Slots {
		switch bank := g.regs.List[slot.Reg].Shape; {
		case bank == "x" && (compresses || seed.Opcode.Variant):
			all = append(all, g.registerDimension(slot, true, "zero", "ra", "sp", fmt.Sprint("a", len(all))))
		case bank == "f" && (compresses || seed.Opcode.Variant):
			all = append(all, g.registerDimension(slot, true, fmt.Sprint("fa", len(all))))
		case slot.Role.IsRegister():
		case name == "lui" || name == "auipc" || strings.HasPrefix(name, "csr"):
			all = append(all, numberDimension(seed, slot, riscvUnsigned, "%hi(sym)")...)
		default:
			all = append(all, numberDimension(seed, slot, riscvImmediates, "%lo(sym)")...)
		}
	}
	return all
}

// riscvFlow goes by the registers of a jump, as the architecture's hints do.
func riscvFlow(g *generator, s *sample, flagged isa.Flow) isa.Flow {
	is := func(operand int, name string) bool { return g.regs.of[s.Operands[operand]][0] == g.regs.Names[name] }
	switch name := s.Opcode.Name; {
	case name == "C_JR" && is(0, "ra"), name == "JALR" && is(0, "zero") && is(1, "ra"):
		return isa.Return
	case name == "C_JR", name == "C_J", name == "PseudoTAIL", (name == "JAL" || name == "JALR") && is(0, "zero"):
		return isa.Jump
	case syntax.HasPrefix(name, "JAL", "C_JAL"):
		return isa.Call
	}
	return flagged
}

var riscvWidth = regexp.MustCompile(`^(?:(?:C_)?F?[LS]|(?:AMO[A-Z]+|LR|SC|HLVX?|HSV)_)([BHWDQ])(?:U|SP|_|$)`)

func riscvBytes(_ *generator, s *sample) int {
	if match := riscvWidth.FindStringSubmatch(s.Opcode.Name); match != nil {
		return 1 << strings.Index("BHWDQ", match[1])
	}
	return 0
}

func riscvAmend(g *generator, s *sample, form *table.Form, b *table.Binding) {
	// A masked instruction may keep the elements that it skips, and a slide those below its start.
	// Whether the first has to wait for them depends on the vector type.
	if slides := strings.HasPrefix(s.Opcode.Name, "VSLIDEUP"); slides || strings.HasPrefix(s.Key, "v") && strings.HasSuffix(s.Key, "v.t") {
		readDestination(b, slides)
	}
	riscvAmendStatus(g, s, form, b)
	if s.Opcode.Name == "PseudoTAIL" {
		g.touch(&b.Writes, "t1")
	}
	if strings.HasPrefix(s.Opcode.Name, "SC_") {
		form.Kind = isa.MemoryStore
	}
}

var (
	riscvRoundsFixed = regexp.MustCompile(`^V(AADD|ASUB|NCLIP|SMUL|SSR[AL])`)
	riscvSaturates   = regexp.MustCompile(`^V(NCLIP|SMUL|SADD|SSUB)`)
)

func riscvAmendStatus(g *generator, s *sample, form *table.Form, b *table.Binding) {
	name := s.Opcode.Name
	if riscvRoundsFixed.MatchString(name) {
		g.touch(&b.Reads, "vxrm")
	}
	switch {
	case strings.HasSuffix(name, "FF_V"): // A fault past the first element shortens the vector.
		g.touch(&b.Writes, "vl")
	case riscvSaturates.MatchString(name):
		form.Accrues = g.regs.Names["vxsat"]
	case s.Opcode.Has(llvm.MayRaise):
		form.Accrues = g.regs.Names["fflags"]
	}
	// Where the text names a mode, the decoder looks at which.
	const dynamic = 7
	if name[0] == 'F' && s.Opcode.Has(llvm.MayRaise) && (strings.HasSuffix(s.Key, "rounding") || s.Bytes[1]>>4&7 == dynamic) {
		form.Rounding = g.regs.Names["frm"]
	}
}
