package decode

import "github.com/pipescope/pipescope/sim/recording"

// oneByte places the instructions that have no escape.
func (d *decoder) oneByte() {
	op := d.opcode
	size := pick(op&1 == 0, 1, d.word()) // most come as a pair, for bytes and for words
	immediate := min(size, 4)
	switch {
	case op < 0x40 && op&7 < 4: // add, or, adc, sbb, and, sub, xor, cmp
		d.readModRM()
		d.operand(size, pick(op&2 == 0 && op < 0x38, modify, load))
	case op < 0x40 && op&7 < 6: // the same, on the accumulator
		d.skip(immediate)
	case op < 0x40:
		d.refuse(ErrUnknown)
	case within(op, 0x50, 0x57):
		d.nameInOpcode()
		d.push()
	case within(op, 0x58, 0x5f):
		d.nameInOpcode()
		d.pop()
	case within(op, 0x70, 0x7f):
		d.branch(op, 1)
	case within(op, 0x90, 0x97): // xchg
		d.nameInOpcode()
	case within(op, 0xb0, 0xbf): // mov of a constant
		d.nameInOpcode()
		d.skip(pick(op < 0xb8, 1, d.word()))
	case within(op, 0xd8, 0xdf):
		d.x87()
	default:
		d.lone(size, immediate)
	}
}

// lone places the opcodes that are not in a row of their kind.
func (d *decoder) lone(size, immediate uint16) {
	switch op := d.opcode; op {
	case 0x63: // movsxd
		d.readModRM()
		d.operand(4, load)
	case 0x68, 0x6a:
		d.skip(pick(op == 0x68, min(d.word(), 4), 1))
		d.push()
	case 0x69, 0x6b: // imul
		d.readModRM()
		d.skip(pick(op == 0x69, immediate, 1))
		d.operand(size, load)
	case 0x80, 0x81, 0x83: // arithmetic with a constant
		d.readModRM()
		d.skip(pick(op == 0x81, immediate, 1))
		d.operand(size, pick(d.operation() == 7, load, modify))
	case 0x84, 0x85, 0x8a, 0x8b: // test, mov
		d.readModRM()
		d.operand(size, load)
	case 0x86, 0x87, 0xd0, 0xd1, 0xd2, 0xd3, 0xfe: // xchg, shifts, inc and dec
		d.readModRM()
		d.operand(size, modify)
	case 0x88, 0x89: // mov
		d.readModRM()
		d.operand(size, store)
	case 0x8c, 0x8e: // mov of a segment register
		d.readModRM()
		d.operand(2, pick(op == 0x8c, store, load))
		d.refuseIf(op == 0x8e && d.operation() >= 4, ErrSegment)
	case 0x8d: // lea
		d.readModRM()
	case 0x8f:
		d.readModRM()
		d.pop()
		if d.address.Base == RSP { // which has moved by then
			d.address.Displacement += int64(d.stackWord())
		}
		d.operand(d.stackWord(), store)
	case 0x9c:
		d.push()
	case 0x9d:
		d.PopsFlags = true
		d.pop()
	case 0xa0, 0xa1, 0xa2, 0xa3: // mov, with a whole address
		a := d.segmented(None)
		if a.Displacement = d.number(pick[uint16](d.narrow, 4, 8)); d.narrow {
			a.Displacement = int64(uint32(a.Displacement))
		}
		d.access(a, size, pick(op < 0xa2, load, store))
	case 0xa4, 0xa5: // movs
		d.onStrings(size, load, store)
	case 0xa6, 0xa7: // cmps
		d.onStrings(size, load, load)
	case 0xaa, 0xab: // stos
		d.onStrings(size, 0, store)
	case 0xac, 0xad: // lods
		d.onStrings(size, load, 0)
	case 0xae, 0xaf: // scas
		d.onStrings(size, 0, load)
	case 0xa8, 0xa9: // test
		d.skip(immediate)
	case 0xc0, 0xc1: // shifts
		d.readModRM()
		d.skip(1)
		d.operand(size, modify)
	case 0xc2, 0xc3:
		if op == 0xc2 {
			d.Pops = uint16(d.number(2))
		}
		d.pop()
		d.transfer(recording.Returns, 0)
	case 0xc6, 0xc7: // mov of a constant, xabort, xbegin
		d.readModRM()
		if op == 0xc7 && !d.inMemory && d.operation() == 7 {
			d.Condition = Condition{Opcode: XBegin}
			d.transfer(recording.Branches, 4)
			return
		}
		d.skip(immediate)
		d.operand(size, store)
	case 0xc8: // enter
		d.skip(2)
		d.refuseIf(d.next() != 0, ErrUnknown) // nested frames
		d.push()
	case 0xc9: // leave
		d.access(At(RBP, 0), d.stackWord(), load)
	case 0xca, 0xcb, 0xcf:
		d.refuse(ErrMode)
	case 0xcd: // int
		d.refuseIf(d.next() == 0x80, ErrMode)
	case 0xd7:
		d.Reach = Looked
		d.access(d.segmented(RBX), 1, load)
	case 0xe0, 0xe1, 0xe2, 0xe3: // loop, jrcxz
		d.branch(op, 1)
	case 0xe4, 0xe5, 0xe6, 0xe7: // in, out
		d.skip(1)
	case 0xe8:
		d.push()
		d.transfer(recording.Calls, 4)
	case 0xe9, 0xeb:
		d.transfer(recording.Jumps, pick[uint16](op == 0xe9, 4, 1))
	case 0xf6, 0xf7: // test, not, neg, mul, div
		d.readModRM()
		d.skip(pick(d.operation() < 2, immediate, 0))
		d.operand(size, pick(within(d.operation(), 2, 3), modify, load))
	case 0xff:
		d.groupFive()
	case 0x98, 0x99, 0x9b, 0x9e, 0x9f, 0xcc, 0xec, 0xed, 0xee, 0xef, 0xf1, 0xf4, 0xf5, 0xf8, 0xf9, 0xfa, 0xfb, 0xfc, 0xfd:
	default:
		d.refuse(ErrUnknown)
	}
}

