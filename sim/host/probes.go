//go:build amd64 || arm64

package host

// The probes are written in assembly, so that no compiler setting changes what is timed.

const hasProbes = true

// ticks reads a counter of steady rate, once all earlier instructions have finished.
func ticks() uint64

// add makes a chain of 16n additions, which take a cycle each.
func add(n int)

// chase loads the word at each offset, which must hold that offset, and adds the way to the next. So each
// step takes the load's latency and one cycle, and no core can guess the values or follow them as pointers.
//
//go:noescape
func chase(base *byte, offsets []uint32)

// gather loads the same words, but none waits for another. It takes the offsets in fours.
//
//go:noescape
func gather(base *byte, offsets []uint32)

// sweep loads from each of n lines, in order.
//
//go:noescape
func sweep(base *byte, n int)

// toss steps a linear feedback shift register n times, and branches on each bit that comes out. A
// state of 0 stays 0. It returns the last state.
func toss(state uint64, n int) uint64

// interpret makes one indirect jump for each opcode, to one of eight places.
//
//go:noescape
func interpret(opcodes []uint8)

// call makes 4n calls of a function that only returns.
func call(n int)
