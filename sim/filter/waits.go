package filter

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// waited returns a totalled scope's cycles of waiting, by cause.
func (s scope) waited() *[sim.Causes]int64 {
	if s.slot == anySlot || s.interval.Slots == nil {
		return &s.interval.Waited
	}
	return &s.interval.Slots[s.slot].Waited
}

func (c *compiler) stall(name string) (condition, *syntax.SpanError) {
	if name == "*" || strings.EqualFold(name, "any") {
		return c.wait(span{1, unbounded}), nil
	}
	if hazard, err := c.hazard(name); err == nil {
		return hazard, nil
	}
	names := []string{"any"}
	for cause := sim.NoCause + 1; cause < sim.Causes; cause++ {
		if names = append(names, cause.String()); strings.EqualFold(name, cause.String()) {
			return condition{
				holds: func(r *sim.Record) bool {
					return slices.ContainsFunc(r.Waits, func(w sim.Wait) bool { return w.Cause == cause })
				},
				within: func(s scope) share { return possibly(!s.totalled() || s.waited()[cause] > 0) },
			}, nil
		}
	}
	return condition{}, unknown("cause", name, names)
}

func (c *compiler) hazard(name string) (condition, *syntax.SpanError) {
	var names []string
	for hazard := sim.RAW; hazard <= sim.Control; hazard++ {
		if names = append(names, hazard.String()); strings.EqualFold(name, hazard.String()) {
			stalled := c.wait(span{1, unbounded})
			return condition{
				holds: func(r *sim.Record) bool {
					return slices.ContainsFunc(r.Waits, func(w sim.Wait) bool { return w.Hazard == hazard })
				},
				within: func(s scope) share { return min(some, stalled.within(s)) },
			}, nil
		}
	}
	return condition{}, unknown("hazard", name, names)
}

// unit matches the use of a unit or of a group's member, and a wait for the unit or for a group
// that has it. Buffers and widths, which are only waited for, count as units.
func (c *compiler) unit(pattern string) (condition, *syntax.SpanError) {
	things := c.info.Things
	used, awaited := make([]bool, len(things)), make([]bool, len(things))
	var names []string
	for id, thing := range things {
		if thing.Kind == sim.Unit {
			names = append(names, thing.Name)
		}
		if thing.Kind != sim.Register && glob(pattern, thing.Name) {
			used[id] = true
			for _, member := range thing.Members {
				used[member] = true
			}
		}
	}
	if !slices.Contains(used, true) {
		return condition{}, unknown("unit", pattern, names)
	}
	for id, thing := range things {
		awaited[id] = used[id] || slices.ContainsFunc(thing.Members, func(member sim.ThingID) bool { return used[member] })
	}
	needs := c.needing(awaited)
	return condition{
		holds: func(r *sim.Record) bool {
			return slices.ContainsFunc(r.Uses, func(use sim.Use) bool { return used[use.Unit] && use.Cycles > 0 }) ||
				slices.ContainsFunc(r.Waits, func(w sim.Wait) bool {
					// A reserved group also holds up instructions that would use only part of it.
					return awaited[w.On] && (r.Slot < 0 || needs[r.Slot])
				})
		},
		within: func(s scope) share {
			if s.interval == nil {
				return possibly(needs[s.slot])
			}
			for id, total := range s.interval.Things {
				if used[id] && total.Busy > 0 || awaited[id] && (total.Waited > 0 || !s.totalled()) {
					return some
				}
			}
			return none
		},
	}, nil
}

// needing tells, by slot, which instructions could use one of a set of things. Their costs tell
// only of units, so any of them could need a buffer.
func (c *compiler) needing(things []bool) []bool {
	needs := slices.Repeat([]bool{true}, len(c.info.Code))
	for id, wanted := range things {
		if wanted && c.info.Things[id].Kind != sim.Unit {
			return needs
		}
	}
	for slot, cost := range c.info.Costs {
		needs[slot] = slices.ContainsFunc(cost.Demands, func(d sim.Demand) bool { return things[d.On] })
	}
	return needs
}
