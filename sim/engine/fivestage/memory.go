package fivestage

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// accessMemory moves instructions that have executed into MEM, the oldest first.
func (e *Engine) accessMemory() {
	for i := 0; i < len(e.in[stageEX]); {
		f := e.in[stageEX][i]
		r := &e.routes[f.Slot]
		switch {
		case f.Done > e.Now():
			i++
		case f.Form.Store && e.spec.HazardDetection && e.AwaitsOperand(f, stageMEM) != 0,
			i > 0 && e.awaitsOlder(f, e.in[stageEX][:i]),
			len(e.in[stageMEM]) > 0 && e.awaitsPlace(f):
			e.expect(f, e.Now()+1+r.memCycles)
			i++
		default:
			e.StartWork(f, r.memCycles)
			e.expect(f, f.Done)
			if f.Form.Accesses() {
				e.Use(f, e.port, f.Done-e.Now())
			}
			e.in[stageEX].remove(i)
			e.in[stageMEM].add(f)
			e.Enter(f, stageMEM)
			e.leave(f, stageEX)
		}
	}
}

// awaitsOlder keeps the integer pipeline in order, and everything behind a trap, or a branch that
// is still to be decided.
func (e *Engine) awaitsOlder(f *classroom.Flight, staying latch) bool {
	for _, older := range staying {
		inOrder := e.routes[f.Slot].unit == &e.integer && e.routes[older.Slot].unit == &e.integer
		if inOrder || older.Traps() || older.Form.Control && e.resolves > stageID {
			e.Hold(f, stageMEM, e.Behind(older.Seq, stageMEM))
			return true
		}
	}
	return false
}

// awaitsPlace holds an instruction for which MEM has no room. An access that takes more
// than a cycle shuts it altogether.
func (e *Engine) awaitsPlace(f *classroom.Flight) bool {
	taken := 0
	for _, other := range e.in[stageMEM] {
		if other.Stages[stageMEM].At < e.Now() || other.Form.Accesses() && f.Form.Accesses() {
			e.Hold(f, stageMEM, e.occupied(e.port, other))
			return true
		}
		if e.routes[other.Slot].contends {
			taken++
		}
		if taken == e.Width && e.routes[f.Slot].contends {
			e.Hold(f, stageMEM, e.Busy(e.memStage, other.Seq, stageMEM))
			return true
		}
	}
	return false
}

// expect revises when an instruction's result will be ready, given when it should enter WB.
func (e *Engine) expect(f *classroom.Flight, writeBack sim.Cycle) {
	switch f.Form.Supplies {
	case stageWB:
		f.Ready = writeBack + e.readLag
	case stageMEM:
		f.Ready = writeBack
	}
}
