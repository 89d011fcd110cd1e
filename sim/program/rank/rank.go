// Package rank orders a program's loops by how much they matter: by a profile's samples where there are
// any, and else by the work that their code makes likely. It never goes by names.
package rank

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

const (
	hotPercent  = 1  // of a profile's samples make a region hot
	largestStub = 64 // operations in a function with no loop that is taken only to pass work on
	deepestStub = 4
)

type ranker struct {
	*program.Program
	regions   map[*program.Loop]*program.Region
	sums      map[*isa.Instruction][]isa.Sum
	preserved map[isa.Reg]bool // by a call
	scratch   [8]value
}

func newRanker(p *program.Program) *ranker {
	r := &ranker{Program: p, regions: map[*program.Loop]*program.Region{}, sums: map[*isa.Instruction][]isa.Sum{}, preserved: map[isa.Reg]bool{}}
	for _, region := range p.Loops() {
		r.regions[region.Loop] = region
	}
	convention := p.ISA.Convention(false)
	for _, reg := range slices.Concat(convention.Preserved, convention.Fixed) {
		r.preserved[p.ISA.Registers[reg].Whole] = true
	}
	return r
}

// Regions returns what to show of some functions, first what matters most. Plain is what Program.Regions
// gives for them. The result adds each outer loop that outweighs those inside it, and the loops to which a
// stub passes its work. Of a profile it has just what is hot. With no functions, plain is only put in order.
func Regions(p *program.Program, functions []*program.Function, plain []*program.Region) []*program.Region {
	if len(functions) == 0 {
		for _, region := range plain {
			functions = append(functions, region.Function)
		}
		return slices.SortedFunc(slices.Values(plain), byWork(newRanker(p).likelyWork(slices.Compact(functions), map[*program.Function]float64{})))
	}
	if hot := hotRegions(p, functions); hot != nil {
		return hot
	}
	if len(p.Loops()) == 0 || len(p.Loops()) == 1 && plain[0].Loop != nil {
		return plain
	}
	calls, after := map[*program.Function]float64{}, []*program.Region(nil)
	r := newRanker(p)
	if plain[0].Loop == nil {
		functions, after = r.behindStubs(functions, calls), plain
	}
	work := r.likelyWork(functions, calls)
	within := map[*program.Loop]float64{} // the most work of any loop inside
	var loops []*program.Region
	for _, f := range functions {
		for _, loop := range slices.Backward(f.Loops) {
			within[loop.Parent] = max(within[loop.Parent], within[loop], work[loop])
			if region := r.regions[loop]; region != nil && work[loop] > within[loop] && !region.Spins() {
				loops = append(loops, region)
			}
		}
	}
	slices.SortFunc(loops, byWork(work))
	return append(loops, after...)
}

// All lists every region that a user might pick: the marked ones in their order, then the loops, first
// what matters most, and then the functions. The loops of the functions asked for come before the others.
func All(p *program.Program, asked []*program.Function) []*program.Region {
	isAsked := map[*program.Function]bool{}
	for _, f := range asked {
		isAsked[f] = true
	}
	likely, sampled := byWork(newRanker(p).likelyWork(p.Functions, map[*program.Function]float64{})), bySamples(p)
	kind := func(r *program.Region) int {
		switch {
		case r.Loop != nil && isAsked[r.Function]:
			return 1
		case r.Loop != nil:
			return 2
		case r.Blocks() != nil:
			return 3
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(p.All()), func(a, b *program.Region) int {
		if kind(a) != kind(b) || kind(a) == 0 {
			return kind(a) - kind(b)
		}
		return cmp.Or(sampled(a, b), likely(a, b))
	})
}

// byWork leaves loops of the same work in the order of the text.
func byWork(work map[*program.Loop]float64) func(a, b *program.Region) int {
	return func(a, b *program.Region) int {
		// Rounding errors differ between two copies of one loop, and must not order them.
		return cmp.Or(cmp.Compare(float32(work[b.Loop]), float32(work[a.Loop])), a.FirstLine-b.FirstLine)
	}
}

// likelyWork estimates the work of each loop of some functions. Calls says how often each function is called, where
// that is known; otherwise it is once, or as often as the busiest call to it runs in one call of another.
func (r *ranker) likelyWork(functions []*program.Function, calls map[*program.Function]float64) map[*program.Loop]float64 {
	work := map[*program.Loop]float64{}
	for _, f := range functions {
		if f.Loops == nil {
			continue
		}
		e := r.estimate(f)
		for loop, w := range e.work {
			work[loop] = w
		}
		for _, b := range f.Blocks {
			if b.Loop == nil || len(functions) == 1 {
				continue
			}
			for _, callee := range r.callees(b) {
				calls[callee] = max(calls[callee], 1, e.runs[b.Index])
			}
		}
	}
	for loop := range work {
		work[loop] *= cmp.Or(calls[loop.Header.Function], 1)
	}
	return work
}

// behindStubs returns the functions with loops to which small ones without any lead, and sets in chances
// how likely each is to be reached.
func (r *ranker) behindStubs(stubs []*program.Function, chances map[*program.Function]float64) (found []*program.Function) {
	for _, f := range stubs {
		chances[f] = 1
	}
	for range deepestStub {
		var next []*program.Function
		for _, f := range stubs {
			size := 0
			for _, b := range f.Blocks {
				size += b.Size()
			}
			if size > largestStub {
				continue
			}
			runs := r.estimate(f).runs
			for _, b := range f.Blocks {
				for _, callee := range r.callees(b) {
					if chances[callee] > 0 || b.Doomed() || runs[b.Index] == 0 {
						continue
					}
					if chances[callee] = chances[f] * runs[b.Index]; callee.Loops != nil {
						found = append(found, callee)
					} else {
						next = append(next, callee)
					}
				}
			}
		}
		stubs = next
	}
	return found
}

// callees lists the other functions of the file that a block calls or jumps to.
func (r *ranker) callees(b *program.Block) (functions []*program.Function) {
	for i := b.Head; i < b.End && (b.Calls() || b.Leaves); i++ {
		if r.TransferAt(i) == nil {
			continue
		}
		if entry := r.Callee(i).Entry; entry != nil && entry.Function != b.Function {
			functions = append(functions, entry.Function)
		}
	}
	return functions
}
