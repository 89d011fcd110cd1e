package dataflow

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Set is a set of one instruction set's register units.
type Set []uint64

func NewSet(isa *isa.ISA, regs ...isa.Reg) Set {
	s := make(Set, (isa.RegUnits+63)/64)
	for _, reg := range regs {
		s.Add(isa.Registers[reg].Units...)
	}
	return s
}

func (s Set) Has(units ...isa.RegUnit) bool {
	for _, unit := range units {
		if s[unit/64]&(1<<(unit%64)) != 0 {
			return true
		}
	}
	return false
}

func (s Set) Add(units ...isa.RegUnit) {
	for _, unit := range units {
		s[unit/64] |= 1 << (unit % 64)
	}
}

func (s Set) Remove(units ...isa.RegUnit) {
	for _, unit := range units {
		s[unit/64] &^= 1 << (unit % 64)
	}
}

// Units yields the members in order.
func (s Set) Units() iter.Seq[isa.RegUnit] {
	return func(yield func(isa.RegUnit) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(isa.RegUnit(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Union adds another set's members, and reports whether any was new.
func (s Set) Union(other Set) (grew bool) {
	for i, word := range other {
		grew = grew || word&^s[i] != 0
		s[i] |= word
	}
	return grew
}

// Subtract takes out the members of another set.
func (s Set) Subtract(other Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// Intersect keeps only the members of another set.
func (s Set) Intersect(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// shift renumbers the members as an instruction does the x87 stack, or undoes that.
func (s Set) shift(shifts []isa.Shift[isa.RegUnit], undo bool) {
	var members []isa.RegUnit
	for _, shift := range shifts {
		if undo {
			shift.From, shift.To = shift.To, shift.From
		}
		if s.Has(shift.From) {
			members = append(members, shift.To)
		}
		s.Remove(shift.From)
	}
	s.Add(members...)
}

// Size counts the members.
func (s Set) Size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// united returns a new set with the members of all.
func united(first Set, others ...Set) Set {
	s := slices.Clone(first)
	for _, other := range others {
		s.Union(other)
	}
	return s
}

// newSets makes n empty sets in one allocation.
func newSets(isa *isa.ISA, n int) []Set {
	words := len(NewSet(isa))
	slab, sets := make(Set, n*words), make([]Set, n)
	for i := range sets {
		sets[i] = slab[i*words : (i+1)*words : (i+1)*words]
	}
	return sets
}
