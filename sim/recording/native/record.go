//go:build linux && amd64

package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// ErrForbidden is wrapped by Record's error where the system does not allow it.
var ErrForbidden = errors.New("record needs ptrace, which is not allowed here")

// Record runs a job, as capture.Job says.
func Record(ctx context.Context, job *capture.Job) (outcome capture.Outcome, err error) {
	done := make(chan struct{})
	go func() {
		// Only one thread may use ptrace on a process. This one is never unlocked, so it ends with the
		// goroutine, and the kernel then kills the program if that is still there.
		runtime.LockOSThread()
		defer close(done)
		outcome, err = record(ctx, job)
	}()
	<-done
	return outcome, err
}

func record(ctx context.Context, job *capture.Job) (capture.Outcome, error) {
	pid, err := launch(job)
	if err != nil {
		return capture.Outcome{}, err
	}
	t := &tracer{ctx: ctx, job: job, pid: pid, threads: map[int]*thread{}}
	first, err := t.openImage()
	if err == nil {
		err = t.image.function.checkBeforeRunning()
	}
	if err != nil {
		kill(pid)
		if t.image != nil {
			t.image.discard()
		}
		return capture.Outcome{}, err
	}
	if job.Started != nil {
		job.Started(pid)
	}
	t.jobControl = watchJobControl(job.Files)
	defer t.jobControl.stop()
	exit, err := t.run(first)
	if err != nil {
		kill(pid)
		err = fmt.Errorf("%s could not be followed, and was killed: %w", job.Args[0], err)
	}
	t.stopRecording("")
	t.image.unmap()
	result := <-t.result
	if _, empty := errors.AsType[capture.Empty](result.err); empty {
		result.Notes, result.err = nil, t.whyEmpty(result.err, exit)
	}
	result.Exit = exit
	return result.Outcome, cmp.Or(err, result.err)
}

// whyEmpty explains a recording that has nothing to time.
func (t *tracer) whyEmpty(empty error, exit capture.Exit) error {
	if t.stoppedSince != "" {
		return fmt.Errorf("nothing was recorded: recording had to stop early, since %s", t.stoppedSince)
	}
	err := cmp.Or(t.image.function.whyNeverCalled(), empty)
	if t.children > 0 {
		err = fmt.Errorf("%w\n%s started other processes, which are not recorded; if one of them is meant, record that one", err, t.image.name)
	}
	if exit != (capture.Exit{}) {
		err = fmt.Errorf("%w\n%s %v", err, t.image.name, exit)
	}
	return err
}
