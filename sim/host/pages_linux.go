package host

import "golang.org/x/sys/unix"

// keepPagesSmall asks for no huge pages, which would spare the probes their walks. It fails only where
// the kernel has none to give.
func keepPagesSmall(memory []byte) { _ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) }
