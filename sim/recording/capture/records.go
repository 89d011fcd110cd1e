package capture

import "github.com/pipescope/pipescope/sim/recording"

// Head starts a record, which is one run of a block: the head, and then the block's words. Records
// are passed one after another in a []uint64.
type Head uint64

func headOf(id recording.BlockID, instructions, words int) Head {
	return Head(id)<<32 | Head(instructions)<<16 | Head(words)
}

// Padding is the head of a record that stands for nothing, and has so many words.
func Padding(words int) Head { return headOf(paddingID, 0, words) }

func (h Head) id() recording.BlockID { return recording.BlockID(h >> 32) }
func (h Head) instructions() int     { return int(uint16(h >> 16)) }
func (h Head) words() int            { return int(uint16(h)) }

// The first blocks have no instructions, and are in no file.
const (
	paddingID recording.BlockID = iota
	kernelReadID
	kernelWriteID
	firstID
)

func instructionsIn(records []uint64) (n int64) {
	for at := 0; at < len(records); at += 1 + Head(records[at]).words() {
		n += int64(Head(records[at]).instructions())
	}
	return n
}

// packer gives a block its number in the file when it is first packed, so that the file does not
// hold the code that ran far from any window.
type packer struct {
	recording.Packer
	defined []*recording.Block  // by the ID in a Head
	ids     []recording.BlockID // beside those: in the file, or -1
	filed   []*recording.Block  // by the ID in the file
}

func newPacker() packer {
	return packer{defined: make([]*recording.Block, firstID), ids: make([]recording.BlockID, firstID)}
}

func (p *packer) define(b *recording.Block) {
	p.defined, p.ids = append(p.defined, b), append(p.ids, -1)
}

func (p *packer) idInFile(head Head) recording.BlockID {
	id := &p.ids[head.id()]
	if *id < 0 {
		*id, p.filed = recording.BlockID(len(p.filed)), append(p.filed, p.defined[head.id()])
	}
	return *id
}

// path is a stretch of the run, packed.
type path []recording.Piece

// pack adds the first records, up to the one that reaches some number of instructions.
func (p *path) pack(packer *packer, records []uint64, most int64) (rest []uint64, instructions int64) {
	at := 0
	for at < len(records) && instructions < most {
		head := Head(records[at])
		end := at + 1 + head.words()
		if n := head.instructions(); n > 0 {
			if instructions += int64(n); packer.Ran(packer.idInFile(head), n, records[at+1:end]) {
				p.end(packer)
			}
		}
		at = end
	}
	return records[at:], instructions
}

// end adds what the packer still holds.
func (p *path) end(packer *packer) {
	if piece := packer.Take(); piece.Instructions > 0 {
		*p = append(*p, piece)
	}
}

func (p path) instructions() (n int64) {
	for _, piece := range p {
		n += int64(piece.Instructions)
	}
	return n
}
