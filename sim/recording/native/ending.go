//go:build linux && amd64

package native

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
	"github.com/pipescope/pipescope/sim/words"
)

type result struct {
	capture.Outcome
	err error
}

func (t *tracer) note(format string, args ...any) {
	tape := t.image.feed.tape
	t.image.feed.then(func() { tape.Note(format, args...) })
}

// stopRecording has the file written while the program runs on. Since is why, if that is before the
// program has ended or the tape has enough.
func (t *tracer) stopRecording(since string) {
	if !t.recording() {
		return
	}
	im, children := t.image, t.children
	im.feed.collectAll()
	im.hugeTook = 0
	im.seekHugePages(0)
	im.memory.close()
	t.result, t.stoppedSince = make(chan result, 1), since
	go func() {
		im.feed.finish()
		tape := im.feed.tape
		if im.feed.err != nil {
			since = im.feed.err.Error()
		}
		whole := since == "" || tape.Done()
		if !whole {
			tape.Note("The recording stops early, since %s.", since)
		}
		if t.job.Function == "" && im.feed.threads > 1 {
			tape.Note("The program's %d threads are recorded as if they took turns on one core.", im.feed.threads)
		}
		if t.job.Function == "" && children > 0 {
			tape.Note("The program started %s, which ran unrecorded.", words.Count(children, "other program"))
		}
		outcome, err := tape.Close(whole, func(code []recording.Range) recording.Names { return names.Of(im.memory.mapped, code) })
		t.result <- result{outcome, err}
	}()
}

// stopBefore stops recording before a thread's system call, which must find no thread traced or in the cache.
func (t *tracer) stopBefore(th *thread, since string) {
	t.stopRecording(since)
	t.held = th
	for _, other := range t.threads {
		if other != th {
			other.request(unix.PTRACE_INTERRUPT, 0, 0)
		}
	}
}

// tidyUp frees the arena once no thread can return to it.
func (t *tracer) tidyUp() {
	switch th := t.held; {
	case t.recording():
	case len(t.threads) == 0:
		t.image.unmap()
	case len(t.threads) == 1 && th != nil && t.threads[th.tid] == th:
		// Its call is turned into one that unmaps the arena, and is then made again.
		unmapping := th.regs
		unmapping.Orig_rax, unmapping.Rdi, unmapping.Rsi = unix.SYS_MUNMAP, t.image.base, arenaBytes
		th.regs.Rip, th.regs.Rax, th.regs.Orig_rax = th.regs.Rip-translate.SystemCallBytes, th.regs.Orig_rax, noSystemCall
		t.held = nil
		th.set(&unmapping)
		th.awaitExit(trapsExit)
	}
}

// openImage prepares a process that has just started a program, and returns its one thread.
func (t *tracer) openImage() (*thread, error) {
	im, err := newImage(t.pid, t.job)
	if err != nil {
		return nil, err
	}
	t.image = im
	th := t.born(t.pid)
	th.get(&th.regs)
	return th, nil
}

// replaced is told that the process has started another program, which has ended all its threads
// but one, and given that the process's number.
func (t *tracer) replaced() *thread {
	for _, th := range t.threads {
		t.drop(th)
	}
	th := &thread{tracee: tracee{tid: t.pid}}
	t.threads[t.pid], t.held = th, nil
	th.awaitExit(execsExit)
	return th
}

// startAnew records the new program in place of the old, which was most likely a script or a
// launcher, unless the old one has called the function.
func (t *tracer) startAnew(th *thread) {
	if old := t.image; t.recording() {
		old.feed.wait()
		var err error
		switch {
		case old.feed.tape.Calls() > 0:
			t.stopRecording("the program replaced itself with another")
		case t.sandboxed:
			t.stopRecording("the program started another under a seccomp filter")
		default:
			var first *thread
			if first, err = t.openImage(); err == nil {
				old.discard()
				t.children = 0
				if t.job.Function == "" {
					t.note("This is a recording of %s; %s, which started it, is left out.", t.image.name, old.name)
				}
				t.proceed(first)
				return
			}
			t.stopRecording(fmt.Sprintf("%s started another program, and %v", old.name, err))
		}
	}
	th.get(&th.regs)
	t.letGo(th, 0)
}
