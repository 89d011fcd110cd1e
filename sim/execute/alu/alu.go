// Package alu is the integer operations that instructions and built-in functions share. A
// 32-bit result is sign-extended, as a register holds it.
package alu

import "math/bits"

func Whole(a uint64) uint64    { return a }
func Extend32(a uint64) uint64 { return uint64(int32(a)) }
func Low32(a uint64) uint64    { return uint64(uint32(a)) }

func Truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

func Equal(a, b uint64) uint64    { return Truth(a == b) }
func Unequal(a, b uint64) uint64  { return Truth(a != b) }
func Less(a, b uint64) uint64     { return Truth(int64(a) < int64(b)) }
func Greater(a, b uint64) uint64  { return Less(b, a) }
func AtLeast(a, b uint64) uint64  { return Less(a, b) ^ 1 }
func AtMost(a, b uint64) uint64   { return Less(b, a) ^ 1 }
func Below(a, b uint64) uint64    { return Truth(a < b) }
func NotBelow(a, b uint64) uint64 { return Truth(a >= b) }

func Add(a, b uint64) uint64            { return a + b }
func Subtract(a, b uint64) uint64       { return a - b }
func Multiply(a, b uint64) uint64       { return a * b }
func Multiply32(a, b uint64) uint64     { return Extend32(a * b) }
func HighSigned(a, b uint64) uint64     { return HighUnsigned(a, b) - a>>63*b - b>>63*a }
func HighSigned32(a, b uint64) uint64   { return Extend32(Extend32(a) * Extend32(b) >> 32) }
func HighUnsigned32(a, b uint64) uint64 { return Extend32(Low32(a) * Low32(b) >> 32) }

func HighUnsigned(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// Division by zero gives RISC-V's results: all ones, and the dividend as remainder. MIPS leaves
// them undefined.

func Divide(a, b uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return uint64(int64(a) / int64(b))
}

func DivideUnsigned(a, b uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return a / b
}

func Remainder(a, b uint64) uint64           { return a - Divide(a, b)*b }
func RemainderUnsigned(a, b uint64) uint64   { return a - DivideUnsigned(a, b)*b }
func Divide32(a, b uint64) uint64            { return Extend32(Divide(Extend32(a), Extend32(b))) }
func DivideUnsigned32(a, b uint64) uint64    { return Extend32(DivideUnsigned(Low32(a), Low32(b))) }
func Remainder32(a, b uint64) uint64         { return Extend32(a - Divide32(a, b)*b) }
func RemainderUnsigned32(a, b uint64) uint64 { return Extend32(a - DivideUnsigned32(a, b)*b) }

func SwapInHalves(a uint64) uint64 {
	const even = 0x00ff00ff00ff00ff
	return a&even<<8 | a>>8&even
}

// SignExtend widens a value of size bytes.
func SignExtend(value uint64, size uint8) uint64 {
	return uint64(int64(value<<(64-8*size)) >> (64 - 8*size))
}

// LowBytes is a mask of size bytes, from 1 to 8.
func LowBytes(size uint8) uint64 { return ^uint64(0) >> ((64 - 8*size) & 63) }
