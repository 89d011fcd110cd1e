package classroom

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
)

const (
	// MaxWidth is the most that a machine file lets a Dynamic issue in a cycle.
	MaxWidth = 16
	// Recalled is how many finished instructions its status table still shows: enough for
	// the books' examples to stay whole.
	Recalled = 8
)

// Dynamic is a Core that issues in order and executes out of order: what the scoreboard and
// Tomasulo's algorithm share. It has no fetch stage. All that an instruction does in a cycle
// is seen by others in the next, so one pass from the oldest to the youngest moves them all,
// and gives the oldest the first claim on everything.
type Dynamic struct {
	Core
	Active []*Flight // issued and not finished, oldest first

	seats    []Seat
	finished int64
}

// NewDynamic returns an empty machine that has these pools.
func NewDynamic(pools *Pools, stream sim.Stream) Dynamic {
	return Dynamic{Core: NewCore(pools.Model, stream), seats: slices.Repeat([]Seat{{Holder: sim.Nobody}}, pools.seats)}
}

// IssueInOrder issues until the width is used up, a branch ends the group, or an
// instruction must wait. If seat cannot give the instruction a place, it holds it.
func (d *Dynamic) IssueInOrder(seat func(*Flight) bool) error {
	for d.admitted < d.Width {
		f := d.Next(sim.Nobody)
		if f == nil {
			break
		}
		if err := d.Evaluate(f); err != nil {
			return err
		}
		if f.Done == sim.Never {
			d.StartFetch(f, 0)
		}
		if d.Working(f, 0, d.ICacheThing) || d.awaitsSystem(f) || !seat(f) {
			break
		}
		d.Enter(f, 0)
		f.Ordinal, f.Ready = d.finished+int64(len(d.Active)), d.now+1+f.Form.Reach
		d.linkMemory(f)
		d.Active = append(d.Active, f)
		if f.Form.Control {
			break
		}
	}
	return nil
}

// awaitsSystem makes a system call run alone, so that input and output keep their order.
func (d *Dynamic) awaitsSystem(f *Flight) bool {
	if len(d.Active) == 0 {
		return false
	}
	last := d.Active[len(d.Active)-1]
	if f.Form.Kind != isa.System && last.Form.Kind != isa.System {
		return false
	}
	d.Hold(f, 0, d.Behind(last.Seq, last.Form.Last))
	return true
}

// AwaitsBranch keeps an instruction out of a stage for as long as a branch before it, if
// there is one, has not entered the stage in which it resolves.
func (d *Dynamic) AwaitsBranch(f *Flight, stage uint8, branch *Flight, resolves uint8) bool {
	if branch == nil || branch.Passed(resolves, d.now) {
		return false
	}
	on := d.BranchThing
	if branch.Traps() {
		on = d.TrapThing
	}
	d.Hold(f, stage, Obstacle{By: branch.Seq, Until: resolves, On: on, Cause: sim.Branch, Hazard: sim.Control})
	return true
}

// Settle ends a cycle: branches that have entered one stage resolve, traps that have entered
// another flush, and instructions in their last stage finish.
func (d *Dynamic) Settle(resolves, flushes uint8) {
	left := d.Active[:0]
	for _, f := range d.Active {
		if f.Squashed {
			d.evict(f)
			continue
		}
		stage := resolves
		if f.Traps() {
			stage = flushes
		}
		if f.Diverts() && f.Stages[stage].At == d.now {
			d.Resolve(f, stage, d.now+1)
		}
		if f.Stage == int(f.Form.Last) {
			d.Finish(f)
			d.finished++
		} else {
			left = append(left, f)
		}
	}
	d.Active = left
}

// Copy returns an independent machine.
func (d *Dynamic) Copy() Dynamic {
	clone := Dynamic{Core: d.Core.Copy(), Active: slices.Clone(d.Active), seats: slices.Clone(d.seats), finished: d.finished}
	for i, f := range d.Active {
		clone.Active[i] = clone.At(f.Seq)
	}
	return clone
}

// Footprint implements sim.Engine.
func (d *Dynamic) Footprint() int { return d.Core.Footprint() + 8*len(d.Active) + 24*len(d.seats) }
