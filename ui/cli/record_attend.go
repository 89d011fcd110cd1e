package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/interrupt"
)

// attendant stands between the user and a program that is being recorded. It shows progress on a
// terminal. At the first signal that would end pipescope it ends the recording, and sees that the
// program gets the signal too. At the second it kills the program.
type attendant struct {
	job        *capture.Job
	seesPrints bool
	stop       context.CancelFunc
	signals    chan os.Signal
	started    chan *os.Process
	left, done chan struct{}
	caught     syscall.Signal // the first, once it has left

	mu      sync.Mutex // for the terminal's last line, which the program writes to as well
	shown   bool       // progress is on it
	held    bool       // the program has written part of it
	printed time.Time
	said    string // the last that had a line to itself
}

// quietFor is how long the program has the terminal to itself, at the start and after it prints.
const quietFor = 500 * time.Millisecond

// betweenLines spaces reports of progress that cannot be erased.
const betweenLines = 3 * time.Second

func attend(ctx context.Context, job *capture.Job, seesPrints bool) (context.Context, *attendant) {
	ctx, stop := context.WithCancel(ctx)
	a := &attendant{
		job: job, seesPrints: seesPrints, stop: stop, printed: time.Now(),
		signals: make(chan os.Signal, 4), started: make(chan *os.Process, 1), left: make(chan struct{}), done: make(chan struct{}),
	}
	interrupt.Notify(a.signals)
	job.Started = func(pid int) {
		process, _ := os.FindProcess(pid) // which cannot fail for a child
		a.started <- process
	}
	if isTerminal(os.Stderr) {
		job.Prints = a.programPrints
	}
	go a.watch()
	return ctx, a
}

func (a *attendant) leave() {
	close(a.left)
	<-a.done
	signal.Stop(a.signals)
	a.stop()
	a.programPrints(true)
}

func (a *attendant) watch() {
	defer close(a.done)
	var program *os.Process
	select {
	case program = <-a.started:
		defer program.Release()
	case <-a.left:
		return
	}
	ticks := time.NewTicker(quietFor / 4)
	defer ticks.Stop()
	var interrupted time.Time
	for {
		select {
		case <-a.left:
			return
		case <-ticks.C:
			a.show(a.status(!interrupted.IsZero()))
		case s := <-a.signals:
			switch typed := (s == syscall.SIGINT || s == syscall.SIGQUIT) && interrupt.InForeground(); {
			case interrupted.IsZero():
				interrupted, a.caught = time.Now(), s.(syscall.Signal)
				if a.stop(); !typed {
					program.Signal(s)
				}
			case time.Since(interrupted) > 100*time.Millisecond: // timeout(1) sends one signal twice
				program.Kill()
			}
		}
	}
}

func (a *attendant) status(interrupted bool) string {
	p := &a.job.Progress
	ran, timed := p.Ran.Load(), p.Timed.Load()
	function, soFar := syntax.Printable(a.job.Function), ""
	if ran > 0 {
		soFar = ", after " + words.Count(ran, "instruction")
	}
	switch {
	case interrupted:
		return "waiting for the program to end; Ctrl-C again kills it"
	case p.Done.Load():
		return "recorded; waiting for the program to end, or Ctrl-C"
	case function == "":
		return "recording: " + words.Count(ran, "instruction")
	case timed > 0:
		return fmt.Sprintf("recording %s: %s", function, words.Count(timed, "instruction"))
	case p.Absent.Load():
		return "no file loaded so far has " + function + soFar
	}
	return "waiting for a call of " + function + soFar
}

const eraseLine = "\r\x1b[K"

func (a *attendant) show(status string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.job.Prints == nil || a.held || time.Since(a.printed) < quietFor || !interrupt.InForeground() {
		return
	}
	// A program that is not watched may print at any time, and so must find the cursor on an empty line.
	unwatched := !a.seesPrints || a.job.Progress.Done.Load()
	if unwatched && (status == a.said || a.said != "" && time.Since(a.printed) < betweenLines) {
		return
	}
	if a.shown {
		os.Stderr.WriteString(eraseLine)
	}
	// Wrapping is turned off, so that a narrow terminal has only one line to erase.
	fmt.Fprintf(os.Stderr, "\x1b[?7lpipescope: %s \x1b[?7h", status)
	if a.shown = !unwatched; unwatched {
		fmt.Fprintln(os.Stderr)
		a.said, a.printed = status, time.Now()
	}
}

func (a *attendant) programPrints(endsLine bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shown {
		os.Stderr.WriteString(eraseLine)
	}
	a.shown, a.held, a.printed = false, !endsLine, time.Now()
}

// exitAs ends pipescope as a program ended.
func exitAs(exit capture.Exit) error {
	if exit.Signal != 0 {
		interrupt.DieBy(exit.Signal)
		return interrupt.Error(exit.Signal)
	} else if exit.Status != 0 {
		return exitStatus(exit.Status)
	}
	return nil
}
