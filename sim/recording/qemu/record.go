//go:build linux

package qemu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
)

// Takes reports whether a program is for an instruction set that is recorded through qemu.
func Takes(path string) bool {
	program, err := object.Open(path)
	if err != nil {
		return false
	}
	defer program.Close()
	return guestFor(program.Syntax) != nil
}

// Record runs a job whose program it takes, as capture.Job says.
func Record(ctx context.Context, job *capture.Job) (capture.Outcome, error) {
	program, err := object.Open(job.Path)
	if err != nil {
		return capture.Outcome{}, err
	}
	program.Close()
	if program.Bits != 64 {
		return capture.Outcome{}, fmt.Errorf("%s is a 32-bit program, which cannot be recorded", job.Args[0])
	}
	r := &recorder{job: job, program: program}
	if r.emulator, err = findEmulator(guestFor(program.Syntax), job.Args[0], program.Interpreter); err != nil {
		return capture.Outcome{}, err
	}
	if r.path, err = filepath.Abs(job.Path); err == nil {
		r.path, err = filepath.EvalSymlinks(r.path)
	}
	if err == nil && job.Function != "" {
		r.search = names.NewSearch(r.path, job.Function)
		err = r.search.Hopeless()
	}
	if err != nil {
		return capture.Outcome{}, err
	}
	if r.pipe, err = newPipe(); err != nil {
		return capture.Outcome{}, err
	}
	defer r.pipe.close()
	// The kernel kills qemu when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if r.pid, err = r.emulator.start(job, r.pipe.writer); err != nil {
		return capture.Outcome{}, err
	}
	if job.Started != nil {
		job.Started(r.pid)
	}
	return r.run(ctx)
}

// recorder is one run of qemu.
type recorder struct {
	job      *capture.Job
	program  *object.File // which is closed
	path     string       // as /proc gives it
	emulator *emulator
	search   *names.Search // nil for a whole run
	pipe     *pipe
	pid      int
	exit     *capture.Exit // nil while it runs

	// These are set at the first step.
	*follower
	filter *filter // nil if it cannot be changed

	watching bool // only the watched code is logged
	silenced time.Time
}

func (r *recorder) run(ctx context.Context) (outcome capture.Outcome, err error) {
	tape := capture.NewTape(r.job, recording.Header{Arch: string(r.emulator.set), Program: syntax.Printable(filepath.Base(r.path)), Virtual: machines.HostIsVirtual()})
	log := &logReader{stack: r.emulator.stack, lastStack: map[int]uint64{}}
	log.stepped = func(s *step) {
		r.begin(tape)
		log.stepped, log.stopped = r.stepped, r.stopped
		r.stepped(s)
	}
	log.stopped = func(uint64) {}
	for (r.follower == nil || !r.ended) && r.read(log) {
		if ctx.Err() != nil && r.follower != nil {
			r.stop("")
		}
	}
	if r.follower == nil {
		return capture.Outcome{}, fmt.Errorf("%s ran no instruction of %s, and %v", filepath.Base(r.emulator.path), r.job.Args[0], r.exit)
	}
	defer r.memory.close()
	r.finish()
	r.ended = true
	r.steer()
	outcome, err = tape.Close(!r.cut, func(code []recording.Range) recording.Names { return names.Of(r.memory.ran, code) })
	for r.read(log) {
	}
	if r.filter != nil {
		r.filter.silence(r.pid, r.pipe.writer)
	}
	if _, empty := errors.AsType[capture.Empty](err); empty {
		err = r.whyEmpty(err, tape)
	}
	outcome.Exit = *r.exit
	return outcome, err
}

// begin is called once qemu has loaded the program. The pipe is still narrow, so it cannot have gone far.
func (r *recorder) begin(tape *capture.Tape) {
	memory := openMemory(r.pid, r.path, r.program)
	r.follower, r.filter = newFollower(&decoder{r.emulator.guest, r.emulator.ask}, memory, tape, r.job.Limit), findFilter(memory)
	if memory.onNew = func(names.Mapping) {}; r.search != nil {
		r.calls = newCalls(r.follower, r.job, r.search)
		memory.onNew = r.calls.seekIn
	}
}

// read takes the next part of the log, and reports whether there may be more.
func (r *recorder) read(log *logReader) bool {
	data := r.pipe.peek(r.exit == nil)
	if len(data) == 0 && r.exit != nil {
		return false
	}
	if log.Write(data); r.follower != nil {
		r.steer()
	}
	r.pipe.discard(len(data))
	if r.follower != nil && !r.watching && (r.calls == nil || !r.calls.idle()) {
		r.pipe.widen()
	}
	var status syscall.WaitStatus
	if len(data) > 0 || r.exit != nil {
		return true
	} else if pid, err := syscall.Wait4(r.pid, &status, syscall.WNOHANG, nil); pid == r.pid || err != nil && err != unix.EINTR {
		r.exit = new(capture.ExitOf(status))
	}
	return true
}

// steer sets what qemu logs next. While the pipe is narrow, qemu is at most a few steps ahead.
func (r *recorder) steer() {
	if r.filter == nil {
		return
	}
	wasWatching := r.watching
	switch idle := r.calls != nil && r.calls.idle(); {
	case r.ended:
		r.filter.set(nil)
	case !idle:
		r.watching = false
		r.filter.set(everything())
	case !r.watching && r.pipe.narrow:
		if watched, ok := r.calls.watched(r.pipe.steps()); ok {
			r.watching, r.calls.skipped = true, true
			r.filter.set(watched)
		} else {
			r.calls.credit = warmUp
		}
	}
	r.pipe.narrowSoon = !r.ended && r.calls != nil && r.calls.idle()
	// A child has a copy of the filter. One that was made while only some code was logged was not seen.
	const often, forking = 100 * time.Millisecond, 100 * time.Millisecond
	for start := time.Now(); r.forked || wasWatching && !r.watching || time.Since(r.silenced) > often; time.Sleep(time.Millisecond) {
		found := r.filter.silence(r.pid, r.pipe.writer)
		if r.silenced = time.Now(); found || r.forked {
			r.unsure = 2 * r.pipe.steps()
		}
		if r.forked = r.forked && !found && time.Since(start) < forking; !r.forked {
			break
		}
	}
}

func (r *recorder) whyEmpty(empty error, tape *capture.Tape) error {
	var err error
	if r.search != nil && tape.Calls() == 0 && !r.cut {
		err = r.search.WhyNeverCalled()
	}
	if err = cmp.Or(err, empty); *r.exit != (capture.Exit{}) {
		err = fmt.Errorf("%w\n%s %v", err, r.job.Args[0], r.exit)
	}
	return err
}
