package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// legend turns a log's own stages and times into those of a sim.Info.
type legend struct {
	info   *sim.Info
	stages [MaxStages + 1]uint8 // indexes into info.Stages, by the format's number
	period int64                // the log's units of time in a cycle
}

// newLegend takes the format's numbers for info.Stages. Any other stage is shown as the unnamed one.
func newLegend(info *sim.Info, order []uint8, period int64, sample []*passage) *legend {
	l := &legend{info: info, period: period}
	for number := range l.stages {
		l.stages[number] = uint8(max(0, slices.Index(order, unnamed)))
	}
	for i, number := range order {
		l.stages[number] = uint8(i)
	}
	info.Things = append(info.Things, sim.Thing{Name: "a result", Kind: sim.Register})
	info.FirstCycle = l.cycle(sample[0].steps[0].at)
	for _, p := range sample {
		info.FirstCycle = min(info.FirstCycle, l.cycle(p.steps[0].at))
	}
	return l
}

func (l *legend) cycle(time int64) sim.Cycle { return sim.Cycle(time / l.period) }

// end is the cycle after a passage's last. Its last stage takes at least one.
func (l *legend) end(p *passage) sim.Cycle {
	end := l.cycle(p.end)
	for _, step := range p.steps {
		end = max(end, l.cycle(step.at)+1)
	}
	return end
}

// time makes r the record of a passage, all but its text and note, reusing r's storage.
func (l *legend) time(r *sim.Record, seq sim.Seq, p *passage) {
	*r = sim.Record{
		Seq: seq, Inst: r.Inst, Slot: -1, Squashed: p.outcome == squashed, Unfinished: p.outcome == unfinished || p.outcome == abandoned, End: l.end(p),
		Stages: slices.Grow(r.Stages[:0], len(l.info.Stages)), Waits: r.Waits[:0], Producers: r.Producers[:0],
	}
	for range l.info.Stages {
		r.Stages = append(r.Stages, sim.Entry{At: sim.Never, By: sim.Nobody})
	}
	// A replayed instruction passes a stage again. The last pass is the one that counts, except
	// that of the stage in which it began.
	first, previous := l.stages[p.steps[0].stage], l.stages[p.steps[0].stage]
	r.Stages[first].At = l.cycle(p.steps[0].at)
	for _, step := range p.steps {
		stage, at := l.stages[step.stage], l.cycle(step.at)
		if stage != previous && stage != first {
			r.Stages[stage], previous = sim.Entry{At: at, By: seq, From: previous}, stage
		}
	}
	for _, s := range p.stalls {
		wait := sim.Wait{From: l.cycle(s.from), To: l.cycle(s.to), By: sim.Nobody, Cause: sim.Unknown}
		if sim.ThingID(s.kind) < l.dependency() {
			wait.On = sim.ThingID(s.kind)
		}
		wait.Stage = uint8(min(r.StageAt(wait.From)+1, len(r.Stages)-1))
		r.AddWait(wait)
	}
	for _, distance := range p.producers {
		r.Producers = append(r.Producers, sim.Producer{Seq: seq - sim.Seq(distance), On: l.dependency()})
	}
}

// addStageCycles adds a passage's time in each stage, over all its passes.
func (l *legend) addStageCycles(cycles []int64, p *passage) {
	until := l.end(p)
	for _, step := range slices.Backward(p.steps) {
		at := l.cycle(step.at)
		cycles[l.stages[step.stage]] += int64(until - at)
		until = at
	}
}

// dependency is the thing that a consumer reads from its producer. The log does not name it.
func (l *legend) dependency() sim.ThingID { return sim.ThingID(len(l.info.Things) - 1) }

func (l *legend) record(seq sim.Seq, p *passage) sim.Record {
	text := syntax.Printable(strings.ReplaceAll(string(p.label), `\n`, " "))
	r := sim.Record{Inst: &program.Instruction{Text: cmp.Or(strings.Join(strings.Fields(text), " "), fmt.Sprintf("(id %d)", p.id))}}
	l.time(&r, seq, p)
	switch p.outcome {
	case abandoned:
		r.Note = fmt.Sprintf("still in flight %d instructions later, which is the limit", MaxInFlight)
	case unfinished:
		r.Note = "in flight: the log does not say how it ends"
	default:
		if stage, ok := replayed(p); ok {
			r.Note = "replayed: it passed " + l.info.Stages[l.stages[stage]].Name + " more than once"
		}
	}
	return r
}

// replayed returns a stage that a passage came back to.
func replayed(p *passage) (stage uint8, ok bool) {
	var seen [MaxStages + 1]bool
	for i, step := range p.steps {
		if seen[step.stage] && step.stage != p.steps[i-1].stage {
			return step.stage, true
		}
		seen[step.stage] = true
	}
	return 0, false
}
