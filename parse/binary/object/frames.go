package object

// The unwinding table, .eh_frame, survives stripping. It is a series of records, each a length and
// then either 0, for a CIE, or the distance back to its CIE, for an FDE. An FDE starts with a
// function's address and size, encoded as its CIE says. The Linux Standard Base describes both.

import (
	"bytes"
	"encoding/binary"
)

// frames returns the functions in the unwinding table, which have no names.
func (f *elfFile) frames() (functions []Symbol) {
	section := f.elf.Section(".eh_frame")
	table := contents(section)
	encodings := map[uint64]byte{} // by the offset of a CIE
	for at := uint64(0); at+8 <= uint64(len(table)); {
		length, back := uint64(f.elf.ByteOrder.Uint32(table[at:])), uint64(f.elf.ByteOrder.Uint32(table[at+4:]))
		if length < 4 || at+4+length > uint64(len(table)) {
			break
		}
		r := frameRecord{table[at+8 : at+4+length], f.elf.ByteOrder, f.Bits / 8}
		if back == 0 {
			encodings[at] = r.addressEncoding()
		} else if encoding, ok := encodings[at+4-back]; ok {
			start, size := r.number(encoding), r.number(encoding)
			if encoding&0x70 == relativeToField {
				start += section.Addr + at + 8
			}
			if size > 0 && size <= f.restOfSection(start) {
				functions = append(functions, Symbol{Address: start, Size: size})
			}
		}
		at += 4 + length
	}
	return functions
}

// Encodings of numbers.
const (
	unsignedLEB, signedLEB = 0x01, 0x09
	signed                 = 0x08
	relativeToField        = 0x10
)

// frameRecord is what is left of a record. Past its end, every byte is 0.
type frameRecord struct {
	rest         []byte
	order        binary.ByteOrder
	addressBytes int
}

func (r *frameRecord) take(n int) (field [8]byte) {
	r.rest = r.rest[copy(field[:n], r.rest):]
	return field
}

// number reads a number. Only the length of a signed LEB128 matters here.
func (r *frameRecord) number(encoding byte) uint64 {
	size := [8]int{0: r.addressBytes, 2: 2, 3: 4, 4: 8}[encoding&7]
	if size == 0 {
		value, n := binary.Uvarint(r.rest)
		r.rest = r.rest[max(n, 0):]
		return value
	}
	field, unused := r.take(size), 64-8*size
	value := r.order.Uint64(field[:])
	if r.order == binary.LittleEndian {
		value <<= unused
	}
	if encoding&signed != 0 {
		return uint64(int64(value) >> unused)
	}
	return value >> unused
}

// addressEncoding reads a CIE as far as the R of its augmentation.
func (r *frameRecord) addressEncoding() byte {
	version := r.take(1)[0]
	augmentation, rest, _ := bytes.Cut(r.rest, []byte{0})
	r.rest = rest
	r.number(unsignedLEB) // the alignment of code
	r.number(signedLEB)   // and of data
	if version == 1 {     // the register that holds the return address
		r.take(1)
	} else {
		r.number(unsignedLEB)
	}
	for _, letter := range augmentation {
		switch letter {
		case 'z':
			r.number(unsignedLEB)
		case 'P':
			r.number(r.take(1)[0])
		case 'L':
			r.take(1)
		case 'R':
			return r.take(1)[0]
		}
	}
	return 0
}
