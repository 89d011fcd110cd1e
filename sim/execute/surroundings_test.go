package execute_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
)

// Each program opens f, which holds "ab", so as to append, writes c, and prints what it reads back.
func TestFilesInEachDialect(t *testing.T) {
	const data = `.data / f: .asciz "f" / c: .asciz "c" / b: .word 0, 0 / .text / main: `
	riscv := func(open func(flags string) string, appending string) string {
		return data + open(appending) + " / mv s0, a0 / la a1, c / li a2, 1 / li a7, 64 / ecall / mv a0, s0 / li a7, 57 / ecall / " + open("0") +
			" / mv s0, a0 / li a1, -3 / li a2, 2 / li a7, 62 / ecall / mv a0, s0 / la a1, b / li a2, 7 / li a7, 63 / ecall / la a0, b / li a7, 4 / ecall"
	}
	open := func(flags string) string { return "la a0, f / li a1, " + flags + " / li a7, 1024 / ecall" }
	openat := func(flags string) string { return "li a0, -100 / la a1, f / li a2, " + flags + " / li a7, 56 / ecall" }
	for dialect, source := range map[string]string{
		"rars": riscv(open, "9"), "ripes": riscv(open, "0x2001"), "gnu": riscv(openat, "0x401"),
		"venus": data + "la a1, f / li a2, 2 / li a0, 13 / ecall / mv a1, a0 / la a2, c / li a3, 1 / li a4, 1 / li a0, 15 / ecall / li a0, 16 / ecall / " +
			"la a1, f / li a2, 0 / li a0, 13 / ecall / mv a1, a0 / la a2, b / li a3, 7 / li a0, 14 / ecall / la a1, b / li a0, 4 / ecall",
		"mars": data + "la $a0, f / li $a1, 9 / li $v0, 13 / syscall / move $a0, $v0 / la $a1, c / li $a2, 1 / li $v0, 15 / syscall / li $v0, 16 / syscall / " +
			"la $a0, f / li $a1, 0 / li $v0, 13 / syscall / move $a0, $v0 / la $a1, b / li $a2, 7 / li $v0, 14 / syscall / la $a0, b / li $v0, 4 / syscall",
		"edumips64": `.data / c: .asciiz "c" / b: .space 8 / w: .asciiz "f" / .word 10 / r: .asciiz "f" / .word 1 / put: .word 3, 0, 1 / get: .word 4, 8, 7 / show: .word 8 / .code / ` +
			"daddi r14, r0, w / syscall 1 / daddi r14, r0, put / syscall 4 / daddi r14, r0, r / syscall 1 / daddi r14, r0, get / syscall 3 / daddi r14, r0, show / syscall 5 / syscall 0",
	} {
		t.Run(dialect, func(t *testing.T) {
			dir := t.TempDir()
			os.WriteFile(filepath.Join(dir, "f"), []byte("ab"), 0o666)
			var o job.Options
			o.Source.Dialect, o.Files = dialect, must(files.Open(dir))
			defer o.Files.Close()
			input := typed("")
			for _, machine := range []string{"five-stage", "tomasulo-rob"} {
				w := onMachine(lines(source), machine, o)
				simtest.Check(t, must(w.Start(input)))
				stream := w.Stream(input).(*execute.Stream)
				must(w.About().StartOn(stream)).Advance(1000, func(*sim.Record) {})
				if got, saved := stream.Result().Output, string(must(os.ReadFile(filepath.Join(dir, "f")))); got != "abc" || saved != "abc" {
					t.Errorf("%s printed %q and saved %q", machine, got, saved)
				}
			}
		})
	}
}

func TestDialogs(t *testing.T) {
	const status = " / move $a0, $a1 / li $v0, 1 / syscall"
	for _, c := range []struct{ code, input, want string }{
		{"li $v0, 50 / syscall / li $v0, 1 / syscall", "No\r\n", "Q? [yes/no/cancel] 1"},
		{"li $v0, 50 / syscall / li $v0, 1 / syscall", "", "Q? [yes/no/cancel] 2"},
		{"li $v0, 51 / syscall / li $v0, 1 / syscall" + status, "-41\n", "Q? -410"},
		{"li $v0, 51 / syscall" + status, "4x\n", "Q? -1"},
		{"li $v0, 51 / syscall" + status, "", "Q? -2"},
		{"li $v0, 52 / syscall" + status, "\n", "Q? -3"},
		{"li $v0, 53 / syscall / mov.d $f12, $f0 / li $v0, 58 / syscall", "2.5\n", "Q? Q?2.5\n"},
		{"move $a1, $a0 / li $a2, 3 / li $v0, 54 / syscall / li $v0, 55 / syscall" + status, "abc\n", "Q? ab\n-4"},
		{"li $a1, 7 / li $v0, 56 / syscall / move $a1, $a0 / li $v0, 59 / syscall", "", "Q?7\nQ?Q?\n"},
	} {
		if got, err := runAlone(lines(`.data / q: .asciiz "Q?" / .text / main: la $a0, q / `+c.code), c.input, execute.Options{}); got != c.want || err != nil {
			t.Errorf("%s, given %q: printed %q (%v), want %q", c.code, c.input, got, err, c.want)
		}
	}
}

func tableOf(tables []sim.Table, role sim.Role) sim.Table {
	return tables[slices.IndexFunc(tables, func(t sim.Table) bool { return t.Role == role })]
}

func TestADialogShowsItsQuestionWhileItWaits(t *testing.T) {
	w := onMachine(lines(`.data / q: .asciiz "Size?" / .text / main: la $a0, q / li $v0, 51 / syscall`), "five-stage", job.Options{})
	e := must(w.Start(execute.NewInput(nil)))
	err := e.Advance(100, func(*sim.Record) {})
	if rows := tableOf(e.Tables(), sim.Console).Rows; !errors.Is(err, sim.ErrNeedsInput) || len(rows) != 1 || rows[0].Cells[0] != "Size? " {
		t.Errorf("got %v, and the console %v", err, rows)
	}
}

func TestTheScreenIsThatOfTheCycle(t *testing.T) {
	var o job.Options
	o.Display = "2x1@pixels"
	run := must(onMachine(lines(".data / .word 0 / pixels: .word 0xff000001, 0 / .text / main: la t0, pixels / li t1, 9 / sw t1, 4(t0)"), "five-stage", o).Run(nil))
	run.Extend(context.Background())
	last := run.Extent().End - 1 // in which the store commits
	for cycle, want := range map[sim.Cycle][]uint32{last: {1, 9}, last - 1: {1, 0}} {
		if got := tableOf(run.Tables(cycle), sim.Screen).Picture.Pixels; !slices.Equal(got, want) {
			t.Errorf("cycle %d shows %v, want %v", cycle, got, want)
		}
	}
}
