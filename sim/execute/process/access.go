package process

import (
	"cmp"
	"fmt"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

// Load reads up to eight bytes, zero-extended.
func (p *Process) Load(address uint64, size uint8) uint64 {
	cached := &p.Memory.readable[address/pageBytes%cachedPages]
	if cached.number != address/pageBytes || cached.page == nil || address&uint64(size-1) != 0 {
		return p.loadSlowly(address, size)
	}
	return *cached.page.word(address) >> p.Memory.Shift(address, size) & alu.LowBytes(size)
}

// Fetch reads half a word of machine code, unchecked.
func (p *Process) Fetch(address uint64) uint16 {
	return uint16(p.Memory.Peek(address) >> p.Memory.Shift(address, 2))
}

// Store writes up to eight bytes.
func (p *Process) Store(address uint64, size uint8, value uint64) {
	cached := &p.Memory.writable[address/pageBytes%cachedPages]
	if cached.number != address/pageBytes || cached.page == nil || address&uint64(size-1) != 0 {
		p.storeSlowly(address, size, value)
		return
	}
	word, shift := cached.page.word(address), p.Memory.Shift(address, size)
	mask := alu.LowBytes(size) << shift
	if p.Journaling {
		p.record(Change{p.Seq, address &^ 7, *word, mask})
	}
	*word = *word&^mask | value<<shift&mask
}

func (p *Process) loadSlowly(address uint64, size uint8) (value uint64) {
	if !p.permits(&loading, address, size) {
		return 0
	}
	if address&uint64(size-1) != 0 {
		for i := range uint64(size) {
			value |= p.Load((address+i)&p.Exe.AddressMask, 1) << (8 * p.Memory.significance(i, uint64(size)))
		}
		return value
	}
	number := address / pageBytes
	p.Memory.readable[number%cachedPages] = cachedPage{number, cmp.Or(p.Memory.find(number), &zeros)}
	return p.Load(address, size)
}

func (p *Process) storeSlowly(address uint64, size uint8, value uint64) {
	number := address / pageBytes
	switch {
	case !p.permits(&storing, address, size):
	case address&uint64(size-1) != 0:
		for i := range uint64(size) {
			p.Store((address+i)&p.Exe.AddressMask, 1, value>>(8*p.Memory.significance(i, uint64(size))))
		}
	case p.Memory.pages >= assemble.MaxMemory/pageBytes && p.Memory.find(number) == nil:
		p.Fail(p.Endless(syntax.Faultf("the program has written to more than the limit of %d MiB of memory", assemble.MaxMemory>>20), ""))
	default:
		p.Memory.own(number)
		p.Store(address, size, value)
		p.watch(address, size)
	}
}

// watch notes a store to the text. It keeps the pages of the text and of tohost out of the cache, so
// that every store to them comes this way.
func (p *Process) watch(address uint64, size uint8) {
	text, page := p.Exe.Text, address&^(pageBytes-1)
	switch {
	case p.Exe.Dialect.Textbook: // its code has a memory of its own
	case text.Holds(address):
		p.Rewrote()
		if p.StoredText.To == 0 {
			p.StoredText.From = address
		}
		p.StoredText = assemble.Span{From: min(p.StoredText.From, address), To: max(p.StoredText.To, address+uint64(size))}
		fallthrough
	case page < text.To && text.From < page+pageBytes || p.ToHost != 0 && p.ToHost&^(pageBytes-1) == page:
		p.Memory.writable[address/pageBytes%cachedPages] = cachedPage{}
	}
}

// Mapped is the memory that mmap has handed out. It grows down, from a gap below the stack.
func (p *Process) Mapped() assemble.Span {
	top := assemble.Stack.From - assemble.MaxStack
	return assemble.Span{From: top - p.Regs[MappedReg], To: top}
}

// A bare board has machine mode's timer, and no memory, at these addresses.
const timerBase, timerBytes = 0x0200_0000, 0xc000

// permits checks an access against the memory map, to the page, and fails if it is bad.
func (p *Process) permits(a *access, address uint64, size uint8) bool {
	x, verb, cause := p.Exe, a.verb, a.bad
	alignment := uint64(size)
	if !x.Dialect.Textbook {
		alignment = min(alignment, 4) // the others' stacks start at a multiple of 4 only
	}
	if address%alignment != 0 && !x.Dialect.Unaligned {
		cause = a.misaligned
	}
	code := assemble.Span{From: x.Text.From, To: (x.Text.To + pageBytes - 1) &^ (pageBytes - 1)}
	mapped := x.Dialect.Sparse || p.Screen.Holds(address) || assemble.Stack.Holds(address) || code.Holds(address) || p.Mapped().Holds(address) ||
		assemble.Span{From: x.Static.From, To: max(x.Static.To, (p.Regs[BreakReg]+pageBytes-1)&^(pageBytes-1))}.Holds(address)
	if x.Dialect.Sparse && x.File.Executable != "" && address-timerBase < timerBytes && !x.Static.Holds(address) {
		mapped = false
	}
	switch {
	case p.Err != nil:
	case a == &storing && address == p.ToHost && address != 0:
		p.Raise(cause, address, syntax.Faultf("only a plain store can give tohost a command"))
	case x.Bare:
		return true
	case mapped && cause == a.misaligned:
		p.Raise(cause, address, syntax.Faultf("misaligned %s %#x: the address must be a multiple of %d", verb, address, alignment).Hinted(
			x.OrRival("check the pointer's step, and put .align before a .space that holds words", func(d *assemble.Dialect) bool { return d.Unaligned })))
	case mapped:
		return true
	case InDevicePage(address):
		p.Raise(cause, address, errNoDevice)
	case assemble.Stack.Holds(address + assemble.MaxStack):
		p.Fail(syntax.Faultf("stack overflow: %s %#x is beyond the limit of %d MiB", verb, address, assemble.MaxStack>>20).Hinted(
			"look for a recursion that never ends, or a frame that is never popped"))
	default:
		p.Raise(cause, address, syntax.Faultf("bad address: %s %#x, which is not in the program's data, heap or stack", verb, address).Hinted(
			x.OrRival(fmt.Sprintf("check that the register holds an address (from la) and not a value; in %s, data starts at %#x", x.Dialect.Name, x.Dialect.Data),
				func(d *assemble.Dialect) bool { return d.Sparse })))
	}
	return false
}
