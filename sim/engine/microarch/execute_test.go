package microarch_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
)

var ideal = []string{"branch.predictor=perfect", "l1d.size=0", "l1i.size=0", "tlb.data=0", "tlb.code=0"}

func onBothEngines(t *testing.T, code string, test func(*testing.T, job.Workload)) {
	for _, cpu := range []string{"sifive-p670", "sifive-u74"} {
		t.Run(cpu, func(t *testing.T) { test(t, open(t, code, job.Options{CPU: cpu, Execute: true, Settings: ideal})) })
	}
}

// bumps adds 5, 4, 3, 2 and 1 to a word in memory, each by a call, and prints it.
const bumps = "main:;li t0,5;sw zero,-4(sp);L:;jal bump;addi t0,t0,-1;bnez t0,L;lw a0,-4(sp);li a7,1;ecall;li a7,10;ecall;" +
	"bump:;addi t2,sp,-8;lw t1,4(t2);add t1,t1,t0;sw t1,-4(sp);ret"

func TestAProgramRunsWithItsRealAddressesAndBranches(t *testing.T) {
	onBothEngines(t, bumps, func(t *testing.T, job job.Workload) {
		stream := job.Stream(execute.NewInput(strings.NewReader(""))).(*execute.Stream)
		e, err := job.About().StartOn(stream)
		if err != nil {
			t.Fatal(err)
		}
		records := simtest.Check(t, e)
		checkRecords(t, e.Info(), records)
		e.Advance(forever, func(*sim.Record) {})
		if got := stream.Result().Output; string(got) != "15" || len(records) != 47 {
			t.Errorf("%d instructions printed %q, want 47 and 15", len(records), got)
		}
		if e.Now() > 100 {
			t.Errorf("%d cycles: a call that is followed must not take call_latency", e.Now())
		}
		// The second call's load reads what the first call stored, by another base register.
		if load := records[12]; !slices.ContainsFunc(load.Producers, func(p sim.Producer) bool { return p.Seq == 6 }) {
			t.Errorf("%s has producers %v, and not the store", load.Inst.Text, load.Producers)
		}
	})
}

func TestThePromptComesBeforeTheWaitForInput(t *testing.T) {
	onBothEngines(t, "main:;li a0,7;li a7,1;ecall;li a7,5;ecall;add a0,a0,a0;li a7,1;ecall", func(t *testing.T, job job.Workload) {
		input := execute.NewInput(nil)
		stream := job.Stream(input).(*execute.Stream)
		e, err := job.About().StartOn(stream)
		if err != nil {
			t.Fatal(err)
		}
		replay := e.Clone()
		if err := e.Advance(forever, func(*sim.Record) {}); !errors.Is(err, sim.ErrNeedsInput) || string(stream.Result().Output) != "7" {
			t.Fatalf("stopped with %v, having printed %q", err, stream.Result().Output)
		}
		input.Feed("21\n")
		if err := e.Advance(forever, func(*sim.Record) {}); !errors.Is(err, sim.ErrFinished) || string(stream.Result().Output) != "742" {
			t.Fatalf("stopped with %v, having printed %q", err, stream.Result().Output)
		}
		if replay.Advance(forever, func(*sim.Record) {}); replay.Now() != e.Now() {
			t.Errorf("%d cycles with the input at hand, but %d after waiting for it", replay.Now(), e.Now())
		}
	})
}

func TestAFaultStopsAtRetirement(t *testing.T) {
	onBothEngines(t, ".text;main:;li t0,1;lw t1,0(zero);li t2,2", func(t *testing.T, job job.Workload) {
		var records sim.Records
		err := start(t, job).Advance(forever, records.Add)
		if last := records.List[len(records.List)-1]; errors.Is(err, sim.ErrFinished) || last.Seq != 1 || last.Note == "" {
			t.Errorf("stopped with %v after %+v", err, last)
		}
	})
}

func TestLoopsThatAreOverLeaveNoStorageBehind(t *testing.T) {
	const loops, most = 400, 4 << 20 // a window for each would take 10 MB
	var code strings.Builder
	for i := range loops {
		fmt.Fprintf(&code, "li t0,60;L%d:;mul t1,t1,t1;addi t0,t0,-1;bnez t0,L%[1]d;", i)
	}
	job := open(t, code.String(), job.Options{CPU: "tt-ascalon-d8", Execute: true})
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	e := start(t, job)
	before := heap()
	e.Advance(forever, func(*sim.Record) {})
	if grown := heap() - before; grown > most {
		t.Errorf("the engine grew by %d bytes", grown)
	}
	// Replaying from a clone at every step never keeps storage for long.
	replay := start(t, job)
	for replay.Advance(replay.Now()+1000, func(*sim.Record) {}) == nil {
		replay = replay.Clone()
	}
	if !reflect.DeepEqual(replay.Counters(), e.Counters()) || replay.Now() != e.Now() {
		t.Errorf("%d cycles and %v, but %d and %v from clones", e.Now(), e.Counters(), replay.Now(), replay.Counters())
	}
}
