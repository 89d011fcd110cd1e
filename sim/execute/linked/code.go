package linked

import (
	"iter"
	"strconv"
	"strings"
)

// Instructions yields the address and bytes of each instruction in the text, taking all of it for code.
func (p *Program) Instructions() iter.Seq2[uint64, string] {
	return func(yield func(uint64, string) bool) {
		for _, section := range p.code {
			for at, rest := section.Address, section.Bytes; len(rest) >= int(p.Length(0)); {
				length := p.Length(uint32(rest[0]))
				if at < p.EntryAddress && p.EntryAddress < at+length {
					length = p.EntryAddress - at // what comes before the entry point is data
				}
				if length = min(length, uint64(len(rest))); !yield(at, rest[:length]) {
					return
				}
				at, rest = at+length, rest[length:]
			}
		}
	}
}

// Word returns an instruction's bytes as a number.
func (p *Program) Word(bytes string) (word uint32) {
	for i := range len(bytes) {
		if p.BigEndian {
			word = word<<8 | uint32(bytes[i])
		} else {
			word |= uint32(bytes[i]) << (8 * i)
		}
	}
	return word
}

// Target returns where a direct branch or jump goes, from its disassembly.
func Target(text string) (address uint64, ok bool) {
	digits, ok := strings.CutPrefix(text[strings.LastIndexByte(text, ' ')+1:], "0x")
	address, err := strconv.ParseUint(digits, 16, 64)
	return address, ok && err == nil && (text[0] == 'b' || text[0] == 'j')
}
