package host

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/memory"
)

// figure is a setting of a machine file, and how it was found.
type figure struct {
	key   string
	value any
	how   string
}

// whole rounds a figure, and keeps one that noise has spoilt within what a machine file allows.
func whole(x float64, least, most int) int { return min(max(int(math.Round(x)), least), most) }

func tenths(x float64) float64 { return float64(whole(10*x, 1, 100_000)) / 10 }

// figuresOf corrects a core by some timings, and lists what it set.
func figuresOf(t *timings, f footprints, core *spec.Core) []figure {
	const listed = "as the system lists it, or else the built-in core's"
	h, s := &core.Hierarchy, &core.Speculation
	t.setCaches(f, h)
	t.setWalks(f, h)
	t.setBranches(s)
	chased := func(bytes int) string { return fmt.Sprintf("a chase through %d KiB", bytes>>10) }
	figures := []figure{
		{"l1d.size", h.L1D.Size, fmt.Sprintf("%s; a hit took %.1f cycles", listed, t.l1.latency())},
		{"l1d.ways", h.L1D.Ways, "likewise"},
		{"l1d.misses", h.L1D.Misses, fmt.Sprintf("memory gave a random line every %.1f cycles", t.dram.gathered)},
		{"l1d.set_gap", h.L1D.SetGap, "loads a page apart"},
		{"l2.size", h.L2.Size, listed},
		{"l2.ways", h.L2.Ways, "likewise"},
		{"l2.latency", h.L2.Latency, chased(f.second)},
		{"l2.cycles_per_line", h.L2.CyclesPerLine, "a sweep of the same"},
		{"l2.hashed", h.L2.Hashed, fmt.Sprintf("a chase through lines a page apart took %.0f cycles a step", t.oneOffset.latency())},
	}
	if all, share := h.L3.Size, t.eighthsOfL3(); h.TLB.Nested && all > 0 && share < 8 {
		h.L3.Size = f.last / 8 * share
		figures = append(figures, figure{"l3.size", h.L3.Size, fmt.Sprintf("what this virtual machine keeps of %d KiB", all>>10)})
	} else {
		figures = append(figures, figure{"l3.size", h.L3.Size, listed})
	}
	if h.L3.Size > 0 {
		figures = append(figures,
			figure{"l3.ways", h.L3.Ways, listed},
			figure{"l3.latency", h.L3.Latency, chased(f.third)},
			figure{"l3.cycles_per_line", h.L3.CyclesPerLine, "a sweep of the same"})
	}
	return append(figures, []figure{
		{"dram.latency", h.DRAM.Latency, "a chase through pages that the TLBs hold"},
		{"dram.cycles_per_line", h.DRAM.CyclesPerLine, "a sweep"},
		{"prefetch.stream", h.Prefetch.Stream, "as far ahead as that sweep needs"},
		{"tlb.page", h.TLB.Page, "as the system says"},
		{"tlb.nested", h.TLB.Nested, "whether the processor says that this is a virtual machine"},
		{"tlb.latency", h.TLB.Latency, fmt.Sprintf("a chase through %d pages", f.paged/f.page)},
		{"tlb.walk", h.TLB.Walk, fmt.Sprintf("a chase through %d MiB took %.0f cycles a step", f.all>>20, t.scattered.latency())},
		{"tlb.walkers", h.TLB.Walkers, fmt.Sprintf("loads all over the same took %.1f cycles each", t.scattered.gathered)},
		{"branch.penalty", s.Penalty, fmt.Sprintf("a branch on random bits took %.1f cycles", t.tossed)},
		{"branch.indirect_penalty", s.IndirectPenalty, fmt.Sprintf("a jump through a table and back took %.1f cycles", t.indirect)},
		{"branch.return_penalty", s.ReturnPenalty, fmt.Sprintf("a call and its return took %.1f cycles", t.call)},
	}...)
}

// lookups is the mean cycles that a load from some memory spends on the second TLB.
func lookups(tlb *spec.TLB, bytes int) float64 {
	return float64(tlb.Latency) * max(0, 1-float64(tlb.Data*tlb.Page)/float64(bytes))
}

