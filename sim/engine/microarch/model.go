// Package microarch is what the engines for real cores share: a core's figures bound to the
// code that it runs (Model), and how a load gets its data from a store. Beneath it, prepare makes a
// Model, frontend delivers its instructions, and ports has the units that execute them.
package microarch

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch/ports"
)

// The stages of a real core.
const (
	Dispatch = iota
	Issue
	Executed
	Retire
	Stages
)

// Model is a core together with the code that it is to run. Once prepared, it is immutable.
type Model struct {
	Core     *spec.Core
	Info     sim.Info
	Things   Things
	Ops      []*Op // by slot
	OpIDs    int   // counts the Ops, and those that stand in for eliminated moves
	Moves    bool  // some may be eliminated
	Units    *ports.Layout
	Buffers  []Buffer
	Cells    []string // the registers that the code writes, by Cell
	Executes bool     // the stream is a running program, not a repeated region
	Meets    bool     // its instructions have outcomes: they may miss a cache, or be mispredicted
}

// NewModel starts a model, with no Ops yet, of a machine whose Spec is a valid *spec.Core.
func NewModel(machine *spec.Machine, stream sim.Stream) *Model {
	m := &Model{Core: machine.Spec.(*spec.Core), Executes: stream.Path() == nil}
	m.Meets = m.Executes
	for _, line := range machine.Lines {
		m.Meets = m.Meets || line.SetsOutcome()
	}
	m.Info = sim.Info{
		Machine:  machine.Name,
		Code:     stream.Code(),
		MicroOps: true,
		Admit:    Dispatch,
		Issue:    Issue,
		Stages: []sim.Stage{
			Dispatch: {Name: "dispatch", Cell: "D", Then: "=", Meaning: "dispatched", Doing: "has been dispatched"},
			Issue:    {Name: "issue", Cell: "e", Then: "e", Meaning: "executing", Doing: "is executing"},
			Executed: {Name: "executed", Cell: "·", Then: "·", Meaning: "done, not retired", Doing: "is done, but has yet to retire"},
			Retire:   {Name: "retire", Cell: "✓", Then: "✓", Meaning: "retired", Doing: "is retiring"},
		},
	}
	if m.Core.InOrder {
		m.Info.Admit = Issue
	}
	if m.Executes {
		m.Info.Width = m.Core.Dispatch.Width
	}
	m.Things = nameThings(m.Core, &m.Info)
	if m.Meets {
		m.Things.nameOutcomes(m.Core, &m.Info)
	}
	if m.Meets && !m.Executes {
		m.Things.relaxLines(machine.Lines, &m.Info)
	}
	m.Units = ports.NewLayout(m.Core, &m.Info)

	return m
}

// Reset makes r the record of an instruction with empty lists, reusing its storage. The
// caller must fill in every stage.
func (m *Model) Reset(r *sim.Record, seq sim.Seq, slot int32, iteration int64) {
	if r.Stages == nil {
		r.Stages = make([]sim.Entry, Stages)
	}
	r.Seq, r.Inst, r.Slot, r.Iteration, r.End, r.Note = seq, m.Info.Code[slot], slot, iteration, sim.Never, ""
	r.Squashed, r.Trap = false, sim.NoTrap
	r.Waits, r.Producers, r.Uses = r.Waits[:0], r.Producers[:0], r.Uses[:0]
}

// Unreach marks a stage and those after it as not yet reached.
func Unreach(r *sim.Record, stage int) {
	for ; stage < Stages; stage++ {
		compact.Entered(sim.Nobody, 0).Enables(&r.Stages[stage], sim.Never)
	}
}
