package job

import (
	"context"
	"fmt"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/unstated"
	"github.com/pipescope/pipescope/sim/words"
)

// Branch is how often a conditional branch ran, and was taken.
type Branch struct{ Count, Taken int64 }

// Bias is the share of its runs that went its usual way, from 0.5 to 1.
func (b Branch) Bias() float64 {
	return float64(max(b.Taken, b.Count-b.Taken)) / float64(max(b.Count, 1))
}

// UsuallyTaken says which way that is.
func (b Branch) UsuallyTaken() bool { return 2*b.Taken > b.Count }

// Biased is the share of its runs in which a branch must go one way to be worth merging.
const Biased = 0.99

func (e *Execution) Remarks(ctx context.Context, input *execute.Input) map[int][]Remark {
	bySlot, _ := e.Profile(ctx, input) // a run that stops short says so itself
	byLine := map[int]Branch{}
	for slot, in := range e.Image.Code() {
		if sum := byLine[in.Line]; in.Flow == isa.Branch && bySlot[slot].Count > 0 {
			byLine[in.Line] = Branch{sum.Count + bySlot[slot].Count, sum.Taken + bySlot[slot].Taken}
		}
	}
	remarks := map[int][]Remark{}
	for line, branch := range byLine {
		remarks[line] = []Remark{branch.remark()}
	}
	if line, remark := unstated.Check(e.Image, e.options, input); remark != nil {
		remarks[line] = append(remarks[line], Remark{"unstated", "Here " + remark.Message + ".", Warning})
	}
	return remarks
}

func (b Branch) remark() Remark {
	way, kind := "not taken", Fact
	if b.UsuallyTaken() {
		way = "taken"
	}
	if b.Bias() >= Biased {
		kind = Notable
	}
	full := fmt.Sprintf("This branch is taken %s of %s.", words.Thousands(b.Taken), words.Count(b.Count, "time"))
	return Remark{fmt.Sprintf("%.1f%% %s", 100*b.Bias(), way), full, kind}
}

// Profile executes the program and counts how its instructions go. If the run stops early, the
// counts so far come with the error.
func (e *Execution) Profile(ctx context.Context, input *execute.Input) (bySlot []Branch, err error) {
	im, _ := e.Image.CutShort(ctx, input)
	stream := im.Stream(input)
	bySlot = make([]Branch, len(stream.Code()))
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
