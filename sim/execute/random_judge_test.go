package execute

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// A random program is a list of trials. Each loads its operands from a pool of awkward values,
// runs one instruction, and records all that it could have changed.

func awkwardValue(r *rand.Rand) uint64 {
	fraction := [...]uint64{0, 1, 1 << 63, ^uint64(0), r.Uint64(), r.Uint64() << 44}[r.IntN(6)]
	switch sign := r.Uint64N(2); r.IntN(5) {
	case 0:
		return sign<<63 | [...]uint64{0, 1, 873, 896, 1022, 1023, 1024, 1053, 1054, 1085, 1086, 1150, 2046, 2047}[r.IntN(14)]<<52 | fraction>>12
	case 1, 2:
		return process.NaNBox | sign<<31 | [...]uint64{0, 1, 63, 126, 127, 128, 150, 157, 158, 189, 190, 254, 255}[r.IntN(13)]<<23 | fraction>>41
	case 3:
		return uint64(r.IntN(70) - 3)
	}
	return [...]uint64{fraction, 1 << 31, 1<<31 - 1, 1<<63 - 1}[r.IntN(4)]
}

const poolSize = 200

func pool(r *rand.Rand) string {
	var b strings.Builder
	for range poolSize {
		value := awkwardValue(r)
		fmt.Fprintf(&b, ".word %d, %d\n", int32(value), int32(value>>32))
	}
	return b.String()
}

// compareTrials holds our output to a judge's, in which each trial has a record of some bytes.
func compareTrials(t *testing.T, text, want string, trials []string, split func(string) []string) {
	t.Helper()
	got, _, err := run(t, text, "", Options{})
	ours, theirs := split(got), split(want)
	if err != nil || len(ours) != len(trials) || len(theirs) != len(trials) {
		t.Fatalf("%d trials gave %d records (%v), and the judge's %d", len(trials), len(ours), err, len(theirs))
	}
	for i, wrong := 0, 0; i < len(trials) && wrong < 10; i++ {
		if ours[i] != theirs[i] {
			wrong++
			t.Errorf("%s\n got %s\nwant %s", trials[i], ours[i], theirs[i])
		}
	}
}

const recordBytes = 32

func hexRecords(output string) (records []string) {
	for ; len(output) >= recordBytes; output = output[recordBytes:] {
		records = append(records, fmt.Sprintf("%x", output[:recordBytes]))
	}
	return records
}

// riscvTrials fills in each of the assembler's own patterns that neither jumps nor traps, each
// so many times.
func riscvTrials(r *rand.Rand, wide bool, each int) (trials []string) {
	most := 32 << alu.Truth(wide)
	for _, form := range slices.Concat(assemble.RISCVPatterns(wide)) {
		for name := range strings.FieldsSeq(form.Mnemonics) {
			name, _, _ = strings.Cut(name, ":")
			if strings.Contains(form.Operands, "*") || strings.Contains(form.Operands, "label") && name[0] != 'b' || form.Operands == "r csr" && name != "csrr" ||
				form.Operands == "r i12" && name != "li" || form.Operands == "f i12" || form.Operands == "r i32" || isa.Words("rd c. ja jr").Has(name[:min(2, len(name))]) ||
				isa.Words("b ecall ebreak unimp wfi mret uret ret auipc la lla sge sgeu sle sleu seq sne fscsr fssr frsr fsrm fsrmi").Has(name) {
				continue
			}
			if wide && isa.Words("zip unzip").Has(name) {
				continue
			}
			if isa.Words("fcvt.d.s fcvt.d.w fcvt.d.wu").Has(name) && strings.HasSuffix(form.Operands, "rm") {
				continue // they are exact, and GNU as takes no mode for them
			}
			for range each {
				operands, ints, floats := []string{}, 0, 0
				for shape := range strings.FieldsSeq(form.Operands) {
					choices := map[string][]any{
						"r": {fmt.Sprint("a", ints)}, "f": {fmt.Sprint("fa", floats)}, "mem": {"(s2)"}, "label": {"1f; li a0, 7; 1:"},
						"rm": {"rne", "rtz", "rdn", "rup", "rmm"}, "csr": {"fflags"}, "any": {r.IntN(32)}, "u5": {r.IntN(32)}, "u6": {r.IntN(most)},
						"i12": {r.IntN(4096) - 2048}, "u20": {r.IntN(1 << 20)},
					}[strings.TrimPrefix(shape, "=")]
					operands, ints, floats = append(operands, fmt.Sprint(choices[r.IntN(len(choices))])), ints+1, floats+1
				}
				trial := name + " " + strings.Join(operands, ", ")
				if name == "ctzw" {
					trial = "zext.w a1, a1; " + trial // qemu 7.2 counts on into the upper half, past the specification's 32
				}
				trials = append(trials, trial)
			}
			if !wide && widens(trials[len(trials)-1]) {
				trials = trials[:len(trials)-each]
			}
		}
	}
	for range 10 * each {
		trials = append(trials, fmt.Sprint("li a0, ", int64(awkwardValue(r))>>(64-most)>>r.IntN(most)))
	}
	for _, name := range []string{"sext.b", "sext.h", "zext.h", "zext.w"}[:3+alu.Truth(wide)] {
		trials = append(trials, slices.Repeat([]string{".option push; .option arch, -zba, -zbb; " + name + " a0, a1; .option pop"}, each)...)
	}
	return trials
}

