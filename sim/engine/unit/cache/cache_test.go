package cache

import (
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// outcomes accesses lines named by letters, far apart in time, and marks each h or m.
func outcomes(c *Cache, lines string) string {
	marks := []byte(lines)
	for i, name := range marks {
		if marks[i] = 'h'; c.Access(uint64(name-'a')*16+uint64(i), true, sim.Cycle(100*i)) > 0 {
			marks[i] = 'm'
		}
	}
	return string(marks)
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
		cache := New(&spec.Cache{Size: 32, Ways: c.ways, Line: 16, Policy: c.policy, Penalty: 10})
		if got := outcomes(&cache, c.lines); got != c.want {
			t.Errorf("%d-way %s on %s: %s, want %s", c.ways, c.policy, c.lines, got, c.want)
		}
	}
}

func TestLineOnItsWayIsWaitedFor(t *testing.T) {
	c := New(&spec.Cache{Size: 32, Ways: 1, Line: 16, Policy: "lru", Penalty: 10})
	if first, second := c.Access(0, true, 1), c.Access(4, true, 4); first != 10 || second != 7 || c.Hits != 1 || c.Misses != 1 {
		t.Errorf("waits %d and %d, with %d hits and %d misses", first, second, c.Hits, c.Misses)
	}
}

func TestMissWithoutAllocation(t *testing.T) {
	c := New(&spec.Cache{Size: 32, Ways: 1, Line: 16, Policy: "lru", Penalty: 10})
	if store, load := c.Access(0, false, 1), c.Access(0, true, 2); store != 0 || load != 10 || c.Misses != 2 {
		t.Errorf("waits %d and %d, with %d misses", store, load, c.Misses)
	}
}
