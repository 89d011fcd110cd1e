package ieee

// Convert changes a value's format.
func (e *Env) Convert(to, from Format, a uint64) uint64 {
	switch {
	case e.anyNaN(from, a, a):
		return to.NaN()
	case from.isInfinite(a):
		return to.signed(from.isNegative(a), to.infinity())
	}
	return e.round(to, from.unpack(a))
}

type Integer struct {
	Bits   int
	Signed bool
}

// FromInteger converts the low bits of a.
func (e *Env) FromInteger(to Format, from Integer, a uint64) uint64 {
	unused := 64 - from.Bits
	a <<= unused
	negative := from.Signed && int64(a) < 0
	if negative {
		a = -a
	}
	return e.round(to, number{negative, -unused, a})
}

// ToInteger rounds to an integer. One that is out of range is Invalid and gives the nearest
// limit; a NaN gives the upper one.
func (e *Env) ToInteger(to Integer, from Format, a uint64) uint64 {
	n := from.unpack(a)
	n.negative = n.negative && !from.isNaN(a)
	limit := ^uint64(0) >> (64 - to.Bits)
	if to.Signed {
		limit >>= 1
	}
	if n.negative {
		limit = (limit + 1) & (1<<to.Bits - 1)
	}
	magnitude, inexact := n.significand, false
	if n.exponent < 0 {
		magnitude, inexact = e.shiftRounding(n, -n.exponent)
	}
	if n.exponent > 0 || magnitude > limit {
		magnitude = limit
		e.Flags |= Invalid
	} else if inexact {
		e.Flags |= Inexact
	}
	if n.negative {
		return -magnitude
	}
	return magnitude
}

// Relation is how two values compare, laid out as in MIPS's condition field.
type Relation uint8

const (
	Greater   Relation = 0
	Unordered Relation = 1
	Equal     Relation = 2
	Less      Relation = 4
)

// Compare relates a to b. Unless it is quiet, any NaN is Invalid.
func (e *Env) Compare(f Format, a, b uint64, quiet bool) Relation {
	switch {
	case e.anyNaN(f, a, b):
		if !quiet {
			e.Flags |= Invalid
		}
		return Unordered
	case a == b || f.isZero(a|b):
		return Equal
	case f.rank(a) < f.rank(b):
		return Less
	}
	return Greater
}

// rank orders numbers, with -0 below +0.
func (f Format) rank(a uint64) int64 {
	if f.isNegative(a) {
		return ^int64(f.magnitude(a))
	}
	return int64(a)
}

// Minimum returns the lesser number; a NaN loses to any.
func (e *Env) Minimum(f Format, a, b uint64) uint64 { return e.choose(f, a, b, f.rank(a) < f.rank(b)) }

// Maximum returns the greater number; a NaN loses to any.
func (e *Env) Maximum(f Format, a, b uint64) uint64 { return e.choose(f, a, b, f.rank(a) > f.rank(b)) }

func (e *Env) choose(f Format, a, b uint64, first bool) uint64 {
	if e.anyNaN(f, a, b) {
		if first = f.isNaN(b); first && f.isNaN(a) {
			return f.NaN()
		}
	}
	if first {
		return a
	}
	return b
}

// Class numbers a value's kind: 0 to 7 from -∞ through the normal numbers, subnormals and
// zeros to +∞, then 8 for a signalling NaN and 9 for a quiet one.
func (f Format) Class(a uint64) int {
	class := 6
	switch {
	case f.isSignalling(a):
		return 8
	case f.isNaN(a):
		return 9
	case f.isInfinite(a):
		class = 7
	case f.isZero(a):
		class = 4
	case f.magnitude(a)>>f.fractionBits() == 0:
		class = 5
	}
	if f.isNegative(a) {
		return 7 - class
	}
	return class
}
