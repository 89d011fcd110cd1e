// Package cache is the classroom machines' caches, which keep tags and no data.
//
// A miss takes its line at once, and the line is filled after the penalty: an access that
// finds it sooner is a hit, but waits for the rest. An access touches one line, that of its
// first byte. The levels are neither inclusive nor exclusive: each keeps what it was asked for.
package cache

import (
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/closeup"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// level is one cache's contents.
type level struct {
	spec  *spec.DataCache
	name  string
	sets  uint64
	lines pages[line] // set by set; a page holds whole sets
	ideal ideal

	random   uint32
	used     int    // lines
	last     uint64 // the line that was last used, or the first of its set
	previous uint64 // 1 more than the block that was, if that is in the cache

	accesses [outcomes]int64
	writes   int64 // to the next level
	journal  *journal
}

type line struct {
	block   uint64 // its address, in lines
	usedAt  sim.Cycle
	filling int32  // the cycles after usedAt for which it is still on its way
	age     uint16 // its rank in the set, from 1, which is the last to be replaced; 0 if it is empty
	dirty   bool
	outcome outcome // of its last use
}

func (l *line) wait(now sim.Cycle) sim.Cycle { return max(l.usedAt+sim.Cycle(l.filling)-now, 0) }

func newLevel(name string, s *spec.DataCache) level {
	const linesInPage = 32
	lines := s.Size / s.Line
	c := level{
		spec: s, name: name, sets: uint64(lines / s.Ways), random: 1,
		lines: pages[line]{size: max(1, min(lines, linesInPage)/s.Ways) * s.Ways}, ideal: newIdeal(lines),
	}
	if c.exists() {
		c.journal = &journal{}
	}
	return c
}

// exists reports whether the machine has this cache.
func (c *level) exists() bool { return c != nil && c.sets > 0 }

// Delay is how many cycles longer than a hit an access takes, and why.
type Delay struct {
	Miss   sim.Cycle // for its line, as if the next level had it
	Beyond sim.Cycle // because that missed too
	Write  sim.Cycle // for its own store, or the line that it replaces, to reach the next level
}

// Total is the sum of the parts.
func (d Delay) Total() sim.Cycle { return d.Miss + d.Beyond + d.Write }

// request is a read or a write of an address, or both.
type request struct {
	address     uint64
	space       uint64 // 0, or code
	read, write bool
}

// code marks the blocks that hold instructions. Some dialects start both code and data at address
// 0, and those must not meet in the second level.
const code = 1 << 63

// access serves a request. Next is the level below, if there is one.
func (c *level) access(next *level, r request, now sim.Cycle) (d Delay) {
	block, allocate := r.address/uint64(c.spec.Line)|r.space, r.read || c.spec.WriteAllocate
	set, kind := c.set(block&^code), conflict
	if block+1 != c.previous { // using the newest block again changes nothing
		if kind = c.ideal.access(block, allocate); allocate {
			c.previous = block + 1
		} else {
			c.previous = 0
		}
	}
	way := slices.IndexFunc(set, func(l line) bool { return l.block == block && l.age > 0 })
	var victim closeup.Line
	switch {
	case way >= 0:
		kind, d.Miss = hit, set[way].wait(now)
		if c.spec.Policy == "lru" {
			makeYoungest(set, way)
		}
	case allocate:
		way = c.victim(set)
		victim = c.describe(set[way])
		d = c.fill(next, set, way, block, now)
	}
	if c.accesses[kind]++; c.journal != nil {
		visit := closeup.Visit{Set: int32(uint32(c.last) / uint32(len(set))), Outcome: kind}
		c.journal.add(closeup.Access{Visit: visit, Cycle: int64(now), Address: r.address, Read: r.read, Write: r.write, Way: way, Victim: victim})
	}
	if way >= 0 {
		l := &set[way]
		c.last += uint64(way)
		l.usedAt, l.filling, l.outcome = now, int32(d.Total()), kind
		l.dirty = l.dirty || r.write && c.spec.Write == "back"
	}
	if r.write && (way < 0 || c.spec.Write == "through") {
		d.Write += c.writeOut(next, r.address, now)
	}
	return d
}

func (c *level) set(block uint64) []line {
	ways, size := uint64(c.spec.Ways), uint64(c.lines.size)
	c.last = block % c.sets * ways
	return c.lines.write(c.last / size)[c.last%size:][:ways]
}

// fill replaces a way by a block, after writing it back if it is dirty.
func (c *level) fill(next *level, set []line, way int, block uint64, now sim.Cycle) Delay {
	d, old := Delay{Miss: sim.Cycle(c.spec.Penalty)}, set[way]
	if old.age == 0 {
		c.used++
	} else if old.dirty {
		d.Write = c.writeOut(next, old.block*uint64(c.spec.Line), now)
	}
	if next.exists() {
		d.Beyond = next.access(nil, request{address: block &^ code * uint64(c.spec.Line), space: block & code, read: true}, now).Total()
	}
	makeYoungest(set, way)
	set[way].block, set[way].dirty = block, false
	return d
}

// writeOut sends a store or a line to the next level, and returns the cycles that this takes.
// With no penalty, a write buffer hides all of them.
func (c *level) writeOut(next *level, address uint64, now sim.Cycle) sim.Cycle {
	c.writes++
	cycles := sim.Cycle(c.spec.WritePenalty)
	if next.exists() {
		if beyond := next.access(nil, request{address: address, write: true}, now); cycles > 0 {
			cycles += beyond.Total()
		}
	}
	return cycles
}

// victim picks the way to replace: an empty one if there is any.
func (c *level) victim(set []line) int {
	if way := slices.IndexFunc(set, func(l line) bool { return l.age == 0 }); way >= 0 {
		return way
	}
	if c.spec.Policy != "random" {
		return slices.IndexFunc(set, func(l line) bool { return int(l.age) == len(set) })
	}
	// A generator of its own, so that a replay makes the same choices.
	c.random = c.random*1664525 + 1013904223
	return int(c.random>>16) % len(set)
}

func makeYoungest(set []line, way int) {
	was := set[way].age
	for i := range set {
		if age := set[i].age; age > 0 && (age < was || was == 0) {
			set[i].age++
		}
	}
	set[way].age = 1
}

func (c *level) share() {
	c.lines.share()
	c.ideal.places.share()
	c.ideal.ring.share()
}

func (c *level) footprint() int {
	return int(unsafe.Sizeof(journal{})) + c.lines.footprint() + c.ideal.places.footprint() + c.ideal.ring.footprint()
}

func (c *level) fingerprint(h *compact.Hash, now sim.Cycle) {
	h.Add(int64(c.random), 0, 0)
	for _, l := range c.lines.from(0) {
		if l.age > 0 {
			h.Add(int64(l.block), int64(l.wait(now)), int64(l.age))
		}
	}
	c.ideal.fingerprint(h)
}
