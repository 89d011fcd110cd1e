// Package job takes a file and the user's options to a workload on a machine: it picks the
// machine, whether to execute or to repeat, and the regions.
package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/lesson"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine"
	"github.com/pipescope/pipescope/sim/engine/unit/memory"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/program"
)

// Workload is code on a machine, ready to simulate any number of times. It does not change. Only
// one that executes a program reads the input that its methods are given.
type Workload interface {
	About() *Setup
	// Stream starts the instructions from the first.
	Stream(input *execute.Input) sim.Stream
	// Start returns an engine at the first cycle.
	Start(input *execute.Input) (sim.Engine, error)
	// Run starts the workload as a source for views.
	Run(input *execute.Input) (*sim.Run, error)
	// With returns the workload on a variant of its machine.
	With(settings ...string) (Workload, error)
	// CutShort returns the workload or, if it runs away, one that stops early with that fault.
	CutShort(ctx context.Context, input *execute.Input) Workload
	// Remarks says, by line, what the workload does there. It may take as long as a run.
	Remarks(ctx context.Context, input *execute.Input) map[int][]Remark
}

// Setup is what every workload has, and all that a view needs to know of one.
type Setup struct {
	Name    string
	Program *program.Program
	Machine *spec.Machine
	Notes   []string // what was assumed about the code
	// Taught is what the file's lesson comments have changed, and no flag has changed back; nil
	// unless it is a lesson.
	Taught *lesson.Lesson

	Region       *program.Region // the part of the program that runs; nil for all of it
	Iterations   int64           // of the region; 0 if the code runs once, as it leads
	Instructions int64           // in all; 0 if only a run can tell
	LikeLLVMMCA  bool            // the region is to get llvm-mca's answer, and no more unless that is asked for
	ReadsInput   bool
	Draws        bool // it has a screen
	// Extent finds a label of data, and WordBytes is the size of a word there. Both are set with ReadsInput.
	Extent    func(label string) (from, to uint64, ok bool)
	WordBytes uint64
}

// About implements part of Workload.
func (s *Setup) About() *Setup { return s }

// NamesPart reports whether Name says more than the file's does.
func (s *Setup) NamesPart() bool { return s.Region != nil || s.Program.File.Excerpt }

// MissLevels lists where the setting of a line can have its load served from, beyond L1. It is nil
// unless the machine is a real core with a model of its memory.
func (s *Setup) MissLevels() (levels []sim.Level) {
	core, real := s.Machine.Spec.(*spec.Core)
	for level := sim.L2; real && !s.LikeLLVMMCA && core.DRAM.Latency > 0 && level < sim.Levels; level++ {
		if memory.HasLevel(&core.Hierarchy, level) {
			levels = append(levels, level)
		}
	}
	return levels
}

// Assumptions lists what the figures take for granted, with those of the engine that ran.
func (s *Setup) Assumptions(info *sim.Info) []string {
	return slices.Concat(s.Machine.Assumptions, s.Program.File.Notes, s.Notes, info.Notes)
}

// Remark is something to flag on a line.
type Remark struct {
	Brief, Full string
	Kind        RemarkKind
}

// RemarkKind says how much a remark matters.
type RemarkKind uint8

const (
	Fact     RemarkKind = iota
	Notable             // it suggests a change to the code
	Omission            // something is left out of the simulation
	Warning
)

// StartOn returns an engine at the first cycle of one of the workload's streams.
func (s *Setup) StartOn(stream sim.Stream) (sim.Engine, error) {
	e, err := engine.New(s.Machine, stream)
	if refused, ok := errors.AsType[*sim.InstructionError](err); ok {
		return nil, s.Program.File.ErrorAt(refused.Inst.Line, refused.Inst.Column, refused.Err)
	}
	return e, err
}

// CheckLength refuses a workload that is too long to simulate cycle by cycle. Reaching the limit
// would take most of a minute.
func (s *Setup) CheckLength() error {
	if s.Iterations == 0 || s.Instructions <= execute.MaxPipelineSteps {
		return nil
	}
	return fmt.Errorf("%s would have to be simulated past the limit of %d instructions\ngive --iterations %d or fewer",
		s.Name, execute.MaxPipelineSteps, execute.MaxPipelineSteps/(s.Instructions/s.Iterations))
}

func (s *Setup) runOn(stream sim.Stream) (*sim.Run, error) {
	e, err := s.StartOn(stream)
	if err != nil {
		return nil, err
	}
	run := sim.NewRun(e)
	run.Expect(s.Instructions)
	return run, nil
}

// OnDemand starts a workload as a source that simulates as far as it is read.
func OnDemand(ctx context.Context, w Workload, input *execute.Input) (sim.Source, error) {
	if err := w.About().CheckLength(); err != nil {
		return nil, err
	}
	run, err := w.Run(input)
	if err != nil {
		return nil, err
	}
	return run.OnDemand(ctx), nil
}

// allowDelaySlot turns the machine's delay slot on if the source was written for one, and
// would compute something else without it.
func (s *Setup) allowDelaySlot(needed bool) (err error) {
	if settings, ok := s.Machine.Spec.(delayable); ok && needed && !settings.DelaySlot() {
		s.Machine, err = s.Machine.With("branch.delay_slot=true")
	}
	return err
}
