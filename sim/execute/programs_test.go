package execute

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// A sample's comments give its input (<), its output (>) and its exit status (?). Its name
// starts with its dialect's.
type sample struct {
	name, text, input, output string
	status                    int
}

func samples(t testing.TB) (all []sample) {
	paths, _ := filepath.Glob("testdata/programs/*.s")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := sample{name: filepath.Base(path), text: string(data)}
		for line := range strings.Lines(s.text) {
			switch mark, rest, _ := strings.Cut(strings.TrimLeft(line, "#;"), " "); mark {
			case "<":
				s.input += rest
			case ">":
				s.output += rest
			case "?":
				s.status, _ = strconv.Atoi(strings.TrimSpace(rest))
			}
		}
		all = append(all, s)
	}
	return all
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) {
			expect(t, s.text, s.input, s.output, s.status)
			dialect, _, _ := strings.Cut(s.name, "-")
			if got := image(t, s.text, Options{}).Dialect.Name; !strings.HasPrefix(strings.ToLower(got), dialect) {
				t.Errorf("taken for %s", got)
			}
		})
	}
}

func TestFinalRegisters(t *testing.T) {
	for _, c := range []struct{ text, init, want string }{
		{"li t0, 0x7fffffff / addi t0, t0, 1 / srli t1, t0, 31", "", "t0=-2147483648 t1=1"},
		{"li t0, 0x7fffffff / addi t0, t0, 1 / addiw t1, t0, 0", "", "t0=2147483648 t1=-2147483648"},
		{"li t0, 0x123456789abcdef0", "", "t0=1311768467463790320"},
		{"sw a0, -3(sp) / lh a1, -2(sp)", "a0=0x7ff00", "a0=524032 a1=2047"},
		{"L.D F6,34(R2) / MULTD F0,F6,F4", "R2=222 256=6.0 F4=2", "R2=222 F0=12 F4=2 F6=6"},
		{"DADDUI R1,R0,#5 / SD R1,X(R0) / LD R2,X(R0) / LD R3,Y(R0)", "", "R1=5 R2=5"},
		{"lw $t1, 4($t0) / add $t1, $t1, $t1", "t0=256 260=21", "$t0=256 $t1=42"},
		{"fadd.s f1, f2, f2 / fdiv.s f3, f1, f0 / frflags a0", "f2=1.5", "a0=8 ft1=3 ft2=1.5 ft3=+Inf fcsr=8"},
		{"li t0, 5 / fcvt.d.w f0, t0 / fsqrt.d f0, f0 / fsrmi 3 / fcvt.w.d t0, f0 / fcvt.w.d t1, f0, rtz / fmv.d f0, f1 / fscsr zero", "", "t0=3 t1=2"},
		{"nop / nop / rdinstret a0 / csrwi mscratch, 9 / csrr a1, 0x340", "", "a0=2 a1=9 mscratch=9"},
		{"lr.w a0, (t0) / sc.w a1, a3, (t0) / sc.w a2, a3, (t0) / amomax.w.aq a4, a3, (t0)", "a3=4", "a2=1 a3=4 a4=4"},
		{".code / daddi r1, r0, 0xffff / andi r2, r1, -8 / halt", "", "R1=-1 R2=65528"},
		{".data / x: .word 1, 2 / .text / j f1 / f1: lw $t0, x+4 / li $at, 0 / li $ra, 0 / li $sp, 0 / li $gp, 0", "", "$t0=2"},
		{"li a0, 1 / bnez a0, done / li a0, 2", "", "a0=1"},
		{"ADDI R1,R0,#3 / SW A,R1 / LW R2,A", "", "R1=3 R2=3"},
		{"li a0, 1 / ret / li a0, 2", "", "a0=1"},
		{"beq x0, x0, 8 / li a0, 1 / li a1, 1", "", "a1=1"},
	} {
		s := image(t, source(c.text), Options{Init: strings.Fields(c.init)}).Stream(nil)
		err := drain(s)
		var got []string
		for _, r := range s.Result().Registers {
			got = append(got, r.Name+"="+r.Value)
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v (%v), want %s", c.text, got, err, c.want)
		}
	}
}

