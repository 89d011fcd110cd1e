package cache

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// small is a data cache of two 16-byte lines, and settings for an L2 that has no size yet.
func small(change func(first, second *spec.DataCache)) *Hierarchy {
	s := &spec.Classroom{
		ICache: spec.Cache{Ways: 1, Line: 16},
		DCache: spec.DataCache{Cache: spec.Cache{Size: 32, Ways: 1, Line: 16, Policy: "lru", Penalty: 10}, Write: "back", WriteAllocate: true},
		L2:     spec.DataCache{Cache: spec.Cache{Ways: 1, Line: 16, Policy: "lru", Penalty: 100}, Write: "back", WriteAllocate: true},
	}
	change(&s.DCache, &s.L2)
	h := New(s)
	return &h
}

// delays accesses lines named by letters, far apart in time. A capital letter is a store.
func delays(h *Hierarchy, lines string) (cycles []sim.Cycle) {
	for i, name := range lines {
		store := name < 'a'
		cycles = append(cycles, h.Access(uint64((name|0x20)-'a')*16+uint64(i), !store, store, sim.Cycle(1000*i)).Total())
	}
	return cycles
}

func TestReplacement(t *testing.T) {
	for _, c := range []struct {
		ways                int
		policy, lines, want string
	}{
		{1, "lru", "abab", "mmhh"},
		{1, "lru", "acac", "mmmm"},
		{2, "lru", "acac", "mmhh"},
		{2, "lru", "abacab", "mmhmhm"},
		{2, "fifo", "abacba", "mmhmhm"},
		{2, "random", "abab", "mmhh"},
	} {
		got := ""
		for _, cycles := range delays(small(func(l1, _ *spec.DataCache) { l1.Ways, l1.Policy = c.ways, c.policy }), c.lines) {
			got += map[sim.Cycle]string{0: "h", 10: "m"}[cycles]
		}
		if got != c.want {
			t.Errorf("%d-way %s on %s: %s, want %s", c.ways, c.policy, c.lines, got, c.want)
		}
	}
}

func TestLineOnItsWayIsWaitedFor(t *testing.T) {
	h := small(func(_, _ *spec.DataCache) {})
	for _, c := range []struct{ at, want sim.Cycle }{{1, 10}, {4, 7}, {6, 5}, {12, 0}} {
		if got := h.Access(uint64(c.at), true, false, c.at); got != (Delay{Miss: c.want}) {
			t.Errorf("in cycle %d it waits %+v, want %d", c.at, got, c.want)
		}
	}
}

// Lines a and c share a set, and a write costs 3.
func TestWritePolicies(t *testing.T) {
	for _, c := range []struct {
		write    string
		allocate bool
		want     []sim.Cycle
		writes   int64
	}{
		{"back", true, []sim.Cycle{10, 0, 0, 13, 10}, 1},
		{"back", false, []sim.Cycle{3, 10, 0, 13, 10}, 2},
		{"through", true, []sim.Cycle{13, 0, 3, 10, 10}, 2},
		{"through", false, []sim.Cycle{3, 10, 3, 10, 10}, 2},
	} {
		h := small(func(l1, _ *spec.DataCache) { l1.Write, l1.WriteAllocate, l1.WritePenalty = c.write, c.allocate, 3 })
		if got := delays(h, "AaAca"); !slices.Equal(got, c.want) || h.levels[data].writes != c.writes {
			t.Errorf("write-%s, allocating %v: waits %v with %d writes, want %v with %d", c.write, c.allocate, got, h.levels[data].writes, c.want, c.writes)
		}
	}
}

// L2 has four lines, so it holds both a and c, and e replaces a.
func TestSecondLevel(t *testing.T) {
	for penalty, want := range map[int][]sim.Cycle{0: {110, 110, 10, 115, 110}, 3: {110, 113, 10, 115, 110}} {
		h := small(func(l1, l2 *spec.DataCache) { l1.WritePenalty, l2.Size, l2.WritePenalty = penalty, 64, 5 })
		if got := delays(h, "Acaea"); !slices.Equal(got, want) {
			t.Errorf("with writes of %d cycles: waits %v, want %v", penalty, got, want)
		}
		if l2 := &h.levels[second]; l2.accesses != [outcomes]int64{hit: 2, compulsory: 3, conflict: 1} || l2.writes != 1 {
			t.Errorf("L2 counts %v, and %d writes", l2.accesses, l2.writes)
		}
	}
}

// lru is a set, the most recently used first.
type lru []uint64

func (s *lru) use(block uint64, ways int, allocate bool) bool {
	i := slices.Index(*s, block)
	if i >= 0 {
		*s = slices.Delete(*s, i, i+1)
	}
	if i >= 0 || allocate {
		*s = slices.Insert(*s, 0, block)[:min(len(*s)+1, ways)]
	}
	return i >= 0
}

// The kinds of miss are those of their definition, worked out with three plain caches.
func TestKindsOfMiss(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		ways, sets, allocates := 1+random.IntN(5), 1+random.IntN(40), random.IntN(2) == 0
		h := small(func(l1, _ *spec.DataCache) { l1.Size, l1.Ways, l1.WriteAllocate = 16*ways*sets, ways, allocates })
		var want [outcomes]int64
		var full, infinite lru
		real := make([]lru, sets)
		for now := range sim.Cycle(1500) {
			block, store := random.Uint64N(uint64(2*ways*sets))+random.Uint64N(2)<<59, random.IntN(3) == 0
			h.Access(16*block, !store, store, now)
			allocate := allocates || !store
			inFull, seen := full.use(block, ways*sets, allocate), infinite.use(block, 1<<20, allocate)
			switch {
			case real[block%uint64(sets)].use(block, ways, allocate):
				want[hit]++
			case inFull:
				want[conflict]++
			case seen:
				want[capacity]++
			default:
				want[compulsory]++
			}
		}
		if got := h.levels[data].accesses; got != want {
			t.Fatalf("%d sets of %d ways, allocating %v: %v, want %v", sets, ways, allocates, got, want)
		}
	}
}

func large() *Hierarchy {
	return small(func(l1, l2 *spec.DataCache) { l1.Size, l1.Line, l2.Size = 1<<20, 4, 1<<12 })
}

func scatter(h *Hierarchy, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for now := range sim.Cycle(2000) {
		h.Access(random.Uint64N(1<<14)<<8, now%2 == 0, now%2 == 1, now)
	}
}

func TestCopiesAreIndependent(t *testing.T) {
	original, want := large(), large()
	scatter(original, 1)
	original.Share()
	copied := *original
	scatter(original, 2)
	scatter(&copied, 3)
	scatter(want, 1)
	scatter(want, 3)
	if diff := cmp.Diff(want.Tables(0), copied.Tables(0)); diff != "" {
		t.Error(diff)
	}
}

func TestALargeCacheCostsOnlyWhatIsUsed(t *testing.T) {
	h := small(func(l1, _ *spec.DataCache) { l1.Size, l1.Line = 1<<20, 4 })
	for address := range uint64(4096) {
		h.Access(4*address, true, false, sim.Cycle(address))
	}
	h.Share()
	h.Access(8000, true, false, 5000)
	if h.Footprint() > 20<<10 {
		t.Errorf("one access after a copy takes %d bytes", h.Footprint())
	}
	table := h.Tables(5000)[0]
	if len(table.Rows) != mostRows || table.Used != 4096 || !slices.ContainsFunc(table.Rows, func(r sim.Row) bool { return r.Changed }) {
		t.Errorf("its table has %d rows of %d, or lacks the last access", len(table.Rows), table.Used)
	}
}
