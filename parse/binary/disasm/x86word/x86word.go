// Package x86word takes an x86-64 instruction apart as far as that needs no knowledge of what it does,
// following chapter 2 of volume 2 of Intel's manual:
//
//	prefixes   REX, VEX, EVEX or XOP   opcode   ModRM   SIB   displacement   immediates
//
// All that may choose its mnemonic and registers goes into one word, laid out alike for every encoding.
package x86word

import (
	"math/bits"
	"strings"
)

// The fields of a word, as masks. None is inverted, as some are in VEX.
const (
	Immediate    = 0xff // the byte after the rest, which may be the next instruction's
	RM           = 7 << 8
	B            = 1 << 11 // RM, B and X are 0 where there is Memory
	X            = 1 << 12
	Reg          = 7 << 13
	R            = 1 << 16
	HighR        = 1 << 17
	V            = 15 << 18
	HighV        = 1 << 22
	Opmask       = 7 << 23
	Zeroing      = 1 << 26
	Broadcast    = 1 << 27
	VectorLength = 3 << 28
	Segment      = 7 << 30 // from 1, in the order of SegmentPrefixes
	Address32    = 1 << 33
	Memory       = 1 << 34
	W            = 1 << 35
	Prefix       = 3 << 36 // as in VEX: none, 66, F3 or F2
	Also66       = 1 << 38 // beside F3 or F2
	Opcode       = 0xff << 39
	Map          = 15 << 47 // as in VEX: 1 is 0F, 2 is 0F38 and 3 is 0F3A
	Encoding     = 3 << 51
	All          = 1<<53 - 1
)

// Values of Encoding.
const (
	Legacy = iota
	VEX
	EVEX
	XOP
)

// SegmentPrefixes are those of es, cs, ss, ds, fs and gs.
const SegmentPrefixes = "\x26\x2e\x36\x3e\x64\x65"

// MaxBytes is the longest that an instruction may be.
const MaxBytes = 15

// Get returns a field of a word.
func Get(word, field uint64) byte { return byte(word & field >> bits.TrailingZeros64(field)) }

// Put returns a word that has only the low bits of a value, in a field.
func Put(field uint64, value byte) uint64 {
	return uint64(value) << bits.TrailingZeros64(field) & field
}

// Head is an instruction up to its immediates.
type Head struct {
	Word      uint64
	Length    int
	Lock, REX bool

	// These are set where there is Memory.
	Base, Index  int // a register's number, or None; Base may be RIP
	Scale        int // 0 if there is no SIB
	Displacement int64
	Short        bool // the displacement is one byte, which EVEX multiplies
}

// Values of Head.Base and Head.Index.
const (
	None = -1
	RIP  = 16
)

// Read takes apart the start of some code, as though zeros followed it.
func Read(code []byte) (h Head) {
	var padded [2 * MaxBytes]byte
	copy(padded[:MaxBytes], code)
	next := func() byte {
		h.Length++
		return padded[h.Length-1]
	}
	first := h.readPrefixes(next)
	switch {
	case first == 0xc5 || first == 0xc4 || first == 0x62 || first == 0x8f && padded[h.Length]&0x1f >= 8:
		h.readVector(first, next)
		first = next()
	case first == 0x0f:
		opcodes := byte(1)
		if first = next(); first == 0x38 || first == 0x3a {
			opcodes, first = 2+first>>1&1, next()
		}
		h.Word |= Put(Map, opcodes)
	}
	if h.Word |= Put(Opcode, first); HasModRM(h.Word) {
		h.readModRM(next)
	}
	h.Word |= uint64(padded[h.Length])
	return h
}

// readPrefixes returns the byte after them.
func (h *Head) readPrefixes(next func() byte) byte {
	var rex, repeat, segment, size byte
	for {
		b := next()
		switch s := strings.IndexByte(SegmentPrefixes, b); {
		case b&0xf0 == 0x40:
			rex = b
			continue
		case s >= 0:
			segment = byte(s + 1)
		case b == 0x66:
			size = 1
		case b == 0x67:
			h.Word |= Address32
		case b == 0xf0:
			h.Lock = true
		case b == 0xf3, b == 0xf2:
			repeat = 3 - b&1
		default:
			h.Word |= Put(Segment, segment) | Put(Prefix, max(size, repeat)) | Put(Also66, min(size, repeat))
			h.Word |= Put(W, rex>>3) | Put(R, rex>>2) | Put(X, rex>>1) | Put(B, rex)
			h.REX = rex != 0
			return b
		}
		rex = 0 // it counts only as the last
	}
}

