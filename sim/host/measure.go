package host

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
)

// timings are the probes' cycles for each load or branch.
type timings struct {
	// Lines in random order:
	l1, l2, l3 access // over as much memory as that level serves
	dram       access // in pages that the TLBs hold
	scattered  access // in all of the memory, so that nearly each needs a walk as well
	afterSweep access // like dram, but among as many lines as the last cache holds, which have just been read
	secondTLB  access // one in each of more pages than the first TLB holds
	oneSet     access // a page apart, so that they overflow one set of the first cache
	oneOffset  access // the same, and more than the second holds if it is indexed as plainly

	l2Sweep, l3Sweep, dramSweep float64 // lines in order

	tossed   float64 // a turn of a loop that branches on a random bit
	indirect float64 // a jump through a short pattern of targets, and a jump back
	call     float64 // with its return
}

// access is the cycles for each of many loads, when each waits for the last and when none does.
type access struct{ chased, gathered float64 }

// latency leaves out the addition in each step of a chase.
func (a access) latency() float64 { return a.chased - 1 }

// footprints are the bytes of memory that the probes go through.
type footprints struct {
	page          int
	second, third int // that the second cache serves, and the third
	paged         int // more than the first TLB reaches
	last          int // as much as the last cache holds
	all           int
}

func footprintsOf(h *spec.Hierarchy) footprints {
	const mebibyte = 1 << 20
	page := os.Getpagesize()
	return footprints{
		page: page, second: max(2*h.L1D.Size, h.L2.Size/3), third: min(max(4*mebibyte, 3*h.L2.Size), h.L3.Size/2),
		paged: min(3*h.TLB.Data, h.L1D.Size/spec.LineBytes/2) * page,
		last:  min(h.L3.Size, 256*mebibyte) &^ (page - 1),
		all:   min(max(256*mebibyte, 4*h.L3.Size), 1024*mebibyte),
	}
}

// bench is the memory and the orders of addresses that the probes use.
type bench struct {
	footprints
	timings
	hierarchy     *spec.Hierarchy
	memory        []byte
	random        *rand.Rand
	ticksPerCycle float64
	unused        int // where the memory that has gone unused for longest starts

	inL1, inL2, inL3, inPages, inOneSet, atOneOffset []uint32
}

func newBench(h *spec.Hierarchy) *bench {
	b := &bench{footprints: footprintsOf(h), hierarchy: h, random: rand.New(rand.NewPCG(1, 2)), ticksPerCycle: math.Inf(1)}
	b.memory = make([]byte, b.all)
	keepPagesSmall(b.memory)
	for at := 0; at < b.all; at += spec.LineBytes {
		binary.LittleEndian.PutUint64(b.memory[at:], uint64(at))
	}
	lines := func(bytes int) []uint32 {
		return b.shuffled(bytes/spec.LineBytes, func(i int) int { return i * spec.LineBytes })
	}
	b.inL1, b.inL2, b.inL3 = lines(h.L1D.Size/4), lines(b.second), lines(b.third)
	b.inPages = b.shuffled(b.paged/b.page, func(i int) int { return i*b.page + i*spec.LineBytes%b.page })
	b.inOneSet = b.shuffled(min(16*h.L1D.Ways, h.L2.Size/b.page/2), func(i int) int { return i * b.page })
	b.atOneOffset = b.shuffled(oneOffsetLines(h, b.page), func(i int) int { return i * b.page })
	return b
}

// oneOffsetLines is thrice as many lines as the second cache holds at one offset in their pages, if
// that offset is part of its index.
func oneOffsetLines(h *spec.Hierarchy, page int) int { return min(3*h.L2.Size/page, h.TLB.Second*3/4) }

// shuffled returns the offsets of n places, in random order.
func (b *bench) shuffled(n int, place func(int) int) []uint32 {
	offsets := make([]uint32, n)
	for i := range offsets {
		offsets[i] = uint32(place(i))
	}
	b.random.Shuffle(n, func(i, j int) { offsets[i], offsets[j] = offsets[j], offsets[i] })
	return offsets
}

// time runs a probe of n steps, and keeps the cycles for each if they are the least so far.
func (b *bench) time(least *float64, n int, probe func()) {
	start := ticks()
	probe()
	if cycles := float64(ticks()-start) / b.ticksPerCycle / float64(n); *least == 0 || cycles < *least {
		*least = cycles
	}
}

// setClock finds how long a cycle is now, since cores change their speed. It may lengthen only slowly: a
// chain that something has held up would make the probes after it look quick.
func (b *bench) setClock() {
	const tries, n, drift = 8, 4096, 1.01
	b.ticksPerCycle *= drift
	for range tries {
		start := ticks()
		add(n)
		b.ticksPerCycle = min(b.ticksPerCycle, float64(ticks()-start)/(16*n))
	}
}

