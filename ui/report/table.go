package report

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/ui/present"
)

// table is rows of text that any format can lay out.
type table struct {
	columns []column
	rows    [][]string
	sources map[int]string // by row: the line of source that starts there
}

type column struct {
	name  string
	right bool
}

// newTable names the columns; a name that starts with > is aligned to the right.
func newTable(names ...string) *table {
	t := &table{}
	for _, name := range names {
		name, right := strings.CutPrefix(name, ">")
		t.columns = append(t.columns, column{name, right})
	}
	return t
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// withoutEmptyColumns drops the columns that have a name and nothing under it.
func (t *table) withoutEmptyColumns() *table {
	kept := &table{rows: make([][]string, len(t.rows)), sources: t.sources}
	for c, col := range t.columns {
		if !slices.ContainsFunc(t.rows, func(row []string) bool { return row[c] != "" }) {
			continue
		}
		kept.columns = append(kept.columns, col)
		for r, row := range t.rows {
			kept.rows[r] = append(kept.rows[r], row[c])
		}
	}
	return kept
}

// withSourceColumn sets each line of source beside its row.
func (t *table) withSourceColumn() *table {
	if len(t.sources) == 0 {
		return t
	}
	beside := &table{columns: append([]column{{name: "source"}}, t.columns...)}
	for r, row := range t.rows {
		beside.add(append([]string{t.sources[r]}, row...)...)
	}
	return beside
}

func (t *table) header() (names []string) {
	for _, col := range t.columns {
		names = append(names, col.name)
	}
	return names
}

// lines aligns the table with spaces. A header with no names is left out, and a line of source stands
// above its row.
func (t *table) lines() []string {
	rows := t.rows
	if header := t.header(); strings.Join(header, "") != "" {
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, len(t.columns))
	for _, row := range rows {
		for c, cell := range row {
			widths[c] = max(widths[c], present.Width(cell))
		}
	}
	lines := make([]string, 0, len(rows))
	for r, row := range rows {
		if source := t.sources[r-(len(rows)-len(t.rows))]; source != "" {
			lines = append(lines, source)
		}
		cells := make([]string, len(row))
		for c, cell := range row {
			if cells[c] = present.Pad(cell, widths[c]); t.columns[c].right {
				cells[c] = cells[c][len(cell):] + cell
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return lines
}

// chart adds a row for each bar.
func (t *table) chart(bars []present.Bar) *table {
	for _, b := range bars {
		t.add(slices.Concat([]string{present.Shorten(b.Label, longestLabel)}, b.Figures, []string{bar(b.Share)})...)
	}
	return t
}

// bar draws a share from 0 to 1.
func bar(share float64) string {
	const width = 24
	eighths := int(min(1, share)*width*8 + 0.5)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
