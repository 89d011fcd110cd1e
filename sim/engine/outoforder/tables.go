package outoforder

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/microarch"
	"github.com/pipescope/pipescope/sim/words"
)

func (e *Engine) Tables() []sim.Table {
	cycle := e.now - 1
	tables := []sim.Table{e.diagram(cycle), e.eventsTable(cycle)}
	for _, kind := range [...]microarch.BufferKind{microarch.ReorderBuffer, microarch.SchedulerQueue} {
		tables = e.appendBuffers(tables, kind, cycle)
	}
	tables = append(tables, e.units.Table(cycle, e.model.Label))
	tables = e.appendBuffers(tables, microarch.MemoryQueue, cycle)
	if e.model.Meets {
		tables = append(tables, e.missTable(cycle))
	}
	tables = append(tables, e.mappingTable(cycle))
	if files := e.registerFileTable(); len(files.Rows) > 0 {
		tables = append(tables, files)
	}
	return append(tables, e.feed.Tables(cycle)...)
}

func (e *Engine) missTable(cycle sim.Cycle) sim.Table {
	table := e.misses.Table(e.model, cycle)
	for seq := e.oldest; seq < e.next(); seq++ {
		if in := e.instruction(seq); in.accesses.Late.Cycles > 0 && !in.Squashed {
			load := &in.parts[in.op.Load]
			if arrives := load.issued + sim.Cycle(load.latency+load.late); arrives > cycle {
				table.Rows = append(table.Rows, e.model.MissRow(&in.Record, in.accesses.Late, arrives))
			}
		}
	}
	return table
}

func (e *Engine) eventsTable(cycle sim.Cycle) sim.Table {
	table := microarch.EventsTable()
	add := func(event string, seq sim.Seq) {
		table.Rows = append(table.Rows, e.model.EventRow(event, seq, e.instruction(seq).Slot))
	}
	for seq := e.oldest; seq < e.next(); seq++ {
		if in := e.instruction(seq); in.dispatched.at == cycle {
			add(in.op.Remarked("dispatched"), seq)
		} else if in.Squashed && in.End == cycle {
			add("squashed", seq)
		}
	}
	for seq := e.oldest; seq < e.next(); seq++ {
		for _, p := range e.instruction(seq).parts {
			switch {
			case p.issued != cycle || p.in.dispatched.at == sim.Never:
			case len(p.in.parts) > 1:
				add("issued "+p.spec.Role.String(), seq)
			default:
				add("issued", seq)
			}
		}
	}
	for seq := e.kept(); seq < e.oldest; seq++ {
		if !e.instruction(seq).Squashed {
			add("retired", seq)
		}
	}
	return table
}

func (e *Engine) appendBuffers(tables []sim.Table, kind microarch.BufferKind, cycle sim.Cycle) []sim.Table {
	for i, buffer := range e.model.Buffers {
		if buffer.Kind != kind {
			continue
		}
		title := e.model.Info.Things[buffer.Thing].Name
		table := sim.Table{
			Title: words.Capital(title), Columns: []string{"instruction", "state"},
			Used: int(e.buffers.states[i].used()), Capacity: int(buffer.Size),
		}
		for seq := e.oldest; seq < e.next(); seq++ {
			if in := e.instruction(seq); in.occupies(int32(i), kind == microarch.SchedulerQueue) {
				cells := []string{e.model.Label(seq, in.Slot), e.describe(seq, cycle)}
				switch kind {
				case microarch.ReorderBuffer:
					cells[1] = in.op.Remarked(cells[1])
				case microarch.MemoryQueue:
					cells[1] += e.describeSource(in)
				}
				table.Rows = append(table.Rows, sim.Row{Seq: seq, Cells: cells, Changed: in.dispatched.at == cycle})
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// describe says what an instruction is doing.
func (e *Engine) describe(seq sim.Seq, cycle sim.Cycle) string {
	r := e.recordSoFar(seq)
	if wait := r.WaitAt(cycle); wait != nil {
		return e.model.Describe(wait)
	}
	return e.model.Info.Stages[r.StageAt(cycle)].Meaning
}

// describeSource names the store that a load reads from.
func (e *Engine) describeSource(in *instruction) string {
	for _, producer := range in.Producers {
		if thing := &e.model.Info.Things[producer.On]; thing.Kind == sim.Memory {
			return fmt.Sprintf("; reads #%d by %s", producer.Seq, thing.Name)
		}
	}
	return ""
}

func (e *Engine) mappingTable(cycle sim.Cycle) sim.Table {
	return e.model.MappingTable(cycle, func(cell microarch.Cell) (microarch.Mapping, bool) {
		if aliases := e.renamer.aliases; aliases != nil && aliases[cell] != nil {
			if len(aliases[cell].From) == 0 {
				return microarch.Mapping{}, false
			}
			cell = aliases[cell].From[0]
		}
		w := e.renamer.cells[cell]
		if w.seq < e.oldest {
			return microarch.Mapping{}, false
		}
		in := e.instruction(w.seq)
		mapping := microarch.Mapping{Seq: w.seq, Slot: in.Slot, Ready: sim.Never, Changed: in.dispatched.at == cycle}
		if w.part.issued != sim.Never {
			mapping.Ready = w.part.arrives(w.needs(w.latency, 0))
		}
		return mapping, true
	})
}

func (e *Engine) registerFileTable() sim.Table {
	table := sim.Table{Title: "Physical registers", Columns: []string{"file", "in use"}}
	for i, buffer := range e.model.Buffers {
		if buffer.Kind == microarch.RegisterFile {
			used := fmt.Sprint(e.buffers.states[i].used())
			if buffer.Size > 0 {
				used += fmt.Sprint(" of ", buffer.Size)
			}
			table.Rows = append(table.Rows, sim.Row{Seq: sim.Nobody, Cells: []string{e.model.Info.Things[buffer.Thing].Name, used}})
		}
	}
	return table
}
