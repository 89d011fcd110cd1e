package spec

import (
	"errors"
	"fmt"
)

// LineBytes is the size of a real core's cache lines.
const LineBytes = 64

// LargestCache is the most bytes that a cache may hold.
const LargestCache = 1 << 30

// SmallestPage is the size of most systems' pages.
const SmallestPage = 4096

// Hierarchy is a real core's caches, TLBs and prefetchers. They time code that has real
// addresses: a recording, or a program that is executed. Without a first data cache, every access hits.
type Hierarchy struct {
	L1I  Shape `toml:"l1i"`
	L1D  First `toml:"l1d"`
	L2   Outer `toml:"l2"`
	L3   Outer `toml:"l3"`
	DRAM Link  `toml:"dram"`

	TLB      TLB      `toml:"tlb"`
	Prefetch Prefetch `toml:"prefetch"`
}

// Shape is how much a cache holds.
type Shape struct {
	Size int `toml:"size" range:"0,1073741824" doc:"bytes; 0 is no such cache"`
	Ways int `toml:"ways" range:"0,64" doc:"lines in a set"`
}

// First is the first data cache, whose latency is that of the core's loads.
type First struct {
	Shape
	Misses int `toml:"misses" range:"0,1024" doc:"misses in flight; 0 is no limit"`
	SetGap int `toml:"set_gap" range:"0,1000" doc:"the least cycles between two misses in one set"`
}

// Link is what it costs to get a line from a level.
type Link struct {
	Latency       int     `toml:"latency" range:"0,100000" doc:"cycles from a load to the use of its value"`
	CyclesPerLine float64 `toml:"cycles_per_line" range:"0,10000" doc:"the least cycles between one line from here and the next"`
}

// Outer is a cache beyond the first, for both code and data.
type Outer struct {
	Shape
	Link
	Hashed bool `toml:"hashed" doc:"its index is hashed, so lines a page apart do not crowd into a few sets"`
}

// TLB is how addresses are translated. Where a recording says so, a page is a huge one of 2 MiB.
type TLB struct {
	Page    int  `toml:"page" range:"0,2097152" doc:"bytes in a page: a power of two, from 4096"`
	Data    int  `toml:"data" range:"0,4096" doc:"entries of the first TLB for data; 0 makes translation free"`
	Code    int  `toml:"code" range:"0,4096" doc:"the same for code"`
	Second  int  `toml:"second" range:"0,1048576" doc:"entries of the second TLB"`
	Latency int  `toml:"latency" range:"0,1000" doc:"cycles more for an access that needs the second"`
	Walk    int  `toml:"walk" range:"0,100000" doc:"cycles more for one that misses both, besides reading the page tables through the caches"`
	Walkers int  `toml:"walkers" range:"0,64" doc:"walks of the page tables in flight; 0 is no limit"`
	Nested  bool `toml:"nested" doc:"it runs in a virtual machine, so a walk reads the host's tables too, and no page is huge"`
}

// Prefetch is how far the prefetchers run ahead of a program. A distance of 0 turns one off.
type Prefetch struct {
	Stride   int  `toml:"stride" range:"0,64" doc:"lines by which the first cache runs ahead of an instruction whose addresses have a fixed step"`
	Reach    int  `toml:"reach" range:"0,1048576" doc:"the longest such step, in bytes"`
	Stream   int  `toml:"stream" range:"0,256" doc:"lines by which the second cache runs ahead of misses that go one way"`
	Adjacent bool `toml:"adjacent" doc:"the second cache fetches lines in aligned pairs"`
}

