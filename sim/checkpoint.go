package sim

import (
	"math"
	"slices"
	"sort"
)

// cursor is an engine and the number of records that it has handed over.
type cursor struct {
	Engine
	next Seq
}

func (c cursor) clone() cursor { return cursor{c.Clone(), c.next} }

const (
	checkpointBudget       = 20 << 20 // bytes
	mostCheckpoints        = 1024
	leastSpacing     Cycle = 256
)

// checkpoints are cursors in order of time. The first, at the start of the run, stays.
type checkpoints struct {
	list   []checkpoint
	starts int // of stretches, which take no room and stay too
	bytes  int
	focus  Cycle // where the user last looked
}

type checkpoint struct {
	cursor
	at    Cycle
	bytes int
}

func (cs *checkpoints) last() Cycle { return cs.list[len(cs.list)-1].at }

// latest returns the last checkpoint that is not past what is wanted.
func (cs *checkpoints) latest(past func(checkpoint) bool) checkpoint {
	return cs.list[max(0, sort.Search(len(cs.list), func(i int) bool { return past(cs.list[i]) })-1)]
}

// keep adds a copy of c, and thins the rest to stay within budget.
func (cs *checkpoints) keep(c cursor) {
	at := c.Now()
	i, found := slices.BinarySearchFunc(cs.list, at, func(c checkpoint, at Cycle) int { return int(c.at - at) })
	if found {
		return
	}
	added := checkpoint{c.clone(), at, c.Footprint()}
	cs.list, cs.bytes = slices.Insert(cs.list, i, added), cs.bytes+added.bytes
	for len(cs.list)-cs.starts > 2 && (cs.bytes > checkpointBudget || len(cs.list)-cs.starts > mostCheckpoints) {
		i := cs.leastNeeded()
		cs.bytes -= cs.list[i].bytes
		cs.list = slices.Delete(cs.list, i, i+1)
	}
}

// start adds the beginning of a stretch, after all others.
func (cs *checkpoints) start(c cursor) {
	cs.list, cs.starts = append(cs.list, checkpoint{cursor: c, at: c.Now()}), cs.starts+1
}

// leastNeeded picks the checkpoint whose loss leaves the smallest gap for its distance from
// the focus. Distance counts only up to a sixty-fourth of the run, so checkpoints lie
// densest near the focus and evenly elsewhere, which bounds the cost of any jump.
func (cs *checkpoints) leastNeeded() int {
	far := float64(cs.last())/64 + 1
	best, least := 1, math.Inf(1)
	for i := 1; i < len(cs.list)-1; i++ {
		distance := min(math.Abs(float64(cs.list[i].at-cs.focus)), far) + float64(leastSpacing)
		if cost := float64(cs.list[i+1].at-cs.list[i-1].at) / distance; cost < least && cs.list[i].bytes > 0 {
			best, least = i, cost
		}
	}
	return best
}
