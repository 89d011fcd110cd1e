package classroom_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
)

var classroomMachines = []string{"five-stage", "scoreboard", "tomasulo", "tomasulo-rob"}

// on turns "machine key=value ..." into options.
func on(machine string) job.Options {
	words := strings.Fields(machine)
	return job.Options{CPU: words[0], Settings: words[1:]}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t simtest.TB, name, source string, o job.Options) job.Workload {
	t.Helper()
	w, err := job.Open(name, []byte(source), o)
	if err != nil {
		t.Fatalf("%v", err)
	}
	job, err := w.First()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return job
}

// outcome is a finished run whose records have been checked.
type outcome struct {
	*sim.Run
	records []sim.Record
}

func simulate(t *testing.T, source string, o job.Options) outcome {
	t.Helper()
	return finish(t, open(t, "test.s", source, o))
}

func finish(t simtest.TB, job job.Workload) outcome {
	t.Helper()
	o := outcome{must(job.Run(nil)), simtest.Check(t, must(job.Start(nil)))}
	o.Extend(context.Background())
	return o
}

func (o outcome) cycles() int { return int(o.Extent().End - o.Info().FirstCycle) }

// column lists the cycles in which the instructions that were not squashed entered a stage.
func (o outcome) column(stage string) (cycles []int) {
	i := slices.IndexFunc(o.Info().Stages, func(s sim.Stage) bool { return s.Name == stage })
	for _, r := range o.records {
		if !r.Squashed {
			cycles = append(cycles, int(r.Stages[i].At))
		}
	}
	return cycles
}

// story lists every wait, as "#1 4-5 RAW t0 #0", and every squashed instruction.
func (o outcome) story() (lines []string) {
	for _, r := range o.records {
		if r.Squashed {
			lines = append(lines, fmt.Sprintf("#%d squashed", r.Seq))
			continue
		}
		for _, w := range r.Waits {
			why := strings.TrimSpace(w.Hazard.String() + " " + o.Info().Things[w.On].Name)
			line := fmt.Sprintf("#%d %d-%d %s #%d", r.Seq, w.From, w.To, why, w.By)
			lines = append(lines, strings.TrimSuffix(line, " #-1"))
		}
	}
	return lines
}

func (o outcome) count(event string) int64 {
	for _, c := range o.Total().Counters.Events {
		if c.Name == event {
			return c.Value
		}
	}
	return -1
}
