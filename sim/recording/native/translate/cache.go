//go:build linux && amd64

// Package translate makes the copies of a program's blocks that it runs while it is recorded. A
// copy does what its block does, and also logs the block's number and addresses. Copies lie in
// memory that the program shares with the recorder, and jump straight to one another.
//
// The program cannot tell. Its own code stays as it is, its stack holds its own return addresses, and
// nothing else is written there. No copy changes the flags. What a copy needs to put aside goes to
// the thread's Log, which it reaches through %gs. Wherever a thread stops, Leave gives the registers
// that it would have had in the original.
//
// A copy asks for the recorder by a system call, a trap. An int3 would be simpler, but where the
// program blocks or ignores SIGTRAP the kernel would reset its handler and its mask.
package translate

import (
	"unsafe"

	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// Source is a program's memory.
type Source interface {
	// Code returns what is executable from an address, to some way past the end of its page, and
	// whether it can be changed without a system call. Needed is false for a guess.
	Code(address uint64, needed bool) (code []byte, changeable bool)
	Read(address uint64, into []byte) bool
}

// Sizes of a cache. It starts with the table for indirect jumps, by the low 16 bits of their targets.
const (
	CacheBytes = 512 << 20
	PageBytes  = 4096
	tableBytes = 8 << 16
	missAt     = tableBytes // the trap of a jump whose target is not in the table
)

// Cache is the copies of one program's blocks, which all its threads share. Threads may run while it
// changes: a copy is whole before anything leads to it, a jump is redirected by one aligned store,
// and no space is used twice.
type Cache struct {
	memory []byte
	base   uint64 // of that, in the program
	source Source
	// followsStack has indirect jumps log the stack pointer, which shows a longjmp or an exception.
	followsStack bool

	blocks   []Block
	prefixes map[prefix]int32
	targets  []target
	numbers  map[uint64]int32   // of targets, by address
	onPage   map[uint64][]int32 // the targets whose blocks touch a page
	sites    []site
	pieces   []piece
	markers  map[uint64]Marker

	out, again   assembler
	instructions []decode.Instruction // of the block in hand
	decoded      decoded
	queue        []guess
}

// target is an address that control may go to.
type target struct {
	address uint64
	block   int32  // its latest, or 0
	sites   int32  // the last of the jumps to it
	stub    uint32 // its trap, or 0
	live    bool   // the block is still what the program has there
	inTable bool
	stops   bool // threads trap on their way there
}

// site is the offset in a jump, which can be redirected.
type site struct {
	at           uint32
	target, next int32
}

// piece is a part of the cache's code.
type piece struct {
	at     uint32
	kind   pieceKind
	number int32 // of a block, or else of a target
}

type pieceKind uint8

const (
	copyPiece pieceKind = iota
	stubPiece
	padPiece
	missPiece
)

// NewCache takes CacheBytes of zeroed memory, which lies at base in the program.
func NewCache(memory []byte, base uint64, source Source, followsStack bool) *Cache {
	c := &Cache{
		memory: memory, base: base, source: source, followsStack: followsStack,
		blocks: make([]Block, firstBlock), sites: make([]site, 1),
		prefixes: map[prefix]int32{}, numbers: map[uint64]int32{}, onPage: map[uint64][]int32{}, markers: map[uint64]Marker{},
	}
	for i := range c.table() {
		c.table()[i] = base + missAt
	}
	c.out.restart(missAt, -1)
	c.add(missPiece, 0)
	return c
}

func (c *Cache) table() *[1 << 16]uint64 { return (*[1 << 16]uint64)(unsafe.Pointer(&c.memory[0])) }

// Holds reports whether an address lies in the cache.
func (c *Cache) Holds(address uint64) bool { return address-c.base < CacheBytes }

// Blocks returns those made so far, by number. They never change.
func (c *Cache) Blocks() []Block { return c.blocks }

func (c *Cache) targetAt(address uint64) int32 {
	number, ok := c.numbers[address]
	if !ok {
		number = int32(len(c.targets))
		c.numbers[address], c.targets = number, append(c.targets, target{address: address})
	}
	return number
}

// add assembles a piece at the end of the cache. Its jumps are left for redirect.
func (c *Cache) add(kind pieceKind, number int32) (at uint32) {
	p := piece{c.out.here(), kind, number}
	c.out.restart(p.at, -1)
	c.assemble(&c.out, p)
	copy(c.memory[p.at:], c.out.code)
	c.pieces = append(c.pieces, p)
	for _, jump := range c.out.jumps {
		to := c.targetAt(jump.to)
		c.sites = append(c.sites, site{jump.at, to, c.targets[to].sites})
		c.targets[to].sites = int32(len(c.sites) - 1)
	}
	return p.at
}

func (c *Cache) assemble(out *assembler, p piece) {
	switch p.kind {
	case copyPiece:
		out.copyOf(&c.blocks[p.number], p.number, c.instructions, c.followsStack)
	case stubPiece:
		out.stub(c.targets[p.number].address)
	case padPiece:
		address := c.targets[p.number].address
		out.pad(address, uint32(c.table()[uint16(address)]-c.base))
	case missPiece:
		out.miss()
	}
}
