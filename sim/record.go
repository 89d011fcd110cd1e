// Package sim is what engines and views share. An Engine turns a Stream of instructions
// into Records, which say when each passed each stage and why it waited. Views read them
// from a Source; Run is the Source that seeks in a simulation by checkpoint and replay.
package sim

import "github.com/pipescope/pipescope/sim/program"

// Cycle is a point in simulated time.
type Cycle int64

// Never is the cycle of a stage that was not reached.
const Never Cycle = -1

// Seq numbers instructions from 0 in the order fetched, squashed ones included.
type Seq int64

// Nobody stands where no instruction is responsible.
const Nobody Seq = -1

// Record is one instruction's passage through the machine.
type Record struct {
	Seq        Seq
	Inst       *program.Instruction
	Slot       int32 // index into Info.Code; -1 in a trace
	Squashed   bool
	Stale      bool  // it read a register before its value had arrived
	Unfinished bool  // a trace says neither that it retired nor that it was squashed
	Wave       uint8 // on a GPU that runs several, from 1
	Marks      Marks
	Trap       Trap
	Served     Level   // the furthest that had a line of its access, where caches are simulated
	Stored     int32   // as its Op's
	Depth      int32   // likewise
	Address    uint64  // of that access
	Iteration  int64   // of a repeated region, from 0
	End        Cycle   // the cycle after its last; Never while it is in flight
	Stages     []Entry // beside Info.Stages
	Waits      []Wait  // in order, never overlapping
	Producers  []Producer
	Uses       []Use
	Note       string // a fact that views should flag: a stale read, an unmet hazard, a fault
}

// Entry is the first cycle in a stage, and the event that allowed it: the latest of those
// that it needed. That event is By's entry into stage From, which is no later than At.
// Following these backwards from the last instruction gives the critical path, so they
// never form a circle. By is the record's own Seq for the step from its previous stage,
// and Nobody only at the start of the run.
type Entry struct {
	At    Cycle
	By    Seq
	On    ThingID
	From  uint8
	Cause Cause // NoCause for an instruction's own progress
}

// Wait is a run of cycles, From <= c < To, in which an instruction waited for one reason.
type Wait struct {
	From, To Cycle
	By       Seq // the producer, the holder, the head of the buffer; or Nobody
	On       ThingID
	Cause    Cause
	Hazard   Hazard
	Stage    uint8 // the stage that it was waiting to enter
}

// Producer is an older instruction whose result this one reads, whether or not it waited.
type Producer struct {
	Seq     Seq
	Latency int32   // the least cycles from the producer's Info.Issue stage to this one's
	On      ThingID // a register, or memory
}

// Use is a unit held for From <= c < From+Cycles.
type Use struct {
	From   Cycle
	Cycles int32
	Unit   ThingID // never a group
}

// Begin is the first cycle in which the record waits or is in a stage.
func (r *Record) Begin() Cycle {
	begin := Never
	for _, stage := range r.Stages {
		if stage.At != Never {
			begin = stage.At
			break
		}
	}
	if len(r.Waits) > 0 && (begin == Never || r.Waits[0].From < begin) {
		return r.Waits[0].From
	}
	return begin
}

// WaitAt returns the wait that covers a cycle, or nil.
func (r *Record) WaitAt(cycle Cycle) *Wait {
	for i := range r.Waits {
		if w := &r.Waits[i]; w.From <= cycle && cycle < w.To {
			return w
		}
	}
	return nil
}

// StageAt returns the index of the stage that the record is in during a cycle, or -1.
func (r *Record) StageAt(cycle Cycle) int {
	stage, since := -1, Never
	if r.End != Never && cycle >= r.End {
		return stage
	}
	for i, entry := range r.Stages {
		if entry.At != Never && entry.At <= cycle && entry.At >= since {
			stage, since = i, entry.At
		}
	}
	return stage
}

// Waited is the total length of the record's waits.
func (r *Record) Waited() (cycles Cycle) {
	for _, w := range r.Waits {
		cycles += w.To - w.From
	}
	return cycles
}

// AddWait appends a wait, joining it to the last if that has the same reason. An empty
// wait is dropped.
func (r *Record) AddWait(w Wait) {
	if w.To <= w.From {
		return
	}
	if n := len(r.Waits); n > 0 {
		last := &r.Waits[n-1]
		if last.To == w.From && last.By == w.By && last.On == w.On && last.Cause == w.Cause && last.Hazard == w.Hazard && last.Stage == w.Stage {
			last.To = w.To
			return
		}
	}
	// Copying the struct whole would stall on the narrow stores that have just built it.
	r.Waits = append(r.Waits, Wait{})
	added := &r.Waits[len(r.Waits)-1]
	added.From, added.To, added.By, added.On, added.Cause, added.Hazard, added.Stage = w.From, w.To, w.By, w.On, w.Cause, w.Hazard, w.Stage
}

// CopyFrom makes r a deep copy of from, reusing r's storage.
func (r *Record) CopyFrom(from *Record) {
	stages, waits, producers, uses := r.Stages[:0], r.Waits[:0], r.Producers[:0], r.Uses[:0]
	*r = *from
	r.Stages = append(stages, from.Stages...)
	r.Waits = append(waits, from.Waits...)
	r.Producers = append(producers, from.Producers...)
	r.Uses = append(uses, from.Uses...)
}

// Records collects copies of records, with a few allocations for all of them.
type Records struct {
	List      []Record
	stages    []Entry
	waits     []Wait
	producers []Producer
	uses      []Use
}

// Add keeps a copy of a record. It is a Sink.
func (rs *Records) Add(r *Record) {
	rs.List = append(rs.List, *r)
	kept := &rs.List[len(rs.List)-1]
	kept.Stages = carve(&rs.stages, r.Stages)
	kept.Waits = carve(&rs.waits, r.Waits)
	kept.Producers = carve(&rs.producers, r.Producers)
	kept.Uses = carve(&rs.uses, r.Uses)
}

// carve copies items into a slab, starting another when that is full.
func carve[T any](slab *[]T, items []T) []T {
	if len(items) == 0 {
		return nil
	}
	if cap(*slab)-len(*slab) < len(items) {
		*slab = make([]T, 0, max(len(items), min(2*cap(*slab)+32, 512)))
	}
	start := len(*slab)
	*slab = append(*slab, items...)
	return (*slab)[start:len(*slab):len(*slab)]
}
