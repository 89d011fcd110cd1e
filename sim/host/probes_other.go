//go:build !amd64 && !arm64

package host

const hasProbes = false

func ticks() uint64           { return 0 }
func add(int)                 {}
func chase(*byte, []uint32)   {}
func gather(*byte, []uint32)  {}
func sweep(*byte, int)        {}
func toss(uint64, int) uint64 { return 0 }
func interpret([]uint8)       {}
func call(int)                {}
