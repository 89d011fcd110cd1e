package classroom

import (
	"strconv"

	"github.com/pipescope/pipescope/sim"
)

// MaxSeats is the most copies of a unit, station or bus that a machine file allows.
const MaxSeats = 64

// Pool is a set of identical units, stations or buses. A nil Pool has no limit.
type Pool struct {
	Thing        sim.ThingID
	label        string
	First, Count int // its seats, among all the machine's
}

// Seat is one of a pool.
type Seat struct {
	Holder sim.Seq   // the last to take it
	FreeAt sim.Cycle // Forever until that is known
	until  uint8     // the holder's stage whose entry sets FreeAt
}

// Pools numbers a machine's seats.
type Pools struct {
	Model *Model
	seats int
}

// Add returns a new pool of the size that the setting key gives, or nil if that is 0.
func (p *Pools) Add(name, label string, kind sim.Cause, key string, count int) *Pool {
	if count == 0 {
		return nil
	}
	step := 1
	if kind == sim.Buffer {
		step = count
	}
	thing := p.Model.Add(sim.Thing{Name: name, Kind: kind, Capacity: count, Relax: sim.Raise(key, count, step, MaxSeats)})
	p.seats += count
	return &Pool{Thing: thing, label: label, First: p.seats - count, Count: count}
}

// Label names a seat as the books do: Mult1, Divide.
func (p *Pool) Label(seat int) string {
	if p.Count == 1 {
		return p.label
	}
	return p.label + strconv.Itoa(seat-p.First+1)
}

// Claim gives an instruction the first free seat of a pool, which it keeps until Release
// is called on its entry into the stage until. If none is free, it is held out of a stage,
// and Claim returns -1.
func (d *Dynamic) Claim(f *Flight, pool *Pool, stage, until uint8) int {
	soonest := &d.seats[pool.First]
	for i := pool.First; i < pool.First+pool.Count; i++ {
		seat := &d.seats[i]
		if seat.FreeAt <= d.now {
			*seat = Seat{Holder: f.Seq, FreeAt: Forever, until: until}
			return i
		}
		if seat.FreeAt < soonest.FreeAt || seat.FreeAt == soonest.FreeAt && seat.Holder < soonest.Holder {
			soonest = seat
		}
	}
	d.Hold(f, stage, d.Busy(pool.Thing, soonest.Holder, soonest.until))
	return -1
}

// Release frees a seat from the next cycle.
func (d *Dynamic) Release(seat int) { d.seats[seat].FreeAt = d.now + 1 }

// Borrow gives an instruction a seat for some cycles from its entry into a stage, which is
// to follow at once; or holds it and reports false.
func (d *Dynamic) Borrow(f *Flight, pool *Pool, stage uint8, cycles sim.Cycle) bool {
	if pool == nil {
		return true
	}
	seat := d.Claim(f, pool, stage, stage)
	if seat < 0 {
		return false
	}
	d.seats[seat].FreeAt = d.now + cycles
	d.Use(f, pool.Thing, cycles)
	return true
}

// evict frees the seats of a squashed instruction.
func (d *Dynamic) evict(f *Flight) {
	for i := range d.seats {
		if seat := &d.seats[i]; seat.Holder == f.Seq {
			seat.FreeAt = min(seat.FreeAt, d.now+1)
		}
	}
}
