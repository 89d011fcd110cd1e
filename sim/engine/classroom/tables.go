package classroom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
)

// Shows is the cycle that the tables show: the last simulated.
func (c *Core) Shows() sim.Cycle { return c.now - 1 }

// WithSharedTables adds to an engine's own tables the predictor's, the caches' and the stream's.
func (c *Core) WithSharedTables(tables ...sim.Table) []sim.Table {
	tables = append(tables, c.predictor.Tables(c.info.Code, c.Shows())...)
	tables = append(tables, c.caches.Tables(c.Shows())...)
	return slices.Concat(tables, c.caches.Closeups(), c.predictor.Closeups(), c.stream.Tables())
}

// Moved reports whether an instruction entered a stage in the cycle shown.
func (c *Core) Moved(f *Flight) bool { return f.Stage >= 0 && f.Stages[f.Stage].At == c.Shows() }

// InstructionStatus is the books' table of the cycle in which each instruction passed each stage.
func (d *Dynamic) InstructionStatus(headings ...string) sim.Table {
	table := sim.Table{Title: "Instruction status", Columns: append([]string{"Instruction"}, headings...)}
	for f := range d.Shown() {
		if f.Squashed && f.End < d.now || f.Begin() == sim.Never {
			continue
		}
		cells := make([]string, len(table.Columns))
		if cells[0] = f.Inst.Text; f.Squashed {
			cells[0] += " (squashed)"
		}
		for i, entry := range f.Stages {
			if entry.At != sim.Never {
				cells[1+i] = strconv.FormatInt(int64(entry.At), 10)
			}
		}
		table.Rows = append(table.Rows, sim.Row{Seq: f.Seq, Cells: cells, Changed: d.Moved(f)})
	}
	return table
}

// maxIdleRegisters is the most registers for which RegisterStatus keeps a column even
// while nothing is to write them, as the books do.
const maxIdleRegisters = 8

// RegisterStatus is the books' row of registers, each with the tag of the instruction that
// is to write it.
func (d *Dynamic) RegisterStatus(heading string, tag func(*Flight) string) sim.Table {
	last := d.lastWriters()
	table := sim.Table{Title: "Register status", Columns: []string{"Register"}}
	row := sim.Row{Seq: sim.Nobody, Cells: []string{heading}}
	written := d.writtenRegisters()
	for _, register := range written {
		cell := ""
		if f := last[register]; f != nil {
			row.Changed = row.Changed || f.Stages[0].At == d.Shows() || f.End == d.now
			if f.End == sim.Never {
				cell = tag(f)
			}
		}
		if cell != "" || len(written) <= maxIdleRegisters {
			table.Columns, row.Cells = append(table.Columns, d.registers[register].name), append(row.Cells, cell)
		}
	}
	table.Rows = []sim.Row{row}
	return table
}

// lastWriters returns, by register, the last instruction shown that has issued and writes it.
func (d *Dynamic) lastWriters() []*Flight {
	last := make([]*Flight, len(d.registers))
	for f := range d.Shown() {
		if f.Stage >= 0 && !f.Squashed {
			for _, write := range f.Form.Writes {
				last[write.Register] = f
			}
		}
	}
	return last
}

// writtenRegisters lists the registers that the code writes, in the machine's order. A
// register of several units is listed once.
func (m *Model) writtenRegisters() []int {
	var written []int
	for i, register := range m.registers {
		if register.written {
			written = append(written, i)
		}
	}
	slices.SortFunc(written, func(a, b int) int { return cmp.Compare(m.registers[a].unit, m.registers[b].unit) })
	return slices.CompactFunc(written, func(a, b int) bool { return m.registers[a].name == m.registers[b].name })
}

// Source is a register that an instruction reads, for a status table.
type Source struct {
	Name, Value string
	Producer    *Flight // if it has yet to supply the value
}

// SourceColumns fills the books' j and k columns: j is the base of an address or else the
// first source, and k the rest.
func (d *Dynamic) SourceColumns(f *Flight, cell func(Source) string) (j, k string) {
	var cells []string
	for i, access := range f.Inst.Reads {
		if d.isa.Registers[access.Reg].Class == isa.SpecialRegs && access.Span.To == 0 {
			continue
		}
		source := Source{Name: d.spelling(f.Inst, access), Value: d.Input(f, i)}
		for operand, read := range f.Form.Reads {
			if p := d.Find(f.Sources[operand]); read.Access == i && p != nil && !p.Passed(p.Form.Supplies, d.now) {
				source.Producer = p
			}
		}
		if access.Address {
			cells = slices.Insert(cells, 0, cell(source))
		} else {
			cells = append(cells, cell(source))
		}
	}
	if len(cells) == 0 {
		return "", ""
	}
	return cells[0], strings.Join(slices.DeleteFunc(cells[1:], func(s string) bool { return s == "" }), ", ")
}

// TagColumns is the books' Qj and Qk: the tag of each source's producer, while it is awaited.
func (d *Dynamic) TagColumns(f *Flight, tag func(*Flight) string) (j, k string) {
	return d.SourceColumns(f, func(s Source) string {
		if s.Producer == nil {
			return ""
		}
		return tag(s.Producer)
	})
}

// Remaining is the books' Time column: the cycles of execution left after the one shown.
func (d *Dynamic) Remaining(f *Flight) string {
	if f.Stages[d.IssueStage].At == sim.Never || f.Done < d.Shows() {
		return ""
	}
	return strconv.FormatInt(int64(f.Done-d.Shows()), 10)
}

// SeatTable is a row for each seat of some pools: its name, whether it is busy, and then
// what describe says of its occupant.
func (d *Dynamic) SeatTable(title string, pools []*Pool, columns []string, describe func(*Flight) []string) sim.Table {
	table := sim.Table{Title: title, Columns: append([]string{"Name", "Busy"}, columns...)}
	for _, pool := range pools {
		for seat := pool.First; seat < pool.First+pool.Count; seat++ {
			row := sim.Row{Seq: sim.Nobody, Cells: make([]string, len(table.Columns)), Changed: d.seats[seat].FreeAt == d.now}
			row.Cells[0], row.Cells[1] = pool.Label(seat), "no"
			if d.seats[seat].FreeAt > d.now {
				f := d.At(d.seats[seat].Holder)
				row.Seq, row.Changed, row.Cells[1] = f.Seq, d.Moved(f), "yes"
				copy(row.Cells[2:], describe(f))
				table.Used++
			}
			table.Rows = append(table.Rows, row)
		}
	}
	table.Capacity = len(table.Rows)
	return table
}
