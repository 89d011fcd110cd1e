package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/lesson"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/unstated"
)

// Execution is the workload that runs a whole program, with its values.
type Execution struct {
	Setup
	Image   *execute.Image
	options execute.Options
}

// Execute prepares the plan's program.
func (p *Plan) Execute() (*Execution, error) {
	e := &Execution{
		Setup:   Setup{Name: "program", Program: p.Program, Machine: p.Machine, Taught: p.taught(), ReadsInput: true},
		options: execute.Options{Init: append(lesson.Texts(p.lesson.Init), p.Options.Init...), MaxSteps: p.Options.MaxSteps, MaxData: p.Options.MaxData, Surroundings: p.Options.Surroundings},
	}
	return e, p.lesson.blameInit(p.Program, e.assemble())
}

func (e *Execution) assemble() (err error) {
	e.options.DelaySlot = hasDelaySlot(e.Machine)
	if e.Image, err = execute.Assemble(e.Program, e.options); err != nil {
		return err
	}
	e.Notes, e.Draws = e.Image.Notes, e.Image.HasScreen()
	e.Extent, e.WordBytes = e.Image.Extent, uint64(e.Image.DataWord())
	return e.allowDelaySlot(e.Image.DelaySlot)
}

func (e *Execution) Stream(input *execute.Input) sim.Stream { return e.Image.Stream(input) }
func (e *Execution) Start(input *execute.Input) (sim.Engine, error) {
	return e.StartOn(e.Stream(input))
}
func (e *Execution) Run(input *execute.Input) (*sim.Run, error) { return e.runOn(e.Stream(input)) }

func (e *Execution) With(settings ...string) (_ Workload, err error) {
	variant := *e
	if variant.Machine, err = withPlaced(e.Machine, e.Program.File, settings); err == nil && hasDelaySlot(variant.Machine) != hasDelaySlot(e.Machine) {
		err = variant.assemble()
	}
	return &variant, err
}

func (e *Execution) CutShort(ctx context.Context, input *execute.Input) Workload {
	// Without hazard detection, only the pipeline knows what the program does.
	if pipeline, ok := e.Machine.Spec.(*spec.FiveStage); ok && !pipeline.HazardDetection {
		return e
	}
	short, runsAway := *e, false
	short.Image, runsAway = e.Image.CutShort(ctx, input)
	if _, remark := unstated.Check(e.Image, e.options, input); remark != nil {
		short.Notes = append(slices.Clip(short.Notes), "at "+remark.Place()+", "+remark.Message)
	}
	if !runsAway {
		return &short
	}
	short.Notes = append(slices.Clip(short.Notes), fmt.Sprintf("the program runs away, so only its first %d instructions are simulated", execute.RunawaySteps))
	return &short
}
