package cache

import (
	"math/bits"

	"github.com/pipescope/pipescope/sim/closeup"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

type outcome = closeup.Outcome

const hit, compulsory, capacity, conflict, outcomes = closeup.Hit, closeup.Compulsory, closeup.Capacity, closeup.Conflict, closeup.Outcomes

// ideal is the two caches that tell the kinds apart, fed the same accesses as the real one.
type ideal struct {
	// places has, for each block, never if the infinite cache lacks it, evicted if the fully
	// associative one does, and else its place in the ring.
	places pages[int32]
	// ring links the fully associative cache's blocks in order of use. Place 0 is both its ends.
	ring       pages[link]
	used, room int32
	seen       int64 // blocks in the infinite cache
}

const never, evicted = 0, -1

type link struct {
	block        uint64
	older, newer int32
}

func newIdeal(lines int) ideal {
	return ideal{places: pages[int32]{size: 128}, ring: pages[link]{size: 32}, room: int32(lines)}
}

// access returns the kind of miss that an access to a block is, if the real cache misses.
func (m *ideal) access(block uint64, allocate bool) outcome {
	place, kind := *m.place(block), conflict
	switch place {
	case never:
		kind = compulsory
	case evicted:
		kind = capacity
	}
	switch {
	case kind == conflict:
		m.unlink(place)
	case !allocate:
		return kind
	case m.used < m.room:
		m.used++
		place = m.used
	default:
		place = m.link(0).newer
		*m.place(m.link(place).block) = evicted
		m.unlink(place)
	}
	if kind == compulsory {
		m.seen++
	}
	newest := m.link(0).older
	*m.link(place) = link{block: block, older: newest}
	m.link(newest).newer, m.link(0).older, *m.place(block) = place, place, place
	return kind
}

// place moves the mark of code to the lowest bit, which keeps the tree low.
func (m *ideal) place(block uint64) *int32 { return m.places.at(bits.RotateLeft64(block, 1)) }

func (m *ideal) link(place int32) *link { return m.ring.at(uint64(place)) }

func (m *ideal) unlink(place int32) {
	l := *m.link(place)
	m.link(l.older).newer, m.link(l.newer).older = l.newer, l.older
}

func (m *ideal) fingerprint(h *compact.Hash) {
	h.Add(m.seen, 0, 0)
	var place int32
	for range m.used {
		place = m.ring.get(uint64(place)).older
		h.Add(int64(m.ring.get(uint64(place)).block), 0, 0)
	}
}
