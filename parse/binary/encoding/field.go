package encoding

import (
	"slices"
	"strconv"
	"strings"
)

// field says where a word keeps an operand.
type field struct {
	// bits lists runs of the value's bits, and the bit of the word at which each starts: in
	// "12@31 10:5@25", bit 12 of the value is bit 31 of the word, and bits 10 to 5 are 30 to 25.
	bits   string
	kind   kind
	signed bool
	bias   int64    // the operand, less what is stored
	except []int64  // operands that mean another instruction, or none
	names  []string // by operand; one with an empty name is reserved

	runs   []run
	width  int
	isBase bool // it is written in brackets, after an offset
}

type kind uint8

const (
	number   kind = iota
	pattern       // a number that reads best in hexadecimal
	relative      // a target, stored as its distance from the instruction
	regional      // a target, stored as its place in the 256 MiB that hold the next instruction
	extent        // a bit field's size, stored with the operand before it added
	upper         // 20 bits, stored as a signed number of fewer
)

const regionMask = 1<<28 - 1

type run struct{ from, count, at int }

func (f field) parse() *field {
	for text := range strings.FieldsSeq(f.bits) {
		span, place, _ := strings.Cut(text, "@")
		first, last, _ := strings.Cut(span, ":")
		high, _ := strconv.Atoi(first)
		low, err := strconv.Atoi(last)
		if err != nil {
			low = high
		}
		at, _ := strconv.Atoi(place)
		f.runs, f.width = append(f.runs, run{low, high - low + 1, at}), max(f.width, high+1)
	}
	return &f
}

func (f *field) insert(stored int64) (word uint32) {
	for _, r := range f.runs {
		word |= uint32(stored>>r.from) & (1<<r.count - 1) << r.at
	}
	return word
}

// origin is the operand that a field of zeros stands for.
func (f *field) origin(previous int64, address uint64) int64 {
	switch f.kind {
	case relative:
		return f.bias + int64(address)
	case regional:
		return int64(address+4) &^ regionMask
	case extent:
		return f.bias - previous
	}
	return f.bias
}

func (f *field) encode(operand, previous int64, address uint64) uint32 {
	return f.insert(operand - f.origin(previous, address))
}

func (f *field) decode(word uint32, previous int64, address uint64) (operand int64, ok bool) {
	for _, r := range f.runs {
		operand |= int64(word>>r.at&(1<<r.count-1)) << r.from
	}
	if f.signed {
		operand = operand << (64 - f.width) >> (64 - f.width)
	}
	if operand += f.origin(previous, address); f.kind == upper {
		operand &= 1<<20 - 1
	}
	return operand, !slices.Contains(f.except, operand) && (f.names == nil || f.names[operand] != "") && (f.kind != extent || operand > 0)
}

func (f *field) spell(operand int64) string {
	switch {
	case f.names != nil:
		return f.names[operand]
	case f.kind != number && f.kind != extent:
		return "0x" + strconv.FormatUint(uint64(operand), 16)
	}
	return strconv.FormatInt(operand, 10)
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}
