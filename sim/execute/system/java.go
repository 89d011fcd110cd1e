package execute

import (
	"math"
	"strconv"
	"strings"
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
		return withPoint(strconv.FormatFloat(value, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, bits), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(digits) + "E" + strconv.Itoa(power)
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

const javaMultiplier, javaMask = 0x5deece66d, 1<<48 - 1

func javaSeed(seed uint64) uint64 { return (seed ^ javaMultiplier) & javaMask }

func (c *core) randomBits(n int) uint64 {
	c.set(randomReg, (c.regs[randomReg]*javaMultiplier+0xb)&javaMask)
	return c.regs[randomReg] >> (48 - n)
}

func (c *core) randomBelow(bound int32) uint64 {
	if bound <= 0 {
		c.fail(faultf("the upper bound of a random number must be positive, not %d", bound))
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