func (t *timings) setCaches(f footprints, h *spec.Hierarchy) {
	h.TLB.Latency = whole(t.secondTLB.chased-t.l1.chased, 0, 1000)
	link := func(a access, sweep float64, bytes int) spec.Link {
		return spec.Link{Latency: whole(a.latency()-lookups(&h.TLB, bytes), 1, 100_000), CyclesPerLine: tenths(min(sweep, a.gathered))}
	}
	h.L2.Link, h.DRAM = link(t.l2, t.l2Sweep, f.second), link(t.dram, t.dramSweep, f.all)
	beyondL2 := h.DRAM.Latency
	if h.L3.Size > 0 {
		h.L3.Link = link(t.l3, t.l3Sweep, f.third)
		beyondL2 = h.L3.Latency
	}
	h.L2.Hashed = t.oneOffset.latency()-float64(h.TLB.Latency) < float64(2*h.L2.Latency+beyondL2)/3
	h.L1D.SetGap = whole(t.oneSet.gathered, 0, 1000)
	// By Little's law, the lines in flight are their latency over the time between them.
	h.L1D.Misses = whole(t.dram.latency()/t.dram.gathered, 1, 1024)
	h.Prefetch.Stream = whole(t.scattered.latency()/t.dramSweep, h.Prefetch.Stream, 256)
}

// eighthsOfL3 is how much of the last cache keeps what this program has read. The cores of a virtual
// machine share it with strangers, who are not always as busy as they were just now.
func (t *timings) eighthsOfL3() int {
	return whole(8*(t.dram.chased-t.afterSweep.chased)/(t.dram.chased-t.l3.chased), 2, 8)
}

// setWalks takes a walk's cost to be what the model lacks, since the model reads the page tables through its caches too.
func (t *timings) setWalks(f footprints, h *spec.Hierarchy) {
	h.TLB.Walk = 0
	delay, walked := simulateChase(h, f.all)
	if walked > 0 {
		h.TLB.Walk = whole((t.scattered.latency()-delay)/walked, 0, 100_000)
	}
	// The walkers show only where they are slower than the misses that follow them. None is busy all the time.
	if t.scattered.gathered > 1.2*t.dram.gathered {
		h.TLB.Walkers = whole(math.Ceil((t.scattered.chased-t.dram.chased)/t.scattered.gathered), 1, 64)
	}
}

// simulateChase returns the mean cycles of the model's loads from all over some memory, and the share that walk.
func simulateChase(h *spec.Hierarchy, bytes int) (cycles, walked float64) {
	tags, transit, random := memory.NewHierarchy(h), memory.NewTransit(h, 0), rand.New(rand.NewPCG(1, 2))
	var now sim.Cycle
	for i := range gatherLead + chaseLead + steps {
		address := uint64(random.IntN(bytes) &^ (spec.LineBytes - 1))
		tags.Fills = tags.Fills[:0]
		tags.Access(0, address, 8, false)
		ticket := transit.Admit(tags.Fills, now)
		delay := transit.Access(ticket, address, sim.ForLoad, true, now)
		transit.Release(ticket)
		if now += sim.Cycle(delay.Cycles) + 1; i >= gatherLead+chaseLead {
			cycles += float64(delay.Cycles) / steps
			if len(tags.Fills) > 0 && tags.Fills[0].Kind == sim.Walked {
				walked += 1. / steps
			}
		}
	}
	return cycles, walked
}

func (t *timings) setBranches(s *spec.Speculation) {
	// Half the tosses are mispredicted. The model spends this many cycles on each two besides the penalty.
	const twoTosses = 3
	s.Penalty = whole(2*t.tossed-twoTosses, 1, 1000)
	// The model takes a cycle for each taken branch. A pattern that was not learnt says nothing of its cost when it is.
	if t.indirect < t.tossed {
		s.IndirectPenalty = whole(t.indirect-2, 0, 100)
	}
	s.ReturnPenalty = whole(t.call-2.25, 0, 100)
}
