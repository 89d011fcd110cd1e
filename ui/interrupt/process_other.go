//go:build !linux

package interrupt

import "syscall"

// InForeground is false on a system where no program is recorded.
func InForeground() bool { return false }

// DieBy returns on a system where no program is recorded.
func DieBy(syscall.Signal) {}
