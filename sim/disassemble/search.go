package disassemble

// A binary is searched for loops when no region is named. All of a small one is listed. Of a large one
// that would take gigabytes, so each function is decoded, weighed and dropped, and only the most promising
// are then listed. One that is larger still is not decoded at all, and the user picks a function by name.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/sim/words"
)

// Limits, in bytes of code.
const (
	// MaxWhole is the most that is listed whole, unless the request is for all.
	MaxWhole = 2 << 20
	// MaxSearched is the most that is searched, and the most that a name may select.
	MaxSearched = 16 << 20
	// maxPromising is how much is listed of a binary between the two, before what that calls.
	maxPromising = 64 << 10
)

// search lists what there is room for, and reports whether the binary could be searched.
func (r *reader) search() bool {
	work := slices.DeleteFunc(slices.Clone(r.pieces), func(s object.Symbol) bool { return !r.isWork(s) })
	switch size := bytesOf(work); {
	case size > MaxSearched:
		return false
	case size <= MaxWhole || r.Whole:
		r.add(work)
		return true
	}
	type weighed struct {
		object.Symbol
		promise int
	}
	all := make([]weighed, len(work))
	r.each(work, func(d *decoder, i int) { all[i] = weighed{work[i], d.sweep(work[i]).promise()} })
	all = slices.DeleteFunc(all, func(w weighed) bool { return w.promise == 0 })
	slices.SortStableFunc(all, func(a, b weighed) int { return cmp.Compare(b.promise, a.promise) })
	var chosen []object.Symbol
	room := uint64(maxPromising)
	for _, w := range all {
		if w.Size <= room {
			chosen, room = append(chosen, w.Symbol), room-w.Size
		}
	}
	r.addCallees(r.add(chosen), maxPromising/4)
	r.notes = append(r.notes, fmt.Sprintf("the binary is large, so of its %s with loops only the %s most like kernels are read; --region names any other, and --format json has them all",
		words.Count(len(all), "function"), words.Thousands(len(chosen))))
	return len(chosen) > 0
}

// promise is 0 for a function with no loop. Otherwise it grows with the longest stretch that a backward
// branch closes with no call or return in it, and with that stretch's share of the function. A Go
// program's own package comes before its libraries.
func (f *function) promise() int {
	if f.findLoops(); !f.loops {
		return 0
	}
	const ownPackage = 1 << 24
	longest, barrier := 0, -1
	for i, e := range f.exits {
		if e.flow == isa.Call || e.flow == isa.Return {
			barrier = e.at
		} else if top, _ := f.indexOf(e.target); f.branchesWithin(i) && top > barrier {
			longest = max(longest, e.at-top)
		}
	}
	promise := 1 + longest*longest/len(f.code)
	if strings.HasPrefix(f.Name, "main.") {
		promise += ownPackage
	}
	return promise
}

// findLoops searches from exit to exit for a cycle. It is only a sieve: sim/program finds the loops themselves.
func (f *function) findLoops() {
	const open, closed = 1, 2
	marks := make([]uint8, len(f.exits))
	after := func(address uint64) int {
		at, _ := f.indexOf(address)
		i, _ := slices.BinarySearchFunc(f.exits, at, func(e exit, at int) int { return e.at - at })
		return i
	}
	var search func(i int)
	search = func(i int) {
		if i == len(f.exits) || marks[i] != 0 {
			f.loops = f.loops || i < len(f.exits) && marks[i] == open
			return
		}
		marks[i] = open
		e := &f.exits[i]
		if e.flow == isa.Branch || e.flow == isa.Call {
			search(i + 1)
		}
		if f.branchesWithin(i) {
			search(after(e.target))
		}
		for _, target := range e.cases {
			search(after(target))
		}
		marks[i] = closed
	}
	for i := range f.exits {
		if marks[i] == 0 {
			search(i)
		}
	}
	top := len(f.exits)
	for i := len(f.exits) - 1; i >= 0 && f.loops; i-- {
		if f.branchesWithin(i) {
			top = min(top, after(f.exits[i].target))
		}
		f.exits[i].looped = top <= i
	}
}

// branchesWithin is false of the jump with which a function of Go's starts again, once it has called for more stack.
func (f *function) branchesWithin(i int) bool {
	e := &f.exits[i]
	restarts := e.target == f.Address && i > 0 && i == len(f.exits)-1 && f.exits[i-1].flow == isa.Call
	return e.known && e.flow != isa.Call && f.holds(e.target) && !restarts
}
