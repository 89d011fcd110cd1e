// Package wavefront simulates the waves on one SIMD of an AMD GPU.
//
// A wave issues its instructions in order, at most one a cycle. It stalls for ALU results and
// for units, but never for a load: it goes on until it meets a wait, which holds it until a
// counter of unfinished operations has fallen far enough. Nor does it stall for hazards,
// which the code pays for with s_nop.
//
//	global_load_dword v1, ...    Ieeeeeeee✓
//	v_add_u32 v0, 4, v0           I✓
//	s_waitcnt vmcnt(0)             mmmmmmmI✓      held by the load
//	v_mul_f32 v1, v1, v1                   I✓
//
// With several waves, each takes the next iteration when it has finished one, and they share
// the units. So the work stays the same, and what one wave waits for the others can hide.
package wavefront

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
)

// The stages.
const (
	issue = iota
	done
)

// Engine is a sim.Engine and a sim.Periodic.
type Engine struct {
	*model
	stream sim.Stream
	now    sim.Cycle
	waves  []wave
	first  int // the wave that chooses first; they take turns
	units  [unitKinds]holder

	records compact.Ring[sim.Record]     // by Seq: those that have not been handed over
	counted [amdgpu.MemoryCounters]int64 // cycles that operations spend on each counter
}

// holder is the instruction that last took a unit.
type holder struct {
	past
	free sim.Cycle
	wave int // from 1
}

// past is an instruction that has issued.
type past struct {
	seq    sim.Seq
	issued sim.Cycle
	slot   int32
}

// New returns an engine at the first cycle of a repeated region.
func New(m *spec.Machine, stream sim.Stream) (*Engine, error) {
	if stream.Path() == nil {
		return nil, errors.New("GPU code cannot be executed, only repeated")
	}
	model, err := newModel(m, stream.Path())
	if err != nil {
		return nil, err
	}
	e := &Engine{model: model, stream: stream, waves: make([]wave, model.gpu.Waves)}
	for i := range e.waves {
		e.waves[i] = newWave(model.cells)
	}
	return e, nil
}

func (e *Engine) Info() *sim.Info { return &e.info }
func (e *Engine) Now() sim.Cycle  { return e.now }

func (e *Engine) record(seq sim.Seq) *sim.Record { return e.records.At(int64(seq)) }

// newRecord starts the next record, reusing the storage of an old one.
func (e *Engine) newRecord() *sim.Record {
	r := e.records.Push()
	unreached := sim.Entry{At: sim.Never, By: sim.Nobody}
	*r = sim.Record{
		Seq: sim.Seq(e.records.Next - 1), End: sim.Never, Stages: append(r.Stages[:0], unreached, unreached),
		Waits: r.Waits[:0], Producers: r.Producers[:0], Uses: r.Uses[:0],
	}
	return r
}

// Advance implements sim.Engine.
func (e *Engine) Advance(until sim.Cycle, sink sim.Sink) error {
	for e.now < until && !e.finished() {
		e.step(until)
		for ; e.oldestEnd() <= e.now; e.records.First++ {
			sink(e.records.At(e.records.First))
		}
	}
	if e.finished() {
		return sim.ErrFinished
	}
	return nil
}

// oldestEnd returns the cycle in which the oldest record can be handed over, if that is known.
func (e *Engine) oldestEnd() sim.Cycle {
	if e.records.Len() == 0 || e.records.At(e.records.First).End == sim.Never {
		return compact.NoEvent
	}
	return e.records.At(e.records.First).End
}

func (e *Engine) finished() bool {
	return e.records.Len() == 0 && !slices.ContainsFunc(e.waves, func(w wave) bool { return !w.ended })
}

// step simulates a cycle, and those after it in which nothing can change.
func (e *Engine) step(until sim.Cycle) {
	first := e.first
	for i := range e.waves {
		index := (first + i) % len(e.waves)
		w := &e.waves[index]
		if w.ended {
			continue
		}
		if w.head == sim.Nobody && w.resumes <= e.now {
			e.fetch(w, index)
		}
		if w.head != sim.Nobody {
			if w.held = e.obstacle(w); w.held.until <= e.now {
				e.issue(w)
				e.first, until = (index+1)%len(e.waves), e.now+1
			} else {
				w.enabler = w.held.entry()
				until = min(until, w.held.until)
			}
		} else if !w.ended {
			until = min(until, w.resumes)
		}
	}
	until = min(until, e.oldestEnd())
	if e.finished() {
		return
	}
	for i := range e.waves {
		if w := &e.waves[i]; w.head != sim.Nobody {
			e.record(w.head).AddWait(sim.Wait{From: e.now, To: until, By: w.held.by, On: w.held.on, Cause: w.held.cause, Stage: issue})
		}
	}
	e.now = until
}

// InFlight implements sim.Engine. What is already decided but has yet to happen is left out.
func (e *Engine) InFlight(sink sim.Sink) {
	var r sim.Record
	for seq := e.records.First; seq < e.records.Next; seq++ {
		if r.CopyFrom(e.records.At(seq)); r.End > e.now {
			r.End, r.Stages[done] = sim.Never, sim.Entry{At: sim.Never, By: sim.Nobody}
			for i := range r.Waits {
				r.Waits[i].To = min(r.Waits[i].To, e.now)
			}
		}
		sink(&r)
	}
}

// Counters implements sim.Engine.
func (e *Engine) Counters() sim.Counters {
	occupancy := make([]int64, len(e.info.Things))
	for c, cycles := range e.counted {
		for i := range e.waves {
			for _, op := range e.waves[i].counters[c] {
				cycles -= int64(max(0, op.done-e.now))
			}
		}
		occupancy[e.counters[c].room] += cycles
	}
	return sim.Counters{Occupancy: occupancy}
}

// Clone implements sim.Engine.
func (e *Engine) Clone() sim.Engine {
	clone := *e
	clone.stream, clone.waves, clone.records = e.stream.Clone(), slices.Clone(e.waves), compact.CloneRecords(&e.records)
	for i := range clone.waves {
		clone.waves[i].detach()
	}
	return &clone
}

// Footprint implements sim.Engine.
func (e *Engine) Footprint() int {
	const perRecord = 160 // its stages, waits and producers
	perWave := int(unsafe.Sizeof(wave{})) + e.cells*int(unsafe.Sizeof(past{}))
	return len(e.waves)*perWave + e.records.Footprint() + e.records.Len()*perRecord + e.stream.Footprint()
}

// Fingerprint implements sim.Periodic.
func (e *Engine) Fingerprint() (uint64, sim.Seq) {
	var h compact.Hash
	ahead := func(cycle sim.Cycle) int64 { return int64(max(0, cycle-e.now)) }
	for _, unit := range e.units {
		h.Add(ahead(unit.free), 0, 0)
	}
	for seq := e.records.First; seq < e.records.Next; seq++ {
		h.Add(int64(e.records.At(seq).Slot), ahead(e.records.At(seq).End), 0)
	}
	for i := range e.waves {
		w := &e.waves[(e.first+i)%len(e.waves)]
		h.Add(int64(w.slot), ahead(w.resumes), compact.Bit(w.head == sim.Nobody))
		h.Add(ahead(w.landing), compact.Bit(w.looped), ahead(e.readyAt(w.slowestVALU)))
		for _, writer := range w.writers {
			h.Add(ahead(e.readyAt(writer)), 0, 0)
		}
		for c, ops := range w.counters {
			for _, op := range ops {
				if op.done > e.now {
					h.Add(int64(c), int64(op.slot), ahead(op.done))
				}
			}
		}
	}
	return uint64(h), sim.Seq(e.records.Next)
}
