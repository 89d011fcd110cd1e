package dataflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// A repeated region has no values, so its addresses are found by rehearsing it. With unknowns that
// are large and scrambled, two addresses come out close together only if they are the same sum of the
// same unknowns but for a constant, whatever copies, spills and reloads lie between. With rdi made up as P:
//
//	                       iteration 4   5      6      stride
//	movsd -8(%rdi), %xmm0        P+24    P+32   P+40   P-8, step 8
//	movsd %xmm0, (%rdi)          P+32    P+40   P+48   P,   step 8
//	addq  $8, %rdi
//
// An address that does not advance evenly depends on data. It gets a fresh place in every
// iteration, shared only with accesses that were seen beside it.
const (
	settling = 4 // iterations for copies of induction variables to fall into step
	observed = 4
	near     = 1 << 16 // addresses closer than this are taken to have one base
	unknowns = 1<<44 - 64
	// scattered is the step given to addresses that have none.
	scattered = 2 * near
)

// Strides gives each instruction of a path the addresses that it touches, with sentences on
// what was assumed where those cannot be compared.
func Strides(set *isa.ISA, path *program.Path) (strides []sim.Stride, assumptions []string) {
	strides = make([]sim.Stride, len(path.Code))
	accesses := observe(set, path.Code)
	if accesses == nil {
		return strides, nil
	}
	seen := map[uint64]sighting{}
	for _, a := range accesses {
		a.findStride(seen)
		strides[a.slot] = a.stride
	}
	return strides, describe(path.Code[0].File, accesses)
}

// observe rehearses some iterations of a path, and returns its accesses with their last addresses.
func observe(set *isa.ISA, code []*program.Instruction) (accesses []*access) {
	accessAt, sums := make([]*access, len(code)), make([][]isa.Sum, len(code))
	for slot, in := range code {
		if len(in.Memory) > 0 && in.Flow != isa.Call && in.Flow != isa.Return {
			// Of two operands, as in push (%rax), the implicit one comes last and is the one that moves.
			a := &access{MemoryOperand: in.Memory[len(in.Memory)-1], slot: slot, line: in.Line}
			if set.Registers[a.Index].Class == isa.VectorRegs || set.Registers[a.Base].Class == isa.VectorRegs {
				a.Size, a.gathers = 0, true // it has no one address
			}
			accessAt[slot], accesses = a, append(accesses, a)
		}
	}
	if accesses == nil {
		return nil
	}
	for slot, in := range code {
		sums[slot] = set.Sums(in.Instruction)
	}
	r := newRehearsal(set, nil)
	for i := range settling + observed {
		for slot, in := range code {
			if a, column := accessAt[slot], max(0, i-settling); a != nil {
				a.addresses[column] = r.address(in, a.MemoryOperand)
				r.execute(in, sums[slot], &a.MemoryOperand, a.addresses[column])
			} else if in.Flow == isa.Call && in.Passage != program.Enters {
				r.call()
			} else if in.Passage == 0 {
				r.execute(in, sums[slot], nil, 0)
			}
			r.pass(in)
		}
	}
	return accesses
}

// access is an instruction's memory operand, and where it was seen to go.
type access struct {
	isa.MemoryOperand
	slot, line int
	addresses  [observed]uint64
	stride     sim.Stride
	irregular  bool
	gathers    bool
}

// sighting is an irregular access in one iteration.
type sighting struct {
	*access
	iteration int
}

func (a *access) findStride(seen map[uint64]sighting) {
	step := a.addresses[1] - a.addresses[0]
	for i := 2; i < observed; i++ {
		a.irregular = a.irregular || a.addresses[i]-a.addresses[i-1] != step
	}
	a.stride = sim.Stride{Start: a.addresses[0] - settling*step, Step: int64(step), Size: int32(a.Size)}
	if a.Size == 0 && !a.gathers { // A scalable vector covers at least its first byte.
		a.stride.Size = 1
	}
	if !a.irregular {
		return
	}
	a.stride.Start, a.stride.Step = scramble(a.addresses[0], 1)&unknowns, scattered
	if other, i, ok := a.beside(seen); ok {
		lag := int64(other.iteration - i)
		a.stride.Start = other.stride.Start + uint64(lag*other.stride.Step) + a.addresses[i] - other.addresses[other.iteration]
		return
	}
	for i, address := range a.addresses {
		seen[address/near] = sighting{a, i}
	}
}

// beside finds an access with the same base, in this iteration or one close to it.
func (a *access) beside(seen map[uint64]sighting) (other sighting, iteration int, ok bool) {
	for _, i := range []int{1, observed - 1, 0} {
		for page := a.addresses[i]/near - 1; page != a.addresses[i]/near+2; page++ {
			if other, ok = seen[page]; ok {
				return other, i, true
			}
		}
	}
	return other, 0, false
}

// comparable reports whether two accesses keep a known distance apart. If the size of one is
// not known, only a distance of 0 tells whether they overlap.
func (a *access) comparable(b *access) bool {
	distance := a.stride.Start - b.stride.Start
	return a.stride.Step == b.stride.Step && !a.gathers && !b.gathers && (distance == 0 || a.Size > 0 && b.Size > 0 && distance+near < 2*near)
}

// comparableSets splits the accesses into sets that keep a known distance apart.
func comparableSets(accesses []*access) (sets [][]*access) {
	sorted := slices.SortedFunc(slices.Values(accesses), func(a, b *access) int {
		return cmp.Or(cmp.Compare(a.stride.Step, b.stride.Step), cmp.Compare(min(a.Size, 1), min(b.Size, 1)), cmp.Compare(a.stride.Start+near, b.stride.Start+near))
	})
	for from, i := 0, 1; i <= len(sorted); i++ {
		if i == len(sorted) || !sorted[i].comparable(sorted[i-1]) {
			sets, from = append(sets, sorted[from:i]), i
		}
	}
	return sets
}

func describe(file *syntax.File, accesses []*access) (sentences []string) {
	var stored, loaded [][]int // the lines, by set
	var irregular []int
	for _, set := range comparableSets(accesses) {
		var stores, loads []int
		for _, a := range set {
			if a.Store {
				stores = append(stores, a.line)
			}
			if a.Load {
				loads = append(loads, a.line)
			}
		}
		if stored, loaded = append(stored, stores), append(loaded, loads); set[0].irregular && loads != nil {
			irregular = append(irregular, stores...)
		}
	}
	stores, loads := apartFrom(stored, loaded), apartFrom(loaded, stored)
	if stores != nil {
		sentences = append(sentences, fmt.Sprintf("Addresses that cannot be compared are assumed not to overlap: stored to on %s, loaded from on %s.",
			file.NameLines(stores...), file.NameLines(loads...)))
	}
	if irregular != nil {
		sentences = append(sentences, fmt.Sprintf("The address stored to on %s depends on data, and is assumed to be new in each iteration.", file.NameLines(irregular...)))
	}
	return sentences
}

// apartFrom gathers the lines of each set for which some other set has lines among others.
func apartFrom(lines, others [][]int) (apart []int) {
	total := len(slices.Concat(others...))
	for set := range lines {
		if len(others[set]) < total {
			apart = append(apart, lines[set]...)
		}
	}
	return apart
}
