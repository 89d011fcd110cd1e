//go:build linux && amd64

package native

import (
	"context"
	"fmt"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// tracer answers the stops of a program's threads.
type tracer struct {
	ctx        context.Context
	job        *capture.Job
	pid        int
	image      *image
	threads    map[int]*thread // that are attached
	jobControl *jobControl

	children  int
	sandboxed bool // the program has installed a seccomp filter

	// Once recording has stopped:
	result       chan result
	stoppedSince string  // if that was early
	held         *thread // waits at a system call until all the others have been let go
}

type thread struct {
	tracee
	regs   registers // at its latest stop
	strand *strand
	log    *translate.Log
	gs     uint64 // the program's own base

	inCache bool
	missed  bool // an indirect jump has not found its target
	// emulating is whether the kernel is to skip its next system call, which makes a trap one stop
	// and not two. A real call then takes four, so this guesses that the next is as the last was.
	emulating bool
	awaits    awaited
	call      systemCall
	signalled signalled
}

// awaited is the exit from a system call, if that is a thread's next stop.
type awaited uint8

const (
	nothing     awaited = iota
	callsExit           // the program's own
	trapsExit           // after which the registers are to be those that the thread has kept
	skippedExit         // a real call that was skipped, and is to be made again
	execsExit
)

// run starts the first thread, and returns when the program has ended.
func (t *tracer) run(first *thread) (capture.Exit, error) {
	t.proceed(first)
	for {
		tid, status, err := wait(-1)
		if err != nil {
			return capture.Exit{}, err
		}
		th := t.threads[tid]
		switch {
		case !status.Stopped():
			if t.drop(th); tid == t.pid {
				return capture.ExitOf(status), nil
			}
		case eventOf(status) == unix.PTRACE_EVENT_EXEC:
			th = t.replaced()
		case th == nil && eventOf(status) == 0: // it has been let go
			t.jobControl.programStopped()
		case th == nil:
			th = t.born(tid)
			fallthrough
		default:
			t.checkOnRecording()
			t.stopped(th, status)
		}
		// A thread that has been killed is no longer stopped, and its end is still to be reported.
		if th != nil && th.err != nil && th.err != unix.ESRCH {
			return capture.Exit{}, fmt.Errorf("ptrace: %w", th.err)
		}
		t.tidyUp()
	}
}

func (t *tracer) recording() bool { return t.result == nil }

// born attaches a new thread. It gets no log, and so is let go, if it is a process or there is none left.
func (t *tracer) born(tid int) *thread {
	th := &thread{tracee: tracee{tid: tid}, strand: &strand{}}
	t.threads[tid] = th
	if !t.recording() || unix.Tgkill(t.pid, tid, 0) != nil {
		return th
	}
	if th.log = t.image.takeLog(); th.log != nil {
		t.image.feed.logs[th.strand] = th.log
	} else {
		t.note("Threads past the first %d at one time are not recorded.", mostThreads)
	}
	return th
}

// drop forgets a thread that has ended or been let go.
func (t *tracer) drop(th *thread) {
	if th == nil {
		return
	}
	delete(t.threads, th.tid)
	if feed := t.image.feed; t.recording() && th.log != nil {
		feed.collect(th.strand)
		feed.then(func() { feed.end(th.strand, false) })
		delete(feed.logs, th.strand)
		t.image.free = append(t.image.free, th.log)
	}
}

func (t *tracer) stopped(th *thread, status syscall.WaitStatus) {
	switch signal, event := status.StopSignal(), eventOf(status); {
	case signal == systemCallStop && th.awaits == nothing:
		t.entersKernel(th)
	case signal == systemCallStop:
		t.leavesKernel(th)
	case event == unix.PTRACE_EVENT_CLONE:
		th.request(unix.PTRACE_SYSCALL, 0, 0)
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP && t.held == nil:
		th.request(unix.PTRACE_LISTEN, 0, 0)
		t.jobControl.programStopped()
	case event == unix.PTRACE_EVENT_STOP:
		t.jobControl.programRuns()
		if t.leaveCache(th) {
			t.proceed(th)
		}
	default:
		if t.leaveCache(th) {
			t.deliver(th, signal)
		}
	}
}

// leaveCache gets a stopped thread's registers, as they would be in the program's own code. It
// reports whether the thread is still there.
func (t *tracer) leaveCache(th *thread) bool {
	if th.get(&th.regs); th.err == nil && th.inCache {
		t.image.cache.Leave(&th.regs, th.log)
		t.left(th)
	}
	return th.err == nil
}

func (t *tracer) left(th *thread) {
	th.inCache, th.regs.Gs_base = false, th.gs
	if t.recording() {
		t.image.feed.collect(th.strand)
	}
	th.log.Rewind()
}

func (t *tracer) entersKernel(th *thread) {
	if th.get(&th.regs); th.err != nil {
		return
	}
	skipped, trap := th.inCache && th.emulating, translate.SystemCall // else one that the kernel restarts
	if th.inCache {
		if trap = t.image.cache.TrapAt(&th.regs, th.log, !skipped); trap == translate.SystemCall && skipped {
			th.emulating, th.awaits = false, skippedExit
			th.set(&th.regs)
			th.request(unix.PTRACE_SYSCALL, 0, 0)
			return
		}
		t.left(th)
	}
	th.emulating, th.missed = trap != translate.SystemCall || t.sandboxed, trap == translate.Indirect
	switch {
	case trap == translate.SystemCall:
		t.calls(th)
	case skipped:
		t.proceed(th)
	default:
		// Some call will be made, and any filter that we inherited allows this one, which Go uses.
		th.request(unix.PTRACE_POKEUSR, unsafe.Offsetof(th.regs.Orig_rax), unix.SYS_GETTID)
		th.awaitExit(trapsExit)
	}
}

func (th *thread) awaitExit(exit awaited) {
	th.awaits = exit
	th.request(unix.PTRACE_SYSCALL, 0, 0)
}

func (t *tracer) leavesKernel(th *thread) {
	exit := th.awaits
	switch th.awaits = nothing; exit {
	case callsExit:
		if th.get(&th.regs); th.err == nil {
			t.called(th)
		}
	case trapsExit:
		t.proceed(th)
	case skippedExit:
		th.request(unix.PTRACE_SYSCALL, 0, 0)
	case execsExit:
		t.startAnew(th)
	}
}

// proceed resumes a thread whose registers are the program's own: in the cache, if it can.
func (t *tracer) proceed(th *thread) {
	if t.recording() && th.log != nil {
		if willRestart(&th.regs) { // so it runs nothing before it stops again
			th.set(&th.regs)
			th.request(unix.PTRACE_SYSCALL, 0, 0)
			return
		}
		entry, err := t.entryFor(th)
		if err == nil {
			th.gs, th.inCache, th.call.restarted, th.regs.Orig_rax = th.regs.Gs_base, true, false, noSystemCall
			th.log.Enter(&th.regs, entry)
			if th.set(&th.regs); th.emulating {
				th.request(unix.PTRACE_SYSEMU, 0, 0)
			} else {
				th.request(unix.PTRACE_SYSCALL, 0, 0)
			}
			return
		}
		t.stopRecording(err.Error())
	}
	t.letGo(th, 0)
}

func (t *tracer) entryFor(th *thread) (uint64, error) {
	if th.regs.Eflags&trapFlag != 0 {
		return 0, errStepsItself
	}
	missed := th.missed
	th.missed = false
	entry, err := t.image.cache.Entry(th.regs.Rip, missed)
	// This follows, since the address may be the first to run of a file that is only now searched.
	if do := t.image.function.stops[th.regs.Rip]; do != nil && err == nil {
		do(th)
		return t.image.cache.Entry(th.regs.Rip, false)
	}
	return entry, err
}

// letGo detaches a thread whose registers are the program's own.
func (t *tracer) letGo(th *thread, signal syscall.Signal) {
	th.set(&th.regs)
	if th.request(unix.PTRACE_DETACH, 0, uintptr(signal)); th.err == nil {
		t.drop(th)
	}
}

func (t *tracer) checkOnRecording() {
	switch {
	case !t.recording():
	case t.image.feed.sated.Load():
		t.stopRecording("")
	case t.ctx.Err() != nil:
		t.stopRecording("it was interrupted")
	default:
		t.image.seekHugePages(100 * time.Millisecond)
	}
}
