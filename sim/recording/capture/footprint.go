package capture

import "github.com/pipescope/pipescope/sim/recording"

// footprint is the lines that records have used, as code and as data. Within a spell of some 100,000
// instructions only a line's first use need count, which spares most of the work. The order is still
// fine enough for all but the first-level cache, which a lead-in fills.
type footprint struct {
	lines    *lines
	blocks   []blockUse // by the ID in a Head
	accesses []accessUse

	spell      uint32
	sinceFresh int                 // words
	recent     [recentLines]uint64 // some of the spell's lines, each for loads or for stores
}

const freshWords, recentLines = 1 << 15, 1 << 11

type blockUse struct {
	address  uint64
	bytes    uint32
	from, to uint32 // its accesses
	spell    uint32 // the last in which its code was touched
}

type accessUse struct {
	size      uint16
	how       uint8
	lastStart int8 // in a line, of an access that stays in it; negative if none is sure to
}

func useOf(access recording.Access) accessUse {
	use := accessUse{size: access.Size, lastStart: -1}
	if access.Size-1 < recording.LineBytes {
		use.lastStart = int8(recording.LineBytes - access.Size)
	}
	if access.Mode&recording.Store != 0 {
		use.how = uint8(recording.Written)
	}
	return use
}

func newFootprint() *footprint {
	return &footprint{
		lines:    new(lines),
		blocks:   []blockUse{paddingID: {}, kernelReadID: {to: 1}, kernelWriteID: {from: 1, to: 2}},
		accesses: []accessUse{useOf(recording.Access{Mode: recording.Load}), useOf(recording.Access{Mode: recording.Store})},
		spell:    1,
	}
}

func (f *footprint) define(b *recording.Block) recording.BlockID {
	from := len(f.accesses)
	for i := range b.Instructions {
		for _, access := range b.Instructions[i].Accesses {
			f.accesses = append(f.accesses, useOf(access))
		}
	}
	f.blocks = append(f.blocks, blockUse{address: b.Address, bytes: uint32(b.End() - b.Address), from: uint32(from), to: uint32(len(f.accesses))})
	return recording.BlockID(len(f.blocks) - 1)
}

// add touches what the first records use, up to the one that reaches some number of instructions.
func (f *footprint) add(records []uint64, most int64) (rest []uint64, instructions int64) {
	if f.sinceFresh >= freshWords {
		f.refresh()
	}
	at := 0
	for at < len(records) && instructions < most {
		head := Head(records[at])
		b, words := &f.blocks[head.id()], records[at+1:at+1+head.words()]
		at, instructions = at+1+len(words), instructions+int64(head.instructions())
		// This is the recorder's busiest loop. It only looks whether there is anything to do.
		stale := b.spell != f.spell
		for i, use := range f.accesses[b.from:b.to] {
			address := words[i]
			key := keyOf(address, use.how)
			stale = stale || f.recent[key%recentLines] != key || int8(address%recording.LineBytes) > use.lastStart
		}
		if stale {
			f.touch(b, words)
		}
	}
	f.sinceFresh += at
	return records[at:], instructions
}

func keyOf(address uint64, how uint8) uint64 { return address/recording.LineBytes<<1 | uint64(how) }

func (f *footprint) touch(b *blockUse, words []uint64) {
	if b.spell != f.spell {
		b.spell = f.spell
		f.lines.touchRange(b.address, uint64(b.bytes), recording.Executed)
	}
	for _, use := range f.accesses[b.from:b.to] {
		address, size, how := words[0], uint64(use.size), recording.Touch(use.how)
		if words = words[1:]; size == 0 {
			size, words = words[0], words[1:]
		}
		if key := keyOf(address, use.how); size-1 >= recording.LineBytes-address%recording.LineBytes {
			f.lines.touchRange(address, size, how)
		} else if f.recent[key%recentLines] != key {
			f.recent[key%recentLines] = key
			f.lines.touch(address, how)
		}
	}
}

func (f *footprint) refresh() {
	f.spell, f.sinceFresh = f.spell+1, 0
	clear(f.recent[:])
}

// take returns the newest lines since it was last called, the oldest of them first.
func (f *footprint) take(most int) []recording.Touch {
	f.refresh()
	return f.lines.take(most)
}

// addKernels touches only what the kernel used, which a path has no place for.
func (f *footprint) addKernels(records []uint64) {
	for len(records) > 0 {
		head := Head(records[0])
		if id := head.id(); id == kernelReadID || id == kernelWriteID {
			f.add(records[:1+head.words()], 1)
		}
		records = records[1+head.words():]
	}
}
