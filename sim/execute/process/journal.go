package process

import (
	"math"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// Change is what an instruction overwrote: a register, or the bytes in a mask of an aligned
// doubleword.
type Change struct {
	Seq   sim.Seq
	Where uint64
	Old   uint64
	Mask  uint64 // 0 for a register
}

// Journal holds the changes made by the instructions in flight, oldest first. It undoes a
// wrong path, and shows the committed state without keeping a second copy of it.
type Journal struct {
	changes []Change
	Seq     sim.Seq // of the instruction being executed
	Oldest  sim.Seq // all before it are committed or squashed
	// The last few commits, of which sinceTick count as this cycle's.
	recent    [16]sim.Seq
	sinceTick uint
}

func (j *Journal) record(c Change) {
	if len(j.changes) == cap(j.changes) {
		j.makeRoom()
	}
	j.changes = append(j.changes, c)
}

func (j *Journal) makeRoom() {
	live := j.Live()
	j.changes = slices.Grow(j.changes[:copy(j.changes, live)], len(live)+256)
}

// Live returns the changes that may yet be undone or marked.
func (j *Journal) Live() []Change {
	from := j.Oldest
	for _, seq := range j.JustCommitted() {
		from = min(from, seq)
	}
	first := len(j.changes)
	for first > 0 && j.changes[first-1].Seq >= from {
		first--
	}
	return j.changes[first:]
}

func (j *Journal) JustCommitted() []sim.Seq { return j.recent[:min(j.sinceTick, uint(len(j.recent)))] }

// StoredBy returns the span of memory that the latest instruction has stored in, which may be empty.
func (p *Process) StoredBy(seq sim.Seq) (from, to uint64) {
	from = math.MaxUint64
	for _, c := range slices.Backward(p.changes) {
		if c.Seq != seq {
			break
		}
		for i := uint64(0); i < 8 && c.Mask != 0; i++ {
			if c.Mask>>p.Memory.Shift(c.Where+i, 1)&1 != 0 {
				from, to = min(from, c.Where+i), max(to, c.Where+i+1)
			}
		}
	}
	return from, to
}

// Undo takes back the changes of every instruction after seq.
func (p *Process) Undo(seq sim.Seq) {
	n := len(p.changes)
	for ; n > 0 && p.changes[n-1].Seq > seq; n-- {
		if change := &p.changes[n-1]; change.Mask == 0 {
			p.Regs[change.Where] = change.Old
		} else {
			*p.Memory.own(change.Where / pageBytes).word(change.Where) = change.Old
			p.Memory.writable[change.Where/pageBytes%cachedPages] = cachedPage{} // it may be a page of the text
		}
	}
	p.changes = p.changes[:n]
}

// Tick starts a cycle.
func (j *Journal) Tick() { j.sinceTick = 0 }

// NoteCommit counts an instruction as committed in this cycle.
func (j *Journal) NoteCommit(seq sim.Seq) {
	j.recent[j.sinceTick%uint(len(j.recent))] = seq
	j.sinceTick++
}
