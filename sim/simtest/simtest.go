// Package simtest checks that an engine keeps the contract that views and analyses rely on.
package simtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// TB is what the checks need of a *testing.T or a *rapid.T.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check runs clones of an engine that has not yet advanced, and returns its records. It
// fails unless they keep the contract of sim.Record, and unless running, stepping, and
// rewinding then replaying all agree.
func Check(t TB, e sim.Engine) []sim.Record {
	t.Helper()
	var whole sim.Records
	ran := e.Clone()
	if err := ran.Advance(math.MaxInt64/2, whole.Add); !errors.Is(err, sim.ErrFinished) {
		t.Fatalf("the run ended with %v", err)
	}
	for i := range whole.List {
		if err := checkRecord(e.Info(), whole.List, i, ran.Now()); err != nil {
			r := &whole.List[i]
			t.Fatalf("#%d %s: %v\n%+v", i, r.Inst.Text, err, *r)
		}
	}
	if err := checkPath(whole.List); err != nil {
		t.Fatalf("%v", err)
	}
	checkReplay(t, e, whole.List, ran.Counters())
	checkDiagrams(t, e, whole.List, ran.Now())
	return whole.List
}

func checkRecord(info *sim.Info, records []sim.Record, i int, end sim.Cycle) error {
	r := &records[i]
	switch {
	case r.Seq != sim.Seq(i) || r.Inst != info.Code[r.Slot] || len(r.Stages) != len(info.Stages):
		return errors.New("its number, slot or count of stages is wrong")
	case r.Begin() < info.FirstCycle || r.End <= r.Begin() || r.End > end:
		return fmt.Errorf("it lies outside the run, which ends at %d", end)
	case i > 0 && !records[i-1].Squashed && !r.Squashed && r.Begin() < records[i-1].Begin():
		return errors.New("it begins before an older record")
	}
	since := info.FirstCycle
	for _, w := range r.Waits {
		switch {
		case w.From < since || w.To <= w.From || w.To > r.End:
			return fmt.Errorf("wait %+v is empty or out of order", w)
		case w.Cause == sim.NoCause || int(w.On) >= len(info.Things) || info.Things[w.On].Name == "":
			return fmt.Errorf("wait %+v has no cause or thing", w)
		case w.By >= sim.Seq(len(records)) || w.Cause == sim.Register && (w.By < 0 || w.By >= r.Seq):
			return fmt.Errorf("wait %+v blames the wrong instruction", w)
		}
		since = w.To
	}
	for _, p := range r.Producers {
		if p.Seq < 0 || p.Seq >= r.Seq {
			return fmt.Errorf("producer %+v is not older", p)
		}
	}
	for stage, entry := range r.Stages {
		if entry.At == sim.Never || entry.By == sim.Nobody {
			continue
		}
		if entry.By >= sim.Seq(len(records)) {
			return fmt.Errorf("%s was enabled by no record", info.Stages[stage].Name)
		}
		if at := records[entry.By].Stages[entry.From].At; at == sim.Never || at > entry.At {
			return fmt.Errorf("%s was enabled by an event at %d", info.Stages[stage].Name, at)
		}
	}
	return nil
}

// checkPath follows the enabling events back from every stage to the start of the run.
func checkPath(records []sim.Record) error {
	type event struct {
		seq   sim.Seq
		stage uint8
	}
	walks := map[event]int{} // the walk that first met each event
	walk := 0
	for _, r := range records {
		for stage := range r.Stages {
			walk++
			for at := (event{r.Seq, uint8(stage)}); at.seq != sim.Nobody && records[at.seq].Stages[at.stage].At != sim.Never; {
				if met := walks[at]; met == walk {
					return fmt.Errorf("the events that enable #%d form a circle", at.seq)
				} else if met != 0 {
					break
				}
				walks[at] = walk
				entry := records[at.seq].Stages[at.stage]
				at = event{entry.By, entry.From}
			}
		}
	}
	return nil
}

func checkReplay(t TB, e sim.Engine, want []sim.Record, counters sim.Counters) {
	t.Helper()
	same := func(what string, want, got any) {
		t.Helper()
		if fmt.Sprint(want) == fmt.Sprint(got) || reflect.DeepEqual(want, got) { // a diagram prints as its address
			return
		}
		samePlace := cmp.Comparer(func(a, b *program.Instruction) bool { return a == b })
		if diff := cmp.Diff(want, got, samePlace, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(sim.Table{}, "LookUp")); diff != "" {
			t.Fatalf("%s differs from running:\n%s", what, diff)
		}
	}
	random := rand.New(rand.NewPCG(1, uint64(len(want))))
	run := sim.NewRun(e.Clone())
	run.Extend(context.Background())
	end := run.Extent().End

	// Step, going on from a clone now and then, and note what some cycles look like.
	var stepped sim.Records
	var cycles []sim.Cycle
	var tables [][]sim.Table
	var seqs []sim.Seq
	stepper := e.Clone()
	for err := error(nil); err == nil; {
		cycle, seq := stepper.Now(), sim.Seq(len(stepped.List))
		err = stepper.Advance(cycle+1, stepped.Add)
		if cycle < end && random.Int64N(int64(end)) < 6 {
			cycles, tables, seqs = append(cycles, cycle), append(tables, stepper.Tables()), append(seqs, seq)
			stepper = stepper.Clone()
		}
	}
	same("stepping", want, stepped.List)
	same("stepping's counters", counters, stepper.Counters())
	for i := len(cycles) - 1; i >= 0; i-- {
		same("rewinding to tables", tables[i], run.Tables(cycles[i]))
		same("rewinding to a cycle", seqs[i], run.SeqAt(cycles[i]))
		same("rewinding to records", want[seqs[i]:min(int(seqs[i])+40, len(want))], run.Records(seqs[i], 40))
	}
}
