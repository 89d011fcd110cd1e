package advise

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// forwarding proposes to match the widths of each load and the store that holds only part of it.
func (l *loop) forwarding() *proposal {
	var slots []int
	var settings []string
	var how string
	for _, edge := range l.analysis.Dependences() {
		// Of the ways in which a load gets its data from a store, only a failure can be relaxed.
		thing := l.analysis.Info.Things[edge.On]
		if thing.Kind != sim.Memory || thing.Relax == nil || !l.Code[edge.From].Has(isa.MayStore) {
			continue
		}
		if !slices.Contains(slots, int(edge.To)) {
			slots, settings = append(slots, int(edge.To)), thing.Relax
		}
		if how == "" {
			how = fmt.Sprintf("It reads %s, of which the store of %s at %s has just written only part, so it waits until that reaches the cache. "+
				"Put the value together in a register and store it whole, or read it in the pieces in which it was written.",
				words.Count(int(l.Strides[edge.To].Size), "byte"), words.Count(int(l.Strides[edge.From].Size), "byte"), l.Code[edge.From].Place())
		}
	}
	if slots == nil {
		return nil
	}
	p := l.propose(Forwarding, slots, nil, "make the load at %s match the store before it", how)
	p.settings = settings
	return p
}
