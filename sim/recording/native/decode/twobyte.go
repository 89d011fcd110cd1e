package decode

import "github.com/pipescope/pipescope/sim/recording"

// twoByte places the instructions of the map 0F, in any encoding.
func (d *decoder) twoByte() {
	op := d.opcode
	switch {
	case op == 0x77: // emms, vzeroupper
	case d.encoding != legacy, within(op, 0x10, 0x17), within(op, 0x28, 0x2f), within(op, 0x50, 0x7f), op == 0xc2, within(op, 0xc4, 0xc6), within(op, 0xd0, 0xfe):
		d.readModRM()
		d.operand(d.vector0F())
		if within(op, 0x70, 0x73) || op == 0xc2 || within(op, 0xc4, 0xc6) {
			d.skip(1)
		} else if op == 0x78 && d.encoding == legacy && d.prefix != bare { // extrq, insertq
			d.skip(2)
		} else if op == 0xf7 { // maskmovdqu
			d.access(d.segmented(RDI), d.packed(), store)
		}
	case within(op, 0x80, 0x8f):
		d.branch(op-0x10, 4)
	case within(op, 0xc8, 0xcf): // bswap
		d.nameInOpcode()
	case op == 0x05:
		d.Exit = recording.CallsSystem
	case op == 0x0b, op == 0x0e, within(op, 0x30, 0x33), op == 0xa2: // ud2, femms, rdtsc and its like, cpuid
	case op == 0x07, op == 0x34, op == 0x35:
		d.refuse(ErrMode)
	case op == 0xa0, op == 0xa1, op == 0xa8, op == 0xa9, op == 0xb2, op == 0xb4, op == 0xb5:
		d.refuse(ErrSegment)
	default:
		d.readModRM()
		d.operand(d.integer0F())
	}
}

// savedState stands for the size of what xsave and xrstor move, which depends on %eax and on the
// registers in use. It is that of the legacy area, the header, and AVX's upper halves.
const savedState = 512 + 64 + 256

func (d *decoder) integer0F() (uint16, recording.Mode) {
	op, operation := d.opcode, d.operation()
	switch {
	case within(op, 0x19, 0x1f), op == 0xb9, op == 0xff: // nop, endbr64, ud1, ud0
		return 0, 0
	case within(op, 0x40, 0x4f): // cmov
		return d.word(), load
	case within(op, 0x90, 0x9f): // setcc
		return 1, store
	}
	switch op {
	case 0x00: // sldt, str, verr
		return 2, pick(operation < 2, store, load)
	case 0x01:
		return d.system()
	case 0x02, 0x03, 0xb7, 0xbf: // lar, lsl, movzx, movsx
		return 2, load
	case 0x0d:
		return 1, prefetch
	case 0x18: // the rest are nops, or fetch code
		return pick[uint16](operation < 4, 1, 0), prefetch
	case 0xa3, 0xab, 0xb3, 0xbb: // bt, bts, btr, btc
		if d.inMemory {
			d.Reach, d.Operand = BitString, Register(d.reg)
		}
		return d.word(), pick(op == 0xa3, load, modify)
	case 0xba: // the same, with a constant
		d.skip(1)
		return d.word(), pick(operation == 4, load, modify)
	case 0xa4, 0xac: // shld, shrd
		d.skip(1)
		return d.word(), modify
	case 0xa5, 0xad, 0xb1, 0xc1: // shld, shrd, cmpxchg, xadd
		return d.word(), modify
	case 0xb0, 0xc0:
		return 1, modify
	case 0xae:
		return d.state()
	case 0xaf, 0xb8, 0xbc, 0xbd: // imul, popcnt, bsf, bsr
		return d.word(), load
	case 0xb6, 0xbe: // movzx, movsx
		return 1, load
	case 0xc3: // movnti
		return d.whole(), store
	case 0xc7: // cmpxchg16b; xsavec
		return pick(operation == 1, 2*d.whole(), savedState), pick(operation == 1, modify, store)
	}
	d.refuse(ErrUnknown)
	return 0, 0
}

