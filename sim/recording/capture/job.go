// Package capture is what every recorder shares. A recorder runs a Job's program and feeds a Tape
// with the blocks that run. The tape chooses the windows, keeps what warms them, and writes the file.
package capture

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
)

// Limits on Options.
const (
	DefaultLimit = 100_000_000
	MaxLimit     = 500_000_000
)

// Options says which part of a run to time.
type Options struct {
	Function    string // empty for the whole run
	Skip, Calls int64  // how many of its calls to pass over, and then to time
	Limit       int64  // the most instructions to time
}

// Job is a program to record. A recorder is a func(context.Context, *Job) (Outcome, error) that
// returns when the program has ended. If its context is cancelled it stops recording, keeps what
// it has, and lets the program run on. It leaves no process behind if pipescope is killed.
type Job struct {
	Options
	Path  string
	Args  []string    // from the program's name on
	Files [3]*os.File // its standard input, output and error
	Out   io.Writer   // takes the recording

	Progress Progress
	// Started, if set, is given the process that the user's signals should go to.
	Started func(pid int)
	// Prints, if set, is called before the program writes to its standard output or error, by
	// a recorder that can tell.
	Prints func(endsLine bool)
}

// Progress may be read while a job runs.
type Progress struct {
	Ran, Timed atomic.Int64 // instructions
	Absent     atomic.Bool  // the function is in none of the files that the program has loaded
	Done       atomic.Bool  // nothing more will be recorded
}

// Outcome is how a job ended.
type Outcome struct {
	Exit    Exit
	Timed   int64 // instructions
	Windows int
	Notes   []string
}

// Exit is how a program ended: with a status or, if that is not 0, by a signal.
type Exit struct {
	Status int
	Signal syscall.Signal
}

// ExitOf reads what waiting for a process gave.
func ExitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Signal: status.Signal()}
	}
	return Exit{Status: status.ExitStatus()}
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("was ended by signal %d (%v)", e.Signal, e.Signal)
	}
	return fmt.Sprintf("exited with status %d", e.Status)
}
