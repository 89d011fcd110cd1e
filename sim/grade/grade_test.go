package grade

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary be a worker, or one that crashes.
func TestMain(m *testing.M) {
	switch os.Getenv("GRADE_WORKER") {
	case "works":
		Work(os.Stdin, os.Stdout)
	case "crashes":
		panic("out of order")
	default:
		m.Run()
	}
}

// lay writes files into a new working folder.
func lay(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		os.MkdirAll(filepath.Dir(name), 0o777)
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func specOf(t *testing.T, text string) *Spec {
	t.Helper()
	s, err := parseSpec("lab.toml", []byte("format = 1\n"+text), "")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expect checks that a submission passes, if want is empty, or else fails for a reason that holds it.
func expect(t *testing.T, s *Spec, path, want string) {
	t.Helper()
	got := ""
	for _, c := range s.gradeWithin(path, 1<<40, time.Hour).Cases {
		for _, f := range c.Failures {
			got += f.Check + ": " + filepath.ToSlash(f.Reason) + "\n"
		}
	}
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", path, got, want)
	}
}

// verdict is a case, a source whose lines end in |, and what expect wants of them.
type verdict struct{ keys, source, want string }

func expectAll(t *testing.T, verdicts []verdict) {
	for i, v := range verdicts {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			lay(t, map[string]string{"a.s": strings.ReplaceAll(v.source, "|", "\n") + "\n"})
			if !strings.Contains(v.keys, "[[case]]") {
				v.keys = "[[case]]\n" + v.keys
			}
			expect(t, specOf(t, v.keys), "a.s", v.want)
		})
	}
}

func prints(text string) string {
	return fmt.Sprintf(".data|m: .string %q|.text|main: la a0, m|li a7, 4|ecall", text)
}

func TestOutput(t *testing.T) {
	expectAll(t, []verdict{
		{`output = "42"`, prints("42 \n\n"), ""},
		{`output = "42"`, prints("421"), `the output is "421", and should be "42"`},
		{`output = "42"`, prints(" 42"), `the output is " 42"`},
		{`output = "42"`, "main: nop|li a0, 1", `the output is empty, and should start with "42"`},
		{`output = ""`, prints("x"), `should be empty`},
		{`output = "1\n2\n3"`, prints("1\n2\n"), `ends after line 2, and should go on with "3"`},
		{`output = "1\n2"`, prints("1\n2\n3"), `should end after line 2, and goes on with "3"`},
		{"output = '''\r\n1\r\n2\r\n'''\r\nmatch = 'exact'", prints("1\n2\n"), ""},
		{"output = '42'\nmatch = 'exact'", prints("42\n"), `is "42\n", and should be "42"`},
		{"output = '1 2'\nmatch = 'words'", prints(" 1\n  2"), ""},
		{"output = '1 2'\nmatch = 'words'", prints("1 3"), `word 2 of the output is "3"`},
		{"output = '42'\nmatch = 'contains'", prints("n? 42!"), ""},
		{"output = '42'\nmatch = 'contains'", prints("4 2"), `should contain "42"`},
		{"output = '.*\\b42'\nmatch = 'pattern'", prints("twice: 42\n"), ""},
		{"output = '41|42'\nmatch = 'pattern'", prints("410"), "should match the pattern"},
		{`output = "` + strings.Repeat("é", 99) + `a"`, prints(strings.Repeat("é", 99) + "b"), `…"ééééééééééb", and should be …"ééééééééééa"`},
		{"exit_status = 3", "main: li a0, 3|li a7, 93|ecall", ""},
		{"exit_status = 0", "main: li a0, 3|li a7, 93|ecall", "the exit status is 3, and should be 0"},
		{`output = "42"`, prints("42") + "|lw a0, 0(zero)", "fault: a.s:7:1: bad address"},
	})
}

func TestAProgramThatPrintsIsNoSnippet(t *testing.T) {
	expectAll(t, []verdict{
		{"output = '0'", "lw a0, 64(zero)|li a7, 1|ecall", "fault: "},
		{"output = '0'", "lw a0, total|li a7, 1|ecall", "undefined symbol total"},
		{"after.registers.a0 = 0", "lw a0, 64(zero)", ""},
	})
}