// steps is enough of them that reading the clock counts for little, even one of 24 MHz.
const steps = 8192

// round runs each probe a few times.
func (b *bench) round() {
	for _, probes := range []func(){b.timeBranches, b.timeCaches, b.timeMemory} {
		b.setClock()
		probes()
	}
}

func (b *bench) timeBranches() {
	pattern := []uint8{0, 3, 1, 4, 1, 5, 2, 6, 5, 3, 7, 2, 0, 6, 4, 7}
	opcodes := slices.Repeat(pattern, steps/len(pattern))
	for range 3 {
		b.time(&b.tossed, steps, func() { toss(b.random.Uint64()|1, steps) })
		b.time(&b.indirect, steps, func() { interpret(opcodes) })
		b.time(&b.call, steps, func() { call(steps / 4) })
	}
}

func (b *bench) timeCaches() {
	base := &b.memory[0]
	b.timeCached(&b.l1, b.inL1)
	b.timeCached(&b.l2, b.inL2)
	b.timeCached(&b.l3, b.inL3)
	b.timeCached(&b.secondTLB, b.inPages)
	b.timeCached(&b.oneSet, b.inOneSet)
	b.timeCached(&b.oneOffset, b.atOneOffset)
	sweeps := func(least *float64, n int) {
		laps := 1 + steps/max(n, 1)
		for i := 0; i < 3 && n > 0; i++ {
			b.time(least, laps*n, func() {
				for range laps {
					sweep(base, n)
				}
			})
		}
	}
	sweeps(&b.l2Sweep, len(b.inL2))
	sweeps(&b.l3Sweep, len(b.inL3))
}

// timeCached times loads of lines that a cache can hold. They go round in one order, so that a cache which
// is too small has always just lost the next.
func (b *bench) timeCached(least *access, offsets []uint32) {
	if len(offsets) == 0 {
		return
	}
	if len(offsets) < steps {
		offsets = slices.Repeat(offsets, steps/len(offsets)+1)
	}
	base := &b.memory[0]
	for range 3 {
		b.time(&least.gathered, len(offsets), func() { gather(base, offsets) })
	}
	b.time(&least.chased, steps, func() { chase(base, offsets[:steps]) })
}

// The probes of all the memory start with this many loads that are not timed.
const gatherLead, chaseLead = 6 * steps, 2 * steps

func (b *bench) timeMemory() {
	base := &b.memory[0]
	const swept = 8 << 20
	from := b.take(swept)
	b.time(&b.dramSweep, swept/spec.LineBytes, func() { sweep(&b.memory[from], swept/spec.LineBytes) })

	b.timeMapped(&b.dram, b.take(swept), swept)

	// Each has a lead-in of its own kind, which leaves as much of the page tables in the caches as a program would have there.
	anywhere := func(n int) []uint32 {
		return b.shuffled(n, func(int) int { return b.random.IntN(b.all) &^ (spec.LineBytes - 1) })
	}
	gathered, chased := anywhere(gatherLead+steps), anywhere(chaseLead+steps)
	gather(base, gathered[steps:])
	b.time(&b.scattered.gathered, steps, func() { gather(base, gathered[:steps]) })
	chase(base, chased[steps:])
	b.time(&b.scattered.chased, steps, func() { chase(base, chased[:steps]) })

	if b.last > 0 {
		from = b.take(b.last)
		for range 2 {
			sweep(&b.memory[from], b.last/spec.LineBytes)
		}
		b.timeMapped(&b.afterSweep, from, b.last)
	}
}

// take returns the start of some bytes that have not been read for a long time.
func (b *bench) take(bytes int) int {
	if b.unused+bytes > b.all {
		b.unused = 0
	}
	b.unused += bytes
	return b.unused - bytes
}

// timeMapped times loads from pages all over some memory, once the TLBs hold them. It reads few lines of
// each, and none near another, to give a prefetcher no help.
func (b *bench) timeMapped(least *access, from, bytes int) {
	const linesInPage = 2
	base, pages := &b.memory[0], min(b.hierarchy.TLB.Second/2, bytes/b.page/2)
	apart := bytes / b.page / (2 * pages) * b.page
	for half, probe := range []func(*byte, []uint32){chase, gather} {
		page := func(i int) int { return from + (2*(i%pages)+half)*apart }
		gather(base, b.shuffled(pages, page))
		offsets := b.shuffled(linesInPage*pages, func(i int) int {
			return page(i) + (1+i/pages)*b.page/3&^(spec.LineBytes-1) + b.random.IntN(16)*spec.LineBytes
		})
		b.time([]*float64{&least.chased, &least.gathered}[half], len(offsets), func() { probe(base, offsets) })
	}
}
