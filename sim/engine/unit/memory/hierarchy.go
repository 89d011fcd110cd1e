// Package memory is a real core's caches, TLBs and prefetchers, in two halves. A Hierarchy holds
// the tags, and says in program order which lines and pages each access sets moving. A Transit holds
// no tags, and says when they arrive, given the misses in flight and each level's bandwidth.
//
// A miss fills every level that it passes, and no level gives up a line for another's sake. The first
// caches are indexed by a line's address. The others use a physical one, which is not recorded, so
// pages are taken to lie as well as they could: an array that fits in a cache stays there.
package memory

import (
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

const (
	lineBits, pageBits, hugeBits = 6, 12, 21
	linesInPage                  = 1 << (pageBits - lineBits)
)

// Hierarchy is the contents of the caches and TLBs.
type Hierarchy struct {
	// Fills gathers what accesses set moving, until the caller empties it.
	Fills []sim.Fill

	spec       *spec.Hierarchy
	code, data Tags
	outer      []outer
	pages      pages
	prefetcher prefetcher

	// The last line and page used are the newest of their sets, so using them again changes nothing.
	lastLine, lastPage, lastCodePage uint64
	lastWritten                      bool
}

type outer struct {
	Tags
	level  sim.Level
	hashed bool
}

// index picks a line's set. Each run of as many lines as there are sets is turned round by its own
// amount: by whole pages, as the system's choice of them would, or by lines if the cache hashes.
func (h *Hierarchy) index(o *outer, line uint64) uint64 {
	turn := Scatter(Scatter(line/o.sets) ^ line/o.sets)
	if !o.hashed {
		turn <<= h.pages.bits(line)
	}
	return line + turn
}

// NewHierarchy returns empty caches.
func NewHierarchy(s *spec.Hierarchy) *Hierarchy {
	tags := func(shape spec.Shape) Tags { return NewTags(shape.Size/spec.LineBytes, shape.Ways) }
	h := &Hierarchy{spec: s, code: tags(s.L1I), data: tags(s.L1D.Shape), pages: newPages(&s.TLB)}
	h.outer = slices.DeleteFunc([]outer{{tags(s.L2.Shape), sim.L2, s.L2.Hashed}, {tags(s.L3.Shape), sim.L3, s.L3.Hashed}}, func(o outer) bool { return !o.Exists() })
	return h
}

func (h *Hierarchy) add(kind sim.FillKind, line uint64, from sim.Level) {
	h.Fills = append(h.Fills, sim.Fill{Address: line << lineBits, Lines: 1, Kind: kind, From: from})
}

// Access is a load or a store by the instruction at pc.
func (h *Hierarchy) Access(pc, address, size uint64, store bool) {
	if size == 0 || !h.data.Exists() {
		return
	}
	first, lines := address>>lineBits, (address%spec.LineBytes+size-1)>>lineBits+1
	if lines > longestAccess {
		h.copy(first, lines, store)
		return
	}
	for line := first; line < first+lines; line++ {
		h.demand(line, store)
	}
	h.followStride(pc, address)
}

func (h *Hierarchy) demand(line uint64, store bool) {
	if line == h.lastLine && (h.lastWritten || !store) {
		return
	}
	h.lastLine, h.lastWritten = line, store
	h.translate(line)
	hit, dirty := h.data.Use(line, line, store)
	if !hit {
		kind := sim.ForLoad
		if store {
			kind = sim.ForStore
		}
		h.bring(kind, line, store)
	} else if store && !dirty && len(h.outer) > 0 {
		// The last cache learns at once of a line that will come back to it dirty.
		last := &h.outer[len(h.outer)-1]
		last.Use(h.index(last, line), line, true)
	}
}

// bring gets a line that the first data cache has missed.
func (h *Hierarchy) bring(kind sim.FillKind, line uint64, dirty bool) {
	from := h.beyond(line, dirty)
	h.add(kind, line, from)
	h.followStream(line, from)
}

// beyond finds a line outside the first caches, and leaves it in each level up to there.
func (h *Hierarchy) beyond(line uint64, dirty bool) sim.Level {
	from := sim.DRAM
	for i := range h.outer {
		cache, last := &h.outer[i], i == len(h.outer)-1
		if from != sim.DRAM && !(last && dirty) {
			continue
		}
		if hit, wasDirty := cache.Use(h.index(cache, line), line, dirty && last); hit {
			from = min(from, cache.level)
		} else if wasDirty {
			h.add(sim.WriteBack, line, sim.DRAM)
		}
	}
	return from
}

// Prefetch is an instruction that asks for a line and does not wait for it.
func (h *Hierarchy) Prefetch(address uint64) {
	if line := address >> lineBits; h.data.Exists() {
		h.translate(line)
		h.aheadL1(line)
	}
}

func (h *Hierarchy) aheadL1(line uint64) {
	if !h.data.Has(line, line) {
		h.data.Use(line, line, false)
		h.lastLine = 0
		h.bring(sim.AheadL1, line, false)
	}
}

// longestAccess is the most lines that are listed one by one. A longer one is a string instruction's.
const longestAccess = 4

// copy lists only how many of a long access's lines come from each level. What would pass through all
// the caches and out again is not followed.
func (h *Hierarchy) copy(first, lines uint64, store bool) {
	var counts [sim.Levels]uint64
	kept, from := uint64(2*max(h.spec.L1D.Size, h.spec.L2.Size, h.spec.L3.Size)/spec.LineBytes), len(h.Fills)
	if lines > kept {
		counts[sim.DRAM], first, lines = lines-kept, first+lines-kept, kept
	}
	for line := first; line < first+lines; line++ {
		level := sim.L1
		if hit, _ := h.data.Use(line, line, store); !hit {
			level = h.beyond(line, store)
		}
		counts[level]++
		h.translate(line)
		h.Fills = h.Fills[:from]
	}
	h.lastLine = 0
	for level, count := range counts {
		if count > 0 {
			// The instruction waits for its stores as it does for its loads.
			h.Fills = append(h.Fills, sim.Fill{Address: first << lineBits, Lines: uint32(min(count, 1<<30)), Kind: sim.ForLoad, From: sim.Level(level)})
		}
	}
}

// Fetch reads a line of code. It returns the level that had it, or NoLevel for the first, and
// whether its page needed a walk.
func (h *Hierarchy) Fetch(address uint64) (from sim.Level, walked bool) {
	line := address >> lineBits
	if !h.code.Exists() {
		return sim.NoLevel, false
	}
	if page := line / linesInPage; page != h.lastCodePage && h.pages.code.Exists() {
		h.lastCodePage, walked = page, h.pages.find(&h.pages.code, line) == inTables
	}
	if hit, _ := h.code.Use(line, line, false); !hit {
		from = h.beyond(line, false)
	}
	return from, walked
}

// Touch leaves a line in the caches as a use long ago would have.
func (h *Hierarchy) Touch(address uint64, written, executed bool) {
	line := address >> lineBits
	if executed {
		h.Fetch(address)
	} else if h.data.Exists() {
		h.translate(line)
		h.data.Use(line, line, written)
	}
	// A line that stayed in use was also kept fresh in the outer levels, by missing now and then.
	for i := range h.outer {
		h.outer[i].Use(h.index(&h.outer[i], line), line, written && i == len(h.outer)-1)
	}
	h.lastLine, h.Fills = 0, h.Fills[:0]
}
