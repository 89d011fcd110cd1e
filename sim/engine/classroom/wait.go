package classroom

import (
	"errors"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// Obstacle is what keeps an instruction out of a stage in this cycle.
type Obstacle struct {
	By     sim.Seq
	Until  uint8 // the stage of By whose entry sets when the obstacle goes
	On     sim.ThingID
	Cause  sim.Cause
	Hazard sim.Hazard
}

// enables makes the obstacle's going the event that enables an entry still to come.
func (o *Obstacle) enables(entry *sim.Entry) {
	entry.At, entry.By, entry.From, entry.On, entry.Cause = sim.Never, o.By, o.Until, o.On, o.Cause
}

// admitStalled is the bit of Core.held, after those of the causes, that marks a stall in
// the in-order part of the machine.
const admitStalled = sim.Causes

// Enter moves an instruction into a stage in this cycle. Unless another held it back, its
// own last stage is what enabled that.
func (c *Core) Enter(f *Flight, stage uint8) {
	entry := &f.stages[stage]
	if stage == 0 {
		c.admitted++
	} else if entry.By == sim.Nobody {
		entry.By, entry.From = f.Seq, uint8(f.Stage)
	}
	entry.At, f.Stage = c.now, int(stage)
}

// Hold keeps an instruction out of a stage for this cycle.
func (c *Core) Hold(f *Flight, stage uint8, o Obstacle) {
	o.enables(&f.stages[stage])
	c.wait(f, stage, &o)
}

func (c *Core) wait(f *Flight, stage uint8, o *Obstacle) {
	f.AddWait(sim.Wait{From: c.now, To: c.now + 1, By: o.By, On: o.On, Cause: o.Cause, Hazard: o.Hazard, Stage: stage})
	c.held |= 1 << o.Cause
	if stage <= c.AdmitStage {
		c.held |= 1 << admitStalled
	}
}

// Behind is the obstacle of only being behind another instruction, until it enters a stage.
func (c *Core) Behind(ahead sim.Seq, until uint8) Obstacle {
	return Obstacle{By: ahead, Until: until, On: c.OrderThing, Cause: sim.Order}
}

// Busy is the obstacle of a unit, port or slot that another instruction holds.
func (c *Core) Busy(thing sim.ThingID, holder sim.Seq, until uint8) Obstacle {
	return Obstacle{By: holder, Until: until, On: thing, Cause: c.info.Things[thing].Kind, Hazard: sim.Structural}
}

// AwaitsOperand holds an instruction if a value that it reads on entering a stage is not
// ready, blaming the one expected last. It returns the cycle in which that should let it
// in, or 0 if it need not wait.
func (c *Core) AwaitsOperand(f *Flight, stage uint8) sim.Cycle {
	return c.LacksOperand(f, stage, c.now, stage)
}

// LacksOperand is AwaitsOperand for the values that are read in a stage, if they are not
// ready by a cycle. It holds the instruction out of next.
func (c *Core) LacksOperand(f *Flight, stage uint8, by sim.Cycle, next uint8) sim.Cycle {
	var latest *Flight
	var on sim.ThingID
	until := by
	for i, source := range f.Sources {
		if source < c.kept {
			continue
		}
		read, producer := &f.Form.Reads[i], c.At(source)
		if at := producer.Ready + read.Lead; at > until && read.Stage == stage {
			latest, on, until = producer, read.Thing, at
		}
	}
	if latest == nil {
		return 0
	}
	o := Obstacle{By: latest.Seq, Until: latest.Form.Supplies, On: on, Cause: sim.Register, Hazard: sim.RAW}
	if w := latest.WaitAt(c.now); w != nil && w.Cause == sim.Cache && c.AdmitStage == c.IssueStage {
		// A miss stops an in-order pipeline, whether or not anything needs the value.
		o = c.Behind(latest.Seq, w.Stage)
	}
	c.Hold(f, next, o)
	return until
}

// Use records that an instruction holds a unit from this cycle.
func (c *Core) Use(f *Flight, unit sim.ThingID, cycles sim.Cycle) {
	f.Uses = append(f.Uses, sim.Use{From: c.now, Cycles: int32(cycles), Unit: unit})
}

// faultNote is a fault without its place, which the record has.
func faultNote(err error) string {
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		return syntax.Printable(placed.Message)
	}
	return err.Error()
}
