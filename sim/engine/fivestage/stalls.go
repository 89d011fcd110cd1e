package fivestage

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// stalls are what WinMIPS64's and EduMIPS64's Statistics windows count. Each instruction that
// is held counts, so unlike those of the CPI stack they can add up to more than the cycles lost.
type stalls struct {
	raw, waw, war       int64
	divider             int64 // in ID, for the divider
	integer, multiCycle int64 // at the end of such a unit, for MEM
	taken, mispredicted int64
}

// named lists the counts that a simulator shows, under its names.
func (s *stalls) named(simulator string) (counts []sim.Count) {
	add := func(name string, value int64) { counts = append(counts, sim.Count{Name: name, Value: value}) }
	if simulator == "textbook" {
		return nil
	}
	add("RAW stalls", s.raw)
	add("WAW stalls", s.waw)
	if simulator == "edumips64" {
		add("structural stalls (divider)", s.divider)
		add("structural stalls (memory)", s.integer)
		return counts
	}
	add("WAR stalls", s.war)
	add("structural stalls", s.integer+s.multiCycle)
	add("branch taken stalls", s.taken)
	add("branch misprediction stalls", s.mispredicted)
	return counts
}

// countStalls counts the waits of this cycle.
func (e *Engine) countStalls() {
	for _, in := range e.in[stageID:stageMEM] {
		for _, f := range in {
			if n := len(f.Waits); n > 0 && f.Waits[n-1].To > e.Now() {
				e.countStall(f, &f.Waits[n-1])
			}
		}
	}
}

func (e *Engine) countStall(f *classroom.Flight, w *sim.Wait) {
	switch s, u := &e.stalls, e.routes[f.Slot].unit; {
	case w.Hazard == sim.RAW, w.Hazard == sim.WAW && e.waitsInUnit && f.Stage == stageID && writesRT(f.Form):
		s.raw++
	case w.Hazard == sim.WAW:
		s.waw++
	case w.Hazard == sim.WAR:
		s.war++
	case w.Hazard == sim.Control:
		e.countFlush(f)
	case w.On == e.divider.thing:
		s.divider++
	case w.On == e.memStage && u == &e.integer:
		s.integer++
	case w.On == e.memStage:
		s.multiCycle++
	}
}

// writesRT picks out the loads and the arithmetic on a constant. MIPS has their destination
// where others have a source, and WinMIPS64 calls any hazard on that field RAW.
func writesRT(form *classroom.Form) bool {
	return form.Load || form.Kind == isa.IntALU && len(form.Inst.Reads) < 2 && form.Writes[0].Class == isa.GeneralRegs
}

// countFlush counts a cycle that is lost to a branch which fetch did not follow.
func (e *Engine) countFlush(f *classroom.Flight) {
	switch {
	case !f.Form.Control || e.DelaySlot:
	case f.Op.Taken:
		e.stalls.taken++
	default:
		e.stalls.mispredicted++
	}
}
