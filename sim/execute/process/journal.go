package execute

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// change is what an instruction overwrote: a register, or the bytes in a mask of an aligned
// doubleword.
type change struct {
	seq   sim.Seq
	where uint64
	old   uint64
	mask  uint64 // 0 for a register
}

// journal holds the changes made by the instructions in flight, oldest first. It undoes a
// wrong path, and shows the committed state without keeping a second copy of it.
type journal struct {
	changes []change
	seq     sim.Seq // of the instruction being executed
	oldest  sim.Seq // all before it are committed or squashed
	// The last few commits, of which sinceTick count as this cycle's.
	recent    [16]sim.Seq
	sinceTick uint
}

func (j *journal) record(c change) {
	if len(j.changes) == cap(j.changes) {
		j.makeRoom()
	}
	j.changes = append(j.changes, c)
}

func (j *journal) makeRoom() {
	live := j.live()
	j.changes = slices.Grow(j.changes[:copy(j.changes, live)], len(live)+256)
}

// live returns the changes that may yet be undone or marked.
func (j *journal) live() []change {
	from := j.oldest
	for _, seq := range j.justCommitted() {
		from = min(from, seq)
	}
	first := len(j.changes)
	for first > 0 && j.changes[first-1].seq >= from {
		first--
	}
	return j.changes[first:]
}

func (j *journal) justCommitted() []sim.Seq { return j.recent[:min(j.sinceTick, uint(len(j.recent)))] }

// undo takes back the changes of every instruction after seq.
func (c *core) undo(seq sim.Seq) {
	n := len(c.changes)
	for ; n > 0 && c.changes[n-1].seq > seq; n-- {
		if change := &c.changes[n-1]; change.mask == 0 {
			c.regs[change.where] = change.old
		} else {
			*c.memory.own(change.where / pageBytes).word(change.where) = change.old
		}
	}
	c.changes = c.changes[:n]
}
