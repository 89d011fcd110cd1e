package tui

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// onEveryPipeline explores a program in State, at its first cycle.
func onEveryPipeline(t *testing.T, document func(cpu string) session.Document, check func(explorer)) {
	for _, cpu := range []string{"five-stage", "single-cycle", "scoreboard", "tomasulo-rob", "sifive-u74", "sifive-p670"} {
		t.Run(cpu, func(t *testing.T) {
			e := explore(t, 100, 36, document(cpu))
			e.Show("State")
			check(e.press("esc", "g"))
		})
	}
}

func factorial(t *testing.T) func(string) session.Document {
	return func(cpu string) session.Document {
		return sample(t, "factorial.s", job.Options{CPU: cpu, Execute: true})
	}
}

func TestSteppingOverAndOutOfCalls(t *testing.T) {
	onEveryPipeline(t, factorial(t), func(e explorer) {
		e.press(".").shows("on line 5, has finished").press(".").shows("on line 6,").press(".").shows("on line 7,", "x10 a0 6")
		e.press(",").shows("on line 6,").press("O").shows("not within a call")
		e.Side().ToggleBreakpoint(25)
		e.press(".").shows("on line 25,", "fact, from line 21", "fact, from line 6", "return", "main")
		e.press("O").shows("on line 22,").press("O").shows("on line 22,").press("O").shows("on line 7,").hides("fact, from")
	})
}

func TestWatchingAndRunningBackToAWrite(t *testing.T) {
	onEveryPipeline(t, factorial(t), func(e explorer) {
		e.press("a", "totl", "enter").shows("no register or label of data called totl").press("ctrl+u", "total", "enter").shows("total = 0")
		e.press("c").shows("on line 8, has finished", "total = 6").press("c").shows("No later")
		e.press("a", "total", "enter").hides("total =")
		e.press(".", "R").shows("0x10010000, or any").press("enter").shows("on line 8,")
		e.press("R", "enter").shows("on line 23,").press("R", "t0", "enter").shows("on line 22,").press("R", "enter").shows("on line 17,")
		e.press("u").shows("on line 22,").press("R", "name", "enter").shows("Nothing before this wrote name")
		e.press("esc", "G").click("total  6").shows("on line 8,")
	})
}

func TestCallsAreFollowedThroughDelaySlotsAndSystemCalls(t *testing.T) {
	const text = `.data
b: .space 8
.text
.set noreorder
main: jal f
li $s0, 1
li $v0, 10
syscall
f: move $t9, $ra
la $a0, b
li $a1, 8
li $v0, 8
syscall
jr $t9
li $s1, 2
`
	e := explore(t, 100, 36, session.Document{Name: "a.s", Data: []byte(text), Options: job.Options{CPU: "five-stage", Settings: []string{"branch.delay_slot=true"}}})
	e.press("i", "hi", "enter", "esc", "g", ".", ".").shows("on line 6,").press(".").shows("on line 7,")
	e.press("R", "b+2", "enter").shows("on line 13,", "f, from line 5").press("O").shows("on line 7,")
}

func homework(t *testing.T, text string) explorer {
	e := explore(t, 100, 36, session.Document{Name: "a.s", Data: []byte(strings.ReplaceAll(text, " / ", "\n")), Options: job.Options{CPU: "five-stage", Execute: true}})
	e.Show("State")
	return e.press("esc", "g")
}

func TestAWatchShowsItsValueWithOrWithoutARow(t *testing.T) {
	e := homework(t, ".data / c: .byte 1 / d: .byte 2 / .align 2 / full: .word 9:1000 / last: .word 7 / none: .space 8 / .text / main: li s0, 5 / li a7, 10 / ecall")
	for name, want := range map[string]string{"c": "1", "last": "7", "none": "0 +4: 0", "full+3996": "9", "fp": "5", "s9": "0"} {
		e.press("G", "a", name, "enter").shows("◉ "+name+" = "+want+" Console").press("a", name, "enter")
	}
}

func TestRunningBackFollowsTheBytesThatWereLoaded(t *testing.T) {
	e := homework(t, ".data / b: .space 4 / .text / main: la t0, b / sb t0, 0(t0) / sb t0, 1(t0) / lb a0, 0(t0) / li a7, 10 / ecall")
	e.press(".", ".", ".", ".", ".").shows("on line 7,").press("R", "enter").shows("on line 5,")
}

func TestRunningBackFromABadAddress(t *testing.T) {
	for _, access := range []string{"lw t0, 0(t1)", "sw t0, 0(t1)"} {
		homework(t, ".text / main: li t1, 64 / li t0, 1 / "+access).press(".", ".", ".", "R").shows("t1, or any").press("enter").shows("on line 2,")
	}
}

func TestSteppingOverACallThatDoesNotComeBack(t *testing.T) {
	const text = ".text / main: jal ask / jal end / ask: li a7, 5 / ecall / ret / end: li a7, 10 / ecall"
	e := homework(t, text).press(".", ".").shows("waits for input before that", "on line 2,")
	e.press("i", "1", "enter", "esc", "g", ".", ".").shows("on line 3,").press(".").shows("never returns, so the step went into it", "on line 7,")
	e.press("O").shows("This call never returns.").press(".", ".").shows("No later instruction.", "on line 8,")
}

func TestSteppingOverACallStopsAtAFilter(t *testing.T) {
	e := explore(t, 100, 36, factorial(t)("five-stage"))
	e.Show("State")
	e.press("B", "op:mul", "enter", "g", ".", ".", ".").shows("on line 23,")
}

func TestAReturnThatLinksIsStillAReturn(t *testing.T) {
	homework(t, ".text / main: jal f / li $v0, 10 / syscall / f: move $t0, $ra / jalr $t0").press(".", ".").shows("on line 3,")
	homework(t, ".text / main: call f / end: li a7, 10 / ecall / f: call end").press("G").shows("end, from line 5 f, from line 2")
}
