package assemble

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble/survey"
)

// settled reads a source whose lines are parted by " / ".
func settled(t *testing.T, text, dialect string) *syntax.File {
	t.Helper()
	file, err := parse.ReadWith(syntax.Flags{Dialect: dialect}, "a.s", []byte(strings.ReplaceAll(text, " / ", "\n")), syntax.RISCV, syntax.MIPS)
	if err == nil {
		err = SettleDialect(file)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return file
}

func TestTheWholeProgramChoosesTheDialect(t *testing.T) {
	for text, want := range map[string]string{
		"li a7, 10 / ecall":                                                         "rars ripes",
		"li a7, 10 / ecall # .eqv .end_macro":                                       "rars ripes",
		"li a7, 5 / ecall":                                                          "rars",
		".eqv N 3 / .data / .zero 4 / .text / li a7, 1 / ecall":                     "rars",
		".data / .zero 4 / .text / li a7, 1 / ecall":                                "ripes",
		"lw a0 0 sp / li a7 1 / ecall":                                              "ripes",
		"li a7, 2 / ecall":                                                          "ripes rars",
		"fmv.s fa0, ft0 / li a7, 2 / ecall":                                         "rars",
		"li a0, 10 / ecall":                                                         "venus",
		"li a7, 1 / loop: li a0, 7 / ecall":                                         "rars ripes",
		"li a7, 1 / loop: li a0, 4 / ecall":                                         "rars ripes venus",
		"li a7, 999 / loop: li a1, 2 / li a0, 17 / ecall":                           "venus",
		"li a7, 3 / loop: mv a1, a7 / li a0, 17 / ecall":                            "venus rars",
		"sw a7, 0(sp) / li a0, 10 / ecall":                                          "venus",
		"li t0, 1 / mv a7, t0 / li a0, 10 / ecall":                                  "rars ripes gnu venus",
		"li a7, 1 / li a1, 3 / l: li a0, 10 / ecall / addi a1, a1, -1 / bnez a1, l": "rars ripes venus",
		".globl _start / _start: li a7, 93 / ecall":                                 "gnu rars ripes",
		"_start: li a7, 1 / ecall / li a7, 10 / ecall":                              "rars ripes",
		".type f, @function / f: ret":                                               "gnu",
		"li $v0, 10 / syscall":                                                      "spim mars",
		"$L1: bnez $t0, $L1 / j $L2 / $L2: li $v0, 10 / syscall":                    "spim mars",
		"$L1: bne $2, $0, $L1 / nop / jr $31 / nop":                                 "gnu",
		"mov.s $f12, $f0 / li $v0, 2 / syscall":                                     "mars spim",
		"mfhi $t0 / ori $2, 10 / syscall":                                           "spim mars",
		`.data / .asciiz "" / .text / lw a7, 0(sp) / li a0, 1 / ecall`:              "rars ripes gnu venus",
		"main: li $4, 5 / j $L1 / li $4, 6 / $L1: move $2, $4":                      "spim mars",
		"main: beq $4, $0, $L1 / li $4, 6 / $L1: jr $31":                            "spim mars",
		"main: j $L2 / $L1: li $4, 6 / $L2: jr $31 / nop":                           "spim mars",
		"main: beq $4, $0, out / li $4, 6 / $L1: nop / out: jr $31 / nop":           "spim mars",
		"main: jr $31 / li $2, 5":                                                   "gnu",
		"main: bnez $1, $BB0_2 / addiu $2, $zero, 2 / $BB0_2: jr $ra / nop":         "gnu",
		"main: j .L1 / li a0, 6 / .L1: mv a1, a0":                                   "rars ripes venus gnu",
		"main: beqz a0, out / .L1: li a0, 6 / out: ret":                             "rars ripes venus gnu",
		"main: beqz a0, .L1 / li a0, 6 / .L1: ret":                                  "gnu",
		"main: dsll $t0, $t0, 32 / jr $ra":                                          "spim mars",
		"main: jal f / halt / f: dsll $t0, $t0, 32 / jr $ra":                        "winmips64 edumips64",
		"dsll $t0, $t0, 32":                                                         "winmips64 edumips64",
		".eqv r1 $t0 / .text / add r1, r1, r1":                                      "mars",
		"li $v0, 34 / syscall":                                                      "mars",
		"N = 4 / li $v0, N":                                                         "spim",
		"li $v0, 4001 / syscall":                                                    "gnu",
		"daddi r1, r0, 1 / halt":                                                    "winmips64 edumips64",
		".data / c: .word32 0x10000 / .code / lwu r1, c(r0) / halt":                 "winmips64",
		"daddi r1, r0, 1 / syscall 0":                                               "edumips64",
	} {
		chosen, rivals := chooseDialect(survey.Of(settled(t, text, "")))
		got := chosen.Key
		for _, rival := range rivals {
			got += " " + rival.Key
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWhatIsDeclaredWinsOverAWideConstant(t *testing.T) {
	for text, want := range map[string]bool{
		"li t0, 1":                                      false,
		"addw t0, t0, t0":                               true,
		"amoadd.d.aq t0, t1, (t2)":                      true,
		"li t0, 0x100000001":                            true,
		"sw ra, 0(sp) / li t0, 0x100000001":             false,
		`.attribute arch, "rv32g" / li t0, 0x100000001`: false,
		`.attribute arch, "rv64g" / li t0, 1`:           true,
	} {
		if got := survey.Of(settled(t, text, "")).Wide; got != want {
			t.Errorf("%s: wide is %v", text, got)
		}
	}
}

func TestADoubtNamesItsLineAndTheFlag(t *testing.T) {
	for text, want := range map[string]string{
		"li a0, 5 / li a7, 1 / ecall":                                                     "",
		"li a7, 5 / ecall / li a7, 34 / ecall":                                            "",
		"main: j $L1 / li $4, 6 / $L1: jr $31 / nop":                                      "a.s:2: this is taken to be a compiler's code",
		"main: j $L1 / li $4, 6 / $L1: jr $31 / move $2, $4":                              "",
		"main: j $L1 / nop / $L1: jr $31 / nop":                                           "",
		"li a7, 3 / loop: mv a1, a7 / li a0, 17 / ecall":                                  "a.s:4: Venus and RARS differ on which register",
		".globl _start / _start: li a0, 0x80000000 / addw a0, a0, a0 / li a7, 93 / ecall": "a.s:2: GNU and RARS differ on whether this constant is negative",
		"li a0, 5 / li a7, 35 / ecall":                                                    "a.s:3: RARS and Ripes differ on what system call 35 does",
		"li a0, 010 / li a7, 1 / ecall":                                                   "a.s:1: RARS and Ripes differ on whether a number that starts with 0 is octal",
		".data / .align 2 / .text / li a7, 1 / ecall":                                     "a.s:2: RARS and Ripes differ on whether .align counts bytes",
		"li a7, 1 / loop: li a0, 4 / ecall":                                               "a.s:3: RARS and Venus differ on which register",
		"mov.s $f12, $f0 / li $v0, 2 / syscall":                                           "a.s:3: MARS and SPIM differ on what system call 2 does",
	} {
		got := strings.Join(settled(t, text, "").Notes, "\n")
		if !strings.HasPrefix(got, want) || (want == "") != (got == "") || want != "" && !strings.Contains(got, "--dialect") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if notes := settled(t, "li a0, 010 / li a7, 35 / ecall", "rars").Notes; notes != nil {
		t.Errorf("a dialect that is named leaves %q", notes)
	}
}

func TestLiteralsAreRespeltAsTheDialectReadsThem(t *testing.T) {
	for _, c := range []struct{ dialect, text, want string }{
		{"ripes", "addi t0, t0, -010", "addi t0, t0, -10"},
		{"rars", "addi t0, t0, -010", "addi t0, t0, -010"},
		{"spim", `.byte 012, 0x012, x012, '0', "012", 0.012 / li $t0, 1`, `.byte 12, 0x012, x012, '0', "012", 0.012`},
		{"", "andi t0, t0, 0xff3", "andi t0, t0, -13"},
		{"ripes", "c.lui s0, -8192", "c.lui s0, -2"},
		{"", "andi t0, t0, 4083", "andi t0, t0, 4083"},
		{"", `.string "\u00e91\\u0041" / li a0, 1`, `.string "\303\2511\\u0041"`},
		{"rars", "li t0, 0x80000000 / addw t0, t0, t0", "li t0, -2147483648"},
		{"rars", "li t0, 0x080000000 / addw t0, t0, t0", "li t0, 0x080000000"},
		{"", "li t0, 0x80000000 / addw t0, t0, t0", "li t0, 0x80000000"},
	} {
		if got := settled(t, c.text, c.dialect).Statements[0].Text; got != c.want {
			t.Errorf("%s in %q: got %s", c.text, c.dialect, got)
		}
	}
}

func TestDataIsWhereSPIMsBareMachineHasItIfNothingElseReachesIt(t *testing.T) {
	for text, want := range map[string]uint64{
		"lui $8, 0x1000 / lw $9, 0($8)":                  0x1000_0000,
		"lui $8, 4096 / lw $9, 0($8)":                    0x1000_0000,
		"lui $8, 0x1000 / lw $9, x":                      0x1001_0000,
		"lui $8, 0x1000 / lui $9, 0x1001 / lw $9, 0($9)": 0x1001_0000,
		"lui $8, 0x1000 / subi $8, $8, 4":                0x1001_0000,
	} {
		x, err := Assemble(settled(t, ".data / x: .word 7 / .text / main: "+text, ""), Options{})
		if err != nil || x.Labels[0].Address != want {
			t.Errorf("%s: got %#x, %v", text, x.Labels, err)
		}
	}
}

func TestCodeThatNothingElseReachesRunsBeforeStart(t *testing.T) {
	for text, want := range map[string]int32{
		"li s0, 1 / _start: li a7, 1 / ecall":                  0,
		"f: ret / _start: jal f / li a7, 1 / ecall":            1,
		".globl _start / li s0, 1 / _start: li a7, 93 / ecall": 1,
	} {
		if x, err := Assemble(settled(t, ".text / "+text, ""), Options{}); err != nil || x.Entry != want {
			t.Errorf("%s: starts at %d, %v", text, x.Entry, err)
		}
	}
}

func TestNoConstantWidensVenus(t *testing.T) {
	for text, dialect := range map[string]string{
		"li t0, 0x100000001":                      "venus",
		"li t0, 0x100000001 / li t1, 0x100000002": "venus",
		"li t0, 0x100000001 / li a0, 10 / ecall":  "",
	} {
		file := settled(t, text, dialect)
		s := survey.Of(file)
		if chooseDialect(s); s.Wide || len(file.Notes) != 1 || !strings.Contains(file.Notes[0], "a.s:1: registers have 32 bits") {
			t.Errorf("%s: wide is %v, with the notes %q", text, s.Wide, file.Notes)
		}
	}
}