// Speculation is a real core's branch predictors. Like Hierarchy, it needs a real path.
type Speculation struct {
	Predictor string `toml:"predictor" choices:"perfect,tage" doc:"how branches are predicted"`
	Entries   int    `toml:"entries" range:"0,1048576" doc:"tagged counters of the direction predictor, in all its tables"`
	History   int    `toml:"history" range:"0,1000" doc:"taken branches in its longest history"`
	Indirect  int    `toml:"indirect" range:"0,1048576" doc:"targets of indirect branches that are kept by history"`
	Returns   int    `toml:"returns" range:"0,1024" doc:"entries of the return stack"`
	Penalty   int    `toml:"penalty" range:"0,1000" doc:"cycles lost to a mispredicted branch whose operands are ready"`

	NearTargets     int `toml:"near_targets" range:"0,1048576" doc:"entries of the first target buffer"`
	Targets         int `toml:"targets" range:"0,1048576" doc:"entries of the last"`
	FarPenalty      int `toml:"far_penalty" range:"0,100" doc:"cycles lost to a taken branch that only the last holds"`
	NewPenalty      int `toml:"new_penalty" range:"0,1000" doc:"cycles lost to one that neither holds, until the decoders find it"`
	IndirectPenalty int `toml:"indirect_penalty" range:"0,100" doc:"cycles lost to a rightly predicted indirect branch that has had several targets"`
	ReturnPenalty   int `toml:"return_penalty" range:"0,100" doc:"cycles lost to a call and its return, beyond those of two jumps"`
	RunAhead        int `toml:"run_ahead" range:"0,1000" doc:"cycles by which prediction may run ahead of fetch, and so hide a miss in the instruction cache"`
}

// Predicts reports whether any branch can be mispredicted.
func (s *Speculation) Predicts() bool { return s.Predictor == "tage" }

func (h *Hierarchy) validate() error {
	var errs []error
	for i, cache := range []Shape{h.L1I, h.L1D.Shape, h.L2.Shape, h.L3.Shape} {
		if key := [...]string{"l1i", "l1d", "l2", "l3"}[i]; cache.Size > 0 && (cache.Ways < 1 || cache.Size < cache.Ways*LineBytes) {
			errs = append(errs, fmt.Errorf("%s.ways must be from 1 to the number of its %d-byte lines", key, LineBytes))
		}
	}
	if page := h.TLB.Page; h.TLB.Data+h.TLB.Code > 0 && (page < SmallestPage || !isPowerOfTwo(page)) {
		errs = append(errs, fmt.Errorf("tlb.page must be a power of two, from %d", SmallestPage))
	}
	return errors.Join(errs...)
}

// usualMemory is that of a large core of the early 2020s, for those whose own is not known. An
// in-order core gets a small one's.
func usualMemory(inOrder bool) (Hierarchy, Speculation) {
	const k, m = 1 << 10, 1 << 20
	h := Hierarchy{
		L1I: Shape{32 * k, 8}, L1D: First{Shape: Shape{32 * k, 8}, Misses: 16},
		L2: Outer{Shape{m, 8}, Link{14, 2}, false}, L3: Outer{Shape{16 * m, 16}, Link{55, 4}, true}, DRAM: Link{300, 12},
		TLB:      TLB{Page: SmallestPage, Data: 64, Code: 64, Second: 2048, Latency: 7, Walk: 10, Walkers: 2},
		Prefetch: Prefetch{Stride: 4, Reach: 2 * k, Stream: 20},
	}
	s := Speculation{
		Predictor: "tage", Entries: 12 * k, History: 96, Indirect: 2 * k, Returns: 32, Penalty: 14,
		NearTargets: 512, Targets: 6 * k, FarPenalty: 2, NewPenalty: 8, IndirectPenalty: 2, ReturnPenalty: 1, RunAhead: 24,
	}
	if inOrder {
		h.L1D.Misses, h.L2, h.L3, h.DRAM = 4, Outer{Shape{256 * k, 8}, Link{12, 4}, false}, Outer{Shape{2 * m, 16}, Link{35, 8}, true}, Link{200, 20}
		h.TLB, h.Prefetch.Stream = TLB{Page: SmallestPage, Data: 16, Code: 16, Second: 1024, Latency: 3, Walk: 10, Walkers: 1}, 8
		s.Entries, s.History, s.Indirect, s.Returns, s.Penalty, s.NearTargets, s.Targets, s.NewPenalty, s.RunAhead = 3*k, 16, 256, 8, 8, 64, 512, 3, 0
	}
	return h, s
}

// AssumeMemory gives a core the usual caches and predictors, for an overlay to correct.
func (c *Core) AssumeMemory() { c.Hierarchy, c.Speculation = usualMemory(c.InOrder) }
