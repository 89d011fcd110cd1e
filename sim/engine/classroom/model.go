package classroom

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// Design is what an engine says of itself.
type Design struct {
	Stages                 []sim.Stage
	AdmitStage, IssueStage uint8 // as in sim.Info
	Width                  int
	MaxWidth               int
	DelaySlot              bool
	Recall                 int // finished instructions that the tables still show
	Settings               *spec.Classroom
	Prediction             *spec.Prediction
}

// Model is the part of an engine that never changes, which clones share.
type Model struct {
	Design
	Forms []Form // by slot

	// The things that every machine has.
	WidthThing, OrderThing, BranchThing, MemoryThing sim.ThingID
	ICacheThing, DCacheThing, TrapThing              sim.ThingID

	l2Thing, writeThing sim.ThingID // those that only some have

	info      *sim.Info
	isa       *isa.ISA
	registers []register
	unreached [maxStages]sim.Entry // the stages of a new record
	repeats   bool                 // the stream is a repeated region
}

// The ceilings of the settings that a what-if raises.
const (
	maxCacheSize = 1 << 20
	maxCacheWays = 1024
)

// NewModel decodes a stream's code. The engine then adds its own things, and completes the Forms.
func NewModel(machine *spec.Machine, stream sim.Stream, design Design) *Model {
	m := &Model{Design: design, repeats: stream.Path() != nil}
	m.info = &sim.Info{
		Machine: machine.Name, FirstCycle: 1, NamedCells: true, StatusTable: design.AdmitStage < design.IssueStage, Code: stream.Code(),
		Stages: design.Stages, Admit: int(design.AdmitStage), Issue: int(design.IssueStage),
	}
	for stage := range m.unreached {
		m.unreached[stage] = sim.Entry{At: sim.Never, By: sim.Nobody}
	}
	m.WidthThing = m.Add(sim.Thing{Name: "issue width", Kind: sim.Width, Capacity: m.Width, Relax: sim.Raise("issue.width", m.Width, 1, m.MaxWidth)})
	m.OrderThing = m.Add(sim.Thing{Name: "program order", Kind: sim.Order, Phrase: "waiting for older instructions"})
	m.MemoryThing = m.Add(sim.Thing{Name: "memory", Kind: sim.Memory})
	m.BranchThing = m.Add(branchThing(design.Prediction))
	m.ICacheThing = m.Add(cacheThing("instruction cache", "icache", &design.Settings.ICache))
	m.DCacheThing = m.Add(cacheThing("data cache", "dcache", &design.Settings.DCache.Cache))
	if l2 := &design.Settings.L2; l2.Size > 0 {
		m.l2Thing = m.Add(cacheThing("L2 cache", "l2", &l2.Cache))
	}
	if design.Settings.DCache.WritePenalty > 0 {
		m.writeThing = m.Add(cacheWrites(design.Settings))
	}
	m.decode(machine.Lines)
	if !m.repeats {
		m.TrapThing = m.Add(sim.TrapThing())
	}
	if m.repeats && design.Settings.DCache.Size > 0 {
		m.info.Notes = append(m.info.Notes, "a repeated region's addresses are made up, and those that cannot be worked out always hit")
	}
	return m
}

// Info implements sim.Engine.
func (m *Model) Info() *sim.Info { return m.info }

// Add names a thing that can be waited on.
func (m *Model) Add(thing sim.Thing) sim.ThingID { return m.info.Intern(thing) }

func branchThing(p *spec.Prediction) sim.Thing {
	switch p.Predictor {
	case "none":
		return sim.Thing{Name: "branch outcome", Kind: sim.Branch, Relax: []string{"branch.predictor=perfect"}}
	case "perfect":
		return sim.Thing{Name: "branch outcome", Kind: sim.Branch}
	}
	return sim.Thing{Name: "branch prediction", Kind: sim.Branch, Relax: []string{"branch.predictor=perfect"}}
}

// cacheThing is relaxed by doubling its ways, which helps with conflicts and capacity alike.
func cacheThing(name, key string, c *spec.Cache) sim.Thing {
	thing := sim.Thing{Name: name, Kind: sim.Cache}
	if c.Size > 0 && 2*c.Size <= maxCacheSize && 2*c.Ways <= maxCacheWays {
		thing.Relax = []string{fmt.Sprintf("%s.size=%d", key, 2*c.Size), fmt.Sprintf("%s.ways=%d", key, 2*c.Ways)}
	}
	return thing
}

// cacheWrites is the data cache's writes to the next level.
func cacheWrites(s *spec.Classroom) sim.Thing {
	next := "memory"
	if s.L2.Size > 0 {
		next = "L2"
	}
	return sim.Thing{
		Name: "write to " + next, Kind: sim.Cache, Phrase: "writes to " + next, Written: true,
		Relax: []string{"dcache.write_penalty=0"}, Remedy: "add a write buffer",
	}
}

// priceForms publishes what each instruction asks of the machine.
func (m *Model) priceForms() {
	m.info.Costs = make([]sim.Cost, len(m.Forms))
	for slot := range m.Forms {
		form := &m.Forms[slot]
		form.Demand(m.WidthThing, 1)
		m.info.Costs[slot] = sim.Cost{MicroOps: 1, Latency: int(form.Latency + form.Accessing), Demands: form.demands}
	}
}
