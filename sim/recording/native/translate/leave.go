//go:build linux && amd64

package translate

import (
	"sort"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// Trap is why the cache's code made a system call.
type Trap uint8

const (
	NoTrap     Trap = iota
	SystemCall      // the program's own
	Direct          // a jump to code that has no copy, or where threads stop
	Indirect        // a jump or return whose target is not in the table
	Full            // the log is
	Changed         // the code is no longer what was copied
)

// SystemCallBytes is the length of the instruction.
const SystemCallBytes = 2

// state says, at an instruction of the cache, where the program's own state is.
type state struct {
	trap     Trap   // that the instruction is
	pc       uint64 // the program's next instruction, unless
	indirect bool   // that is in targetSlot

	cursor, temporary  decode.Register
	borrowed           bool            // those two are in their slots
	lent               decode.Register // is in the temporary
	savedRCX, savedR11 bool

	// So many bytes of the block have run, and so many words are written, that the log does not count
	// yet. The rest are places in the log, in words from its cursor.
	bytes, words, headAt int
	callEnd              int
	repeated             *decode.Instruction // is running, or has yet to log where it stopped
	repeatedEnd          int
}

func (c *Cache) stateAt(address uint64) (state, piece) {
	offset := uint32(address - c.base)
	p := c.pieces[sort.Search(len(c.pieces), func(i int) bool { return c.pieces[i].at > offset })-1]
	if p.kind == copyPiece {
		c.instructions = c.decoded.of(&c.blocks[p.number])
	}
	c.again.restart(p.at, int64(offset))
	c.assemble(&c.again, p)
	return c.again.found, p
}

// Leave takes the registers of a thread that has stopped in the cache, and makes them what they would be
// in the program's own code. It logs the part of a block that has run.
func (c *Cache) Leave(regs *unix.PtraceRegs, log *Log) {
	s, p := c.stateAt(regs.Rip)
	c.leave(s, p, regs, log)
}

// TrapAt says why a thread has made a system call in the cache, and does as Leave does. The program's
// own call is left as the processor would leave it on entering the kernel, and is logged. If that call
// is not going to be made, the thread is instead put back before it, in the cache.
func (c *Cache) TrapAt(regs *unix.PtraceRegs, log *Log, made bool) Trap {
	s, p := c.stateAt(regs.Rip - SystemCallBytes)
	if s.trap != SystemCall || !made {
		regs.Rax, regs.Orig_rax = regs.Orig_rax, ^uint64(0)
	}
	switch {
	case s.trap == Changed:
		c.forget(c.targetAt(s.pc))
	case s.trap == SystemCall && !made:
		regs.Rip -= SystemCallBytes
		return s.trap
	case s.trap == SystemCall:
		b := &c.blocks[p.number]
		s.pc, s.bytes, s.words = b.Address+uint64(len(b.Code)), len(b.Code), s.callEnd
		regs.Rcx = s.pc
	}
	c.leave(s, p, regs, log)
	return s.trap
}

func (c *Cache) leave(s state, p piece, regs *unix.PtraceRegs, log *Log) {
	general := [...]*uint64{
		&regs.Rax, &regs.Rcx, &regs.Rdx, &regs.Rbx, &regs.Rsp, &regs.Rbp, &regs.Rsi, &regs.Rdi,
		&regs.R8, &regs.R9, &regs.R10, &regs.R11, &regs.R12, &regs.R13, &regs.R14, &regs.R15,
	}
	if s.lent != decode.None {
		*general[s.lent] = *general[s.temporary]
	}
	if s.borrowed {
		*general[s.cursor], *general[s.temporary] = *log.slot(cursorAside), *log.slot(temporaryAside)
	}
	if s.savedRCX {
		regs.Rcx = *log.slot(rcxSlot)
	}
	if s.savedR11 {
		regs.R11 = *log.slot(r11Slot)
	}
	if regs.Rip = s.pc; s.indirect {
		regs.Rip = *log.slot(targetSlot)
	}
	record := log.unfinished()
	if in := s.repeated; in != nil {
		// A string instruction that is stopped half-way counts as run, and then runs again.
		n := len(in.Accesses())
		starts, stops := record[s.repeatedEnd-2*n:], record[s.repeatedEnd-n:]
		for i, access := range in.Accesses() {
			if stops[i] = *general[access.Base]; access.Narrow {
				stops[i] = uint64(uint32(stops[i]))
			}
		}
		if s.words < s.repeatedEnd && stops[0] != starts[0] {
			s.bytes, s.words = s.bytes+in.Length, s.repeatedEnd
		}
	}
	if s.bytes > 0 && s.bytes < len(c.blocks[p.number].Code) {
		record[s.headAt] = uint64(headOf(c.blockFor(prefix{p.number, s.bytes}), s.words-s.headAt-1))
	}
	*log.slot(cursorSlot) += 8 * uint64(s.words)
}
