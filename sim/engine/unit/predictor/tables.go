package predictor

import (
	"fmt"
	"strconv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// Tables shows the entries that branches have trained, at the end of a cycle.
func (p *Predictor) Tables(code []*program.Instruction, cycle sim.Cycle) []sim.Table {
	var tables []sim.Table
	if len(p.counters) > 0 {
		tables = append(tables, p.counterTable(code, p.learntAt == cycle))
	}
	if len(p.targets) > 0 {
		tables = append(tables, p.targetTable(code, p.learntAt == cycle))
	}
	return tables
}

func (p *Predictor) counterTable(code []*program.Instruction, learning bool) sim.Table {
	table := sim.Table{Title: "Branch predictor", Detail: p.spec.Predictor, Columns: []string{"Entry", "State", "Last branch"}, Capacity: len(p.counters)}
	if p.scheme == gshare && p.spec.History > 0 {
		table.Detail = fmt.Sprintf("gshare, history %0*b", p.spec.History, p.history)
	}
	states := [...]string{"00 strongly not taken", "01 weakly not taken", "10 weakly taken", "11 strongly taken"}
	if p.scheme == oneBit {
		states[stronglyNotTaken], states[stronglyTaken] = "0 not taken", "1 taken"
	}
	for i, c := range p.counters {
		if c.slot >= 0 {
			cells := []string{strconv.Itoa(i), states[c.state], describe(code, c.slot)}
			table.Rows = append(table.Rows, sim.Row{Seq: sim.Nobody, Cells: cells, Changed: learning && i == p.lastCounter})
		}
	}
	table.Used = len(table.Rows)
	return table
}

func (p *Predictor) targetTable(code []*program.Instruction, learning bool) sim.Table {
	table := sim.Table{Title: "Branch target buffer", Columns: []string{"Entry", "Branch", "Target"}, Capacity: len(p.targets)}
	for i, t := range p.targets {
		if t.from >= 0 {
			cells := []string{strconv.Itoa(i), describe(code, t.from), describe(code, t.to)}
			table.Rows = append(table.Rows, sim.Row{Seq: sim.Nobody, Cells: cells, Changed: learning && i == p.lastTarget})
		}
	}
	table.Used = len(table.Rows)
	return table
}

func describe(code []*program.Instruction, slot int32) string {
	if slot < 0 || int(slot) >= len(code) {
		return "the end"
	}
	return fmt.Sprintf("%s: %s", code[slot].Place(), code[slot].Text)
}
