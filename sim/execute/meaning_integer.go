package execute

import "math/bits"

// The integer operations that more than one definition uses.

func whole(a uint64) uint64    { return a }
func extend32(a uint64) uint64 { return uint64(int32(a)) }
func low32(a uint64) uint64    { return uint64(uint32(a)) }

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

func equal(a, b uint64) uint64    { return truth(a == b) }
func unequal(a, b uint64) uint64  { return truth(a != b) }
func less(a, b uint64) uint64     { return truth(int64(a) < int64(b)) }
func greater(a, b uint64) uint64  { return less(b, a) }
func atLeast(a, b uint64) uint64  { return less(a, b) ^ 1 }
func atMost(a, b uint64) uint64   { return less(b, a) ^ 1 }
func below(a, b uint64) uint64    { return truth(a < b) }
func notBelow(a, b uint64) uint64 { return truth(a >= b) }

func add(a, b uint64) uint64            { return a + b }
func subtract(a, b uint64) uint64       { return a - b }
func multiply(a, b uint64) uint64       { return a * b }
func multiply32(a, b uint64) uint64     { return extend32(a * b) }
func highSigned(a, b uint64) uint64     { return highUnsigned(a, b) - a>>63*b - b>>63*a }
func highSigned32(a, b uint64) uint64   { return extend32(extend32(a) * extend32(b) >> 32) }
func highUnsigned32(a, b uint64) uint64 { return extend32(low32(a) * low32(b) >> 32) }

func highUnsigned(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// Division by zero gives RISC-V's results: all ones, and the dividend as remainder. MIPS leaves
// them undefined.

func divide(a, b uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return uint64(int64(a) / int64(b))
}

func divideUnsigned(a, b uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return a / b
}

func remainder(a, b uint64) uint64           { return a - divide(a, b)*b }
func remainderUnsigned(a, b uint64) uint64   { return a - divideUnsigned(a, b)*b }
func divide32(a, b uint64) uint64            { return extend32(divide(extend32(a), extend32(b))) }
func divideUnsigned32(a, b uint64) uint64    { return extend32(divideUnsigned(low32(a), low32(b))) }
func remainder32(a, b uint64) uint64         { return extend32(a - divide32(a, b)*b) }
func remainderUnsigned32(a, b uint64) uint64 { return extend32(a - divideUnsigned32(a, b)*b) }

func swapInHalves(a uint64) uint64 {
	const even = 0x00ff00ff00ff00ff
	return a&even<<8 | a>>8&even
}

// checked64 traps if operands that agree in sign, once b's is flipped, give the other sign.
func checked64(f func(a, b uint64) uint64, flip uint64) meaning {
	return performing(func(c *core, in *instruction) {
		a, b := c.in[0], c.in[1]+in.imm
		if c.out[0] = f(a, b); int64((a^c.out[0])&^(a^b^flip)) < 0 {
			c.fail(overflow())
		}
	})
}

// computingEach has a function for each of its results.
func computingEach(fs ...func(a, b uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		for i, f := range fs {
			c.out[i] = f(c.in[0], c.in[1])
		}
	})
}

// accumulating combines HI and LO with a product.
func accumulating(f func(a, b uint64) uint64, widen func(uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		sum := f(c.in[2]<<32|low32(c.in[3]), widen(c.in[0])*widen(c.in[1]))
		c.out[0], c.out[1] = extend32(sum>>32), extend32(sum)
	})
}

// extracting takes the extra bits at position imm.
func extracting(narrow func(uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) { c.out[0] = narrow(c.in[0] >> in.imm & (1<<in.extra - 1)) })
}

// inserting replaces the extra bits at position imm.
func inserting(narrow func(uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) {
		mask := uint64(1<<in.extra-1) << in.imm
		c.out[0] = narrow(c.in[0]&^mask | c.in[1]<<in.imm&mask)
	})
}

// movingIf replaces a by b if the third source passes a test against zero.
func movingIf(test func(a, b uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) { c.out[0] = c.in[test(c.in[2], 0)] })
}
