//go:build linux

package qemu

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// pipe carries the log. Wide, it lets qemu and its reader work at once. Narrow, it holds qemu back:
// what it has logged is looked at before it is taken out, and until then there is no room for more.
type pipe struct {
	reader, writer *os.File
	copy           [2]int // a second pipe, through which the first is looked at
	buffer         []byte
	narrow         bool
	narrowSoon     bool // as soon as it is empty enough
}

const (
	wideBytes = 256 << 10
	// stepBytes is less than qemu logs for any instruction, by enough to allow for one whose first line
	// has been taken out.
	stepBytes = 760
)

func newPipe() (*pipe, error) {
	var ends [2]int
	p := &pipe{buffer: make([]byte, wideBytes), narrowSoon: true}
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	p.reader, p.writer = os.NewFile(uintptr(ends[0]), "log"), os.NewFile(uintptr(ends[1]), "log")
	if err := unix.Pipe2(p.copy[:], unix.O_CLOEXEC); err != nil {
		p.reader.Close()
		p.writer.Close()
		return nil, err
	}
	p.discard(0)
	return p, nil
}

func (p *pipe) close() {
	p.reader.Close()
	p.writer.Close()
	unix.Close(p.copy[0])
	unix.Close(p.copy[1])
}

// steps is how many qemu may log beyond those that have been taken out.
func (p *pipe) steps() int {
	if p.narrow {
		return os.Getpagesize() / stepBytes
	}
	return wideBytes / stepBytes
}

// peek returns the start of what is in the pipe, after a short wait for some if asked.
func (p *pipe) peek(wait bool) []byte {
	const patience = 20 // milliseconds
	if wait {
		unix.Poll([]unix.PollFd{{Fd: int32(p.reader.Fd()), Events: unix.POLLIN}}, patience)
	}
	if n, _ := unix.Tee(int(p.reader.Fd()), p.copy[1], len(p.buffer), unix.SPLICE_F_NONBLOCK); n > 0 {
		n, _ := unix.Read(p.copy[0], p.buffer[:n])
		return p.buffer[:max(n, 0)]
	}
	return nil
}

// discard takes out what peek returned.
func (p *pipe) discard(n int) {
	if n > 0 {
		p.reader.Read(p.buffer[:n]) // they are there, so it cannot fail
	}
	if p.narrowSoon && !p.narrow {
		p.narrow = p.resize(os.Getpagesize())
	} else if !p.narrow && 0 < n && n < 16*stepBytes {
		time.Sleep(500 * time.Microsecond) // Waking this process for every line would slow qemu.
	}
}

func (p *pipe) widen() {
	if p.narrow {
		p.narrow = !p.resize(wideBytes)
	}
}

func (p *pipe) resize(size int) bool {
	_, err := unix.FcntlInt(p.reader.Fd(), unix.F_SETPIPE_SZ, size)
	return err == nil
}
