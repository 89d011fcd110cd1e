package tui

import (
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