func TestRegistersAndMemory(t *testing.T) {
	const data = ".data|x: .word 1, 2|name: .string \"abc\"|.align 3|d: .double 0.5|b: .byte 200, -1|.text|main: "
	expectAll(t, []verdict{
		{"before.registers.x11 = 5\nafter.registers.s0 = -5", data + "neg s0, a1", ""},
		{"after.registers.s0 = 0xffffffff", data + "li s0, -1", ""},
		{"after.registers.s0 = 4", data + "li s0, -4", "s0 is -4, and should be 4"},
		{"after.registers.s0 = 0x100000004", data + "li s0, 4", "does not fit in this program's 32 bits"},
		{"before.registers.'$t0' = 2\nafter.registers.r9 = 4", "main: add $t1, $t0, $t0", ""},
		{"after.registers.v0 = 1", data + "li a0, 1", "which has no register v0"},
		{"after.registers.a0 = { address = 'name' }", data + "la a0, name", ""},
		{"after.registers.a0 = { address = 'name' }", data + "la a0, x", "a0 is 0x10010000, and should be the address of name"},
		{"before.registers.a0 = [7, 8]\nafter.registers.a1 = 8", data + "lw a1, 4(a0)", ""},
		{"before.memory.x = [5, 6]\nafter.memory = { 'x+4' = 5, 0x10010000 = 5 }", data + "la t0, x|lw t1, 0(t0)|sw t1, 4(t0)", ""},
		{"before.memory.x = [5, 6, 7]\nafter.memory.x = 5", data + "li a0, 1", "x has room for 8 bytes before the next label, and the case puts 12 there"},
		{"after.memory = { name = 'abc', d = 0.5, b = { byte = [200, 255] } }", data + "li a0, 1", ""},
		{"after.memory.x = [1, 3]", data + "li a0, 1", "x is [1, 2], and should be [1, 3]"},
		{"after.memory.name = 'ab'", data + "li a0, 1", `name should end with a zero byte after "ab"`},
		{"after.memory.d = 0.5001", data + "li a0, 1", "d is 0.5, and should be 0.5001"},
		{"after.memory.d = 0.5001\ntolerance = 0.001", data + "li a0, 1", ""},
		{"after.memory.d = inf", data + "li a0, 1", "should be +Inf"},
		{"after.memory.Name = 1", data + "li a0, 1", "no data has the label Name\nif name is meant, rename it"},
		{"endian = 'big'\n[[case]]\nbefore.memory.x = 0x01020304\nafter.registers.t0 = 1", ".data|x: .word 0|.text|main: lb $t0, x", ""},
		{"after.memory.4 = 1", data + "li a0, 1", "4 cannot be read"},
		{"before.memory.n = [2, 3]\nafter.memory.N = [5, 3]", ".data|N: .word 0, 0|.code|ld r1, N(r0)|ld r2, 8(r0)|dadd r1, r1, r2|sd r1, N(r0)|halt", ""},
	})
}

