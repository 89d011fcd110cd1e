//go:build unix

package compile

import (
	"os/exec"
	"syscall"
)

// stopWhole has cancelling end the programs that a compiler's driver has started, which do the work.
func stopWhole(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
}
