package compact

import (
	"math"

	"github.com/pipescope/pipescope/sim"
)

// Event is an instruction's entry into a stage, and why another waits for it: all of a
// sim.Entry but the cycle. Engines pass many around, and Go moves one word several times as
// fast as a struct of small fields.
//
//	bits   63..24   23..8   7..4    3..0
//	       by       on      cause   from
type Event int64

const (
	causeShift, onShift, byShift = 4, 8, 24

	fromBits Event = 1<<causeShift - 1
	whyBits  Event = 1<<byShift - 1<<causeShift
)

// Entered is an instruction's entry into a stage.
func Entered(by sim.Seq, stage uint8) Event { return Event(by)<<byShift | Event(stage) }

// Why is a reason to wait, for use with Because.
func Why(cause sim.Cause, on sim.ThingID) Event { return Event(on)<<onShift | Event(cause)<<causeShift }

// Because returns the event with another's cause and thing.
func (e Event) Because(why Event) Event { return e&^whyBits | why&whyBits }

// Same reports whether two events are one entry into one stage.
func (e Event) Same(other Event) bool { return (e^other)&^whyBits == 0 }

func (e Event) By() sim.Seq      { return sim.Seq(e >> byShift) }
func (e Event) On() sim.ThingID  { return sim.ThingID(e >> onShift) }
func (e Event) Cause() sim.Cause { return sim.Cause(e) >> causeShift }

// Enables fills in the entry that the event allows.
func (e Event) Enables(entry *sim.Entry, at sim.Cycle) {
	entry.At, entry.By, entry.On, entry.From, entry.Cause = at, e.By(), e.On(), uint8(e&fromBits), e.Cause()
}

// Delays fills in a wait for which the event's instruction is responsible.
func (e Event) Delays(w *sim.Wait, from, to sim.Cycle, stage uint8) {
	w.From, w.To, w.By, w.On, w.Cause, w.Hazard, w.Stage = from, to, e.By(), e.On(), e.Cause(), sim.NoHazard, stage
}

// AddWait appends such a wait to a record, unless it is empty.
func (e Event) AddWait(r *sim.Record, from, to sim.Cycle, stage uint8) {
	if from < to {
		r.Waits = append(r.Waits, sim.Wait{})
		e.Delays(&r.Waits[len(r.Waits)-1], from, to, stage)
	}
}

// NoEvent is later than any cycle.
const NoEvent sim.Cycle = math.MaxInt64
