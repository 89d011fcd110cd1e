package explain

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// resourceBounds returns, for each unit, group, width and front-end stage, the cycles that
// one iteration's demands keep it busy.
func resourceBounds(info *sim.Info) []Limit {
	asked := make([]float64, len(info.Things))
	for _, cost := range info.Costs {
		for _, demand := range cost.Demands {
			asked[demand.On] += demand.Amount
		}
	}
	var bounds []Limit
	for id, thing := range info.Things {
		id := sim.ThingID(id)
		if asked[id] == 0 || thing.Capacity == 0 {
			continue
		}
		limit := thingLimit(info, id, thing.Kind)
		limit.Cycles = busy(info, asked, id)
		if thing.Kind == sim.Unit {
			limit.Lines = users(info, id)
		}
		bounds = append(bounds, limit)
	}
	slices.SortStableFunc(bounds, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(len(a.Lines), len(b.Lines)))
	})
	return bounds
}

// Dependences returns the edges into one iteration of a repeated region, as its records have them.
func (a *Analysis) Dependences() []Dependence { return a.edges }

// BusiestWith is the pace that a region's units and widths would allow if some of its slots ran in only
// a share of the iterations.
func (a *Analysis) BusiestWith(slots []int, share float64) float64 {
	asked := make([]float64, len(a.Info.Things))
	for slot, cost := range a.Info.Costs {
		runs := 1.0
		if slices.Contains(slots, slot) {
			runs = share
		}
		for _, demand := range cost.Demands {
			asked[demand.On] += runs * demand.Amount
		}
	}
	busiest := 0.0
	for id := range asked {
		busiest = max(busiest, busy(a.Info, asked, sim.ThingID(id)))
	}
	return busiest
}

// BoundWith is BusiestWith, or the pace of a chain that passes through none of those slots if that is slower.
func (a *Analysis) BoundWith(slots []int, share float64) float64 {
	bound := a.BusiestWith(slots, share)
	for _, limit := range a.Bounds {
		if isChain(limit) && !slices.ContainsFunc(limit.Chain, func(d Dependence) bool { return slices.Contains(slots, int(d.To)) }) {
			bound = max(bound, limit.Cycles)
		}
	}
	return bound
}

// busy is the cycles for which demands keep a thing busy. A group also carries whatever asks for some of
// its members.
func busy(info *sim.Info, asked []float64, id sim.ThingID) (cycles float64) {
	if asked[id] == 0 || info.Things[id].Capacity == 0 {
		return 0
	}
	for other, amount := range asked {
		if amount > 0 && covers(info, id, sim.ThingID(other)) {
			cycles += amount / float64(info.Things[id].Capacity)
		}
	}
	return cycles
}

// inOrderBound is the pace that waits for results would set on a machine where nothing
// overtakes: they add up even where no chain joins them. Chains that are limits already are
// taken as broken.
func inOrderBound(info *sim.Info, edges []Dependence, broken []chain) []Limit {
	edges = without(slices.Clone(edges), slices.Concat(broken...))
	const order = ^sim.ThingID(0)
	slots := int32(len(info.Code))
	for slot := range slots {
		edges = append(edges, Dependence{From: slot, To: (slot + 1) % slots, On: order, Distance: int((slot + 1) / slots)})
	}
	slowest := slowestChain(edges, int(slots))
	waits := slices.DeleteFunc(slices.Clone(slowest), func(edge Dependence) bool { return edge.On == order || edge.Latency <= 0 })
	if len(waits) == 0 || !slices.ContainsFunc(slowest, func(edge Dependence) bool { return edge.On == order }) {
		return nil
	}
	longest := slices.MaxFunc(waits, func(a, b Dependence) int { return a.Latency - b.Latency })
	limit := stallLimit(info, info.Things[longest.On].Kind, longest.On)
	for _, edge := range waits {
		limit.addWait(info, edge)
	}
	limit.Cycles, limit.Lines = slowest.pace(), sortedSet(limit.Lines)
	return []Limit{limit}
}

// covers reports whether every unit that can serve inner is one of outer's.
func covers(info *sim.Info, outer, inner sim.ThingID) bool {
	members := info.Things[outer].Members
	if outer == inner || slices.Contains(members, inner) {
		return true
	}
	some := info.Things[inner].Members
	return len(some) > 0 && !slices.ContainsFunc(some, func(unit sim.ThingID) bool { return !slices.Contains(members, unit) })
}

// users lists the lines that can run nowhere but on a unit or group.
func users(info *sim.Info, id sim.ThingID) (lines []int) {
	for slot, cost := range info.Costs {
		if slices.ContainsFunc(cost.Demands, func(d sim.Demand) bool { return d.Amount > 0 && covers(info, id, d.On) }) {
			lines = append(lines, info.Code[slot].Line)
		}
	}
	return sortedSet(lines)
}
