package classroom_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/simtest"
)

// TestMain keeps the usual run short; -rapid.checks=2000 makes it thorough.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "25"); err != nil {
		panic(err)
	}
	m.Run()
}

func onEveryMachine(t *testing.T, property func(t *rapid.T, cpu string)) {
	for _, cpu := range classroomMachines {
		t.Run(cpu, rapid.MakeCheck(func(t *rapid.T) { property(t, cpu) }))
	}
}

// Running, stepping, and rewinding then replaying agree, and leave what plain execution does.
func TestExecution(t *testing.T) {
	onEveryMachine(t, func(t *rapid.T, cpu string) {
		source := drawProgram(t)
		t.Log(source)
		job := open(t, "random.s", source, drawMachine(t, cpu))
		stream := job.Stream(nil).(*execute.Stream)
		e := must(job.About().StartOn(stream))
		checkTiming(t, e.Info(), simtest.Check(t, e))

		if err := e.Advance(classroom.Forever, discard); !errors.Is(err, sim.ErrFinished) {
			t.Fatal(err)
		}
		if diff := cmp.Diff(executePlainly(t, job.Stream(nil).(*execute.Stream)), stream.Result()); diff != "" {
			t.Fatalf("the final state differs from plain execution:\n%s", diff)
		}
	})
}

// With hazard detection off, just those instructions are flagged that start before a
// producer allows.
func TestStaleReadsAreThoseThatComeTooSoon(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, o := drawProgram(t), drawMachine(t, "five-stage")
		t.Log(source)
		o.Settings = append(o.Settings, "issue.width=1", "hazard_detection=false", "forwarding=true", "branch.resolve=EX", "store.data=EX",
			"single_cycle=false", "operands.forwarded=when-done", "system_call=plain")
		e := must(open(t, "random.s", source, o).Start(nil))
		var all sim.Records
		e.Advance(500, all.Add) // with stale values it may fault, or never end
		const ex, wb = 2, 4
		for _, r := range all.List {
			early := slices.ContainsFunc(r.Producers, func(p sim.Producer) bool {
				producer := &all.List[p.Seq]
				if producer.Inst.Kind == isa.MemoryLoad {
					return r.Stages[ex].At < producer.Stages[wb].At
				}
				return r.Stages[ex].At < producer.Stages[ex].At+sim.Cycle(p.Latency)
			})
			if flagged := strings.Contains(r.Note, "stale read"); !r.Squashed && flagged != early && (flagged || r.Note == "") {
				t.Fatalf("#%d %s has the note %q\n%+v", r.Seq, r.Inst.Text, r.Note, r)
			}
		}
	})
}

// executePlainly runs a program one instruction at a time, with no pipeline.
func executePlainly(t *rapid.T, stream *execute.Stream) execute.Result {
	for op := new(sim.Op); stream.Fetch(op); {
		if err := errors.Join(stream.Execute(op), stream.Commit(op.Seq)); err != nil {
			t.Fatal(err)
		}
	}
	return stream.Result()
}

// Once a repeated region's fingerprint comes back, so do its records.
func TestRepetition(t *testing.T) {
	onEveryMachine(t, func(t *rapid.T, cpu string) {
		source, o := drawProgram(t), drawMachine(t, cpu)
		t.Log(source)
		o.Iterations, o.Region = 12, "loop"
		e := must(open(t, "random.s", source, o).Start(nil))
		var all sim.Records
		seen := map[[2]uint64][2]int64{}
		var cycles sim.Cycle
		var from, period sim.Seq
		for size := sim.Seq(len(e.Info().Code)); e.Advance(e.Now()+1, all.Add) == nil; {
			hash, next := e.(sim.Periodic).Fingerprint()
			key := [2]uint64{hash, uint64(next % size)}
			if first, ok := seen[key]; ok && period == 0 {
				from, period, cycles = sim.Seq(first[1]), next-sim.Seq(first[1]), e.Now()-sim.Cycle(first[0])
			}
			seen[key] = [2]int64{int64(e.Now()), int64(next)}
		}
		checkTiming(t, e.Info(), all.List)
		for seq := from; period > 0 && int(seq+period) < len(all.List)-len(e.Info().Code); seq++ {
			if a, b := all.List[seq], all.List[seq+period]; a.End+cycles != b.End || a.Waited() != b.Waited() {
				t.Fatalf("#%d and #%d differ, though the state had come back after %d cycles:\n%+v\n%+v", a.Seq, b.Seq, cycles, a, b)
			}
		}
	})
}

