package classroom

import "github.com/pipescope/pipescope/sim"

// writer is the last instruction fetched that writes a register.
type writer struct {
	seq  sim.Seq
	slot int32
}

// Admitted is how many instructions have entered the first stage in this cycle.
func (c *Core) Admitted() int { return c.admitted }

// Next returns the instruction that is next in line for the first stage, or nil. The
// engine calls Evaluate, then Enter or Hold. If the first stage had been full, vacated is
// the instruction whose entry into the second made room.
func (c *Core) Next(vacated sim.Seq) *Flight {
	if c.head < c.tail {
		if last := c.At(c.tail - 1); last.Stage < 0 && !last.Squashed {
			return last
		}
	}
	if c.stopped {
		return nil
	}
	if int(c.tail-c.kept) == len(c.ring) {
		c.grow(2 * len(c.ring))
	}
	f := c.At(c.tail)
	if !c.stream.Fetch(&f.Op) {
		c.stopped, c.exhausted = true, c.exhausted || c.wrong == sim.Nobody
		return nil
	}
	c.board(f)
	c.link(f)
	c.enable(f, vacated)
	c.tail++
	return f
}

// Evaluate has the stream execute the next in line, and turns fetch the way that it is
// guessed to go.
func (c *Core) Evaluate(f *Flight) error {
	if f.Evaluated {
		return nil
	}
	if err := c.stream.Execute(&f.Op); err != nil {
		return err
	}
	f.Evaluated = true
	if f.Op.Size > 0 || f.Op.Stored > 0 {
		f.Record.Address, f.Stored = f.Op.Address, f.Op.Stored
	}
	if f.Op.Next < 0 && !f.Wrong {
		c.exhausted = true
	}
	if f.Op.Trap != sim.NoTrap {
		c.overrun(f)
	} else if f.Form.Control || c.owed != sim.Nobody {
		c.steer(f)
	}
	return nil
}

// board resets a place in the ring, keeping its storage.
func (c *Core) board(f *Flight) {
	f.Form = &c.Forms[f.Op.Slot]
	f.Seq, f.Slot, f.Iteration, f.Inst = f.Op.Seq, f.Op.Slot, f.Op.Iteration, f.Form.Inst
	f.End, f.Squashed, f.Stale, f.Note, f.Trap = sim.Never, false, false, "", sim.NoTrap
	f.stages, f.Record.Address, f.Stored, f.Depth = c.unreached, 0, 0, f.Op.Depth
	f.Waits, f.Producers, f.Uses, f.Sources = f.Waits[:0], f.Producers[:0], f.Uses[:0], f.Sources[:0]
	f.Stage, f.Done, f.onTime, f.Ready = -1, sim.Never, sim.Never, Forever
	f.Wrong, f.EndsGroup, f.Evaluated, f.predicted = c.wrong != sim.Nobody, false, false, false
}

// link finds the instruction's producers, and makes it the producer of what it writes.
func (c *Core) link(f *Flight) {
	form, reads := f.Form, f.Form.Reads
	for i := range reads {
		read := &reads[i]
		from := c.writers[read.Register]
		if form.Override.Ignores(from.slot >= f.Slot) {
			from.seq = sim.Nobody
		}
		f.Sources = append(f.Sources, from.seq)
		if from.seq == sim.Nobody {
			continue
		}
		latency := c.Forms[from.slot].Reach + read.Lead
		if read.Stage != c.IssueStage {
			latency -= form.Latency
		}
		f.addProducer(from.seq, read.Thing, latency)
	}
	for i := range form.Writes {
		register := form.Writes[i].Register
		if f.Wrong {
			c.overwritten = append(c.overwritten, overwrite{register, c.writers[register]})
		}
		c.writers[register] = writer{f.Seq, f.Slot}
	}
}

func (f *Flight) addProducer(seq sim.Seq, on sim.ThingID, latency sim.Cycle) {
	for i := range f.Producers {
		if known := &f.Producers[i]; known.Seq == seq && known.On == on {
			known.Latency = max(known.Latency, int32(latency))
			return
		}
	}
	f.Producers = append(f.Producers, sim.Producer{Seq: seq, On: on, Latency: int32(max(latency, 0))})
}

// enable finds why the instruction is fetched in this cycle, and no sooner.
func (c *Core) enable(f *Flight, vacated sim.Seq) {
	if c.resumeAt == c.now {
		c.resume(f)
		return
	}
	previous, entry := c.Find(f.Seq-1), &f.stages[0]
	switch {
	case previous == nil:
	case previous.stages[0].At == c.now:
		entry.By, entry.On, entry.Cause = previous.Seq, c.OrderThing, sim.Order
	case previous.stages[0].At == c.now-1:
		entry.By, entry.On, entry.Cause = previous.Seq, c.WidthThing, sim.Width
	default:
		behind := c.Behind(vacated, 1)
		behind.enables(entry)
	}
}
