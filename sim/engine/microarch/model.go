// Package microarch is what the engines for real cores share: a core's figures bound to
// the code that it runs (Model), and the pieces that both kinds of pipeline are built from.
//
// Preparing an instruction starts from the core's Timing. Each refinement then reshapes
// that plan (split.go, renamer.go, fusion.go, corrections.go, status.go), and build.go turns
// it into an Op, which holds nothing that an engine would have to look up again. A core with no
// refinements leaves each plan as LLVM gives it, with one part.
package microarch

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// The stages of a real core.
const (
	Dispatch = iota
	Issue
	Executed
	Retire
	Stages
)

// Model is a core together with the code that it is to run. It is immutable.
type Model struct {
	Core     *spec.Core
	Info     sim.Info
	Things   Things
	Ops      []Op // by slot
	OpIDs    int  // counts the Ops, and those that stand in for eliminated moves
	Classes  []*Class
	Buffers  []Buffer
	Cells    []string // the registers that the code writes, by Cell
	Executes bool     // the stream is a running program, not a repeated region

	units *layout
	front *frontEndModel
}

// Prepare binds a machine whose Spec is a valid *spec.Core to a stream's code.
func Prepare(machine *spec.Machine, stream sim.Stream) (*Model, error) {
	core, ok := machine.Spec.(*spec.Core)
	if !ok {
		return nil, fmt.Errorf("%s is not a model of a real core", machine.Name)
	}
	m := &Model{Core: core, Executes: stream.Path() == nil}
	m.Info = sim.Info{
		Machine:  machine.Name,
		Code:     stream.Code(),
		MicroOps: true,
		Admit:    Dispatch,
		Issue:    Issue,
		Stages: []sim.Stage{
			Dispatch: {Name: "dispatch", Cell: "D", Then: "=", Meaning: "dispatched"},
			Issue:    {Name: "issue", Cell: "e", Then: "e", Meaning: "executing"},
			Executed: {Name: "executed", Cell: "·", Then: "·", Meaning: "done, not retired"},
			Retire:   {Name: "retire", Cell: "✓", Then: "✓", Meaning: "retired"},
		},
	}
	if m.Core.InOrder {
		m.Info.Admit = Issue
	}
	m.Things = nameThings(m.Core, &m.Info)
	m.units = newLayout(m.Core, &m.Info)

	b := newBuilder(m, isa.LoadISA(machine.Archs[0]), stream.Path())
	plans, err := b.plan(machine.Lines)
	if err != nil {
		return nil, err
	}
	if err := b.build(plans); err != nil {
		return nil, err
	}
	m.front = b.frontEnd(plans)
	if slices.ContainsFunc(m.Info.Code, func(in *program.Instruction) bool { return in.Kind == isa.IntDivide }) {
		m.Info.Notes = append(m.Info.Notes, "An integer division always takes the same time here. On many cores, large operands take longer than small ones.")
	}
	if m.Executes {
		m.Info.Notes = append(m.Info.Notes, "Every branch is taken to be predicted correctly, and a system call waits for all older instructions to retire.")
	}
	return m, nil
}

// Reset makes r the record of an instruction with empty lists, reusing its storage. The
// caller must fill in every stage.
func (m *Model) Reset(r *sim.Record, seq sim.Seq, slot int32, iteration int64) {
	if r.Stages == nil {
		r.Stages = make([]sim.Entry, Stages)
	}
	r.Seq, r.Inst, r.Slot, r.Iteration, r.End, r.Note = seq, m.Info.Code[slot], slot, iteration, sim.Never, ""
	r.Waits, r.Producers, r.Uses = r.Waits[:0], r.Producers[:0], r.Uses[:0]
}

// Unreach marks a stage and those after it as not yet reached.
func Unreach(r *sim.Record, stage int) {
	for ; stage < Stages; stage++ {
		Entered(sim.Nobody, 0).Enables(&r.Stages[stage], sim.Never)
	}
}
