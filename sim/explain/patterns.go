package explain

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
)

// Advise says what in the code makes an instruction miss or be mispredicted, and what would do instead.
// It is empty if the instruction loses more to something else. It replays the run near a typical stall.
func Advise(source sim.Source, slot int, spot *sim.Spot) string {
	switch in := source.Info().Code[slot]; spot.Spent.Worst() {
	case sim.Branch:
		return adviseBranch(in, spot)
	case sim.Cache:
		const around = 2048
		var w window
		w.List = source.Records(max(0, spot.Typical.Seq-around), 2*around)
		advice := w.adviseAccess(int32(slot))
		if advice != "" && 3*spot.MissedTLB > spot.Count {
			advice += fmt.Sprintf(". %s of them also miss the TLB, which huge pages would mend", percent(spot.MissedTLB, spot.Count))
		}
		return advice
	}
	return ""
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(1, whole)))
}

func adviseBranch(in *program.Instruction, spot *sim.Spot) string {
	missed, rarer := percent(spot.Mispredicted, spot.Count), min(spot.Taken, spot.Count-spot.Taken)
	figures := fmt.Sprintf("it is taken %s of the time, and mispredicted %s", percent(spot.Taken, spot.Count), missed)
	switch {
	case in.Flow == isa.Return:
		return "a return that the return stack has lost, " + missed + " of the time. Shallower calls would do"
	case in.Flow != isa.Branch:
		return "a jump whose target has no pattern: it is mispredicted " + missed + " of the time. Grouping the work by kind would do"
	case 5*rarer >= spot.Count && 2*spot.Mispredicted >= rarer:
		return "a branch on random data: " + figures + ". Sorted data, or a conditional move, would do"
	case 2*spot.Mispredicted >= rarer:
		return "a branch whose rare way cannot be foreseen, as at the end of a loop whose length varies: " + figures + ". Longer or equal runs would do"
	}
	return "a branch whose pattern is only partly learnt: " + figures
}

// adviseAccess goes by the addresses of an instruction's runs, and where they come from.
func (w *window) adviseAccess(slot int32) string {
	var addresses []uint64
	var last *sim.Record
	chained, steps := 0, map[int64]int{}
	for i := range w.List {
		if r := &w.List[i]; r.Slot == slot && r.Served != sim.NoLevel && !r.Squashed {
			if last != nil {
				steps[int64(r.Address-last.Address)]++
			}
			if last, addresses = r, append(addresses, r.Address); w.chases(r) {
				chained++
			}
		}
	}
	const fewest = 4
	if len(addresses) < fewest {
		return ""
	}
	if 2*chained > len(addresses) {
		return "a dependent chain of misses: each address comes from the load before, so no two overlap. An array, or several chains walked at once, would do"
	}
	for step, times := range steps {
		if 2*times > len(addresses) {
			return adviseStride(max(step, -step))
		}
	}
	return fmt.Sprintf("accesses with no pattern, spread over %s. Less data, a sorted order or a prefetch some way ahead would do", words.Bytes(slices.Max(addresses)-slices.Min(addresses)))
}

func adviseStride(step int64) string {
	if step <= spec.LineBytes {
		return "a stream through more data than the first caches hold. Smaller elements, or more work in each pass, would do"
	}
	const fewSets = 9 // zero bits, with which a stride reaches an eighth of a first cache's sets
	crowded := ""
	if bits.TrailingZeros64(uint64(step)) >= fewSets {
		crowded = ", and those lines crowd into a few of its sets"
	}
	return fmt.Sprintf("a stride of %s that defeats the cache: each access takes a new line%s. Walking the data in the order that it lies, or in blocks, would do", words.Count(step, "byte"), crowded)
}

// chases reports whether a load's address comes down a chain on which one load, itself or another, runs
// twice with different addresses. A list's other fields are read so, as well as its links.
func (w *window) chases(load *sim.Record) bool {
	const furthest = 32
	var queue []*sim.Record
	for _, p := range load.Producers {
		if producer := w.at(p.Seq); producer != nil && slices.ContainsFunc(load.Inst.Reads, func(read isa.Access) bool { return read.Address && writes(producer.Inst, read) }) {
			queue = append(queue, producer)
		}
	}
	loaded := map[int32]uint64{load.Slot: load.Address}
	for i := 0; i < min(len(queue), furthest); i++ {
		if r := queue[i]; r.Served != sim.NoLevel && r.Inst.Has(isa.MayLoad) {
			if address, again := loaded[r.Slot]; again && address != r.Address {
				return true
			}
			loaded[r.Slot] = r.Address
		}
		for _, p := range queue[i].Producers {
			if producer := w.at(p.Seq); producer != nil && !slices.Contains(queue, producer) {
				queue = append(queue, producer)
			}
		}
	}
	return false
}

// writes reports whether an instruction makes what another reads, other than by stepping its own base.
func writes(in *program.Instruction, read isa.Access) bool {
	return slices.ContainsFunc(in.Writes, func(write isa.Access) bool {
		return !write.Address && slices.ContainsFunc(write.Units, func(unit isa.RegUnit) bool { return slices.Contains(read.Units, unit) })
	})
}
