//go:build linux && amd64

package native

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording"
)

// systemCall is the one that a thread is in, or was in last.
type systemCall struct {
	number    uint64
	arguments [6]uint64
	since     time.Time
	restarted bool // by us
}

// The errors by which a system call asks the kernel to restart it: see <linux/errno.h>.
const (
	restartFirst         = 512
	restartUnlessHandled = 514
	restartLast          = 516
)

func willRestart(regs *registers) bool {
	return int64(regs.Orig_rax) >= 0 && restartFirst <= -regs.Rax && -regs.Rax <= restartLast
}

// calls is told that a thread, whose registers are the program's own, is about to make a system call.
func (t *tracer) calls(th *thread) {
	regs, call := &th.regs, &th.call
	if !t.recording() && !call.restarted {
		t.letGo(th, 0)
		return
	}
	if call.restarted {
		call.shortenWait(regs)
	} else {
		*call = systemCall{number: regs.Orig_rax, arguments: [...]uint64{regs.Rdi, regs.Rsi, regs.Rdx, regs.R10, regs.R8, regs.R9}, since: time.Now()}
	}
	if why := t.whyNotUnderTrace(th); why != "" {
		t.stopBefore(th, why)
		return
	}
	switch a := &call.arguments; call.number {
	case unix.SYS_EXIT:
		t.image.seekHugePages(time.Millisecond)
		t.letGo(th, 0)
		return
	case unix.SYS_EXIT_GROUP, unix.SYS_EXECVE, unix.SYS_EXECVEAT:
		t.image.seekHugePages(0)
	case unix.SYS_MUNMAP:
		if a[1] >= 2<<20 {
			t.image.seekHugePages(0)
		}
	case unix.SYS_SECCOMP, unix.SYS_PRCTL:
		t.sandboxed = t.sandboxed || call.number == unix.SYS_SECCOMP || a[0] == unix.PR_SET_SECCOMP
		th.emulating = t.sandboxed
	case unix.SYS_WRITE, unix.SYS_WRITEV:
		if (a[0] == 1 || a[0] == 2) && t.job.Prints != nil {
			t.prints(call)
		}
	}
	th.set(regs)
	th.awaitExit(callsExit)
}

// whyNotUnderTrace says why a thread's system call must end the recording, if it must.
func (t *tracer) whyNotUnderTrace(th *thread) string {
	const enableShadowStack = 0x5001
	const overlaps, limits = "the program maps memory where the recorder's lies", "the program limits its memory, which the recorder's would count against"
	const traced = "the program asks to be traced by another"
	im, a := t.image, &th.call.arguments
	when := func(condition bool, why string) string {
		if condition {
			return why
		}
		return ""
	}
	switch th.call.number {
	case unix.SYS_MMAP:
		return when(a[3]&(unix.MAP_FIXED|unix.MAP_FIXED_NOREPLACE) != 0 && im.overlaps(a[0], a[1]), overlaps)
	case unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_PKEY_MPROTECT, unix.SYS_MADVISE:
		return when(im.overlaps(a[0], a[1]), overlaps)
	case unix.SYS_MREMAP:
		return when(im.overlaps(a[0], a[1]) || a[3]&unix.MREMAP_FIXED != 0 && im.overlaps(a[4], a[2]), overlaps)
	case unix.SYS_MLOCKALL:
		return when(os.Geteuid() != 0, limits)
	case unix.SYS_SETRLIMIT:
		return when(a[0] == unix.RLIMIT_AS && im.memory.words(a[1], 1)[0] != unix.RLIM_INFINITY, limits)
	case unix.SYS_PRLIMIT64:
		return when((a[0] == 0 || a[0] == uint64(t.pid)) && a[1] == unix.RLIMIT_AS && a[2] != 0 && im.memory.words(a[2], 1)[0] != unix.RLIM_INFINITY, limits)
	case unix.SYS_PTRACE:
		return when(a[0] == unix.PTRACE_TRACEME, traced)
	case unix.SYS_PRCTL:
		if a[0] == unix.PR_SET_SYSCALL_USER_DISPATCH {
			return "the program intercepts its own system calls"
		}
		// This and the next are how a leak checker or a crash reporter prepares to stop the program's threads.
		return when(uint32(a[0]) == unix.PR_SET_PTRACER, traced)
	case unix.SYS_CLONE:
		return when(a[0]&unix.CLONE_UNTRACED != 0, traced)
	case unix.SYS_ARCH_PRCTL:
		return when(a[0] == enableShadowStack, "the program turns on a shadow stack")
	case unix.SYS_EXECVE:
		return when(gainsPrivileges(t.pathAt(th, a[0])), "the program starts another that gains privileges")
	}
	return ""
}

// pathAt reads a path that a thread gives, as one that we can use.
func (t *tracer) pathAt(th *thread, address uint64) string {
	text := make([]byte, unix.PathMax)
	t.image.memory.Read(address, text)
	path, _, _ := bytes.Cut(text, []byte{0})
	if text[0] == '/' {
		return fmt.Sprintf("/proc/%d/root%s", th.tid, path)
	}
	return fmt.Sprintf("/proc/%d/cwd/%s", th.tid, path)
}

// prints says whether a write ends its line.
func (t *tracer) prints(call *systemCall) {
	var last [1]byte
	for _, buffer := range t.buffers(call, ^uint64(0)) {
		t.image.memory.Read(buffer.To-1, last[:])
	}
	t.job.Prints(last[0] == '\n')
}

