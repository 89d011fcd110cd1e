package main

import (
	"encoding/binary"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/parse/binary/disasm/rule"
)

// instructionSet is all that the generator must be told about one.
type instructionSet struct {
	triple, features string

	bits  uint64 // of a word
	key   uint64 // see rule.Table
	apart uint64 // words that differ in these are of different classes
	// seeds are tried whole, to find the classes that lie far from any other.
	seeds []cube
	// encode returns a word's code, if it has one.
	encode func(word uint64) (code, bool)
	// adjust turns LLVM's reading of a word into what a rule is to give, or reports that none is to.
	adjust func(c code, r *reading) bool
}

// cube is the words that have some value outside a set of free bits.
type cube struct{ value, free uint64 }

func (c cube) word(n uint64) uint64 { return c.value | rule.Scatter(n, c.free) }

// instructionSets are named as their files are.
var instructionSets = map[string]*instructionSet{
	"x86-64": &x86,
	"aarch64": {
		triple: "aarch64-linux-gnu", features: "+all", bits: 1<<32 - 1, key: 0xffe00000, encode: encodeWord, adjust: isPrinted,
		seeds: []cube{
			{0, 0xfffffc00},
			{0xd4000000, 0x033fffe0}, {0xd400001f, 0x033fffe0}, // the system instructions, which have many aliases
			{0x3a00080d, 0}, // setf8
		},
	},
	"riscv": {
		triple: "riscv64-linux-gnu", features: llvm.RISCVExtensions + ",+zcb,+zcmop",
		bits: 1<<32 - 1, key: 0x707f, encode: encodeWord, adjust: isPrinted,
		seeds: []cube{{0, 0xffff}, {3, 0xfff0707c}},
	},
}

func encodeWord(word uint64) (c code, ok bool) {
	binary.LittleEndian.PutUint64(c[:], word)
	return c, true
}

// isPrinted refuses the likes of <invalid>.
func isPrinted(_ code, r *reading) bool { return !strings.Contains(r.text, "<") }
