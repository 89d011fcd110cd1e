//go:build linux && amd64

package translate

import (
	"encoding/binary"

	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// assembler writes one piece of the cache, and knows at each instruction where the program's own
// state is. That is not kept: to learn it for an address, the piece is assembled again.
type assembler struct {
	code   []byte
	origin uint32 // where that lies in the cache
	entry  uint32 // of a block's copy
	jumps  []jump

	now    state
	sought int64 // the place whose state is wanted, or -1
	found  state
}

// jump is one to the program's address, whose offset is still to be written.
type jump struct {
	at uint32
	to uint64
}

func (a *assembler) restart(origin uint32, sought int64) {
	a.code, a.jumps, a.origin, a.sought = a.code[:0], a.jumps[:0], origin, sought
}

func (a *assembler) here() uint32 { return a.origin + uint32(len(a.code)) }

// start starts an instruction, before which a.now holds.
func (a *assembler) start(bytes ...byte) {
	if int64(a.here()) == a.sought {
		a.found = a.now
	}
	a.code = append(a.code, bytes...)
}

func (a *assembler) long(n uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, n) }

// operand is memory that an instruction of ours names. Its FS is ignored.
type operand struct {
	decode.Address
	gs bool
}

func at(base decode.Register, displacement int64) operand {
	return operand{Address: decode.At(base, displacement)}
}

func sum(base, index decode.Register) operand {
	return operand{Address: decode.Address{Base: base, Index: index}}
}

func (s slot) operand() operand { return operand{decode.At(decode.None, int64(s)), true} }

// opcode has REX.W in its highest bit, and the escape 0F in its second byte.
type opcode uint32

const (
	wide       opcode = 1 << 31
	load64            = wide | 0x8b
	load32     opcode = 0x8b
	load16     opcode = 0x0fb7 // these two extend with zeros
	load8      opcode = 0x0fb6
	store64           = wide | 0x89
	storeConst        = wide | 0xc7 // of 32 bits, which follow
	lea               = wide | 0x8d
	groupFive  opcode = 0xff
)

// high is the bit of a register's number that ModRM has no room for.
func high(r decode.Register) byte { return byte(r >> 3 & 1) }

func (a *assembler) startWith(m operand) {
	if a.start(); m.gs {
		a.code = append(a.code, 0x65)
	}
	if m.Narrow {
		a.code = append(a.code, 0x67)
	}
}

func (a *assembler) opcode(op opcode, reg, index, base decode.Register) {
	a.code = append(a.code, 0x40|byte(op>>31)<<3|high(reg)<<2|high(index)<<1|high(base))
	if op&0xff00 != 0 {
		a.code = append(a.code, 0x0f)
	}
	a.code = append(a.code, byte(op))
}

func (a *assembler) withMemory(op opcode, reg decode.Register, m operand) {
	a.startWith(m)
	a.opcode(op, reg, m.Index, m.Base)
	a.modRM(byte(reg), m, true)
}

// modRM writes that byte and what follows it. EVEX would scale a short displacement.
func (a *assembler) modRM(reg byte, m operand, mayBeShort bool) {
	const needsSIB, noIndex, noBase = 4, 4, 5
	mod, base, index := byte(2), byte(m.Base&7), byte(m.Index&7)
	if m.Base == decode.None {
		mod, base = 0, noBase
	} else if mayBeShort && m.Displacement == int64(int8(m.Displacement)) {
		mod = 1
	}
	if m.Index == decode.None {
		index = noIndex
	}
	if m.Base == decode.None || m.Index != decode.None || base == needsSIB {
		a.code = append(a.code, mod<<6|reg&7<<3|needsSIB, m.Shift<<6|index<<3|base)
	} else {
		a.code = append(a.code, mod<<6|reg&7<<3|base)
	}
	if mod == 1 {
		a.code = append(a.code, byte(m.Displacement))
	} else {
		a.long(uint32(m.Displacement))
	}
}

func (a *assembler) between(op opcode, to, from decode.Register) {
	a.start()
	a.opcode(op, to, decode.None, from)
	a.code = append(a.code, 0xc0|byte(to&7<<3|from&7))
}

func (a *assembler) move(to, from decode.Register)     { a.between(load64, to, from) }
func (a *assembler) save(to slot, r decode.Register)   { a.withMemory(store64, r, to.operand()) }
func (a *assembler) load(r decode.Register, from slot) { a.withMemory(load64, r, from.operand()) }

func (a *assembler) constant(r decode.Register, n uint64) {
	a.start(0x48|high(r), 0xb8|byte(r&7))
	a.code = binary.LittleEndian.AppendUint64(a.code, n)
}

func (a *assembler) push(r decode.Register) { a.start(0x40|high(r), 0x50|byte(r&7)) }

// storeVector is vmovdqu or vmovdqu32, of 16, 32 or 64 bytes.
func (a *assembler) storeVector(m operand, register, bytes uint8, evex bool) {
	a.startWith(m)
	extensions := ^(register>>3&1<<7 | high(m.Base)<<5) & 0xe0
	if evex {
		a.code = append(a.code, 0x62, extensions|^register&16|1, 0x7e, bytes/32<<5|8, 0x7f)
	} else {
		a.code = append(a.code, 0xc4, extensions|1, 0x7a|bytes/32<<2, 0x7f)
	}
	a.modRM(register, m, false)
}

// storeMask is kmovw.
func (a *assembler) storeMask(m operand, register uint8) {
	a.startWith(m)
	a.code = append(a.code, 0xc4, ^(high(m.Base)<<5)&0xe0|1, 0x78, 0x91)
	a.modRM(register, m, true)
}

const (
	jrcxz     = 0xe3 // the one branch that needs no flags
	jmp       = 0xe9
	jumpBytes = 5
)

func (a *assembler) jumpWithin(to uint32) {
	a.start(jmp)
	a.long(to - (a.here() + 4))
}

// jumpTo aligns the jump's offset, so that one store redirects it.
func (a *assembler) jumpTo(address uint64) {
	if nop := [...]string{"\x0f\x1f\x00", "\x66\x90", "\x90", ""}[a.here()%4]; nop != "" {
		a.start([]byte(nop)...)
	}
	a.start(jmp)
	a.jumps = append(a.jumps, jump{a.here(), address})
	a.long(0)
}

// trap is a system call, which destroys %rcx and %r11.
func (a *assembler) trap(why Trap) {
	a.now.trap = why
	a.start(0x0f, 0x05)
	a.now.trap = NoTrap
}
