package microarch

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/unit/memory"
)

// Misses times the accesses of a core's instructions beyond the first cache.
type Misses struct {
	memory.Transit
	counts [events]int64
}

// Accesses is what an instruction in flight keeps of its own.
type Accesses struct {
	Timed  bool // it touches memory, and may miss
	Late   memory.Delay
	Stored sim.Cycle // when its store has the line

	ticket  memory.Ticket
	storeAt uint64
}

// The events that are counted, in the order of reports.
const (
	mispredictions = iota
	firstMisses
	secondMisses
	thirdMisses
	walks
	codeMisses
	events
)

var eventNames = [events]string{"mispredictions", "L1 misses", "L2 misses", "L3 misses", "TLB misses", "instruction cache misses"}

// NewMisses starts with nothing on its way.
func (m *Model) NewMisses() Misses {
	if !m.Meets {
		return Misses{}
	}
	return Misses{Transit: memory.NewTransit(&m.Core.Hierarchy, m.hitLatency())}
}

func (m *Model) hitLatency() int {
	if m.Core.Memory.Load > 0 {
		return m.Core.Memory.Load
	}
	return m.Core.LoadLatency
}

// Admit notes an instruction's outcome in its record as it is dispatched, and starts its prefetches.
func (m *Misses) Admit(a *Accesses, r *sim.Record, op *Op, run *sim.Op, o *sim.Outcome, now sim.Cycle) {
	a.Timed, a.Late.Cycles, a.Stored, a.ticket = run.Size > 0 && !(op.Overridden && op.Override.Served == sim.L1.String()), 0, 0, memory.Ticket{}
	r.Marks, r.Served, r.Address = o.Marks&sim.Mispredicted, sim.NoLevel, 0
	if r.Stored, r.Depth = run.Stored, run.Depth; r.Stored > 0 {
		r.Address = run.Address
	}
	if run.Taken {
		r.Marks |= sim.Taken
	}
	if run.Trap != r.Trap { // the record may have been another instruction's
		r.Trap, r.Note = run.Trap, run.Trap.Note()
	}
	if run.Size > 0 {
		r.Served, r.Address, a.storeAt = sim.L1, run.Address, run.Address
		if run.StoreSize > 0 {
			a.storeAt = run.StoreAt
		}
	}
	if len(o.Fills) > 0 || o.Marks&sim.Mispredicted != 0 || o.Code != sim.NoLevel {
		m.admitRest(a, r, o, now)
	}
}

func (m *Misses) admitRest(a *Accesses, r *sim.Record, o *sim.Outcome, now sim.Cycle) {
	m.counts[mispredictions] += compact.Bit(o.Marks&sim.Mispredicted != 0 && r.Trap == sim.NoTrap)
	m.counts[codeMisses] += compact.Bit(o.Code != sim.NoLevel)
	for _, f := range o.Fills {
		switch f.Kind {
		case sim.ForLoad, sim.ForStore:
			r.Served, a.Timed = max(r.Served, f.From), true
			for level := sim.L1; level < f.From; level++ {
				m.counts[firstMisses+int(level-sim.L1)] += int64(f.Lines) * compact.Bit(m.Has(level))
			}
		case sim.Walked:
			r.Marks, a.Timed = r.Marks|sim.MissedTLB, true
		case sim.Translated:
			a.Timed = true
		}
	}
	m.counts[walks] += compact.Bit(r.Marks&sim.MissedTLB != 0)
	a.ticket = m.Transit.Admit(o.Fills, now)
}

// Load times a load that issues now. One whose line was asked for too late to spare it most of the wait
// counts as served from there.
func (m *Misses) Load(a *Accesses, r *sim.Record, now sim.Cycle) {
	if a.Late = m.Access(a.ticket, r.Address, sim.ForLoad, true, now); a.Late.From > r.Served && m.IsMostOfAMiss(a.Late) {
		r.Served = a.Late.From
	}
}

// Store asks for the line of a store whose address is known now.
func (m *Misses) Store(a *Accesses, op *Op, now sim.Cycle) {
	a.Stored = now + sim.Cycle(m.Access(a.ticket, a.storeAt, sim.ForStore, op.Load == NoPart, now).Cycles)
}

// Retire ends an instruction's accesses. Instructions retire in order.
func (m *Misses) Retire(a *Accesses) { m.Release(a.ticket) }

// Events lists the counts so far.
func (m *Misses) Events() []sim.Count {
	counts := make([]sim.Count, events)
	for i, name := range eventNames {
		counts[i] = sim.Count{Name: name, Value: m.counts[i]}
	}
	return counts
}

// Clone returns an independent copy.
func (m Misses) Clone() Misses {
	m.Transit = m.Transit.Clone()
	return m
}

// Table shows how many misses are in flight during a cycle, and the loads that wait for one.
func (m *Misses) Table(model *Model, cycle sim.Cycle) sim.Table {
	return sim.Table{Title: "Misses in flight", Columns: []string{"instruction", "address", "from", "arrives"}, Used: m.InFlight(cycle), Capacity: model.Core.L1D.Misses}
}

// MissRow is a row of that, for a load whose value arrives in a cycle.
func (m *Model) MissRow(r *sim.Record, late memory.Delay, arrives sim.Cycle) sim.Row {
	return sim.Row{Seq: r.Seq, Cells: []string{m.Label(r.Seq, r.Slot), fmt.Sprintf("%#x", r.Address), m.Info.Things[m.Lateness(late).On()].Name, fmt.Sprint("cycle ", arrives)}}
}

// Lateness is the greatest of the reasons for a delay.
func (m *Model) Lateness(d memory.Delay) compact.Event {
	on := m.Things.Level[d.From]
	if d.From == sim.NoLevel || 2*d.Paging > d.Cycles {
		on = m.Things.TLB
	}
	return compact.Why(sim.Cache, on)
}

// AddMissWaits lists the parts of a delay that starts in a cycle, as far as they lie in
// from <= c < until.
func (m *Model) AddMissWaits(r *sim.Record, d memory.Delay, start, from, until sim.Cycle, stage uint8) {
	for _, part := range [...]struct {
		cycles int32
		on     sim.ThingID
	}{{d.Paging, m.Things.TLB}, {d.Queuing, m.Things.MissBuffers}, {d.Cycles - d.Paging - d.Queuing, m.Things.Level[d.From]}} {
		end := start + sim.Cycle(part.cycles)
		compact.Entered(sim.Nobody, 0).Because(compact.Why(sim.Cache, part.on)).AddWait(r, max(start, from), min(end, until), stage)
		start = end
	}
}
