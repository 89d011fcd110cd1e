package program

import (
	"container/heap"
	"math"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// The likeliest path is the shortest, when an edge's length is minus the logarithm of its
// probability. Probabilities come from the profile if there is one, and else from how
// compilers lay code out: the common case falls through, loops go round, and calls and cold
// sections are for the rare case.
const (
	fallThroughWeight = 1.5
	backwardWeight    = 3
	callWeight        = 0.3
	coldWeight        = 0.01
	unsampledWeight   = 1e-4 // in percent of samples an instruction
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
	b, total := at.block, 0.0
	for _, next := range b.Succs {
		if r.allows(next) {
			total += r.weight(b, next)
		}
	}
	for _, next := range b.Succs {
		if !r.allows(next) {
			continue
		}
		length := at.length - math.Log(r.weight(b, next)/total)
		if r.loop != nil && next == r.loop.Header {
			next = nil
		}
		heap.Push(queue, step{next, b, length})
	}
	if r.loop == nil && (len(b.Succs) == 0 || b.Leaves && b.Next == nil && !b.indirect) {
		heap.Push(queue, step{nil, b, at.length})
	}
}

func (r route) weight(b, next *Block) float64 {
	if r.profiled && b.Flow == isa.Branch && b.Target != nil && b.Next != nil {
		other := b.Target
		if other == next {
			other = b.Next
		}
		if heat := next.heat(); heat > 0 || other.heat() > 0 {
			if len(next.Preds) > 1 && len(other.Preds) == 1 {
				heat -= other.heat() // next is where both ways meet
			}
			return max(heat, unsampledWeight)
		}
	}
	weight := 1.0
	switch {
	case next == b.Next:
		weight = fallThroughWeight
	case next.First <= b.First && next.Loop == r.loop && r.loop != nil:
		weight = backwardWeight
	}
	if next.calls && len(next.Preds) == 1 {
		weight *= callWeight
	}
	if next.cold && !b.cold || next.Flow == isa.Halt && r.loop == nil {
		weight *= coldWeight
	}
	return weight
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
