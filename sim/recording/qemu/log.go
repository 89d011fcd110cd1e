//go:build linux

package qemu

// qemu's log has, for each instruction, a line that names the thread and the translation, and then the
// registers. Another thread's lines may come between the two, but not among the registers.
//
//	Trace 0: 0x7f8684000100 [0000000001009331/00000000004005c0/00000001/00000201] _start
//	 PC=00000000004005c0 X00=0000000000000000 X01=0000000000000000          on AArch64, to SP
//	 pc       00000040028182b6                                              on RISC-V, to x31/t6

import (
	"bytes"
	"slices"
)

// registers are the integer ones, by number. On AArch64, 31 is the stack pointer.
type registers [32]uint64

// step is an instruction that a thread is about to run.
type step struct {
	thread      int
	pc          uint64
	translation uint64 // the address of qemu's code for it, which is new if the instruction is
	x           registers
}

// logReader turns the log into calls of its functions.
type logReader struct {
	stepped func(*step)
	// stopped says that the latest step to an address was put off, as for a signal.
	stopped func(pc uint64)

	partial   []byte
	announced []step // their registers are still to come
	current   step
	lastStack map[int]uint64 // by thread
	stack     int            // the register
}

// Write takes any part of the log.
func (l *logReader) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if whole := line[len(line)-1] == '\n'; !whole || len(l.partial) > 0 {
			if l.partial = append(l.partial, line...); !whole {
				break
			}
			line, l.partial = l.partial, l.partial[:0]
		}
		l.readLine(line)
	}
	return len(data), nil
}

func (l *logReader) readLine(line []byte) {
	if rest, ok := bytes.CutPrefix(line, []byte("Trace ")); ok {
		thread, rest := number(rest, 10)
		translation, rest := number(after(rest, 'x'), 16)
		pc, _ := number(after(rest, '/'), 16)
		l.announced = slices.DeleteFunc(l.announced, func(s step) bool { return s.thread == int(thread) })
		l.announced = append(l.announced, step{thread: int(thread), pc: pc, translation: translation})
		return
	}
	if bytes.HasPrefix(line, []byte("Stopped execution")) {
		pc, _ := number(after(line, '['), 16)
		l.stopped(pc)
		return
	}
	for line = bytes.TrimLeft(line, " "); len(line) > len("x0 0123456789abcdef")-1; line = bytes.TrimLeft(line, " ") {
		name := line[:max(0, bytes.IndexAny(line, "= "))]
		var value uint64
		value, line = number(bytes.TrimLeft(line[len(name):], "= "), 16)
		register := len(registers{}) - 1
		switch {
		case string(name) == "PC" || string(name) == "pc":
			l.current.pc = value
			continue
		case len(name) > 1 && name[0]|0x20 == 'x':
			n, _ := number(name[1:], 10)
			register = int(n % 32)
		case string(name) != "SP":
			return
		}
		if l.current.x[register] = value; register == len(registers{})-1 {
			l.finishStep()
		}
	}
}

// finishStep gives the registers to the thread that was announced at their address or, of several,
// to the one whose stack is nearest.
func (l *logReader) finishStep() {
	s, chosen := &l.current, -1
	distance := func(i int) uint64 {
		last := l.lastStack[l.announced[i].thread]
		return max(last, s.x[l.stack]) - min(last, s.x[l.stack])
	}
	for i := range l.announced {
		if l.announced[i].pc == s.pc && (chosen < 0 || distance(i) < distance(chosen)) {
			chosen = i
		}
	}
	if chosen >= 0 {
		s.thread, s.translation = l.announced[chosen].thread, l.announced[chosen].translation
		l.announced, l.lastStack[s.thread] = slices.Delete(l.announced, chosen, chosen+1), s.x[l.stack]
		l.stepped(s)
	}
}

func after(text []byte, c byte) []byte { return text[bytes.IndexByte(text, c)+1:] }

// number reads the digits that a text starts with, and returns the rest.
func number(text []byte, base uint64) (n uint64, rest []byte) {
	for i, c := range text {
		digit := uint64(c - '0')
		if c >= 'a' {
			digit = uint64(c-'a') + 10
		} else if c > '9' {
			digit = base
		}
		if digit >= base {
			return n, text[i:]
		}
		n = n*base + digit
	}
	return n, nil
}
