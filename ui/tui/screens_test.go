package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest/judge"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *judge.Update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		t.Errorf("%s differs; if this is right, run go test ./ui/tui -update and read the diff:\n%s", path, got)
	}
}

func (e explorer) trimmed() (screen string) {
	for line := range strings.Lines(e.text()) {
		screen += strings.TrimRight(line, " \n") + "\n"
	}
	return screen
}

func drawing(t *testing.T) session.Document {
	document := classroom(t, "diagonal.s", "five-stage")
	document.Options.Display = "16x16"
	return document
}

func TestGoldenScreens(t *testing.T) {
	loop, program := dot(t), classroom(t, "sum.s", "five-stage")
	for _, screen := range []struct {
		name          string
		width, height int
		document      session.Document
		keys          string
	}{
		{"timeline", 80, 24, loop, ""},
		{"workbench", 200, 50, program, "n"},
		{"overview", 80, 24, loop, "z"},
		{"machine", 80, 24, loop, "2"},
		{"pressure", 80, 24, loop, "3"},
		{"bottleneck", 80, 24, loop, "4"},
		{"code", 80, 24, loop, "5"},
		{"live-ranges", 80, 24, loop, "5 v ]"},
		{"schedule", 80, 24, loop, "6 right"},
		{"comparison", 80, 24, loop, "4 enter"},
		{"help", 80, 24, loop, "?"},
		{"picker", 80, 24, loop, "e sheet down"},
		{"prompt", 80, 24, loop, "/"},
		{"five-stage", 80, 24, program, "n right"},
		{"stage-boxes", 80, 24, program, "n right 2"},
		{"datapath", 120, 36, program, "n right 2"},
		{"datapath-stall", 120, 36, program, "n left 2"},
		{"datapath-single-cycle", 120, 36, classroom(t, "sum.s", "single-cycle"), ": 5 enter 2"},
		{"datapath-ripes", 120, 36, classroom(t, "sum.s", "ripes"), ": 12 enter 2"},
		{"datapath-long-units", 120, 36, classroom(t, "floats.s", "winmips64"), ": 8 enter 2"},
		{"datapath-wide", 200, 50, program, "n right 2 W"},
		{"single-cycle-box", 80, 24, classroom(t, "sum.s", "single-cycle"), ": 5 enter 2"},
		{"presenting", 80, 24, program, "n P"},
		{"state", 80, 24, program, "G 6"},
		{"display", 80, 24, drawing(t), "G"},
		{"tomasulo", 120, 40, classroom(t, "floats.s", "tomasulo"), ": 6 enter 2"},
		{"editor", 80, 24, loop, "E home ctrl+right backspace backspace backspace backspace backspace paddd"},
		{"editor-error", 80, 24, program, "n b E ctrl+right x"},
		{"editor-leaving", 80, 24, program, "n E alt+down esc"},
		{"editor-large", 200, 50, program, "n E alt+down"},
		{"editor-empty", 80, 24, session.Document{Name: "untitled.s", Edit: true}, ""},
		{"trace", 80, 24, traceOf(t, "kanata.log"), "n"},
	} {
		t.Run(screen.name, func(t *testing.T) {
			e := explore(t, screen.width, screen.height, screen.document).press(strings.Fields(screen.keys)...)
			golden(t, filepath.Join("testdata", "screens", screen.name+".txt"), e.trimmed())
		})
	}
}

func TestEveryViewFillsEverySize(t *testing.T) {
	for _, documents := range [][]session.Document{{dot(t)}, {drawing(t)}, {coinTosses(t)}, {classroom(t, "sum.s", "five-stage"), classroom(t, "sum.s", "tomasulo-rob")}} {
		e := explore(t, 80, 24, documents...).press("n")
		for range e.tabs() {
			for _, size := range [][2]int{{1, 1}, {2, 3}, {1, 50}, {200, 1}, {13, 7}, {40, 14}, {79, 23}, {120, 36}, {200, 50}, {80, 24}} {
				e.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				e.settle()
				e.checkSize()
			}
			e.shows("? help q quit").press("tab")
		}
	}
}

func TestGoldenDocs(t *testing.T) {
	const path, heading = "../../docs/explorer.md", "| | Keys | Action |\n|---|---|---|\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var table, group string
	e := explore(t, 80, 24, dot(t))
	for _, b := range e.reference() {
		title := ""
		if b.Group.String() != group {
			title, group = "**"+b.Group.String()+"** ", b.Group.String()
		}
		table += fmt.Sprintf("| %s| `%s` | %s |\n", title, strings.Join(b.Names(), "`, `"), b.Meaning)
	}
	text := replaceBetween(string(page), heading, "\n\n", strings.TrimSuffix(table, "\n"))
	golden(t, path, replaceBetween(text, "```\n", "```\n", e.trimmed()))
}

// TestGoldenTutorial follows docs/tutorial.md, whose screens are the blocks that start with a space. Each
// shows as many of the first lines as it has.
func TestGoldenTutorial(t *testing.T) {
	const path, fence = "../../docs/tutorial.md", "```"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	loop := explore(t, 80, 24, sample(t, "../../../testdata/dot.s", job.Options{CPU: "skylake"}))
	program := explore(t, 80, 24, sample(t, "../../../testdata/sum.s", job.Options{}))
	screens := []string{
		loop.trimmed(), loop.press("enter", "u", "4").trimmed(),
		program.press("i", "3", "enter", "g", "1", "n").trimmed(), program.press("right", "2").trimmed(),
	}
	parts := strings.Split(string(page), fence)
	for i := 1; i < len(parts); i += 2 {
		if strings.HasPrefix(parts[i], "\n ") {
			lines := slices.Collect(strings.Lines(screens[0]))
			parts[i], screens = "\n"+strings.Join(lines[:strings.Count(parts[i], "\n")-1], ""), screens[1:]
		}
	}
	golden(t, path, strings.Join(parts, fence))
	program.press("S").shows("38 cycles → 32 cycles").press("esc", "s", "forw", "enter", "esc").shows("56 cycles")
	program.press("m", "tomasulo", "enter").shows("Reservation stations")
}

func replaceBetween(text, open, shut, with string) string {
	before, rest, _ := strings.Cut(text, open)
	_, after, _ := strings.Cut(rest, shut)
	return before + open + with + shut + after
}

func TestNoKeyIsShadowed(t *testing.T) {
	program := classroom(t, "sum.s", "five-stage")
	for _, documents := range [][]session.Document{{dot(t)}, {coinTosses(t)}, {program}, {program, program}} {
		e := explore(t, 80, 24, documents...)
		for _, p := range e.tabs() {
			e.Show(p.Name)
			meanings := map[string]string{}
			for _, b := range e.active() {
				for _, key := range slices.Concat(b.Back.Keys(), b.Keys.Keys()) {
					if other, taken := meanings[key]; taken {
						t.Errorf("in %s, %s is both %q and %q", p.Name, key, other, b.Meaning)
					}
					meanings[key] = b.Meaning
				}
			}
		}
	}
}
