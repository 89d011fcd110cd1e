package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/lessons"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func (e explorer) hasKeys(view string) explorer {
	e.Helper()
	if got := e.shown().Name; got != view {
		e.Fatalf("%s has the keys, want %s:\n%s", got, view, e.text())
	}
	return e
}

// wheelUnder turns the wheel down, a few lines under some text.
func (e explorer) wheelUnder(text string) explorer {
	e.Helper()
	for y, line := range strings.Split(e.text(), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			e.Update(tea.MouseMsg{X: canvas.Width(before), Y: y + 3, Button: tea.MouseButtonWheelDown})
			e.settle()
			return e
		}
	}
	e.Fatalf("no %q in:\n%s", text, e.text())
	return e
}

func TestTheWorkbenchShowsFourViewsInStep(t *testing.T) {
	e := explore(t, 200, 50, classroom(t, "sum.s", "five-stage")).shows("─ 5 Code ─", "─ 1 Timeline ─", "─ 6 State ─", "─ 2 Machine ─")
	e.press("n").shows("▸ 9 ┃ add a0, a0, t2", "▸ 5 add a0, a0, t2", "Why is #5 waiting", "x7 t2 0 ").press("right", "right").shows("x7 t2 3 ")
}

func TestKeysAndTheMouseGoToOneViewOfTheWorkbench(t *testing.T) {
	e := explore(t, 200, 50, classroom(t, "sum.s", "five-stage")).press("n").isAt(8, 5)
	e.press("5", "down").isAt(8, 5).shows("Line 10", "─ 1 Timeline ─").press("1", "down").isAt(8, 6)
	e.click("li   a7, 1").hasKeys("Code").shows("Line 13").isAt(8, 6)
	e.wheelUnder("─ 1 Timeline").isAt(8, 7).hasKeys("Code")
	e.click("4  lw").hasKeys("Timeline").isAt(8, 4).click("─ 6 State").hasKeys("State").shows("#4")
	e.press("m").wheelUnder("─ 5 Code").press("esc").isAt(8, 4)
}

func TestEveryViewCanHaveTheWholeScreen(t *testing.T) {
	e := explore(t, 200, 50, dot(t)).shows("─ 5 Code ─", "Why is #15").press("3").hides("─ 5 Code ─").press("2").shows("─ 5 Code ─")
	e.press("W").hides("─ 5 Code ─").hasKeys("Machine").press("1").hides("─ 2 Machine ─").press("W").shows("─ 2 Machine ─")
	explore(t, 200, 50, traceOf(t, "kanata.log")).hides("─ 1 Timeline ─", "workbench")
}

func TestWithLessRoomMachineOnlyAccompaniesTheTimeline(t *testing.T) {
	explore(t, 120, 36, dot(t)).shows("─ 2 Machine ─", "Why is #15").hides("─ 5 Code ─").click("─ 2 Machine").hasKeys("Machine").hides("─ 2 Machine ─")
	explore(t, 120, 40, source("lw t0, 0(sp); add t1, t0, t0", job.Options{})).shows("1 add t1", "Forwarding unit")
	explore(t, 200, 50, dot(t)).press("P").shows("─ 2 Machine ─").hides("─ 5 Code ─")
	if text := explore(t, 200, 50, dot(t), dot(t)).text(); strings.Count(text, "─ 2 Machine ─") != 2 {
		t.Errorf("want each side's machine in:\n%s", text)
	}
}

func TestALessonsIntroductionIsWholeOnLargeScreens(t *testing.T) {
	examples, err := lessons.List()
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range examples {
		e := explore(t, 120, 36, session.Document{Name: example.Name, Data: example.Data}).press("1", "g")
		words := strings.Fields(example.Lesson.About)
		for _, size := range [][2]int{{120, 36}, {160, 45}, {200, 50}} {
			e.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			e.settle()
			if e.has(strings.Join(words[:3], " ")) {
				e.shows(words[len(words)-1])
			}
		}
	}
}

func TestWithNoRegistersTheWorkbenchExplainsBothTheWaitAndTheLine(t *testing.T) {
	explore(t, 200, 50, dot(t)).shows("Why is #15", "Line 15 addss").press("5", "down").shows("Why is #15", "Line 16 cmpq")
}

func TestThePipelinesBoxesLeaveTheRestToTheTimeline(t *testing.T) {
	explore(t, 120, 36, classroom(t, "sum.s", "five-stage")).shows("╭ IF", "14 ").hides("Registers")
}

func TestALessonLeavesRoomForTheDiagramUnderTheTimeline(t *testing.T) {
	explore(t, 120, 36, lessonFile(t, "11-speculation.s")).press("1").shows("Reorder buffer").hides("Instruction status")
}
