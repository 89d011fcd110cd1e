package scoreboard

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// diagram shows the machine in the cycle that the tables do. Each unit is a line through the last
// three boxes, along which its instruction moves:
//
//	issue ─▶ read operands ─▶ execute ─▶ write result
//	registers                                 ▼
func (e *Engine) diagram() sim.Table {
	steps := [...]sim.Part{
		{ID: "read", Title: "Read operands", Column: 1},
		{ID: "units", Title: "Execute", Column: 2},
		{ID: "write", Title: "Write result", Column: 3},
	}
	for _, pool := range e.all {
		full := e.Awaited(pool.Thing)
		for seat := pool.First; seat < pool.First+pool.Count; seat++ {
			for step := range steps {
				lane := sim.Lane{Kind: sim.Seat}
				lane.Tokens = e.Tokens(func(f *classroom.Flight) bool { return e.Holds(f, seat) && e.stepOf(f) == step }, e.remark)
				if step == 0 {
					lane.Name, lane.Alarm = pool.Label(seat), full
				}
				steps[step].AddLane(lane, "unit taken")
			}
		}
	}
	d, registers := &sim.Diagram{Plan: sim.Flow}, e.RegisterPart(e.tag)
	registers.Band = 1
	d.Add(e.IssuePart(), steps[0], steps[1], steps[2], registers)
	d.Connect("issue", "read", e.Entered(stageIssue))
	d.Connect("read", "units", e.Entered(stageRead))
	d.Connect("units", "write", e.Entered(stageWrite))
	d.Connect("write", "registers", e.Entered(stageWrite))
	d.Connect("registers", "read", e.Entered(stageRead))
	return d.Table("Scoreboard")
}

// stepOf is the box, from Read operands on, that holds an instruction that has issued.
func (e *Engine) stepOf(f *classroom.Flight) int {
	if f.Stage == stageWrite || f.Stage == stageExecuted && e.Moved(f) {
		return f.Stage - 1
	}
	return f.Stage
}

// remark names the hazard that holds a result back, or says how an instruction is getting on.
func (e *Engine) remark(f *classroom.Flight) string {
	if w := f.WaitAt(e.Shows()); w != nil && w.Hazard == sim.WAR {
		return w.Hazard.String()
	}
	return e.Progress(f, e.tag)
}
