package system

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/execute/process"
)

// MARS and RARS are written in Java, and their programs see its number formats and its random
// numbers, both of which its specification fixes.

// javaFloat has the fewest digits that read back, and at least one after the point: 5.0, 1.25E7.
func javaFloat(value float64, bits int) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	case size == 0 || size >= 1e-3 && size < 1e7:
		return WithPoint(strconv.FormatFloat(value, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, bits), "e")
	power, _ := strconv.Atoi(exponent)
	return WithPoint(digits) + "E" + strconv.Itoa(power)
}

// WithPoint makes a whole number look like a real one.
func WithPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

// randomBits steps the generator. Its state is kept as the seed that would give it.
func (c *call) randomBits(n int) uint64 {
	const multiplier, mask = 0x5deece66d, 1<<48 - 1
	state := ((c.Regs[process.RandomReg]^multiplier)*multiplier + 0xb) & mask
	c.Set(process.RandomReg, state^multiplier)
	return state >> (48 - n)
}

func (c *call) randomBelow(bound int32) uint64 {
	if bound <= 0 {
		c.Failf("the upper bound of a random number must be positive, not %d", bound)
		return 0
	}
	n := uint64(bound)
	if n&(n-1) == 0 {
		return n * c.randomBits(31) >> 31
	}
	for {
		// A draw from the last, partial run of n values would be biased.
		if draw := c.randomBits(31); draw-draw%n+n <= 1<<31 {
			return draw % n
		}
	}
}
