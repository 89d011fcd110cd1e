//go:build linux && amd64

package native

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

type registers = unix.PtraceRegs

// tracee is a thread under ptrace. After an error its methods do nothing.
type tracee struct {
	tid int
	err error
}

func (t *tracee) request(request int, address, data uintptr) {
	if t.err == nil {
		_, _, errno := syscall.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t.tid), address, data, 0, 0)
		t.check(errno)
	}
}

// exchange is request for data that the kernel reads or writes.
func (t *tracee) exchange(request int, address uintptr, data unsafe.Pointer) {
	if t.err == nil {
		_, _, errno := syscall.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t.tid), address, uintptr(data), 0, 0)
		t.check(errno)
	}
}

func (t *tracee) check(errno syscall.Errno) {
	if errno != 0 {
		t.err = errno
	}
}

func (t *tracee) get(regs *registers) { t.exchange(unix.PTRACE_GETREGS, 0, unsafe.Pointer(regs)) }
func (t *tracee) set(regs *registers) { t.exchange(unix.PTRACE_SETREGS, 0, unsafe.Pointer(regs)) }

// wait returns the next change in a thread or, given -1, in any of this thread's children and tracees.
func wait(tid int) (int, syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		if got, err := syscall.Wait4(tid, &status, unix.WALL|unix.WNOTHREAD|unix.WUNTRACED, nil); err != unix.EINTR {
			return got, status, err
		}
	}
}

// systemCallStop is the signal that a stop at a system call's entry or exit reports.
const systemCallStop = unix.SIGTRAP | 0x80

// eventOf returns the PTRACE_EVENT of a stop, or 0.
func eventOf(status syscall.WaitStatus) int { return int(status >> 16) }

// noSystemCall, in Orig_rax, keeps the kernel from restarting one.
const noSystemCall = ^uint64(0)

// failed reports whether a system call's result is an error.
func failed(result uint64) bool { return -result < 4096 && result != 0 }

// puppet has a process that has just started make system calls for us.
type puppet struct {
	tracee
	regs    registers // the process's own, as are these two
	code    uint64
	blocked uint64
	stopped bool // by SIGSTOP, which cannot be blocked
}

const signalSetBytes = 8

func newPuppet(pid int) (*puppet, error) {
	const userCode64, syscallInstruction = 0x33, 0x050f
	p, all := &puppet{tracee: tracee{tid: pid}}, ^uint64(0)
	if p.get(&p.regs); p.err == nil && p.regs.Cs != userCode64 {
		return nil, errors.New("the program is a 32-bit one, and only 64-bit ones can be recorded")
	}
	p.regs.Orig_rax = noSystemCall
	p.exchange(unix.PTRACE_GETSIGMASK, signalSetBytes, unsafe.Pointer(&p.blocked))
	if p.exchange(unix.PTRACE_PEEKTEXT, uintptr(p.regs.Rip), unsafe.Pointer(&p.code)); p.err != nil {
		return nil, fmt.Errorf("the program's memory cannot be read, as when its file cannot: %w", p.err)
	}
	p.exchange(unix.PTRACE_SETSIGMASK, signalSetBytes, unsafe.Pointer(&all))
	p.request(unix.PTRACE_POKETEXT, uintptr(p.regs.Rip), syscallInstruction)
	return p, p.err
}

// aim sets up a system call.
func (p *puppet) aim(number uint64, arguments ...uint64) {
	regs := p.regs
	for i, register := range []*uint64{&regs.Rdi, &regs.Rsi, &regs.Rdx, &regs.R10, &regs.R8, &regs.R9}[:len(arguments)] {
		*register = arguments[i]
	}
	regs.Rax = number
	p.set(&regs)
}

func (p *puppet) call(number uint64, arguments ...uint64) (uint64, error) {
	p.aim(number, arguments...)
	for stops := 0; stops < 2 && p.err == nil; {
		p.request(unix.PTRACE_SYSCALL, 0, 0)
		// If the process has ended, that is left for the tracer to collect.
		var info unix.Siginfo
		for unix.Waitid(unix.P_PID, p.tid, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil) == unix.EINTR {
		}
		if p.exchange(unix.PTRACE_GETSIGINFO, 0, unsafe.Pointer(&info)); info.Code == int32(systemCallStop) {
			stops++
		}
		p.stopped = p.stopped || info.Signo == int32(unix.SIGSTOP)
	}
	var regs registers
	if p.get(&regs); p.err == nil && failed(regs.Rax) {
		return 0, syscall.Errno(-regs.Rax)
	}
	return regs.Rax, p.err
}

// release puts the process back as it was, and leaves it stopped.
func (p *puppet) release() error {
	p.request(unix.PTRACE_POKETEXT, uintptr(p.regs.Rip), uintptr(p.code))
	p.exchange(unix.PTRACE_SETSIGMASK, signalSetBytes, unsafe.Pointer(&p.blocked))
	if p.set(&p.regs); p.stopped {
		unix.Kill(p.tid, unix.SIGSTOP)
	}
	return p.err
}
