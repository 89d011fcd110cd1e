package execute

import (
	"context"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

const printA0, printMIPS = "li a7, 1 / ecall", "li $v0, 1 / syscall"

// counting adds one to an instruction's immediate each time round.
const counting = "main: li s0, 3 / la s1, site / site: addi a0, zero, 5 / " + printA0 +
	" / lw t0, 0(s1) / li t1, 0x100000 / add t0, t0, t1 / sw t0, 0(s1) / addi s0, s0, -1 / bnez s0, site"

func TestCodeIsInMemory(t *testing.T) {
	for text, want := range map[string]string{
		"main: addi a0, zero, 7 / lw a0, main / " + printA0:    "7341331",
		"main: addiu $a0, $0, 7 / lw $a0, main / " + printMIPS: "604241927",
		counting: "567",
		// The next instruction changes, and then changes back.
		"main: la s1, site / lw s2, site / lw s3, other / li s0, 2 / again: sw s3, 0(s1) / site: li a0, 1 / " + printA0 +
			" / mv s3, s2 / addi s0, s0, -1 / bnez s0, again / ret / other: li a0, 2": "21",
		// Code is copied to data, to the stack and to room in the text.
		".data / room: .space 8 / .text / main: la t0, room / lw t1, f / sw t1, 0(t0) / lw t1, f+4 / sw t1, 4(t0) / jalr t0 / " + printA0 +
			" / li a7, 10 / ecall / f: li a0, 9 / ret": "9",
		"main: lw $t1, f / sw $t1, -8($sp) / lw $t1, f+4 / sw $t1, -4($sp) / addiu $t0, $sp, -8 / jalr $t0 / " + printMIPS +
			" / li $v0, 10 / syscall / f: li $a0, 8 / jr $ra": "8",
		"_start: la t0, room / li t1, 0x80824519 / sw t1, 0(t0) / call room / " + printA0 + " / li a7, 10 / ecall / room: .zero 4 / nop": "6",
		// Numbers among instructions are instructions.
		"_start: .word 0x00300513 / addi a0, a0, 1 / .word 0x00250513 / " + printA0 + ` / .string "\377\377\377"`: "6",
		// Strings are passed over, though their letters spell instructions.
		`s: .string "some text" / la a0, s / li a7, 4 / ecall / .string "hello world"`: "some text",
	} {
		t.Run(text, func(t *testing.T) { expect(t, source(text), "", want, 0) })
	}
}

func TestAFaultNamesTheStoreThatChangedTheCode(t *testing.T) {
	for text, want := range map[string]string{
		"main: la $t0, end / sw $0, 0($t0) / end: li $v0, 10 / syscall":              "system call 0 is not supported; earlier, a store at line 2 overwrote the instruction at line 3",
		"main: la t0, end / sw zero, 0(t0) / sw zero, 4(t0) / end: nop / nop":        "a store at line 2 overwrote the instruction at line 4",
		"main: la t0, end / sb zero, 2(t0) / end: li a7, 10 / ecall":                 "a store at line 2 overwrote the instruction at line 3",
		"main: la a0, end / li a1, 0 / li a2, 4 / call memset / end: nop / li a7, 1": "a store at line 4 overwrote the instruction at line 5",
		// The changed instruction never runs, or is what it was.
		"main: la t0, end / sw zero, 0(t0) / li a7, 999 / ecall / end: nop":        "",
		"main: la t0, end / lw t1, 0(t0) / sw t1, 0(t0) / end: li a7, 999 / ecall": "",
	} {
		_, _, ran := run(t, source(text), "", Options{})
		for _, err := range []error{ran, drain(image(t, source(text), Options{}).Stream(nil).Clone())} {
			if err == nil || !strings.Contains(err.Error(), want) || want == "" && strings.Contains(err.Error(), "overwrote") {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestRewindingRestoresCode(t *testing.T) {
	s := image(t, source(counting), Options{}).Stream(nil)
	var checkpoints []sim.Stream
	var texts []string
	for op := new(sim.Op); ; s.Commit(op.Seq) {
		if checkpoints = append(checkpoints, s.Clone()); !s.Fetch(op) {
			break
		}
		s.Execute(op)
		if in := s.Code()[op.Slot]; in.Line == 3 {
			texts = append(texts, in.Text)
		}
	}
	if got := strings.Join(texts, "; "); got != "addi a0, zero, 5; addi a0, zero, 6; addi a0, zero, 7" {
		t.Errorf("the pipeline was shown %s", got)
	}
	for i, c := range checkpoints {
		if err := drain(c); err != nil || c.(*Stream).Result().Output != "567" {
			t.Errorf("from step %d it prints %q (%v)", i, c.(*Stream).Result().Output, err)
		}
	}
}

func TestAWrongPathDoesNotChangeCode(t *testing.T) {
	s := image(t, source("main: la t0, site / j site / sw zero, 0(t0) / site: li a0, 4 / "+printA0), Options{}).Stream(nil)
	var jump sim.Op
	for range 3 {
		jump = step(t, s)
		s.Commit(jump.Seq)
	}
	s.Redirect(jump.Slot + 1)
	if step(t, s); s.Fetch(new(sim.Op)) {
		t.Error("it fetched the instruction that was stored over")
	}
	s.Squash(jump.Seq)
	if err := drain(s); err != nil || s.Result().Output != "4" {
		t.Errorf("it prints %q (%v)", s.Result().Output, err)
	}
}

func TestCodeMadeFromInputNeedsTheInputFirst(t *testing.T) {
	im := image(t, source("main: li a7, 5 / ecall / slli a0, a0, 20 / ori a0, a0, 0x513 / sw a0, site, t0 / site: nop / "+printA0), Options{})
	input := NewInput(strings.NewReader("12\n"))
	if err := drain(im.Stream(input)); err == nil || !strings.Contains(err.Error(), "6:7: the program goes on to code that it has written") {
		t.Errorf("before the input was known: %v", err)
	}
	if s := im.Stream(input); drain(s) != nil || s.Result().Output != "12" {
		t.Errorf("afterwards it prints %q", s.Result().Output)
	}
}

func TestByteOrders(t *testing.T) {
	const data = ".data / w: .word 0x01020304, 0x05060708 / d: .double 1.0 / .text / main: la $t0, w / "
	const hex = " / li $v0, 34 / syscall"
	for text, want := range map[string][2]string{
		"lbu $a0, 0($t0)":           {"00000004", "00000001"},
		"lhu $a0, 2($t0)":           {"00000102", "00000304"},
		"ulw $a0, 1($t0)":           {"08010203", "02030405"},
		"ulhu $a0, 3($t0)":          {"00000801", "00000405"},
		"sb $0, 1($t0) / lw $a0, w": {"01020004", "01000304"},
		"li $t1, 0x0a0b0c0d / usw $t1, 3($t0) / lw $a0, 4($t0)": {"050a0b0c", "0b0c0d08"},
		"lw $a0, d": {"00000000", "3ff00000"},
		"l.d $f0, d / s.d $f0, 4($t0) / l.d $f2, 4($t0) / mfc1 $a0, $f3": {"3ff00000", "3ff00000"},
		"lbu $a0, main": {"00000001", "0000003c"},
	} {
		for i, order := range []string{"little", "big"} {
			file, err := parse.ReadWith(syntax.Flags{Endian: order}, "test.s", []byte(source(data+text+hex)), syntax.MIPS)
			var out strings.Builder
			if err == nil {
				_, err = Run(context.Background(), file, Options{}, NewInput(nil), &out, &out)
			}
			if err != nil || out.String() != "0x"+want[i] {
				t.Errorf("%s-endian %s: got %s (%v), want %s", order, text, &out, err, want[i])
			}
		}
	}
}

func TestMIPSFloatControl(t *testing.T) {
	// A third, rounded toward zero, is inexact and is less than one.
	expect(t, source("main: li $t0, 1 / ctc1 $t0, $31 / li.s $f0, 1.0 / li.s $f2, 3.0 / div.s $f4, $f0, $f2 / c.lt.s $f4, $f0 / "+
		"mfc1 $a0, $f4 / li $v0, 34 / syscall / cfc1 $a0, $31 / syscall"), "", "0x3eaaaaaa0x00800005", 0)
}

func TestMallocLeavesControlRegistersAlone(t *testing.T) {
	expect(t, source("main: li a0, 16 / call malloc / call free / csrr a0, uepc / "+printA0+" / li a7, 10 / ecall"), "", "0", 0)
}
