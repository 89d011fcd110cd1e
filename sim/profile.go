package sim

import (
	"math/bits"
	"slices"
)

// Profile says where the cycles of a run on a real core went. It counts slots, of which each cycle
// has Info.Width.
type Profile struct {
	Spent  Spent
	Things []int64 // the slots lost to each, by ThingID
	Spots  []*Spot // by slot; nil for an instruction that has not run. A Spot never changes.
}

// Spent is slots by what they were lost to. Those under NoCause did useful work.
type Spent [Causes]int64

// Total is all the slots.
func (s *Spent) Total() (slots int64) {
	for _, n := range s {
		slots += n
	}
	return slots
}

// Worst is the cause that lost the most, or NoCause if none lost any.
func (s *Spent) Worst() (worst Cause) {
	for cause := NoCause + 1; cause < Causes; cause++ {
		if s[cause] > 0 && (worst == NoCause || s[cause] > s[worst]) {
			worst = cause
		}
	}
	return worst
}

// Spot totals the runs of an instruction, or of several, and the slots that are blamed on them.
type Spot struct {
	SlotSummary
	Spent                          Spent
	Served                         [Levels]int64 // runs, by where their lines came from
	Taken, Mispredicted, MissedTLB int64
	Typical                        Stall // of its worst cause; drawn at random, and the longer the likelier
}

// Stall is a place to look at.
type Stall struct {
	Seq   Seq
	Cycle Cycle
	Cause Cause
}

// Add takes in another spot.
func (s *Spot) Add(other *Spot) {
	s.Count, s.Taken, s.Mispredicted, s.MissedTLB = s.Count+other.Count, s.Taken+other.Taken, s.Mispredicted+other.Mispredicted, s.MissedTLB+other.MissedTLB
	addInto(s.Waited[:], other.Waited[:], 1)
	addInto(s.Served[:], other.Served[:], 1)
	addInto(s.Spent[:], other.Spent[:], 1)
	s.offer(other.Typical, other.Spent[other.Typical.Cause])
}

// offer may make a stall the typical one. The slots that it stands for have been counted.
func (s *Spot) offer(stall Stall, slots int64) {
	drawn, _ := bits.Mul64(uint64(int64(stall.Seq)<<20^int64(stall.Cycle)+1)*0x9e3779b97f4a7c15, uint64(s.Spent[stall.Cause]))
	if (int64(drawn) < slots || stall.Cause != s.Typical.Cause) && stall.Cause == s.Spent.Worst() {
		s.Typical = stall
	}
}

// Hottest is the slot of the instruction that has the most cycles. It is 0 if none has run.
func (p *Profile) Hottest() (hottest int) {
	var most int64
	for slot, spot := range p.Spots {
		if spot != nil && spot.Spent.Total() > most {
			hottest, most = slot, spot.Spent.Total()
		}
	}
	return hottest
}

func newProfile(info *Info) *Profile {
	return &Profile{Things: make([]int64, len(info.Things)), Spots: make([]*Spot, len(info.Code))}
}

func (p *Profile) clone() *Profile {
	if p == nil {
		return nil
	}
	return &Profile{p.Spent, slices.Clone(p.Things), slices.Clone(p.Spots)}
}

// gathered is the profile of some more records, with only the instructions that they have.
type gathered struct {
	things []int64
	slots  []int32
	spots  []*Spot // beside those
}

// add takes over the profile of records that are to be shifted by a cycle and a Seq.
func (p *Profile) add(more gathered, at Cycle, first Seq) {
	addInto(p.Things, more.things, 1)
	for i, spot := range more.spots {
		addInto(p.Spent[:], spot.Spent[:], 1)
		spot.Typical.Cycle, spot.Typical.Seq = spot.Typical.Cycle+at, spot.Typical.Seq+first
		if old := p.Spots[more.slots[i]]; old != nil {
			spot.Add(old)
		}
		p.Spots[more.slots[i]] = spot
	}
}
