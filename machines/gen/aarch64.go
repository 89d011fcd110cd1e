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
	"github.com/pipescope/pipescope/machines/isa/aarch64"
)

const appleDialect = 1

var aarch64Set = instructionSet{
	assemblers: []string{"aarch64-linux-gnu:+all"},
	Dialect:    &aarch64.Dialect,
	printers:   [][]printer{{{0, true}, {0, false}, {appleDialect, true}}},
	registers:  aarch64Registers,
	operands:   aarch64Operands,
	lines:      [][]string{aarch64Lines},
	spellings:  aarch64Spellings,
	dimensions: aarch64Dimensions,
	tests:      aarch64Tests,
	limited:    aarch64Access,
	bytes:      aarch64Bytes,
	amend:      aarch64Amend,
	names: opcodeNames{
		multiply: regexp.MustCompile(`MUL|M(ADD|SUB|L[AS]|AD_|SB_)|DOT`),
		divide:   regexp.MustCompile(`^([SUF]DIV|FSQRT)`),
		float:    regexp.MustCompile(`^B?F`),
		system:   regexp.MustCompile(`^(MRS|MSR|SYS|SVC|HVC|SMC|DMB|DSB|ISB|CLREX)`),
		nop:      regexp.MustCompile(`^(HINT|NOP)$`),
		halt:     regexp.MustCompile(`^(BRK|HLT|UDF)$`),
		ordered:  regexp.MustCompile(`^(LDA[RXP]|LDX|LDLAR|LDIAPP|STILP|STL|STX|CAS|SWP|LD(ADD|CLR|EOR|SET|[SU]M(AX|IN))|STZ?2?G)`),
	},
	models: []modelName{
		{"a64fx", "A64FX", "Fujitsu A64FX"},
		{"ampere1", "Ampere1", "Ampere-1"},
		{"ampere1b", "Ampere1B", "Ampere-1B"},
		{"apple-a7", "Cy", "Apple A7"},
		{"cortex-a320", "CortexA320", "Arm Cortex-A320"},
		{"cortex-a510", "CortexA510", "Arm Cortex-A510"},
		{"cortex-a53", "A53", "Arm Cortex-A53"},
		{"cortex-a55", "CortexA55", "Arm Cortex-A55"},
		{"cortex-a57", "A57", "Arm Cortex-A57"},
		{"exynos-m3", "M3", "Samsung Exynos M3"},
		{"exynos-m4", "M4", "Samsung Exynos M4"},
		{"exynos-m5", "M5", "Samsung Exynos M5"},
		{"falkor", "Falkor", "Qualcomm Falkor"},
		{"kryo", "Kryo", "Qualcomm Kryo"},
		{"neoverse-n1", "N1", "Arm Neoverse N1"},
		{"neoverse-n2", "N2", "Arm Neoverse N2"},
		{"neoverse-n3", "N3", "Arm Neoverse N3"},
		{"neoverse-v1", "V1", "Arm Neoverse V1"},
		{"neoverse-v2", "V2", "Arm Neoverse V2"},
		{"neoverse-v3", "V3", "Arm Neoverse V3"},
		{"neoverse-v3ae", "V3AE", "Arm Neoverse V3AE"},
		{"olympus", "Olympus", "NVIDIA Olympus"},
		{"oryon-1", "ORYON", "Qualcomm Oryon"},
		{"thunderx", "THXT8X", "Cavium ThunderX"},
		{"thunderx2t99", "THX2T99", "Marvell ThunderX2"},
		{"thunderx3t110", "THX3T110", "Marvell ThunderX3"},
		{"tsv110", "TSV110", "HiSilicon TaiShan v110"},
	},
}

// Groups of AArch64 and RISC-V registers.
const (
	zeroRegister table.Group = table.Ordinary + 1 + iota
	stackPointer
	linkRegister
	compressible
)

func aarch64Registers() []register {
	x, w := numbered("x", 33, isa.GeneralRegs, 64), numbered("w", 33, isa.GeneralRegs, 32)
	x[16].Aliases, x[17].Aliases = []string{"ip0"}, []string{"ip1"}
	x[29].Aliases, x[29].llvm = []string{"fp"}, []string{"FP"}
	x[30].Aliases, x[30].llvm = []string{"lr"}, []string{"LR"}
	x[31].Name, w[31].Name, x[32].Name, w[32].Name = "sp", "wsp", "xzr", "wzr"
	for _, bank := range [][]register{x, w} {
		bank[31].Group, bank[32].Group, bank[32].Constant = stackPointer, zeroRegister, true
	}
	v, p := numbered("v", 32, isa.VectorRegs, 128), numbered("p", 16, isa.MaskRegs, 256)
	for n := range v {
		v[n].Aliases, v[n].llvm = []string{fmt.Sprint("q", n)}, []string{fmt.Sprint("Q", n)}
	}
	// The matrix is one register, whichever tile or slice is named.
	za := newRegister("za", "za", isa.AccumulatorRegs, 2048)
	for n := range 16 {
		p[n].Aliases, p[n].llvm = []string{fmt.Sprint("pn", n)}, []string{fmt.Sprint("PN", n)}
		za.Aliases = append(za.Aliases, fmt.Sprint("za", n), fmt.Sprint("za", n, "h"), fmt.Sprint("za", n, "v"))
		for _, element := range "BHSDQ" {
			za.llvm = append(za.llvm, fmt.Sprintf("ZA%c%d", element, n))
		}
	}
	return slices.Concat(x, w, v,
		numbered("b", 32, isa.VectorRegs, 8), numbered("h", 32, isa.VectorRegs, 16),
		numbered("s", 32, isa.VectorRegs, 32), numbered("d", 32, isa.VectorRegs, 64),
		numbered("z", 32, isa.VectorRegs, 2048), p,
		[]register{za, newRegister("zt0", "zt0", isa.AccumulatorRegs, 512), newRegister("nzcv", "", isa.FlagRegs, 4)},
		status("fpcr", "fpsr", "fpmr", "ffr", "vg", "sysreg"))
}

