package execute

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
)

func TestEachSimulatorsOwnWays(t *testing.T) {
	const (
		riscvPrints = " / li a7, 1 / ecall"
		mipsPrints  = " / li $v0, 1 / syscall"
		eduData     = `.data / f: .asciiz "%d" / p: .word 0 / v: .word 0 / .code / `
		eduPrints   = " / sd r3, v(r0) / daddi r14, r0, p / syscall 5 / syscall 0"
		reals       = ".data / d: .double 0.1 / s: .float 1.5 / .text / l.d $f12, d / li $v0, 3 / syscall / l.s $f12, s / li $v0, 2 / syscall"
	)
	for _, c := range []struct{ dialect, text, want string }{
		{"spim", reals, "0.1000000000000000061.50000000"},
		{"", "li $t0, 6 / mtlo $t0 / div $t0, $zero / mflo $a0" + mipsPrints, "6"},
		{"", reals, "0.11.5"},
		{"ripes", "li a0, 42 / li a7, 34 / ecall", "0x002a"},
		{"ripes", "li sp, 64 / c.addi16sp 16 / c.addi4spn a1, 8 / c.sw a1, a1, 4 / c.lwsp a0, 12" + riscvPrints, "88"},
		{"venus", "li a1, 5 / csrw tohost, a1 / ebreak / csrr a1, 0x51e / li a0, 1 / ecall", "5"},
		{"", ".text 0x400100 / main: la $a0, main" + mipsPrints, "4194560"},
		{"", "main: j far / .text 0x400200 / far: nop / .data / .text / here: la $a0, here" + mipsPrints, "4194820"},
		{"", "main: nop / nop / .text 0x400004 / nop / li $v0, 1", "the code before this already reaches 0x400008"},
		{"", eduData + "daddi r1, r0, -1 / dmuhu r3, r1, r1" + eduPrints, "-2"},
		{"", eduData + "daddi r1, r0, -1 / multu r1, r1 / mfhi r3" + eduPrints, "4294967294"},
		{"", eduData + "daddi r1, r0, 7 / sd r1, 32768(r0) / ld r3, 32768(r0)" + eduPrints, "7"},
		{"", eduData + "daddi r1, r0, 7 / daddi r2, r0, 2 / ddiv r3, r1, r2 / ddiv r3, r2 / mflo r3" + eduPrints, "1"},
		{"", eduData + "ddiv r3, r1, r0" + eduPrints, "division by zero"},
		{"", ".text / sw t0, 20(zero)" + riscvPrints, "if the program is for Ripes, which allows this, give --dialect ripes"},
	} {
		file, err := parse.ReadWith(syntax.Flags{Dialect: c.dialect}, "a.s", []byte(source(c.text)), syntax.RISCV, syntax.MIPS)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		_, err = Run(context.Background(), file, Options{}, NewInput(strings.NewReader("")), &out, io.Discard)
		if err == nil && out.String() != c.want || err != nil && (len(c.want) < 16 || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q (%v), want %q", c.text, &out, err, c.want)
		}
	}
}

func TestRARSPrintsTheLow32Bits(t *testing.T) {
	const wide = "li a0, 0x1fffffffe / "
	for _, c := range []struct {
		dialect, text, want string
		noted               bool
	}{
		{"rars", wide + "li a7, 1 / ecall", "-2", false},
		{"rars", wide + "li a7, 34 / ecall", "0xfffffffe", false},
		{"rars", wide + "li a7, 35 / ecall", strings.Repeat("1", 31) + "0", false},
		{"rars", wide + "li a7, 36 / ecall", "4294967294", false},
		{"ripes", wide + "li a7, 1 / ecall", "8589934590", false},
		{"gnu", wide + "li a7, 1 / ecall", "8589934590", false},
		{"", wide + "li a7, 1 / ecall", "-2", true},
		{"", "li a0, -2 / li a7, 1 / ecall", "-2", false},
	} {
		file, err := parse.ReadWith(syntax.Flags{Dialect: c.dialect, Bits: 64}, "a.s", []byte(source(c.text)), syntax.RISCV)
		if err != nil {
			t.Fatal(err)
		}
		var out, notes strings.Builder
		_, err = Run(context.Background(), file, Options{}, NewInput(nil), &out, &notes)
		if noted := strings.Contains(notes.String(), "a.s:3: RARS prints only the low 32 bits"); err != nil || out.String() != c.want || noted != c.noted {
			t.Errorf("%s in %q: got %q and the note %q (%v), want %q", c.text, c.dialect, &out, &notes, err, c.want)
		}
	}
}
