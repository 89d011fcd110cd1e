// Package fivestage is the classic pipeline: IF, ID, EX, MEM and WB.
//
// EX is an integer unit with an adder, a multiplier and a divider beside it, so
// instructions enter EX in order and may leave it out of order. An instruction that lacks
// an operand or a unit stays in ID, and those behind it stay where they are:
//
//	cycle             1  2  3  4  5  6  7  8  9  10 11 12 13
//	l.d   f4, 0(r2)   IF ID EX ME WB
//	mul.d f0, f4, f6     IF ID .. EX EX EX EX EX EX EX ME WB
//	daddi r2, r2, 8         IF .. ID EX ME WB
//
// Each cycle moves the stages from last to first, so that a stage is vacated before it is
// filled, and a result is forwarded in the cycle after it is made.
package fivestage

import (
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// The stages.
const (
	stageIF = iota
	stageID
	stageEX
	stageMEM
	stageWB
)

// Engine is a five-stage pipeline. It implements sim.Engine and sim.Periodic.
type Engine struct {
	classroom.Core
	*datapath

	in         [stageWB]latch // what each stage holds, oldest first; WB never keeps anything
	vacated    sim.Seq        // the last to leave IF
	staleReads int64
	stalls     stalls
	ahead      *Engine // scratch space for readStale
}

// New returns an empty machine whose Spec is a *spec.FiveStage.
func New(m *spec.Machine, stream sim.Stream) (sim.Engine, error) {
	if m.Spec.(*spec.FiveStage).SingleCycle {
		return newSingleCycle(m, stream), nil
	}
	model, path := newDatapath(m, stream)
	return &Engine{Core: classroom.NewCore(model, stream), datapath: path}, nil
}

// Advance implements sim.Engine.
func (e *Engine) Advance(until sim.Cycle, sink sim.Sink) error { return e.Run(e, until, sink) }

// Move implements classroom.Pipeline.
func (e *Engine) Move() {
	e.writeBack()
	e.accessMemory()
	e.execute()
	e.decode()
	if e.unitFirst {
		e.countStalls()
	}
}

// latch is the instructions in a stage.
type latch []*classroom.Flight

func (l *latch) add(f *classroom.Flight) { *l = append(*l, f) }

func (l *latch) remove(i int) {
	for in := *l; i+1 < len(in); i++ {
		in[i] = in[i+1]
	}
	*l = (*l)[:len(*l)-1]
}

// leave follows an instruction's move out of a stage.
func (e *Engine) leave(f *classroom.Flight, stage int) {
	// A trap waits for the end of MEM, the last stage that can raise one, so traps are taken in order.
	if f.Traps() && stage == stageMEM || !f.Traps() && stage == e.resolves && f.Form.Control {
		e.resolve(f, uint8(stage))
	}
}

// resolve acts on a branch or trap that has just left the stage in which it is decided.
func (e *Engine) resolve(f *classroom.Flight, decided uint8) {
	if f.Stages[f.Stage].Cause != sim.NoCause {
		decided++ // it was held there, so its leaving set the time, not its arrival
	}
	if !e.Resolve(f, decided, e.Now()) {
		return
	}
	e.countFlush(f)
	// What is squashed is younger than all else, so it is at the end of each stage.
	for stage := range e.in {
		for in := &e.in[stage]; len(*in) > 0 && (*in)[len(*in)-1].Squashed; {
			*in = (*in)[:len(*in)-1]
		}
	}
}

// Counters implements sim.Engine.
func (e *Engine) Counters() sim.Counters {
	counters := e.Core.Counters()
	counters.Events = append(e.stalls.named(e.spec.Stalls), counters.Events...)
	if !e.spec.HazardDetection {
		counters.Events = append(counters.Events, sim.Count{Name: "stale reads", Value: e.staleReads})
	}
	return counters
}

// Clone implements sim.Engine.
func (e *Engine) Clone() sim.Engine {
	clone := &Engine{Core: e.Copy()}
	clone.copyStages(e)
	return clone
}

// copyStages copies all but the core, which must have been already, reusing e's storage.
func (e *Engine) copyStages(from *Engine) {
	e.datapath, e.vacated, e.staleReads, e.stalls = from.datapath, from.vacated, from.staleReads, from.stalls
	for stage := range e.in {
		e.in[stage] = e.in[stage][:0]
		for _, f := range from.in[stage] {
			e.in[stage].add(e.At(f.Seq))
		}
	}
}
