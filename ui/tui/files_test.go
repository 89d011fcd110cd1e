package tui

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func TestWatching(t *testing.T) {
	document := dot(t)
	document.Path = filepath.Join(t.TempDir(), "dot.s")
	original := string(document.Data)
	// As editors do.
	save := func(text string) {
		if err := errors.Join(os.WriteFile(document.Path+"~", []byte(text), 0o666), os.Rename(document.Path+"~", document.Path)); err != nil {
			t.Fatal(err)
		}
	}
	save(original)
	e := explore(t, 80, 24, document).press(":", "100", "enter", "down")
	place := e.Side().Frame.Place

	save(strings.Replace(original, "addss", "adss", 1))
	e.await("dot.s:15:")
	e.shows("4.00 cycles/iteration")

	save(strings.Replace(original, "addq\t$1", "addq\t$2", 1))
	e.await("addq $2")
	e.hides("dot.s:15:").isAt(place.Cycle, place.Selected)

	if err := os.Remove(document.Path); err != nil {
		t.Fatal(err)
	}
	e.await("Keeping the last version")

	save(strings.Replace(original, "addss", "paddd", 1))
	e.await("paddd")
	e.press("d").shows("dot.s before the save", "4.00 cycles/iteration →", "as fast")
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestASavedProgramWritesItsFilesAnew(t *testing.T) {
	t.Chdir(t.TempDir())
	const source = ".data\nname: .string \"out\"\ntext: .string \"first\"\n.text\nmain: la a0, name\nli a1, 1\nli a7, 1024\necall\n" +
		"la a1, text\nli a2, 5\nli a7, 64\necall\nli a7, 5\necall\nli a7, 10\necall\n"
	write(t, "a.s", source)
	folder, err := files.Open(".")
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	document := session.Document{Name: "a.s", Path: "a.s", Data: []byte(source), Options: job.Options{CPU: "five-stage"}}
	document.Options.Files = folder
	other := document
	other.Options.CPU = "ripes"
	e := explore(t, 80, 24, document, other).press("i", "7", "enter")
	if e.Sides[0].AwaitsInput() || e.Sides[1].AwaitsInput() {
		t.Error("the two machines are not one run")
	}
	write(t, "a.s", strings.Replace(source, "first", "other", 1))
	e.await("Simulated again")
	if data, _ := os.ReadFile("out"); string(data) != "other" || e.Side().AwaitsInput() {
		t.Errorf("the file holds %q; the program has lost its input: %v", data, e.Side().AwaitsInput())
	}
}

func TestWatchingIncludesMachinesAndNewFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	const source = "L:\n.include \"body.inc\"\njmp L\n"
	write(t, "out/a.s", source)
	write(t, "out/body.inc", "imul %rax,%rax")
	write(t, "core.toml", `extends = "skylake"`)
	document := session.Document{Name: "out/a.s", Path: "out/a.s", Data: []byte(source), Options: job.Options{CPU: "core.toml"}}
	e := explore(t, 80, 24, document).shows("3.00 cycles/iteration", "body.inc:1").press("5").shows("── body.inc ──")

	write(t, "out/body.inc", "mulss %xmm0,%xmm0")
	e.await("4.00 cycles/iteration")
	write(t, "core.toml", "extends = \"haswell\"\n")
	e.await("5.00 cycles/iteration")

	if err := os.RemoveAll("out"); err != nil {
		t.Fatal(err)
	}
	e.await("Keeping the last version")
	write(t, "out/body.inc", "addss %xmm0,%xmm0")
	write(t, "out/a.s", source)
	e.await("3.00 cycles/iteration")
}

func TestWatchingForAMissingInclude(t *testing.T) {
	options := dot(t).Options
	for _, directive := range []string{".include", "#include"} {
		t.Chdir(t.TempDir())
		const source = "imul %rax,%rax\n"
		write(t, "a.S", source)
		e := explore(t, 80, 24, session.Document{Name: "a.S", Path: "a.S", Data: []byte(source), Options: options})
		write(t, "a.S", directive+` "parts/body.inc"`)
		// A path that is newly watched is tried once more, soon after. Let that pass.
		e.await("cannot find").Start(t.Context(), "", func(context.Context) session.Update {
			time.Sleep(300 * time.Millisecond)
			return func() {}
		})
		e.await("cannot find").press("esc").hides("cannot find").shows("3.00 cycles/iteration")
		write(t, "parts/body.inc", "mulss %xmm0,%xmm0")
		e.await("4.00 cycles/iteration").hides("cannot find")
	}
}

