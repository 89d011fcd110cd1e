package ports

import (
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// Where one part claims groups that share some units, a careless choice for one group can
// leave another with none. These are the slower paths that such classes take.

// shortOnTrial deals units to groups that share some, each taking the highest left.
func (p *Pool) shortOnTrial(class *Class) *Claim {
	var taken [64]uint8
	free := p.free
	for i := range class.takes {
		claim := &class.takes[i]
		if claim.units&free == 0 {
			return claim
		}
		u := (claim.units & free).highest()
		if taken[u]++; int(taken[u]) == bits.OnesCount64(p.units[u].idle) {
			free &^= 1 << u
		}
	}
	return nil
}

// takeScarcestFirst serves the claims that have no choice, then the group with the fewest
// free units, and so on, so that no group takes the last unit of another.
func (p *Pool) takeScarcestFirst(class *Class, holder *Holder, uses *[]sim.Use) {
	choices := func(claim *Claim) int { return (claim.units & p.free).count() }
	var room [8]*Claim
	left := room[:0]
	for i := range class.takes {
		left = append(left, &class.takes[i])
	}
	for forced := false; len(left) > 0; forced = true {
		kept := left[:0]
		for i, claim := range left {
			if forced && i == 0 || choices(claim) <= 1 {
				p.take(claim, holder, uses)
			} else {
				kept = append(kept, claim)
			}
		}
		left = kept
		slices.SortFunc(left, func(a, b *Claim) int {
			if fewer := choices(a) - choices(b); fewer != 0 {
				return fewer
			}
			return p.layout.groups[a.group].source - p.layout.groups[b.group].source
		})
	}
}

// queueBehind serves a claim whose units the same part has just taken, as edited groups
// allow, by holding one of them for longer.
func (p *Pool) queueBehind(claim *Claim, holder sim.Seq) sim.Use {
	hold := p.soonest(claim.units)
	for i := range p.holds {
		if own := &p.holds[i]; claim.units.has(own.unit) && own.Seq == holder {
			hold = own
		}
	}
	use := sim.Use{From: hold.Until, Cycles: claim.Cycles, Unit: p.units[hold.unit].thing}
	hold.Until += sim.Cycle(claim.Cycles)
	return use
}
