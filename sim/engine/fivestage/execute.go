package fivestage

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// execute issues instructions from ID to their units, in order.
func (e *Engine) execute() {
	for len(e.in[stageID]) > 0 && !e.staysInID(e.in[stageID][0]) {
		f := e.in[stageID][0]
		if f.Done = classroom.Forever; !e.waitsInUnit {
			e.start(f, e.Now())
		}
		e.in[stageID].remove(0)
		e.in[stageEX].add(f)
		e.Enter(f, stageEX)
		e.leave(f, stageID)
	}
	if len(e.in[stageID]) > 1 {
		e.holdPartner(stageID)
	}
}

// staysInID is where hazards are detected: RAW, then WAW, then structural.
func (e *Engine) staysInID(f *classroom.Flight) bool {
	r, busy := &e.routes[f.Slot], len(e.in[stageEX]) > 0
	switch {
	case e.waitsInUnit:
		if e.awaitsEntry(f, r) {
			return true
		}
	case busy && e.unitFirst && e.awaitsUnit(f, r.unit),
		e.spec.HazardDetection && e.AwaitsOperand(f, stageEX) != 0,
		busy && (e.awaitsWrite(f) || e.awaitsLane(f, r.lane) || e.awaitsUnit(f, r.unit)),
		e.spec.WAW == "float-until-WB" && e.awaitsFloatWrite(f):
		return true
	}
	return e.updatesBuffer && e.awaitsBufferUpdate(f)
}

// start makes a cycle the first of an instruction's work in its unit.
func (e *Engine) start(f *classroom.Flight, cycle sim.Cycle) {
	u := e.routes[f.Slot].unit
	f.Done = cycle + f.Form.Latency
	if !e.forwardsFromMEM {
		f.Ready = cycle + f.Form.Reach
	}
	f.Uses = append(f.Uses, sim.Use{From: cycle, Cycles: int32(u.heldFor(f.Form)), Unit: u.thing})
}

// awaitsWrite holds an instruction that could write a register before an older one does.
func (e *Engine) awaitsWrite(f *classroom.Flight) bool {
	safe := e.Now() + f.Form.Latency
	if e.spec.WAW == "always" {
		safe = e.Now()
	}
	for _, older := range e.in[stageEX] {
		if older.Done <= safe || f.Ignores(older) {
			continue
		}
		if write := f.Form.Overwrites(older.Form); write != nil {
			e.Hold(f, stageEX, onRegister(sim.WAW, write, older, stageEX))
			return true
		}
	}
	return false
}

// awaitsFloatWrite holds an instruction while another that writes its floating-point register is in EX or MEM.
func (e *Engine) awaitsFloatWrite(f *classroom.Flight) bool {
	for _, in := range e.in[stageEX:] {
		for _, older := range in {
			if write := f.Form.Overwrites(older.Form); write != nil && write.Class == isa.FloatRegs && !f.Ignores(older) {
				e.Hold(f, stageEX, onRegister(sim.WAW, write, older, stageWB))
				return true
			}
		}
	}
	return false
}

// onRegister is a hazard on a register, which lasts until an older instruction enters a stage.
func onRegister(hazard sim.Hazard, register *classroom.Operand, older *classroom.Flight, until uint8) classroom.Obstacle {
	return classroom.Obstacle{By: older.Seq, Until: until, On: register.Thing, Cause: sim.Register, Hazard: hazard}
}

// awaitsBufferUpdate keeps a branch that the btb predictor got wrong in ID for the cycle in
// which its entry is written.
func (e *Engine) awaitsBufferUpdate(f *classroom.Flight) bool {
	if !e.Misguessed(f) || f.Inst.Target == nil || f.Stages[stageEX].Cause == sim.Branch {
		return false
	}
	e.Hold(f, stageEX, classroom.Obstacle{By: f.Seq, Until: stageID, On: e.BranchThing, Cause: sim.Branch, Hazard: sim.Control})
	return true
}

// awaitsLane holds an instruction that may not pair with the one issued in this cycle.
func (e *Engine) awaitsLane(f *classroom.Flight, lane sim.ThingID) bool {
	partner := e.in[stageEX][len(e.in[stageEX])-1]
	if lane == 0 || partner.Stages[stageEX].At < e.Now() || e.routes[partner.Slot].lane != lane {
		return false
	}
	e.Hold(f, stageEX, e.Busy(lane, partner.Seq, stageEX))
	return true
}

// awaitsUnit holds an instruction whose unit is full, or has started another in this cycle.
// A pipelined unit is full only if results that cannot leave have backed up through it.
func (e *Engine) awaitsUnit(f *classroom.Flight, u *unit) bool {
	var oldest, holder *classroom.Flight
	inside := 0
	for _, other := range e.in[stageEX] {
		if e.routes[other.Slot].unit != u {
			continue
		}
		if inside++; oldest == nil {
			oldest = other
		}
		if u.pipelined && (other.Stages[stageEX].At == e.Now() || !started(other)) {
			holder = other
		}
	}
	if !u.pipelined && inside >= u.copies || u.pipelined && inside > 0 && inside >= int(oldest.Form.Latency) {
		holder = oldest
	}
	if holder != nil && !started(holder) && holder.WaitAt(e.Now()) != nil && u.pipelined {
		e.holdBehindHead(f, holder, e.Behind(holder.Seq, stageEX))
	} else if holder != nil {
		e.Hold(f, stageEX, e.occupied(u.thing, holder))
	}
	return holder != nil
}

// occupied is the obstacle of a unit that holder is in: a structural hazard, unless holder
// is there only because it is stalled itself.
func (e *Engine) occupied(thing sim.ThingID, holder *classroom.Flight) classroom.Obstacle {
	if holder.WaitAt(e.Now()) != nil {
		return e.Behind(holder.Seq, uint8(holder.Stage+1))
	}
	return e.Busy(thing, holder.Seq, uint8(holder.Stage))
}
