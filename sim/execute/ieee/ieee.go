// Package ieee is IEEE 754 arithmetic on the bits of singles and doubles, with the five
// rounding modes and five exception flags that the host's arithmetic hides.
//
// Each operation unpacks its operands to a sign, an integer significand and a power of two,
// computes enough of the exact result, and rounds once. Bits that are shifted away are
// "jammed": ORed into the lowest bit kept, which is all that rounding needs of them. Where the
// standard leaves a choice, RISC-V's is taken: NaNs are canonical, tininess is detected after
// rounding, and conversions to integers saturate.
package ieee

import "math/bits"

// Format is a binary interchange format, by its width.
type Format uint8

const (
	Single Format = 32
	Double Format = 64
)

// Rounding is a rounding mode, numbered as in RISC-V's frm.
type Rounding uint8

const (
	NearestEven Rounding = iota
	TowardZero
	Down
	Up
	NearestAway
)

// Flags are exceptions, laid out as in RISC-V's fflags.
type Flags uint8

const (
	Inexact Flags = 1 << iota
	Underflow
	Overflow
	DivideByZero
	Invalid
)

// Env is the mode that operations use and the flags that they have raised.
type Env struct {
	Rounding Rounding
	Flags    Flags
}

func (f Format) fractionBits() int {
	if f == Single {
		return 23
	}
	return 52
}

func (f Format) bias() int { return 1<<(int(f)-f.fractionBits()-2) - 1 }

func (f Format) Sign() uint64 { return 1 << (f - 1) }

// NaN is the canonical quiet NaN.
func (f Format) NaN() uint64 { return f.infinity() | f.quietBit() }

func (f Format) infinity() uint64           { return f.Sign() - 1<<f.fractionBits() }
func (f Format) quietBit() uint64           { return 1 << (f.fractionBits() - 1) }
func (f Format) magnitude(a uint64) uint64  { return a & (f.Sign() - 1) }
func (f Format) isNaN(a uint64) bool        { return f.magnitude(a) > f.infinity() }
func (f Format) isSignalling(a uint64) bool { return f.isNaN(a) && a&f.quietBit() == 0 }
func (f Format) isInfinite(a uint64) bool   { return f.magnitude(a) == f.infinity() }
func (f Format) isZero(a uint64) bool       { return f.magnitude(a) == 0 }
func (f Format) isNegative(a uint64) bool   { return a&f.Sign() != 0 }

func (f Format) signed(negative bool, magnitude uint64) uint64 {
	if negative {
		return f.Sign() | magnitude
	}
	return magnitude
}

// number is ±significand × 2^exponent.
type number struct {
	negative    bool
	exponent    int
	significand uint64
}

// unpack takes a finite value apart. Unless it is zero, its significand's top bit is set.
func (f Format) unpack(a uint64) number {
	width := f.fractionBits()
	field, significand := int(f.magnitude(a)>>width), a&(1<<width-1)
	if field != 0 {
		significand |= 1 << width
	}
	return number{f.isNegative(a), max(field, 1) - f.bias() - width, significand}.normalised()
}

func (n number) normalised() number {
	shift := bits.LeadingZeros64(n.significand)
	return number{n.negative, n.exponent - shift, n.significand << shift}
}

// round packs a number into a format.
func (e *Env) round(f Format, n number) uint64 {
	if n.significand == 0 {
		return f.signed(n.negative, 0)
	}
	n = n.normalised()
	width := f.fractionBits()
	field, excess := n.exponent+63+f.bias(), 63-width
	kept, inexact := e.shiftRounding(n, excess)
	if field < 1 {
		tiny := field < 0 || kept>>(width+1) == 0
		if kept, inexact = e.shiftRounding(n, excess+1-field); tiny && inexact {
			e.Flags |= Underflow
		}
		field = 1
	}
	if inexact {
		e.Flags |= Inexact
	}
	// The hidden bit, or a carry out of it, adds to the exponent field.
	magnitude := uint64(min(field-1, 2*f.bias()))<<width + kept
	if magnitude >= f.infinity() {
		e.Flags |= Overflow | Inexact
		if magnitude = f.infinity(); !e.roundsAway(n.negative, true, 1<<63|1) {
			magnitude--
		}
	}
	return f.signed(n.negative, magnitude)
}

// shiftRounding drops the low bits of a significand, at least one.
func (e *Env) shiftRounding(n number, shift int) (kept uint64, inexact bool) {
	both := wide{n.significand, 0}.shiftJamming(shift)
	if kept = both.hi; e.roundsAway(n.negative, kept&1 != 0, both.lo) {
		kept++
	}
	return kept, both.lo != 0
}

// roundsAway reports whether a dropped fraction, in units of 2^-64, adds one to a magnitude.
func (e *Env) roundsAway(negative, odd bool, fraction uint64) bool {
	const half = 1 << 63
	switch e.Rounding {
	case NearestEven:
		return fraction > half || fraction == half && odd
	case NearestAway:
		return fraction >= half
	case TowardZero:
		return false
	}
	return fraction != 0 && negative == (e.Rounding == Down)
}

// wide is a 128-bit integer.
type wide struct{ hi, lo uint64 }

func (w wide) shiftJamming(shift int) wide {
	if shift >= 64 {
		w, shift = wide{0, w.hi | jam(w.lo)}, min(shift-64, 64)
	}
	return wide{w.hi >> shift, w.hi<<(64-shift) | w.lo>>shift | jam(w.lo<<(64-shift))}
}

func (w wide) less(other wide) bool { return w.hi < other.hi || w.hi == other.hi && w.lo < other.lo }

func jam(lost uint64) uint64 { return min(lost, 1) }

func (e *Env) invalid(f Format) uint64 {
	e.Flags |= Invalid
	return f.NaN()
}

// anyNaN reports whether either operand is a NaN, and raises Invalid for a signalling one.
func (e *Env) anyNaN(f Format, a, b uint64) bool {
	if !f.isNaN(a) && !f.isNaN(b) {
		return false
	}
	if f.isSignalling(a) || f.isSignalling(b) {
		e.Flags |= Invalid
	}
	return true
}
