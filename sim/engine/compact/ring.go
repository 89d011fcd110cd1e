// Package compact holds the small values in which engines keep their state without allocating:
// a queue, an event packed into a word, and a fingerprint.
package compact

import (
	"math/bits"
	"unsafe"

	"github.com/pipescope/pipescope/sim"
)

// Ring is a queue whose items keep their index, First <= i < Next, for as long as they are
// in it. It grows to the most that it has held, and then allocates no more.
type Ring[T any] struct {
	items       []T // a power of two in number
	First, Next int64
}

// At returns an item. The pointer is good until the next Push.
func (r *Ring[T]) At(i int64) *T { return &r.items[int(i)&(len(r.items)-1)] }

// Last returns the newest item.
func (r *Ring[T]) Last() *T { return r.At(r.Next - 1) }

// Len counts the items.
func (r *Ring[T]) Len() int { return int(r.Next - r.First) }

// Push adds an item at the end. It holds whatever was last stored in its place.
func (r *Ring[T]) Push() *T {
	if r.Full() {
		r.Grow()
	}
	return r.Add()
}

// Full, Grow and Add are the steps of Push, for the callers that need them inlined.
func (r *Ring[T]) Full() bool { return r.Len() == len(r.items) }

// Grow doubles the ring's room.
func (r *Ring[T]) Grow() { r.resize(max(16, 2*len(r.items))) }

// Add is Push for a ring that is not full.
func (r *Ring[T]) Add() *T {
	r.Next++
	return r.At(r.Next - 1)
}

// AppendTo appends the items from <= i < to to a slice.
func (r *Ring[T]) AppendTo(slice []T, from, to int64) []T {
	// A copy is worth its call only for a long run.
	if start, n := int(from)&(len(r.items)-1), int(to-from); n > 4 && start+n <= len(r.items) {
		return append(slice, r.items[start:start+n]...)
	}
	for i := from; i < to; i++ {
		slice = append(slice, *r.At(i))
	}
	return slice
}

// Clone returns a shallow copy that is no larger than it has to be.
func (r Ring[T]) Clone() Ring[T] {
	r.resize(r.leastSize())
	return r
}

// Footprint returns the bytes that a clone's items take.
func (r *Ring[T]) Footprint() int {
	var item T
	return r.leastSize() * int(unsafe.Sizeof(item))
}

func (r *Ring[T]) leastSize() int {
	if r.Len() == 0 {
		return 0
	}
	return 1 << bits.Len(uint(r.Len()-1))
}

func (r *Ring[T]) resize(size int) {
	old := *r
	r.items = make([]T, size)
	for i := r.First; i < r.Next; i++ {
		*r.At(i) = *old.At(i)
	}
}

// CloneRecords is Clone for a ring of records, whose lists it copies too.
func CloneRecords(from *Ring[sim.Record]) Ring[sim.Record] {
	clone := Ring[sim.Record]{items: make([]sim.Record, from.leastSize()), First: from.First, Next: from.Next}
	for i := from.First; i < from.Next; i++ {
		clone.At(i).CopyFrom(from.At(i))
	}
	return clone
}
