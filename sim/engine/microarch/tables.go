package microarch

import (
	"fmt"

	"github.com/pipescope/pipescope/sim"
)

// Label names an instruction in a table.
func (m *Model) Label(seq sim.Seq, slot int32) string {
	return fmt.Sprintf("#%d %s", seq, m.Info.Code[slot].Text)
}

// Describe puts a wait in a few words.
func (m *Model) Describe(wait *sim.Wait) string {
	text := "waits for " + m.Info.Things[wait.On].Name
	if wait.By != sim.Nobody {
		text += fmt.Sprintf(" (#%d)", wait.By)
	}
	return text
}

// Remarked adds to a few words what the decoders or the renamer made of the instruction.
func (op *Op) Remarked(text string) string {
	if op.Remark == "" {
		return text
	}
	return text + ", " + op.Remark
}

// EventsTable starts the table of what happened in a cycle.
func EventsTable() sim.Table {
	return sim.Table{Title: "This cycle", Role: sim.Events, Columns: []string{"event", "instruction"}}
}

func (m *Model) EventRow(event string, seq sim.Seq, slot int32) sim.Row {
	return sim.Row{Seq: seq, Changed: true, Cells: []string{event, m.Label(seq, slot)}}
}

// Mapping is the last writer of a cell.
type Mapping struct {
	Seq     sim.Seq
	Slot    int32
	Ready   sim.Cycle // Never if it has not issued
	Changed bool
}

// MappingTable shows which instruction in flight each register comes from during a cycle.
func (m *Model) MappingTable(cycle sim.Cycle, writer func(Cell) (Mapping, bool)) sim.Table {
	table := sim.Table{Title: "Register mappings", Columns: []string{"register", "comes from", "value"}}
	type key struct {
		name string
		seq  sim.Seq
	}
	shown := map[key]bool{}
	for cell, name := range m.Cells {
		mapping, inFlight := writer(Cell(cell))
		if !inFlight || name == "" || shown[key{name, mapping.Seq}] {
			continue
		}
		shown[key{name, mapping.Seq}] = true
		value := "ready"
		if mapping.Ready == sim.Never {
			value = "not started"
		} else if mapping.Ready > cycle {
			value = fmt.Sprint("in cycle ", mapping.Ready)
		}
		table.Rows = append(table.Rows, sim.Row{Seq: mapping.Seq, Changed: mapping.Changed, Cells: []string{name, m.Label(mapping.Seq, mapping.Slot), value}})
	}
	return table
}