func TestExport(t *testing.T) {
	e := explore(t, 80, 24, dot(t)).press("/", "op:mul*", "enter")
	t.Chdir(t.TempDir())
	const name, precious = "dot-timeline.csv", "precious"
	holds := func() string {
		data, _ := os.ReadFile(name)
		return string(data)
	}
	if err := os.WriteFile(name, []byte(precious), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, answer := range [][]string{{"esc"}, {"enter"}, {"no", "enter"}} {
		if e.press("e", "csv", "enter", "enter", "enter").shows("exists").press(answer...); holds() != precious {
			t.Fatalf("answering %q overwrote the file", answer)
		}
	}
	e.press("e", "csv", "enter", "enter", "enter", "yes", "enter").shows("Exported to " + name)
	if got := holds(); !strings.Contains(got, "mulss") || strings.Contains(got, "addq") {
		t.Errorf("want only the rows that pass the filter:\n%s", got)
	}
	e.press("e", "svg", "enter", "enter", "ctrl+u", "no/such/folder.svg", "enter").shows("no/such")
	e.press("e", "svg", "enter", "enter", "ctrl+u", "slide.pdf", "enter").shows("end the name with .svg")
}

func TestExportOfThePictureSuggestsTheCycleShown(t *testing.T) {
	e := explore(t, 80, 24, classroom(t, "sum.s", "five-stage")).press(":", "9", "enter")
	t.Chdir(t.TempDir())
	e.press("e", "picture", "enter", "enter", "enter").shows("Exported to sum-cycle-9.svg")
	if data, _ := os.ReadFile("sum-cycle-9.svg"); !strings.Contains(string(data), "ForwardB=01") || !strings.Contains(string(data), ">t2 = 3<") {
		t.Errorf("want the load's value on its way to the ALU:\n%s", data)
	}
	e.press("e", "picture", "enter", "ctrl+u", "soon", "enter").shows("a cycle is given as a number")
}

// putOff is a source whose first reading does nothing, as if it had been cancelled.
type putOff struct {
	sim.Source
	asked atomic.Bool
}

func (p *putOff) Extend(ctx context.Context) {
	if p.asked.Swap(true) {
		p.Source.Extend(ctx)
	}
}

func TestExportOfATraceIsWholeAndSparesIt(t *testing.T) {
	t.Chdir(t.TempDir())
	const instructions = 20000
	log := []byte("Kanata\t0004\n" + strings.Repeat("I\t0\t0\t0\nS\t0\t0\tF\nC\t1\nR\t0\t0\t0\n", instructions))
	if err := os.WriteFile("run.log", log, 0o666); err != nil {
		t.Fatal(err)
	}
	e := explore(t, 80, 24, withTrace(t, session.Document{Name: "run.log", Data: log}))
	e.press("e", "kanata", "enter", "enter", "ctrl+u", "./run.log", "enter").shows("is an input")

	unread := withTrace(t, session.Document{Data: log})
	unread.Trace = &putOff{Source: unread.Trace}
	explore(t, 80, 24, unread).press("e", "csv", "enter", "ctrl+u", "enter", "ctrl+u", "all.csv", "enter")
	if table, err := os.ReadFile("all.csv"); err != nil || bytes.Count(table, []byte("\n")) != 1+instructions {
		t.Errorf("%v, and %d rows", err, bytes.Count(table, []byte("\n")))
	}
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	const hostile = "\x1b]0;title\a\x1b[2J\u009b\u202e\x1b[9mstruck"
	document := dot(t)
	document.Name, document.Data = hostile+".s", bytes.Replace(document.Data, []byte(".L3:"), []byte(".L3: # "+hostile), 1)
	e := explore(t, 160, 24, document)
	check := func() {
		t.Helper()
		rest := regexp.MustCompile(`\x1b\[[0-7;]*m`).ReplaceAllString(e.shows("[9mstruck").View(), "")
		if strings.ContainsAny(rest, "\x1b\a\u009b\u202e") {
			t.Errorf("%q", e.View())
		}
	}
	e.press("5")
	check()
	e.press("e", "enter", "enter") // which suggests a name made from the file's
	check()

	e = explore(t, 160, 24, dot(t))
	for _, opens := range []string{"/", "m"} {
		e.press(opens).Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q\r" + hostile), Paste: true})
		check()
		e.shows("q ]0;title").press("esc")
	}
}
