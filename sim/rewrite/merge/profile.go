package merge

import (
	"context"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
)

// Branch is how often a conditional branch ran, and was taken.
type Branch struct{ Count, Taken int64 }

// Bias is the share of its runs that went its usual way, from 0.5 to 1.
func (b Branch) Bias() float64 {
	return float64(max(b.Taken, b.Count-b.Taken)) / float64(max(b.Count, 1))
}

// UsuallyTaken says which way that is.
func (b Branch) UsuallyTaken() bool { return 2*b.Taken > b.Count }

// Profile executes a program and counts its branches, by line. If the run stops early, the
// counts so far come with the error.
func Profile(ctx context.Context, im *execute.Image, input *execute.Input) (map[int]Branch, error) {
	bySlot, err := profile(ctx, im, input)
	byLine := map[int]Branch{}
	for slot, in := range im.Code() {
		if sum := byLine[in.Line]; in.Flow == isa.Branch {
			byLine[in.Line] = Branch{sum.Count + bySlot[slot].Count, sum.Taken + bySlot[slot].Taken}
		}
	}
	return byLine, err
}

func profile(ctx context.Context, im *execute.Image, input *execute.Input) (bySlot []Branch, err error) {
	bySlot = make([]Branch, len(im.Code()))
	stream := im.Stream(input)
	for op := new(sim.Op); err == nil && stream.Fetch(op); {
		if err = stream.Execute(op); err != nil {
			break
		}
		if bySlot[op.Slot].Count++; op.Taken {
			bySlot[op.Slot].Taken++
		}
		if err = stream.Commit(op.Seq); err == nil && op.Seq%(1<<20) == 0 {
			err = ctx.Err()
		}
	}
	return bySlot, err
}
