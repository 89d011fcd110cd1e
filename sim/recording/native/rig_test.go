//go:build linux && amd64

package native

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

var programs string // the folder that they are built in

func TestMain(m *testing.M) {
	programs, _ = os.MkdirTemp("", "pipescope-test")
	defer os.RemoveAll(programs)
	m.Run()
}

// built returns a function that runs a compiler once, with -o and a path after its first arguments.
func built(name string, before []string, after ...string) func(testing.TB) string {
	build := sync.OnceValues(func() ([]byte, error) {
		arguments := append(append(before[1:len(before):len(before)], "-o", filepath.Join(programs, name)), after...)
		return exec.Command(before[0], arguments...).CombinedOutput()
	})
	return func(t testing.TB) string {
		if output, err := build(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
		return filepath.Join(programs, name)
	}
}

var (
	goBuild  = []string{"go", "build", "-buildvcs=false"}
	guest    = built("guest", goBuild, "./testdata/guest")
	stripped = built("stripped", goBuild, "-ldflags=-s -w", "./testdata/guest")
	specimen = built("specimen", goBuild, "-ldflags=-E=specimen", "./testdata/specimen")
	lengthy  = built("lengthy", goBuild, "-ldflags=-E=lengthy", "./testdata/specimen")
)

// behaviour is what a program does that others can see.
type behaviour struct {
	Stdout, Stderr string
	Exit           capture.Exit
}

// newJob returns one that has some input, and a function that gives its output.
func newJob(t testing.TB, options capture.Options, command ...string) (*capture.Job, func(capture.Exit) behaviour) {
	path, err := exec.LookPath(command[0])
	if err != nil {
		t.Fatal(err)
	}
	if options.Limit == 0 {
		options.Limit = capture.DefaultLimit
	}
	options.Calls = max(options.Calls, 1)
	job, folder := &capture.Job{Options: options, Path: path, Args: command, Out: &bytes.Buffer{}}, t.TempDir()
	for i := range job.Files {
		if job.Files[i], err = os.CreateTemp(folder, ""); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { job.Files[i].Close() })
	}
	job.Files[0].WriteAt([]byte("3\n10\n2\n"), 0)
	return job, func(exit capture.Exit) behaviour {
		stdout, _ := os.ReadFile(job.Files[1].Name())
		stderr, _ := os.ReadFile(job.Files[2].Name())
		return behaviour{string(stdout), string(stderr), exit}
	}
}

func alone(t testing.TB, command ...string) behaviour {
	job, seen := newJob(t, capture.Options{}, command...)
	c := exec.Command(command[0], command[1:]...)
	c.Stdin, c.Stdout, c.Stderr = job.Files[0], job.Files[1], job.Files[2]
	if err := c.Run(); c.ProcessState == nil {
		t.Fatal(err)
	}
	return seen(capture.ExitOf(c.ProcessState.Sys().(syscall.WaitStatus)))
}

// inOneLayout runs a function on a thread of its own, whose children all get the same addresses
// where the system allows that.
func inOneLayout(do func()) (fixed bool) {
	done := make(chan bool)
	go func() {
		runtime.LockOSThread()
		const noRandomize = 0x40000
		_, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, noRandomize, 0, 0)
		defer func() { done <- errno == 0 }()
		do()
	}()
	return <-done
}

func skipIfForbidden(t testing.TB, err error) {
	if errors.Is(err, ErrForbidden) {
		t.Skip(err)
	}
}

// take is a recording, and what its program did.
type take struct {
	*recording.File
	behaviour
}

func tryToRecord(t testing.TB, options capture.Options, command ...string) (take, error) {
	job, seen := newJob(t, options, command...)
	var outcome capture.Outcome
	var err error
	inOneLayout(func() { outcome, err = record(context.Background(), job) })
	if skipIfForbidden(t, err); err != nil {
		return take{behaviour: seen(outcome.Exit)}, err
	}
	return take{open(t, job), seen(outcome.Exit)}, nil
}

func recorded(t testing.TB, options capture.Options, command ...string) take {
	t.Helper()
	got, err := tryToRecord(t, options, command...)
	if err != nil {
		t.Fatal(err, got.behaviour)
	}
	return got
}

func open(t testing.TB, job *capture.Job) *recording.File {
	data := job.Out.(*bytes.Buffer).Bytes()
	f, err := recording.Open("a.rec", bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// ran is one run of an instruction.
type ran struct {
	Address uint64
	Bytes   string
	Touched []touched
}

type touched struct {
	Address, Size uint64
	Mode          recording.Mode
}

// timed returns the instructions of some windows' timed paths.
func timed(t testing.TB, f *recording.File, windows ...recording.Window) iter.Seq[ran] {
	return func(yield func(ran) bool) {
		var path recording.Path
		for _, w := range windows {
			for _, part := range w.Timed {
				if err := f.Path(part, &path); err != nil {
					t.Fatal(err)
				}
				words := path.Words
				for _, id := range path.Blocks {
					b := &f.Blocks[id]
					address := b.Address
					for _, in := range b.Instructions {
						r := ran{Address: address, Bytes: in.Bytes}
						for _, access := range in.Accesses {
							one := touched{words[0], uint64(access.Size), access.Mode}
							if words = words[1:]; one.Size == 0 {
								one.Size, words = words[0], words[1:]
							}
							r.Touched = append(r.Touched, one)
						}
						if address += uint64(len(in.Bytes)); !yield(r) {
							return
						}
					}
				}
			}
		}
	}
}

// byFunction counts the timed instructions of some windows.
func byFunction(t testing.TB, f *recording.File, windows ...recording.Window) map[string]int {
	counts, byAddress := map[string]int{}, map[uint64]int{}
	for r := range timed(t, f, windows...) {
		byAddress[r.Address]++
	}
	for _, s := range f.Symbols {
		for address := s.From; address < s.To; address++ {
			if n := byAddress[address]; n > 0 {
				counts[s.Name] += n
			}
		}
	}
	return counts
}
