package fivestage

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// readStale gives the next in line the values that it will find with hazard detection off:
// for each register, that of the last writer whose result is ready in time.
//
// The stream executes an instruction as it is fetched, cycles before it reads anything. But
// nothing younger can change when it does, so a copy of the pipeline that fetches nothing
// more is run ahead to find out.
func (e *Engine) readStale(f *classroom.Flight) {
	if !f.Op.Valued || f.Wrong || f.Note != "" || f.Evaluated || !e.mayReadStale(f) {
		return
	}
	ahead := e.runAhead(f)
	for i := range f.Form.Reads {
		read := &f.Form.Reads[i]
		readAt := ahead.At(f.Seq).Stages[read.Stage].At - read.Lead
		producer := ahead.Find(f.Sources[i])
		if producer == nil || producer.Ready <= readAt || read.Access >= len(f.Op.In) {
			continue
		}
		right := e.Input(f, read.Access)
		f.Op.In[read.Access] = e.valueBefore(ahead, f, read, readAt)
		if f.Note == "" {
			e.noteStale(f, read, producer, right)
		}
	}
}

// mayReadStale rules out the producers that have finished, and those whose results are
// forwarded from EX and are far enough ahead.
func (e *Engine) mayReadStale(f *classroom.Flight) bool {
	for i, source := range f.Sources {
		producer := e.Find(source)
		if producer == nil || producer.End != sim.Never {
			continue
		}
		if producer.Form.Supplies != stageEX || producer.Form.Reach+f.Form.Reads[i].Lead > sim.Cycle(f.Seq-source) {
			return true
		}
	}
	return false
}

// runAhead returns the pipeline as it will be once the next in line has read all its operands.
func (e *Engine) runAhead(f *classroom.Flight) *Engine {
	if e.ahead == nil {
		e.ahead = new(Engine)
	}
	ahead := e.ahead
	ahead.Rehearse(&e.Core)
	ahead.copyStages(e)
	for ahead.At(f.Seq).Stage < stageMEM {
		_ = ahead.Advance(ahead.Now()+1, func(*sim.Record) {}) // it has no input to want, and no faults
	}
	return ahead
}

// valueBefore returns what f reads from a register in a cycle, going by the run ahead.
func (e *Engine) valueBefore(ahead *Engine, f *classroom.Flight, read *classroom.Operand, cycle sim.Cycle) uint64 {
	for older := ahead.Find(f.Seq - 1); older != nil; older = ahead.Find(older.Seq - 1) {
		write := older.Form.Writing(read.Register)
		if write != nil && !older.Squashed && older.Ready <= cycle && write.Access < len(older.Op.Out) {
			return older.Op.Out[write.Access]
		}
	}
	return e.Committed(f, read.Access)
}

func (e *Engine) noteStale(f *classroom.Flight, read *classroom.Operand, producer *classroom.Flight, right string) {
	f.Stale = true
	f.Note = fmt.Sprintf("stale read: %s is still %s, since the %s from %s has not arrived",
		e.Name(read), e.Input(f, read.Access), right, producer.Inst.Place())
	if e.staleReads++; e.staleReads == 1 {
		f.Note = "first " + f.Note
	}
}