func TestCalls(t *testing.T) {
	call := func(keys string) string { return "call = 'f'\n" + keys }
	expectAll(t, []verdict{
		{call("arguments = [2, 3]\nreturns = 5"), "main: li a7, 10|ecall|f: add a0, a0, a1|ret", ""},
		{call("arguments = [2, 3]\nreturns = 5"), "f: add a0, a0, a1|ret", ""},
		{call("arguments = [1, 2, 3, 4, 5, 6, 7, 8, 9]\nreturns = 9"), "f: lw a0, 0(sp)|ret", ""},
		{call("arguments = [1, 2, 3, 4, 5]\nreturns = 6"), "f: lw $t0, 16($sp)|sw $a0, 0($sp)|add $v0, $t0, $a0|jr $ra", ""},
		{call("arguments = [1.5, 2.0]\nreturns = 3.0"), "f: fmul.d fa0, fa0, fa1|ret", ""},
		{call("arguments = [{ float = 0.1 }]\nreturns = 0.2"), "f: fadd.s fa0, fa0, fa0|ret", ""},
		{call("arguments = [1.5, 2.0]\nreturns = 3.0"), ".text|f: mul.d $f0, $f12, $f14|jr $ra", ""},
		{call("arguments = ['abc']\nreturns = 'bc'"), "f: addi a0, a0, 1|ret", ""},
		{call("arguments = ['abc']\nreturns = 'bc'"), ".text|f: li a0, 0|ret", "what the result in a0 points to cannot be read"},
		{call("arguments = [{ space = 4 }, 7]\nafter.arguments.1 = [7]"), "f: sw a1, 0(a0)|ret", ""},
		{call("arguments = [{ space = 4 }, 7]\nafter.arguments.1 = [7]"), "f: sw a1, 0(a0)|sw a1, 4(a0)|ret", "a.s:2:1: this writes past the end of argument 1"},
		{call("arguments = [[1]]\nreturns = 1"), "f: lw t0, 4(a0)|lw a0, 0(a0)|ret", ""},
		{call("arguments = [[1]]\nreturns = 1"), "f: lw a0, -4(a0)|ret", "this reads before the start of argument 1"},
		{call("returns = 1"), "f: lw t0, 0(zero)|li a0, 1|ret", "bad address"},
		{call("returns = 1"), "f: sw $ra, -6($sp)|li $v0, 1|jr $ra", "fault: a.s:1:4"},
		{call("returns = 1"), "f: li a0, 1|j done", "undefined"},
		{call("returns = 1"), "F: li a0, 1|ret", "no function has the label f"},
		{call("returns = 1"), "f: li a0, 1", "f runs off the end"},
		{call("returns = 1\nconvention = false"), "f: li a0, 1|j end|end:", "f runs off the end"},
		{call("returns = 1"), "f: li a0, 1|li a7, 10|ecall", "f ends the whole program"},
		{call("exit_status = 1"), "f: li a0, 1|li a7, 93|ecall", ""},
		{call("exit_status = 0"), "f: li a0, 1|ret", "f returns, and should exit"},
		{call("returns = 1"), ".set noreorder|.type f, @function|f: jr $ra|li $v0, 1", ""},
		{"set = 'branch.delay_slot=true'\n[[case]]\n" + call("returns = 1\nmax_cycles = 9"), ".text|f: jr $ra|li $v0, 1", ""},
		{call("arguments = [[4, 5]]\nreturns = 5"), ".code|f: ld r2, 8(r4)|jr r31", ""},
		{call("arguments = ['abc']\nreturns = 3"), ".text|f: tail strlen", "undefined symbol strlen"},
		{call("arguments = ['abc']\nreturns = 3"), `.file "f.c"|.text|.type f, @function|f: tail strlen`, "undefined symbol strlen"},
		{"dialect = 'gnu'\n[[case]]\n" + call("arguments = ['abc']\nreturns = 3"), ".text|f: tail strlen", ""},
		{"library = true\n[[case]]\n" + call("arguments = ['abc']\nreturns = 3"), ".text|f: tail strlen", ""},
	})
}