func (d *decoder) groupFive() {
	d.readModRM()
	switch operation := d.operation(); operation {
	case 0, 1: // inc, dec
		d.operand(d.word(), modify)
	case 2, 4:
		d.operand(8, load)
		if !d.inMemory {
			d.Operand = Register(d.rm)
		}
		if operation == 2 {
			d.push()
		}
		d.transfer(pick(operation == 2, recording.CallsIndirectly, recording.JumpsIndirectly), 0)
	case 6:
		d.operand(d.stackWord(), load)
		d.push()
	default:
		d.refuse(ErrMode)
	}
}

func (d *decoder) nameInOpcode() { d.Named |= 1 << (d.opcode&7 | d.b) }

func (d *decoder) stackWord() uint16 { return pick[uint16](d.word() == 2, 2, 8) }
func (d *decoder) push()             { d.access(At(RSP, -int64(d.stackWord())), d.stackWord(), store) }
func (d *decoder) pop()              { d.access(At(RSP, 0), d.stackWord(), load) }

// transfer reads the offset, if any, of an instruction that passes control.
func (d *decoder) transfer(exit recording.Exit, offsetBytes uint16) {
	d.Exit, d.Target = exit, uint64(d.number(offsetBytes))
	d.refuseIf(d.word() == 2, ErrMode) // Intel and AMD differ over it
}

func (d *decoder) branch(shortOpcode byte, offsetBytes uint16) {
	d.Condition = Condition{Opcode: shortOpcode, Narrow: d.narrow}
	d.transfer(recording.Branches, offsetBytes)
}

// onStrings says what is done at %rsi and at %rdi.
func (d *decoder) onStrings(size uint16, source, destination recording.Mode) {
	if d.prefix >= pF3 {
		d.Reach = Repeated
	}
	if source != 0 {
		d.access(d.segmented(RSI), size, source)
	}
	if destination != 0 {
		d.access(Address{Base: RDI, Index: None, Narrow: d.narrow}, size, destination)
	}
}

// x87Sizes gives, by opcode and operation, the bytes that are loaded or, if negative, stored.
var x87Sizes = [8][8]int8{
	{4, 4, 4, 4, 4, 4, 4, 4},
	{4, 0, -4, -4, 28, 2, -28, -2},
	{4, 4, 4, 4, 4, 4, 4, 4},
	{4, -4, -4, -4, 0, 10, 0, -10},
	{8, 8, 8, 8, 8, 8, 8, 8},
	{8, -8, -8, -8, 108, 0, -108, -2},
	{2, 2, 2, 2, 2, 2, 2, 2},
	{2, -2, -2, -2, 10, 8, -10, -8},
}

func (d *decoder) x87() {
	d.readModRM()
	size := x87Sizes[d.opcode&7][d.operation()]
	bytes := uint16(max(size, -size))
	if bytes >= 28 && d.word() == 2 { // the environment has a shorter form
		bytes -= 14
	}
	d.operand(bytes, pick(size < 0, store, load))
}