// aarch64Fields holds values for operands that encode a keyword: conditions, patterns, hints
// and extensions; then lsr, asr, ror and msl by 3 or 8, a logical immediate and a system register.
var aarch64Fields = append(upTo(42), 48, 49, 56, 57, 64, 67, 131, 195, 264, 0x1007, 0xde82)

func aarch64Operands(g *generator, op *llvm.Opcode, plain operands) []operands {
	patterns := g.aliasPatterns(op, plain, "XZR", "WZR", "SP", "WSP")
	all, numbers := slices.Clone(patterns), numberOperands(op)
	if g.takes(op, isa.VectorRegs) && !strings.HasPrefix(op.Name, "EXT") {
		patterns = patterns[:1]
	}
	for n, i := range numbers {
		for _, pattern := range patterns {
			all = append(all, pattern.each(i, aarch64Fields)...)
			for _, j := range numbers[:n] {
				for _, pair := range pattern.each(j, []int{1, 8, 14, 31}) {
					all = append(all, pair.each(i, []int{1, 2, 8, 12, 16, 30, 31, 63})...)
				}
			}
		}
	}
	return all
}

var (
	aarch64Access     = regexp.MustCompile(`^((ld|st)u?r(s?[bhw])?|(ld|st)n?p(sw)?|prfu?m)$`)
	aarch64Arithmetic = regexp.MustCompile(`^(adds?|subs?|cmp|cmn|negs?|mov)$`)

	aarch64Small   = []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 24, 31, 32, 48, 63}
	aarch64Offsets = []int64{
		-1024, -512, -256, -255, -16, -8, -4, -2, -1, 0, 1, 2, 3, 4, 6, 8, 12, 16, 17, 24, 32, 48, 252, 254, 255, 256,
		504, 1008, 4095, 8190, 16380, 32760, 65520,
	}
)

// aarch64Constants interleaves what movz, movn and orr can make, so that no range stands in for them.
func aarch64Constants() []int64 {
	constants := []int64{0, -1, 2, 127, -128, 256, 0x55555555, 0xff00ff00, 0x5555555555555555}
	for shift := 0; shift < 64; shift += 16 {
		for _, chunk := range []int64{1, 0x1234, 0x4000, 0x8000, 0xffff, 0x1ffff, 0x3fffc, 0x100000001} {
			value := chunk << shift
			constants = append(constants, value, ^value, int64(^uint32(value)), int64(int32(value)))
		}
	}
	return constants
}

func aarch64Dimensions(g *generator, seed *sample) (all []dimension) {
	name, variant := seed.in.Mnemonic, seed.Opcode.Variant
	arithmetic := aarch64Arithmetic.MatchString(name)
	for _, slot := range seed.Slots {
		general := g.regs.List[slot.Reg].Class == isa.GeneralRegs
		switch {
		case slot.Role == shape.Register && general && (variant || arithmetic):
			all = append(all, g.registerDimension(slot, variant, "xzr", "sp"))
		case slot.Role == shape.Register && variant && !seed.hasAddress() && !strings.Contains(seed.Key, "{"):
			all = append(all, g.registerDimension(slot, true))
		case slot.Role == shape.Displacement && aarch64Access.MatchString(name):
			all = append(all, numberDimension(seed, slot, aarch64Offsets, ":lo12:sym")...)
		case slot.Role == shape.Lane && strings.Contains(name, "mov"):
			all = append(all, numberDimension(seed, slot, []int64{0, 1})...)
		case slot.Role != shape.Number:
		case aarch64Access.MatchString(name) && strings.HasSuffix(seed.Key, "], imm"):
			all = append(all, numberDimension(seed, slot, aarch64Offsets)...)
		case name == "hint":
			all = append(all, numberDimension(seed, slot, []int64{0, 1, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32})...)
		case name == "fmov":
			all = append(all, numberDimension(seed, slot, nil, "0.0", "1.0")...)
		case name == "mov":
			all = append(all, numberDimension(seed, slot, aarch64Constants())...)
		case strings.HasPrefix(name, "movi") && variant:
			all = append(all, numberDimension(seed, slot, []int64{-256, -1, 0, 1, 8, 16, 255})...)
		case arithmetic:
			all = append(all, numberDimension(seed, slot, append([]int64{-1, 4095, 4096}, aarch64Small...), ":lo12:sym")...)
		case variant, name == "tbz", name == "tbnz":
			all = append(all, numberDimension(seed, slot, aarch64Small)...)
		}
	}
	return all
}

