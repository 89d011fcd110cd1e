package fivestage

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// accessMemory moves instructions that have executed into MEM, by their units' rank.
func (e *Engine) accessMemory() {
	for rank := range e.ranks {
		for i := 0; i < len(e.in[stageEX]); {
			f := e.in[stageEX][i]
			r := &e.routes[f.Slot]
			if r.unit.rank != rank || e.staysInEX(f, r, e.in[stageEX][:i]) {
				i++
				continue
			}
			e.StartWork(f, r.memCycles)
			f.Ready = min(f.Ready, e.Now())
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

// staysInEX reports whether an instruction is still at work, or is held. Older lists those
// ahead of it that are in EX too.
func (e *Engine) staysInEX(f *classroom.Flight, r *route, older latch) bool {
	if !started(f) {
		return e.staysAtHead(f, r, older)
	}
	return f.Done > e.Now() || e.awaitsMEM(f, r, older)
}

// awaitsMEM holds an instruction that has done its work in EX, if it may not leave.
func (e *Engine) awaitsMEM(f *classroom.Flight, r *route, older latch) bool {
	switch full := len(e.in[stageMEM]) > 0; {
	case e.unitFirst && (e.awaitsOlder(f, older) || full && e.awaitsPlace(f)),
		f.Form.Store && e.spec.HazardDetection && e.AwaitsOperand(f, stageMEM) != 0,
		r.drains && e.awaitsRegisters(f),
		len(older) > 0 && e.awaitsOlder(f, older),
		full && e.awaitsPlace(f):
		e.expect(f, e.Now()+1+r.memCycles)
		return true
	}
	return false
}

// awaitsRegisters holds a system call, which works on the register file itself, until it has
// had a cycle in EX with no result in any later stage. As in Ripes, a result for the zero
// register counts too.
func (e *Engine) awaitsRegisters(f *classroom.Flight) bool {
	for older := e.Find(f.Seq - 1); older != nil; older = e.Find(older.Seq - 1) {
		form := older.Form
		if older.Squashed || older.Passed(stageWB, e.Now()-1) || form.Store || form.Kind == isa.System || older.Inst.Flow == isa.Branch {
			continue
		}
		if !f.Ignores(older) {
			e.Hold(f, stageMEM, classroom.Obstacle{By: older.Seq, Until: stageWB, On: e.registerFile, Cause: sim.Register, Hazard: sim.RAW})
			return true
		}
	}
	return false
}

// awaitsOlder keeps the integer pipeline in order, and any unit that has a rank. It keeps everything
// behind a trap, or a branch that is still to be decided.
func (e *Engine) awaitsOlder(f *classroom.Flight, staying latch) bool {
	for _, older := range staying {
		u := e.routes[f.Slot].unit
		inOrder := e.routes[older.Slot].unit == u && (u == &e.integer || e.ranks > 1)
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
	switch {
	case f.Form.Supplies == stageWB:
		f.Ready = writeBack + e.readLag
	case f.Form.Load:
		f.Ready = writeBack
	}
}
