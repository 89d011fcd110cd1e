//go:build linux && amd64

package translate

// Most of a long run lies outside the windows, where all that matters is how many instructions ran and which
// lines they touched. To walk a log from record to record is slow, since each step waits for the last, and
// its branches are as hard to predict as the program's. So there the log is sifted word by word, heads and
// addresses alike, through a table of those seen lately. Only a record with an unseen word is read.
//
// A line that was loaded lately is therefore not seen to be written, and may start a window clean.

import (
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim/recording"
)

// sieve has words without their low bits, which are an offset in a line. In their place a head has its
// block's instructions, and an address has 0.
type sieve struct {
	entries [1 << 14]uint64
	age     int // in words
}

const (
	lowBits = recording.LineBytes - 1
	// sieveLife is the words after which a sieve is emptied, so that lines which stay in use count as recent.
	sieveLife = 1 << 19
	// LeastSifted is the fewest instructions that are worth sifting.
	LeastSifted = 1 << 14
)

func (s *sieve) entry(word uint64) *uint64 {
	return &s.entries[(word>>6^word>>20)%uint64(len(s.entries))]
}

// pass returns how many words at the start of a log have been seen, and their instructions.
//
//go:noinline
func (s *sieve) pass(log []uint64) (n int, instructions uint64) {
	for i, word := range log {
		difference := *s.entry(word) ^ word&^lowBits
		if difference > lowBits {
			return i, instructions
		}
		instructions += difference
	}
	return len(log), instructions
}

// Sift tells the tape that the first records of a log have passed, of about some instructions at most. It
// returns how many words they took, and leaves those changed. Their markers are ignored.
func (r *Reader) Sift(log []uint64, blocks []Block, most int64) (n int, err error) {
	s, end := &r.sieve, int(min(int64(len(log)), most/mostInstructions))
	if s.age += end; s.age > sieveLife {
		*s = sieve{}
	}
	kept, passed := 0, int64(0)
	for n < end && err == nil {
		seen, instructions := s.pass(log[n:end])
		// The record that it stopped in is kept, though its head may have been counted.
		stop := min(n+seen, end-1)
		start := stop
		for start > n && !head(log[start]).mayStart(len(blocks), stop-start) {
			start--
		}
		logged := head(log[start])
		if passed += int64(instructions); start < n+seen {
			passed -= int64(*s.entry(log[start]) & lowBits)
		}
		n = min(start+1+logged.words(), len(log))
		record := log[kept : kept+copy(log[kept:], log[start:n])]
		if _, _, err = r.Read(record, blocks, math.MaxUint64); err != nil {
			break
		}
		if b := &r.known[logged.number()]; !b.uneven {
			for _, address := range record[1:] {
				*s.entry(address) = address &^ lowBits
			}
			*s.entry(uint64(logged)) = uint64(logged)&^lowBits | uint64(b.instructions)
		}
		kept += len(record)
	}
	r.tape.Passed(log[:kept], passed)
	return n, err
}

// MayEnter reports whether some logs may have an Entered marker.
func MayEnter(logs []uint64) bool { return slices.Contains(logs, uint64(headOf(int32(Entered), 1))) }

// mayStart tells a head, whose record has at least some more words, from a wild address.
func (h head) mayStart(blocks, more int) bool {
	return h>>31 == math.MaxUint64>>31 && h.number() < blocks && h.words() >= more
}
