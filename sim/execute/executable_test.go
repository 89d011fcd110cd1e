package execute

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/linked"
	"github.com/pipescope/pipescope/sim/execute/linked/elftest"
)

func runELF(contents, input string) (output string, status int, err error) {
	file := &syntax.File{Name: "a.out", Syntax: linked.Syntax([]byte(contents)), Executable: contents}
	var out strings.Builder
	status, err = Run(context.Background(), file, Options{MaxSteps: 100_000}, NewInput(strings.NewReader(input)), &out, &out)
	return out.String(), status, err
}

const (
	rv32, rv64   = `.attribute arch, "rv32gc" / `, `.attribute arch, "rv64gc" / `
	o32, n64     = ".set noreorder / ", ".section .mdebug.abi64 / .text / .set noreorder / "
	exit         = " / li a7, 93 / ecall"
	greeting     = ` / .data / hi: .ascii "hi\n"`
	semihosting  = " / .option push / .option norvc / slli zero, zero, 31 / ebreak / srai zero, zero, 7 / .option pop"
	hostRegister = " / .data / tohost: .dword 0 / fromhost: .dword 0"
)

func TestExecutables(t *testing.T) {
	const write = "_start: li a0, 1 / la a1, hi / li a2, 3 / li a7, 64 / ecall" + exit + greeting
	mipsWrite := func(write, exit string) string {
		return "_start: li $4, 1 / la $5, hi / li $6, 3 / li $2, " + write + " / syscall / b out / move $4, $2 / li $4, 9 / out: li $2, " + exit + " / syscall" + greeting
	}
	for name, c := range map[string]struct {
		elftest.Program
		output string
		status int
	}{
		"RV32":               {elftest.Program{Source: rv32 + write}, "hi\n", 3},
		"RV64":               {elftest.Program{Source: rv64 + write}, "hi\n", 3},
		"o32":                {elftest.Program{Source: o32 + mipsWrite("4004", "4246")}, "hi\n", 3},
		"o32, big":           {elftest.Program{Source: o32 + mipsWrite("4004", "4246"), Endian: "big"}, "hi\n", 3},
		"n64":                {elftest.Program{Source: n64 + mipsWrite("5001", "5205")}, "hi\n", 3},
		"n64, big":           {elftest.Program{Source: n64 + mipsWrite("5001", "5205"), Endian: "big"}, "hi\n", 3},
		"MIPS's errors":      {elftest.Program{Source: o32 + "_start: li $2, 4309 / syscall / addu $4, $2, $7 / li $2, 4001 / syscall"}, "", 89 + 1},
		"the thread pointer": {elftest.Program{Source: o32 + "_start: li $4, 7 / li $2, 4283 / syscall / rdhwr $3, $29 / addiu $4, $3, 1 / li $2, 4001 / syscall"}, "", 8},
		"an annulled slot":   {elftest.Program{Source: o32 + "_start: li $4, 2 / bnel $0, $0, _start / li $4, 3 / li $2, 4001 / syscall"}, "", 2},
		"its name":           {elftest.Program{Source: rv64 + "_start: ld a0, 0(sp) / ld a1, 8(sp) / li a2, 5 / li a7, 64 / ecall" + exit}, "a.out", 5},
		"a heap that is given back is zero": {elftest.Program{Source: rv64 + "_start: li a7, 214 / li a0, 0 / ecall / mv s0, a0 / addi a0, s0, 64 / ecall / " +
			"sd a7, 8(s0) / mv a0, s0 / ecall / addi a0, s0, 64 / ecall / ld a0, 8(s0)" + exit}, "", 0},
		"code in a mapping": {elftest.Program{Source: rv64 + "_start: li a0, 0 / li a1, 1 / li a3, 0x22 / li a7, 222 / ecall / " +
			"li t0, 0x80824519 / sw t0, 0(a0) / jalr a0" + exit}, "", 6},
		"semihosting": {elftest.Program{Board: true, Source: rv32 + "_start: li a0, 3 / la a1, hi" + semihosting + " / li a0, 0x20 / la a1, end" + semihosting +
			greeting + " / .align 2 / end: .word 0x20026, 4"}, "h", 4},
		"tohost, from a handler": {elftest.Program{Board: true, Source: rv64 + "_start: la t0, handler / csrw mtvec, t0 / .word 0xffffffff / .align 2 / " +
			"handler: csrr t0, mcause / slli t0, t0, 1 / ori t0, t0, 1 / sd t0, tohost, t1 / j _start" + hostRegister}, "", 2},
		"a board's stack is anywhere": {elftest.Program{Board: true, Source: rv32 + "_start: li sp, 0x90000000 / sw sp, -4(sp) / lbu a0, -1(sp)" + exit}, "", 0x90},
	} {
		if output, status, err := runELF(c.Build(t), ""); err != nil || output != c.output || status != c.status {
			t.Errorf("%s: got %q and status %d (%v), want %q and %d", name, output, status, err, c.output, c.status)
		}
	}
}

