package wavefront

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/sim"
)

// wave is one wave's place in the code, and what it has in flight.
type wave struct {
	slot          int32 // of its next instruction
	iteration     int64
	looped, ended bool // it has run an iteration before this one; there are none left

	head    sim.Seq   // the instruction that is waiting to issue, or Nobody
	resumes sim.Cycle // when it takes up the next
	landing sim.Cycle // when the target of its last taken branch arrives
	last    past
	held    obstacle  // what holds the head in this cycle
	enabler sim.Entry // the latest event that the head has needed

	writers     []past // by cell
	slowestVALU past
	counters    [amdgpu.MemoryCounters][]operation // each in order of completion
}

// operation is an instruction on a wait counter.
type operation struct {
	past
	done sim.Cycle
}

var nobody = past{seq: sim.Nobody}

func newWave(cells int) wave {
	return wave{
		head: sim.Nobody, last: nobody, slowestVALU: nobody, enabler: sim.Entry{By: sim.Nobody},
		writers: slices.Repeat([]past{nobody}, cells),
	}
}

// detach gives a copy of a wave storage of its own.
func (w *wave) detach() {
	w.writers = slices.Clone(w.writers)
	for c := range w.counters {
		w.counters[c] = slices.Clone(w.counters[c])
	}
}

// obstacle is what keeps an instruction from issuing before a cycle.
type obstacle struct {
	until sim.Cycle
	by    sim.Seq
	on    sim.ThingID
	cause sim.Cause
}

func (o obstacle) entry() sim.Entry {
	return sim.Entry{By: o.by, From: issue, On: o.on, Cause: o.cause}
}

// fetch makes a wave's next instruction its head, taking another iteration if it needs one.
func (e *Engine) fetch(w *wave, index int) {
	if w.slot == 0 && !e.takeIteration(w) {
		w.ended = true
		return
	}
	r, o := e.newRecord(), &e.ops[w.slot]
	r.Slot, r.Inst, r.Iteration, r.Note = w.slot, e.info.Code[w.slot], w.iteration, o.firstNote
	if w.looped {
		r.Note = o.note
	}
	if len(e.waves) > 1 {
		r.Wave = uint8(index + 1)
	}
	w.head = r.Seq
}

func (e *Engine) takeIteration(w *wave) bool {
	var op sim.Op
	for range e.ops {
		if !e.stream.Fetch(&op) || e.stream.Execute(&op) != nil {
			return false
		}
	}
	w.iteration, w.looped = op.Iteration, w.last.seq != sim.Nobody
	return true
}

// obstacle returns the first that applies of a branch, the last operand or load to arrive, a
// full counter and a busy unit.
func (e *Engine) obstacle(w *wave) (worst obstacle) {
	if w.landing > e.now {
		return obstacle{w.landing, w.last.seq, e.branch, sim.Branch}
	}
	o := &e.ops[w.slot]
	consider := func(until sim.Cycle, by past, on sim.ThingID, cause sim.Cause) {
		if until > worst.until && !o.override.Ignores(by.slot >= w.slot) {
			worst = obstacle{until, by.seq, on, cause}
		}
	}
	for _, in := range o.inputs {
		if writer := w.writers[in.cell]; in.interlocked {
			consider(e.readyAt(writer), writer, in.name, sim.Register)
		}
	}
	for _, wait := range o.awaits {
		if wait.Counter == amdgpu.VAVdst {
			consider(e.readyAt(w.slowestVALU), w.slowestVALU, e.valuResults, sim.Register)
		} else if op, ok := w.over(wait.Counter, wait.Most); ok {
			consider(op.done, op.past, e.counters[wait.Counter].wait, sim.Memory)
		}
	}
	for _, c := range o.counts {
		if op, ok := w.over(c, e.gpu.Target.CounterLimit(c)-1); ok && worst.until <= e.now {
			consider(op.done, op.past, e.counters[c].room, sim.Buffer)
		}
	}
	if unit := e.units[o.unit]; worst.until <= e.now && o.unit != noUnit {
		return obstacle{unit.free, unit.seq, e.unitThings[o.unit], sim.Unit}
	}
	return worst
}

