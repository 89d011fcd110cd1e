package process

import (
	"maps"
	"slices"

	"github.com/pipescope/pipescope/sim/assemble"
)

// A memory is a two-level table of pages, shared between clones until one of them writes. A
// directory belongs to the memory whose owner it names, and says which of its pages are
// that memory's alone; anything else is copied before it is written. Two small caches of
// recent pages, one for reading and one for writing, keep the table off the hot path.
const (
	pageBytes      = assemble.PageBytes
	directoryPages = 256
	cachedPages    = 32
)

// page holds doublewords as a program would load them, in either byte order.
type page [pageBytes / 8]uint64

// zeros stands for every page that has not been written.
var zeros page

type directory struct {
	owner *owner
	pages [directoryPages]*page
	owned [directoryPages]bool
}

// owner is an identity, and counts the pages copied under it.
type owner struct{ pages int }

type cachedPage struct {
	number uint64
	page   *page
}

type Memory struct {
	directories        map[uint64]*directory
	owner              *owner // nil until the first write after a clone
	pages              int    // that have been written
	unshared           int    // pages copied between the clone that made this one and the last
	readable, writable [cachedPages]cachedPage
	flip               uint64 // 7 if it is big-endian, and else 0
}

// Shift is how far up its doubleword an aligned value lies, in bits.
func (m *Memory) Shift(address uint64, size uint8) uint64 {
	return (address ^ m.flip&-uint64(size)) % 8 * 8
}

// significance is which byte of a value, from the least, lies at an offset in it.
func (m *Memory) significance(offset, size uint64) uint64 {
	if m.flip != 0 {
		return size - 1 - offset
	}
	return offset
}

// Clone changes m only if it has been written since it was last cloned, so a checkpoint may be
// cloned by several goroutines at once.
func (m *Memory) Clone() Memory {
	clone := Memory{directories: maps.Clone(m.directories), pages: m.pages, flip: m.flip}
	if m.owner != nil {
		clone.unshared = m.owner.pages
		m.owner, m.writable = nil, [cachedPages]cachedPage{}
	}
	return clone
}

// find returns a page, or nil if it has never been written.
func (m *Memory) find(number uint64) *page {
	if d := m.directories[number/directoryPages]; d != nil {
		return d.pages[number%directoryPages]
	}
	return nil
}

// Peek returns the aligned doubleword that holds an address.
func (m *Memory) Peek(address uint64) uint64 {
	if p := m.find(address / pageBytes); p != nil {
		return *p.word(address)
	}
	return 0
}

// own returns a page that may be written.
func (m *Memory) own(number uint64) *page {
	if m.owner == nil {
		m.owner = new(owner)
	}
	d, index := m.directories[number/directoryPages], number%directoryPages
	if d == nil || d.owner != m.owner {
		shared := d
		if d = (&directory{owner: m.owner}); shared != nil {
			d.pages = shared.pages
		}
		m.directories[number/directoryPages] = d
	}
	if !d.owned[index] {
		fresh := new(page)
		if shared := d.pages[index]; shared != nil {
			*fresh = *shared
		} else {
			m.pages++
		}
		d.pages[index], d.owned[index] = fresh, true
		m.owner.pages++
	}
	cached := cachedPage{number, d.pages[index]}
	m.readable[number%cachedPages], m.writable[number%cachedPages] = cached, cached
	return cached.page
}

// poke stores the low bytes of a value at any alignment, unchecked.
func (m *Memory) poke(address uint64, size int, value uint64) {
	for i := range uint64(size) {
		word, shift := m.own((address+i)/pageBytes).word(address+i), m.Shift(address+i, 1)
		*word = *word&^(0xff<<shift) | value>>(8*m.significance(i, uint64(size)))&0xff<<shift
	}
}

// pokeBytes stores bytes in order, unchecked.
func (m *Memory) pokeBytes(address uint64, text string) {
	for len(text) > 0 {
		p, part := m.own(address/pageBytes), text[:min(uint64(len(text)), pageBytes-address%pageBytes)]
		for i := range uint64(len(part)) {
			word, shift := p.word(address+i), m.Shift(address+i, 1)
			*word = *word&^(0xff<<shift) | uint64(part[i])<<shift
		}
		address, text = address+uint64(len(part)), text[len(part):]
	}
}

// Release makes the whole pages in a span zero again, and no longer counts them as written. It is
// not journaled, so it is only for a system call that can no longer fail.
func (m *Memory) Release(s assemble.Span) {
	for number := (s.From + pageBytes - 1) / pageBytes; number < s.To/pageBytes; number++ {
		if m.directories[number/directoryPages] == nil {
			number |= directoryPages - 1
		} else if m.find(number) != nil {
			m.own(number)
			d := m.directories[number/directoryPages]
			d.pages[number%directoryPages], d.owned[number%directoryPages] = nil, false
			m.readable[number%cachedPages], m.writable[number%cachedPages] = cachedPage{}, cachedPage{}
			m.pages, m.owner.pages = m.pages-1, m.owner.pages-1
		}
	}
}

func (p *page) word(address uint64) *uint64 { return &p[address%pageBytes/8] }

// FirstPages returns the numbers of the lowest pages that have been written, outside a span.
func (m *Memory) FirstPages(most int, outside assemble.Span) (numbers []uint64) {
	for _, key := range slices.Sorted(maps.Keys(m.directories)) {
		for i, p := range m.directories[key].pages {
			number := key*directoryPages + uint64(i)
			if p != nil && len(numbers) < most && !(outside.Holds(number*pageBytes) && outside.Holds((number+1)*pageBytes-1)) {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}
