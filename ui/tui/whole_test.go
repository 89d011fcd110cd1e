package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim/job"
)

// Views that stand still, and say all that they have to say.

func TestTheTabsStayPutWhileAdviceIsSought(t *testing.T) {
	for _, code := range []string{"L: addss (%rdi),%xmm0\naddq $4,%rdi\ncmpq %rdi,%rsi\njne L\n", "imulq %rax,%rax\n"} {
		e := explorer{newModel(t.Context(), termenv.Ascii, panes()), t}
		if err := e.start(loopOn("haswell", code)); err != nil {
			t.Fatal(err)
		}
		e.Update(tea.WindowSizeMsg{Width: 120, Height: 24})
		lines := map[int]bool{}
		e.until(func() bool {
			if before, _, drawn := strings.Cut(e.text(), "1 Timeline"); drawn {
				lines[strings.Count(before, "\n")] = true
			}
			return e.Idle()
		})
		if len(lines) != 1 {
			t.Errorf("the tabs stood on lines %v for\n%s", lines, code)
		}
	}
}

func TestNoWhatIfWhileAProgramAwaitsInput(t *testing.T) {
	e := explore(t, 120, 36, sample(t, "../../../testdata/sum.s", job.Options{CPU: "tomasulo-rob"}))
	e.shows("Waiting for input").hides("What if:").press("4").shows("once the program has had its input").hides("as fast")
	e.press("i", "3", "enter", "4").shows("as fast")
}

func TestBottleneckIsGrammatical(t *testing.T) {
	products := source("fmul.d f1,f0,f0; fmul.d f2,f0,f0; fmul.d f3,f0,f0; fmul.d f4,f0,f0", job.Options{CPU: "tomasulo"})
	explore(t, 120, 36, products).press("4").shows("a bigger pool of multiply stations")
	explore(t, 120, 36, classroom(t, "sum.s", "tomasulo-rob")).press("4").shows("mispredictions: ")
}

func TestPressureSaysWhyItHasNoUnits(t *testing.T) {
	explore(t, 80, 24, classroom(t, "sum.s", "single-cycle")).press("3").shows("No instruction of this run holds a unit")
	explore(t, 80, 24, traceOf(t, "gem5.log")).press("2").shows("The log does not say which units")
	explore(t, 80, 24, dot(t)).press("3").hides("Units and buffers")
}

func TestTheSelectedInstructionIsWhole(t *testing.T) {
	const long = "vfmadd231ps 1048576(%rdi,%rax,4), %ymm11, %ymm10"
	e := explore(t, 80, 24, source(long, job.Options{CPU: "skylake"}))
	for range 30 {
		e.shows(long).press("down")
	}
	e.press("G").shows(long)
	explore(t, 80, 24, traceOf(t, "gem5.log")).hides("…")
}

func TestTheProfilesSelectedLineIsWhole(t *testing.T) {
	explore(t, 50, 36, coinTosses(t)).shows("…", "2 if (*at(i) >= 128)")
}
