package unstated

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute"
)

func TestCheck(t *testing.T) {
	const (
		data      = `.data / w: .word 0x41424344, 0 / s: .asciiz "abc" / .text / main: `
		firstByte = data + "nop / lb $a0, w / li $v0, 1 / syscall"
		padded    = ".data / b: .byte 1 / w: .word 7 / .text / "
		overflows = "main: li a0, 1 / slli a0, a0, 31 / li a7, 1 / ecall"
	)
	for _, c := range []struct {
		text  string
		flags syntax.Flags
		line  int
		flag  string
	}{
		{text: firstByte, line: 6, flag: "--endian big"},
		{text: firstByte, flags: syntax.Flags{Endian: "little"}},
		{text: firstByte, flags: syntax.Flags{Dialect: "mars"}},
		{text: data + "la $a0, w / li $v0, 4 / syscall", line: 7, flag: "--endian big"},
		{text: data + "lw $t0, s / sw $t0, w / la $a0, w / li $v0, 4 / syscall"},
		{text: overflows, line: 2, flag: "--bits 64"},
		{text: overflows, flags: syntax.Flags{Bits: 32}},
		{text: `.attribute arch, "rv32g" / ` + overflows},
		{text: "main: li t0, 1 / slli t0, t0, 31 / li a0, 3 / li a7, 1 / ecall"},
		{text: "main: li a0, 5 / li a7, 34 / ecall"},
		{text: "li a0, 0xffffffff / li a7, 1 / ecall"},
		{text: padded + ".globl _start / _start: la t0, b / lw a0, 4(t0) / li a7, 93 / ecall", line: 3, flag: "--dialect gnu or --dialect rars"},
		{text: padded + "la t0, b / lb a0, 4(t0) / li a7, 1 / ecall", line: 3, flag: "--dialect rars or --dialect ripes"},
		{text: padded + "la t0, b / lb a0, 4(t0) / li a7, 1 / ecall", flags: syntax.Flags{Dialect: "rars"}},
		{text: padded + "lw a0, w / li a7, 1 / ecall"},
		{text: padded + "la t0, b / lb a0, 4(t0) / li a7, 10 / ecall", line: 3, flag: "--dialect rars or --dialect ripes"},
		{text: padded + "la t0, w / lw a0, 0(t0) / li a7, 10 / ecall"},
		{text: padded + "li a0, 1 / li a7, 1 / ecall / la a0, b / ecall", line: 9, flag: "--dialect rars or --dialect ripes"},
		{text: padded + "la a0, b / li a7, 1 / ecall", flags: syntax.Flags{Dialect: "ripes"}},
		{text: padded + "la a0, b / addi a1, a0, 1 / sub a0, a1, a0 / li a7, 1 / ecall"},
		{text: padded + "li a0, 0x10010000 / lb a0, 0(a0) / li a7, 1 / ecall"},
		{text: "li t0, -8 / srli t0, t0, 1", line: 2, flag: "--bits 64"},
	} {
		file, err := parse.ReadWith(c.flags, "test.s", []byte(strings.ReplaceAll(c.text, " / ", "\n")), syntax.RISCV, syntax.MIPS)
		if err != nil {
			t.Fatal(err)
		}
		im, err := execute.Load(file, execute.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if line, remark := Check(im, execute.Options{}, execute.NewInput(nil)); line != c.line || remark != nil && !strings.Contains(remark.Message, c.flag) {
			t.Errorf("%s with %v: got %v, want line %d", c.text, c.flags, remark, c.line)
		}
	}
}
