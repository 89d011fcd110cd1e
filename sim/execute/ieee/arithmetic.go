package ieee

import (
	"math"
	"math/bits"
)

// term is ±significand × 2^exponent, exactly, with two spare bits on top for a sum's carry.
type term struct {
	negative    bool
	exponent    int
	significand wide
}

func (n number) term() term {
	return term{n.negative, n.exponent - 62, wide{n.significand >> 2, n.significand << 62}}
}

func product(a, b number) term {
	// A significand's low eleven bits are zero, so the shifts lose nothing.
	hi, lo := bits.Mul64(a.significand>>1, b.significand>>1)
	return term{a.negative != b.negative, a.exponent + b.exponent + 2, wide{hi, lo}}
}

func (t term) number() number {
	excess := bits.Len64(t.significand.hi)
	return number{t.negative, t.exponent + excess, t.significand.shiftJamming(excess).lo}
}

// sum adds two terms and rounds. Bits are only jammed when the terms are so far apart that
// little can cancel.
func (e *Env) sum(f Format, a, b term) uint64 {
	if a.significand == (wide{}) || b.significand != (wide{}) && a.exponent < b.exponent {
		a, b = b, a
	}
	if b.significand != (wide{}) {
		b.significand = b.significand.shiftJamming(a.exponent - b.exponent)
	}
	x, y, carry := a.significand, b.significand, uint64(0)
	if a.negative == b.negative {
		x.lo, carry = bits.Add64(x.lo, y.lo, 0)
		x.hi += y.hi + carry
		return e.round(f, term{a.negative, a.exponent, x}.number())
	}
	if x == y {
		return f.signed(e.Rounding == Down, 0)
	}
	if x.less(y) {
		x, y, a.negative = y, x, b.negative
	}
	x.lo, carry = bits.Sub64(x.lo, y.lo, 0)
	x.hi -= y.hi + carry
	return e.round(f, term{a.negative, a.exponent, x}.number())
}

func (e *Env) Add(f Format, a, b uint64) uint64 {
	switch {
	case e.anyNaN(f, a, b):
		return f.NaN()
	case f.isInfinite(a) && b == a^f.Sign():
		return e.invalid(f)
	case f.isInfinite(a):
		return a
	case f.isInfinite(b):
		return b
	}
	return e.sum(f, f.unpack(a).term(), f.unpack(b).term())
}

func (e *Env) Subtract(f Format, a, b uint64) uint64 { return e.Add(f, a, b^f.Sign()) }

func (e *Env) Multiply(f Format, a, b uint64) uint64 {
	switch {
	case e.anyNaN(f, a, b):
		return f.NaN()
	case !f.isInfinite(a) && !f.isInfinite(b):
		return e.round(f, product(f.unpack(a), f.unpack(b)).number())
	case f.isZero(a) || f.isZero(b):
		return e.invalid(f)
	}
	return f.signed(f.isNegative(a^b), f.infinity())
}

// MultiplyAdd returns a × b + c, rounded once.
func (e *Env) MultiplyAdd(f Format, a, b, c uint64) uint64 {
	switch {
	case max(f.magnitude(a), f.magnitude(b)) >= f.infinity():
		return e.Add(f, e.Multiply(f, a, b), c)
	case e.anyNaN(f, c, c):
		return f.NaN()
	case f.isInfinite(c):
		return c
	}
	return e.sum(f, product(f.unpack(a), f.unpack(b)), f.unpack(c).term())
}

func (e *Env) Divide(f Format, a, b uint64) uint64 {
	negative := f.isNegative(a ^ b)
	switch {
	case e.anyNaN(f, a, b):
		return f.NaN()
	case f.isInfinite(a) && f.isInfinite(b), f.isZero(a) && f.isZero(b):
		return e.invalid(f)
	case f.isInfinite(a):
		return f.signed(negative, f.infinity())
	case f.isZero(b):
		e.Flags |= DivideByZero
		return f.signed(negative, f.infinity())
	case f.isInfinite(b):
		return f.signed(negative, 0)
	}
	x, y := f.unpack(a), f.unpack(b)
	quotient, remainder := bits.Div64(x.significand>>1, 0, y.significand)
	return e.round(f, number{negative, x.exponent - y.exponent - 63, quotient | jam(remainder)})
}

func (e *Env) SquareRoot(f Format, a uint64) uint64 {
	switch {
	case e.anyNaN(f, a, a):
		return f.NaN()
	case f.isZero(a), a == f.infinity():
		return a
	case f.isNegative(a):
		return e.invalid(f)
	}
	// Scale to about 112 bits and an even exponent; the host's root is then within a few
	// units of the 56-bit integer one.
	x := f.unpack(a)
	scale := 48 + x.exponent&1
	square := wide{x.significand >> (64 - scale), x.significand << scale}
	root := uint64(math.Sqrt(math.Ldexp(float64(x.significand), scale))) + 32
	for square.less(squared(root)) {
		root--
	}
	sticky := root << 1
	if squared(root) != square {
		sticky |= 1
	}
	return e.round(f, number{false, (x.exponent-scale)/2 - 1, sticky})
}

func squared(a uint64) wide {
	hi, lo := bits.Mul64(a, a)
	return wide{hi, lo}
}
