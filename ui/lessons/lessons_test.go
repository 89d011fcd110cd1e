package lessons

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestFigures measures what each lesson says. A number that no claim covers is a failure,
// so that a figure cannot be added without its test.
func TestFigures(t *testing.T) {
	examples := must(List())
	if len(examples) != len(claims) {
		t.Errorf("%d examples, but claims for %d", len(examples), len(claims))
	}
	number := regexp.MustCompile(`\b\d+\b`)
	for _, example := range examples {
		t.Run(example.Name, func(t *testing.T) {
			lesson := example.Lesson
			if lesson.Title == "" || lesson.About == "" || lesson.CPU.Text == "" || len(lesson.Notes) == 0 {
				t.Error("it needs a title, an introduction, a machine and notes")
			}
			r := &reader{t: t, unchecked: lesson.Title + "\n" + lesson.About}
			for _, note := range lesson.Notes {
				if r.unchecked += "\n"; note.Line == 0 {
					r.unchecked += fmt.Sprintf("@%d ", note.Cycle)
				}
				r.unchecked += note.Text
			}
			claims[example.Name](r, simulate(string(example.Data)))
			for line := range strings.Lines(r.unchecked) {
				if number.MatchString(line) {
					t.Errorf("no claim covers a number in %q", line)
				}
			}
		})
	}
}

// reader crosses off a lesson's text as it is checked. A note on a cycle starts with @CYCLE.
type reader struct {
	t         *testing.T
	unchecked string
}

// says requires the lesson to have a phrase, with measured figures in it.
func (r *reader) says(format string, figures ...any) {
	r.t.Helper()
	phrase := fmt.Sprintf(format, figures...)
	whole := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(phrase) + `(\W|$)`)
	at := whole.FindStringSubmatchIndex(r.unchecked)
	if at == nil {
		r.t.Errorf("it should say %q", phrase)
		return
	}
	r.unchecked = r.unchecked[:at[3]] + "…" + r.unchecked[at[4]:]
}

// holds checks a statement that has no figure.
func (r *reader) holds(statement string, truth bool) {
	r.t.Helper()
	if r.says("%s", statement); !truth {
		r.t.Errorf("it is not true that %s", statement)
	}
}

// run is a finished simulation of a lesson.
type run struct {
	*explain.Analysis
	source   string
	workload *job.Plan
	replay   *sim.Run
}

func simulate(source string, settings ...string) run {
	w := must(job.Open("lesson.s", []byte(source), job.Options{Settings: settings}))
	job := must(w.First())
	replay := must(job.Run(nil))
	replay.Extend(context.Background())
	return run{must(explain.Analyse(context.Background(), job, nil)), source, w, replay}
}

func example(name string) run {
	examples := must(List())
	return simulate(string(examples[slices.IndexFunc(examples, func(e Example) bool { return e.Name == name })].Data))
}

func (r run) with(settings ...string) run { return simulate(r.source, settings...) }

// edited runs the lesson with pairs of old and new text replaced.
func (r run) edited(pairs ...string) run {
	return simulate(strings.NewReplacer(pairs...).Replace(r.source))
}

func (r run) record(seq sim.Seq) *sim.Record { return &r.replay.Records(seq, 1)[0] }

// at is the cycle in which an instruction enters a stage.
func (r run) at(seq sim.Seq, stage string) sim.Cycle {
	return r.record(seq).Stages[slices.IndexFunc(r.Info.Stages, func(s sim.Stage) bool { return s.Name == stage })].At
}

// wait is an instruction's first wait for a cause.
func (r run) wait(seq sim.Seq, cause sim.Cause) sim.Wait {
	waits := r.record(seq).Waits
	if i := slices.IndexFunc(waits, func(w sim.Wait) bool { return w.Cause == cause }); i >= 0 {
		return waits[i]
	}
	return sim.Wait{}
}

func (r run) waited(seq sim.Seq, cause sim.Cause) sim.Cycle {
	w := r.wait(seq, cause)
	return w.To - w.From
}

func (r run) count(event string) int64 {
	events := r.Total.Counters.Events
	return events[slices.IndexFunc(events, func(c sim.Count) bool { return c.Name == event })].Value
}

func (r run) function(name string) *explain.Hot {
	all := explain.HotSpots(r.Info, r.Total.Profile, explain.ByFunction, nil, nil)
	return all[slices.IndexFunc(all, func(hot *explain.Hot) bool { return hot.Name == name })]
}

func (r run) register(name string) string {
	for _, register := range r.Result.Registers {
		if register.Name == name {
			return register.Value
		}
	}
	return "0"
}

// shows reports whether a table has a row that holds some text in a cycle.
func (r run) shows(cycle sim.Cycle, title, text string) bool {
	for _, table := range r.replay.Tables(cycle) {
		for _, row := range table.Rows {
			if strings.HasPrefix(table.Title, title) && strings.Contains(strings.Join(row.Cells, " "), text) {
				return true
			}
		}
	}
	return false
}
