package speculation

import (
	"math/rand/v2"
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

func predictor() *Predictor {
	return New(&spec.Speculation{Entries: 8192, History: 64, Indirect: 1024, Returns: 8, NearTargets: 8, Targets: 1024})
}

// turn is one of a loop that holds a conditional branch. It reports whether that is mispredicted.
func turn(p *Predictor, taken bool) bool {
	next := uint64(0x102)
	if taken {
		next = 0x110
	}
	marks, _ := p.Branch(0x100, 0x102, next, Conditional)
	p.Branch(0x120, 0x122, 0xf0, Always)
	return marks&sim.Mispredicted != 0
}

// rate is the share of some tries that go wrong, after as many to learn from.
func rate(wrong func(i int) bool) float64 {
	const n = 10000
	count := 0
	for i := range 2 * n {
		if wrong(i) && i >= n {
			count++
		}
	}
	return float64(count) / n
}

func TestDirections(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pattern := random.Perm(200)
	for _, c := range []struct {
		name        string
		taken       func(i int) bool
		least, most float64
	}{
		{"never", func(int) bool { return false }, 0, 0},
		{"every other time", func(i int) bool { return i%2 == 0 }, 0, 0},
		{"a loop within the history", func(i int) bool { return i%25 != 0 }, 0, 0},
		{"a loop beyond it", func(i int) bool { return i%100 != 0 }, 0.01, 0.011},
		{"a long pattern", func(i int) bool { return pattern[i%200] < 100 }, 0, 0.01},
		{"a coin", func(int) bool { return random.IntN(2) == 0 }, 0.48, 0.52},
		{"a die", func(int) bool { return random.IntN(10) == 0 }, 0.09, 0.13},
	} {
		p := predictor()
		if got := rate(func(i int) bool { return turn(p, c.taken(i)) }); got < c.least || got > c.most {
			t.Errorf("%s: %.4f are mispredicted, want %v to %v", c.name, got, c.least, c.most)
		}
	}
}

func TestABranchThatRepeatsAnotherIsPredicted(t *testing.T) {
	p, random := predictor(), rand.New(rand.NewPCG(1, 2))
	if got := rate(func(int) bool {
		coin := random.Uint64N(2)
		p.Branch(0x80, 0x82, 0x82+8*coin, Conditional)
		return turn(p, coin == 1)
	}); got > 0.01 {
		t.Errorf("%.4f are mispredicted", got)
	}
}

func TestTheReturnStackHoldsTheNewestCalls(t *testing.T) {
	const depth = 11
	p := predictor()
	for i := range uint64(depth) {
		p.Branch(0x1000*i, 0x1000*i+5, 0x1000*(i+1), Call)
	}
	for i := range uint64(depth) {
		to := 0x1000*(depth-1-i) + 5
		if marks, _ := p.Branch(to+0x1100, to+0x1101, to, Return|Indirect); marks&sim.Mispredicted != 0 != (i >= 8) {
			t.Errorf("return %d has marks %b", i, marks)
		}
	}
}

func TestIndirectTargets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name        string
		target      func(i int) int
		least, most float64
		marks       sim.Marks // when it is right
	}{
		{"one", func(int) int { return 3 }, 0, 0, 0},
		{"a pattern", func(i int) int { return []int{0, 1, 0, 2, 2, 0, 3}[i%7] }, 0, 0, sim.VariedTarget},
		{"any of four", func(int) int { return random.IntN(4) }, 0.73, 0.77, sim.VariedTarget},
	} {
		p := predictor()
		var last sim.Marks
		got := rate(func(i int) bool {
			marks, _ := p.Branch(0x100, 0x102, 0x200+16*uint64(c.target(i)), Indirect)
			if marks != sim.Mispredicted {
				last = marks
			}
			return marks == sim.Mispredicted
		})
		if got < c.least || got > c.most || last != c.marks {
			t.Errorf("%s: %.4f are mispredicted, and the rest have marks %b", c.name, got, last)
		}
	}
}

func TestTargetBuffers(t *testing.T) {
	for jumps, want := range map[uint64]sim.Marks{8: 0, 100: sim.FarTarget, 5000: sim.NewTarget} {
		p := predictor()
		for i := range 2 * jumps {
			pc, want := 16*(i%jumps), want
			if i < jumps {
				want = sim.NewTarget
			}
			if marks, _ := p.Branch(pc, pc+2, pc+16, Always); marks != want {
				t.Fatalf("jump %d of a loop of %d has marks %b, want %b", i, jumps, marks, want)
			}
		}
	}
}
