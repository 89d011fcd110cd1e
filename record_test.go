//go:build linux && amd64

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestRecord runs the command as a process, on the guest of the recorder's own tests.
func TestRecord(t *testing.T) {
	guest := filepath.Join(t.TempDir(), "guest")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", guest, "./sim/recording/native/testdata/guest").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	if _, stderr, _ := pipescope("record", "--function", "main.spin", "-o", "a.rec", "--", guest, "calls"); strings.Contains(stderr, "needs ptrace") {
		t.Skip(stderr)
	}

	t.Run("a file is private, opens if cut off, and is refused if damaged", func(t *testing.T) {
		os.Chmod("a.rec", 0o644)
		if stdout, _, status := pipescope("record", "--limit", "200000", "-o", "a.rec", "--", guest, "surroundings"); status != 3 || !strings.HasPrefix(stdout, "input") {
			t.Errorf("it printed %q, and exited with %d", stdout, status)
		}
		if info, err := os.Stat("a.rec"); err != nil || info.Mode() != 0o600 {
			t.Fatal(info, err)
		}
		data, _ := os.ReadFile("a.rec")
		os.WriteFile("cut.rec", data[:len(data)*2/3], 0o600)
		data[len(data)/2]++
		os.WriteFile("damaged.rec", data, 0o600)
		if stdout, stderr, status := pipescope("report", "cut.rec"); status != 0 || !strings.Contains(stdout, "cut off") {
			t.Errorf("status %d\n%s%s", status, stdout, stderr)
		}
		if _, stderr, status := pipescope("report", "damaged.rec"); status != 2 || !strings.Contains(stderr, "is damaged") {
			t.Errorf("status %d\n%s", status, stderr)
		}
	})

	t.Run("with no terminal the report is apart from the program's output", func(t *testing.T) {
		want, _ := exec.Command(guest, "calls").Output()
		stdout, stderr, status := pipescope("record", "--function", "main.spin", "--", guest, "calls")
		if left, _ := os.ReadDir(os.TempDir()); stdout != string(want) || !strings.Contains(stderr, "CPI stack") || status != 0 || len(left) > 0 {
			t.Errorf("status %d, leaving %v\n%s%s", status, left, stdout, stderr)
		}
	})

	t.Run("what cannot be saved is refused before the program runs", func(t *testing.T) {
		os.WriteFile("notes", []byte("precious"), 0o600)
		for path, want := range map[string]string{"notes": "--force", guest: "is an input", "-": "a file's name", "no/a.rec": "cannot be written"} {
			if stdout, stderr, status := pipescope("record", "-o", path, "--", guest, "calls"); stdout != "" || status != 2 || !strings.Contains(stderr, want) {
				t.Errorf("%s: status %d\n%s%s", path, status, stdout, stderr)
			}
		}
	})

	for _, c := range []struct {
		name, mode string
		signal     syscall.Signal
		endsBy     syscall.Signal
	}{
		{"an interrupt keeps the recording", "waits", syscall.SIGINT, syscall.SIGINT},
		{"a second kills a program that ignores it", "ignores", syscall.SIGINT, syscall.SIGKILL},
		{"the program does not outlive a kill", "waits", syscall.SIGKILL, syscall.SIGKILL},
	} {
		t.Run(c.name, func(t *testing.T) {
			os.Remove("a.rec")
			run := exec.Command("pipescope", "record", "--limit", "200000", "-o", "a.rec", "--", guest, c.mode)
			run.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from any terminal
			stdout, _ := run.StdoutPipe()
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			var pid int
			fmt.Fscanln(bufio.NewReader(stdout), &pid)
			closed := make(chan struct{})
			go func() { io.Copy(io.Discard, stdout); close(closed) }() // once no process is left
			for waiting := true; waiting; {
				run.Process.Signal(c.signal)
				select {
				case <-closed:
					waiting = false
				case <-time.After(map[string]time.Duration{"waits": time.Hour, "ignores": 200 * time.Millisecond}[c.mode]):
				}
			}
			run.Wait()
			_, stderr, status := pipescope("report", "a.rec")
			if by := run.ProcessState.Sys().(syscall.WaitStatus).Signal(); pid == 0 || by != c.endsBy || (status == 0) != (c.signal == syscall.SIGINT) {
				t.Errorf("it ended by %v, and its report with %d\n%s", by, status, stderr)
			}
		})
	}
}

func pipescope(arguments ...string) (stdout, stderr string, status int) {
	var outputs [2]bytes.Buffer
	run := exec.Command("pipescope", arguments...)
	run.Stdin, run.Stdout, run.Stderr = strings.NewReader("input\n"), &outputs[0], &outputs[1]
	run.Run()
	return outputs[0].String(), outputs[1].String(), run.ProcessState.ExitCode()
}