// over returns the operation whose completion brings a counter down to a number.
func (w *wave) over(c amdgpu.Counter, most int) (operation, bool) {
	if ops := w.counters[c]; len(ops) > most {
		return ops[len(ops)-1-most], true
	}
	return operation{}, false
}

func (m *model) readyAt(p past) sim.Cycle {
	if p.seq == sim.Nobody {
		return 0
	}
	return p.issued + m.ops[p.slot].latency
}

// issue sends a wave's head to its unit. All of its future is known from here.
func (e *Engine) issue(w *wave) {
	r, o := e.record(w.head), &e.ops[w.slot]
	self := past{r.Seq, e.now, w.slot}
	finish := e.count(w, o, self)
	r.Stages[issue] = w.enabler
	r.Stages[issue].At = e.now
	r.Stages[done], r.End = sim.Entry{At: finish, By: r.Seq, From: issue}, finish+1
	e.exchange(w, o, r, self)
	if o.unit != noUnit {
		e.units[o.unit] = holder{self, e.now + o.busy, max(1, int(r.Wave))}
		r.Uses = append(r.Uses, sim.Use{From: e.now, Cycles: int32(o.busy), Unit: e.unitThings[o.unit]})
	}
	w.resumes, w.enabler = e.now+1, sim.Entry{By: r.Seq, From: issue, On: e.issueSlot, Cause: sim.Width}
	if o.NopStates > 0 {
		by := sim.Nobody
		if o.paysAfter >= 0 && (w.looped || o.paysAfter < int(w.slot)) {
			by = w.writers[e.ops[o.paysAfter].marker].seq
		}
		r.AddWait(sim.Wait{From: e.now, To: finish, By: by, On: o.padding, Cause: sim.Padding, Stage: done})
		w.resumes, w.enabler.On, w.enabler.Cause = finish, o.padding, sim.Padding
	}
	if o.taken {
		w.landing = e.now + sim.Cycle(e.gpu.Latency.Branch)
	}
	w.head, w.last, w.slot = sim.Nobody, self, (w.slot+1)%int32(len(e.ops))
}

// count puts an instruction on its counters, and returns when it completes: for most, not
// before those ahead of it.
func (e *Engine) count(w *wave, o *op, self past) sim.Cycle {
	finish := e.now + o.latency
	for _, c := range o.counts {
		w.counters[c] = slices.DeleteFunc(w.counters[c], func(op operation) bool { return op.done < e.now })
		for _, older := range w.counters[c] {
			if o.ordered && e.ops[older.slot].ordered {
				finish = max(finish, older.done)
			}
		}
	}
	for _, c := range o.counts {
		at := len(w.counters[c])
		for at > 0 && w.counters[c][at-1].done > finish {
			at--
		}
		w.counters[c] = slices.Insert(w.counters[c], at, operation{self, finish})
		e.counted[c] += int64(finish - e.now)
	}
	return finish
}

// exchange notes an instruction's producers, and makes it the writer of its results.
func (e *Engine) exchange(w *wave, o *op, r *sim.Record, self past) {
	for _, in := range o.inputs {
		if writer := w.writers[in.cell]; writer.seq != sim.Nobody {
			// Where nothing makes it wait, it may read too soon.
			latency := min(e.ops[writer.slot].latency, e.now-writer.issued)
			r.Producers = append(r.Producers, sim.Producer{Seq: writer.seq, Latency: int32(latency), On: in.name})
		}
	}
	for _, cell := range o.outputs {
		w.writers[cell] = self
	}
	if o.Is(amdgpu.VALU) && len(o.counts) == 0 && e.readyAt(self) > e.readyAt(w.slowestVALU) {
		w.slowestVALU = self
	}
}
