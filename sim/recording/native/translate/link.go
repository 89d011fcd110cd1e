//go:build linux && amd64

package translate

import (
	"fmt"
	"sync/atomic"
	"unsafe"
)

// ErrFull is Entry's error when the cache has no more room.
var ErrFull = fmt.Errorf("the copies of the program's code have reached their limit of %d MiB, or %d blocks", CacheBytes>>20, mostBlocks)

// Refusal is Entry's error for an instruction that cannot be copied.
type Refusal struct {
	Address uint64
	Why     error
}

func (r *Refusal) Error() string { return fmt.Sprintf("the instruction at %#x %v", r.Address, r.Why) }

// lookAhead is how many blocks are copied along with one that is needed, since a trap costs as much as dozens.
const lookAhead = 64

// guess is a target that control may soon go to.
type guess struct {
	target   int32
	indirect bool
}

// Entry returns where the copy of the code at an address starts. If indirect is set, indirect
// jumps find it from now on.
func (c *Cache) Entry(address uint64, indirect bool) (uint64, error) {
	// Room is left for one look ahead, and for a stub for every target.
	if int(c.out.here())+1<<20+stubBytes*len(c.targets) > CacheBytes || len(c.blocks)+lookAhead >= mostBlocks {
		return 0, ErrFull
	}
	number, firstSite := c.targetAt(address), len(c.sites)
	var made []int32
	c.queue = append(c.queue[:0], guess{number, indirect})
	for i := 0; i < len(c.queue) && len(made) < lookAhead; i++ {
		if next := c.queue[i].target; !c.targets[next].live {
			if err := c.translate(next, i == 0); err == nil {
				made = append(made, next)
			} else if i == 0 {
				return 0, &Refusal{address, err}
			}
		}
	}
	// Nothing leads to the new code until its own jumps are in place.
	for _, s := range c.sites[firstSite:] {
		c.redirect(s)
	}
	for _, number := range made {
		c.relink(number)
	}
	for _, g := range c.queue {
		if t := c.targets[g.target]; g.indirect && t.live && !t.inTable {
			c.addToTable(g.target)
		}
	}
	return c.base + uint64(c.blocks[c.targets[number].block].entry), nil
}

func (c *Cache) addToTable(number int32) {
	pad := c.add(padPiece, number)
	c.redirect(c.sites[len(c.sites)-1])
	c.targets[number].inTable = true
	atomic.StoreUint64(&c.table()[uint16(c.targets[number].address)], c.base+uint64(pad))
}

// redirect points a jump at its target's copy or, failing that, at its trap.
func (c *Cache) redirect(s site) {
	t := &c.targets[s.target]
	to := c.blocks[t.block].entry
	if !t.live || t.stops {
		if t.stub == 0 {
			t.stub = c.add(stubPiece, s.target)
		}
		to = t.stub
	}
	atomic.StoreUint32((*uint32)(unsafe.Pointer(&c.memory[s.at])), to-(s.at+4))
}

func (c *Cache) relink(number int32) {
	for s := c.targets[number].sites; s != 0; s = c.sites[s].next {
		c.redirect(c.sites[s])
	}
}

// Forget drops the copies of the code in the pages that some addresses lie in. A thread that is in
// one runs on to its end.
func (c *Cache) Forget(from, to uint64) {
	first, last := from/PageBytes, (to-1)/PageBytes
	if last-first < uint64(len(c.onPage)) {
		for page := first; page <= last; page++ {
			c.forgetPage(page)
		}
		return
	}
	for page := range c.onPage {
		if first <= page && page <= last {
			c.forgetPage(page)
		}
	}
}

func (c *Cache) forgetPage(page uint64) {
	for _, number := range c.onPage[page] {
		c.forget(number)
	}
	delete(c.onPage, page)
}

func (c *Cache) forget(number int32) {
	if c.targets[number].live {
		c.targets[number].live = false
		c.relink(number)
	}
}

// Mark has a block start at an address, and log a marker when it does. Silent logs none.
func (c *Cache) Mark(address uint64, marker Marker) {
	if old, ok := c.markers[address]; !ok || old != marker {
		c.markers[address] = marker
		c.Forget(address, address+1)
	}
}

// StopAt says whether threads trap on their way to an address.
func (c *Cache) StopAt(address uint64, stops bool) {
	c.Mark(address, c.markers[address])
	number := c.targetAt(address)
	c.targets[number].stops = stops
	c.relink(number)
}
