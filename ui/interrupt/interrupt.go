// Package interrupt puts off the signals that end the process, so that it can tidy up first.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Error is a signal that was caught.
type Error syscall.Signal

func (e Error) Error() string { return syscall.Signal(e).String() }

// Status is the exit status that a shell gives a process which the signal ends.
func (e Error) Status() int { return 128 + int(e) }

// Catcher catches the signals until it is released.
type Catcher struct {
	signals chan os.Signal
	done    chan struct{}
	caught  error
}

// Catch returns a context that a signal cancels.
func Catch(ctx context.Context) (context.Context, *Catcher) {
	ctx, cancel := context.WithCancel(ctx)
	c := &Catcher{signals: make(chan os.Signal, 1), done: make(chan struct{})}
	Notify(c.signals)
	go func() {
		defer close(c.done)
		defer cancel()
		if s, ok := <-c.signals; ok {
			c.caught = Error(s.(syscall.Signal))
		}
	}()
	return ctx, c
}

// Notify relays the signals to a channel. It leaves alone one that the process was started to
// ignore, as under nohup.
func Notify(signals chan<- os.Signal) {
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
}

// Without lets the signals end the process at once while a function runs.
func (c *Catcher) Without(run func()) {
	signal.Stop(c.signals)
	defer Notify(c.signals)
	run()
}

// Release stops catching, and returns the Error of the signal that came, or nil.
func (c *Catcher) Release() error {
	signal.Stop(c.signals)
	close(c.signals)
	<-c.done
	return c.caught
}
