package classroom

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// Fingerprint implements sim.Periodic, for an engine whose own state follows from the
// stages of the instructions in flight.
func (c *Core) Fingerprint() (uint64, sim.Seq) { return uint64(c.digest()), c.tail }

// Fingerprint implements sim.Periodic.
func (d *Dynamic) Fingerprint() (uint64, sim.Seq) {
	h := d.digest()
	for _, seat := range d.seats {
		if seat.FreeAt <= d.now {
			seat = Seat{Holder: d.tail, FreeAt: d.now} // all free seats are alike
		}
		h.Add(int64(d.tail-seat.Holder), d.since(seat.FreeAt), 0)
	}
	return uint64(h), d.tail
}

// digest leaves out the table of writers: in a repeated region it follows from the slot.
func (c *Core) digest() (h compact.Hash) {
	for f := range c.Shown() {
		c.digestFlight(&h, f)
	}
	h.Add(int64(c.tail-c.head), 0, 0)
	if c.resumeAt >= c.now {
		h.Add(0, c.since(c.lostFrom), 0)
	}
	if c.wrong != sim.Nobody {
		h.Add(0, 0, int64(c.tail-c.wrong))
	}
	c.predictor.Fingerprint(&h)
	c.caches.Fingerprint(&h, c.now)
	return h
}

func (c *Core) digestFlight(h *compact.Hash, f *Flight) {
	h.Add(int64(f.Slot), int64(len(f.Producers)), compact.Bit(f.predicted && f.guess.Taken))
	h.Add(c.since(f.Done), c.since(f.Ready), 0)
	for _, entry := range f.Stages {
		h.Add(c.since(entry.At), 0, 0)
	}
	for _, w := range f.Waits {
		h.Add(c.since(w.From), int64(w.On), 0)
	}
}

// since makes a cycle relative to now.
func (c *Core) since(cycle sim.Cycle) int64 {
	if cycle == sim.Never || cycle >= Forever {
		return int64(Forever)
	}
	return int64(c.now - cycle)
}
