package memory

import (
	"math/bits"
	"sort"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// Span is the addresses From <= a < To.
type Span struct{ From, To uint64 }

// pages is the TLBs, and the cache of upper page tables that shortens a walk.
type pages struct {
	code, data, second, directories Tags
	huge                            []Span // in order
	small                           uint   // the bits of a line's number within any other page
}

func newPages(s *spec.TLB) pages {
	const ways, directories = 8, 64
	return pages{
		small: uint(bits.TrailingZeros(uint(max(s.Page, spec.SmallestPage)))) - lineBits,
		code:  NewTags(s.Code, ways), data: NewTags(s.Data, ways), second: NewTags(s.Second, ways), directories: NewTags(directories, ways),
	}
}

// SetHuge says which memory lies in huge pages from now on.
func (h *Hierarchy) SetHuge(spans []Span) {
	if !h.spec.TLB.Nested {
		sort.Slice(spans, func(i, j int) bool { return spans[i].From < spans[j].From })
		h.pages.huge = spans
	}
}

// bits is the size of the page that holds a line.
func (p *pages) bits(line uint64) uint {
	if len(p.huge) > 0 {
		address := line << lineBits
		if i := sort.Search(len(p.huge), func(i int) bool { return p.huge[i].To > address }); i < len(p.huge) && p.huge[i].From <= address {
			return hugeBits - lineBits
		}
	}
	return p.small
}

// number returns a line's page, and a key that tells it from those of other sizes.
func (p *pages) number(line uint64) (page, key uint64) {
	bits := p.bits(line)
	return line >> bits, line>>bits | uint64(bits)<<56
}

type found uint8

const (
	inFirst found = iota
	inSecond
	inTables
)

func (p *pages) find(first *Tags, line uint64) found {
	page, key := p.number(line)
	if first.Recall(key) {
		return inFirst
	}
	if p.second.Exists() {
		if hit, _ := p.second.Use(page, key, false); hit {
			return inSecond
		}
	}
	return inTables
}

// prefetch walks for a page that a stream has reached. That takes no time here: it is part of memory's
// cycles for each line.
func (p *pages) prefetch(line uint64) {
	if p.second.Exists() {
		page, key := p.number(line)
		p.second.Use(page, key, false)
	}
}

// translate finds the page of a line of data.
func (h *Hierarchy) translate(line uint64) {
	page := line / linesInPage
	if page == h.lastPage || !h.pages.data.Exists() {
		return
	}
	h.lastPage = page
	switch h.pages.find(&h.pages.data, line) {
	case inSecond:
		h.add(sim.Translated, line, sim.NoLevel)
	case inTables:
		h.walk(line)
	}
}

// walk reads a page's entry through the caches, after its directory's if that is not at hand.
func (h *Hierarchy) walk(line uint64) {
	// Tables lie apart from the program's memory and from each other, eight entries to a line.
	read := func(table, entry uint64) { h.add(sim.Walked, line, h.beyond(table<<52|entry>>3, false)) }
	page := line >> h.pages.bits(line)
	if !h.pages.directories.Recall(page >> 9) {
		read(1, page>>9)
	}
	read(2, page)
	if h.spec.TLB.Nested {
		read(3, page)
	}
}

// UsualWalk is the walk for a line that is picked at random from more than the caches hold. The
// page tables are 512 times as small as the data, so the last cache has them.
func UsualWalk(s *spec.Hierarchy, address uint64) []sim.Fill {
	if s.TLB.Data == 0 {
		return nil
	}
	step := sim.Fill{Address: address, Lines: 1, Kind: sim.Walked, From: sim.L3}
	for !HasLevel(s, step.From) {
		step.From--
	}
	if s.TLB.Nested {
		return []sim.Fill{step, step}
	}
	return []sim.Fill{step}
}
