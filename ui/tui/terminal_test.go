//go:build unix

package tui

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// terminal is the real binary on a pseudo-terminal that answers no queries.
type terminal struct {
	*testing.T
	process *exec.Cmd
	pty     *os.File
	exited  chan error

	mu     sync.Mutex
	screen *vt.Emulator
	output []byte
}

func launch(t *testing.T, stdin io.Reader, environment []string, command ...string) *terminal {
	t.Helper()
	term := &terminal{T: t, process: exec.Command(command[0], command[1:]...), screen: vt.NewEmulator(80, 24), exited: make(chan error, 1)}
	// With CI or TERM=screen inherited, no query would be made in any case.
	term.process.Env, term.process.Stdin = append([]string{"TERM=xterm-256color"}, environment...), stdin
	var err error
	term.pty, err = pty.StartWithAttrs(term.process, &pty.Winsize{Cols: 80, Rows: 24}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		term.process.Process.Kill()
		term.pty.Close()
	})
	go io.Copy(io.Discard, term.screen) // its answers
	go func() {
		io.Copy(term, term.pty)
		term.exited <- term.process.Wait()
	}()
	return term
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output = append(t.output, data...)
	return t.screen.Write(data)
}

func (t *terminal) until(what string, done func() bool) *terminal {
	t.Helper()
	for deadline := time.Now().Add(testTimeout); ; time.Sleep(2 * time.Millisecond) {
		t.mu.Lock()
		ok, screen := done(), t.screen.String()
		t.mu.Unlock()
		if ok {
			return t
		}
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s on:\n%s", what, screen)
		}
	}
}

func (t *terminal) shows(text string) *terminal {
	t.Helper()
	return t.until(text, func() bool { return strings.Contains(t.screen.String(), text) })
}

func (t *terminal) send(keys string) *terminal {
	t.pty.WriteString(keys)
	return t
}

// leaves requires a clean exit, with the terminal as it was found.
func (t *terminal) leaves() {
	t.Helper()
	t.leavesWith(0)
}

// leavesWith takes the status as a shell would give it.
func (t *terminal) leavesWith(want int) {
	t.Helper()
	select {
	case err := <-t.exited:
		status := t.process.ProcessState.Sys().(syscall.WaitStatus)
		if status.ExitStatus() != want && !(status.Signaled() && 128+int(status.Signal()) == want) {
			t.Fatalf("%v, want status %d:\n%s", err, want, t.screen.String())
		}
	case <-time.After(testTimeout):
		t.Fatal("it did not exit")
	}
	mouseOn, mouseOff := bytes.LastIndex(t.output, []byte("\x1b[?1002h")), bytes.LastIndex(t.output, []byte("\x1b[?1002l"))
	if t.screen.IsAltScreen() || t.screen.CursorHidden() || mouseOn > mouseOff {
		t.Errorf("the terminal was not restored: %q", t.output[max(0, len(t.output)-200):])
	}
}

// stops waits until the process has stopped, with the terminal as it was found.
func (t *terminal) stops() *terminal {
	t.Helper()
	return t.until("it to stop", func() bool {
		var status syscall.WaitStatus
		if t.screen.IsAltScreen() || t.screen.CursorHidden() {
			return false
		}
		pid, _ := syscall.Wait4(t.process.Process.Pid, &status, syscall.WUNTRACED|syscall.WNOHANG, nil)
		return pid > 0
	})
}

func (t *terminal) signal(s syscall.Signal) *terminal {
	t.process.Process.Signal(s)
	return t
}

