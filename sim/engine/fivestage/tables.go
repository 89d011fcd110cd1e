package fivestage

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// Tables implements sim.Engine.
func (e *Engine) Tables() []sim.Table {
	tables := []sim.Table{e.latches(), e.bypasses()}
	if e.Width == 1 { // the book's datapath has room for one instruction in each stage
		tables = append(tables, e.schematic())
	}
	return e.WithSharedTables(tables...)
}

// latches is a box for each stage: its instructions, and what each is doing.
func (e *Engine) latches() sim.Table {
	table := sim.Table{Title: "Pipeline", Role: sim.Latches, Columns: []string{"Stage", "Contents"}}
	for stage, named := range e.Stages {
		row := sim.Row{Seq: sim.Nobody, Cells: []string{named.Name}}
		for f := range e.Shown() {
			if f.StageAt(e.Shows()) != stage {
				continue
			}
			if row.Seq == sim.Nobody {
				row.Seq = f.Seq
			}
			row.Changed = row.Changed || f.Stages[stage].At == e.Shows()
			row.Cells = append(append(row.Cells, f.Inst.Text), e.activity(f, stage)...)
		}
		if row.Seq == sim.Nobody && e.outsideRun(stage) {
			row.Cells = append(row.Cells, "(empty)")
		} else if row.Seq == sim.Nobody {
			row.Cells = append(row.Cells, "(bubble)")
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// outsideRun reports whether the run's first instruction cannot have reached a stage yet, or its last has passed it.
func (e *Engine) outsideRun(stage int) bool {
	for f := range e.Shown() {
		if f.Evaluated && f.Op.Next < 0 && !f.Wrong && f.Stage > stage {
			return true
		}
	}
	return e.Shows()-e.Info().FirstCycle < sim.Cycle(stage)
}

// activity says what an instruction is doing in a stage.
func (e *Engine) activity(f *classroom.Flight, stage int) []string {
	if w := f.WaitAt(e.Shows()); w != nil {
		return []string{e.stall(w)}
	}
	switch step := max(1, e.Shows()+1+f.Form.Latency-f.Done); {
	case stage == stageEX && step < f.Form.Latency:
		return []string{fmt.Sprintf("%s%d of %d", e.routes[f.Slot].unit.letter, step, f.Form.Latency)}
	case !f.Op.Valued || stage == stageIF:
	case stage == e.resolves && f.Form.Control && e.operandsReady(f):
		return []string{outcome(f)}
	case stage == stageID:
		return e.registerReads(f)
	default:
		return effect(e.Model, f, stage)
	}
	return nil
}

func outcome(branch *classroom.Flight) string {
	if branch.Op.Taken {
		return "taken"
	}
	return "not taken"
}

// effect says what an instruction that has values makes in EX, MEM or WB.
func effect(m *classroom.Model, f *classroom.Flight, stage int) []string {
	switch name, value := m.Result(f); {
	case stage == stageEX && f.Form.Accesses():
		return []string{"address " + f.Address()}
	case stage == stageMEM && f.Form.Load:
		return []string{value + " ← [" + f.Address() + "]"}
	case stage == stageMEM && f.Form.Store:
		return []string{"[" + f.Address() + "] ← " + m.Stored(f)}
	case stage == stageWB && value != "":
		return []string{name + " ← " + value}
	case value != "":
		return []string{"result " + value}
	}
	return nil
}

func (e *Engine) stall(w *sim.Wait) string {
	switch thing := e.Info().Things[w.On].Name; w.Cause {
	case sim.Order:
		return "stalled"
	case sim.Cache:
		return e.CacheWait(w)
	case sim.Register:
		return fmt.Sprintf("%v on %s", w.Hazard, thing)
	default:
		return thing + " busy"
	}
}

// awaited returns the producer of an operand if the registers do not hold its result yet.
func (e *Engine) awaited(f *classroom.Flight, operand int) *classroom.Flight {
	producer := e.Find(f.Sources[operand])
	if producer == nil || producer.Passed(stageWB, e.Now()+1-e.readLag) {
		return nil
	}
	return producer
}

func (e *Engine) operandsReady(f *classroom.Flight) bool {
	for i := range f.Sources {
		if producer := e.awaited(f, i); producer != nil && producer.Ready > e.Shows() && e.spec.HazardDetection {
			return false
		}
	}
	return true
}

// registerReads lists what ID finds in the registers.
func (e *Engine) registerReads(f *classroom.Flight) (lines []string) {
	for i := range f.Form.Reads {
		read := &f.Form.Reads[i]
		line := e.Name(read) + " = " + e.Input(f, read.Access)
		if e.awaited(f, i) != nil && (e.spec.HazardDetection || f.Note == "") {
			line = e.Name(read) + " pending"
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// bypasses is an arrow for each value forwarded in the cycle shown.
func (e *Engine) bypasses() sim.Table {
	table := sim.Table{Title: "Forwarding", Role: sim.Bypasses, Columns: []string{"From", "To", "Value"}}
	if !e.spec.Forwarding {
		return table
	}
	for f := range e.Shown() {
		for i := range f.Form.Reads {
			from, to, forwarded := e.bypass(f, i)
			if !forwarded {
				continue
			}
			read := &f.Form.Reads[i]
			label := e.Name(read)
			if f.Op.Valued {
				label += " = " + e.Input(f, read.Access)
			}
			cells := []string{e.Stages[from].Name, e.Stages[to].Name, label}
			if !slices.ContainsFunc(table.Rows, func(r sim.Row) bool { return slices.Equal(r.Cells, cells) }) {
				table.Rows = append(table.Rows, sim.Row{Seq: f.Seq, Cells: cells, Changed: true})
			}
		}
	}
	return table
}

// bypass returns the stages between which an operand is forwarded in the cycle shown. It is
// taken at the first chance: in ID by a branch that is decided there, on entering EX, or
// failing that by a store on entering MEM.
func (e *Engine) bypass(f *classroom.Flight, operand int) (from, to int, forwarded bool) {
	cycle, read, producer := e.Shows(), &f.Form.Reads[operand], e.Find(f.Sources[operand])
	if producer == nil || producer.Ready > cycle {
		return 0, 0, false
	}
	from, to = producer.StageAt(cycle), f.StageAt(cycle)
	switch {
	case from < stageEX || to < stageID:
	case read.Lead > 0:
		forwarded = to == stageID && from != stageWB
	case to == stageEX:
		forwarded = f.Stages[stageEX].At == cycle || producer.Ready == cycle
	case to == stageMEM:
		forwarded = f.Stages[stageMEM].At == cycle && producer.Ready == cycle
	}
	return from, to, forwarded
}
