package scoreboard

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// Tables implements sim.Engine.
func (e *Engine) Tables() []sim.Table {
	return e.WithSharedTables(
		e.diagram(),
		e.InstructionStatus("Issue", "Read", "Complete", "Write"),
		e.SeatTable("Functional unit status", e.all, []string{"Op", "Fi", "Fj", "Fk", "Qj", "Qk", "Rj", "Rk", "Time"}, e.unitStatus),
		e.RegisterStatus("Unit", e.tag),
	)
}

func (e *Engine) tag(f *classroom.Flight) string { return e.bySlot[f.Slot].Label(f.Seat) }

// unitStatus is the books' fields. F is a register, Q the unit that is to write it, and R
// whether it is ready and not yet read.
func (e *Engine) unitStatus(f *classroom.Flight) []string {
	fi, _ := e.Result(f)
	fj, fk := e.SourceColumns(f, func(s classroom.Source) string { return s.Name })
	qj, qk := e.TagColumns(f, e.tag)
	rj, rk := e.SourceColumns(f, func(s classroom.Source) string {
		if s.Producer == nil && f.Stage == stageIssue {
			return "yes"
		}
		return "no"
	})
	return []string{f.Mnemonic(), fi, fj, fk, qj, qk, rj, rk, e.Remaining(f)}
}
