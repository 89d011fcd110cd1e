package classroom

import "github.com/pipescope/pipescope/sim"

// StartFetch starts reading an instruction, which takes some cycles if it hits.
func (c *Core) StartFetch(f *Flight, cycles sim.Cycle) {
	f.onTime, f.Done = c.now+cycles, c.now+cycles
	if c.caches.HasInstructions() {
		f.delay = c.caches.Fetch(f.Form.branch.Address, c.now)
		f.Done += f.delay.Total()
	}
}

// StartWork starts work that takes some cycles, and longer if it is an access that misses.
// A store on a wrong path never reaches the cache.
func (c *Core) StartWork(f *Flight, cycles sim.Cycle) {
	f.onTime, f.Done = c.now+cycles, c.now+cycles
	if load, store := f.Form.Load, f.Form.Store && !f.Wrong; c.caches.HasData() && f.Op.Size > 0 && (load || store) {
		f.delay = c.caches.Access(f.Op.Address, load, store, c.now)
		f.Done += f.delay.Total()
	}
}

// Working reports whether the work that was started keeps an instruction out of its next
// stage in this cycle. The cycles that a miss adds are a wait on the first-level cache
// that is given, then on the second level, and then on any write.
func (c *Core) Working(f *Flight, next uint8, cache sim.ThingID) bool {
	if c.now >= f.Done {
		return false
	}
	c.missing(f, next, cache)
	return true
}

func (c *Core) missing(f *Flight, next uint8, cache sim.ThingID) {
	switch late := c.now - f.onTime; {
	case late < 0:
		return
	case late >= f.delay.Miss+f.delay.Beyond:
		cache = c.writeThing
	case late >= f.delay.Miss:
		cache = c.l2Thing
	}
	f.Stages[next].Cause, f.Stages[next].On = sim.Cache, cache
	if f.Stage < 0 || f.Stages[f.Stage].At < c.now {
		c.wait(f, next, &Obstacle{By: sim.Nobody, On: cache, Cause: sim.Cache})
	}
}

// CacheWait says in a few words what a wait on the caches is for.
func (m *Model) CacheWait(w *sim.Wait) string {
	switch w.On {
	case m.writeThing:
		return m.info.Things[w.On].Name
	case m.l2Thing:
		return "L2 miss"
	}
	return "cache miss"
}
