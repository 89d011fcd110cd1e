package prepare

// A real core steps the base of `str d0, [x0], #8` with a micro-op of its own, in one cycle.
// LLVM's models have the new base wait for the whole instruction, and so for the data stored.
// A loop that loads, works and stores through one pointer then seems to be one long chain.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// detachWriteBacks frees base registers from their accesses. Where a load would wait for a
// store's step, that step is taken as free, as the stack engine's are.
func (b *builder) detachWriteBacks(plans []plan) {
	if !b.Core.Renamer.WriteBack || b.Core.InOrder {
		return
	}
	loadedFrom := map[isa.Reg]bool{}
	for slot := range plans {
		for _, read := range plans[slot].Instruction.Reads {
			if read.Address && plans[slot].loads() {
				loadedFrom[read.Reg] = true
			}
		}
	}
	for slot := range plans {
		p := &plans[slot]
		i := slices.IndexFunc(p.Instruction.Writes, func(write isa.Access) bool { return write.Address })
		if i < 0 || p.loads() == p.stores() {
			continue
		}
		step := &p.Timing.Writes[i]
		step.Latency = min(step.Latency, 1)
		step.Ignored = step.Ignored || p.stores() && loadedFrom[p.Instruction.Writes[i].Reg]
	}
}