func TestTheCallingConvention(t *testing.T) {
	const one, enter, leave = "call = 'f'\nreturns = 1\n", "f: addi sp, sp, -16|sw ra, 0(sp)|", "|lw ra, 0(sp)|addi sp, sp, 16|ret|"
	const factorial = "f: addi sp, sp, -8|sw ra, 0(sp)|sw s0, 4(sp)|mv s0, a0|li a0, 1|beqz s0, out|addi a0, s0, -1|call f|mul a0, a0, s0|out: lw ra, 0(sp)|lw s0, 4(sp)|addi sp, sp, 8|ret"
	expectAll(t, []verdict{
		{"call = 'f'\narguments = [5]\nreturns = 120", factorial, ""},
		{one, "f: li s1, 0|li a0, 1|ret", "a.s:1:4: f changes s1 here, and returns without restoring it"},
		{one + "convention = false", "f: li s1, 0|li a0, 1|ret", ""},
		{one + "after.registers.s1 = 2", "f: li s1, 2|li a0, 1|ret", ""},
		{one, "f: fmv.w.x fs0, zero|li a0, 1|ret", "f changes fs0"},
		{one, "f: fsw fs0, -4(sp)|fmv.w.x fs0, zero|flw fs0, -4(sp)|li a0, 1|ret", ""},
		{one, "f: li $s7, 0|li $v0, 1|jr $ra", "f changes $s7"},
		{one, "f: addi sp, sp, -8|li a0, 1|ret", "f returns with sp 8 bytes lower"},
		{one, "f: sw ra, 0(sp)|li a0, 1|ret", "overwrites the stack of the caller"},
		{one, "f: addi a0, t0, 1|ret", "t0 is read here before the function has set it"},
		{one, "f: addi a0, a3, 1|ret", "a3 is read here before"},
		{one, "f: sw s0, -4(sp)|addi a0, s0, 1|ret", "a.s:2:1: s0 is read here before"},
		{one, "f: xor t0, t0, t0|sw t1, -4(sp)|andi t2, t2, 0|addi a0, t0, 1|ret", ""},
		{one + "before.registers.t0 = 1", "f: mv a0, t0|ret", ""},
		{one, enter + "li t0, 1|call g|mv a0, t0" + leave + "g: ret", "t0 is read here, but the call on line 4 may have changed it"},
		{one, enter + "li t0, 1|call g" + leave + "g: mv a0, t0|ret", "t0 is read here before"},
		{one, enter + "sw s0, 4(sp)|call g|lw s0, 4(sp)|li a0, 1" + leave + "g: li s0, 1|ret", "g changes s0"},
		{one, enter + "jal on|on: li a0, 1" + leave, ""},
		{one, "f: jal g|li a0, 1|ret|g: ret", "f returns to line 2, and not to its caller"},
		{one, ".set noreorder|.type f, @function|f: addiu $sp, $sp, -8|li $v0, 1|jr $ra|addiu $sp, $sp, 8", ""},
		{"output = ''", "main: jal g|addi a0, a0, 1|g: ret", "fault: a.s:3:4: this returns from a function that was not called"},
		{"convention = true", "main: li s0, 1|jal g|li a7, 10|ecall|g: li s0, 2|ret", "g changes s0"},
		{"convention = true\nstdin = '7'\noutput = '7'", "main: jal g|li a7, 1|ecall|li a7, 10|ecall|g: li a7, 5|ecall|ret", ""},
	})
}

func TestBounds(t *testing.T) {
	const stalls = "main: lw t0, 0(sp)|add t1, t0, t0"
	const stale = "set = ['hazard_detection=false', 'forwarding=false']\n[[case]]\nafter.registers.t1 = 2"
	expectAll(t, []verdict{
		{"max_cycles = 7", stalls, ""},
		{"max_cycles = 6", stalls, "it takes 7 cycles on five-stage, and may take 6\n2 instructions"},
		{"set = ['forwarding=false']\n[[case]]\nmax_cycles = 7", stalls, "it takes 8 cycles"},
		{"cpu = 'sifive-u74'\n[[case]]\nmax_cycles = 1", stalls, "on sifive-u74"},
		{"max_cycles = 6", "# @pipescope 1|# @cpu tomasulo|# @set nonsense=1|" + stalls, "it takes 7 cycles on five-stage"},
		{"max_cycles = 9", "main: li t0, 100000|l: addi t0, t0, -1|bnez t0, l", "still running after 10,090 cycles"},
		{"max_cycles = 99", ".set noreorder|.type main, @function|main: jr $ra|nop", "written for delay slots"},
		{"max_instructions = 4", prints("a string costs no more than a number"), ""},
		{"max_instructions = 3", prints("x"), "it executes 4 instructions, and may execute 3"},
		{stale, "main: li t0, 1|add t1, t0, t0", "t1 is 0, and should be 2"},
		{stale, "main: li t0, 1|nop|nop|add t1, t0, t0", ""},
	})
}

