package tui

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/trace"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// explorer drives the model as Bubble Tea would, with no terminal.
type explorer struct {
	*model
	testing.TB
}

// testTimeout is only reached by a test that fails.
const testTimeout = 30 * time.Second

func explore(t testing.TB, width, height int, documents ...session.Document) explorer {
	t.Helper()
	e := explorer{newModel(t.Context(), termenv.Ascii, panes()), t}
	if err := e.start(documents...); err != nil {
		t.Fatal(err)
	}
	e.Update(tea.WindowSizeMsg{Width: width, Height: height})
	e.settle()
	return e
}

func sample(t testing.TB, name string, options job.Options) session.Document {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return session.Document{Name: name, Data: data, Options: options}
}

// dot is on LLVM's own model, whose cycles do not move when an overlay is improved.
func dot(t testing.TB) session.Document {
	return sample(t, "../../../testdata/dot.s", job.Options{CPU: "skylake", LikeLLVMMCA: true})
}

func classroom(t testing.TB, name, cpu string) session.Document {
	return sample(t, name, job.Options{CPU: cpu})
}

// until runs updates from the background until a condition holds.
func (e explorer) until(done func() bool) {
	e.Helper()
	for deadline := time.After(testTimeout); !done(); {
		select {
		case change := <-e.Updates:
			e.Update(change)
		case <-deadline:
			e.Fatalf("timed out on this screen:\n%s", e.text())
		}
	}
}

func (e explorer) settle() {
	e.Helper()
	e.until(e.Idle)
}

// keyNamed is the key with one of the names that bindings use, or else typed text.
func keyNamed(name string) tea.KeyMsg {
	if name == "space" || name == " " {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune(" ")}
	}
	if rest, ok := strings.CutPrefix(name, "alt+"); ok {
		key := keyNamed(rest)
		key.Alt = true
		return key
	}
	for code := tea.KeyF1; code <= tea.KeyBackspace; code++ {
		if code != tea.KeyRunes && code.String() == name {
			return tea.KeyMsg{Type: code}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press presses keys, letting each finish.
func (e explorer) press(keys ...string) explorer {
	e.Helper()
	for _, name := range keys {
		e.Update(keyNamed(name))
		e.settle()
	}
	return e
}

// await runs updates until the screen shows some text, and lets the work finish.
func (e explorer) await(text string) explorer {
	e.Helper()
	e.until(func() bool { return e.has(text) })
	e.settle()
	return e
}

// click clicks on the first place that shows some text.
func (e explorer) click(text string) explorer {
	e.Helper()
	for y, line := range strings.Split(e.text(), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			e.Update(tea.MouseMsg{X: canvas.Width(before), Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
			e.settle()
			return e
		}
	}
	e.Fatalf("no %q to click on in:\n%s", text, e.text())
	return e
}

// text is the screen without its escapes.
func (e explorer) text() string {
	return ansi.Strip(e.View())
}

func (e explorer) has(text string) bool {
	return strings.Contains(strings.Join(strings.Fields(e.text()), " "), text)
}

// shows requires texts on the screen, where a space stands for any white space.
func (e explorer) shows(texts ...string) explorer {
	e.Helper()
	for _, text := range texts {
		if !e.has(text) {
			e.Fatalf("no %q in:\n%s", text, e.text())
		}
	}
	return e
}

func (e explorer) hides(texts ...string) explorer {
	e.Helper()
	for _, text := range texts {
		if e.has(text) {
			e.Fatalf("%q should not be in:\n%s", text, e.text())
		}
	}
	return e
}

func (e explorer) isAt(cycle sim.Cycle, selected sim.Seq) explorer {
	e.Helper()
	if f := e.Side().Frame; f.Cycle != cycle || f.Selected != selected {
		e.Fatalf("at #%d in cycle %d, want #%d in cycle %d:\n%s", f.Selected, f.Cycle, selected, cycle, e.text())
	}
	return e
}

func (e explorer) checkSize() {
	e.Helper()
	lines := strings.Split(e.text(), "\n")
	if len(lines) != e.height || slices.ContainsFunc(lines, func(line string) bool { return lipgloss.Width(line) != e.width }) {
		e.Fatalf("the screen is not %dx%d:\n%s", e.width, e.height, e.text())
	}
}

func traceOf(t testing.TB, name string) session.Document {
	document := sample(t, "../../../testdata/"+name, job.Options{})
	return withTrace(t, document)
}

func withTrace(t testing.TB, document session.Document) session.Document {
	log, err := trace.Open(document.Name, io.NopCloser(bytes.NewReader(document.Data)), int64(len(document.Data)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	document.Trace = log
	return document
}
