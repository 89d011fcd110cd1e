package memory

import (
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

const line, page, base = spec.LineBytes, spec.SmallestPage, 0x7f1234500000

// caches has no TLB and no prefetcher.
func caches() *spec.Hierarchy {
	return &spec.Hierarchy{
		L1I:  spec.Shape{Size: 4096, Ways: 2},
		L1D:  spec.First{Shape: spec.Shape{Size: 16 << 10, Ways: 4}},
		L2:   spec.Outer{Shape: spec.Shape{Size: 128 << 10, Ways: 8}, Link: spec.Link{Latency: 14}},
		L3:   spec.Outer{Shape: spec.Shape{Size: 1536 << 10, Ways: 16}, Link: spec.Link{Latency: 44}, Hashed: true},
		DRAM: spec.Link{Latency: 204},
	}
}

// tally is how many lines of each kind came from each level.
type tally [sim.Walked + 1][sim.Levels]int

func (t *tally) of(kind sim.FillKind) (n int) {
	for _, count := range t[kind] {
		n += count
	}
	return n
}

// sweep makes n accesses a step apart, by one instruction.
func sweep(h *Hierarchy, from uint64, step, n int, store bool) (t tally) {
	for i := range n {
		h.Fills = h.Fills[:0]
		h.Access(0x400, from+uint64(i*step), 8, store)
		for _, f := range h.Fills {
			t[f.Kind][f.From] += int(f.Lines)
		}
	}
	return t
}

// again is the second of two sweeps of loads.
func again(h *Hierarchy, step, n int) tally {
	sweep(h, base, step, n, false)
	return sweep(h, base, step, n, false)
}

func TestTheLeastRecentlyUsedIsReplaced(t *testing.T) {
	tags := NewTags(3, 3)
	for _, key := range []uint64{0, 1, 2, 0} {
		tags.Use(0, key, key == 1)
	}
	if hit, dirty := tags.Use(0, 3, false); hit || !dirty {
		t.Errorf("a new key: hit %v, and what it replaced was dirty %v", hit, dirty)
	}
	for key, want := range []bool{true, false, true, true} {
		if tags.Has(0, uint64(key)) != want {
			t.Errorf("key %d is held: %v", key, !want)
		}
	}
}

func TestAnArrayStaysInTheFirstCacheThatItFits(t *testing.T) {
	for bytes, want := range map[int]sim.Level{16 << 10: sim.L1, 32 << 10: sim.L2, 112 << 10: sim.L2, 256 << 10: sim.L3, 1400 << 10: sim.L3, 2 << 20: sim.DRAM} {
		var all tally
		if want > sim.L1 {
			all[sim.ForLoad][want] = bytes / line
		}
		if got := again(NewHierarchy(caches()), line, bytes/line); got != all {
			t.Errorf("%d KiB: loads by level %v, want all from %v", bytes>>10, got[sim.ForLoad], want)
		}
	}
}

func TestOnlyAHashedCacheHoldsLinesAPageApart(t *testing.T) {
	for hashed, want := range map[bool]sim.Level{false: sim.L3, true: sim.L2} {
		s := caches()
		s.L2.Hashed = hashed
		if got := again(NewHierarchy(s), page, 128); got[sim.ForLoad][want] != 128 {
			t.Errorf("hashed %v: loads by level %v", hashed, got[sim.ForLoad])
		}
	}
}

func TestOnlyWrittenLinesAreWrittenBack(t *testing.T) {
	h := NewHierarchy(caches())
	sweep(h, base, line, 100, false)
	sweep(h, base, line, 30, true)
	if got := sweep(h, 2*base, line, 4<<20/line, false); got.of(sim.WriteBack) != 30 {
		t.Errorf("%d write-backs", got.of(sim.WriteBack))
	}
}

func TestAccessesOfSeveralLines(t *testing.T) {
	h := NewHierarchy(caches())
	if got := sweep(h, base+line-4, 0, 1, false); got.of(sim.ForLoad) != 2 {
		t.Errorf("a load across two lines missed %d", got.of(sim.ForLoad))
	}
	h.Fills = nil
	h.Access(0, base, 100*line, false)
	if f := h.Fills; len(f) != 2 || f[0].From != sim.L1 || f[0].Lines != 2 || f[1].From != sim.DRAM || f[1].Lines != 98 {
		t.Errorf("a copy of 100 lines gives %+v", f)
	}
}

func TestCodeAndDataShareTheOuterCaches(t *testing.T) {
	h := NewHierarchy(caches())
	h.Touch(base, false, false)
	for _, want := range []sim.Level{sim.L2, sim.NoLevel} {
		if from, _ := h.Fetch(base); from != want {
			t.Errorf("code came from %q, want %q", from, want)
		}
	}
}

func TestReachOfTheTLBs(t *testing.T) {
	for _, c := range []struct {
		name                     string
		pages, bytes             int
		nested, huge             bool
		wantLookups, wantEntries int
	}{
		{name: "within the first", pages: 8},
		{name: "within the second", pages: 64, wantLookups: 64},
		{name: "beyond both", pages: 128, wantEntries: 128},
		{name: "larger pages", pages: 128, bytes: 4 * page, wantLookups: 32},
		{name: "a huge page", pages: 128, huge: true},
		{name: "a guest", pages: 128, nested: true, huge: true, wantEntries: 256},
	} {
		s := caches()
		s.TLB = spec.TLB{Page: max(page, c.bytes), Data: 8, Second: 64, Nested: c.nested}
		h := NewHierarchy(s)
		if c.huge {
			h.SetHuge([]Span{{base &^ (2<<20 - 1), base + 1<<20}})
		}
		if got := again(h, page, c.pages); got.of(sim.Translated) != c.wantLookups || got.of(sim.Walked) != c.wantEntries {
			t.Errorf("%s: %d found in the second TLB, and %d entries of tables read", c.name, got.of(sim.Translated), got.of(sim.Walked))
		}
	}
}

func TestTheStridePrefetcherFollowsAStepWithinItsReach(t *testing.T) {
	const n, learning = 500, 8
	for step, follows := range map[int]bool{8: true, line: true, -3 * line: true, 1000: true, 1088: false} {
		s := caches()
		s.Prefetch = spec.Prefetch{Stride: 4, Reach: 1024}
		got := sweep(NewHierarchy(s), base, step, n, false)
		if missed := got.of(sim.ForLoad); follows && missed > learning || !follows && missed != n {
			t.Errorf("a step of %d missed %d times in %d", step, missed, n)
		}
	}
}

func TestTheStreamPrefetcherFollowsOnlyDenseMisses(t *testing.T) {
	const n, distance = 2000, 16
	for step, follows := range map[int]bool{line: true, -line: true, 2 * line: true, 5 * line: false} {
		s := caches()
		s.Prefetch.Stream, s.TLB = distance, spec.TLB{Page: page, Data: 8, Second: 64}
		got := sweep(NewHierarchy(s), base, step, n, false)
		late, ahead := got[sim.ForLoad][sim.DRAM], got.of(sim.AheadL2)
		if follows && (late > 4 || ahead > n*max(step, -step)/line+distance || got.of(sim.Walked) > 4) || !follows && ahead > 0 {
			t.Errorf("a step of %d: %d loads went to memory, %d lines were prefetched and %d entries walked", step, late, ahead, got.of(sim.Walked))
		}
	}
}
