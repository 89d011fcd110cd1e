package decode

import "github.com/pipescope/pipescope/sim/recording"

// threeByte places the instructions of the later maps. All have a ModRM, and the map says whether they
// have an immediate. An opcode that is not listed loads a whole vector.
func (d *decoder) threeByte() {
	d.readModRM()
	switch d.opcodeMap {
	case map0F38:
		d.in0F38()
	case map0F3A:
		d.skip(1)
		d.operand(d.in0F3A())
	case mapHalf5:
		d.operand(d.inHalf5())
	case mapHalf6:
		d.operand(d.inHalf6(), load)
	case mapXOP8:
		d.skip(1)
		d.operand(d.vectorBytes, load)
	case mapXOP9:
		d.operand(d.inXOP9(), load)
	case mapXOPA: // bextr
		d.skip(4)
		d.operand(pick(d.opcode == 0x10, d.whole(), 4), load)
	default:
		d.refuse(ErrUnknown)
	}
}

func (d *decoder) in0F38() {
	switch op := d.opcode; {
	case d.encoding != legacy && (within(op, 0x90, 0x93) || within(op, 0xa0, 0xa3)):
		d.gather()
	case d.encoding == evex && (op == 0xc6 || op == 0xc7): // prefetching gathers, of the Xeon Phi only
		d.refuse(ErrUnknown)
	case op == 0xf8: // movdir64b, enqcmd
		if d.operand(64, load); d.inMemory {
			d.access(Address{Base: Register(d.reg), Index: None, Narrow: d.narrow}, 64, store)
		}
	case op >= 0xe0:
		d.operand(d.integer0F38())
	default:
		d.operand(d.vector0F38())
	}
}

func (d *decoder) gather() {
	indexBytes := pick[uint16](d.opcode&1 == 0, 4, 8)
	d.refuseIf(!d.inMemory || d.rm&7 != 4 || d.vectorBytes > 64, ErrUnknown)
	d.Reach, d.address.Index = Gathered, None
	d.Vector = Vector{
		Index: d.index, Mask: pick(d.encoding == evex, d.mask, d.vvvv), EVEX: d.encoding == evex,
		Bytes: uint8(d.vectorBytes), IndexBytes: uint8(indexBytes), Elements: uint8(d.vectorBytes / max(indexBytes, d.whole())),
	}
	d.operand(d.whole(), pick(d.opcode < 0xa0, load, store))
}

func (d *decoder) integer0F38() (uint16, recording.Mode) {
	switch op := d.opcode; {
	case op < 0xf0, op == 0xfc: // cmpccxadd, aadd
		return d.whole(), modify
	case op <= 0xf1 && d.prefix == pF2: // crc32
		return pick(op == 0xf0, 1, d.word()), load
	case op <= 0xf1: // movbe
		return d.word(), pick(op == 0xf0, load, store)
	case op == 0xf9, op == 0xf6 && d.encoding == legacy && d.prefix == bare: // movdiri, wrss
		return d.whole(), store
	}
	return d.whole(), load // BMI, adcx
}

// isScalarFMA reports whether an opcode is that of a fused multiply and add of one element.
func isScalarFMA(op uint8) bool { return within(op, 0x99, 0xbf) && op&9 == 9 }

func (d *decoder) vector0F38() (uint16, recording.Mode) {
	op, full, isEVEX := d.opcode, d.vectorBytes, d.encoding == evex
	switch row, column := op>>4, op&15; {
	case within(row, 1, 3) && column < 6 && (row > 1 || d.prefix == pF3): // pmovsxbw and its like; vpmovwb and its like
		return full / [...]uint16{2, 4, 8, 2, 4, 2}[column], pick(d.prefix == pF3, store, load)
	case d.encoding == legacy && op < 0x20:
		return d.packed(), load
	case isScalarFMA(op):
		return d.whole(), load
	}
	switch op {
	case 0x13: // vcvtph2ps
		return full / 2, load
	case 0x78: // the broadcasts
		return 1, load
	case 0x79, 0xb1:
		return 2, load
	case 0x18, 0x58:
		return 4, load
	case 0x19, 0x59:
		return 8, load
	case 0x1a, 0x5a:
		return 16, load
	case 0x1b, 0x5b:
		return 32, load
	case 0x2d, 0x43, 0x4d, 0x4f: // vscalefss, vgetexpss, vrcp14ss, vrsqrt14ss
		return pick(isEVEX, d.whole(), full), load
	case 0x2e, 0x2f, 0x8e: // vmaskmovps
		return full, store
	case 0x49, 0x4a, 0x4b: // ldtilecfg, and tileloadd, of which only the first row is kept
		if op != 0x49 {
			d.address.Index = None
		}
		return 64, pick(op == 0x49 && d.prefix == p66 || op == 0x4b && d.prefix == pF3, store, load)
	case 0x62, 0x63: // vpexpandb, vpcompressb
		d.stride = d.whole() / 4
		return full, pick(op == 0x62, load, store)
	case 0x88, 0x89, 0x8a, 0x8b: // vexpandps, vcompressps
		d.stride = d.whole()
		return full, pick(op < 0x8a, load, store)
	}
	return full, load
}