// readVector reads the rest of VEX, EVEX or XOP.
func (h *Head) readVector(first byte, next func() byte) {
	if h.Lock || h.REX || h.Word&Prefix != 0 {
		h.Word |= Also66 // which no rule for these has, as the processor refuses them
	}
	upper := next()
	lower := upper & 0x7f
	if first == 0xc5 {
		upper = upper&0x80 | 0x61
	} else {
		lower = next()
	}
	h.Word |= Put(R, ^upper>>7) | Put(X, ^upper>>6) | Put(B, ^upper>>5) | Put(W, lower>>7) | Put(V, ^lower>>3) | Put(Prefix, lower)
	if first != 0x62 {
		encoding := byte(VEX)
		if first == 0x8f {
			encoding = XOP
		}
		h.Word |= Put(Encoding, encoding) | Put(Map, min(upper&0x1f, 15)) | Put(VectorLength, lower>>2&1)
		return
	}
	last := next()
	h.Word |= Put(Encoding, EVEX) | Put(Map, upper&7) | Put(HighR, ^upper>>4) | Put(HighV, ^last>>3) |
		Put(Zeroing, last>>7) | Put(VectorLength, last>>5) | Put(Broadcast, last>>4) | Put(Opmask, last)
	if upper&8 != 0 || lower&4 == 0 {
		h.Word |= Also66 // these bits are APX's
	}
}

// HasModRM reports whether a word's opcode is followed by ModRM.
func HasModRM(word uint64) bool {
	switch op, legacy := Get(word, Opcode), Get(word, Encoding) == Legacy; Get(word, Map) {
	case 0:
		return op < 0x40 && op&4 == 0 || op&0xf0 == 0x80 || op&0xf4 == 0xd0 || op&0xf8 == 0xd8 ||
			strings.IndexByte("\x63\x69\x6b\xc0\xc1\xc6\xc7\xf6\xf7\xfe\xff", op) >= 0
	case 1:
		return op != 0x77 && !(legacy && (op&0xf0 == 0x30 || op&0xf0 == 0x80 || op&0xf8 == 0xc8 ||
			strings.IndexByte("\x05\x06\x07\x08\x09\x0b\x0e\xa0\xa1\xa2\xa8\xa9\xaa", op) >= 0))
	}
	return true
}

func (h *Head) readModRM(next func() byte) {
	modRM := next()
	mod, base := modRM>>6, modRM&7
	h.Word |= Put(Reg, modRM>>3)
	// The moves of control and debug registers ignore mod.
	if mod == 3 || h.Word&(Encoding|Map|Put(Opcode, 0xfc)) == Put(Map, 1)|Put(Opcode, 0x20) {
		h.Word |= Put(RM, base)
		return
	}
	if h.Index = None; base == 4 {
		sib := next()
		base, h.Scale, h.Index = sib&7, 1<<(sib>>6), int(sib>>3&7|Get(h.Word, X)<<3)
	}
	h.Base, h.Word = int(base|Get(h.Word, B)<<3), h.Word&^(B|X)|Memory
	if mod == 0 && base == 5 {
		if h.Base, mod = None, 2; h.Scale == 0 {
			h.Base = RIP
		}
	}
	switch mod {
	case 1:
		h.Displacement, h.Short = int64(int8(next())), true
	case 2:
		h.Displacement = int64(int32(next()) | int32(next())<<8 | int32(next())<<16 | int32(next())<<24)
	}
}

// HighBytes pairs the byte registers that the rules name with what the same numbers mean without REX.
var HighBytes = [...][2]string{{"%spl", "%ah"}, {"%bpl", "%ch"}, {"%sil", "%dh"}, {"%dil", "%bh"}}
