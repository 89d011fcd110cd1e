package cache

import (
	"iter"
	"slices"
	"unsafe"
)

const (
	fanBits = 5
	fan     = 1 << fanBits
)

// pages is a sparse array of pages, which copies share until one of them writes. It is a radix
// tree, so a copy costs nothing, and the first write to a page copies it and the path to it.
type pages[T any] struct {
	size   int // elements in a page
	root   *node[T]
	height uint  // levels above the pages
	owner  *byte // marks the nodes that no copy shares; nil if there are none

	last       []T // the page that was last written, if it is still owned
	lastNumber uint64

	// The bytes of all nodes, and of those made between the last two copies.
	bytes, unshared int
}

// node has either children or a page.
type node[T any] struct {
	owner    *byte
	children []*node[T]
	page     []T
}

// write returns a page that may be written. A new one is all zeros.
func (p *pages[T]) write(number uint64) []T {
	if p.last != nil && p.lastNumber == number {
		return p.last
	}
	if p.owner == nil {
		p.owner, p.unshared = new(byte), 0
	}
	for ; number>>(fanBits*p.height) != 0; p.height++ {
		var taller *node[T]
		p.own(&taller, p.height+1)
		taller.children[0], p.root = p.root, taller
	}
	n := p.own(&p.root, p.height)
	for level := p.height; level > 0; level-- {
		n = p.own(&n.children[number>>(fanBits*(level-1))%fan], level-1)
	}
	p.last, p.lastNumber = n.page, number
	return n.page
}

// own makes or copies the node in a place, unless it is p's own already.
func (p *pages[T]) own(place **node[T], level uint) *node[T] {
	old := *place
	if old != nil && old.owner == p.owner {
		return old
	}
	n := &node[T]{owner: p.owner}
	switch {
	case old != nil:
		n.children, n.page = slices.Clone(old.children), slices.Clone(old.page)
	case level > 0:
		n.children = make([]*node[T], fan)
	default:
		n.page = make([]T, p.size)
	}
	var element T
	bytes := int(unsafe.Sizeof(*n)) + 8*len(n.children) + int(unsafe.Sizeof(element))*len(n.page)
	if p.unshared += bytes; old == nil {
		p.bytes += bytes
	}
	*place = n
	return n
}

// at returns an element that may be written.
func (p *pages[T]) at(i uint64) *T { return &p.write(i / uint64(p.size))[i%uint64(p.size)] }

// get returns an element whose page has been written.
func (p *pages[T]) get(i uint64) T {
	n, number := p.root, i/uint64(p.size)
	for level := p.height; level > 0; level-- {
		n = n.children[number>>(fanBits*(level-1))%fan]
	}
	return n.page[i%uint64(p.size)]
}

// from lists the elements of the pages that exist, from an index on. They may not be written.
func (p *pages[T]) from(first uint64) iter.Seq2[uint64, *T] {
	return func(yield func(uint64, *T) bool) { p.walk(p.root, p.height, 0, first, yield) }
}

// walk visits a node whose pages are numbered from base.
func (p *pages[T]) walk(n *node[T], level uint, base, first uint64, yield func(uint64, *T) bool) bool {
	if n == nil || (base+1<<(fanBits*level))*uint64(p.size) <= first {
		return true
	}
	for i, child := range n.children {
		if !p.walk(child, level-1, base+uint64(i)<<(fanBits*(level-1)), first, yield) {
			return false
		}
	}
	for i := range n.page {
		if at := base*uint64(p.size) + uint64(i); at >= first && !yield(at, &n.page[i]) {
			return false
		}
	}
	return true
}

// share gives up the nodes that p owns, so that a copy of the struct is independent of it. It
// changes nothing if there are none, so a checkpoint may be copied by several goroutines at once.
func (p *pages[T]) share() {
	if p.owner != nil {
		p.owner, p.last = nil, nil
	}
}

// footprint is the bytes that the latest copy does not share with the one before. That one may
// be dropped, and so never less than a sixteenth of the whole is counted, which bounds the error.
func (p *pages[T]) footprint() int { return max(p.unshared, p.bytes/16) }
