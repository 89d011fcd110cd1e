package job

// Simulating every cycle of a run has a limit, which would take most of a minute to reach.
// So a run that would pass it is found out beforehand.

import (
	"context"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
)

// CheckLength refuses a repeated job that is too long to simulate cycle by cycle.
func (j *Job) CheckLength() error {
	if j.Path == nil {
		return nil
	}
	if most := execute.MaxPipelineSteps / int64(len(j.Path.Code)); j.Iterations > most {
		return fmt.Errorf("%s would have to be simulated past the limit of %d instructions\ngive --iterations %d or fewer", j.Name, execute.MaxPipelineSteps, most)
	}
	return nil
}

// OnDemand starts the job as a source that simulates as far as it is read.
func (j *Job) OnDemand(ctx context.Context, input *execute.Input) (sim.Source, error) {
	if err := j.CheckLength(); err != nil {
		return nil, err
	}
	run, err := j.Run(input)
	if err != nil {
		return nil, err
	}
	return run.OnDemand(ctx), nil
}

// CutShort returns the job or, if its program runs away, one that stops early with that fault.
func (j *Job) CutShort(ctx context.Context, input *execute.Input) *Job {
	// Without hazard detection, only the pipeline knows what the program does.
	if pipeline, ok := j.Machine.Spec.(*spec.FiveStage); j.Image == nil || ok && !pipeline.HazardDetection {
		return j
	}
	image, runsAway := j.Image.CutShort(ctx, input)
	if !runsAway {
		return j
	}
	short := *j
	short.Image = image
	short.Notes = append(slices.Clip(j.Notes), fmt.Sprintf("the program runs away, so only its first %d instructions are simulated", execute.RunawaySteps))
	return &short
}
