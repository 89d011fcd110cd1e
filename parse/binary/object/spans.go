package object

import (
	"cmp"
	"slices"
)

// span says something of the addresses from <= a < to.
type span[T any] struct {
	from, to uint64
	value    T
}

// spans are looked up by address, once sorted. One ends where the next starts, if not before.
type spans[T any] []span[T]

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.from, b.from) })
}

// after returns the index of the first span that starts after an address.
func (s spans[T]) after(address uint64) int {
	next, _ := slices.BinarySearchFunc(s, address, func(s span[T], address uint64) int {
		if s.from <= address {
			return -1
		}
		return 1
	})
	return next
}

// holding returns the span with an address in it, or nil.
func (s spans[T]) holding(address uint64) *span[T] {
	if next := s.after(address); next > 0 && address < s[next-1].to {
		return &s[next-1]
	}
	return nil
}

// at returns what is said of an address, or nil; and the address at which that changes.
func (s spans[T]) at(address uint64) (value *T, until uint64) {
	next := s.after(address)
	until = 1<<64 - 1
	if next < len(s) {
		until = s[next].from
	}
	if next > 0 && address < s[next-1].to {
		return &s[next-1].value, min(until, s[next-1].to)
	}
	return nil, until
}