func TestAStrangersProgramIsStopped(t *testing.T) {
	const ends = "exit_status = 0"
	doubling := "#define A0 nop;nop"
	for i := range 30 {
		doubling += fmt.Sprintf("\n#define A%d A%d;A%[2]d", i+1, i)
	}
	lay(t, map[string]string{"a.S": doubling + "\nmain: li a0, 1\nA30\n"})
	expect(t, specOf(t, "[[case]]\n"+ends), "a.S", "limit of 500000 tokens")
	expectAll(t, []verdict{
		{"after.registers.s0 = 42", "# @pipescope 1|# @init s0=42|main: li a0, 1", "s0 is 0"},
		{ends, "# @pipescope 9|# @cpu /no/such.toml|main: li a0, 1", ""},
		{ends, "main: addi a0, a0, 1|j main", "still running after 10,000,000 steps"},
		{ends + "\nmax_steps = 50", "main: addi a0, a0, 1|j main", "after 50 steps"},
		{ends, prints("\x1b[2J again and again") + "|j main", `printed over 1 MiB too much, starting "\x1b[2J`},
		{ends, "main: li a0, 4096|li a7, 9|ecall|sw a0, 0(a0)|j main", "32 MiB of memory"},
		{ends, ".data|.fill 200000000, 1, 1|.text|main: li a0, 1", "beyond the limit of"},
		{ends, "main: li a0, 1|.rept 1000000|nop|.endr", "limit of 100000 statements"},
		{ends, strings.Repeat("#\n", MaxSourceBytes), "larger than the limit of 1 MiB"},
		{"library = true\n[[case]]\n" + ends, "main: li a0, 0x10010000|li a2, 20000000|call memset", "limit: a.s:3:1: handling 20000000 bytes"},
		{ends, `.data|n: .string "x"|.text|main: la a0, n|li a1, 1|li a7, 1024|ecall|li a1, 20000000|li a2, 0|li a7, 62|ecall|li a0, 3|la a1, n|li a2, 1|li a7, 64|ecall`, "handling 20000000 bytes"},
		{ends, "PK\x03\x04", "is an archive"},
	})
}

func TestEachRunHasFilesOfItsOwn(t *testing.T) {
	// It appends the file that its argument names to log.
	const source = `.data|log: .string "log"|buffer: .space 64|.text|main: lw a0, 0(a1)|li a1, 0|li a7, 1024|ecall|la a1, buffer|li a2, 64|li a7, 63|ecall|bltz a0, end|mv s0, a0|` +
		`la a0, log|li a1, 9|li a7, 1024|ecall|la a1, buffer|mv a2, s0|li a7, 64|ecall|end: li a7, 10|ecall`
	const rars = "dialect = 'rars'\ncpu = 'five-stage'\nconvention = true\n"
	const appends = "[[case]]\narguments = ['in.txt']\nbefore.files.'in.txt' = 'abc'\n"
	expectAll(t, []verdict{
		{rars + appends + "after.files.log = 'abc'\n" + appends + "after.files.log = { byte = [97, 98, 99] }", source, ""},
		{rars + appends + "before.files.log = '>'\nafter.files.log = '>abd'", source, `log is ">abc", and should be ">abd"`},
		{rars + "[[case]]\narguments = ['a.s']\nafter.files.log = ''", source, "the program should write the file log"},
	})
}

const answers = ".globl f\nf: li a0, 1\nret\n"

