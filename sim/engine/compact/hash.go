package compact

import "math/bits"

// Hash accumulates a fingerprint of an engine's state.
type Hash uint64

// Add mixes in three values. They are multiplied apart, so that a call costs about as
// much as a single value would.
func (h *Hash) Add(a, b, c int64) {
	const odd1, odd2, odd3, odd4 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0xd6e8feb86659fd93
	high, low := bits.Mul64(uint64(*h)^(uint64(a)*odd1+uint64(b)*odd2+uint64(c)*odd3+odd4), odd1)
	*h = Hash(high ^ low)
}

// Bit is 1 for true, for hashing.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