// aarch64Tests tells movz from movn and orr, and a scaled offset from an unscaled one.
func aarch64Tests(seed *sample, slot int) []table.Test {
	switch {
	case seed.in.Mnemonic == "mov" && seed.Slots[slot].Role == shape.Number:
		return []table.Test{{Question: table.OneChunk, Slot: slot}, {Question: table.OneChunk, Slot: slot, Argument: 1}}
	case seed.Slots[slot].Role == shape.Displacement:
		return alignments(slot)
	}
	return nil
}

var aarch64Lines = strings.Split(`dc zva, x1; ic ivau, x1; ic iallu; at s1e1r, x1; tlbi vae1, x1; tlbi vmalle1; `+
	`cfp rctx, x1; dvp rctx, x1; cpp rctx, x1; uxtw x1, w2; uxtb x1, w2; uxth x1, w2; uxtw w1, w2; `+
	`movz x1, #1; movz w1, #1; movn x1, #1; movn w1, #1; movz x1, #1, lsl #16; movz w1, #1, lsl #16; `+
	`movn x1, #1, lsl #16; movn w1, #1, lsl #16; rev64 x1, x2; bfc x1, #1, #2; bfc w1, #1, #2; `+
	`ubfm x1, x2, #1, #2; ubfm w1, w2, #1, #2; sbfm x1, x2, #1, #2; sbfm w1, w2, #1, #2; bfm x1, x2, #1, #2; `+
	`bfm w1, w2, #1, #2; smstart; smstop; smstart sm; smstop sm; msr daifset, #2; fmov z1.d, #0.0`, "; ")

var aarch64Synonyms = map[string][]string{
	"and": {"bic"}, "ands": {"bics"}, "orr": {"orn"}, "eor": {"eon"}, "mvn": {"not"}, "mov": {"dup", "ins", "umov", "cpy", "fmov"},
	"lsl": {"lslv"}, "lsr": {"lsrv"}, "asr": {"asrv"}, "ror": {"rorv"}, "umov": {"mov"}, "ins": {"mov"},
	"cmge": {"cmle"}, "cmgt": {"cmlt"}, "cmhi": {"cmlo"}, "cmhs": {"cmls"}, "fcmge": {"fcmle"}, "fcmgt": {"fcmlt"},
	"facge": {"facle"}, "facgt": {"faclt"}, "cmpge": {"cmple"}, "cmpgt": {"cmplt"}, "cmphi": {"cmplo"}, "cmphs": {"cmpls"},
	"cbge": {"cble"}, "cbgt": {"cblt", "cbge"}, "cbhi": {"cblo", "cbhs"}, "cbhs": {"cbls"}, "cblt": {"cble"}, "cblo": {"cbls"},
}

var (
	aarch64Widening   = strings.NewReplacer("sshll", "sxtl", "ushll", "uxtl")
	aarch64SingleList = regexp.MustCompile(`\{ (z\d+\.[a-z]) \}`)
)

func aarch64Spellings(seed *sample) []string {
	text := seed.in.Text
	name, arrangement, dotted := strings.Cut(seed.in.Mnemonic, ".")
	lines := []string{
		aarch64Widening.Replace(seed.without(len(seed.in.Operands) - 1)),
		aarch64SingleList.ReplaceAllString(text, "$1"),
	}
	if !strings.Contains(text, "lsl") {
		lines = append(lines, text+", lsl #0", strings.Replace(text, "]", ", lsl #0]", 1))
	}
	if strings.Contains(text, "pow2") {
		lines = append(lines, strings.Replace(text, "pow2", "all", 1))
	}
	if strings.Contains(seed.Key, "[x]") {
		lines = append(lines, strings.Replace(text, "]", ", #0]", 1), strings.Replace(text, "]", ", #0, mul vl]", 1))
	}
	for _, extension := range []string{"xtw]", "xtx]"} {
		lines = append(lines, strings.Replace(text, extension, extension[:3]+" #0]", 1))
	}
	for _, synonym := range aarch64Synonyms[name] {
		if dotted {
			synonym += "." + arrangement
		}
		lines = append(lines, seed.renamed(synonym)...)
	}
	if seed.in.Mnemonic == "b.eq" || seed.in.Mnemonic == "bc.eq" {
		for condition := range strings.FieldsSeq(string(aarch64.Conditions)) {
			lines = append(lines, seed.renamed(name+"."+condition, name+condition)...)
		}
	}
	return lines
}