func (d *decoder) in0F3A() (uint16, recording.Mode) {
	full, halves := d.vectorBytes, d.encoding == evex && d.prefix != p66
	if halves {
		d.element = 2
	}
	switch d.opcode {
	case 0x0a, 0x27, 0x51, 0x55, 0x57, 0x67: // roundss, and AVX-512's like it
		return pick(halves, 2, pick(d.encoding == evex, d.whole(), 4)), load
	case 0x0b, 0x6b, 0x6f, 0x7b, 0x7f: // roundsd, FMA4
		return 8, load
	case 0x0f: // palignr
		return d.packed(), load
	case 0x14: // pextrb
		return 1, store
	case 0x15:
		return 2, store
	case 0x16:
		return d.whole(), store
	case 0x17: // extractps
		return 4, store
	case 0x18, 0x38: // vinsertf128
		return 16, load
	case 0x19, 0x39: // vextractf128
		return 16, store
	case 0x1a, 0x3a:
		return 32, load
	case 0x1b, 0x3b:
		return 32, store
	case 0x1d: // vcvtps2ph
		return full / 2, store
	case 0x20: // pinsrb
		return 1, load
	case 0x21, 0x6a, 0x6e, 0x7a, 0x7e: // insertps, FMA4
		return 4, load
	case 0x22, 0xf0: // pinsrd, rorx
		return d.whole(), load
	case 0xc2: // vcmpph, vcmpsh
		return d.byPrefix(full, full, 2, full), load
	}
	return full, load
}

// inHalf5 and inHalf6 are AVX-512's maps for numbers of 16 bits.
func (d *decoder) inHalf5() (uint16, recording.Mode) {
	full, half, quarter, whole := d.vectorBytes, d.vectorBytes/2, d.vectorBytes/4, d.whole()
	d.element = 2
	switch d.opcode {
	case 0x11, 0x7e: // vmovsh, vmovw
		return 2, store
	case 0x10, 0x2c, 0x2d, 0x2e, 0x2f, 0x6e:
		return 2, load
	case 0x1d: // the rest convert
		d.element = 4
		return d.byPrefix(4, full, 4, 4), load
	case 0x2a:
		return whole, load
	case 0x5a:
		d.element = d.byPrefix(2, 8, 2, 8)
		return d.byPrefix(quarter, full, 2, 8), load
	case 0x5b:
		d.element = d.byPrefix(whole, 2, 2, 2)
		return d.byPrefix(full, half, half, half), load
	case 0x78, 0x79:
		return d.byPrefix(half, quarter, 2, 2), load
	case 0x7a, 0x7b:
		d.element = d.byPrefix(2, 2, whole, whole)
		return d.byPrefix(full, quarter, whole, full), load
	case 0x7c, 0x7d:
		return full, load
	}
	return d.byPrefix(full, full, 2, 2), load
}

func (d *decoder) inHalf6() uint16 {
	d.element = 2
	switch op := d.opcode; {
	case op == 0x13: // vcvtsh2ss, vcvtph2psx
		return d.byPrefix(2, d.vectorBytes/2, 2, 2)
	case op == 0x56, op == 0xd6: // of complex numbers
		d.element = 4
	case op == 0x57, op == 0xd7:
		return 4
	case op == 0x2d, op == 0x43, op == 0x4d, op == 0x4f, isScalarFMA(op):
		return 2
	}
	return d.vectorBytes
}

func (d *decoder) inXOP9() uint16 {
	switch d.opcode {
	case 0x01, 0x02: // blcfill and its like
		return d.whole()
	case 0x82: // vfrczss
		return 4
	case 0x83:
		return 8
	}
	return d.vectorBytes
}