// called is told that a thread's system call has returned.
func (t *tracer) called(th *thread) {
	regs, call := &th.regs, &th.call
	if call.restarted {
		regs.R10, call.restarted = call.arguments[3], false
	}
	switch {
	case call.number == unix.SYS_RT_SIGRETURN:
		th.signalled.returnedTo = *regs
	case -regs.Rax == uint64(unix.EINTR) && call.mayBeRestarted():
		// A signal that the program ignores wakes it only because it is traced. Most calls then restart,
		// and these are made to. With an interruption pending, the kernel is sure to see to it.
		result := int64(-restartUnlessHandled)
		regs.Rax, call.restarted = uint64(result), t.recording()
		th.request(unix.PTRACE_INTERRUPT, 0, 0)
	case t.recording():
		t.changedMappings(call, regs.Rax)
		if !failed(regs.Rax) {
			t.succeeded(th)
		}
	}
	t.proceed(th)
}

// mayBeRestarted reports whether a call gives up at any signal, and would wait no longer for being made again.
func (c *systemCall) mayBeRestarted() bool {
	switch c.number {
	case unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_SEMOP:
		return true
	case unix.SYS_EPOLL_PWAIT2, unix.SYS_SEMTIMEDOP:
		return c.arguments[3] == 0
	case unix.SYS_RT_SIGTIMEDWAIT:
		return c.arguments[2] == 0
	}
	return false
}

// shortenWait takes the time that has passed off the milliseconds of a call that is made again.
func (c *systemCall) shortenWait(regs *registers) {
	if timeout := int64(int32(c.arguments[3])); timeout > 0 && (c.number == unix.SYS_EPOLL_WAIT || c.number == unix.SYS_EPOLL_PWAIT) {
		regs.R10 = uint64(max(0, timeout-time.Since(c.since).Milliseconds()))
	}
}

// changedMappings drops the copies of code that a call may have changed, even if it then failed.
func (t *tracer) changedMappings(call *systemCall, result uint64) {
	switch im, a := t.image, &call.arguments; call.number {
	case unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_PKEY_MPROTECT, unix.SYS_REMAP_FILE_PAGES:
		im.forget(a[0], a[1])
	case unix.SYS_MADVISE:
		if a[2] == unix.MADV_DONTNEED || a[2] == unix.MADV_DONTNEED_LOCKED {
			im.forget(a[0], a[1])
		}
	case unix.SYS_MMAP:
		im.forget(result, a[1])
	case unix.SYS_MREMAP:
		im.forget(a[0], a[1])
		im.forget(result, a[2])
	case unix.SYS_SHMDT:
		if r := im.memory.regionAt(a[0]); r != nil {
			im.forget(r.From, r.To-r.From)
		}
	}
}

func (t *tracer) succeeded(th *thread) {
	call, result, feed := &th.call, th.regs.Rax, t.image.feed
	switch a := &call.arguments; call.number {
	case unix.SYS_FORK, unix.SYS_VFORK, unix.SYS_CLONE, unix.SYS_CLONE3:
		flags := a[0]
		if call.number == unix.SYS_CLONE3 {
			flags = t.image.memory.words(a[0], 1)[0]
		}
		if call.number == unix.SYS_FORK || call.number == unix.SYS_VFORK || flags&unix.CLONE_THREAD == 0 {
			t.children++
		}
	case unix.SYS_SIGALTSTACK:
		if a[0] != 0 {
			stack := t.image.memory.words(a[0], 3) // its start, flags and size
			feed.then(func() { th.strand.signalStack = recording.Range{From: stack[0], To: stack[0] + stack[2]} })
		}
	case unix.SYS_MMAP:
		if size := a[1]; a[3]&unix.MAP_POPULATE != 0 && a[3]&unix.MAP_ANONYMOUS != 0 {
			feed.then(func() { feed.tape.KernelUsed(result, size, true) })
		}
	default:
		_, written := transferOf(call.number)
		for _, buffer := range t.buffers(call, result) {
			feed.then(func() { feed.tape.KernelUsed(buffer.From, buffer.To-buffer.From, written) })
		}
	}
}

// transfer is how a call that copies data names the program's side of it.
type transfer uint8

const (
	noTransfer transfer = iota
	firstBuffer
	secondBuffer
	vector  // of iovec
	message // a msghdr, which has one
)

func transferOf(number uint64) (how transfer, written bool) {
	switch number {
	case unix.SYS_GETRANDOM:
		return firstBuffer, true
	case unix.SYS_READ, unix.SYS_PREAD64, unix.SYS_RECVFROM, unix.SYS_GETDENTS64:
		return secondBuffer, true
	case unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_SENDTO:
		return secondBuffer, false
	case unix.SYS_READV, unix.SYS_PREADV, unix.SYS_PREADV2:
		return vector, true
	case unix.SYS_WRITEV, unix.SYS_PWRITEV, unix.SYS_PWRITEV2:
		return vector, false
	case unix.SYS_RECVMSG, unix.SYS_SENDMSG:
		return message, number == unix.SYS_RECVMSG
	}
	return noTransfer, false
}

// buffers returns the memory that holds the first bytes of a call's transfer.
func (t *tracer) buffers(call *systemCall, bytes uint64) (buffers []recording.Range) {
	const mostVectors = 1024 // UIO_MAXIOV
	var pairs []uint64       // of address and size
	switch how, _ := transferOf(call.number); how {
	case firstBuffer:
		pairs = call.arguments[0:2]
	case secondBuffer:
		pairs = call.arguments[1:3]
	case vector:
		pairs = t.image.memory.words(call.arguments[1], 2*int(min(call.arguments[2], mostVectors)))
	case message:
		header := t.image.memory.words(call.arguments[1], 4)
		pairs = t.image.memory.words(header[2], 2*int(min(header[3], mostVectors)))
	}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if size := min(pairs[1], bytes); size > 0 {
			buffers, bytes = append(buffers, recording.Range{From: pairs[0], To: pairs[0] + size}), bytes-size
		}
	}
	return buffers
}
