package tui

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// What must not be lost on the smallest screen.

func lessonFile(t testing.TB, name string) session.Document {
	return sample(t, "../../lessons/examples/"+name, job.Options{})
}

func source(text string, options job.Options) session.Document {
	return session.Document{Name: "test.s", Data: []byte(strings.ReplaceAll(text, "; ", "\n")), Options: options}
}

func TestWideRegistersKeepEveryDigit(t *testing.T) {
	e := explore(t, 80, 24, source("li t0, 0x123456789abcdef1; addi sp, sp, -16; sd t0, 0(sp)", job.Options{})).press("G", "6")
	e.shows("t0 1311768467463790321 0x123456789abcdef1")
	explore(t, 40, 24, e.Side().Document).press("G", "6").shows("790321 …", "cdef1")
}

func TestAComparisonKeepsBothLimiters(t *testing.T) {
	other := dot(t)
	other.Options.Settings = []string{"dispatch.width=1"}
	for _, width := range []int{80, 120} {
		explore(t, width, 24, dot(t), other).shows("limited by the xmm1 chain (line 15)", "limited by the dispatch width", "dispatch.wi")
	}
}

func TestLongNamesKeepTheirLoopsApartInThePicker(t *testing.T) {
	name := "accumulate_" + strings.Repeat("very_long_", 8)
	code := ".globl " + name + "; " + name + ":; .Lfirst: decq %rax; jne .Lfirst; .Lsecond: decq %rbx; jne .Lsecond; ret"
	explore(t, 80, 24, source(code, dot(t).Options)).press("r").shows("… .Lfirst inner", "… .Lsecond inner")
}

func TestEveryTabKeepsItsName(t *testing.T) {
	explore(t, 80, 24, drawing(t)).shows("1Timeline", "4Bottleneck", "7Display", "8Schedule").click("Schedule").shows("Its edges")
	explore(t, 80, 24, drawing(t), drawing(t)).shows("4Bottleneck", "8Compare")
}

func TestCodeLeavesOutALessonsComments(t *testing.T) {
	explore(t, 200, 50, lessonFile(t, "08-unrolling.s")).press("5").shows("fld f0, 0(x1)", "loop:").hides("@")
	explore(t, 80, 24, lessonFile(t, "10-tomasulo.s")).press("5").shows("DIV.D F10, F0, F6").hides("@", "#")
}

func TestCodeCutsNeitherAnInstructionNorAUnitsName(t *testing.T) {
	e := explore(t, 80, 36, source("vfmadd231ps 64(%rdi,%rax,4), %ymm1, %ymm0; mulss (%rsi), %xmm2", job.Options{CPU: "znver4"}))
	e.press("5").click("mulss").shows("%ymm1, %ymm0", "Units: VectorLoad, Load").hides("…")
}

func TestCodeShowsWhichLineIsToBlameForEveryWait(t *testing.T) {
	chase := source("L: movq (%rdi), %rdi; testq %rdi, %rdi; jne L", job.Options{CPU: "skylake", Settings: []string{"line.1.latency=100"}})
	explore(t, 80, 24, chase).press("5").shows("adds wait", "100 100.0").click("movq").shows("adds 100.0 cycles").click("testq").hides("Each run adds")
}

func TestWhyKeepsTheFutureWhilePresenting(t *testing.T) {
	explore(t, 80, 24, classroom(t, "sum.s", "five-stage")).press("n").shows("can go on in").press("P").shows("It needs").hides("can go on")
}
