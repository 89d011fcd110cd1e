package assemble

import (
	"math"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Linked starts an Executable for machine code that another linker made. It has no Instructions:
// a Decoder gives them.
func Linked(file *syntax.File, wordBytes uint8) *Executable {
	return &Executable{File: file, Dialect: DialectOf("gnu", file.Syntax), DelaySlot: file.Syntax == syntax.MIPS, WordBytes: wordBytes, AddressMask: math.MaxUint64 >> (64 - 8*wordBytes)}
}

// Length is how many bytes of a word of machine code its instruction takes.
func (x *Executable) Length(word uint32) uint64 {
	if x.Dialect.Arch != mips.Arch && word&3 != 3 {
		return 2
	}
	return 4
}

// Disassemble returns the text of a word of machine code, with any target as an address.
func (x *Executable) Disassemble(address uint64, word uint32) (text string, ok bool) {
	decoded, ok := x.Encodings().Decode(word, address)
	return decoded.Text(), ok
}

// Decoder turns a program's machine code into instructions, by way of its text. It is not safe
// for concurrent use.
type Decoder struct {
	*Executable
	front front
	known map[uint32]*item // the words that mean the same at every address
}

func (x *Executable) Decoder() *Decoder {
	a := &assembler{Executable: x}
	d := &Decoder{Executable: x, known: map[uint32]*item{}}
	if x.Dialect.Arch == mips.Arch {
		d.front = newMIPSFront(a)
	} else {
		d.front = newRISCVFront(a)
	}
	return d
}

// Decode returns an instruction, less its slots and statement, and the address of its target if it
// is Direct. It reports false for a word that is no instruction that the assembler knows.
func (d *Decoder) Decode(address uint64, word uint32) (in Instruction, target uint64, ok bool) {
	it := d.known[word]
	if it == nil {
		if it = d.read(address, word); it == nil {
			return in, 0, false
		} else if it.label == nil {
			d.known[word] = it
		}
	}
	in = it.Instruction
	in.Address = address
	if in.Syntax.Mnemonic == "auipc" {
		in.Imm = d.Narrow(in.Imm + address)
	}
	if in.Delayed = it.transfers && d.DelaySlot; in.Delayed {
		in.Extra = d.Narrow(address + 8)
	} else if it.transfers {
		in.Extra = d.Narrow(address + d.Length(word))
	}
	if in.Direct = it.label != nil; in.Direct {
		value, _ := it.label.Constant()
		target = uint64(value) & d.AddressMask
	}
	return in, target, true
}

func (d *Decoder) read(address uint64, word uint32) *item {
	text, ok := d.Disassemble(address, word)
	if !ok {
		return nil
	}
	parsed, err := grammar.Instruction(d.File.Syntax, text)
	if err != nil {
		return nil
	}
	items, err := d.front.expand(parsed)
	if err != nil || len(items) != 1 {
		return nil
	}
	it := &items[0]
	for i, field := range []*uint64{&it.Imm, &it.Extra} {
		value, _ := it.numbers[i].Constant()
		*field += uint64(value)
	}
	if it.shift != 0 {
		it.Imm = uint64(int32(it.Imm << it.shift))
	}
	it.Imm = d.Narrow(it.Imm)
	return it
}
