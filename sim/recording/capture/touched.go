package capture

import (
	"math"
	"math/bits"

	"github.com/pipescope/pipescope/sim/recording"
)

// lines remembers when each line of memory was last used, in a fixed space. It is a set-associative
// cache of 256 MiB, twice what a window may list. Neighbouring lines lie in neighbouring sets, so
// a small program makes little of the table resident.
type lines struct {
	sets  [sets][ways]entry // the most recently used first
	used  [sets / group / 64]uint64
	clock uint32

	// Touches wait to be made together, so that the table's own cache misses overlap.
	waiting [64]recording.Touch
	count   int
	fetched entry // keeps the compiler from dropping the loads that fetch their sets
}

const (
	setBits    = 20
	sets, ways = 1 << setBits, 4
	group      = 128 // sets that share a bit of lines.used: a page of them
	flags      = recording.Written | recording.Executed
)

// entry is 32 bits of time, 30 of tag and 2 of flags; or 0.
type entry uint64

// scatter keeps lines whose addresses differ by a large power of two out of each other's sets.
func scatter(tag uint32) uint32 { return tag * 0x9e3779b1 >> (32 - setBits) }

func placeOf(t recording.Touch) (index, tag uint32) {
	line := t.Address() / recording.LineBytes
	tag = uint32(line>>setBits) << 2
	return (uint32(line) + scatter(tag)) % sets, tag
}

func (l *lines) touch(address uint64, how recording.Touch) {
	l.waiting[l.count] = recording.Touch(address&^(recording.LineBytes-1)) | how
	if l.count++; l.count == len(l.waiting) {
		l.flush()
	}
}

func (l *lines) flush() {
	if l.clock > math.MaxUint32-uint32(len(l.waiting)) {
		l.halveTimes()
	}
	var fetched entry
	for _, t := range l.waiting[:l.count] {
		// To read a page of the table before it is written would make it fault twice.
		if index, _ := placeOf(t); l.used[index/group/64]>>(index/group%64)&1 != 0 {
			fetched |= l.sets[index][0]
		} else {
			l.sets[index][0] = 0
		}
	}
	for _, t := range l.waiting[:l.count] {
		index, tag := placeOf(t)
		old := l.sets[index][0]
		if uint32(old)&^uint32(flags) != tag || old == 0 {
			old = l.moveToFront(index, tag)
		}
		l.clock++
		l.sets[index][0] = entry(l.clock)<<32 | entry(uint32(old)) | entry(t&flags)
	}
	l.count, l.fetched = 0, fetched
}

// moveToFront frees the first way of a set, and returns the line's entry or a new one.
func (l *lines) moveToFront(index, tag uint32) entry {
	l.used[index/group/64] |= 1 << (index / group % 64)
	set := &l.sets[index]
	moved := set[0]
	for way := 1; way < ways && moved != 0; way++ {
		if moved, set[way] = set[way], moved; uint32(moved)&^uint32(flags) == tag {
			return moved
		}
	}
	return entry(tag)
}

// touchRange touches the lines of some bytes or, of too many, the last.
func (l *lines) touchRange(address, size uint64, how recording.Touch) {
	if size == 0 {
		return
	}
	const most = recording.MaxLines * recording.LineBytes
	if size > most {
		address, size = address+size-most, most
	}
	for n := (address%recording.LineBytes+size-1)/recording.LineBytes + 1; n > 0; n-- {
		l.touch(address, how)
		address += recording.LineBytes
	}
}

func (l *lines) halveTimes() {
	l.clock = l.clock/2 + 1
	l.eachEntry(func(_ uint32, e *entry) { *e = (*e>>33+1)<<32 | entry(uint32(*e)) })
}

func (l *lines) eachEntry(visit func(place uint32, e *entry)) {
	for i, used := range &l.used {
		for ; used != 0; used &= used - 1 {
			first := uint32(64*i+bits.TrailingZeros64(used)) * group
			for index := first; index < first+group; index++ {
				for way, set := uint32(0), &l.sets[index]; way < ways && set[way] != 0; way++ {
					visit(index*ways+way, &set[way])
				}
			}
		}
	}
}

// take empties the table, and returns its newest lines, the oldest of them first.
func (l *lines) take(most int) []recording.Touch {
	l.flush()
	count := 0
	l.eachEntry(func(uint32, *entry) { count++ })
	order := make([]uint64, 0, count)
	l.eachEntry(func(place uint32, e *entry) { order = append(order, uint64(*e>>32)<<32|uint64(place)) })
	order = sortByTime(order)
	touched := make([]recording.Touch, min(most, count))
	for i, key := range order[count-len(touched):] {
		index := uint32(key) / ways
		e := uint32(l.sets[index][key%ways])
		tag := e &^ uint32(flags)
		line := uint64(tag>>2)<<setBits | uint64((index-scatter(tag))%sets)
		touched[i] = recording.Touch(line*recording.LineBytes) | recording.Touch(e)&flags
	}
	l.eachEntry(func(_ uint32, e *entry) { *e = 0 })
	l.used, l.clock = [len(l.used)]uint64{}, 0
	return touched
}

// sortByTime is a radix sort on the upper half of each key. On millions of keys it takes a tenth of
// the time of slices.Sort.
func sortByTime(keys []uint64) []uint64 {
	const digitBits = 11
	sorted := make([]uint64, len(keys))
	for shift := 32; shift < 64; shift += digitBits {
		var next [1 << digitBits]int32
		for _, key := range keys {
			next[key>>shift%(1<<digitBits)]++
		}
		var sum int32
		for digit, count := range &next {
			next[digit], sum = sum, sum+count
		}
		for _, key := range keys {
			at := &next[key>>shift%(1<<digitBits)]
			sorted[*at] = key
			*at++
		}
		keys, sorted = sorted, keys
	}
	return keys
}
