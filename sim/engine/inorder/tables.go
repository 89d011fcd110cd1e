package inorder

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

func (e *Engine) Tables() []sim.Table {
	cycle := e.now - 1
	events := microarch.EventsTable()
	pipeline := sim.Table{Title: "In flight", Columns: []string{"instruction", "state"}}
	for seq := sim.Seq(e.records.First); int64(seq) < e.records.Next; seq++ {
		r := e.record(seq)
		issued, retired := r.Stages[microarch.Issue].At, r.Stages[microarch.Retire].At
		row := sim.Row{Seq: seq, Changed: r.End != sim.Never && issued == cycle, Cells: []string{e.model.Label(seq, r.Slot), ""}}
		if wait := r.WaitAt(cycle); wait != nil {
			row.Cells[1] = e.model.Describe(wait)
			pipeline.Rows = append(pipeline.Rows, row)
		}
		if r.Squashed && r.End == cycle+1 {
			events.Rows = append(events.Rows, e.model.EventRow("squashed", seq, r.Slot))
		}
		if r.End == sim.Never || r.Squashed {
			continue
		}
		if issued == cycle {
			events.Rows = append(events.Rows, e.model.EventRow("issued", seq, r.Slot))
		}
		if retired == cycle {
			events.Rows = append(events.Rows, e.model.EventRow("retired", seq, r.Slot))
		}
		if retired > cycle {
			row.Cells[1] = fmt.Sprint("completes in cycle ", retired)
			pipeline.Rows = append(pipeline.Rows, row)
		}
	}
	mappings := e.model.MappingTable(cycle, func(cell microarch.Cell) (microarch.Mapping, bool) {
		w := e.cells[cell]
		if w.seq < e.oldest {
			return microarch.Mapping{}, false
		}
		return microarch.Mapping{Seq: w.seq, Slot: e.record(w.seq).Slot, Ready: w.issued + sim.Cycle(w.latency), Changed: w.issued == cycle}, true
	})
	return append([]sim.Table{e.diagram(cycle), events, pipeline, e.units.Table(cycle, e.model.Label), mappings}, e.feed.Tables(cycle)...)
}
