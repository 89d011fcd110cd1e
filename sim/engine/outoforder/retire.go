package outoforder

import (
	"cmp"
	"math"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// retire hands over the oldest instructions that completed in an earlier cycle.
func (e *Engine) retire(sink sim.Sink) {
	e.instructions.First = int64(e.oldest)
	for slots := cmp.Or(e.model.Core.Retire.Width, math.MaxInt); !e.empty() && e.err == nil; {
		seq, in := e.oldest, e.instruction(e.oldest)
		if in.Squashed {
			e.oldest++
			sink(e.squashedRecord(in))
			e.stalls.First += int64(in.stalls)
			continue
		}
		if in.executed.at >= e.now || in.unissued > 0 || seq == e.wrong.branch {
			return
		}
		if !in.op.Fused {
			if slots--; slots < 0 {
				return
			}
		}
		enabled := compact.Entered(seq, microarch.Executed)
		if in.executed.at < e.now-1 {
			why := compact.Why(sim.Order, e.model.Things.Order)
			if !e.moved {
				why = compact.Why(sim.Width, e.model.Things.RetireWidth)
			}
			enabled = compact.Entered(e.retired, microarch.Retire) | why
		}
		enabled.Enables(&e.stages[microarch.Retire], e.now)
		in.End, e.oldest, e.retired, e.moved = e.now+1, seq+1, seq, true
		e.buffers.release(in.op.UntilRetire, e.now, compact.Entered(seq, microarch.Retire))
		if store := e.memory.stores.Oldest(); store != nil && store.Seq == seq {
			e.memory.stores.DropOldest()
		}
		if e.model.Meets {
			if e.misses.Retire(&in.accesses); in.op.StoreData != microarch.NoPart {
				e.commitStore(in)
			}
		}

		e.recordOf(in)
		e.stalls.First += int64(in.stalls)
		e.err = e.feed.Commit(&in.Record)
		sink(&in.Record)
	}
}
