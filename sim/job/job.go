// Package job takes a file and the user's options to a simulation: it picks the machine, whether
// to execute or to repeat, and the regions.
package job

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/engine"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/program"
)

// Job is one simulation, ready to start any number of times. It does not change.
type Job struct {
	Name    string
	Program *program.Program
	Machine *spec.Machine
	Notes   []string // what was assumed about the code

	// A job repeats a region's path...
	Region     *program.Region
	Path       *program.Path
	Iterations int64
	strides    []sim.Stride

	// ...or executes an image.
	Image    *execute.Image
	init     []string
	maxSteps int64
}

// Job prepares one of the workload's regions or, with nil, its execution.
func (w *Plan) Job(region *program.Region) (*Job, error) {
	job := &Job{Program: w.Program, Machine: w.Machine, init: append(texts(w.lesson.Init), w.Options.Init...), maxSteps: w.Options.MaxSteps}
	if region == nil {
		job.Name = "program"
		return job, w.lesson.blameInit(w.Program, job.assemble())
	}
	path, err := w.Program.Path(region)
	if err != nil {
		return nil, err
	}
	if w.Options.LikeLLVMMCA {
		path = w.Program.LikeLLVMMCA(path)
	}
	job.Name, job.Region, job.Iterations = region.Name, region, cmp.Or(w.Options.Iterations, int64(w.lesson.Iterations), DefaultIterations)
	if err := job.allowDelaySlot(slices.ContainsFunc(path.Code, func(in *program.Instruction) bool { return in.Delayed })); err != nil {
		return nil, err
	}
	job = job.OnPath(path)
	if current := machines.Current(w.Program.ISA.Arch); w.onDefaultCore() && w.Machine.Name != current {
		return w.orOn(current, job), nil
	}
	return job, nil
}

// onDefaultCore reports whether the machine is a real CPU that nobody asked for.
func (w *Plan) onDefaultCore() bool {
	_, core := w.Machine.Spec.(*spec.Core)
	return core && w.Options.CPU == "" && w.lesson.CPU.Text == ""
}

// First prepares the workload's execution, or its first region.
func (w *Plan) First() (*Job, error) {
	if w.Executes {
		return w.Job(nil)
	}
	return w.Job(w.Regions[0])
}

// orOn moves a job to another machine if its own, which the user did not choose, lacks one
// of the instructions.
func (w *Plan) orOn(cpu string, job *Job) *Job {
	_, err := job.Start(nil)
	if _, ok := errors.AsType[*syntax.Error](err); !ok {
		return job
	}
	options, moved := w.Options, *job
	options.CPU = cpu
	if moved.Machine, err = Machine(w.Program, options); err != nil {
		return job
	}
	moved.Notes = append(slices.Clip(job.Notes), "the model of this computer's "+job.Machine.Name+" lacks some of these instructions")
	return &moved
}

// OnPath returns the job with other code to repeat.
func (j *Job) OnPath(path *program.Path) *Job {
	other := *j
	other.Path, other.Notes = path, path.Notes
	if core, ok := j.Machine.Spec.(*spec.Core); !ok || core.Memory.ByAddress {
		var assumed []string
		other.strides, assumed = dataflow.Strides(j.Program.ISA, path)
		other.Notes = slices.Concat(path.Notes, assumed)
	}
	return &other
}

func (j *Job) assemble() (err error) {
	if j.Image, err = execute.Assemble(j.Program, execute.Options{DelaySlot: hasDelaySlot(j.Machine), Init: j.init, MaxSteps: j.maxSteps}); err != nil {
		return err
	}
	j.Notes = j.Image.Notes
	return j.allowDelaySlot(j.Image.DelaySlot)
}

// allowDelaySlot turns the machine's delay slot on if the source was written for one, and
// would compute something else without it.
func (j *Job) allowDelaySlot(needed bool) (err error) {
	if spec, ok := j.Machine.Spec.(delayable); ok && needed && !spec.DelaySlot() {
		j.Machine, err = j.Machine.With("branch.delay_slot=true")
	}
	return err
}

// With returns the job on a variant of its machine.
func (j *Job) With(settings ...string) (*Job, error) {
	variant := *j
	var err error
	if variant.Machine, err = j.Machine.With(settings...); err != nil {
		return nil, err
	}
	if j.Image != nil && hasDelaySlot(variant.Machine) != hasDelaySlot(j.Machine) {
		err = variant.assemble()
	}
	if j.Path != nil && j.strides == nil {
		return variant.OnPath(j.Path), nil
	}
	return &variant, err
}

// Repeated returns the job with another number of iterations.
func (j *Job) Repeated(iterations int64) *Job {
	other := *j
	other.Iterations = iterations
	return &other
}

// Start returns an engine at the job's first cycle. Only an executed program reads input.
func (j *Job) Start(input *execute.Input) (sim.Engine, error) {
	if j.Image != nil {
		return j.StartOn(j.Image.Stream(input))
	}
	return j.StartOn(j.Repeat())
}

// Repeat returns the stream of a job that repeats a region.
func (j *Job) Repeat() *sim.Repeat { return sim.NewRepeat(j.Path, j.strides, j.Iterations) }

// StartOn is Start for a caller that wants to keep hold of the stream.
func (j *Job) StartOn(stream sim.Stream) (sim.Engine, error) {
	e, err := engine.New(j.Machine, stream)
	if refused, ok := errors.AsType[*sim.InstructionError](err); ok {
		return nil, j.Program.File.ErrorAt(refused.Inst.Line, refused.Inst.Column, refused.Err)
	}
	return e, err
}

// Run starts the job as a source for views.
func (j *Job) Run(input *execute.Input) (*sim.Run, error) {
	e, err := j.Start(input)
	if err != nil {
		return nil, err
	}
	run := sim.NewRun(e)
	if j.Path != nil {
		run.Expect(sim.Seq(j.Iterations) * sim.Seq(len(j.Path.Code)))
	}
	return run, nil
}