func TestTerminal(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "pipescope")
	if output, err := exec.Command("go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const verdict = "4.00 cycles/iteration"
	onDot := []string{binary, "../../testdata/dot.s", "--cpu", "skylake"}

	t.Run("asks a silent terminal nothing", func(t *testing.T) {
		term := launch(t, nil, nil, onDot...).shows(verdict)
		// Bubbles' own styles adapt to the terminal's background.
		term.send("?").shows("step ten cycles").send("xmznver").shows("Machines").send("\x03").leaves()
		for _, query := range []string{"\x1b]11;?", "\x1b[6n"} {
			if bytes.Contains(term.output, []byte(query)) {
				t.Errorf("it sent the query %q", query)
			}
		}
	})
	t.Run("hands a new file's text to the user's editor, and takes it back", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "new one.s")
		term := launch(t, nil, []string{"EDITOR=false", `VISUAL=printf 'addi a0, a0, 2\n' >>`, "TMPDIR=" + t.TempDir()}, binary, path).shows("Type or paste")
		term.send("li a0, 1\r").shows("5 cycles").send("\x0f").shows("6 cycles").shows("(unsaved)").send("\x13").shows("Saved")
		term.send("\x0f").shows("7 cycles").send("\x03").leaves()
		if data, _ := os.ReadFile(path); string(data) != "li a0, 1\naddi a0, a0, 2\naddi a0, a0, 2\n" {
			t.Errorf("the file holds %q", data)
		}
	})
	t.Run("loses no character of a paste that the terminal does not mark", func(t *testing.T) {
		path, text := filepath.Join(t.TempDir(), "a.s"), strings.Repeat("# 行 é 😀☃\n", 60)
		launch(t, nil, nil, binary, path).shows("Type or paste").send(text + "\x13").shows("Saved").send("\x03").leaves()
		if data, _ := os.ReadFile(path); string(data) != text {
			t.Errorf("the file holds %q", data)
		}
	})
	t.Run("takes a name that is nearly a file's for a slip", func(t *testing.T) {
		launch(t, nil, nil, binary, "../../testdata/dto.s").shows("did you mean dot.s?").leavesWith(2)
		launch(t, nil, nil, binary, "../../testdata/dto.s", "--edit").shows("Type or paste").send("\x03").leaves()
	})
	t.Run("keeps unsaved text when a signal ends it", func(t *testing.T) {
		folder := t.TempDir()
		term := launch(t, nil, nil, binary, filepath.Join(folder, "a.s")).shows("Type or paste").send("nop").shows("(unsaved)")
		term.signal(syscall.SIGHUP).leavesWith(128 + int(syscall.SIGHUP))
		copies, _ := filepath.Glob(filepath.Join(folder, "a-unsaved-*.s"))
		if data, _ := os.ReadFile(strings.Join(copies, "")); string(data) != "nop" || !bytes.Contains(term.output, []byte("were not saved")) {
			t.Errorf("%v hold %q", copies, data)
		}
	})
	t.Run("run draws, and takes keys as they are pressed", func(t *testing.T) {
		game := []string{binary, "run", "testdata/keys.s", "--display", "2x2"}
		launch(t, nil, nil, game...).shows("████").send("a").shows("A").shows("████████").send("q").leaves()
		launch(t, nil, nil, game...).shows("████").send("\x03").leavesWith(130)
	})
	t.Run("hides the PATH before the clipboard library searches it", func(t *testing.T) {
		version := exec.Command(binary, "--version")
		version.Env = []string{"GODEBUG=inittrace=1"}
		output, err := version.CombinedOutput()
		if before, _, found := bytes.Cut(output, []byte("/clipboard @")); err != nil || !found || !bytes.Contains(before, []byte("/quiet @")) {
			t.Errorf("%v, and initialised in this order:\n%s", err, output)
		}
	})
	t.Run("reads keys from the terminal when the source is piped", func(t *testing.T) {
		term := launch(t, bytes.NewReader(dot(t).Data), nil, binary, "-", "--cpu", "skylake").shows(verdict)
		term.send("g\x1b[C\x1b[Cl").shows("cycle 3 of").send("\x03").leaves()
	})
	t.Run("takes the mouse and a resize", func(t *testing.T) {
		term := launch(t, nil, nil, onDot...).shows("Try:")
		term.send("\x1b[<0;18;4M\x1b[<0;18;4m").shows("Reorder buffer")
		term.until("the resize", func() bool {
			term.screen.Resize(40, 10)
			return pty.Setsize(term.pty, &pty.Winsize{Cols: 40, Rows: 10}) == nil
		})
		term.shows("limited by th…").send("q").leaves()
	})
	t.Run("uses no colour under NO_COLOR", func(t *testing.T) {
		term := launch(t, nil, []string{"NO_COLOR=1"}, onDot...).shows(verdict).shows("Why is")
		term.send("q").leaves()
		if regexp.MustCompile(`\x1b\[([0-9]+;)*(3|4|9|10)[0-9][;m]`).Match(term.output) || !bytes.Contains(term.output, []byte("7m")) {
			t.Errorf("want reverse video and no colour: %q", term.output)
		}
	})
	t.Run("suspends and resumes, by key or by signal", func(t *testing.T) {
		term := launch(t, nil, nil, onDot...).shows(verdict).send("g")
		for i := range 4 {
			if term.shows(fmt.Sprintf("cycle %d of", i)); i%2 == 0 {
				term.send("\x1a")
			} else {
				term.signal(syscall.SIGTSTP)
			}
			term.stops().signal(syscall.SIGCONT)
			term.until("the mouse again", func() bool { return bytes.Count(term.output, []byte("\x1b[?1002h")) > i+1 })
			term.shows(verdict).send("l")
		}
		term.send("q").leaves()
	})
	t.Run("can be killed while suspended", func(t *testing.T) {
		term := launch(t, nil, nil, onDot...).shows(verdict).send("\x1a").stops()
		term.signal(syscall.SIGTERM).signal(syscall.SIGCONT).leavesWith(128 + int(syscall.SIGTERM))
	})
	t.Run("interrupts a long run", func(t *testing.T) {
		launch(t, nil, nil, append(onDot, "--iterations", "1000000000")...).shows("simulating").send("\x03").leaves()
	})
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		t.Run("restores the terminal on "+signal.String(), func(t *testing.T) {
			launch(t, nil, nil, onDot...).shows(verdict).signal(signal).leavesWith(128 + int(signal))
		})
	}
	t.Run("lets a program colour the terminal but not retitle it", func(t *testing.T) {
		const program = `.data
			s: .ascii "\033[31mred\033]0;title\007"
			.text
			main: li s0, 2
			L: mv a0, s0; la a1, s; li a2, 18; li a7, 64; ecall
			addi s0, s0, -1; bnez s0, L`
		term := launch(t, strings.NewReader(program), nil, binary, "run", "-")
		if term.leaves(); string(term.output) != strings.Repeat("\x1b[31mred\ufffd]0;title\ufffd", 2) {
			t.Errorf("got %q", term.output)
		}
	})
	t.Run("outlives its file", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "dot.s")
		must := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		must(os.WriteFile(path, dot(t).Data, 0o600))
		term := launch(t, nil, nil, binary, path, "--cpu", "skylake").shows(verdict)
		must(os.Remove(path))
		term.shows("Keeping the last version").send("g").shows("cycle 0 of")
		must(syscall.Mkfifo(path, 0o600))
		term.shows("Keeping the last version")
		must(os.Remove(path))
		must(os.WriteFile(path, []byte("imulq %rax, %rax\n"), 0o600))
		term.shows("3.00 cycles/iteration").send("q").leaves()
	})
	t.Run("takes typed source up to one end of file", func(t *testing.T) {
		launch(t, nil, nil, binary, "report", "-", "--cpu", "skylake").send("imulq %rax, %rax\n\x04").leaves()
	})
	t.Run("prints a rewrite without its control characters", func(t *testing.T) {
		term := launch(t, strings.NewReader("addi t0, t0, 1 # \x1b]0;title\a\n"), nil, binary, "schedule", "-").shows("title")
		if term.leaves(); bytes.ContainsAny(term.output, "\x1b\a") {
			t.Errorf("got %q", term.output)
		}
	})
	t.Run("offers lessons", func(t *testing.T) {
		launch(t, nil, nil, binary).shows("Lessons").send("load-use\r").shows("load-use.s").send("q").leaves()
	})
}
