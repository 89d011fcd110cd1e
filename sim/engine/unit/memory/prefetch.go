package memory

// Two prefetchers run ahead of a program. The first cache's follows each instruction whose
// addresses have a fixed step. The second cache's follows the first's misses through a page, upwards
// or downwards, and on into the next.

import "github.com/pipescope/pipescope/sim"

type prefetcher struct {
	strides [256]stride // by instruction
	streams [32]stream
	oldest  int // of streams
}

type stride struct {
	pc, address uint64
	step        int64
	repeats     int
}

type stream struct {
	line, ahead uint64 // the latest miss, and the furthest line asked for
	way         int64  // 1 or -1; 0 until a second miss shows it
}

func (h *Hierarchy) followStride(pc, address uint64) {
	distance := int64(h.spec.Prefetch.Stride)
	if distance == 0 {
		return
	}
	s := &h.prefetcher.strides[Scatter(pc)%uint64(len(h.prefetcher.strides))]
	before, step := s.address, int64(address-s.address)
	if s.address = address; s.pc != pc || step != s.step {
		if step != 0 || s.pc != pc {
			s.pc, s.step, s.repeats = pc, step, 0
		}
		return
	}
	const sure = 2
	if s.repeats++; s.repeats < sure || address>>lineBits == before>>lineBits || max(step, -step) > int64(h.spec.Prefetch.Reach) {
		return
	}
	if step > 0 {
		step = max(step, 1<<lineBits)
	} else {
		step = min(step, -1<<lineBits)
	}
	h.aheadL1((address + uint64(distance*step)) >> lineBits)
}

// followStream is told of each line that the first cache asks for.
func (h *Hierarchy) followStream(line uint64, from sim.Level) {
	if len(h.outer) == 0 {
		return
	}
	if h.spec.Prefetch.Adjacent && from != h.outer[0].level {
		h.aheadL2(line ^ 1)
	}
	distance := int64(h.spec.Prefetch.Stream)
	if distance == 0 {
		return
	}
	// Misses this near are one stream. Only if they are dense is it worth fetching every line, a burst for each that it advances.
	const near, dense, burst = 8, 2, 3
	p := &h.prefetcher
	for i := range p.streams {
		s := &p.streams[i]
		gap := int64(line - s.line)
		if uint64(gap+near) > 2*near {
			continue
		}
		way := min(max(gap, -1), 1)
		if way != s.way {
			if s.way == 0 || gap*s.way < -2 { // a miss just behind is only out of order
				s.line, s.ahead, s.way = line, line, way
			}
			return
		}
		if s.line = line; int64(s.ahead-line)*way < 0 {
			s.ahead = line
		}
		for n := gap * way * burst; n > 0 && gap*way <= dense && int64(s.ahead-line)*way < distance; n-- {
			if s.ahead += uint64(way); s.ahead%linesInPage == 0 {
				h.pages.prefetch(s.ahead + uint64(way))
			}
			h.aheadL2(s.ahead)
		}
		return
	}
	p.streams[p.oldest], p.oldest = stream{line: line}, (p.oldest+1)%len(p.streams)
}

func (h *Hierarchy) aheadL2(line uint64) {
	if second := &h.outer[0]; !second.Has(h.index(second, line), line) {
		h.add(sim.AheadL2, line, h.beyond(line, false))
	}
}
