package outoforder

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

func (e *Engine) InFlight(sink sim.Sink) {
	for seq := e.oldest; seq < e.next(); seq++ {
		sink(e.recordSoFar(seq))
	}
	if first := e.dispatcher.firstStall; first < e.stalls.Next {
		r := new(sim.Record)
		e.model.Reset(r, e.next(), e.feed.Run.Slot, e.feed.Run.Iteration)
		microarch.Unreach(r, microarch.Dispatch)
		e.addStalls(r, first, e.stalls.Next, e.now)
		sink(r)
	}
}

func (e *Engine) recordSoFar(seq sim.Seq) *sim.Record {
	in := e.instruction(seq)
	if in.Squashed {
		return e.squashedRecord(in)
	}
	r := e.recordOf(in)
	r.End = sim.Never
	switch {
	case in.unstarted > 0:
		microarch.Unreach(r, microarch.Issue)
		e.addWaitsSoFar(r, in)
	case in.unissued > 0 || in.executed.at >= e.now:
		microarch.Unreach(r, microarch.Executed)
	default:
		microarch.Unreach(r, microarch.Retire)
	}
	return r
}

// recordOf puts together an instruction's record. Stages not yet reached are left stale.
func (e *Engine) recordOf(in *instruction) *sim.Record {
	r := &in.Record
	r.Waits = e.waits[:0]
	in.dispatched.event.Enables(&e.stages[microarch.Dispatch], in.dispatched.at)
	if in.stalls > 0 {
		e.addStalls(r, in.firstStall, in.firstStall+int64(in.stalls), in.dispatched.at)
	}
	if in.unstarted > 0 {
		return r
	}
	starter := &in.parts[in.starter]
	starter.enabled.Enables(&e.stages[microarch.Issue], starter.issued)
	in.executed.event.Enables(&e.stages[microarch.Executed], in.executed.at)
	if since := in.dispatched.at + 1; starter.issued > since {
		e.addWaits(r, starter, since, microarch.Issue)
	}
	if starter.late > 0 {
		// An instruction that is not split has its operation's latency after the miss.
		e.model.AddMissWaits(r, in.accesses.Late, starter.issued+sim.Cycle(min(starter.latency, in.op.LoadLatency)), 0, e.now, microarch.Executed)
	}
	if in.finisher != in.starter && in.unissued == 0 {
		e.addWaits(r, &in.parts[in.finisher], starter.issued+sim.Cycle(starter.latency+starter.late), microarch.Executed)
	}
	if cap(r.Waits) > cap(e.waits) {
		e.waits = r.Waits
	}
	return r
}

func (e *Engine) addStalls(r *sim.Record, first, end int64, until sim.Cycle) {
	for i := first; i < end; i++ {
		stall, to := e.stalls.At(i), until
		if i+1 < end {
			to = e.stalls.At(i + 1).at
		}
		stall.event.AddWait(r, stall.at, to, microarch.Dispatch)
	}
}

// addWaits lists what a part waited for from a cycle on: its last operand, then units.
func (e *Engine) addWaits(r *sim.Record, p *part, from sim.Cycle, stage uint8) {
	if operand := p.operand; operand.at > from {
		if p.after > 0 {
			earlier := &p.in.parts[p.index-p.after]
			e.addWaits(r, earlier, from, stage)
			from, operand.event = max(from, earlier.issued), compact.Entered(sim.Nobody, 0).Because(operand.event)
			if hit := operand.at - sim.Cycle(earlier.late); earlier.late > 0 {
				operand.event.AddWait(r, from, min(hit, e.now), stage)
				e.model.AddMissWaits(r, p.in.accesses.Late, hit, from, e.now, stage)
				from = max(from, operand.at)
			}
		}
		operand.event.AddWait(r, from, min(operand.at, e.now), stage)
	}
	until := p.issued
	if p.ready {
		until = e.now
	}
	if from = max(from, p.readyAt()); from < until {
		p.addObstacles(r, from, until, stage)
	}
}

// addObstacles copies out the part of a class's log for which a part was ready.
func (p *part) addObstacles(r *sim.Record, from, until sim.Cycle, stage uint8) {
	log := &p.list.obstacles
	first := max(p.obstacle, log.First)
	for log.At(first).To <= from {
		first++
	}
	// No entry is shorter than a cycle, so the last is no further on than this.
	last := min(first+int64(until-from), log.Next) - 1
	for log.At(last).From >= until {
		last--
	}
	n := len(r.Waits)
	r.Waits = log.AppendTo(r.Waits, first, last+1)
	r.Waits[n].From, r.Waits[len(r.Waits)-1].To = from, until
	for i := n; stage != microarch.Issue && i < len(r.Waits); i++ {
		r.Waits[i].Stage = stage
	}
}

// addWaitsSoFar explains an instruction that has not issued, by its first part that has
// not. Which operand comes last is not known until all producers have issued, so until
// then it is the youngest that has not.
func (e *Engine) addWaitsSoFar(r *sim.Record, in *instruction) {
	p := &in.parts[slices.IndexFunc(in.parts, func(p part) bool { return p.issued == sim.Never && (p.spec.Starts || p.spec.Lead > 0) })]
	if p.missing == 0 {
		e.addWaits(r, p, in.dispatched.at+1, microarch.Issue)
	} else {
		e.youngestAwaited(p).AddWait(r, in.dispatched.at+1, e.now, microarch.Issue)
	}
}

// youngestAwaited returns the youngest producer on which a part hangs, and why it does.
func (e *Engine) youngestAwaited(p *part) compact.Event {
	for seq := p.in.Seq; ; seq-- {
		parts := e.instruction(seq).parts
		for i := range parts {
			for _, w := range parts[i].waiters {
				if w.part == p {
					return compact.Entered(seq, 0).Because(w.need.event())
				}
			}
		}
	}
}
