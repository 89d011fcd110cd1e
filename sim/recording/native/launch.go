//go:build linux && amd64

package native

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// launch starts a job's program, and returns when it is stopped before its first instruction.
func launch(job *capture.Job) (pid int, err error) {
	if gainsPrivileges(job.Path) {
		return 0, fmt.Errorf("%s gains privileges when it starts, and would not while it is recorded\nrecord a copy of it, or record it as root", job.Path)
	}
	pid, err = syscall.ForkExec(job.Path, job.Args, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{job.Files[0].Fd(), job.Files[1].Fd(), job.Files[2].Fd()},
		Sys:   &syscall.SysProcAttr{Ptrace: true, Pdeathsig: syscall.SIGKILL},
	})
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return 0, forbidden(err)
	} else if errors.Is(err, unix.ENOENT) {
		return 0, fmt.Errorf("cannot run %s: the loader or interpreter that it names is not installed", job.Path)
	} else if errors.Is(err, unix.ENOEXEC) {
		return 0, fmt.Errorf("cannot run %s: it is neither a Linux program for x86-64, AArch64 or RISC-V, nor a script with a #! line", job.Path)
	} else if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", job.Path, err)
	}
	if err := seize(pid); err != nil {
		kill(pid)
		return 0, err
	}
	return pid, nil
}

func forbidden(cause error) error {
	return fmt.Errorf("%w: %v\nit needs kernel.yama.ptrace_scope to be 0 or 1, a container that allows ptrace (docker run --cap-add SYS_PTRACE), and no other tracer such as strace -f",
		ErrForbidden, cause)
}

// gainsPrivileges reports whether running a file changes who the process is, which ptrace prevents.
func gainsPrivileges(path string) bool {
	var file unix.Stat_t
	if os.Geteuid() == 0 || unix.Stat(path, &file) != nil {
		return false
	}
	_, noCapabilities := unix.Getxattr(path, "security.capability", nil)
	return file.Mode&unix.S_ISUID != 0 && int(file.Uid) != os.Geteuid() || file.Mode&unix.S_ISGID != 0 && int(file.Gid) != os.Getegid() || noCapabilities == nil
}

// seize attaches again by PTRACE_SEIZE, which Go cannot ask for at the start. Only then can a thread
// be interrupted, or stay stopped for job control. In between, the process waits in pause.
func seize(pid int) error {
	if _, status, err := wait(pid); err != nil || !status.Stopped() {
		return fmt.Errorf("the program ended before it could be recorded")
	}
	p, err := newPuppet(pid)
	if err != nil {
		return err
	}
	const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
	p.aim(unix.SYS_PAUSE)
	p.request(unix.PTRACE_DETACH, 0, 0)
	p.request(unix.PTRACE_SEIZE, 0, options)
	if p.request(unix.PTRACE_INTERRUPT, 0, 0); p.err != nil {
		return forbidden(p.err)
	}
	wait(pid)
	return p.release()
}

// kill ends a process, and waits for it and for those of its threads that are traced.
func kill(pid int) {
	unix.Kill(pid, unix.SIGKILL)
	for {
		if tid, status, err := wait(-1); err != nil || tid == pid && !status.Stopped() {
			return
		}
	}
}
