package tomasulo

import (
	"strconv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// Tables implements sim.Engine.
func (e *Engine) Tables() []sim.Table {
	headings := []string{"Issue", "Start", "Complete", "Write", "Commit"}
	tables := []sim.Table{e.diagram(), e.InstructionStatus(headings[:len(e.Stages)]...)}
	columns := []string{"Op", "Vj", "Vk", "Qj", "Qk", "A", "Time", "Dest"}
	if !e.reorders() {
		tables = append(tables, e.SeatTable("Reservation stations", e.stations, columns[:len(columns)-1], e.stationStatus))
		return e.WithSharedTables(append(tables, e.RegisterStatus("Qi", e.tag), e.broadcasts())...)
	}
	tables = append(tables, e.SeatTable("Reservation stations", e.stations, columns, e.stationStatus))
	return e.WithSharedTables(append(tables, e.reorderBuffer(), e.RegisterStatus("Entry", e.tag), e.broadcasts())...)
}

// tag names a result that is still to come: by its entry in the reorder buffer if there is
// one, or else by its station.
func (e *Engine) tag(f *classroom.Flight) string {
	if e.reorders() {
		return "ROB" + strconv.FormatInt(f.Ordinal%int64(e.spec.Buffers.Reorder)+1, 10)
	}
	return e.routes[f.Slot].station.Label(f.Seat)
}

// stationStatus is the books' fields. V is an operand's value, Q the tag of one that has
// not come, and A an address once it is worked out.
func (e *Engine) stationStatus(f *classroom.Flight) []string {
	vj, vk := e.SourceColumns(f, func(s classroom.Source) string {
		if s.Producer != nil {
			return ""
		}
		return s.Value
	})
	qj, qk := e.TagColumns(f, e.tag)
	return []string{f.Mnemonic(), vj, vk, qj, qk, address(f), e.Remaining(f), e.tag(f)}
}

func address(f *classroom.Flight) string {
	if f.Stage < stageStart {
		return ""
	}
	return f.Address()
}

// reorderBuffer lists the entries in use, and those that committed in the cycle shown.
func (e *Engine) reorderBuffer() sim.Table {
	table := sim.Table{
		Title: "Reorder buffer", Columns: []string{"Entry", "Instruction", "State", "Dest", "Value"},
		Used: len(e.Active), Capacity: e.spec.Buffers.Reorder,
	}
	states := [...]string{"issue", "execute", "execute", "write result", "commit"}
	for f := range e.Shown() {
		if f.Stage < 0 || f.End != sim.Never && f.End < e.Now() {
			continue
		}
		state := states[f.Stage]
		if f.Squashed {
			state = "squashed"
		}
		destination, value := e.Result(f)
		if f.Form.Store && !f.Form.Load {
			destination, value = address(f), e.Stored(f)
		}
		if f.Stage < stageWrite {
			value = ""
		}
		cells := []string{e.tag(f), f.Inst.Text, state, destination, value}
		table.Rows = append(table.Rows, sim.Row{Seq: f.Seq, Cells: cells, Changed: e.Moved(f) || f.Squashed})
	}
	return table
}

// broadcasts is what the common data buses carry in the cycle shown.
func (e *Engine) broadcasts() sim.Table {
	table := sim.Table{Title: "Common data bus", Role: sim.Events, Columns: []string{"Tag", "Register", "Value"}, Capacity: e.spec.Buses}
	for f := range e.Shown() {
		if register, value := e.Result(f); register != "" && f.Stages[stageWrite].At == e.Shows() {
			table.Rows = append(table.Rows, sim.Row{Seq: f.Seq, Cells: []string{e.tag(f), register, value}, Changed: true})
		}
	}
	table.Used = len(table.Rows)
	return table
}
