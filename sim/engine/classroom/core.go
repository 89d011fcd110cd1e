// Package classroom is what the textbooks' machines share: the instructions in flight,
// fetch and branch prediction, the caches, and the recording of waits.
//
// An engine embeds a Core and simulates every cycle. For each instruction whose own work
// lets it move on, the engine calls either Enter or Hold, naming the one obstacle. Whatever
// held an instruction in the cycle before it entered a stage has only just given way, so
// that obstacle is also the event that enabled the entry:
//
//	cycle          1  2  3  4  5
//	ld  r1, 0(r2)  IF ID EX ME WB
//	sub r4, r1, r5    IF ID .. EX    held in 4 by ld, so enabled by ld's entry into MEM
package classroom

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/cache"
	"github.com/pipescope/pipescope/sim/engine/unit/predictor"
	"github.com/pipescope/pipescope/sim/program"
)

// Core is the state that every classroom engine has.
type Core struct {
	*Model
	window
	speculation

	stream    sim.Stream
	predictor predictor.Predictor
	caches    cache.Hierarchy
	writers   []writer // by register

	now       sim.Cycle
	admitted  int  // instructions that entered the first stage in this cycle
	paused    bool // half-way through a cycle, for want of input
	stopped   bool // there is nothing to fetch, until a branch resolves
	exhausted bool // the last instruction has been fetched
	fault     error

	held                     uint32 // the causes of this cycle's waits, a bit each
	counters                 sim.Counters
	branches, mispredictions int64
}

// Pipeline is an engine's cycle, in two halves.
type Pipeline interface {
	// Move moves on the instructions that are in the machine.
	Move()
	// Admit takes in new ones. After an error it is called again, and must carry on.
	Admit() error
}

// NewCore returns an empty machine, once its model is complete.
func NewCore(m *Model, stream sim.Stream) Core {
	m.priceForms()
	w := window{recall: sim.Seq(m.Recall), stages: len(m.Stages)}
	w.grow(minRing)
	c := Core{
		Model:       m,
		window:      w,
		speculation: speculation{owed: sim.Nobody, wrong: sim.Nobody},
		stream:      stream,
		predictor:   predictor.New(m.Prediction, len(m.Forms)),
		caches:      cache.New(m.Settings),
		writers:     slices.Repeat([]writer{{seq: sim.Nobody}}, len(m.registers)),
		now:         m.info.FirstCycle,
		counters:    sim.Counters{Occupancy: make([]int64, len(m.info.Things))},
	}
	m.info.Closeups = map[string]sim.Plan{}
	c.caches.ListCloseups(m.info.Closeups)
	c.predictor.ListCloseups(m.info.Closeups)
	return c
}

// Now implements sim.Engine.
func (c *Core) Now() sim.Cycle { return c.now }

// Run is sim.Engine's Advance, for the engine that embeds c.
func (c *Core) Run(p Pipeline, until sim.Cycle, sink sim.Sink) error {
	for !c.exhausted || c.head < c.tail {
		if c.now >= until {
			return nil
		}
		if !c.paused {
			c.stream.Tick()
			p.Move()
		}
		err := p.Admit()
		if c.paused = err != nil; c.paused {
			return err
		}
		if c.head < c.tail || !c.exhausted {
			c.handOver(sink)
			c.endCycle()
		}
	}
	if c.fault != nil {
		return c.fault
	}
	return sim.ErrFinished
}

func (c *Core) endCycle() {
	if c.held != 0 {
		c.counters.ResourcePressure += int64(c.held>>sim.Unit&1 | c.held>>sim.Buffer&1)
		c.counters.RegisterPressure += int64(c.held >> sim.Register & 1)
		c.counters.MemoryPressure += int64(c.held>>sim.Memory&1 | c.held>>sim.Cache&1)
		c.counters.DispatchStalls += int64(c.held >> admitStalled & 1)
	}
	c.now, c.admitted, c.held = c.now+1, 0, 0
}

// Finish makes this cycle an instruction's last, and its effects visible.
func (c *Core) Finish(f *Flight) {
	f.End = c.now + 1
	if err := c.stream.Commit(f.Seq); err != nil && c.fault == nil {
		c.fault, c.stopped, c.exhausted = err, true, true
		f.Note = faultNote(err)
	}
}

// Occupy counts entries of a buffer as in use in this cycle.
func (c *Core) Occupy(buffer sim.ThingID, entries int) {
	c.counters.Occupancy[buffer] += int64(entries)
}

// Counters implements sim.Engine.
func (c *Core) Counters() sim.Counters {
	counters := c.counters
	counters.Occupancy = slices.Clone(counters.Occupancy)
	count := func(name string, value int64) {
		counters.Events = append(counters.Events, sim.Count{Name: name, Value: value})
	}
	if c.predictor.Guesses() {
		count("branches predicted", c.branches)
		count("mispredictions", c.mispredictions)
	}
	counters.Events = append(counters.Events, c.caches.Counts()...)
	return counters
}

// Copy returns an independent core.
func (c *Core) Copy() (clone Core) {
	c.caches.Share()
	clone.copyFrom(c, c.stream.Clone())
	clone.caches.CopyJournals()
	clone.predictor.CopyJournal(&c.predictor)
	return clone
}

// Rehearse makes c a copy of from that fetches nothing more, commits nothing and forgets no
// instruction. Running it tells when those in flight will pass each stage.
func (c *Core) Rehearse(from *Core) {
	if c.stream == nil {
		c.stream = sim.NewRepeat(&program.Path{}, nil, 0)
	}
	c.copyFrom(from, c.stream)
	c.caches.Share() // from need not, since it stands still until c has been run
	c.caches.DropJournals()
	c.recall, c.paused = sim.Seq(Forever), true
	c.At(c.tail - 1).Evaluated = true
}

// copyFrom reuses c's storage.
func (c *Core) copyFrom(from *Core, stream sim.Stream) {
	own := *c
	*c = *from
	c.stream, c.window, c.predictor = stream, own.window, own.predictor
	c.window.copyFrom(&from.window)
	c.predictor.CopyFrom(&from.predictor)
	c.writers = append(own.writers[:0], from.writers...)
	c.overwritten = append(own.overwritten[:0], from.overwritten...)
	c.counters.Occupancy = append(own.counters.Occupancy[:0], from.counters.Occupancy...)
}

// Footprint implements sim.Engine.
func (c *Core) Footprint() int {
	const fixed = 2048
	return fixed + c.window.footprint() + 16*len(c.writers) + 8*len(c.counters.Occupancy) +
		c.predictor.Footprint() + c.caches.Footprint() + c.stream.Footprint()
}

// Committed returns what the register file holds for one of an instruction's Reads. Only an
// executing program has one.
func (c *Core) Committed(f *Flight, read int) uint64 {
	return c.stream.(registerFile).CommittedIn(&f.Op, read)
}

type registerFile interface {
	CommittedIn(op *sim.Op, read int) uint64
}