// zicond lets tools from before Zicond judge it, as the vendor's instructions that it was made from.
const zicond = `.macro czero.eqz d, a, b; .insn r 0x7b, 6, 0, \d, \a, \b; .endm
.macro czero.nez d, a, b; .insn r 0x7b, 7, 0, \d, \a, \b; .endm
`

func TestRISCVAgainstQEMU(t *testing.T) {
	answers, seeds, each := judge.For(t), uint64(1), 20
	if judge.Full() {
		seeds, each = 2, 40
	}
	for _, c := range []struct{ bits, abi, load, store string }{{"32", "ilp32d", "lw", "sw"}, {"64", "lp64d", "ld", "sd"}} {
		for seed := range seeds {
			r := rand.New(rand.NewPCG(seed, 5))
			trials := riscvTrials(r, c.bits == "64", each)
			var b strings.Builder
			fmt.Fprintf(&b, ".option norelax\n.option arch, +c, +zba, +zbb, +zbc, +zbs, +zbkb, +zbkx\n.data\n.balign 8\npool: %scell: .dword 0\nout: .zero %d\n.text\n.globl _start\n_start: la s0, pool; la s1, out; la s2, cell\n", pool(r), recordBytes*len(trials))
			for _, trial := range trials {
				for i := range 4 {
					fmt.Fprintf(&b, "%s a%d, %d(s0); fld fa%[2]d, %[4]d(s0)\n", c.load, i, 8*r.IntN(poolSize), 8*r.IntN(poolSize))
				}
				fmt.Fprintf(&b, "sc.w zero, zero, (s1); fsd fa3, (s2); fsflagsi 0; fsrmi %d\n%s\nfrflags t0; fld ft0, (s2)\n", r.IntN(5), trial)
				fmt.Fprintf(&b, "%s a0, 0(s1); fsd fa0, 8(s1); sw t0, 16(s1); sltz t0, a0; sw t0, 20(s1); fsd ft0, 24(s1); addi s1, s1, 32\n", c.store)
			}
			b.WriteString("li a0, 1; la a1, out; sub a2, s1, a1; li a7, 64; ecall; li a0, 0; li a7, 93; ecall\n")
			command := fmt.Sprintf("riscv64-linux-gnu-gcc -march=rv%sg -mabi=%s -nostdlib -static random.s && qemu-riscv%[1]s -cpu rv%[1]s,zbkb=true,zbkx=true,xventanacondops=true a.out", c.bits, c.abi)
			want := answers.Shell(t, command, "", judge.Files{"random.s": zicond + b.String()})
			compareTrials(t, b.String(), want, trials, hexRecords)
		}
	}
}

