//go:build linux && amd64

package translate

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A thread's Log lies around the base of its %gs:
//
//	records ···················┊ slack ┊ slots
//	-logBytes                  0
//
// The cursor counts up to 0. A copy can tell without the flags that it has got there, as its upper
// half is then 0. The slack takes the record that passes 0.
const (
	LogBytes   = 1 << 20
	slackBytes = 7 << 10
	logBytes   = LogBytes - slackBytes - 1<<10
)

// slot is a word that a thread's copies keep for themselves.
type slot int64

const (
	cursorSlot slot = slackBytes + 8*iota
	cursorAside
	temporaryAside
	rcxSlot
	r11Slot
	targetSlot // of an indirect jump
	fsSlot     // the base of %fs, which lea would leave out
)

// Log is where one thread's copies write their records.
type Log struct {
	words []uint64
	base  uint64 // of %gs
	taken int
}

// NewLog takes LogBytes of memory, which lies at an address in the program.
func NewLog(memory []byte, address uint64) *Log {
	l := &Log{words: unsafe.Slice((*uint64)(unsafe.Pointer(&memory[0])), LogBytes/8), base: address + logBytes}
	l.Rewind()
	return l
}

func (l *Log) slot(s slot) *uint64 { return &l.words[(logBytes+s)/8] }

// end is where the records end. The program may have written anywhere, so it is kept within bounds.
func (l *Log) end() int {
	cursor := int64(atomic.LoadUint64(l.slot(cursorSlot)))
	return max(l.taken, int(logBytes+min(cursor, slackBytes/2))/8)
}

func (l *Log) unfinished() []uint64 { return l.words[l.end():] }

// Take returns the records that are new since it was last called. The thread may be running.
func (l *Log) Take() []uint64 {
	records := l.words[l.taken:l.end()]
	l.taken += len(records)
	return records
}

// Rewind empties the log of a thread that is out of the cache.
func (l *Log) Rewind() {
	start := int64(-logBytes)
	*l.slot(cursorSlot), l.taken = uint64(start), 0
}

// Enter sets a thread's registers to run from an entry, with this log.
func (l *Log) Enter(regs *unix.PtraceRegs, entry uint64) {
	*l.slot(fsSlot) = regs.Fs_base
	regs.Rip, regs.Gs_base = entry, l.base
}
