package cache

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/closeup"
)

// journal is a cache's latest accesses, which only its diagram reads.
type journal struct {
	last   closeup.Access
	visits [192]closeup.Visit // a ring
	count  uint64
}

func (j *journal) add(a closeup.Access) {
	j.last, j.visits[j.count%uint64(len(j.visits))] = a, a.Visit
	j.count++
}

// CopyJournals gives a copy of a hierarchy journals of its own.
func (h *Hierarchy) CopyJournals() {
	for c := range h.existing {
		own := *c.journal
		c.journal = &own
	}
}

// DropJournals is for a copy that will never be shown.
func (h *Hierarchy) DropJournals() {
	for i := range h.levels {
		h.levels[i].journal = nil
	}
}

// keys are the caches' among the settings, and the titles of their close-ups.
var keys = [...]string{instructions: "icache", data: "dcache", second: "l2"}

// ListCloseups adds those that Closeups returns.
func (h *Hierarchy) ListCloseups(plans map[string]sim.Plan) {
	for i, key := range keys {
		if h.levels[i].exists() {
			plans[key] = sim.CacheSets
		}
	}
}

// Closeups shows each cache as a diagram, the data cache first.
func (h *Hierarchy) Closeups() (tables []sim.Table) {
	for _, i := range [...]int{data, instructions, second} {
		if c := &h.levels[i]; c.exists() {
			tables = append(tables, c.closeup(keys[i]))
		}
	}
	return tables
}

func (c *level) describe(l line) closeup.Line {
	return closeup.Line{Tag: l.block &^ code / c.sets, Valid: l.age > 0, Dirty: l.dirty}
}

func (c *level) closeup(key string) sim.Table {
	ways, j := c.spec.Ways, c.journal
	shown := &closeup.Cache{
		Name: c.title(), Sets: int(c.sets), Ways: ways, LineSize: c.spec.Line, Policy: c.spec.Policy, WritesBack: c.spec.Write == "back", Counts: c.accesses,
	}
	all := shown.Sets * ways
	shown.First = max(0, min(int(c.last)-mostRows/2, all-mostRows))
	shown.Lines = make([]closeup.Line, min(all, mostRows))
	for i, l := range c.lines.from(uint64(shown.First)) {
		if at := int(i) - shown.First; at >= len(shown.Lines) {
			break
		} else if at >= 0 {
			shown.Lines[at] = c.describe(*l)
		}
	}
	if j.count > 0 {
		last := j.last
		shown.Last = &last
	}
	for i := j.count - min(j.count, uint64(len(j.visits))); i < j.count; i++ {
		shown.Recent = append(shown.Recent, j.visits[i%uint64(len(j.visits))])
	}
	return sim.Table{Title: key, Role: sim.Closeup, Diagram: &sim.Diagram{Plan: sim.CacheSets, Cache: shown}}
}