// mipsTrials are those that SPIM defines: the divisor $t3 is small and positive, and the
// floating-point registers hold numbers of modest size.
func mipsTrials(r *rand.Rand) (trials []string) {
	mnemonics := map[string]string{
		"$t0, $t1, $t2":        "addu subu and or xor nor slt sltu sllv srlv srav mul movn movz seq sne sgt sgtu sge sgeu sle sleu rol ror",
		"$t0, $t1, $t3":        "div divu rem remu",
		"$t0, $t1, IMM":        "addiu slti sltiu",
		"$t0, $t1, BIG":        "addu subu and or xor slt sltu mul seq sge",
		"$t0, $t1, SMALL":      "sll srl sra andi ori xori rol ror",
		"$t0, $t1":             "move not negu clz clo",
		"$t0, BIG":             "li",
		"$t1, $t2":             "mult multu",
		"$t1, $t3":             "div divu",
		"$t0, 4($s2)":          "lb lbu lh lhu lw sb sh sw",
		"$t0, ODD($s2)":        "lb lwl lwr swl swr ulw usw ulh ulhu",
		"$t1, $t2, LABEL":      "beq bne blt bltu bgt bgtu ble bleu bge bgeu",
		"$t3, SMALL, LABEL":    "beq bne blt bgt ble bge",
		"$t1, LABEL":           "beqz bnez bltz blez bgtz bgez",
		"$f0, $f2, $f4":        "add.d sub.d mul.d div.d",
		"$f0, $f6, $f7":        "add.s sub.s mul.s div.s",
		"$f0, $f2":             "mov.d neg.d abs.d cvt.s.d cvt.w.d trunc.w.d",
		"$f0, $f7":             "mov.s neg.s abs.s cvt.d.s cvt.w.s cvt.d.w cvt.s.w",
		"$f2, $f4\nbc1t LABEL": "c.lt.d c.le.d c.eq.d",
		"$f6, $f7\nbc1f LABEL": "c.lt.s c.le.s c.eq.s",
	}
	for _, operands := range slices.Sorted(maps.Keys(mnemonics)) {
		for name := range strings.FieldsSeq(mnemonics[operands]) {
			for range 12 {
				label := fmt.Sprint("over", len(trials))
				trials = append(trials, name+" "+strings.NewReplacer("IMM", fmt.Sprint(int16(r.Int32())), "BIG", fmt.Sprint(int32(r.Uint32())>>r.IntN(30)),
					"SMALL", fmt.Sprint(1+r.IntN(31)), "ODD", fmt.Sprint(r.IntN(4)), "LABEL", label+"\nli $t0, 7\n"+label+":").Replace(operands))
			}
		}
	}
	return trials
}

func TestMIPSAgainstSPIM(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 6))
	trials := mipsTrials(r)
	var b strings.Builder
	b.WriteString(".data\ncell: .word 0, 0\n.text\nmain: la $s2, cell\n")
	for _, trial := range trials {
		fmt.Fprintf(&b, "li $t0, %d\nli $t1, %d\nli $t2, %d\nli $t3, %d\njal prepare\n%s\njal record\n", int32(r.Uint32()), int32(awkwardValue(r)), int32(awkwardValue(r)), 1+r.IntN(31), trial)
	}
	b.WriteString(source("li $v0, 10 / syscall / prepare: sw $t1, 0($s2) / sw $t2, 4($s2) / mtc1 $t0, $f0 / mtc1 $t1, $f1 / mtc1 $t3, $f8 / cvt.d.w $f4, $f8 / " +
		"sra $t4, $t0, 25 / mtc1 $t4, $f8 / cvt.d.w $f2, $f8 / cvt.s.d $f6, $f4 / div.d $f8, $f2, $f4 / cvt.s.d $f8, $f8 / mov.s $f7, $f8 / jr $ra / record: li $v0, 1"))
	// SPIM's mul leaves HI and LO as MARS's does, so they are compared after every trial.
	for _, fetch := range []string{"move $a0, $t0", "mfhi $a0", "mflo $a0", "mfc1 $a0, $f0", "mfc1 $a0, $f1", "lw $a0, 0($s2)", "lw $a0, 4($s2)"} {
		b.WriteString(source(fetch + " / li $v0, 1 / syscall / li $a0, 32 / li $v0, 11 / syscall"))
	}
	b.WriteString(source("li $a0, 10 / syscall / jr $ra"))
	want := judge.For(t).Shell(t, "spim -stext 4000000 -file random.s | sed '1,/exceptions.s$/d'", "", judge.Files{"random.s": b.String()})
	compareTrials(t, b.String(), want, trials, func(output string) []string { return strings.Split(strings.TrimSuffix(output, "\n"), "\n") })
}

// widens reports whether an instruction makes a program a 64-bit one.
func widens(trial string) bool {
	file, _ := parse.Read("trial.s", []byte("addi a0, a0, 1\n"+trial), syntax.RISCV)
	im, err := Load(file, Options{})
	return err == nil && im.WordBytes == 8
}
