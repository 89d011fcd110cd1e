package tomasulo

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// diagram shows the machine in the cycle that the tables do:
//
//	issue ─▶ stations ─▶ units
//	registers    ▲         ▼
//	──── common data bus ─────
//	commit ◀─ reorder buffer
func (e *Engine) diagram() sim.Table {
	d, bus := &sim.Diagram{Plan: sim.Flow}, e.busPart()
	written := bus.Lanes[0].First()
	d.Add(e.IssuePart(), e.RegisterPart(e.tag), e.stationsPart(), e.unitsPart(), bus)
	d.Connect("issue", "stations", e.Entered(stageIssue))
	d.Connect("stations", "units", e.Entered(stageStart))
	d.Connect("units", "bus", written)
	d.Connect("bus", "stations", written)
	if !e.reorders() {
		d.Connect("bus", "registers", written)
		return d.Table("Tomasulo's machine")
	}
	committed := sim.Lane{Kind: sim.Queue, Capacity: e.spec.Commit.Width}
	committed.Tokens = e.Tokens(func(f *classroom.Flight) bool { return f.Stage == stageCommit }, nil)
	committed.Used = len(committed.Tokens)
	reorder := sim.Part{ID: "reorder buffer", Title: "Reorder buffer", Band: 2, Column: 1}
	reorder.AddLane(sim.Lane{
		Kind: sim.Queue, Used: len(e.Active), Capacity: e.spec.Buffers.Reorder, Alarm: len(e.Active) == e.spec.Buffers.Reorder || e.Awaited(e.reorder),
		Tokens: e.Tokens(func(f *classroom.Flight) bool { return f.Stage >= 0 && f.Stage < stageCommit }, e.tag),
	}, "full")
	d.Add(sim.Part{ID: "retire", Title: "Commit", Band: 2, Lanes: []sim.Lane{committed}}, reorder)
	d.Connect("bus", "reorder buffer", written)
	d.Connect("reorder buffer", "retire", committed.First())
	return d.Table("Tomasulo's machine")
}

func (e *Engine) stationsPart() sim.Part {
	part := sim.Part{ID: "stations", Title: "Reservation stations", Column: 1}
	for _, pool := range e.stations {
		full := e.Awaited(pool.Thing)
		for seat := pool.First; seat < pool.First+pool.Count; seat++ {
			held := e.Tokens(func(f *classroom.Flight) bool { return e.Holds(f, seat) }, func(f *classroom.Flight) string { return e.Progress(f, e.tag) })
			part.AddLane(sim.Lane{Kind: sim.Seat, Name: pool.Label(seat), Tokens: held, Alarm: full}, "full")
		}
	}
	return part
}

// unitsPart has a pipe for each kind of unit that the code uses. A result stays in it until it has the bus.
func (e *Engine) unitsPart() sim.Part {
	part := sim.Part{ID: "units", Title: "Units", Column: 2}
	for _, work := range [...]string{addressing, counting, branching, adding, multiplying} {
		first := slices.IndexFunc(e.routes, func(r route) bool { return r.work == work })
		if first < 0 {
			continue
		}
		tokens := e.Tokens(func(f *classroom.Flight) bool {
			r := &e.routes[f.Slot]
			return r.work == work && (f.Stage == stageStart || f.Stage == stageExecuted && (r.completes == stageWrite || e.Moved(f)))
		}, nil)
		for i := range tokens {
			tokens[i].Age = int(e.Shows() - e.At(tokens[i].Seq).Stages[stageStart].At)
		}
		slices.SortStableFunc(tokens, func(a, b sim.Token) int { return cmp.Compare(b.Age, a.Age) })
		unit := e.routes[first].unit
		part.AddLane(sim.Lane{Kind: sim.Pipe, Name: work, Tokens: tokens, Alarm: unit != nil && e.Awaited(unit.Thing)}, "contended")
	}
	return part
}

func (e *Engine) busPart() sim.Part {
	carried := e.Tokens(func(f *classroom.Flight) bool {
		return len(f.Form.Writes) > 0 && f.Stages[stageWrite].At == e.Shows()
	}, func(f *classroom.Flight) string {
		register, value := e.Result(f)
		if value != "" {
			register += " = " + value
		}
		return e.tag(f) + ": " + register
	})
	part := sim.Part{ID: "bus", Title: "Common data bus", Band: 1, Bus: true}
	part.AddLane(sim.Lane{Kind: sim.Tags, Tokens: carried, Alarm: e.buses != nil && e.Awaited(e.buses.Thing)}, "contended")
	return part
}