func TestASubmissionReadsOnlyItsOwnFilesAndTheTeachers(t *testing.T) {
	lay(t, map[string]string{
		"given.s": answers, "solution.s": answers, "in/ann.s": answers, "in/bo/f.s": answers,
		"in/teachers.s": `.include "given.s"`, "in/own/a.s": `.include "lib/f.inc"`, "in/own/lib/f.inc": answers,
		"in/edited/a.s": `.include "given.s"`, "in/edited/given.s": "f: li a0, 2\nret",
		"in/beside.s": `.include "ann.s"`, "in/imports.s": ".import ann.s", "in/hashed.S": `#include "ann.s"`, "in/here.s": `.include "solution.s"`,
		"in/up/a.s": `.include "../bo/f.s"`, "in/system.S": "#include <errno.h>", "in/linked/a.s": `.include "f.s"`, "in/through/a.s": `.include "bo/f.s"`,
	})
	solution, _ := filepath.Abs("solution.s")
	os.WriteFile("in/absolute.s", fmt.Appendf(nil, ".include %q", filepath.ToSlash(solution)), 0o666)
	s := specOf(t, "include = 'given.s'\n[[case]]\ncall = 'f'\nreturns = 1")
	for _, name := range []string{"ann.s", "bo", "teachers.s", "own", "edited"} {
		expect(t, s, "in/"+name, "")
	}
	for link, target := range map[string]string{"link.s": "ann.s", "link": "bo", "linked/f.s": "../ann.s", "through/bo": "../bo"} {
		if err := os.Symlink(target, "in/"+link); err != nil {
			t.Skip(err)
		}
	}
	for _, name := range []string{"beside.s", "imports.s", "hashed.S", "here.s", "up", "system.S", "absolute.s", "linked", "through"} {
		expect(t, s, "in/"+name, "is not among the files that this program may include")
	}
	expect(t, s, "in/link.s", "is a link")
	expect(t, s, "in/link", "is a link")
}

func TestSeveralFilesAndAHarness(t *testing.T) {
	const caller = "main: call f\nli a7, 1\necall\nli a7, 10\necall\n"
	lay(t, map[string]string{
		"harness.s": caller, "helper.s": ".globl one\none: li a0, 1\nret\n",
		"plain.s": answers, "tested.s": ".globl main\nmain: li a7, 10\necall\n" + answers, "private.s": "f: li a0, 1\nret\n",
		"usurps.s":    ".globl _start\n_start: li a0, 1\nli a7, 1\necall\nli a7, 10\necall\n.globl f\nf: li a0, 2\nret\n",
		"helped.s":    "main: call one\nli a7, 1\necall\nli a7, 10\necall\n",
		"two/lab/a.s": answers, "two/lab/z.s": caller, "two/notes.txt": "nonsense", "two/__MACOSX/z.s": "nonsense",
		"spare/lab/z.s": caller + answers, "spare/lab/old.s": "nonsense", "none/lab.c": "",
	})
	const one = "\n[[case]]\noutput = '1'"
	for path, want := range map[string]string{"plain.s": "", "tested.s": "", "private.s": "write .globl f", "usurps.s": `the output is "2"`} {
		expect(t, specOf(t, "harness = 'harness.s'"+one), path, want)
	}
	expect(t, specOf(t, "harness = 'helper.s'"+one), "helped.s", "")
	expect(t, specOf(t, one), "two", "")
	expect(t, specOf(t, one), "none", "holds no assembly")
	expect(t, specOf(t, "sources = 'z.s'"+one), "spare", "")
	expect(t, specOf(t, "sources = 'a.s'"+one), "spare", "has no file called a.s")
	expect(t, specOf(t, "dialect = 'mars'"+one), "helped.s", "source: ")
}

