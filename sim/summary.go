package sim

import (
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Summary is what happened in the cycles From <= c < To, taken from the records that
// finished in them. Summaries of neighbouring intervals merge, so zoomed views and searches
// need no records.
type Summary struct {
	From, To    Cycle
	First, Next Seq // its records are First <= seq < Next
	Squashed    int64
	Unfinished  int64
	Branches    int64         // conditional, and not squashed
	Waited      [Causes]int64 // cycles of waiting, by cause
	LongestWait Cycle         // the most that one record waited
	Marks       Marks         // that any record has
	Served      [Levels]bool  // likewise
	Slots       []SlotSummary // by slot; nil where a source has too many to keep
	ran         []uint64      // in their place, perhaps, a bit for each slot that has a record
	Profile     *Profile      // only in the total of a whole run, and only if Info.Width is set
	Things      []ThingSummary
	StageCycles []int64 // by stage: cycles from entering it to entering the next
	Counters    Counters
}

// SlotSummary totals the records of one instruction.
type SlotSummary struct {
	Count  int64
	Waited [Causes]int64
}

// ThingSummary totals the use of one thing, and the waits on it.
type ThingSummary struct {
	Busy, Waited int64
}

// NewSummary starts an empty interval at a cycle and a record.
func NewSummary(info *Info, from Cycle, first Seq) *Summary {
	s := &Summary{
		From: from, To: from, First: first, Next: first,
		Things:      make([]ThingSummary, len(info.Things)),
		StageCycles: make([]int64, len(info.Stages)),
	}
	if info.Width > 0 && intervalsThatFit(info) < fewestIntervals {
		s.ran = make([]uint64, (len(info.Code)+63)/64) // the profile has their totals
	} else {
		s.Slots = make([]SlotSummary, len(info.Code))
	}
	return s
}

// Slot returns an instruction's totals, which are zeros if they are not kept.
func (s *Summary) Slot(slot int) *SlotSummary {
	switch {
	case s.Slots != nil:
		return &s.Slots[slot]
	case s.Profile != nil && s.Profile.Spots[slot] != nil:
		return &s.Profile.Spots[slot].SlotSummary
	}
	return &noRuns
}

var noRuns SlotSummary

// KnowsSlots reports whether Ran can tell which instructions the interval holds.
func (s *Summary) KnowsSlots() bool { return len(s.Slots)+len(s.ran) > 0 }

// Ran yields the slots that have a record that was not squashed.
func (s *Summary) Ran(yield func(slot int) bool) {
	for slot := range s.Slots {
		if s.Slots[slot].Count > 0 && !yield(slot) {
			return
		}
	}
	for i, word := range s.ran {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Clone returns a copy that can be merged into.
func (s *Summary) Clone() *Summary {
	clone := *s
	clone.Slots, clone.Things, clone.StageCycles = slices.Clone(s.Slots), slices.Clone(s.Things), slices.Clone(s.StageCycles)
	clone.ran = slices.Clone(s.ran)
	clone.Counters.Occupancy, clone.Counters.Events = slices.Clone(s.Counters.Occupancy), slices.Clone(s.Counters.Events)
	return &clone
}

// Summarise advances an engine that has handed over next records, and summarises the
// cycles that it simulates. Each record also goes to sink, unless that is nil. The error is
// Advance's.
func Summarise(e Engine, next Seq, until Cycle, sink Sink) (*Summary, error) {
	s := NewSummary(e.Info(), e.Now(), next)
	add := s.Add
	if sink != nil {
		add = func(r *Record) {
			s.Add(r)
			sink(r)
		}
	}
	before := e.Counters()
	err := e.Advance(until, add)
	s.To, s.Counters = e.Now(), e.Counters()
	s.Counters.Add(before, -1)
	return s, err
}

// Instructions counts the records that retired.
func (s *Summary) Instructions() int64 { return int64(s.Next-s.First) - s.Squashed - s.Unfinished }

// Add counts the next record.
func (s *Summary) Add(r *Record) {
	s.Next = r.Seq + 1
	for _, use := range r.Uses {
		s.Things[use.Unit].Busy += int64(use.Cycles)
	}
	if r.Squashed {
		s.Squashed++
		return
	}
	if r.Unfinished {
		s.Unfinished++
	}
	if in := r.Inst.Instruction; in != nil && in.Flow == isa.Branch {
		s.Branches++
	}
	var slot *SlotSummary
	if r.Slot >= 0 && s.Slots != nil {
		slot = &s.Slots[r.Slot]
		slot.Count++
	} else if s.ran != nil {
		s.ran[r.Slot/64] |= 1 << (r.Slot % 64)
	}
	s.Marks, s.Served[r.Served] = s.Marks|r.Marks, true
	var waited Cycle
	for i := range r.Waits {
		w := &r.Waits[i]
		cycles := w.To - w.From
		waited += cycles
		s.Waited[w.Cause] += int64(cycles)
		s.Things[w.On].Waited += int64(cycles)
		if slot != nil {
			slot.Waited[w.Cause] += int64(cycles)
		}
	}
	s.LongestWait = max(s.LongestWait, waited)
	until, stages := r.End, r.Stages
	cycles := s.StageCycles[:len(stages)]
	for i := len(stages) - 1; i >= 0; i-- {
		if at := stages[i].At; at != Never && at <= until {
			cycles[i] += int64(until - at)
			until = at
		}
	}
}

// Merge extends s by the interval that follows it, taken a number of times.
func (s *Summary) Merge(next *Summary, times int64) {
	s.To += (next.To - next.From) * Cycle(times)
	s.Next += (next.Next - next.First) * Seq(times)
	s.Squashed += next.Squashed * times
	s.Unfinished += next.Unfinished * times
	s.Branches += next.Branches * times
	s.LongestWait = max(s.LongestWait, next.LongestWait)
	s.Marks |= next.Marks
	for level, served := range next.Served {
		s.Served[level] = s.Served[level] || served
	}
	for i, word := range next.ran {
		s.ran[i] |= word
	}
	addInto(s.Waited[:], next.Waited[:], times)
	s.StageCycles = addInto(s.StageCycles, next.StageCycles, times)
	if next.Slots == nil {
		s.Slots = nil
	}
	for i := range s.Slots {
		s.Slots[i].Count += next.Slots[i].Count * times
		addInto(s.Slots[i].Waited[:], next.Slots[i].Waited[:], times)
	}
	for i, thing := range next.Things {
		s.Things[i].Busy += thing.Busy * times
		s.Things[i].Waited += thing.Waited * times
	}
	s.Counters.Add(next.Counters, times)
}

// Add adds other a number of times; -1 subtracts it.
func (c *Counters) Add(other Counters, times int64) {
	c.ResourcePressure += other.ResourcePressure * times
	c.RegisterPressure += other.RegisterPressure * times
	c.MemoryPressure += other.MemoryPressure * times
	c.DispatchStalls += other.DispatchStalls * times
	c.Occupancy = addInto(c.Occupancy, other.Occupancy, times)
	for i, event := range other.Events {
		if i == len(c.Events) {
			c.Events = append(c.Events, Count{Name: event.Name, Of: event.Of})
		}
		c.Events[i].Value += event.Value * times
	}
}

func addInto(sums, values []int64, times int64) []int64 {
	for i, value := range values {
		if i == len(sums) {
			sums = append(sums, 0)
		}
		sums[i] += value * times
	}
	return sums
}
