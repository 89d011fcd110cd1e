package scoreboard

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// units is the machine's functional units, and which each instruction needs. It never changes.
type units struct {
	all    []*classroom.Pool
	bySlot []*classroom.Pool
	buses  *classroom.Pool
}

func newUnits(spec *spec.Scoreboard, pools *classroom.Pools) *units {
	integer := pools.Add("integer unit", "Integer", sim.Unit, "units.integer", spec.Units.Integer)
	memory := pools.Add("memory unit", "Memory", sim.Unit, "units.memory", spec.Units.Memory)
	multiply := pools.Add("multiplier", "Mult", sim.Unit, "units.multiply", spec.Units.Multiply)
	add := pools.Add("adder", "Add", sim.Unit, "units.add", spec.Units.Add)
	divide := pools.Add("divider", "Divide", sim.Unit, "units.divide", spec.Units.Divide)
	byKind := map[isa.Kind]*classroom.Pool{
		isa.MemoryLoad: memory, isa.MemoryStore: memory, isa.FloatAdd: add,
		isa.IntMultiply: multiply, isa.FloatMultiply: multiply,
		isa.IntDivide: divide, isa.FloatDivide: divide,
	}
	u := &units{
		all:   slices.DeleteFunc([]*classroom.Pool{integer, memory, multiply, add, divide}, func(p *classroom.Pool) bool { return p == nil }),
		buses: pools.Add("result bus", "Bus", sim.Unit, "buses", spec.Buses),
	}
	for slot := range pools.Model.Forms {
		form := &pools.Model.Forms[slot]
		unit := cmp.Or(byKind[form.Kind], integer)
		u.bySlot = append(u.bySlot, unit)
		form.Supplies, form.Last, form.Reach = stageWrite, stageWrite, form.Latency+2
		form.Demand(unit.Thing, float64(form.Latency+3)) // with a cycle each to issue, read and write
		if u.buses != nil && len(form.Writes) > 0 {
			form.Demand(u.buses.Thing, 1)
		}
	}
	return u
}
