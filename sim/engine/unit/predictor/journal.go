package predictor

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/closeup"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// journal is what each branch has done, which only the predictor's diagram reads.
type journal struct {
	branches []closeup.Branch // by slot
	last     closeup.Move
}

func (j *journal) add(move closeup.Move) {
	i, known := slices.BinarySearchFunc(j.branches, move.Slot, func(b closeup.Branch, slot int32) int { return cmp.Compare(b.Slot, slot) })
	if !known {
		j.branches = slices.Insert(j.branches, i, closeup.Branch{Slot: move.Slot})
	}
	b, wrong := &j.branches[i], compact.Bit(move.Guessed != move.Taken)
	b.Counter, b.Runs, b.Wrongs = move.Counter, b.Runs+1, b.Wrongs+wrong
	b.Taken, b.Wrong, j.last = b.Taken<<1|uint64(compact.Bit(move.Taken)), b.Wrong<<1|uint64(wrong), move
}

func (j *journal) footprint() int {
	if j == nil {
		return 0
	}
	return len(j.branches) * int(unsafe.Sizeof(closeup.Branch{}))
}

// CopyJournal gives p the journal that CopyFrom leaves out, so that it can be shown.
func (p *Predictor) CopyJournal(from *Predictor) {
	if j := from.journal; j != nil {
		p.journal = &journal{slices.Clone(j.branches), j.last}
	}
}

const closeupTitle = "predictor"

// ListCloseups adds those that Closeups returns.
func (p *Predictor) ListCloseups(plans map[string]sim.Plan) {
	if p.journal != nil {
		plans[closeupTitle] = sim.CounterStates
	}
}

// Closeups shows the predictor as a diagram, if it has counters.
func (p *Predictor) Closeups() []sim.Table {
	if p.journal == nil {
		return nil
	}
	shown := &closeup.Predictor{Name: p.spec.Predictor, Bits: 2, Entries: len(p.counters), Branches: slices.Clone(p.journal.branches)}
	switch p.scheme {
	case oneBit:
		shown.Bits = 1
	case gshare:
		shown.HistoryBits, shown.History = p.spec.History, p.history
	}
	state := func(s uint8) uint8 { return s >> (2 - shown.Bits) } // one bit is kept as the upper of two
	shown.InitialState = state(uint8(p.spec.Initial))
	for i := range shown.Branches {
		shown.Branches[i].State = state(p.counters[shown.Branches[i].Counter].state)
	}
	if last := p.journal.last; len(shown.Branches) > 0 {
		last.From, last.To = state(last.From), state(last.To)
		shown.Last = &last
	}
	return []sim.Table{{Title: closeupTitle, Role: sim.Closeup, Diagram: &sim.Diagram{Plan: sim.CounterStates, Predictor: shown}}}
}
