package present

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// Cell is what a timeline shows for one instruction in one cycle.
type Cell struct {
	Text  string    // empty outside the instruction's life
	Cause sim.Cause // of the wait that it shows, if any
	Stage int       // that the instruction is in; -1 if none
}

// Idle is the text of a cell in which an instruction has nothing left to do.
const Idle = "·"

// CellAt draws a cycle of a record: a stage's mark as it enters it, else the letter of its
// wait, else the stage's filler.
func CellAt(info *sim.Info, r *sim.Record, cycle sim.Cycle) Cell {
	stage := r.StageAt(cycle)
	if stage >= 0 && r.Stages[stage].At == cycle {
		return Cell{Text: info.Stages[stage].Cell, Stage: stage}
	}
	// Waiting to retire is so common that it would drown the waits that matter.
	if w := r.WaitAt(cycle); w != nil && (w.Cause != sim.Order || info.NamedCells || stage <= info.Issue) {
		return Cell{string(w.Cause.Letter()), w.Cause, stage}
	}
	if stage < 0 {
		return Cell{Stage: stage}
	}
	return Cell{Text: info.Stages[stage].Then, Stage: stage}
}

// Meaning is a cause in a legend's few words.
func Meaning(cause sim.Cause) string {
	return [sim.Causes]string{
		sim.Register: "register", sim.Memory: "memory", sim.Unit: "unit busy", sim.Buffer: "buffer full",
		sim.Width: "width", sim.Order: "behind another", sim.FrontEnd: "front end", sim.Branch: "branch",
		sim.Cache: "cache miss", sim.Padding: "wait states", sim.Unknown: "stalled",
	}[cause]
}

func (c Cell) Explain(info *sim.Info) string {
	if c.Cause != sim.NoCause {
		return Meaning(c.Cause)
	}
	stage := &info.Stages[c.Stage]
	if c.Text == stage.Then {
		return cmp.Or(stage.Later, stage.Meaning)
	}
	return stage.Meaning
}

// Legend holds one cell of each kind that has been drawn, in the order in which to explain them.
type Legend struct{ Stages, Waits []Cell }

// Add notes a cell, if it is of a new kind.
func (l *Legend) Add(cell Cell) {
	kind := &l.Stages
	if cell.Cause != sim.NoCause {
		kind = &l.Waits
	}
	if cell.Text != "" && !slices.ContainsFunc(*kind, func(c Cell) bool { return c.Text == cell.Text }) {
		*kind = append(*kind, cell)
		slices.SortStableFunc(*kind, func(a, b Cell) int { return cmp.Or(cmp.Compare(a.Cause, b.Cause), a.Stage-b.Stage) })
	}
}
