package recording

import "slices"

// Piece is a stretch of path as a frame holds it. It can be kept until it is known to be wanted,
// and then added to a Writer that has the same blocks, as lead-in or as timed.
type Piece struct {
	Instructions int
	Blocks       []BlockID // that run in it, each once
	packed       []byte
}

// Packer gathers runs of blocks into pieces. A piece numbers its blocks in order of first use, and
// gives each word as the difference from the same word in the block's last run.
type Packer struct {
	blocks []packedBlock // by BlockID
	used   []BlockID
	last   []uint64

	order, words, data []byte
	runs, ran, worded  int
}

type packedBlock struct {
	local int32 // its number in the piece, from 1; or 0
	last  int32 // where its words are in Packer.last
}

// Ran adds a run of a block, and reports whether the piece is full and must now be taken.
func (p *Packer) Ran(id BlockID, instructions int, words []uint64) (full bool) {
	if more := int(id) + 1 - len(p.blocks); more > 0 {
		p.blocks = append(p.blocks, make([]packedBlock, more)...)
	}
	b := &p.blocks[id]
	if b.local == 0 {
		p.used = append(p.used, id)
		b.local, b.last = int32(len(p.used)), int32(len(p.last))
		p.last = append(p.last, make([]uint64, len(words))...)
	}
	p.order = appendNumber(p.order, b.local-1)
	last := p.last[b.last:][:len(words)]
	for i, word := range words {
		p.words, last[i] = appendDifference(p.words, last[i], word), word
	}
	p.runs, p.ran, p.worded = p.runs+1, p.ran+instructions, p.worded+len(words)
	return p.ran >= pathInstructions || p.worded >= pathWords
}

// Take returns what has run since it was last called, which may be nothing.
func (p *Packer) Take() Piece {
	if p.runs == 0 {
		return Piece{}
	}
	data := appendNumber(p.data[:0], len(p.used))
	for _, id := range p.used {
		data, p.blocks[id].local = appendNumber(data, id), 0
	}
	data = append(append(appendNumber(appendNumber(data, p.runs), p.worded), p.order...), p.words...)
	// The library's result has room for the whole input, which a piece that is kept must not hold on to.
	p.order = packer().EncodeAll(data, p.order[:0])
	piece := Piece{p.ran, slices.Clone(p.used), slices.Clone(p.order)}
	*p = Packer{blocks: p.blocks, used: p.used[:0], last: p.last[:0], order: p.order[:0], words: p.words[:0], data: data}
	return piece
}