func TestASecondProgramInAFolderIsNoted(t *testing.T) {
	lay(t, map[string]string{"ann/draft.s": "main: li a0, 1\n", "ann/lab.s": "main: li a0, 2\n"})
	notes := specOf(t, "[[case]]\nafter.registers.a0 = 2").gradeWithin("ann", 1<<40, time.Hour).Notes
	if !strings.Contains(fmt.Sprint(notes), "lab.s each start a program") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestACaseMeansTheHarnessesLabel(t *testing.T) {
	const wrong = ".globl f\nf: li a0, 2\nret\n"
	lay(t, map[string]string{
		"harness.s": ".data\nresult: .word 0\n.text\ntest: addi sp, sp, -16\nsw ra, 0(sp)\ncall f\nsw a0, result, t0\nlw ra, 0(sp)\naddi sp, sp, 16\nret\n",
		"right.s":   answers + "\n.data\nresult: .word 7\n",
		"plants.s":  wrong + ".data\n.globl result\nresult: .word 1\n",
		"shadows.s": wrong + "test: li a0, 1\nret\n",
	})
	s := specOf(t, "harness = 'harness.s'\n[[case]]\ncall = 'test'\nreturns = 1\nafter.memory.result = 1")
	for path, want := range map[string]string{"right.s": "", "plants.s": "result is 2", "shadows.s": "a0 is 2"} {
		expect(t, s, path, want)
	}
}

func TestWhichPathsAreSubmissions(t *testing.T) {
	const program = "li a0, 1\n"
	lay(t, map[string]string{
		"flat/a.s": program, "flat/b.s": program + `.include "a.s"`, "flat/c.s": program, "flat/d.zip": "", "flat/.DS_Store": "", "flat/lab.toml": "",
		"functions/a.s": answers, "functions/b.s": answers, "folders/a/m.s": "main: nop", "folders/b/m.s": "main: nop",
		"greedy/a.s": "l: j l", "greedy/b.s": "l: j l", "greedy/c.s": ".include \"a.s\"\n.include \"b.s\"", "named/a.s": "f: ret", "named/b.s": "F: ret",
		"ann/utils.s": "g: ret", "ann/main.s": ".include \"utils.s\"\nmain: call f", "ann/f.s": answers, "ann/macros.s": ".eqv N 1",
	})
	s := specOf(t, "[[case]]\noutput = ''")
	s.path = "flat/lab.toml"
	for paths, want := range map[string]string{
		"flat/": "flat/a.s flat/b.s flat/c.s flat/d.zip", "functions": "functions/a.s functions/b.s", "folders": "folders/a folders/b",
		"greedy": "greedy/a.s greedy/b.s greedy/c.s", "named": "named/a.s named/b.s",
		"ann": "ann", "ann functions": "ann functions", "folders/*": "folders/a folders/b", "flat/lab.toml flat/a.s": "flat/a.s",
		"ann ann/f.s": "lies within ann", "bo": "bo: ", "flat/lab.toml": "there are no submissions",
	} {
		found, err := s.Submissions(strings.Fields(paths))
		if got := filepath.ToSlash(strings.Join(found, " ")); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", paths, got, err, want)
		}
	}
}

func TestTwoCopiesOfTheCalledFunctionMakeAClass(t *testing.T) {
	lay(t, map[string]string{"class/ann/f.s": answers, "class/bo/f.s": "f: ret"})
	if got, err := specOf(t, "[[case]]\ncall = 'f'\nreturns = 1").Submissions([]string{"class"}); len(got) != 2 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWorkerThatCrashesTakesNoOtherSubmission(t *testing.T) {
	self, _ := os.Executable()
	lay(t, map[string]string{"a.s": answers})
	ways := make(chan string, 1)
	ways <- "crashes"
	close(ways)
	s := specOf(t, "[[case]]\ncall = 'f'\nreturns = 1")
	results, err := s.Grade(t.Context(), strings.Fields(strings.Repeat("a.s ", 9)), func(ctx context.Context) *exec.Cmd {
		worker := exec.CommandContext(ctx, self)
		worker.Env = append(os.Environ(), "GRADE_WORKER=works")
		if way, first := <-ways; first {
			worker.Env = append(worker.Env, "GRADE_WORKER="+way)
		}
		return worker
	})
	passed, ungraded := 0, 0
	for _, r := range results {
		if r.Passed() {
			passed++
		} else if strings.Contains(r.Error, "out of order") {
			ungraded++
		}
	}
	if err != nil || passed != 8 || ungraded != 1 {
		t.Errorf("%d passed and %d were not graded: %v, %v", passed, ungraded, results, err)
	}
}

func TestAWorkerGivesUpOnTooMuchMemory(t *testing.T) {
	lay(t, map[string]string{"a.s": "f: bnez a0, f\nret\n"})
	s := specOf(t, "call = 'f'\n[[case]]\narguments = [0]\nreturns = 0\n[[case]]\narguments = [1]\nreturns = 0\nmax_steps = 300_000_000")
	a := s.gradeWithin("a.s", 1, time.Hour)
	if last := a.Cases[1].Failures; !a.Last || len(last) != 1 || !strings.Contains(last[0].Reason, "far more time or memory") {
		t.Errorf("got %+v", a)
	}
}
