//go:build linux && amd64

package translate

// The copy of a block borrows two registers that the block does not name: a cursor into the log,
// and a temporary. For "add (%rdi),%eax; jnz L" it is, with %r8 and %r9:
//
//	full:   trap
//	entry:  put %r8 and %r9 aside
//	        if the log is full, go to full
//	        mov  %gs:cursor,%r8
//	        movq $head,%gs:(%r8)
//	        lea  (%rdi),%r9
//	        mov  %r9,%gs:8(%r8)
//	        add  (%rdi),%eax
//	        jnz  taken
//	        move %gs:cursor on by 16, take %r8 and %r9 back, and jump to the next block's copy
//	taken:  the same, to the copy of L
//
// A jump to a block that has no copy goes to its stub, which traps. An indirect jump or a return
// goes through the table to a chain of pads. Each pad compares the target with one address.

import (
	"encoding/binary"
	"math/bits"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// copier assembles the copy of one block.
type copier struct {
	*assembler
	cursor, temporary decode.Register
	words             int // of the log, written so far
}

func (a *assembler) copyOf(b *Block, number int32, instructions []decode.Instruction, followsStack bool) {
	free, words := scratch, 0
	for i := range instructions {
		free, words = free&^instructions[i].Named, words+loggedWords(&instructions[i])
	}
	c := copier{assembler: a, cursor: decode.Register(bits.TrailingZeros16(free)), temporary: decode.Register(bits.Len16(free) - 1)}
	a.now = state{pc: b.Address, cursor: c.cursor, temporary: c.temporary, lent: decode.None}
	c.enter(b)
	if b.marker != Silent {
		c.logStack(b.marker, 0)
	}
	// The marker counts from here, so that a function is entered even if its first instruction faults.
	a.now.headAt, a.now.words = c.words, c.words
	c.logHead(headOf(number, words))
	code := b.Code
	for i := range instructions {
		in := &instructions[i]
		c.logAccesses(in)
		if in.Exit != recording.FallsThrough {
			c.exit(in, followsStack)
			return
		}
		c.run(in, code[:in.Length])
		code = code[in.Length:]
	}
	c.leaveFor(a.now.pc)
}

// enter checks that the log has room and, where code can change, that it has not.
func (c *copier) enter(b *Block) {
	atEntry := c.now
	trap := func(why Trap) uint32 {
		start := c.here()
		c.now.borrowed, c.now.lent = true, decode.RCX
		c.save(r11Slot, decode.R11)
		c.now.savedR11 = true
		c.trap(why)
		c.now = atEntry
		return start
	}
	var changed uint32
	if b.checked {
		changed = trap(Changed)
	}
	full := trap(Full)
	c.entry = c.here()
	c.save(cursorAside, c.cursor)
	c.save(temporaryAside, c.temporary)
	c.now.borrowed = true
	c.lend(decode.RCX)
	c.withMemory(load32, decode.RCX, (cursorSlot + 4).operand())
	c.start(jrcxz, byte(full-(c.here()+2)))
	if b.checked {
		c.compare(b, changed)
	}
	c.takeBack()
	c.load(c.cursor, cursorSlot)
}

// lend frees a register, by keeping it in the temporary.
func (c *copier) lend(r decode.Register) {
	c.move(c.temporary, r)
	c.now.lent = r
}

func (c *copier) takeBack() {
	c.move(c.now.lent, c.temporary)
	c.now.lent = decode.None
}

// compare reads no byte outside the block, since data may lie beside it. Its loads are aligned, since
// the program may have turned on the check of alignment, as Java does to tell processors apart.
func (c *copier) compare(b *Block, changed uint32) {
	for address, code := b.Address, b.Code; code != ""; {
		var want [8]byte
		order := min(bits.TrailingZeros64(address), bits.Len(uint(len(code)))-1, 3)
		size := copy(want[:1<<order], code)
		c.constant(decode.RCX, address)
		c.withMemory([...]opcode{load8, load16, load32, load64}[order], decode.RCX, at(decode.RCX, 0))
		c.unless(binary.LittleEndian.Uint64(want[:]), c.cursor, changed)
		address, code = address+uint64(size), code[size:]
	}
}

// unless jumps if %rcx does not hold a number. It destroys that, and a spare register.
func (a *assembler) unless(n uint64, spare decode.Register, to uint32) {
	a.constant(spare, -n)
	a.withMemory(lea, decode.RCX, sum(decode.RCX, spare))
	a.start(jrcxz, jumpBytes)
	a.jumpWithin(to)
}

// next returns the place of the next words in the log.
func (c *copier) next(words int) operand {
	c.words += words
	return operand{decode.At(c.cursor, 8*int64(c.words-words)), true}
}

func (c *copier) logHead(h head) {
	c.withMemory(storeConst, 0, c.next(1))
	c.long(uint32(h))
}

func (c *copier) logStack(marker Marker, offset int64) {
	c.logHead(headOf(int32(marker), 1))
	c.logAddress(decode.At(decode.RSP, offset))
}

// logAddress leaves it in the temporary too.
func (c *copier) logAddress(address decode.Address) {
	t, m := c.temporary, operand{Address: address}
	switch {
	case address.FS:
		if c.load(t, fsSlot); m.Base != decode.None {
			c.withMemory(lea, t, sum(m.Base, t))
		}
		m.Base = t
		c.withMemory(lea, t, m)
	case m.Base == decode.None && m.Index == decode.None && m.Narrow:
		c.constant(t, uint64(uint32(m.Displacement)))
	case m.Base == decode.None && m.Index == decode.None:
		c.constant(t, uint64(m.Displacement))
	default:
		c.withMemory(lea, t, m)
	}
	c.withMemory(store64, t, c.next(1))
}

// logAccesses logs what is known before an instruction runs. See loggedWords for the layout.
func (c *copier) logAccesses(in *decode.Instruction) {
	end := c.words + loggedWords(in)
	for _, access := range in.Accesses() {
		if in.Reach == decode.Looked {
			c.between(load8, c.temporary, decode.RAX)
			access.Index = c.temporary
		}
		c.logAddress(access.Address)
	}
	switch v := in.Vector; in.Reach {
	case decode.BitString:
		c.withMemory(store64, in.Operand, c.next(1))
	case decode.Gathered:
		if c.storeVector(c.next(int(v.Bytes/8)), v.Index, v.Bytes, v.EVEX); v.EVEX {
			c.storeMask(c.next(1), v.Mask)
		} else {
			c.storeVector(c.next(int(v.Bytes/8)), v.Mask, v.Bytes, false)
		}
	}
	c.words = end
}

// run copies an instruction that passes no control.
func (c *copier) run(in *decode.Instruction, code string) {
	end := c.now.pc + uint64(in.Length)
	if in.Relative != 0 {
		c.lend(in.Spare())
		c.constant(in.Spare(), end)
	}
	if in.Reach == decode.Repeated {
		c.now.repeated, c.now.repeatedEnd = in, c.words
	}
	c.start()
	c.code = append(c.code, code...)
	c.ran(in, end)
	if in.Relative != 0 {
		in.Rebase(c.code[len(c.code)-in.Length:])
		c.takeBack()
	}
	if in.Reach == decode.Repeated {
		c.words -= len(in.Accesses())
		for _, access := range in.Accesses() {
			c.logAddress(access.Address)
		}
		c.now.repeated = nil
	}
}

// ran says that an instruction has had its effect, and where the program goes on.
func (c *copier) ran(in *decode.Instruction, pc uint64) {
	c.now.pc, c.now.bytes, c.now.words = pc, c.now.bytes+in.Length, c.words
}

func (c *copier) exit(in *decode.Instruction, followsStack bool) {
	end := c.now.pc + uint64(in.Length)
	switch in.Exit {
	case recording.Branches:
		c.branch(in, end)
	case recording.Jumps, recording.Calls:
		if in.Exit == recording.Calls {
			c.pushConstant(end)
		}
		c.ran(in, in.Target)
		c.leaveFor(in.Target)
	case recording.CallsSystem:
		// The recorder logs the block when the call is made, so a signal just before it finds it not run.
		c.giveBack()
		c.now.callEnd = c.words
		c.trap(SystemCall)
	default:
		c.goIndirectly(in, end, followsStack)
	}
}

func (c *copier) pushConstant(n uint64) {
	c.constant(c.temporary, n)
	c.push(c.temporary)
}

func (c *copier) branch(in *decode.Instruction, end uint64) {
	offsetBytes := 1
	switch condition := in.Condition; {
	case condition.Opcode == decode.XBegin:
		offsetBytes = 4
		c.start(decode.XBegin, 0xf8, 0, 0, 0, 0)
	case condition.Narrow:
		c.start(0x67, condition.Opcode, 0)
	default:
		c.start(condition.Opcode, 0)
	}
	from := len(c.code)
	c.ran(in, end)
	taken := c.now
	c.leaveFor(end)
	c.code[from-offsetBytes] = byte(len(c.code) - from)
	c.now, c.now.pc = taken, in.Target
	c.leaveFor(in.Target)
}

func (c *copier) goIndirectly(in *decode.Instruction, end uint64, followsStack bool) {
	t := c.temporary
	if in.Operand != decode.None {
		c.save(targetSlot, in.Operand)
	} else {
		if in.Exit == recording.CallsIndirectly { // whose push was logged last
			c.withMemory(load64, t, operand{decode.At(c.cursor, 8*int64(c.words-2)), true})
		}
		c.withMemory(load64, t, at(t, 0))
		c.save(targetSlot, t)
	}
	switch {
	case in.Exit == recording.CallsIndirectly:
		c.pushConstant(end)
	case in.Exit == recording.Returns:
		c.withMemory(lea, decode.RSP, at(decode.RSP, 8+int64(in.Pops)))
	case followsStack:
		c.logStack(Jumped, -8)
	}
	c.ran(in, 0)
	c.now.indirect = true
	c.commit()
	c.saveForTrap()
	c.withMemory(load16, decode.RCX, targetSlot.operand())
	c.start(0x4c, 0x8d, 0x1d) // lea table(%rip),%r11
	c.long(-(c.here() + 4))
	const jumpOperation = 4
	c.withMemory(groupFive, jumpOperation, operand{Address: decode.Address{Base: decode.R11, Index: decode.RCX, Shift: 3}})
}

func (c *copier) leaveFor(address uint64) {
	c.commit()
	c.jumpTo(address)
}

// commit adds the record to the log, from where the recorder may take it at any time.
func (c *copier) commit() {
	c.withMemory(lea, c.cursor, at(c.cursor, 8*int64(c.words)))
	c.save(cursorSlot, c.cursor)
	c.now.bytes, c.now.words = 0, 0
	c.giveBack()
}

func (c *copier) giveBack() {
	c.load(c.cursor, cursorAside)
	c.load(c.temporary, temporaryAside)
}

func (a *assembler) saveForTrap() {
	a.save(rcxSlot, decode.RCX)
	a.save(r11Slot, decode.R11)
	a.now.savedRCX, a.now.savedR11 = true, true
}

const stubBytes = 20

func (a *assembler) stub(address uint64) {
	a.now = state{pc: address, lent: decode.None}
	a.saveForTrap()
	a.trap(Direct)
}

var lookingUp = state{indirect: true, savedRCX: true, savedR11: true, lent: decode.None}

func (a *assembler) pad(address uint64, next uint32) {
	a.now = lookingUp
	a.load(decode.RCX, targetSlot)
	a.unless(address, decode.R11, next)
	a.load(decode.RCX, rcxSlot)
	a.load(decode.R11, r11Slot)
	a.jumpTo(address)
}

func (a *assembler) miss() {
	a.now = lookingUp
	a.trap(Indirect)
}
