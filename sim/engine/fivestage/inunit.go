package fivestage

// With operands.wait=unit, as in WinMIPS64, an instruction goes to the head of its unit
// without its operands, and starts there in the cycle in which they are forwarded. Those for
// other units pass it:
//
//	cycle             1  2  3  4  5  6  7  8  9  10 11 12 13 14 15
//	mul.d f2, f0, f0  IF ID EX EX EX EX EX EX EX ME WB
//	add.d f4, f2, f2     IF ID EX .. .. .. .. .. .. EX EX EX ME WB
//	daddi r1, r0, 1         IF ID EX ME WB
//
// It has neither read nor claimed its registers until it starts, so whatever shares one with it
// stays in ID. A cycle at the head is judged when it is over, like a cycle in ID, and a wait
// is one to enter MEM.

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// started reports whether an instruction in EX has begun its work.
func started(f *classroom.Flight) bool { return f.Done != classroom.Forever }

// awaitsEntry holds an instruction in ID if it may not go to the head of its unit.
func (e *Engine) awaitsEntry(f *classroom.Flight, r *route) bool {
	readsInID := !e.spec.Forwarding || f.Form.Control && e.resolves == stageID
	return (r.unit == &e.integer || !readsInID) && e.awaitsUnit(f, r.unit) ||
		readsInID && (e.AwaitsOperand(f, stageEX) != 0 || e.awaitsUnit(f, r.unit)) ||
		len(e.in[stageEX]) > 0 && e.awaitsLane(f, r.lane) ||
		e.awaitsUnstarted(f)
}

// awaitsUnstarted holds an instruction that would overtake one at the head of a unit on a register.
func (e *Engine) awaitsUnstarted(f *classroom.Flight) bool {
	for _, hazard := range [...]sim.Hazard{sim.RAW, sim.WAW, sim.WAR} {
		for _, older := range e.in[stageEX] {
			if started(older) || f.Ignores(older) {
				continue
			}
			if register := shared(hazard, f.Form, older.Form); register != nil {
				e.holdBehindHead(f, older, onRegister(hazard, register, older, stageEX))
				return true
			}
		}
	}
	return false
}

// holdBehindHead keeps an instruction in ID until the one at the head of a unit starts. No stage
// marks that, so the event that frees the first is taken to be the one that frees the second.
func (e *Engine) holdBehindHead(f, head *classroom.Flight, o classroom.Obstacle) {
	e.Hold(f, stageEX, o)
	if frees := &head.Stages[stageMEM]; frees.By != sim.Nobody {
		f.Stages[stageEX].By, f.Stages[stageEX].From = frees.By, frees.From
	}
}

// shared returns an operand of form on which it has a hazard with an older one, or nil.
func shared(hazard sim.Hazard, form, older *classroom.Form) *classroom.Operand {
	reader, writer := form, older
	switch hazard {
	case sim.WAW:
		return form.Overwrites(older)
	case sim.WAR:
		reader, writer = older, form
	}
	for i := range reader.Reads {
		if writer.Writing(reader.Reads[i].Register) != nil {
			return &reader.Reads[i]
		}
	}
	return nil
}

// staysAtHead is staysInEX for an instruction that had not started before the last cycle. It
// did start in that cycle if it had its operands, and somewhere to go.
func (e *Engine) staysAtHead(f *classroom.Flight, r *route, older latch) bool {
	last, leaves := e.Now()-1, f.Form.Latency == 1
	if leaves && e.awaitsMEM(f, r, older) || !leaves && e.awaitsRoom(f, r.unit, older) ||
		e.LacksOperand(f, stageEX, last, stageMEM) != 0 || e.awaitsOtherUnit(f, r.unit, older) {
		return true
	}
	e.start(f, last)
	return !leaves
}

// awaitsRoom holds an instruction at the head of a unit through which results have backed up.
func (e *Engine) awaitsRoom(f *classroom.Flight, u *unit, older latch) bool {
	var ahead sim.Cycle
	for _, other := range slices.Backward(older) {
		if e.routes[other.Slot].unit != u {
			continue
		}
		if ahead++; ahead == f.Form.Latency-1 {
			e.Hold(f, stageMEM, e.Behind(other.Seq, stageMEM))
			return true
		}
	}
	return false
}

// awaitsOtherUnit holds an instruction while another unit is working on a result for the same
// register. Nothing is slower than the divider, so it overtakes nothing.
func (e *Engine) awaitsOtherUnit(f *classroom.Flight, u *unit, older latch) bool {
	if u == &e.divider {
		return false
	}
	for _, other := range older {
		if write := f.Form.Overwrites(other.Form); write != nil && e.routes[other.Slot].unit != u && !f.Ignores(other) {
			e.Hold(f, stageMEM, onRegister(sim.WAW, write, other, stageMEM))
			return true
		}
	}
	return false
}
