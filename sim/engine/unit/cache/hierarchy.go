package cache

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// Hierarchy is an instruction cache and a data cache, in front of a second level that they
// share. Any of them may be missing.
type Hierarchy struct {
	levels [3]level
}

const instructions, data, second = 0, 1, 2

// New returns empty caches.
func New(s *spec.Classroom) Hierarchy {
	return Hierarchy{[...]level{
		instructions: newLevel("instruction cache", &spec.DataCache{Cache: s.ICache}),
		data:         newLevel("data cache", &s.DCache),
		second:       newLevel("L2 cache", &s.L2),
	}}
}

// HasInstructions reports whether there is an instruction cache. Fetch may be called only if so.
func (h *Hierarchy) HasInstructions() bool { return h.levels[instructions].sets > 0 }

// HasData reports whether there is a data cache. Access may be called only if so.
func (h *Hierarchy) HasData() bool { return h.levels[data].sets > 0 }

// Fetch reads an instruction.
func (h *Hierarchy) Fetch(address uint64, now sim.Cycle) Delay {
	return h.levels[instructions].access(&h.levels[second], request{address: address, space: code, read: true}, now)
}

// Access loads or stores, or does both.
func (h *Hierarchy) Access(address uint64, load, store bool, now sim.Cycle) Delay {
	return h.levels[data].access(&h.levels[second], request{address: address, read: load, write: store}, now)
}

// existing yields the caches that the machine has.
func (h *Hierarchy) existing(yield func(*level) bool) {
	for i := range h.levels {
		if c := &h.levels[i]; c.exists() && !yield(c) {
			return
		}
	}
}

// Share makes h and any copy of it independent from now on. They share what neither writes.
func (h *Hierarchy) Share() {
	for c := range h.existing {
		c.share()
	}
}

// Footprint estimates the bytes that a copy does not share.
func (h *Hierarchy) Footprint() (bytes int) {
	for c := range h.existing {
		bytes += c.footprint()
	}
	return bytes
}

// Fingerprint adds to a hash all that decides later accesses, and how they are counted.
func (h *Hierarchy) Fingerprint(hash *compact.Hash, now sim.Cycle) {
	if h.HasData() {
		// Addresses move on with every iteration, and so the state never comes back.
		hash.Add(int64(now), 0, 0)
		return
	}
	for c := range h.existing {
		c.fingerprint(hash, now)
	}
}