// checkTiming holds the records to what a pipeline can do.
func checkTiming(t *rapid.T, info *sim.Info, records []sim.Record) {
	type slot struct {
		unit  sim.ThingID
		cycle sim.Cycle
	}
	busy := map[slot]int{}
	for i := range records {
		r := &records[i]
		if err := errors.Join(checkOperands(info, records, r), checkWaits(info, records, r)); err != nil {
			t.Fatalf("#%d %s: %v\n%+v", r.Seq, r.Inst.Text, err, *r)
		}
		for _, use := range r.Uses {
			for cycle := range sim.Cycle(use.Cycles) {
				s := slot{use.Unit, use.From + cycle}
				if busy[s]++; busy[s] > info.Things[s.unit].Capacity {
					t.Fatalf("#%d overbooks the %s in cycle %d", r.Seq, info.Things[s.unit].Name, s.cycle)
				}
			}
		}
	}
}

func checkOperands(info *sim.Info, records []sim.Record, r *sim.Record) error {
	for _, p := range r.Producers {
		producer := &records[p.Seq]
		if producer.Squashed && !r.Squashed {
			return fmt.Errorf("its producer #%d was squashed", p.Seq)
		}
		// A store may start before its value does, and wait for it afterwards.
		late := r.Inst.Kind == isa.MemoryStore
		if at := startOf(info, r); at != sim.Never && !late && at < startOf(info, producer)+sim.Cycle(p.Latency) {
			return fmt.Errorf("it starts too soon after #%d", p.Seq)
		}
	}
	return nil
}

// startOf returns the cycle in which an instruction began its work. That is when it entered the
// Issue stage, unless it waited at the head of its unit.
func startOf(info *sim.Info, r *sim.Record) sim.Cycle {
	for _, use := range r.Uses {
		if info.StartsInOrder() && info.Things[use.Unit].Name != "memory port" {
			return use.From
		}
	}
	if r.Squashed && info.StartsInOrder() {
		return sim.Never
	}
	return r.Stages[info.Issue].At
}

// checkWaits requires each wait to run up to the next, or to the stage that it was for,
// whose entry then has the same cause.
func checkWaits(info *sim.Info, records []sim.Record, r *sim.Record) error {
	for i, w := range r.Waits {
		entry := r.Stages[w.Stage]
		switch {
		case w.Hazard == sim.NoHazard && w.Cause != sim.Order && w.Cause != sim.Cache:
			return fmt.Errorf("wait %+v has no hazard's name", w)
		case w.By == sim.Nobody && w.Cause != sim.Cache || w.By >= 0 && records[w.By].Begin() > w.To:
			return fmt.Errorf("wait %+v has no culprit", w)
		case slices.ContainsFunc(r.Waits[i+1:], func(next sim.Wait) bool { return next.From == w.To && next.Stage == w.Stage }):
		case info.StartsInOrder() && int(w.Stage) > info.Issue && startOf(info, r) == w.To-1: // the rest of its work follows
		case entry.At == sim.Never && w.To != r.End:
			return fmt.Errorf("wait %+v ends before it is squashed", w)
		case entry.At != sim.Never && (entry.At != w.To || entry.Cause != w.Cause || entry.On != w.On):
			return fmt.Errorf("wait %+v does not lead to %s", w, info.Stages[w.Stage].Name)
		}
	}
	return nil
}