// system is group 7, whose forms without memory are each an instruction.
func (d *decoder) system() (uint16, recording.Mode) {
	if !d.inMemory {
		switch 0xc0 | d.operation()<<3 | d.rm&7 {
		case 0xd7, 0xec: // enclu, uiret
			d.refuse(ErrMode)
		case 0xfc: // clzero clears the line that holds this byte
			d.access(d.segmented(RAX), 1, store)
		}
	}
	return pick[uint16](d.operation() < 2, 10, 2), store // sgdt, sidt; smsw
}

// state is group 15.
func (d *decoder) state() (uint16, recording.Mode) {
	operation := d.operation()
	switch {
	case d.prefix == pF3: // ptwrite; and rdfsbase, before those that write it or use %gs
		d.refuseIf(within(operation, 1, 3), ErrSegment)
		return d.whole(), load
	case operation < 2: // fxsave, fxrstor
		return 512, pick(operation == 0, store, load)
	case operation < 4: // ldmxcsr, stmxcsr
		return 4, pick(operation == 2, load, store)
	case operation == 7, d.prefix == p66: // clflush, clwb
		return 0, 0
	}
	return savedState, pick(operation == 5, load, store)
}

// packed is the size of a vector of integers, which without a prefix is MMX's.
func (d *decoder) packed() uint16 {
	return pick(d.encoding == legacy && d.prefix == bare, 8, d.vectorBytes)
}

// byPrefix chooses a size by the prefix: none, 66, F3 or F2.
func (d *decoder) byPrefix(sizes ...uint16) uint16 { return sizes[d.prefix] }

func (d *decoder) vector0F() (uint16, recording.Mode) {
	full, half, whole := d.vectorBytes, d.vectorBytes/2, d.whole()
	floats := d.byPrefix(full, full, 4, 8)
	widened := pick(d.wide && d.encoding == evex, full, half) // of a conversion to elements of 8 bytes
	switch d.opcode {
	case 0x10, 0x51, 0x52, 0x53, 0x58, 0x59, 0x5c, 0x5d, 0x5e, 0x5f, 0xc2: // movups, arithmetic, cmpps
		return floats, load
	case 0x11, 0x2b: // movups, movntps
		return floats, store
	case 0x12, 0x16: // movlps, movhps, movsldup, movddup
		return d.byPrefix(8, 8, full, pick(full == 16, 8, full)), load
	case 0x13, 0x17, 0xd6: // movlps, movhps, movq
		return 8, store
	case 0x14, 0x15, 0x28, 0x54, 0x55, 0x56, 0x57, 0x5b, 0xc6: // unpcklps, movaps, andps, cvtdq2ps, shufps
		return full, load
	case 0x29: // movaps
		return full, store
	case 0x2a: // cvtsi2ss
		return d.byPrefix(8, 8, whole, whole), load
	case 0x2c, 0x2d: // cvtss2si
		return d.byPrefix(8, 16, 4, 8), load
	case 0x2e, 0x2f: // comiss
		return d.byPrefix(4, 8, 4, 8), load
	case 0x5a: // cvtps2pd
		return d.byPrefix(half, full, 4, 8), load
	case 0x60, 0x61, 0x62: // punpcklbw
		return pick(d.packed() == 8, 4, full), load
	case 0x6e: // movd
		return whole, load
	case 0x78, 0x79: // vcvtps2udq
		return d.byPrefix(full, widened, 4, 8), load
	case 0x7a: // vcvttps2qq, vcvtudq2pd
		return d.byPrefix(full, widened, widened, full), load
	case 0x7b: // vcvtps2qq, vcvtusi2ss
		return d.byPrefix(full, widened, whole, whole), load
	case 0x7e: // movd, movq
		return d.byPrefix(whole, whole, 8, 8), pick(d.prefix == pF3, load, store)
	case 0x7f, 0xe7: // movdqa, movntdq
		return d.packed(), store
	case 0x90, 0x91: // kmov
		return pick(d.wide, d.byPrefix(8, 4, 8, 8), d.byPrefix(2, 1, 2, 2)), pick(d.opcode == 0x90, load, store)
	case 0xae:
		return d.state()
	case 0xc4: // pinsrw
		return 2, load
	case 0xd1, 0xd2, 0xd3, 0xe1, 0xe2, 0xf1, 0xf2, 0xf3: // shifts by a count
		return min(d.packed(), 16), load
	case 0xe6: // cvtdq2pd
		return d.byPrefix(full, full, widened, full), load
	}
	return d.packed(), load
}
