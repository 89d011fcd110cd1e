package report

import (
	"encoding/json"
	"fmt"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/figure/svg"
)

// The page shows the machine until that has taken so many bytes, and so many rows of each table.
const (
	MaxPageMachineBytes = 4 << 20
	pageTableRows       = 32
)

// pageMachine is the machine in each of the page's cycles, from its first. Little changes from one to
// the next, so each shape, heading and row is kept once, and frames give its index among Pieces.
type pageMachine struct {
	Width  int               `json:"width"` // of the picture; 0 if there is none
	Height int               `json:"height"`
	Pieces []json.RawMessage `json:"pieces"`
	Frames []json.RawMessage `json:"frames"`

	known map[string]int
	bytes int
}

type pageFrame struct {
	Shapes []int       `json:"shapes"` // SVG
	Named  []int       `json:"named"`  // more of it, which is selected with an instruction:
	Seqs   []sim.Seq   `json:"seqs"`   // these
	Tables []pageTable `json:"tables"`
}

type pageTable struct {
	Heading int   `json:"heading"`
	Columns int   `json:"columns"`
	Rows    []int `json:"rows"`
	More    int   `json:"more,omitempty"` // rows that are left out
}

type pageTableRow struct {
	Seq     sim.Seq  `json:"seq"`
	Cells   []string `json:"cells"`
	Changed bool     `json:"changed,omitempty"`
}

func (m *pageMachine) encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // which has only strings and numbers
	return data
}

func (m *pageMachine) piece(value any) int {
	data := m.encode(value)
	index, known := m.known[string(data)]
	if !known {
		index, m.Pieces, m.bytes = len(m.Pieces), append(m.Pieces, data), m.bytes+len(data)+1
		m.known[string(data)] = index
	}
	return index
}

// pageMachine returns nil for a source that has no tables, and a note if it stops short.
func (s *Subject) pageMachine(cycles Range) (m *pageMachine, note string) {
	m = &pageMachine{known: map[string]int{}}
	camera := newCamera(s.Source)
	for cycle := cycles.First; cycle <= cycles.Last; cycle++ {
		tables, pieces := s.Source.Tables(cycle), len(m.Pieces)
		if len(tables) == 0 {
			break
		}
		frame := m.encode(m.frame(camera, tables, cycle))
		if m.bytes += len(frame) + 1; m.bytes > MaxPageMachineBytes {
			m.Pieces = m.Pieces[:pieces]
			note = fmt.Sprintf("The machine is shown to cycle %d, to keep the page small; --cycles FIRST-LAST shows another part.", cycle-1)
			break
		}
		m.Frames = append(m.Frames, frame)
	}
	if len(m.Frames) == 0 {
		return nil, ""
	}
	return m, note
}

func (m *pageMachine) frame(camera *camera, tables []sim.Table, cycle sim.Cycle) pageFrame {
	frame := pageFrame{Shapes: []int{}, Named: []int{}, Seqs: []sim.Seq{}, Tables: []pageTable{}}
	if f := camera.figure(tables, cycle, ""); f != nil {
		m.Width, m.Height = svg.Size(f).X, svg.Size(f).Y
		for _, shape := range svg.Shapes(f) {
			if index := m.piece(shape.Markup); shape.Seq == sim.Nobody {
				frame.Shapes = append(frame.Shapes, index)
			} else {
				frame.Named, frame.Seqs = append(frame.Named, index), append(frame.Seqs, shape.Seq)
			}
		}
	}
	for _, role := range []sim.Role{sim.Latches, sim.Structure, sim.Events, sim.State} {
		for i := range tables {
			t := &tables[i]
			if t.Role != role || role == sim.Latches && m.Width > 0 { // which the picture says better
				continue
			}
			rows := t.Rows[:min(len(t.Rows), pageTableRows)]
			table := pageTable{Heading: m.piece(t.Heading()), Columns: m.piece(t.Columns), Rows: []int{}, More: len(t.Rows) - len(rows)}
			for _, row := range rows {
				table.Rows = append(table.Rows, m.piece(pageTableRow{row.Seq, row.Cells, row.Changed}))
			}
			frame.Tables = append(frame.Tables, table)
		}
	}
	return frame
}
