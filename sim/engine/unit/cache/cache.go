// Package cache is a set-associative cache that keeps tags and no data.
//
// A miss takes its line at once, and the line is filled after the penalty: an access that
// finds it sooner is a hit, but waits for the rest. An access touches one line, that of its
// first byte, and writing a line back is free.
package cache

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// Cache is one cache's contents.
type Cache struct {
	Hits, Misses int64

	spec   *spec.Cache
	lines  []line // set by set
	random uint32
}

type line struct {
	block    uint64 // its address, in lines
	filledAt sim.Cycle
	usedAt   sim.Cycle
	age      uint16 // its rank in the set: 0 is the last to be replaced
	valid    bool
	missed   bool // its last use did
}

func New(spec *spec.Cache) Cache {
	c := Cache{spec: spec, lines: make([]line, spec.Size/spec.Line), random: 1}
	for i := range c.lines {
		c.lines[i].age = uint16(spec.Ways - 1 - i%spec.Ways)
	}
	return c
}

// Exists reports whether the machine has this cache. Access may be called only if so.
func (c *Cache) Exists() bool { return len(c.lines) > 0 }

// Access returns how many cycles longer than a hit an access takes. A miss that does not
// allocate is a store on its way to memory, which nothing waits for.
func (c *Cache) Access(address uint64, allocate bool, now sim.Cycle) sim.Cycle {
	block := address / uint64(c.spec.Line)
	set := c.lines[int(block%c.sets())*c.spec.Ways:][:c.spec.Ways]
	for way := range set {
		if l := &set[way]; l.valid && l.block == block {
			c.Hits++
			l.usedAt, l.missed = now, false
			if c.spec.Policy == "lru" {
				makeYoungest(set, way)
			}
			return max(l.filledAt-now, 0)
		}
	}
	c.Misses++
	if !allocate {
		return 0
	}
	way, penalty := c.victim(set), sim.Cycle(c.spec.Penalty)
	makeYoungest(set, way)
	set[way] = line{block: block, filledAt: now + penalty, usedAt: now, valid: true, missed: true}
	return penalty
}

func (c *Cache) sets() uint64 { return uint64(len(c.lines) / c.spec.Ways) }

// victim picks the way to replace. Empty ways are always the oldest.
func (c *Cache) victim(set []line) int {
	oldest := slices.IndexFunc(set, func(l line) bool { return int(l.age) == len(set)-1 })
	if c.spec.Policy != "random" || !set[oldest].valid {
		return oldest
	}
	// A generator of its own, so that a replay makes the same choices.
	c.random = c.random*1664525 + 1013904223
	return int(c.random>>16) % len(set)
}

func makeYoungest(set []line, way int) {
	for i := range set {
		if set[i].age < set[way].age {
			set[i].age++
		}
	}
	set[way].age = 0
}

// CopyFrom makes c an independent copy of from, reusing c's storage.
func (c *Cache) CopyFrom(from *Cache) {
	lines := c.lines[:0]
	*c = *from
	c.lines = append(lines, from.lines...)
}

// Footprint estimates the bytes that a copy takes.
func (c *Cache) Footprint() int { return 32 * len(c.lines) }

// Fingerprint adds to a hash all that decides later accesses.
func (c *Cache) Fingerprint(h *compact.Hash, now sim.Cycle) {
	h.Add(int64(c.random), 0, 0)
	for _, l := range c.lines {
		if l.valid {
			h.Add(int64(l.block), int64(max(l.filledAt-now, 0)), int64(l.age))
		}
	}
}

// Table shows the lines in use at the end of a cycle.
func (c *Cache) Table(name string, cycle sim.Cycle) sim.Table {
	table := sim.Table{
		Title: name, Detail: fmt.Sprintf("hits %d, misses %d", c.Hits, c.Misses),
		Columns:  []string{"Set", "Way", "Tag", "Addresses", "Last use"},
		Capacity: len(c.lines),
	}
	for i, l := range c.lines {
		if !l.valid {
			continue
		}
		first, use := l.block*uint64(c.spec.Line), "hit"
		if l.missed {
			use = "miss"
		}
		table.Rows = append(table.Rows, sim.Row{Seq: sim.Nobody, Changed: l.usedAt == cycle, Cells: []string{
			strconv.Itoa(i / c.spec.Ways), strconv.Itoa(i % c.spec.Ways), fmt.Sprintf("%#x", l.block/c.sets()),
			fmt.Sprintf("%#x-%#x", first, first+uint64(c.spec.Line)-1), fmt.Sprintf("%s in cycle %d", use, l.usedAt),
		}})
	}
	table.Used = len(table.Rows)
	return table
}
