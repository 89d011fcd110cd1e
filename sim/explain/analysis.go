// Package explain reads records and says what they mean: why an instruction waited, what
// sets a run's length, and what would shorten it.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
)

// Analysis is the figures of a whole run, and the verdict on it.
type Analysis struct {
	Info    *sim.Info
	Total   *sim.Summary
	Verdict Verdict

	// Of a repeated region:
	Pace   float64 // cycles an iteration, in the steady state
	Bounds []Limit // the pace that each limit alone would allow, slowest first
	edges  []Dependence

	// Of an executed program:
	Stack  []Share // every cycle, by what it was spent on
	Result *execute.Result
	// Flagged is the first note on a record, such as a stale read, with its line.
	Flagged string
	flag    string // the same in brief
	// Stopped is why the program did not finish: its fault, or sim.ErrNeedsInput. The
	// figures cover the run up to there.
	Stopped error
}

// Analyse simulates a job. Only an executed program reads input.
func Analyse(ctx context.Context, job *job.Job, input *execute.Input) (*Analysis, error) {
	if job.Image != nil {
		return analyseProgram(ctx, job, input)
	}
	steady, err := settle(ctx, job)
	if err != nil {
		return nil, err
	}
	a := &Analysis{Info: steady.Info(), Pace: steady.pace}
	if err := a.judge(steady); err != nil {
		return nil, err
	}
	a.Total, err = steady.total(ctx, job)
	return a, err
}

// simulate summarises every cycle of a repeated job.
func simulate(ctx context.Context, job *job.Job) (*sim.Summary, error) {
	if err := job.CheckLength(); err != nil {
		return nil, err
	}
	e, err := job.Start(nil)
	if err != nil {
		return nil, err
	}
	return summarise(ctx, e, 0, nil)
}

func analyseProgram(ctx context.Context, job *job.Job, input *execute.Input) (*Analysis, error) {
	stream := job.Image.Stream(input)
	e, err := job.StartOn(stream)
	if err != nil {
		return nil, err
	}
	a := &Analysis{Info: e.Info()}
	stack := newStack(a.Info)
	var sample sampler
	a.Total, a.Stopped = summarise(ctx, e, 0, func(r *sim.Record) {
		stack.add(r)
		sample.add(r)
		if r.Note != "" && a.Flagged == "" {
			a.Flagged = fmt.Sprintf("%s: %s", r.Inst.Place(), r.Note)
			kind, _, _ := strings.Cut(r.Note, ":")
			a.flag = fmt.Sprintf("%s on %s", kind, r.Inst.Place())
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result := stream.Result()
	stack.finish(a.Total.To)
	a.Result, a.Stack = &result, stack.shares(a.Total.To)
	a.Verdict = stack.verdict(a.Total, sample.window())
	return a, nil
}

// summarise runs an engine, which has handed over next records, to its end. The error is nil if it finished.
func summarise(ctx context.Context, e sim.Engine, next sim.Seq, sink sim.Sink) (*sim.Summary, error) {
	const step = 1 << 18
	total, err := sim.Summarise(e, next, e.Now()+step, sink)
	for err == nil && ctx.Err() == nil {
		var more *sim.Summary
		more, err = sim.Summarise(e, total.Next, e.Now()+step, sink)
		total.Merge(more, 1)
	}
	if err == nil || errors.Is(err, sim.ErrFinished) {
		err = ctx.Err()
	}
	return total, err
}

// Cycles is the length of the run.
func (a *Analysis) Cycles() int64 { return int64(a.Total.To - a.Total.From) }

// CPI is the run's cycles for each instruction.
func (a *Analysis) CPI() float64 {
	return float64(a.Cycles()) / float64(max(1, a.Total.Instructions()))
}

// Cost is the figure by which runs are compared: a region's pace, or a program's cycles.
func (a *Analysis) Cost() float64 {
	if a.Result != nil {
		return float64(a.Cycles())
	}
	return a.Pace
}

// Figure puts a cost like this run's into words.
func (a *Analysis) Figure(cost float64) string {
	if a.Result != nil {
		return Count(int64(cost), "cycle")
	}
	return fmt.Sprintf("%.2f cycles/iteration", cost)
}

// Headline is the answer in one line: "4.00 cycles/iteration · limited by the xmm1 chain
// (line 15)".
func (a *Analysis) Headline() string {
	figure := a.Figure(a.Cost())
	if a.Result != nil {
		figure += fmt.Sprintf(" · CPI %.2f", a.CPI())
	}
	switch {
	case a.flag != "" && a.Stopped == nil:
		return figure + " · " + a.flag
	case len(a.Verdict) == 0:
		return figure
	case a.neverStalls():
		return figure + " · no stalls"
	}
	return figure + " · " + a.Verdict.String()
}

// neverStalls reports whether a program's every cycle is useful, or fills or drains the pipeline.
func (a *Analysis) neverStalls() bool {
	return a.Result != nil && a.Info.Admit == a.Info.Issue && !slices.ContainsFunc(a.Stack, func(s Share) bool { return s.Cause != sim.NoCause })
}

// Pressure returns the cycles of resource, register and memory pressure. As in llvm-mca's
// bottleneck analysis, there is none unless dispatch stalled.
func Pressure(total *sim.Summary) (resource, register, memory int64) {
	if c := total.Counters; c.DispatchStalls > 0 {
		return c.ResourcePressure, c.RegisterPressure, c.MemoryPressure
	}
	return 0, 0, 0
}
