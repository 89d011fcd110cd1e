package wavefront

import (
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/sim"
)

// Tables implements sim.Engine.
func (e *Engine) Tables() []sim.Table {
	cycle := e.now - 1
	tables := []sim.Table{e.waveTable(cycle)}
	for c := range amdgpu.MemoryCounters {
		if e.usesCounter.Has(c) {
			tables = append(tables, e.counterTable(c, cycle))
		}
	}
	return append(tables, e.unitTable(cycle), e.diagram(cycle))
}

func (e *Engine) waveTable(cycle sim.Cycle) sim.Table {
	table := sim.Table{Title: "Waves", Columns: []string{"wave", "state", "instruction"}}
	for i := range e.waves {
		w := &e.waves[i]
		row, state, text := sim.Row{Seq: w.last.seq}, "issues", e.info.Code[w.last.slot].Text
		switch last := &e.ops[w.last.slot]; {
		case w.head != sim.Nobody:
			row.Seq, text = w.head, e.info.Code[w.slot].Text
			state = fmt.Sprintf("waits for %s (#%d)", e.info.Things[w.held.on].Name, w.held.by)
		case w.ended || w.last.seq == sim.Nobody:
			row.Seq, state, text = sim.Nobody, "has no work", ""
		case last.NopStates > 0:
			state = fmt.Sprintf("wait state %d of %d", cycle-w.last.issued+1, last.NopStates)
			if last.PaysFor != nil {
				state += ", for " + last.PaysFor.Rule
			}
		}
		row.Cells, row.Changed = []string{fmt.Sprint(i + 1), state, text}, row.Seq == w.last.seq && w.last.issued == cycle
		table.Rows = append(table.Rows, row)
	}
	return table
}

// counterTable lists the operations outstanding on a counter, and marks those that hold a wave.
func (e *Engine) counterTable(c amdgpu.Counter, cycle sim.Cycle) sim.Table {
	table := sim.Table{
		Title: e.gpu.Target.CounterName(c), Columns: []string{"wave", "left", "holds", "instruction"},
		Capacity: e.info.Things[e.counters[c].room].Capacity,
	}
	for i := range e.waves {
		w := &e.waves[i]
		for _, op := range w.counters[c] {
			if op.done <= cycle {
				continue
			}
			holds := ""
			if w.head != sim.Nobody && w.held.by == op.seq {
				holds = fmt.Sprint("#", w.head)
			}
			cells := []string{fmt.Sprint(i + 1), fmt.Sprint(op.done - cycle), holds, e.info.Code[op.slot].Text}
			table.Rows = append(table.Rows, sim.Row{Seq: op.seq, Cells: cells, Changed: op.issued == cycle})
		}
	}
	table.Used = len(table.Rows)
	return table
}

func (e *Engine) unitTable(cycle sim.Cycle) sim.Table {
	table := sim.Table{Title: "Units", Columns: []string{"unit", "wave", "left", "instruction"}}
	for kind, unit := range e.units {
		if e.info.Things[e.unitThings[kind]].Kind != sim.Unit {
			continue // the code does not use it
		}
		name := strings.TrimSuffix(unitNames[kind], " unit")
		row := sim.Row{Seq: sim.Nobody, Cells: []string{name, "", "", ""}}
		if unit.free > max(cycle, 0) {
			row = sim.Row{Seq: unit.seq, Changed: unit.issued == cycle}
			row.Cells = []string{name, fmt.Sprint(unit.wave), fmt.Sprint(unit.free - cycle), e.info.Code[unit.slot].Text}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