func TestEntryPointsAndDelaySlots(t *testing.T) {
	const show = "li $v0, 1 / syscall"
	for _, c := range []struct {
		text    string
		delayed bool
		want    string
	}{
		{"f: li $a0, 1 / main: " + show + " / jr $ra", false, "0"},
		{".data / main: .text / go: " + show, false, "0"},
		{".text / li $a0, 1 / main: " + show, false, "1"},
		{"start: li $a0, 2 / jal main / li $v0, 10 / syscall / main: " + show + " / jr $ra", false, "2"},
		{"main: j over / li $a0, 3 / over: " + show, false, "0"},
		{"main: j over / li $a0, 3 / over: " + show, true, "3"},
		{"main: jal f / addi $a0, $a0, 1 / " + show + " / li $v0, 10 / syscall / f: jr $ra / addi $a0, $a0, 10", true, "11"},
		{"main: bnel $0, $0, main / li $a0, 3 / " + show, true, "0"},
	} {
		if got, status, err := run(t, source(c.text), "", Options{DelaySlot: c.delayed}); got != c.want || status != 0 || err != nil {
			t.Errorf("%s: got %q and status %d (%v), want %q", c.text, got, status, err, c.want)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"main: li t0, 4 / lw t1, 0(t0)":                        "2:1: bad address: load from 0x4",
		".data / x: .word 1 / .text / la t0, x / sh t0, 1(t0)": "5:1: misaligned store to 0x10010001",
		"main: la t0, main / sw x0, 0(t0) / jr t0":             "1:7: illegal instruction: 0x0000 at 0x400000",
		"main: addi sp, sp, -1024 / sw ra, 0(sp) / jal main":   "2:1: stack overflow",
		"main: li t0, 5 / lw t1, 0(t0)":                        "2:1: bad address: load from 0x5",
		"f: ret / main: jal f / ret":                           "3:1: runaway loop: this jump goes to itself",
		"main: add $t10, $t1, $t2":                             "1:11: expected an integer register, not $t10",
		"main: subi t0, t0, 1":                                 "1:7: unknown instruction subi",
		"main: li ra, 64 / ret":                                "2:1: bad address: jump to 0x40",
		"main: nop / end: j end":                               "2:6: runaway loop: this jump goes to itself",
		"main: nop / loop: beq x0, x0, loop":                   "2:7: runaway loop: still running after the limit of 100000",
		"main: li a0, 0 / call puts":                           "2:1: bad address: load from 0x0",
		"main: li a7, 99 / ecall":                              "2:1: system call 99 is not supported",
		"main: li a7, 5 / ecall":                               `2:1: the program reads a 32-bit integer, but its input is "five"`,
		"main: li $t0, 0x7fffffff / addi $t0, $t0, 1":          "2:1: arithmetic overflow",
		"main: li $t0, 1 / div $t0, $t0, $t1":                  "2:1: division by zero",
		"loop: nop / bnez t0, lop":                             "2:10: undefined symbol lop",
		"main: addi t0, t0, 2048":                              "1:20: expected a number from -2048 to 2047",
		"main: addi t0, t0, BIG / .equ BIG, main+5000":         "1:20: expected a number from -2048 to 2047",
		"main: nop / main: ecall":                              "2:1: main is already defined on line 1",
		".data / addi t0, t0, 1":                               "2:1: an instruction in the data section",
		".data / .wrod 1 / .text / ecall":                      "2:1: unknown directive .wrod",
		".data / .space 1 << 40 / .text / ecall":               "2:1: the section .data grows beyond the limit of 256 MiB",
		".data / .word 1:0x7fffffffffffffff / .text / ecall":   "2:1: the section .data grows beyond the limit",
		".equ a, b / .equ b, a / main: li t0, a":               "3:14: a is defined in terms of itself",
		".incbin \"/etc/passwd\" / ecall":                      "1:1: .incbin is not supported in a program that is executed",
		"main: add.d $f1, $f2, $f4":                            "1:7: a double needs an even register",
	} {
		_, _, err := run(t, source(text), "five\n", Options{MaxSteps: 100_000})
		if placed, ok := errors.AsType[*syntax.Error](err); !ok || !strings.HasPrefix(placed.Error(), "test.s:"+want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestHintsForCommonSlips(t *testing.T) {
	for text, want := range map[string]string{
		"main: add t0, $t1, $t2":          "did you mean $t0?",
		"main / li $v0, 1":                "put a colon after it",
		"again addi $t0, $t0, 1":          "put a colon after it",
		"main: subi t0, t0, 1":            "use addi with a negative number",
		"main: lw $t0, $t1":               "write lw reg, offset(reg)  or",
		"L: addi x1, x1, -8 / bnez x1, L": "set them with --init",
	} {
		if _, _, err := run(t, source(text), "", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestFilesCannotBeOpened(t *testing.T) {
	got, _, err := run(t, source(`.data / path: .asciz "go.mod" / .text / la a0, path / li a1, 0 / li a7, 1024 / ecall / li a7, 1 / ecall`), "", Options{})
	if !strings.HasSuffix(got, "--files DIR lets it use the files in a folder\n-1") || err != nil {
		t.Errorf("printed %q (%v)", got, err)
	}
}

// prompted answers with what had been printed when it was first read.
type prompted struct{ screen *strings.Builder }

func (p prompted) Read(b []byte) (int, error) { return copy(b, p.screen.String()), io.EOF }

func TestPromptIsFlushedBeforeReading(t *testing.T) {
	var screen strings.Builder
	file := read(t, source("li a0, 7 / li a7, 1 / ecall / li a7, 5 / ecall / li a7, 93 / ecall"))
	if status, err := Run(t.Context(), file, Options{}, NewInput(prompted{&screen}), &screen, nil); status != 7 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
}

func FuzzRun(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse.Read("fuzz.s", []byte(text), syntax.RISCV, syntax.MIPS)
		if err != nil {
			return
		}
		var out strings.Builder
		o := Options{MaxSteps: 5000}
		_, err = Run(context.Background(), file, o, NewInput(strings.NewReader("3\n")), &out, &out)
		p, _ := program.Load(file)
		im, refused := Assemble(p, o)
		if refused != nil {
			return
		}
		s := im.Stream(NewInput(strings.NewReader("3\n")))
		if streamed := drain(s); (streamed == nil) != (err == nil) || s.Result().Output != out.String() {
			t.Errorf("Run printed %q (%v), and a stream %q (%v)", &out, err, s.Result().Output, streamed)
		}
		s.Tables()
	})
}

const countdown = "main: li $t0, 100000 / L: addi $t0, $t0, -1 / xor $a0, $a0, $t0 / sw $a0, 0($sp) / lw $a1, 0($sp) / bnez $t0, L"

func perInstruction(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/500_000, "ns/instruction")
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		run(b, source(countdown), "", Options{})
	}
	perInstruction(b)
}

func BenchmarkStream(b *testing.B) {
	im := image(b, source(countdown), Options{})
	b.ReportAllocs()
	for b.Loop() {
		drain(im.Stream(nil))
	}
	perInstruction(b)
}

func BenchmarkAssemble(b *testing.B) {
	for _, blocks := range []int{10, 10_000} {
		var text strings.Builder
		for i := range blocks {
			n := strconv.Itoa(i)
			text.WriteString(source(".data / x" + n + ": .word 1 / .text / l" + n + ": la a0, x" + n + " / lw a1, 0(a0) / beqz a1, l" + n))
		}
		b.Run(strconv.Itoa(blocks), func(b *testing.B) {
			for b.Loop() {
				image(b, text.String(), Options{})
			}
		})
	}
}
