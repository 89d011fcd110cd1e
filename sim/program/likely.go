package program

import (
	"container/heap"
	"math"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// The likeliest path takes the likelier way at each branch. Where that leads nowhere, it is the
// shortest, when an edge's length is the logarithm of how much less likely it is than the best from
// its block. Odds come from the profile if there is one, and else from how compilers lay code out,
// much as in Ball and Larus's "Branch Prediction for Free" (1993).
const (
	fallThroughOdds = 2.25
	backwardOdds    = 3   // within a loop
	tableOdds       = 10  // for passing a switch's range check
	defaultOdds     = 0.1 // for its default
	callOdds        = 0.3
	returnOdds      = 0.3
	coldOdds        = 0.01
	unsampledOdds   = 1e-4 // in percent of samples an instruction
)

// route is a search for the likeliest way through a loop, back to its header, or, with no
// loop, through a function to its end.
type route struct {
	loop     *Loop
	profiled bool
}

func (r route) allows(b *Block) bool { return r.loop == nil || r.loop.Holds(b) }

// complete extends a path to the end. It returns nil if every way passes a block twice.
func (r route) complete(path []*Block) []*Block {
	start := path[len(path)-1]
	from := make(map[*Block]*Block, len(path))
	for _, b := range path[:len(path)-1] {
		from[b] = nil
	}
	queue := &frontier{{block: start}}
	for queue.Len() > 0 {
		step := heap.Pop(queue).(step)
		if step.block == nil {
			var rest []*Block
			for b := step.from; b != start; b = from[b] {
				rest = append(rest, b)
			}
			slices.Reverse(rest)
			return slices.Concat(path, rest)
		}
		if _, seen := from[step.block]; !seen {
			from[step.block] = step.from
			r.expand(queue, step)
		}
	}
	return nil
}

// expand queues the steps out of a block. A step to nil is the end.
func (r route) expand(queue *frontier, at step) {
	b, best := at.block, 0.0
	for _, next := range b.Succs {
		if r.allows(next) && (b.Loop == r.loop || !b.Repeats(next) || next.Loop == r.loop) {
			best = max(best, r.odds(b, next))
		}
	}
	for _, next := range b.Succs {
		if !r.allows(next) {
			continue
		}
		length := at.length
		if b.Loop == r.loop || b.Loop.Holds(next) || next.doomed { // an inner loop has to be left
			length += math.Log(max(1, best/r.odds(b, next)))
		}
		if r.loop != nil && next == r.loop.Header {
			next = nil
		}
		heap.Push(queue, step{next, b, length})
	}
	if r.loop == nil && (len(b.Succs) == 0 || b.Leaves && b.Next == nil && !b.indirect) {
		heap.Push(queue, step{nil, b, at.length})
	}
}

func (r route) odds(b, next *Block) float64 {
	if r.profiled && b.Flow == isa.Branch && b.Target != nil && b.Next != nil {
		other := b.Target
		if other == next {
			other = b.Next
		}
		if heat := next.heat(); heat > 0 || other.heat() > 0 {
			if len(next.Preds) > 1 && len(other.Preds) == 1 {
				heat -= other.heat() // next is where both ways meet
			}
			return max(heat, unsampledOdds)
		}
	}
	return b.Odds(next)
}

// Odds weighs one of a block's successors against the others, with no profile.
func (b *Block) Odds(next *Block) float64 {
	odds, alone := 1.0, len(next.Preds) == 1
	switch {
	case b.indirect && !alone && len(b.Preds) > 0 && (b.Preds[0].Target == next || b.Preds[0].Next == next):
		odds = defaultOdds
	case b.indirect:
	case next == b.Next:
		odds = fallThroughOdds
	case b.Repeats(next), next.First <= b.First && b.Loop != nil && next.Loop == b.Loop:
		odds = backwardOdds
	}
	if next.indirect && len(next.Succs) > 1 && !b.indirect {
		odds *= tableOdds
	}
	if next.calls && alone {
		odds *= callOdds
	}
	if next.Flow == isa.Return && !next.calls && next.size <= shortExit && !b.rejoins(next) {
		odds *= returnOdds
	}
	if next.cold && !b.cold || next.doomed {
		odds *= coldOdds
	}
	return odds
}

// shortExit is the most instructions in a block that does no more than return.
const shortExit = 10

// rejoins reports whether the other way from a branch also just returns.
func (b *Block) rejoins(next *Block) bool {
	return slices.ContainsFunc(b.Succs[:min(2, len(b.Succs))], func(other *Block) bool { return other != next && other.Flow == isa.Return && other.size <= next.size })
}

// Repeats reports whether an edge goes back to the header of a loop.
func (b *Block) Repeats(next *Block) bool {
	return next.Loop != nil && next.Loop.Header == next && next.Loop.Holds(b)
}

// Doomed reports whether every way on from a block ends in a trap, or in a call that never returns.
func (b *Block) Doomed() bool { return b.doomed }

// ChecksForError reports whether a block's branch has a way that sound data never takes: to a trap, or to
// the routine that a compiler calls for the root of a negative number, or for a complex product that is NaN.
func (p *Program) ChecksForError(b *Block) bool {
	fallsBack := func(b *Block) bool {
		for i := b.First; b.calls && len(b.Preds) == 1 && i < b.End; i++ {
			if t := p.TransferAt(i); t != nil && isa.Words("sqrt sqrtf sqrtl mulsc3 muldc3 mulxc3").Has(routineName(t.symbol)) {
				return true
			}
		}
		return false
	}
	// Clang tests a product's two parts in turn.
	leadsThere := func(next *Block) bool {
		return next.size <= 4 && len(next.Preds) == 1 && slices.ContainsFunc(next.Succs, fallsBack)
	}
	return slices.ContainsFunc(b.Succs, func(next *Block) bool { return next.doomed && !b.doomed || fallsBack(next) || leadsThere(next) })
}

// Size is the number of its operations.
func (b *Block) Size() int { return b.size }

// Calls reports whether it has a call that returns.
func (b *Block) Calls() bool { return b.calls }

// findDoomed marks a function's error paths.
func findDoomed(f *Function) {
	var doomed []*Block
	for _, b := range f.Blocks {
		if b.Flow == isa.Halt {
			doomed = append(doomed, b)
		}
	}
	if doomed == nil {
		return
	}
	lost := make([]int, len(f.Blocks)) // how many of a block's successors are doomed
	for i := 0; i < len(doomed); i++ {
		for _, b := range doomed[i].Preds {
			if lost[b.Index]++; lost[b.Index] == len(b.Succs) && !b.Leaves {
				doomed = append(doomed, b)
			}
		}
	}
	for _, b := range doomed {
		b.doomed = true
	}
}

// heat is the block's share of samples for each instruction.
func (b *Block) heat() float64 { return float64(b.percent) / float64(b.size) }

type step struct {
	block, from *Block
	length      float64
}

// frontier is a heap of steps, shortest first.
type frontier []step

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].length < f[j].length }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(s any)        { *f = append(*f, s.(step)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
