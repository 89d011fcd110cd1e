package execute

import "fmt"

// load reads up to eight bytes, zero-extended.
func (c *core) load(address uint64, size uint8) uint64 {
	cached := &c.memory.readable[address/pageBytes%cachedPages]
	if cached.number != address/pageBytes || cached.page == nil || address&uint64(size-1) != 0 {
		return c.loadSlowly(address, size)
	}
	return *cached.page.word(address) >> (address % 8 * 8) & lowBytes(size)
}

// store writes up to eight bytes.
func (c *core) store(address uint64, size uint8, value uint64) {
	cached := &c.memory.writable[address/pageBytes%cachedPages]
	if cached.number != address/pageBytes || cached.page == nil || address&uint64(size-1) != 0 {
		c.storeSlowly(address, size, value)
		return
	}
	word, shift := cached.page.word(address), address%8*8
	mask := lowBytes(size) << shift
	if c.journaling {
		c.record(change{c.seq, address &^ 7, *word, mask})
	}
	*word = *word&^mask | value<<shift&mask
}

func (c *core) loadSlowly(address uint64, size uint8) (value uint64) {
	if !c.permits("load from", address, size) {
		return 0
	}
	if address&uint64(size-1) != 0 {
		for i := range uint64(size) {
			value |= c.load((address+i)&c.image.addressMask, 1) << (8 * i)
		}
		return value
	}
	number := address / pageBytes
	p := c.memory.find(number)
	if p == nil {
		p = &c.image.zeros
	}
	c.memory.readable[number%cachedPages] = cachedPage{number, p}
	return c.load(address, size)
}

func (c *core) storeSlowly(address uint64, size uint8, value uint64) {
	number := address / pageBytes
	switch {
	case !c.permits("store to", address, size):
	case address&uint64(size-1) != 0:
		for i := range uint64(size) {
			c.store((address+i)&c.image.addressMask, 1, value>>(8*i))
		}
	case c.memory.pages >= MaxMemory/pageBytes && c.memory.find(number) == nil:
		c.fail(c.image.endless(faultf("the program has written to more than the limit of %d MiB of memory", MaxMemory>>20), ""))
	default:
		c.memory.own(number)
		c.store(address, size, value)
	}
}

// permits checks an access against the memory map, to the page, and fails if it is bad.
func (c *core) permits(verb string, address uint64, size uint8) bool {
	im := c.image
	alignment := uint64(size)
	if !im.dialect.textbook {
		alignment = min(alignment, 4) // the others' stacks start at a multiple of 4 only
	}
	mapped := im.dialect.sparse || im.stack.holds(address) || im.readableText.holds(address) ||
		span{im.static.from, max(im.static.to, alignUp(c.regs[breakReg], pageBytes))}.holds(address)
	switch {
	case c.err != nil:
	case im.bare:
		return true
	case mapped && address%alignment != 0 && !im.dialect.unaligned:
		c.fail(hinted(faultf("misaligned %s %#x: the address must be a multiple of %d", verb, address, alignment),
			"check the pointer's step, and put .align before a .space that holds words"))
	case mapped:
		return true
	case im.text.holds(address):
		c.fail(faultf("%s %#x, which holds instructions", verb, address))
	case span{im.stack.from - MaxStack, im.stack.from}.holds(address):
		c.fail(hinted(faultf("stack overflow: %s %#x is beyond the limit of %d MiB", verb, address, MaxStack>>20),
			"look for a recursion that never ends, or a frame that is never popped"))
	default:
		c.fail(hinted(faultf("bad address: %s %#x, which is not in the program's data, heap or stack", verb, address),
			fmt.Sprintf("check that the register holds an address (from la) and not a value; in %s, data starts at %#x", im.dialect.name, im.dialect.data)))
	}
	return false
}

// span is the addresses from <= a < to.
type span struct{ from, to uint64 }

func (s span) holds(address uint64) bool { return s.from <= address && address < s.to }

func alignUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }
