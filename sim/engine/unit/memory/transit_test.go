package memory

import (
	"slices"
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

const hit = 4

// load times one that issues as it is dispatched.
func load(t *Transit, address uint64, now sim.Cycle, fills ...sim.Fill) Delay {
	for i := range fills {
		fills[i].Address, fills[i].Lines = address, 1
	}
	return t.Access(t.Admit(fills, now), address, sim.ForLoad, true, now)
}

func miss(from sim.Level) sim.Fill { return sim.Fill{Kind: sim.ForLoad, From: from} }

func TestWhatDelaysMissesThatStartTogether(t *testing.T) {
	walk := sim.Fill{Kind: sim.Walked, From: sim.L2}
	for _, c := range []struct {
		name  string
		set   func(*spec.Hierarchy)
		step  uint64
		fills []sim.Fill
		want  []int32
	}{
		{"nothing", func(*spec.Hierarchy) {}, line, []sim.Fill{miss(sim.DRAM)}, []int32{200, 200, 200, 200}},
		{"bandwidth", func(s *spec.Hierarchy) { s.DRAM.CyclesPerLine = 7.5 }, line, []sim.Fill{miss(sim.DRAM)}, []int32{200, 207, 215, 222}},
		{"another level's bandwidth", func(s *spec.Hierarchy) { s.DRAM.CyclesPerLine = 7.5 }, line, []sim.Fill{miss(sim.L3)}, []int32{40, 40}},
		{"buffers", func(s *spec.Hierarchy) { s.L1D.Misses = 2 }, line, []sim.Fill{miss(sim.L3)}, []int32{40, 40, 81, 81, 122}},
		{"one set", func(s *spec.Hierarchy) { s.L1D.SetGap = 9 }, page, []sim.Fill{miss(sim.L2)}, []int32{10, 19, 28}},
		{"different sets", func(s *spec.Hierarchy) { s.L1D.SetGap = 9 }, line, []sim.Fill{miss(sim.L2)}, []int32{10, 10, 10}},
		{"walkers", func(s *spec.Hierarchy) { s.TLB = spec.TLB{Latency: 7, Walk: 20, Walkers: 2} }, page, []sim.Fill{walk, miss(sim.L3)}, []int32{77, 77, 107}},
	} {
		s := caches()
		c.set(s)
		transit := NewTransit(s, hit)
		var got []int32
		for i := range uint64(len(c.want)) {
			got = append(got, load(&transit, base+i*c.step, 100, c.fills...).Cycles)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: delays of %v, want %v", c.name, got, c.want)
		}
	}
}

func TestALoadWaitsForALineOnItsWay(t *testing.T) {
	for kind, fills := range map[sim.FillKind][]sim.Fill{sim.ForLoad: nil, sim.AheadL1: nil, sim.AheadL2: {miss(sim.L2)}} {
		transit := NewTransit(caches(), hit)
		load(&transit, base, 100, sim.Fill{Kind: kind, From: sim.DRAM})
		if got := load(&transit, base+8, 150, fills...); got.Cycles != 150 || got.From != sim.DRAM {
			t.Errorf("50 cycles after a fill of kind %d: %+v", kind, got)
		}
		if got := load(&transit, base, 400); got != (Delay{}) {
			t.Errorf("long after a fill of kind %d: %+v", kind, got)
		}
	}
}

func TestACloneKeepsItsOwnMisses(t *testing.T) {
	s := caches()
	s.L1D.Misses, s.L1D.SetGap = 2, 9
	transit := NewTransit(s, hit)
	load(&transit, base, 0, miss(sim.L3))
	clone := transit.Clone()
	want := load(&transit, base+page, 1, miss(sim.L3))
	if got := load(&clone, base+page, 1, miss(sim.L3)); got != want || clone.InFlight(2) != 2 {
		t.Errorf("the clone gives %+v with %d in flight, and the original %+v", got, clone.InFlight(2), want)
	}
}
