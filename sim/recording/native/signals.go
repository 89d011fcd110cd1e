//go:build linux && amd64

package native

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const trapFlag = 1 << 8

var errStepsItself = errors.New("the program single-steps itself")

// signalInfo is a siginfo_t, as it is for a fault.
type signalInfo struct {
	number, _, code int32
	address         uint64
	_               [104]byte
}

// signalled counts the signals in a row that have come before a thread could go on from the last.
type signalled struct {
	returnedTo registers
	times      int
}

// mostSignals of those mean that a timer is quicker than we are, and the program gets no further.
const mostSignals = 2000

// deliver passes on a signal to a thread whose registers are the program's own.
func (t *tracer) deliver(th *thread, signal syscall.Signal) {
	var info signalInfo
	th.exchange(unix.PTRACE_GETSIGINFO, 0, unsafe.Pointer(&info))
	const traceTrap = 2 // TRAP_TRACE
	isFault := info.code > 0 && (signal == unix.SIGILL || signal == unix.SIGFPE || signal == unix.SIGTRAP || signal == unix.SIGSEGV || signal == unix.SIGBUS)
	if isFault && t.image.cache.Holds(info.address) {
		if signal == unix.SIGTRAP && info.code == traceTrap { // the instruction that it stepped was one of ours
			t.proceed(th)
			return
		}
		info.address = th.regs.Rip
		th.exchange(unix.PTRACE_SETSIGINFO, 0, unsafe.Pointer(&info))
	}
	if th.signalled.times++; isFault || th.regs != th.signalled.returnedTo {
		th.signalled.times = 0
	} else if th.signalled.times > mostSignals {
		t.stopRecording("signals come faster than they can be recorded")
	}
	if !t.recording() || th.log == nil {
		t.letGo(th, signal)
		return
	}
	// With an interruption pending it stops again before it runs anything: at the handler, if there is one.
	th.set(&th.regs)
	th.request(unix.PTRACE_INTERRUPT, 0, 0)
	th.request(unix.PTRACE_SYSCALL, 0, uintptr(signal))
}
