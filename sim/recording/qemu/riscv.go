//go:build linux

package qemu

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/sim/recording"
)

var riscv = guest{
	name: "riscv64", set: disasm.RISCV, machine: elf.EM_RISCV,
	stack: 2, link: 1, result: 10, callNumber: 17, goroutine: 27, systemCall: "ecall",
	exit:     []uint32{0x05d00893, 0x00000073}, // li a7, 93; ecall
	register: riscvRegister, describe: describeRISCV,
}

const readVectorBytes = 0xc2202573 // csrr a0, vlenb

func riscvRegister(name string) (int, bool) {
	n := slices.Index(strings.Fields(encoding.RISCVRegisters)[:len(registers{})], name)
	return n, n >= 0
}

func describeRISCV(d *decoder, in *instruction, form *isa.Instruction) bool {
	mnemonic := form.Syntax.Mnemonic
	if strings.HasPrefix(mnemonic, "vset") {
		in.effect = lengthSetter(d, fieldsOf(in))
	}
	if form.Memory == nil {
		return true
	}
	m := form.Memory[0]
	base := d.value(d.name(m.Base))
	address := func(s *state) uint64 { return base(s) + uint64(m.Displacement) }
	switch {
	case m.Size > 0:
		in.add(m.Size, modeOf(m), address)
	case strings.HasPrefix(mnemonic, "prefetch"):
		in.add(1, recording.Prefetch, address)
	case mnemonic == "cbo.zero":
		in.add(recording.LineBytes, recording.Store, func(s *state) uint64 { return address(s) &^ (recording.LineBytes - 1) })
	case mnemonic[0] == 'v':
		return describeVector(d, in, modeOf(m), address)
	}
	return true
}

// fields reads some bits of an instruction, as the specification of the V extension numbers them.
type fields func(high, low int) uint64

func fieldsOf(in *instruction) fields {
	word := uint64(binary.LittleEndian.Uint32([]byte(in.Bytes)))
	return func(high, low int) uint64 { return word >> low & (1<<(high-low+1) - 1) }
}

// lengthSetter does what vsetvl, vsetvli or vsetivli does to vl in qemu.
func lengthSetter(d *decoder, bits fields) func(*state) {
	vectorBytes, source, destination := uint64(d.ask(readVectorBytes)), bits(19, 15), bits(11, 7)
	return func(s *state) {
		kind, wanted := bits(27, 20), s.x[source]
		if bits(31, 30) == 0b10 {
			kind = s.x[bits(24, 20)]
		}
		switch {
		case bits(31, 30) == 0b11:
			wanted = source
		case source == 0 && destination == 0:
			wanted = s.vectorLength
		case source == 0:
			wanted = 1<<64 - 1
		}
		group := (kind&7 + 4) % 8 // the logarithm of its size, plus 4
		s.vectorLength = min(wanted, vectorBytes<<group>>4>>(kind>>3&7))
	}
}

// describeVector takes every element below vl to be active.
func describeVector(d *decoder, in *instruction, mode recording.Mode, address func(*state) uint64) bool {
	const unitStride, strided, wholeRegisters, mask = 0b00, 0b10, 0b01000, 0b01011
	bits := fieldsOf(in)
	count := bits(31, 29) + 1 // of fields in a segment, or of whole registers
	segment := count << (bits(14, 12) & 3)
	switch {
	case bits(27, 26) == strided:
		for i := range uint64(recording.MaxAccesses) {
			in.addVarying(mode, func(s *state) (uint64, uint64) {
				if i >= s.vectorLength {
					return 0, 0
				}
				return address(s) + i*s.x[bits(24, 20)], segment
			})
		}
	case bits(27, 26) != unitStride:
		return false // the log has no vector registers
	case bits(24, 20) == wholeRegisters:
		in.add(int(count)*d.ask(readVectorBytes), mode, address)
	case bits(24, 20) == mask:
		in.addVarying(mode, func(s *state) (uint64, uint64) { return address(s), (s.vectorLength + 7) / 8 })
	default:
		in.addVarying(mode, func(s *state) (uint64, uint64) { return address(s), s.vectorLength * segment })
	}
	return true
}
