//go:build linux && amd64

package native

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// jobControl has pipescope stop for Ctrl-Z only once the program has. A traced program gets its
// signals through us, so if we stopped at once, one that first restores the terminal could not.
type jobControl struct {
	files   [3]*os.File
	signals chan os.Signal

	mu      sync.Mutex
	askedAt time.Time
	stopped bool // the program is
}

func watchJobControl(files [3]*os.File) *jobControl {
	j := &jobControl{files: files, signals: make(chan os.Signal, 1)}
	signal.Notify(j.signals, unix.SIGTSTP, unix.SIGCONT)
	go func() {
		for s := range j.signals {
			j.update(func() {
				if j.askedAt = time.Now(); s == unix.SIGCONT {
					j.askedAt, j.stopped = time.Time{}, false
				}
			})
		}
	}()
	return j
}

func (j *jobControl) stop() {
	signal.Stop(j.signals)
	close(j.signals)
}

func (j *jobControl) programRuns() { j.update(func() { j.stopped = false }) }

// programStopped is told of each thread that does.
func (j *jobControl) programStopped() {
	j.update(func() {
		// If it has stopped itself, only a shell can be counted on to continue us along with it.
		if !j.stopped && j.isShellsForegroundJob() {
			j.askedAt = time.Now()
		}
		j.stopped = true
	})
}

func (j *jobControl) update(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	const patience = 5 * time.Second // after which the program is taken to have ignored the request
	if change(); j.stopped && time.Since(j.askedAt) < patience {
		j.askedAt = time.Time{}
		unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}

func (j *jobControl) isShellsForegroundJob() bool {
	session, _ := unix.Getsid(0)
	return session != os.Getpid() && slices.ContainsFunc(j.files[:], func(file *os.File) bool {
		group, err := unix.IoctlGetUint32(int(file.Fd()), unix.TIOCGPGRP)
		return err == nil && int(group) == os.Getpid()
	})
}
