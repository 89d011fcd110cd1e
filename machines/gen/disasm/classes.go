package main

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// address is where every word is taken to lie. It starts a page.
const address = 0x10_0000_0000

// class is the words that LLVM prints alike, but for their operands.
type class struct {
	number  int
	length  int
	members []sample // each that widened the hull, or that a table got wrong
	hull    cube     // the least that holds them

	size  float64  // about how many words it has
	foils []uint64 // words of other classes, which its rules have wrongly taken
	rules []draft  // nil until it has been fitted again
}

// before reports whether a class's rules are tried before another's.
func (c *class) before(other *class) bool {
	return c.size < other.size || c.size == other.size && c.number < other.number
}

// sample is a word, and what LLVM makes of it.
type sample struct {
	word  uint64
	class *class // nil if it is no instruction
	text  string
}

func inOperand(c byte) bool {
	switch c {
	case ' ', ',', '(', ')', '[', ']', '{', '}', ':', '!', '*', '/':
		return false
	}
	return true
}

func operandsIn(text string) []string {
	operands := make([]string, 0, 8)
	for from, to := range operandsOf(text) {
		operands = append(operands, text[from:to])
	}
	return operands
}

func aroundOperands(text string) (around []string) {
	last := 0
	for from, to := range operandsOf(text) {
		around, last = append(around, text[last:from]), to
	}
	return append(around, text[last:])
}

// operandsOf finds the registers, numbers and keywords in a text. The mnemonic is none, and nor are x86's holes.
func operandsOf(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from, to := 0, 0; from < len(text); from = to + 1 {
			for to = from; to < len(text) && inOperand(text[to]); {
				to++
			}
			if from > 0 && from < to && text[from] != '@' && !strings.HasPrefix(text[from:], "$@") && !yield(from, to) {
				return
			}
		}
	}
}

// ask returns what LLVM makes of some words, and notes what that shows of their classes.
func (l *learner) ask(words []uint64) []sample {
	samples := make([]sample, len(words))
	codes, asked := make([]code, 0, len(words)), make([]*sample, 0, len(words))
	for i, word := range words {
		samples[i].word = word
		if c, ok := l.encode(word); ok {
			codes, asked = append(codes, c), append(asked, &samples[i])
		}
	}
	var key []byte
	for i, r := range l.probe.read(address, codes) {
		if r.length == 0 || !l.adjust(codes[i], &r) {
			continue
		}
		s, last := asked[i], 0
		key = append(binary.LittleEndian.AppendUint64(append(key[:0], byte(r.length)), s.word&l.apart), r.opcode...)
		for from, to := range operandsOf(r.text) {
			key, last = append(append(key, 0), r.text[last:from]...), to
		}
		key = append(append(key, 0), r.text[last:]...)
		if s.text, s.class = r.text, l.byKey[string(key)]; s.class == nil {
			s.class = &class{number: len(l.classes), length: r.length, hull: cube{value: s.word}}
			l.byKey[string(key)], l.classes = s.class, append(l.classes, s.class)
		}
		if c := s.class; c.members == nil || s.word&^c.hull.free != c.hull.value {
			c.add(*s)
		}
	}
	return samples
}

func (c *class) add(s sample) {
	c.members, c.hull, c.rules = append(c.members, s), c.hull.with(s.word), nil
}

func (c cube) with(word uint64) cube {
	free := c.free | (c.value ^ word)
	return cube{word &^ free, free}
}

// eachBit lists the bits that are set, each as a mask.
func eachBit(mask uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for ; mask != 0 && yield(mask&-mask); mask &= mask - 1 {
		}
	}
}

// neighbours lists the words that differ from one in one of some bits.
func neighbours(word, mask uint64) (words []uint64) {
	for bit := range eachBit(mask) {
		words = append(words, word^bit)
	}
	return words
}

// explore looks around each class that is new, for its hull, its size and more classes.
func (l *learner) explore() {
	const tries = 32
	for ; l.explored < len(l.classes); l.explored++ {
		c := l.classes[l.explored]
		word := c.members[0].word
		l.ask(neighbours(word, l.bits))
		// Two bits may have to change together, as in mov v0.16b, v1.16b, which is orr with v1 twice.
		var words []uint64
		fixed := l.bits &^ c.hull.free &^ l.apart
		for bit := range eachBit(fixed) {
			words = append(words, neighbours(word^bit, fixed&(bit-1))...)
		}
		l.ask(words)
		for _, s := range c.only(l.ask(l.within(c.hull, 4))) {
			l.ask(neighbours(s.word, l.bits&^c.hull.free))
		}
		share := (float64(len(c.only(l.ask(l.within(c.hull, tries))))) + 0.5) / tries
		c.size = share * float64(uint64(1)<<bits.OnesCount64(c.hull.free))
	}
}

// within returns random words of a cube.
func (l *learner) within(c cube, count int) []uint64 {
	words := make([]uint64, count)
	for i := range words {
		words[i] = c.value | l.random.Uint64()&c.free
	}
	return words
}

// only returns the samples that are of a class.
func (c *class) only(samples []sample) (members []sample) {
	for _, s := range samples {
		if s.class == c {
			members = append(members, s)
		}
	}
	return members
}
