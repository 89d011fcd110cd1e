package cache

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

func (c *level) misses() int64 {
	return c.accesses[compulsory] + c.accesses[capacity] + c.accesses[conflict]
}

// Counts lists each cache's totals.
func (h *Hierarchy) Counts() (counts []sim.Count) {
	for c := range h.existing {
		add := func(what string, value int64) {
			counts = append(counts, sim.Count{Name: c.name + " " + what, Of: c.name, Value: value})
		}
		add("hits", c.accesses[hit])
		add("misses", c.misses())
		for kind := compulsory; kind < outcomes; kind++ {
			add(kind.String()+" misses", c.accesses[kind])
		}
		if c.spec.Write != "" {
			add("writes out", c.writes)
		}
	}
	return counts
}

// Tables shows the caches at the end of a cycle: their totals, and then the lines of each.
func (h *Hierarchy) Tables(cycle sim.Cycle) []sim.Table {
	totals := sim.Table{Title: "Caches", Columns: []string{""}}
	for _, name := range []string{"Hit rate", "Compulsory misses", "Capacity misses", "Conflict misses", "Writes out"} {
		totals.Rows = append(totals.Rows, sim.Row{Seq: sim.Nobody, Cells: []string{name}})
	}
	var tables []sim.Table
	for c := range h.existing {
		totals.Columns = append(totals.Columns, strings.TrimSuffix(strings.Replace(c.name, "instruction", "instr.", 1), " cache"))
		for i, cell := range c.totals() {
			totals.Rows[i].Cells = append(totals.Rows[i].Cells, cell)
		}
		tables = append(tables, c.table(cycle))
	}
	if tables == nil {
		return nil
	}
	return append(tables, totals)
}

func (c *level) totals() []string {
	cells := []string{"", "", "", "", ""}
	if all := c.accesses[hit] + c.misses(); all > 0 {
		cells[0] = fmt.Sprintf("%.1f%%", 100*float64(c.accesses[hit])/float64(all))
	}
	for kind := compulsory; kind < outcomes; kind++ {
		cells[kind] = strconv.FormatInt(c.accesses[kind], 10)
	}
	if c.spec.Write != "" {
		cells[4] = strconv.FormatInt(c.writes, 10)
	}
	return cells
}

// mostRows keeps the table of a large cache cheap. It then shows the lines around the last access.
const mostRows = 256

func (c *level) title() string { return words.Capital(c.name) }

func (c *level) table(cycle sim.Cycle) sim.Table {
	table := sim.Table{
		Title: c.title(), Detail: fmt.Sprintf("hits %d, misses %d", c.accesses[hit], c.misses()),
		Columns: []string{"Set", "Way", "Tag", "Addresses", "Last use"},
		Used:    c.used, Capacity: int(c.sets) * c.spec.Ways,
	}
	first, ways, size := uint64(0), uint64(c.spec.Ways), uint64(c.spec.Line)
	if c.used > mostRows {
		first = c.last - min(c.last, mostRows/2)
	}
	for i, l := range c.lines.from(first) {
		if l.age == 0 {
			continue
		}
		use := fmt.Sprintf("%v in cycle %d", l.outcome, l.usedAt)
		if l.outcome != hit {
			use = fmt.Sprintf("%v miss in %d", l.outcome, l.usedAt)
		}
		block := l.block &^ code
		tag := fmt.Sprintf("%#x", block/c.sets)
		if l.dirty {
			tag += " dirty"
		} else if l.block != block && c.spec.Write != "" {
			tag += " code"
		}
		table.Rows = append(table.Rows, sim.Row{Seq: sim.Nobody, Changed: l.usedAt == cycle, Cells: []string{
			strconv.FormatUint(i/ways, 10), strconv.FormatUint(i%ways, 10), tag, fmt.Sprintf("%#x-%#x", block*size, block*size+size-1), use,
		}})
		if len(table.Rows) == mostRows {
			break
		}
	}
	return table
}
