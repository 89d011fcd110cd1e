package capture

import "github.com/pipescope/pipescope/sim/recording"

// footprint is the lines that records have used, as code and as data.
type footprint struct {
	lines    *lines
	blocks   []blockUse // by the ID in a Head
	accesses []accessUse
	batch    uint32
}

type blockUse struct {
	address  uint64
	bytes    uint32
	accesses uint32 // where they start
	batch    uint32 // the last in which its code was touched
}

type accessUse struct {
	size uint16
	how  uint8
}

func newFootprint() footprint {
	return footprint{
		lines:    new(lines),
		blocks:   []blockUse{paddingID: {}, kernelReadID: {accesses: 0}, kernelWriteID: {accesses: 1}},
		accesses: []accessUse{{}, {how: uint8(recording.Written)}},
	}
}

func (f *footprint) define(b *recording.Block) recording.BlockID {
	f.blocks = append(f.blocks, blockUse{address: b.Address, bytes: uint32(b.End() - b.Address), accesses: uint32(len(f.accesses))})
	for i := range b.Instructions {
		for _, access := range b.Instructions[i].Accesses {
			use := accessUse{size: access.Size}
			if access.Mode&recording.Store != 0 {
				use.how = uint8(recording.Written)
			}
			f.accesses = append(f.accesses, use)
		}
	}
	return recording.BlockID(len(f.blocks) - 1)
}

// add touches what the first records use, up to the one that reaches some number of instructions.
// A block's code is touched at its first run among them only, which halves the work.
func (f *footprint) add(records []uint64, most int64) (rest []uint64, instructions int64) {
	f.batch++
	f.lines.makeTime()
	at, lines := 0, f.lines
	for at < len(records) && instructions < most {
		head := Head(records[at])
		end, b := at+1+head.words(), &f.blocks[head.id()]
		instructions += int64(head.instructions())
		if b.batch != f.batch {
			b.batch = f.batch
			lines.touchRange(b.address, uint64(b.bytes), recording.Executed)
		}
		if head.id() != paddingID {
			for word, next := at+1, b.accesses; word < end; word, next = word+1, next+1 {
				address, use := records[word], f.accesses[next]
				switch size, how := uint64(use.size), recording.Touch(use.how); {
				case size == 0:
					word++
					lines.touchRange(address, records[word], how)
				case address%recording.LineBytes+size > recording.LineBytes:
					lines.touchRange(address, size, how)
				default:
					lines.touch(address, how)
				}
			}
		}
		at = end
	}
	return records[at:], instructions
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
