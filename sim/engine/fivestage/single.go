package fivestage

import (
	"slices"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/wiring"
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

// Tables implements sim.Engine.
func (e *singleCycle) Tables() []sim.Table {
	var current *classroom.Flight
	for f := range e.Shown() {
		if f.Begin() != sim.Never && f.Begin() <= e.Shows() {
			current = f
		}
	}
	row := sim.Row{Seq: sim.Nobody, Cells: []string{oneCycle, "(idle)"}}
	if current != nil {
		row = sim.Row{Seq: current.Seq, Changed: e.Moved(current), Cells: append([]string{oneCycle, current.Inst.Text}, e.activity(current)...)}
	}
	box := sim.Table{Title: "Instruction", Role: sim.Latches, Columns: []string{"Step", "Contents"}, Rows: []sim.Row{row}}
	return e.WithSharedTables(box, e.schematic(current))
}

const oneCycle = "One cycle"

// activity says what an instruction does, in order.
func (e *singleCycle) activity(f *classroom.Flight) (lines []string) {
	if w := f.WaitAt(e.Shows()); w != nil {
		return []string{e.CacheWait(w)}
	}
	if !f.Op.Valued {
		return nil
	}
	for i := range f.Form.Reads {
		lines = append(lines, e.Name(&f.Form.Reads[i])+" = "+e.Input(f, f.Form.Reads[i].Access))
	}
	if f.Form.Control {
		lines = append(lines, outcome(f))
	}
	if f.Form.Accesses() {
		lines = append(lines, effect(e.Model, f, stageMEM)...)
	}
	return slices.Compact(append(lines, effect(e.Model, f, stageWB)...))
}

// schematic has the one instruction in every part that it has reached.
func (e *singleCycle) schematic(f *classroom.Flight) sim.Table {
	s := newSketch(&e.Core, stageEX)
	step := s.step(oneCycle, f)
	decoded, done := f, f
	if f != nil && f.Stage < 0 {
		step.State, step.Alarm, done = "cache miss", true, nil
		if !e.fetched {
			decoded = nil
		}
	}
	operands := s.operandsOf(decoded)
	s.Steps = append(s.Steps, step)
	trapping := when(done != nil && done.Traps(), done)
	redirects := done != nil && trapping == nil && done.Form.Control && done.Op.Taken
	s.fetch(f, done != nil && trapping == nil && !redirects && !s.diverted(done))
	s.keepPC(when(s.jumpOf(decoded).fromPC, decoded))
	s.decode(decoded, operands)
	s.supply(decoded, operands)
	s.compute(decoded, operands, "ALU")
	s.result(decoded)
	s.branch(decoded, decoded, trapping, redirects)
	s.access(decoded, done != nil, false)
	s.writeBack(done)
	if s.book.Destination != nil {
		s.chooseDestination(decoded, wiring.Fields, wiring.ChosenToRegisters)
	} else {
		user, name := s.destination(decoded)
		s.wire(wiring.FieldToRegisters, user, name)
	}
	return s.Table(datapathTitle)
}
