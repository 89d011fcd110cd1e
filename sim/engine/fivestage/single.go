package fivestage

import (
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// singleCycle is the same datapath with no latches between its steps. An instruction waits for
// its misses, if there are caches, and then does everything in one cycle.
type singleCycle struct {
	classroom.Core
	fetched bool // the next in line has come from the instruction cache
}

func newSingleCycle(m *spec.Machine, stream sim.Stream) *singleCycle {
	settings := m.Spec.(*spec.FiveStage)
	model := classroom.NewModel(m, stream, classroom.Design{
		Stages: []sim.Stage{{Name: "execution", Cell: "run", Then: "run", Meaning: "all five steps", Doing: "is going through all five steps"}},
		Width:  1, MaxWidth: 1, DelaySlot: settings.Branch.DelaySlot, Settings: &settings.Classroom,
		Prediction: &spec.Prediction{Predictor: "none"}, // each branch is decided before the next fetch
	})
	for slot := range model.Forms {
		form := &model.Forms[slot]
		form.Latency, form.Reach = 1, 1
	}
	return &singleCycle{Core: classroom.NewCore(model, stream)}
}

// Advance implements sim.Engine.
func (e *singleCycle) Advance(until sim.Cycle, sink sim.Sink) error { return e.Run(e, until, sink) }

// Move implements classroom.Pipeline. Nothing stays in the machine from one cycle to the next.
func (e *singleCycle) Move() {}

// Admit implements classroom.Pipeline.
func (e *singleCycle) Admit() error {
	f := e.Next(sim.Nobody)
	if f == nil {
		return nil
	}
	if err := e.Evaluate(f); err != nil {
		return err
	}
	if f.Done == sim.Never {
		e.StartFetch(f, 0)
	}
	if !e.fetched {
		if e.Working(f, 0, e.ICacheThing) {
			return nil
		}
		e.StartWork(f, 0)
	}
	if e.fetched = e.Working(f, 0, e.DCacheThing); e.fetched {
		return nil
	}
	e.Enter(f, 0)
	e.Resolve(f, 0, e.Now()+1)
	e.Finish(f)
	return nil
}

// Clone implements sim.Engine.
func (e *singleCycle) Clone() sim.Engine { return &singleCycle{e.Copy(), e.fetched} }

// Tables implements sim.Engine. The one instruction is in the box of every step.
func (e *singleCycle) Tables() []sim.Table {
	table := sim.Table{Title: "Datapath", Role: sim.Latches, Columns: []string{"Step", "Contents"}}
	var current *classroom.Flight
	for f := range e.Shown() {
		current = f
	}
	for step, named := range stages() {
		row := sim.Row{Seq: sim.Nobody, Cells: []string{named.Name}}
		if lines := e.activity(current, step); lines != nil {
			row.Seq, row.Changed, row.Cells = current.Seq, e.Moved(current), append(row.Cells, lines...)
		} else {
			row.Cells = append(row.Cells, "(idle)")
		}
		table.Rows = append(table.Rows, row)
	}
	return e.WithSharedTables(table)
}

// activity says what an instruction does in a step, if anything.
func (e *singleCycle) activity(f *classroom.Flight, step int) (lines []string) {
	switch {
	case f == nil || f.Begin() == sim.Never:
	case f.Stage < 0 && step == stageIF && !e.fetched, f.Stage < 0 && step == stageMEM && e.fetched:
		return []string{f.Inst.Text, e.CacheWait(f.WaitAt(e.Shows()))}
	case step == stageIF:
		return []string{f.Inst.Text}
	case f.Stage < 0 || !f.Op.Valued || step == stageMEM && !f.Form.Accesses():
	case step == stageID:
		for i := range f.Form.Reads {
			lines = append(lines, e.Name(&f.Form.Reads[i])+" = "+e.Input(f, f.Form.Reads[i].Access))
		}
	case step == stageEX && f.Form.Control:
		return []string{outcome(f)}
	default:
		return effect(e.Model, f, step)
	}
	return slices.Compact(lines)
}
