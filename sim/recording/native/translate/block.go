//go:build linux && amd64

package translate

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// Block is instructions that are copied together.
type Block struct {
	Address uint64
	Code    string
	entry   uint32 // of its copy; 0 for the part of a block that ran before a signal came
	marker  Marker
	checked bool // its copy compares the code with this each time that it runs
}

// A block ends when it reaches one of these.
const (
	mostInstructions = recording.LineBytes - 1 // so that the count fits in a sieve's entry
	mostWords        = 400
	MostBytes        = 15 * mostInstructions
)

// scratch is the registers that a copy may borrow. A block must leave two of them unnamed.
const scratch uint16 = 0xff00 &^ (1 << decode.R11)

var errRestartable = errors.New("starts a restartable sequence, which the kernel would not restart in a copy")

// translate copies the block at a target, and queues those that may follow it.
func (c *Cache) translate(number int32, needed bool) error {
	address := c.targets[number].address
	code, changeable := c.source.Code(address, needed)
	length, err := c.gather(address, code, changeable)
	if length == 0 {
		return err
	}
	b := Block{Address: address, Code: string(code[:length]), marker: c.markers[address], checked: changeable}
	// Code often comes back as it was, after its page has been made writable for a neighbour's sake.
	old := c.blocks[c.targets[number].block]
	if old.entry = 0; old != b {
		c.targets[number].block, c.blocks = int32(len(c.blocks)), append(c.blocks, b)
		c.add(copyPiece, c.targets[number].block)
		c.blocks[len(c.blocks)-1].entry = c.out.entry
	}
	c.targets[number].live = true
	end := address + uint64(length)
	for page := address / PageBytes; page <= (end-1)/PageBytes; page++ {
		c.onPage[page] = append(c.onPage[page], number)
	}
	c.guessAfter(&c.instructions[len(c.instructions)-1], end)
	return nil
}

// gather decodes a block into c.instructions, and returns its length. It ends before an instruction
// that cannot be copied.
func (c *Cache) gather(address uint64, code []byte, changeable bool) (length int, err error) {
	var named uint16
	c.instructions = c.instructions[:0]
	for words := 0; len(c.instructions) < mostInstructions && words < mostWords; {
		at := address + uint64(length)
		if length > 0 && (at/PageBytes != address/PageBytes || c.isMarked(at)) {
			break
		}
		in := &c.decoded[len(c.instructions)]
		if err := in.Decode(code[length:], at); err != nil {
			return length, err
		} else if c.startsRestartable(in, at) {
			return length, errRestartable
		} else if named |= in.Named; bits.OnesCount16(scratch&^named) < 2 {
			break
		}
		c.instructions, length, words = c.decoded[:len(c.instructions)+1], length+in.Length, words+loggedWords(in)
		// A store may change the very next instruction, which must then be checked afresh. If popf sets
		// the trap flag, the instruction that is then stepped must be one of ours.
		if in.Exit != recording.FallsThrough || in.PopsFlags || changeable && slices.ContainsFunc(in.Accesses(), mayChangeCode) {
			break
		}
	}
	return length, nil
}

func (c *Cache) isMarked(address uint64) bool {
	_, marked := c.markers[address]
	return marked
}

func mayChangeCode(a decode.Access) bool { return a.Mode&recording.Store != 0 && a.Base != decode.RSP }

// startsRestartable reports whether an instruction takes the address of a struct rseq_cs for the
// code just after it: see <linux/rseq.h>.
func (c *Cache) startsRestartable(in *decode.Instruction, at uint64) bool {
	var descriptor [32]byte
	if in.Relative == 0 || in.Relative%32 != 0 || len(in.Accesses()) > 0 || !c.source.Read(in.Relative, descriptor[:]) {
		return false
	}
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(descriptor[8*i:]) }
	const allFlags, near = 7 << 32, 1024
	return field(0)&^allFlags == 0 && field(1)-at < near && field(2)-1 < near && field(3) != 0
}

func (c *Cache) guessAfter(last *decode.Instruction, end uint64) {
	add := func(address uint64, indirect bool) { c.queue = append(c.queue, guess{c.targetAt(address), indirect}) }
	switch last.Exit {
	case recording.FallsThrough, recording.CallsSystem:
		add(end, false)
	case recording.Branches:
		add(end, false)
		add(last.Target, false)
	case recording.Jumps:
		add(last.Target, false)
	case recording.Calls:
		add(last.Target, false)
		add(end, true)
	case recording.CallsIndirectly:
		add(end, true)
	}
}

// decoded is room for a block's instructions.
type decoded [mostInstructions]decode.Instruction

func (d *decoded) of(b *Block) []decode.Instruction {
	code, n := []byte(b.Code), 0
	for at := 0; at < len(code); n++ {
		d[n].Decode(code[at:], b.Address+uint64(at)) // which has succeeded before
		at += d[n].Length
	}
	return d[:n]
}

// prefix is the first bytes of a block.
type prefix struct {
	block int32
	bytes int
}

func (c *Cache) blockFor(p prefix) int32 {
	number, ok := c.prefixes[p]
	if !ok {
		whole := c.blocks[p.block]
		number, c.blocks = int32(len(c.blocks)), append(c.blocks, Block{Address: whole.Address, Code: whole.Code[:p.bytes]})
		c.prefixes[p] = number
	}
	return number
}
