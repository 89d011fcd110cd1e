package outcome

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/speculation"
)

func randomOutcome(random *rand.Rand) (o sim.Outcome) {
	if random.IntN(3) == 0 {
		return o
	}
	o.Marks, o.Code = sim.Marks(random.IntN(int(2*sim.MissedTLB))), sim.Level(random.IntN(int(sim.Levels)))
	if o.Marks&sim.Mispredicted != 0 {
		o.Guess = random.Uint64()
	}
	for range random.IntN(4) {
		o.Fills = append(o.Fills, sim.Fill{
			Address: random.Uint64() &^ (spec.LineBytes - 1), Lines: 1 + random.Uint32N(2)<<random.IntN(30),
			Kind: sim.FillKind(random.IntN(int(sim.Walked) + 1)), From: sim.Level(random.IntN(int(sim.Levels))),
		})
	}
	return o
}

func TestTheLogGivesBackWhatWasAppended(t *testing.T) {
	const n, middle = 10000, 6543
	random := rand.New(rand.NewPCG(1, 2))
	var log Log
	outcomes, readers := make([]sim.Outcome, n), map[int]Reader{}
	address := func(i int) uint64 { return uint64(i) * 0x123456789abcd }
	for i := range outcomes {
		if i == 0 || i == middle {
			readers[i] = log.Publish()
		}
		outcomes[i] = randomOutcome(random)
		log.Append(&outcomes[i], address(i))
	}
	if log.Publish(); len(log.packed) < 2 {
		t.Fatalf("only %d pages were packed", len(log.packed))
	}
	for from, reader := range readers {
		for i := from; i < n; i++ {
			if i%1000 == 0 {
				reader = reader.Clone()
			}
			if !reader.Next(address(i)) {
				t.Fatalf("it ends at %d", i)
			}
			got := *reader.Outcome()
			if got.Marks&sim.Mispredicted == 0 {
				got.Guess = 0
			}
			if !cmp.Equal(got, outcomes[i], cmpopts.EquateEmpty()) {
				t.Fatalf("outcome %d is %+v, want %+v", i, got, outcomes[i])
			}
		}
		if reader.Next(0) {
			t.Error("it goes on past the end")
		}
	}
}

func TestAReaderSeesOnlyWhatIsPublished(t *testing.T) {
	var log Log
	reader := log.Publish()
	if log.Append(&sim.Outcome{Marks: sim.Decoded}, 0); reader.Next(0) {
		t.Error("it read before Publish")
	}
	if log.Publish(); !reader.Next(0) || reader.Outcome().Marks != sim.Decoded {
		t.Errorf("after Publish it has %+v", reader.Outcome())
	}
}

func usualCore() *spec.Core {
	core := new(spec.Core)
	core.AssumeMemory()
	core.FrontEnd.CacheSize = 1024
	return core
}

func TestCodeIsDecodedUnlessTheMicroOpCacheHoldsIt(t *testing.T) {
	const length = 4
	for instructions, want := range map[uint64][3]int{256: {0, 0, 0}, 4096: {4096, 0, 0}, 16384: {16384, 16384 * length / spec.LineBytes, 0}} {
		o := NewOracle(FiguresOf(usualCore()))
		var got [3]int
		for i := range 2 * instructions {
			pc, next, kind := 0x10000+i%instructions*length, 0x10000+(i+1)%instructions*length, speculation.Kind(0)
			if next < pc {
				kind = speculation.Always
			}
			o.Begin(pc)
			met := o.End(pc, pc+length, next, kind)
			for n, so := range []bool{met.Marks&sim.Decoded != 0, met.Code == sim.L2, met.Marks&sim.Mispredicted != 0} {
				if so && i >= instructions {
					got[n]++
				}
			}
		}
		if got != want {
			t.Errorf("the second turn of a loop of %d: decoded, fetched from L2 and mispredicted are %v, want %v", instructions, got, want)
		}
	}
}

func TestASignalIsAMisprediction(t *testing.T) {
	o := NewOracle(FiguresOf(usualCore()))
	o.Begin(0x100)
	if met := o.End(0x100, 0x104, 0x9000, 0); met.Marks&sim.Mispredicted == 0 || met.Guess != 0x104 {
		t.Errorf("it gives %+v", met)
	}
}

func TestCoresThatDifferOnlyInTimesShareOutcomes(t *testing.T) {
	for setting, shared := range map[string]bool{
		"dram.latency=9": true, "l2.cycles_per_line=9": true, "l1d.misses=9": true, "l1d.set_gap=9": true, "tlb.walk=9": true,
		"branch.penalty=9": true, "branch.indirect_penalty=9": true, "branch.return_penalty=9": true,
		"l2.size=65536": false, "l2.hashed=true": false, "tlb.page=16384": false, "prefetch.stream=9": false, "branch.history=9": false,
	} {
		key, value, _ := strings.Cut(setting, "=")
		variant := usualCore()
		if err := (&spec.Machine{Spec: variant}).Set(key, []string{value}); err != nil {
			t.Fatal(err)
		}
		if got := FiguresOf(variant) == FiguresOf(usualCore()); got != shared {
			t.Errorf("%s: shared is %v", setting, got)
		}
	}
}