func TestFaultsInExecutables(t *testing.T) {
	for text, want := range map[string]string{
		"_start: nop / lw a0, 0(zero)":          "a.out: in _start+0x2: bad address: load from 0x0",
		"_start: nop / .word 0x02000057":        "illegal instruction: 0x02000057 at 0x400002\nit is vadd.vv",
		"_start: li a7, 220 / ecall":            "system call 220 is not supported",
		"_start: li a2, 6 / li a7, 131 / ecall": "the program called abort",
	} {
		if _, _, err := runELF(elftest.Program{Source: rv64 + text}.Build(t), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// The numbers are those of libgloss/riscv and sys/_default_fcntl.h in newlib 3.3.
func TestNewlibsCalls(t *testing.T) {
	writing := func(flags string) string {
		return "la a0, f / li a1, " + flags + " / li a7, 1024 / ecall / la a1, f / li a2, 1 / li a7, 64 / ecall / "
	}
	const size = "la a0, f / la a1, b / li a7, 1038 / ecall / lw a0, b+48"
	for name, c := range map[string]struct {
		text   string
		status int
	}{
		"w creates and empties":     {writing("0x601") + writing("0x601") + size, 1},
		"a creates and appends":     {writing("0x209") + writing("0x209") + size, 2},
		"Linux's flags":             {writing("0x441") + writing("0x441") + size, 2},
		"O_EXCL":                    {writing("0xa01") + "la a0, f / li a1, 0xa01 / li a7, 1024 / ecall / neg a0, a0", 17},
		"access":                    {writing("0x601") + "la a0, f / li a7, 1033 / ecall", 0},
		"stat of a missing file":    {"la a0, f / la a1, b / li a7, 1038 / ecall / neg a0, a0", 2},
		"seconds fill a doubleword": {"la a0, b / li a7, 169 / ecall / lw a0, b+4 / lw a1, b+8 / snez a1, a1 / add a0, a0, a1", 1},
	} {
		contents := elftest.Program{Source: rv32 + "_start: " + c.text + exit + ` / .data / b: .space 128 / f: .asciz "f"`}.Build(t)
		folder, err := files.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		file, o := &syntax.File{Name: "a.out", Syntax: syntax.RISCV, Executable: contents}, Options{Surroundings: Surroundings{Files: folder}}
		if status, err := Run(context.Background(), file, o, NewInput(nil), io.Discard, io.Discard); err != nil || status != c.status {
			t.Errorf("%s: got status %d (%v), want %d", name, status, err, c.status)
		}
	}
}

func TestDamagedExecutablesAreRefused(t *testing.T) {
	whole := elftest.Program{Source: rv64 + "_start: li a0, 0" + exit + greeting}.Build(t)
	patched := func(at int, bytes string) string { return whole[:at] + bytes + whole[at+len(bytes):] }
	const kind, entry, segment = 16, 24, 64
	for want, contents := range map[string]string{
		"a.out is damaged":                  whole[:100],
		"has yet to be linked":              patched(kind, "\x01"),
		"build it again with -static":       patched(segment, "\x03"),
		"no code at its entry point":        patched(entry, "\x00\x00\x00\x01"),
		"beyond the end of the file":        patched(segment+8, "\x00\x00\x00\x01"),
		"an impossible size or address":     patched(segment+40, "\xff\xff\xff\xff\xff\xff\xff\xff"),
		"at 0x7f800000, where the stack is": patched(segment+40, "\x00\x00\x00\x00\x01"),
	} {
		if _, _, err := runELF(contents, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzExecutable(f *testing.F) {
	f.Add(elftest.Program{Source: rv32 + "_start: li a0, 0" + exit + hostRegister, Board: true}.Build(f))
	f.Add(elftest.Program{Source: rv64 + "_start: li a7, 214 / ecall" + exit + greeting}.Build(f))
	f.Add(elftest.Program{Source: n64 + "_start: bnel $0, $0, _start / nop / li $2, 5205 / syscall", Endian: "big"}.Build(f))
	f.Fuzz(func(t *testing.T, contents string) {
		if linked.Syntax([]byte(contents)) == 0 {
			return
		}
		if _, _, err := runELF(contents, "1\n"); err != nil && !strings.HasPrefix(err.Error(), "a.out") {
			t.Errorf("an error that does not name the file: %v", err)
		}
	})
}
