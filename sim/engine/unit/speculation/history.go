package speculation

import (
	"math"
	"math/bits"
)

// tables is how many lengths of history are kept.
const tables = 4

// history hashes the latest taken branches, at lengths that grow geometrically. As in today's
// cores, a branch that is not taken leaves no trace: the path implies it.
type history struct {
	lengths [tables]uint32
	hashes  [tables]uint64
	powers  [tables]uint64 // of multiplier, by the lengths
	taken   [1024]uint64   // a ring
	count   uint32
}

func newHistory(longest int) (h history) {
	const shortest = 4
	for i := range h.lengths {
		h.lengths[i] = uint32(min(float64(longest), math.Round(shortest*math.Pow(float64(longest)/shortest, float64(i)/(tables-1)))))
		h.powers[i] = 1
		for range h.lengths[i] {
			h.powers[i] *= multiplier
		}
	}
	return h
}

// add rolls a branch into each hash, and out of it the one that has grown too old.
func (h *history) add(pc, target uint64) {
	mark := (pc ^ bits.RotateLeft64(target, 23)) * 0x9e3779b97f4a7c15
	mark ^= mark >> 29
	h.taken[h.count%uint32(len(h.taken))] = mark
	for i, length := range h.lengths {
		h.hashes[i] = h.hashes[i]*multiplier + mark - h.taken[(h.count-length)%uint32(len(h.taken))]*h.powers[i]
	}
	h.count++
}

const multiplier = 0x100000001b3
