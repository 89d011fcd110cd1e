package tomasulo

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// layout is the machine's stations, units and buses, and which each instruction needs. It
// never changes.
type layout struct {
	spec     *spec.Tomasulo
	stations []*classroom.Pool // those that the code uses, which the tables show
	buses    *classroom.Pool
	routes   []route // by slot
	resolves uint8   // the stage in which a wrong guess is put right
	flushes  uint8   // and a trap is taken: precisely, if there is a reorder buffer

	reorder, commitWidth sim.ThingID
}

// route is one instruction's way through the machine.
type route struct {
	station   *classroom.Pool
	unit      *classroom.Pool // nil if each station executes by itself
	work      string          // the kind of that unit
	held      sim.Cycle       // the cycles for which it holds the unit
	completes uint8           // its last stage before commit
	frees     uint8           // the stage that frees its station
}

// The kinds of unit, as the diagram names them.
const addressing, counting, branching, adding, multiplying = "address", "integer", "branch", "add", "multiply"

const maxReorder = 1024

func newLayout(spec *spec.Tomasulo, pools *classroom.Pools) *layout {
	l := &layout{spec: spec, resolves: stageExecuted, flushes: stageExecuted}
	model := pools.Model
	routeOf := l.addPools(pools)
	if size, width := spec.Buffers.Reorder, spec.Commit.Width; size > 0 {
		l.reorder = model.Add(sim.Thing{Name: "reorder buffer", Kind: sim.Buffer, Capacity: size, Relax: sim.Raise("buffer.reorder", size, size, maxReorder)})
		l.commitWidth = model.Add(sim.Thing{Name: "commit width", Kind: sim.Width, Capacity: width, Relax: sim.Raise("commit.width", width, 1, classroom.MaxWidth)})
		if l.flushes = stageCommit; spec.Branch.Resolve == "commit" {
			l.resolves = stageCommit
		}
	}
	for slot := range model.Forms {
		form := &model.Forms[slot]
		r := routeOf(form)
		l.time(form, &r)
		l.price(form, &r)
		l.routes = append(l.routes, r)
	}
	l.stations = slices.DeleteFunc(l.stations, func(pool *classroom.Pool) bool {
		return !slices.ContainsFunc(l.routes, func(r route) bool { return r.station == pool })
	})
	return l
}

// addPools returns the function that picks an instruction's station and unit.
func (l *layout) addPools(pools *classroom.Pools) func(*classroom.Form) route {
	stations, units := &l.spec.Stations, &l.spec.Units
	load := pools.Add("pool of load buffers", "Load", sim.Buffer, "stations.load", stations.Load)
	store := pools.Add("pool of store buffers", "Store", sim.Buffer, "stations.store", stations.Store)
	integer := pools.Add("pool of integer stations", "Int", sim.Buffer, "stations.integer", stations.Integer)
	add := pools.Add("pool of add stations", "Add", sim.Buffer, "stations.add", stations.Add)
	multiply := pools.Add("pool of multiply stations", "Mult", sim.Buffer, "stations.multiply", stations.Multiply)
	l.stations = []*classroom.Pool{load, store, integer, add, multiply}
	integer = cmp.Or(integer, add)

	address := pools.Add("address unit", "", sim.Unit, "units.address", units.Address)
	alu := pools.Add("integer unit", "", sim.Unit, "units.integer", units.Integer)
	branch := pools.Add("branch unit", "", sim.Unit, "units.branch", units.Branch)
	adder := pools.Add("adder", "", sim.Unit, "units.add", units.Add)
	multiplier := pools.Add("multiplier", "", sim.Unit, "units.multiply", units.Multiply)
	l.buses = pools.Add("common data bus", "", sim.Unit, "buses", l.spec.Buses)

	return func(form *classroom.Form) route {
		switch form.Kind {
		case isa.MemoryLoad:
			return route{station: load, unit: address, work: addressing}
		case isa.MemoryStore:
			return route{station: store, unit: address, work: addressing}
		case isa.FloatAdd:
			return route{station: add, unit: adder, work: adding}
		case isa.IntMultiply, isa.IntDivide, isa.FloatMultiply, isa.FloatDivide:
			return route{station: multiply, unit: multiplier, work: multiplying}
		case isa.Control:
			return route{station: integer, unit: branch, work: branching}
		}
		return route{station: integer, unit: alu, work: counting}
	}
}

// time sets which stages an instruction has, and when it needs its operands.
func (l *layout) time(form *classroom.Form, r *route) {
	r.held, r.completes = form.Latency, stageWrite
	if l.spec.Units.Pipelined || form.Accesses() {
		r.held = 1
	}
	if form.Control && len(form.Writes) == 0 {
		r.completes = stageExecuted
	}
	if r.frees = r.completes; l.spec.Stations.Free == "execute" {
		r.frees = stageStart
	}
	form.Supplies, form.Reach, form.Last = stageWrite, form.Latency+1, r.completes
	if l.reorders() {
		form.Last = stageCommit
	}
	for i := range form.Reads {
		if read := &form.Reads[i]; read.Data && l.spec.Store.Data == "write" {
			read.Stage = stageWrite
			if l.reorders() {
				read.Lead = -1 // its write only takes the value off the bus; memory waits for commit
			}
		}
	}
}

func (l *layout) price(form *classroom.Form, r *route) {
	// A station is held from the cycle of issue to that of the stage that frees it.
	held := [...]sim.Cycle{stageStart: 2, stageExecuted: form.Latency + 1, stageWrite: form.Latency + 2}
	form.Demand(r.station.Thing, float64(held[r.frees]))
	if r.unit != nil {
		form.Demand(r.unit.Thing, float64(r.held))
	}
	if len(form.Writes) > 0 {
		form.Demand(l.buses.Thing, 1)
	}
	if l.reorders() {
		form.Demand(l.commitWidth, 1)
	}
}

func (l *layout) reorders() bool { return l.spec.Buffers.Reorder > 0 }
