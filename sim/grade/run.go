package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/words"
)

// grade runs one case.
func (a *assembled) grade(c *Case) CaseResult {
	s, err := a.start(c)
	if err != nil {
		return c.result(failure("setup", err))
	}
	timed := a.spec.timed || c.maxCycles > 0
	if a.otherMachine && (c.maxCycles > 0 || a.readsStale()) {
		return c.result(because("setup", "the source is written for delay slots, and the assignment's machine has none\nremove .set noreorder"))
	}
	var o *outcome
	var cycles int64
	if a.readsStale() {
		o, cycles = s.pipeline()
	} else {
		o = s.run(&s.state, s.maxSteps, (*execute.Trial).RunTo)
	}
	if o.Regs[process.RewroteReg] != 0 { // the other runs must know beforehand the code that it writes
		s.Image, _ = s.From(&s.state, s.slot, s.maxSteps).CutShort(context.Background(), c.input())
	}
	failures := s.check(o)
	if c.call != "" || c.checksConvention() || s.lent != nil || o.stopped != nil {
		failures = s.watch(o, failures)
	}
	var instructions int64
	if o.stopped == nil {
		instructions = o.Steps - o.Charged
	}
	// A wrong answer's speed is of no interest.
	if len(failures) == 0 {
		if c.maxInstructions > 0 && instructions > c.maxInstructions {
			failures = append(failures, because("max_instructions", fmt.Sprintf("it executes %s, and may execute %s", words.Count(instructions, "instruction"), words.Thousands(c.maxInstructions))))
		}
		if timed && !a.otherMachine && !a.readsStale() {
			o, cycles = s.pipeline()
		}
		if c.maxCycles > 0 && o.stopped != nil {
			failures = append(failures, *o.stopped)
		} else if c.maxCycles > 0 && cycles > c.maxCycles {
			failures = append(failures, s.tooSlow(cycles))
		}
	}
	r := c.result(failures...)
	r.Instructions, r.Cycles = instructions, cycles
	return r
}

// readsStale reports whether the machine has no hazard detection, so that only it can tell what a
// program computes.
func (a *assembled) readsStale() bool {
	pipeline, ok := a.execution.Machine.Spec.(*spec.FiveStage)
	return ok && !pipeline.HazardDetection
}

func (c *Case) input() *execute.Input { return execute.NewInput(strings.NewReader(c.stdin)) }

// printout keeps a program's output up to a limit.
type printout struct {
	text []byte
	room int // negative once the limit is passed
}

func (p *printout) Write(text []byte) (int, error) {
	p.text = append(p.text, text[:min(len(text), max(p.room, 0))]...)
	p.room -= len(text)
	return len(text), nil
}

// run executes from a state with no pipeline, by calls of advance, and checks the limits between those.
func (s *start) run(from *process.Process, limit int64, advance func(t *execute.Trial, steps int64)) *outcome {
	const batch = 1 << 12
	printed := &printout{room: MaxOutput}
	if s.output != nil {
		printed.room += len(*s.output)
	}
	t := s.From(from, s.slot, limit).Try(s.input(), printed)
	check := "fault"
	stop := func(fault *syntax.SpanError) {
		check = "limit"
		t.Fail(fault)
	}
	for t.Running() {
		switch advance(t, min(t.Steps+batch, limit)); {
		case !t.Running():
		case t.Steps >= limit:
			stop(syntax.Faultf("the program is still running after %s", words.Count(limit, "step")).Hinted("check this loop's exit test"))
		case t.Footprint() > MaxMemory:
			stop(syntax.Faultf("the program has written to more than the limit of %d MiB of memory", MaxMemory>>20).Hinted("check this loop's exit test"))
		case printed.room < 0:
			stop(syntax.Faultf("%s", flooded(printed)).Hinted("check this loop's exit test"))
		}
	}
	o := &outcome{Process: &t.Process, output: string(printed.text), status: t.Status(), file: t.FileContent}
	if t.Steps > s.maxSteps {
		check = "limit"
	}
	if err := t.Fault(); err != nil {
		o.stopped = new(failure(check, err))
	} else if printed.room < 0 {
		o.stopped = new(because("limit", flooded(printed)))
	}
	return o
}

func flooded(p *printout) string {
	return fmt.Sprintf("the program has printed over %d MiB too much, starting %s", MaxOutput>>20, excerpt(string(p.text), 0))
}

// workload is the case on the teacher's machine.
func (s *start) workload() job.Workload {
	e := *s.execution
	e.Image = s.From(&s.state, s.slot, s.maxSteps)
	return &e
}

// pipeline runs on the teacher's machine, and returns the cycles taken if the program ends. It gives
// up far beyond the case's bound.
func (s *start) pipeline() (o *outcome, cycles int64) {
	limit, check := s.maxSteps, "limit"
	if s.maxCycles > 0 {
		limit, check = 10*s.maxCycles+10_000, "max_cycles"
	}
	w := s.workload()
	stream := w.Stream(s.input()).(*execute.Stream)
	e, err := w.About().StartOn(stream)
	if err == nil {
		err = e.Advance(e.Now()+sim.Cycle(limit), func(*sim.Record) {})
	}
	result := stream.Result()
	o = &outcome{Process: &stream.Process, output: result.Output, status: result.Status, file: stream.FileContent}
	switch {
	case err == nil:
		o.stopped = new(because(check, fmt.Sprintf("the program is still running after %s on %s", words.Count(limit, "cycle"), s.execution.Machine.Name)))
	case !errors.Is(err, sim.ErrFinished):
		o.stopped = new(failure("fault", err))
	default:
		cycles = int64(e.Now() - e.Info().FirstCycle)
	}
	return o, cycles
}

// tooSlow says where the cycles went.
func (s *start) tooSlow(cycles int64) Failure {
	reason := fmt.Sprintf("it takes %s on %s, and may take %s", words.Count(cycles, "cycle"), s.execution.Machine.Name, words.Thousands(s.maxCycles))
	if a, err := explain.Analyse(context.Background(), s.workload(), s.input()); err == nil {
		headline := a.Headline()
		headline.Figures[0] = words.Count(a.Total.Instructions(), "instruction")
		reason += "\n" + headline.String()
	}
	return because("max_cycles", reason)
}

// watch runs the case again, a step at a time, and adds what that shows to the first run's failures.
func (s *start) watch(first *outcome, failures []Failure) []Failure {
	// What goes wrong with a runaway's calls shows early, and scrambled registers could make any program one.
	const enough = 100_000
	limit := 2*first.Steps + enough
	if first.stopped != nil {
		limit = min(limit, enough)
	}
	w := s.newWatcher()
	w.follows = w.checked || first.stopped != nil
	again := s.run(&w.state, limit, w.advance)
	switch {
	case w.lost != nil && first.stopped != nil && !w.checked:
		return append(failures, Failure{"fault", w.lost.Reason})
	case w.lost != nil:
		return slices.Concat([]Failure{*w.lost}, w.breaches)
	case len(failures) == 0 && w.suspect != nil && len(s.check(again)) > 0 && !s.readsStale():
		failures = append(failures, failure("convention", w.suspect))
	case w.stray != nil && (w.strayStores || len(failures) > 0):
		failures = append(failures, failure("fault", w.stray))
	}
	return append(failures, w.breaches...)
}
