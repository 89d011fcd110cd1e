package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/spec"
)

// zen3 is one run's timings in a virtual machine.
var zen3 = timings{
	l1: access{5, 0.8}, l2: access{13.1, 2.2}, l3: access{54.5, 4.4}, dram: access{389, 19.1}, scattered: access{579, 41}, afterSweep: access{244, 22},
	secondTLB: access{12, 1.7}, oneSet: access{16.6, 9.9}, oneOffset: access{21.1, 9.9},
	l2Sweep: 2, l3Sweep: 4, dramSweep: 10.3, tossed: 9.9, indirect: 5.1, call: 4.2,
}

func load(t *testing.T, name string) *spec.Core {
	t.Helper()
	m, err := machines.Load(name, false)
	if err != nil {
		t.Fatal(err)
	}
	return m.Spec.(*spec.Core)
}

func loadText(t *testing.T, text string) *spec.Core {
	t.Helper()
	path := filepath.Join(t.TempDir(), "host.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, path)
}

// calibrated takes some timings of a Zen 3 through a machine file.
func calibrated(t *testing.T, timed timings, virtual bool) *spec.Core {
	t.Helper()
	core := load(t, "znver3")
	core.L2.Size, core.L3.Size, core.TLB.Nested = 512<<10, 32<<20, virtual
	loaded := loadText(t, machineFile("znver3", figuresOf(&timed, footprintsOf(&core.Hierarchy), core)))
	if loaded.Hierarchy != core.Hierarchy || loaded.Speculation != core.Speculation {
		t.Errorf("the file gives\n%+v\nfor\n%+v", loaded.Hierarchy, core.Hierarchy)
	}
	return loaded
}

func TestTimingsBecomeFigures(t *testing.T) {
	c := calibrated(t, zen3, true)
	for name, pair := range map[string][2]any{
		"l2":               {c.L2.Link, spec.Link{Latency: 12, CyclesPerLine: 2}},
		"l3, less its TLB": {c.L3.Link, spec.Link{Latency: 47, CyclesPerLine: 4}},
		"memory":           {c.DRAM, spec.Link{Latency: 381, CyclesPerLine: 10.3}},
		"hashed":           {c.L2.Hashed, true},
		"share of l3":      {c.L3.Size, 12 << 20},
		"misses":           {c.L1D.Misses, 20},
		"set gap":          {c.L1D.SetGap, 10},
		"second TLB":       {c.TLB.Latency, 7},
		"walkers":          {c.TLB.Walkers, 5},
		"penalties":        {[3]int{c.Speculation.Penalty, c.Speculation.IndirectPenalty, c.Speculation.ReturnPenalty}, [3]int{17, 3, 2}},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestTheModelChasesAsSlowlyAsTheComputer(t *testing.T) {
	for _, virtual := range []bool{false, true} {
		h := &calibrated(t, zen3, virtual).Hierarchy
		if cycles, _ := simulateChase(h, footprintsOf(h).all); cycles < 575 || cycles > 581 {
			t.Errorf("virtual %v: %.1f cycles a step, for 578", virtual, cycles)
		}
	}
}

func TestOtherComputers(t *testing.T) {
	other := zen3
	other.oneOffset.chased, other.indirect = 52, 22
	c := calibrated(t, other, false)
	if c.L2.Hashed {
		t.Error("lines a page apart came from L3, yet L2 is hashed")
	}
	if c.L3.Size != 32<<20 {
		t.Errorf("a computer with no strangers on it has %d bytes of its L3", c.L3.Size)
	}
	if got, want := c.Speculation.IndirectPenalty, load(t, "znver3").Speculation.IndirectPenalty; got != want {
		t.Errorf("mispredicted jumps gave a penalty of %d, for the built-in %d", got, want)
	}
}

func TestSpoiltTimingsStillLoad(t *testing.T) {
	slow := access{1e9, 1e9}
	calibrated(t, timings{l1: slow, l2: access{1, 1e-9}, l3: slow, dram: slow, scattered: access{1, 1}, oneSet: slow, dramSweep: 1e-9, tossed: 1e9}, true)
}

func TestOneRoundGivesAFileThatLoads(t *testing.T) {
	text, err := Calibrate(t.Context(), time.Nanosecond, nil)
	if !hasProbes {
		if err == nil {
			t.Error("no error without probes")
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if core := loadText(t, text); core.TLB.Page != os.Getpagesize() {
		t.Errorf("pages of %d bytes", core.TLB.Page)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Calibrate(ctx, time.Hour, func(float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, it gives %v", err)
	}
}

func TestTossBranchesOnEachBit(t *testing.T) {
	if !hasProbes {
		t.Skip("no probes")
	}
	want := uint64(12345)
	for range 1000 {
		want = want<<1 ^ want>>63*0x42f0e1eba9ea3693
	}
	if got := toss(12345, 1000); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}
