package explain

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/recording/rectest"
	"github.com/pipescope/pipescope/sim/recording/replay"
	"github.com/pipescope/pipescope/sim/simtest"
)

func replaying(t testing.TB, file []byte, o job.Options) job.Workload {
	t.Helper()
	recorded, err := replay.Open("walk.rec", bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := job.Replaying(recorded, o)
	if err != nil {
		t.Fatal(err)
	}
	w, err := plan.First()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// realCores has one of each engine.
var realCores = []string{"skylake", "atom"}

func TestARecordingsLossIsNamedExplainedAndMended(t *testing.T) {
	for _, c := range []struct {
		name                      string
		loop                      rectest.Loop
		kind, advice, why, whatIf string
	}{
		{"random branch", rectest.Loop{Skips: 0.5}, "branch", "a branch on random data: it is taken 50%", "cannot be fetched until", "the branch at walk.c:2 were predicted"},
		{"stride", rectest.Loop{Stride: 4096}, "cache", "a stride of 4,096 bytes that defeats the cache", "miss", "the load at walk.c:2 hit L1"},
		{"scatter", rectest.Loop{Stride: 64, Spread: 1 << 30}, "cache", "accesses with no pattern", "miss", "the load at walk.c:2 hit L1"},
		{"list", rectest.Loop{Stride: 64, Spread: 1 << 30, Chases: true}, "cache", "a dependent chain of misses", "miss", "the load at walk.c:2 hit L1"},
	} {
		c.loop.Passes = 10_000
		for _, cpu := range realCores {
			t.Run(c.name+"/"+cpu, func(t *testing.T) {
				w := replaying(t, c.loop.Bytes(), job.Options{CPU: cpu})
				run := finished(w)
				a := SoFar(run)
				if limit := a.Verdict[0]; limit.Kind() != c.kind || !strings.HasSuffix(limit.String(), "(walk.c:2)") {
					t.Errorf("it is limited by %s, of kind %s", limit, limit.Kind())
				}
				if advice := a.Advice(); len(advice) != 1 || !strings.Contains(advice[0], c.advice) {
					t.Errorf("the advice is %q", advice)
				}
				profile := a.Total.Profile
				if slots := float64(a.Cycles()) * float64(a.Info.Width); math.Abs(float64(profile.Spent.Total())/slots-1) > 0.001 {
					t.Errorf("%d of %.0f slots are accounted for", profile.Spent.Total(), slots)
				}
				hottest := profile.Hottest()
				stall := profile.Spots[hottest].Typical
				if why := Why(run, stall.Seq, stall.Cycle); !strings.Contains(why.Links[0].Text, c.why) {
					t.Errorf("a typical stall is explained by %+v", why)
				}
				fix, _ := Fix(a.Info, hottest, profile.Spots[hottest])
				if tried, err := Try(t.Context(), w, nil, a.Cost(), []Experiment{fix}); err != nil || tried[0].Label != c.whatIf || tried[0].Gain < 0.3 {
					t.Errorf("the what-if gives %+v, %v", tried, err)
				}
			})
		}
	}
}

func TestALoadThatWaitsForALatePrefetchCountsAsAMiss(t *testing.T) {
	profile := finished(replaying(t, rectest.Loop{Passes: 10_000, Stride: 1024}.Bytes(), job.Options{})).Total().Profile
	if load := profile.Spots[profile.Hottest()]; load.Spent.Worst() != sim.Cache || 2*load.Served[sim.L1] > load.Count {
		t.Errorf("the load spent %v, and was served by %v", load.Spent, load.Served)
	}
}

func TestAPredictableLoopLosesNothingToBranchesOrCaches(t *testing.T) {
	a := SoFar(finished(replaying(t, rectest.Loop{Passes: 50_000}.Bytes(), job.Options{})))
	if spent := a.Total.Profile.Spent; 25*(spent[sim.Branch]+spent[sim.Cache]) > spent.Total() || a.Total.Instructions() != 300_000 || a.Advice() != nil {
		t.Errorf("%d instructions spent %v, with the advice %q", a.Total.Instructions(), spent, a.Advice())
	}
}

func TestEnginesKeepTheirContractOnARecording(t *testing.T) {
	file := rectest.Loop{Passes: 300, Stride: 64, Spread: 1 << 18, Skips: 0.3}.Bytes()
	for _, cpu := range realCores {
		e, err := replaying(t, file, job.Options{CPU: cpu}).Start(nil)
		if err != nil {
			t.Fatal(err)
		}
		simtest.Check(t, e)
	}
}

// Stretches are first simulated as from cycle 0, and later replayed in their places.
func TestSeekingAgreesWithTheFirstPassAcrossStretches(t *testing.T) {
	file := rectest.Loop{Passes: 4000, Windows: 8, Stride: 64, Spread: 1 << 20, Skips: 0.3}.Bytes()
	for _, cpu := range realCores {
		w := replaying(t, file, job.Options{CPU: cpu})
		run := finished(w)
		total := run.Total()
		all, again := run.Records(0, int(total.Next)), sim.NewSummary(run.Info(), 0, 0)
		for i := range all {
			if again.Add(&all[i]); all[i].Seq != sim.Seq(i) || all[i].End > total.To {
				t.Fatalf("on %s, record %d is %+v", cpu, i, all[i])
			}
		}
		if again.Next != total.Next || again.Waited != total.Waited || again.Squashed != total.Squashed || !reflect.DeepEqual(again.Things, total.Things) {
			t.Errorf("on %s, a replay waits %v, and the first pass %v", cpu, again.Waited, total.Waited)
		}
		other, random := finished(w), rand.New(rand.NewPCG(1, 2))
		for range 50 {
			seq := random.IntN(len(all))
			got, want := other.Records(sim.Seq(seq), 1)[0], all[seq]
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("on %s, a seek gives\n%+v, not\n%+v", cpu, got, want)
			}
			if first := other.SeqAt(want.End - 1); !want.Squashed && (first > want.Seq || all[first].End < want.End-1 && !all[first].Squashed) {
				t.Fatalf("on %s, cycle %d starts at #%d, and #%d ends in it", cpu, want.End-1, first, seq)
			}
		}
	}
}

func TestACutOffRecordingIsTimedAsFarAsItGoes(t *testing.T) {
	file := rectest.Loop{Passes: 4000, Windows: 8, Stride: 64, Spread: 1 << 20}.Bytes()
	w := replaying(t, file[:len(file)/2], job.Options{})
	if ran := finished(w).Total().Instructions(); ran == 0 || ran%3000 != 0 || ran >= 24_000 || !strings.Contains(w.About().Notes[0], "cut off") {
		t.Errorf("%d instructions ran, with the notes %q", ran, w.About().Notes)
	}
}

// BenchmarkReplay simulates with causes and a profile. Run it with -cpu 1 for the rate of one core.
func BenchmarkReplay(b *testing.B) {
	for name, loop := range map[string]rectest.Loop{"steady": {}, "branches": {Skips: 0.5}, "misses": {Stride: 64, Spread: 1 << 24}} {
		loop.Passes = 400_000
		file := loop.Bytes()
		b.Run(name, func(b *testing.B) {
			var instructions int64
			for b.Loop() {
				instructions += finished(replaying(b, file, job.Options{})).Total().Instructions()
			}
			b.ReportMetric(float64(instructions)/1e6/b.Elapsed().Seconds(), "M-instructions/s")
		})
	}
}

func TestRecordingsAreComparedAsTheRunsThatTheyStandFor(t *testing.T) {
	analyse := func(w job.Workload) *Analysis { return SoFar(finished(w)) }
	file := rectest.Loop{Passes: 2000}.Bytes()
	whole, tenth := analyse(replaying(t, file, job.Options{})), analyse(replaying(t, rectest.Loop{Passes: 2000, OneIn: 10}.Bytes(), job.Options{}))
	if c := Compare(whole, tenth); c.Speedup() != "10.00× as slow" || c.Changes[0] != scaledUp || c.Changes[1] != "instructions: 12,000 → 120,000" {
		t.Errorf("a sample of a run ten times as long is %s: %q", c.Speedup(), c.Changes)
	}
	cut := replaying(t, file[:len(file)-1], job.Options{})
	if c := Compare(whole, analyse(cut)); c.Speedup() != "" || c.Changes[0] != onlyStarts {
		t.Errorf("the start of a run is %s: %q", c.Speedup(), c.Changes)
	}
	narrow, err := cut.With("dispatch.width=1")
	if err != nil {
		t.Fatal(err)
	}
	if c := Compare(analyse(cut), analyse(narrow)); !strings.HasSuffix(c.Speedup(), "as slow") {
		t.Errorf("on a narrower core, the same start is %q", c.Speedup())
	}
}

func TestARecordingIsComparedWithOneOfWhichNothingIsTimed(t *testing.T) {
	w := replaying(t, rectest.Loop{Passes: 2000}.Bytes(), job.Options{})
	if lines := Differences(SoFar(finished(w)), SoFar(must(w.Run(nil)))); !slices.Contains(lines, "instructions: 12,000 → 0") {
		t.Errorf("the differences are %q", lines)
	}
}

func TestWhyNamesAWaitForALineThatWasAlreadyAskedFor(t *testing.T) {
	run, checked := finished(replaying(t, rectest.Loop{Passes: 200, Stride: 16}.Bytes(), job.Options{Settings: []string{"dispatch.width=1"}})), 0
	for _, r := range run.Records(0, 1000) {
		if miss := longestWait(&r, len(run.Info().Stages)); r.Served == sim.L1 && miss != nil && miss.Cause == sim.Cache && longestWait(&r, run.Info().Issue) != nil {
			if checked++; Why(run, r.Seq, sim.Never).Links[0].Cause != sim.Cache {
				t.Fatalf("the wait %+v is passed over:\n%s", miss, Why(run, r.Seq, sim.Never))
			}
		}
	}
	if checked == 0 {
		t.Error("no load waited both before and after it issued")
	}
}
