// Package tomasulo is Tomasulo's algorithm, with or without a reorder buffer.
//
// An instruction issues into a reservation station, which takes each operand from the
// registers or from the common data bus; that renames away WAR and WAW hazards. It executes
// from the cycle after it has them all, and then competes for the bus:
//
//	                  issue exec_start exec_end write commit
//	l.d   f2, 0(r3)     1       2         3       4     5
//	mul.d f0, f2, f4    2       5        14      15    16
//	add.d f2, f6, f8    3       4         5       6    17
//
// A reorder buffer adds commit, in order. It lets instructions execute past a branch that
// has only been guessed; without speculation they issue, and wait for it to execute.
package tomasulo

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// The stages. A branch that writes no register skips stageWrite.
const (
	stageIssue = iota
	stageStart
	stageExecuted
	stageWrite
	stageCommit
)

// Engine is a Tomasulo machine. It implements sim.Engine and sim.Periodic.
type Engine struct {
	classroom.Dynamic
	*layout
}

// New returns an empty machine for one whose Spec is a *spec.Tomasulo.
func New(m *spec.Machine, stream sim.Stream) (*Engine, error) {
	spec := m.Spec.(*spec.Tomasulo)
	stages := []sim.Stage{
		{Name: "issue", Cell: "IS", Then: "IS", Meaning: "issue", Doing: "has issued"},
		{Name: "exec_start", Cell: "ex", Then: "ex", Meaning: "executing", Doing: "is executing"},
		{Name: "exec_end", Cell: "EX", Then: "EX", Meaning: "execution ends", Doing: "is finishing its execution"},
		{Name: "write", Cell: "WB", Then: "WB", Meaning: "write result", Doing: "is writing its result"},
		{Name: "commit", Cell: "CM", Then: "CM", Meaning: "commit", Doing: "is committing"},
	}
	if spec.Buffers.Reorder == 0 {
		stages = stages[:stageCommit]
	}
	pools := &classroom.Pools{Model: classroom.NewModel(m, stream, classroom.Design{
		Stages: stages, AdmitStage: stageIssue, IssueStage: stageStart, Width: spec.Issue.Width, MaxWidth: classroom.MaxWidth,
		Recall: classroom.Recalled, Settings: &spec.Classroom, Prediction: &spec.Branch.Prediction,
	})}
	layout := newLayout(spec, pools)
	return &Engine{classroom.NewDynamic(pools, stream), layout}, nil
}

// Advance implements sim.Engine.
func (e *Engine) Advance(until sim.Cycle, sink sim.Sink) error { return e.Run(e, until, sink) }

// Move implements classroom.Pipeline.
func (e *Engine) Move() {
	var branch *classroom.Flight // the last that the instruction in hand may not pass
	for place, f := range e.Active {
		switch {
		case f.Stage == stageIssue:
			e.start(f, branch)
		case f.Stage == stageStart:
			e.execute(f)
		case f.Stage < int(e.routes[f.Slot].completes):
			e.write(f)
		default:
			e.commit(f, place)
		}
		if f.Diverts() && !e.spec.Speculation {
			branch = f
		}
	}
}

// Admit implements classroom.Pipeline.
func (e *Engine) Admit() error {
	if err := e.IssueInOrder(e.issue); err != nil {
		return err
	}
	e.countOccupancy()
	e.Settle(e.resolves, e.flushes)
	return nil
}

// enter moves an instruction into a stage, which may be the one that frees its station.
func (e *Engine) enter(f *classroom.Flight, stage uint8) {
	e.Enter(f, stage)
	if stage == e.routes[f.Slot].frees {
		e.Release(f.Seat)
	}
}

// Clone implements sim.Engine.
func (e *Engine) Clone() sim.Engine { return &Engine{e.Copy(), e.layout} }
