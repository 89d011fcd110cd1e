// Package scoreboard is dynamic scheduling as in the CDC 6600.
//
// An instruction holds a unit from issue to write. There is no renaming and no forwarding,
// so each hazard has its stage: structural and WAW at issue, RAW at read, WAR at write.
//
//	                  issue read exec_end write
//	div.d f0, f2, f4    1     2     42     43
//	add.d f6, f0, f8    2    44     46     47    reads f0 the cycle after it is written
//	mul.d f8, f2, f2    3     4     14     45    writes f8 the cycle after add.d has read it
//
// Instructions may issue past a branch that has been guessed, but read nothing until it has
// executed.
package scoreboard

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// The stages.
const (
	stageIssue = iota
	stageRead
	stageExecuted
	stageWrite
)

// Engine is a scoreboard. It implements sim.Engine and sim.Periodic.
type Engine struct {
	classroom.Dynamic
	*units
}

// New returns an empty scoreboard for a machine whose Spec is a *spec.Scoreboard.
func New(m *spec.Machine, stream sim.Stream) (*Engine, error) {
	spec := m.Spec.(*spec.Scoreboard)
	pools := &classroom.Pools{Model: classroom.NewModel(m, stream, classroom.Design{
		Stages: []sim.Stage{
			{Name: "issue", Cell: "IS", Then: "IS", Meaning: "issue", Doing: "has issued"},
			{Name: "read", Cell: "RO", Then: "ex", Meaning: "read operands", Later: "executing", Doing: "has read its operands"},
			{Name: "exec_end", Cell: "EX", Then: "EX", Meaning: "execution ends", Doing: "is finishing its execution"},
			{Name: "write", Cell: "WB", Then: "WB", Meaning: "write result", Doing: "is writing its result"},
		},
		AdmitStage: stageIssue, IssueStage: stageRead, Width: spec.Issue.Width, MaxWidth: classroom.MaxWidth,
		Recall: classroom.Recalled, Settings: &spec.Classroom, Prediction: &spec.Branch,
	})}
	units := newUnits(spec, pools)
	return &Engine{classroom.NewDynamic(pools, stream), units}, nil
}

// Advance implements sim.Engine.
func (e *Engine) Advance(until sim.Cycle, sink sim.Sink) error { return e.Run(e, until, sink) }

// Move implements classroom.Pipeline.
func (e *Engine) Move() {
	var branch *classroom.Flight // the last before the instruction in hand
	for _, f := range e.Active {
		switch f.Stage {
		case stageIssue:
			e.read(f, branch)
		case stageRead:
			if !e.Working(f, stageExecuted, e.DCacheThing) {
				e.Enter(f, stageExecuted)
			}
		case stageExecuted:
			e.write(f)
		}
		if f.Diverts() {
			branch = f
		}
	}
}

// Admit implements classroom.Pipeline.
func (e *Engine) Admit() error {
	if err := e.IssueInOrder(e.issue); err != nil {
		return err
	}
	e.Settle(stageExecuted, stageExecuted)
	return nil
}

// Clone implements sim.Engine.
func (e *Engine) Clone() sim.Engine { return &Engine{e.Copy(), e.units} }
