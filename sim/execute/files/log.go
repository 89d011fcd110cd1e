package files

import (
	"hash/maphash"
	"sync"
)

// Log is what one run, with all its replays, has read from a folder and written to it. Its zero value
// is ready, and it is safe for concurrent use.
type Log struct {
	Dry bool // nothing that is written reaches the disk

	mu    sync.Mutex
	files map[string]*logged
	seed  maphash.Seed
}

type logged struct {
	original content
	history  uint64           // of the changes that have been passed on
	failures map[uint64]Errno // by the history that the change would have made
}

// change empties a file, or writes text at an offset. Either creates it.
type change struct {
	empties bool
	offset  int64
	text    string
	history uint64 // a hash of it and all those before it, which tells a replay from a first time
}

// sizeAfter returns the length that the change gives to a file's data.
func (c change) sizeAfter(data []byte) int64 {
	if c.empties {
		return 0
	}
	return max(int64(len(data)), c.offset+int64(len(c.text)))
}

// apply makes the change, in place where it can.
func (c change) apply(data []byte) []byte {
	if c.empties {
		return nil
	}
	data = append(data, make([]byte, c.sizeAfter(data)-int64(len(data)))...)
	copy(data[c.offset:], c.text)
	return data
}

func (l *Log) read(folder *Folder, name string) content {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.files == nil {
		l.files, l.seed = map[string]*logged{}, maphash.MakeSeed()
	}
	if l.files[name] == nil {
		l.files[name] = &logged{original: folder.read(name), failures: map[uint64]Errno{}}
	}
	return l.files[name].original
}

// write passes on a change that follows the last one passed on, and returns the file's new history. A
// replay is behind that, and a variant that has computed something else is beside it: neither writes.
func (l *Log) write(folder *Folder, before *file, c change) (history uint64, errno Errno) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.history = before.history
	c.history = maphash.Comparable(l.seed, c)
	known := l.files[before.name]
	if known.history == before.history && !l.Dry {
		known.history = c.history
		if errno := errnoOf(folder.write(before, c, known.original)); errno != OK {
			known.failures[c.history] = errno
		}
	}
	return c.history, known.failures[c.history]
}
