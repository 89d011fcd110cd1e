package sim

// Every slot of the stage that admits instructions is accounted for, as in Yasin's top-down method. One
// that a micro-op takes is useful, or on a wrong path is lost to the branch. An empty one is lost to what
// the next instruction waited for. But a full buffer is only a symptom, so that is passed on to the
// instruction that the machine was then waiting on: the oldest that had not finished.
//
//	load   D e e e c c c c c c c c · ✓     is the oldest, and misses
//	add    D r r r r r r r r r r r e · ✓
//	sub    b b b b b b b b b b b b b D     lost: 8 cycles to the cache, 4 to the load's latency, 1 to add's

import "github.com/pipescope/pipescope/machines/isa"

type profiler struct {
	gathered
	info  *Info
	width int64
	index []int32 // by slot: its place in spots, from 1

	next     int64 // the first slot not accounted for, counted from cycle 0
	branch   blame // the last that was mispredicted
	heads    []head
	finished Cycle      // when all instructions so far had
	recent   [1024]past // by Seq
}

// blame is an instruction and what it lost slots to.
type blame struct {
	seq   Seq
	slot  int32
	on    ThingID
	cause Cause
}

// longestChain is how many cycles back a chain of results is mostly judged by.
const longestChain = 1024

// nothing is the ThingID of an instruction's own latency.
const nothing = ^ThingID(0)

// head is what the machine waited on, from the head before it until a cycle.
type head struct {
	blame
	until Cycle
}

// past is what later records need of one.
type past struct {
	issued, end Cycle
	// The cycles along the chain of results that led to its issue, and those spent waiting for units.
	chain, queued int32
	unit          ThingID
	stored        Level
	slot          int32
}

func newProfiler(info *Info) *profiler {
	return &profiler{info: info, width: int64(info.Width), index: make([]int32, len(info.Code)), gathered: gathered{things: make([]int64, len(info.Things))}}
}

// take returns what has been counted since it was last called.
func (p *profiler) take() gathered {
	taken := p.gathered
	for _, slot := range p.slots {
		p.index[slot] = 0
	}
	p.gathered = gathered{things: make([]int64, len(p.things))}
	return taken
}

func (p *profiler) spot(slot int32) *Spot {
	if p.index[slot] == 0 {
		p.slots, p.spots = append(p.slots, slot), append(p.spots, &Spot{})
		p.index[slot] = int32(len(p.spots))
	}
	return p.spots[p.index[slot]-1]
}

func (p *profiler) add(r *Record) {
	for i := range r.Waits {
		if w := &r.Waits[i]; int(w.Stage) <= p.info.Admit && int64(w.To)*p.width > p.next {
			p.lose(r, w)
		}
	}
	admitted := r.Stages[p.info.Admit].At
	if admitted == Never {
		return
	}
	p.next = max(p.next, int64(admitted)*p.width)
	microOps := int64(p.info.Costs[r.Slot].MicroOps)
	if p.next += microOps; r.Squashed {
		p.spot(p.branch.slot).Spent[Branch] += microOps
		return
	}
	spot := p.spot(r.Slot)
	if spot.Spent[NoCause] += microOps; spot.Count == 0 && spot.Typical.Cause == NoCause {
		spot.Typical = Stall{r.Seq, admitted, NoCause}
	}
	if spot.count(r); r.Marks&Mispredicted != 0 {
		p.branch = blame{r.Seq, r.Slot, nothing, Branch}
	}
	p.follow(r)
}

func (s *Spot) count(r *Record) {
	s.Count++
	s.Served[r.Served]++
	for i := range r.Waits {
		s.Waited[r.Waits[i].Cause] += int64(r.Waits[i].To - r.Waits[i].From)
	}
	if r.Marks != 0 {
		s.Taken += int64(r.Marks & Taken / Taken)
		s.Mispredicted += int64(r.Marks & Mispredicted / Mispredicted)
		s.MissedTLB += int64(r.Marks & MissedTLB / MissedTLB)
	}
}

