package classroom

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/predictor"
)

// speculation is where fetch stands with respect to branches.
//
// The stream knows at once whether a guess is wrong. Fetch then follows the guess, and goes
// on following guesses, until the engine calls Resolve. Branches on a wrong path never
// resolve, so only one wrong guess is outstanding at a time.
type speculation struct {
	owed        sim.Seq // a branch whose delay slot is the next to be fetched
	wrong       sim.Seq // the branch after which fetch went wrong, or stopped for want of a guess
	lastRight   sim.Seq // that branch, or its delay slot
	redirected  bool
	overwritten []overwrite // by the wrong path

	// The next instruction, if fetched at resumeAt, has waited for resumeBy since lostFrom.
	resumeAt, lostFrom sim.Cycle
	resumeBy           Obstacle
}

type overwrite struct {
	register int
	was      writer
}

// steer guesses a branch, and acts on the guess after its delay slot.
func (c *Core) steer(f *Flight) {
	if owed := c.owed; owed != sim.Nobody {
		c.owed = sim.Nobody
		c.follow(c.At(owed), f)
		return
	}
	backward := f.Op.Target >= 0 && f.Op.Target <= f.Slot
	f.guess = c.predictor.Predict(&f.Form.branch, backward, f.Op.Taken)
	f.predicted, f.went = !f.Wrong, f.Op.Target
	if c.DelaySlot && f.Op.Next == f.Slot+1 {
		c.owed = f.Seq
		return
	}
	c.follow(f, f)
}

func (c *Core) follow(branch, last *Flight) {
	if branch.Op.Taken {
		branch.went = last.Op.Next
	}
	guess, slot := branch.guess, last.Slot+1
	if guess.Taken {
		if slot = guess.Target; slot == predictor.Actual {
			slot = branch.went
		}
	}
	last.EndsGroup = guess.Taken
	if c.predictor.Guesses() && guess.Taken == branch.Op.Taken && (!guess.Taken || slot == branch.went) {
		return
	}
	if !branch.Wrong {
		c.wrong, c.lastRight = branch.Seq, last.Seq
	}
	if !c.predictor.Guesses() || slot < 0 || int(slot) >= len(c.Forms) {
		c.stopped = true
		return
	}
	c.stream.Redirect(slot)
	c.redirected = true
}

// overrun goes on fetching past an instruction that traps, as if it did not, until that is resolved.
func (c *Core) overrun(f *Flight) {
	f.Trap, f.Note = f.Op.Trap, cmp.Or(f.Note, f.Op.Trap.Note())
	slot := f.Slot + 1
	if f.Op.Taken {
		slot, f.EndsGroup = f.Op.Target, true
	} else if c.owed != sim.Nobody && c.At(c.owed).Op.Taken {
		slot, f.EndsGroup = c.At(c.owed).Op.Target, true
	}
	c.owed, c.wrong, c.lastRight = sim.Nobody, f.Seq, f.Seq
	if c.stopped = slot < 0 || int(slot) >= len(c.Forms); !c.stopped {
		c.stream.Redirect(slot)
		c.redirected = true
	}
}

// Resolve makes a branch's outcome, or a trap, known. If fetch had not followed it, what came after it
// is squashed, fetch resumes in the cycle given, and Resolve reports true. The branch's
// entry into stage is the event that resolved it.
func (c *Core) Resolve(f *Flight, stage uint8, resumeAt sim.Cycle) bool {
	on := c.BranchThing
	switch {
	case f.Traps():
		on = c.TrapThing
	case f.predicted:
		c.learn(f)
	default:
		return false
	}
	if c.owed == f.Seq {
		c.owed = sim.Nobody // known before its delay slot was even fetched
	}
	if c.wrong != f.Seq {
		return false
	}
	c.squash(resumeAt)
	if last := c.At(c.lastRight); last.Stage >= 0 {
		c.lostFrom = last.Stages[0].At + 1 + c.stalls(last)
		if c.lostFrom < resumeAt || c.tail > c.lastRight+1 {
			c.resumeAt = resumeAt
			c.resumeBy = Obstacle{By: f.Seq, Until: stage, On: on, Cause: sim.Branch, Hazard: sim.Control}
		}
	}
	return true
}

func (c *Core) learn(f *Flight) {
	c.predictor.Learn(&f.Form.branch, f.guess, f.Op.Taken, f.went, c.now)
	if f.Form.branch.Conditional {
		c.branches++
		if f.guess.Taken != f.Op.Taken {
			c.mispredictions++
		}
	}
}

// Misguessed reports whether fetch has not followed a branch that is still to be resolved.
func (c *Core) Misguessed(f *Flight) bool { return f.predicted && c.wrong == f.Seq }

// stalls counts the cycles for which an instruction held up those behind it, which are
// lost whether or not the guess was right.
func (c *Core) stalls(f *Flight) (cycles sim.Cycle) {
	for _, w := range f.Waits {
		if w.Stage > 0 && w.Stage <= c.AdmitStage {
			cycles += w.To - w.From
		}
	}
	return cycles
}

func (c *Core) squash(end sim.Cycle) {
	for seq := c.lastRight + 1; seq < c.tail; seq++ {
		f := c.At(seq)
		f.Squashed, f.End = true, end
		// A unit that ranks above the branch's has had its turn in this cycle already.
		if n := len(f.Waits) - 1; n >= 0 && f.Waits[n].To > end {
			if f.Waits[n].To = end; f.Waits[n].From >= end {
				f.Waits = f.Waits[:n]
			}
		}
		for i := range f.Uses {
			use := &f.Uses[i]
			use.Cycles = min(use.Cycles, int32(end-use.From))
		}
	}
	for _, o := range slices.Backward(c.overwritten) {
		c.writers[o.register] = o.was
	}
	if c.redirected {
		c.stream.Squash(c.lastRight)
	}
	c.overwritten = c.overwritten[:0]
	c.owed, c.wrong, c.redirected, c.stopped = sim.Nobody, sim.Nobody, false, c.fault != nil
}

// resume charges the cycles that a branch lost to the first instruction fetched after it.
func (c *Core) resume(f *Flight) {
	by := &c.resumeBy
	f.AddWait(sim.Wait{From: c.lostFrom, To: c.now, By: by.By, On: by.On, Cause: by.Cause, Hazard: by.Hazard})
	by.enables(&f.stages[0])
	c.resumeAt = 0
}
