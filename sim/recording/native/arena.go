//go:build linux && amd64

package native

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// arena is the memory that the program shares with us: the cache of copies, and then a log for each
// thread. Only the pages that are used take any room.
type arena struct {
	memory []byte
	base   uint64 // in the program
	free   []*translate.Log
	logs   int
}

const (
	mostThreads = 512
	arenaBytes  = translate.CacheBytes + mostThreads*translate.LogBytes
)

// newArena has a process that has just started map one. That leaves it with no more descriptors than
// it had, and its children do not inherit the mapping.
func newArena(pid int) (a *arena, err error) {
	p, err := newPuppet(pid)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err = cmp.Or(err, p.release()); err != nil {
			err = fmt.Errorf("the program cannot be given the recorder's %d MiB of address space: %w", arenaBytes>>20, err)
		}
	}()
	const recorder = 0x726564726f636572 // the name that /proc shows, in the unused and so zeroed stack
	name := p.regs.Rsp - 16
	p.request(unix.PTRACE_POKEDATA, uintptr(name), recorder)
	descriptor, err := p.call(unix.SYS_MEMFD_CREATE, name, unix.MFD_CLOEXEC)
	if p.request(unix.PTRACE_POKEDATA, uintptr(name), 0); err != nil {
		return nil, err
	}
	defer p.call(unix.SYS_CLOSE, descriptor)
	file, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/%d", pid, descriptor), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := file.Truncate(arenaBytes); err != nil {
		return nil, err
	}
	a = &arena{}
	if a.base, err = p.call(unix.SYS_MMAP, 0, arenaBytes, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED, descriptor, 0); err != nil {
		return nil, err
	}
	if _, err := p.call(unix.SYS_MPROTECT, a.base+translate.CacheBytes, arenaBytes-translate.CacheBytes, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return nil, err
	}
	p.call(unix.SYS_MADVISE, a.base, arenaBytes, unix.MADV_DONTFORK)
	p.call(unix.SYS_MADVISE, a.base, arenaBytes, unix.MADV_DONTDUMP)
	a.memory, err = unix.Mmap(int(file.Fd()), 0, arenaBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return a, err
}

func (a *arena) overlaps(address, size uint64) bool {
	return address < a.base+arenaBytes && (a.base <= address || a.base-address < size)
}

// takeLog returns an empty one, or nil if all are taken.
func (a *arena) takeLog() *translate.Log {
	if last := len(a.free) - 1; last >= 0 {
		log := a.free[last]
		a.free = a.free[:last]
		log.Rewind()
		return log
	}
	if a.logs == mostThreads {
		return nil
	}
	offset := translate.CacheBytes + a.logs*translate.LogBytes
	a.logs++
	return translate.NewLog(a.memory[offset:], a.base+uint64(offset))
}

// unmap frees the pages, in the program too, once no thread can be in them.
func (a *arena) unmap() {
	if a.memory != nil {
		unix.Madvise(a.memory, unix.MADV_REMOVE)
		unix.Munmap(a.memory)
		a.memory = nil
	}
}