// lose accounts for the slots up to the end of a wait to be admitted.
func (p *profiler) lose(r *Record, w *Wait) {
	own := blame{r.Seq, r.Slot, w.On, w.Cause}
	if r.Squashed || w.Cause == Branch {
		if own = p.branch; !r.Squashed {
			own.seq = r.Seq // the wait shows best from here
		}
	}
	switch by := &p.recent[uint64(w.By)%uint64(len(p.recent))]; {
	case w.Cause == FrontEnd || w.Cause == Width:
		p.charge(own, w.To)
	case w.Cause == Buffer && by.stored != NoLevel && by.end < w.To:
		// A store that has retired keeps its place only while it waits for its line.
		p.charge(blame{r.Seq, by.slot, p.info.ThingOf(by.stored), Cache}, w.To)
	default:
		p.passOn(own, w.Cause == Buffer || w.Cause == Order, w.To)
	}
}

// passOn charges slots to the heads of their time if those missed a cache, or always.
func (p *profiler) passOn(own blame, always bool, until Cycle) {
	for len(p.heads) > 0 {
		h := &p.heads[0]
		to := min(h.until, until)
		if always && len(p.heads) == 1 {
			to = until
		}
		if always || h.cause == Cache {
			p.charge(h.blame, to)
		} else {
			p.charge(own, to)
		}
		if to == until {
			return
		}
		p.heads = p.heads[1:]
	}
	p.charge(own, until)
}

func (p *profiler) charge(b blame, until Cycle) {
	slots := int64(until)*p.width - p.next
	if slots <= 0 {
		return
	}
	spot := p.spot(b.slot)
	if spot.Spent[b.cause] += slots; b.on != nothing {
		p.things[b.on] += slots
	}
	if b.cause != Branch || b.seq != p.branch.seq {
		spot.offer(Stall{b.seq, Cycle(p.next / p.width), b.cause}, slots)
	}
	p.next += slots
}

// follow notes when a record was the oldest that had not finished, and what made it late.
func (p *profiler) follow(r *Record) {
	issue, it := &r.Stages[p.info.Issue], &p.recent[uint64(r.Seq)%uint64(len(p.recent))]
	*it = past{issued: issue.At, end: r.End, chain: int32(issue.At - r.Stages[0].At), slot: r.Slot}
	if r.Served != NoLevel && r.Inst.Has(isa.MayStore) {
		it.stored = r.Served
	}
	for i := range r.Waits {
		switch w := &r.Waits[i]; {
		case w.Cause == Unit:
			it.queued, it.unit = it.queued+int32(w.To-w.From), w.On
		case w.Cause == Register && r.Seq-w.By < Seq(len(p.recent)):
			by := &p.recent[uint64(w.By)%uint64(len(p.recent))]
			it.chain, it.queued, it.unit = by.chain+int32(issue.At-by.issued), by.queued, by.unit
		}
	}
	if it.chain > longestChain {
		it.chain, it.queued = it.chain/2, it.queued/2
	}
	finished := r.Stages[p.info.Issue+1].At
	if finished <= p.finished {
		return
	}
	late := blame{r.Seq, r.Slot, nothing, Register}
	if 2*it.queued > it.chain {
		late.on, late.cause = it.unit, Unit
	} else if issue.Cause == Register || issue.Cause == Memory && issue.By != r.Seq {
		late.on, late.cause = issue.On, issue.Cause
	}
	for len(p.heads) > 0 && int64(p.heads[0].until)*p.width <= p.next {
		p.heads = p.heads[1:]
	}
	shift := p.hidden(r, finished)
	for i := range r.Waits {
		if w := &r.Waits[i]; w.Cause == Cache && w.To+shift > p.finished {
			p.heads = append(p.heads, head{late, w.From + shift}, head{blame{r.Seq, r.Slot, w.On, Cache}, w.To + shift})
		}
	}
	p.heads, p.finished = append(p.heads, head{late, finished}), finished
}

// hidden is how much later a record's misses are to be counted. Where older work covers a miss, the
// instruction's own latency shows after it; but that would have been covered too, had it hit.
func (p *profiler) hidden(r *Record, finished Cycle) Cycle {
	from, to := p.finished, finished
	for i := range r.Waits {
		if w := &r.Waits[i]; w.Cause == Cache {
			from, to = min(from, w.From), w.To
		}
	}
	return min(p.finished-from, finished-to)
}

// finish accounts for the cycles in which the last instructions complete.
func (p *profiler) finish() {
	if len(p.heads) > 0 {
		p.passOn(blame{}, true, p.finished)
	}
}
