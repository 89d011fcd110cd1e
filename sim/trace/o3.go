package trace

// gem5 prints an instruction's times, in ticks, when it destroys the instruction:
//
//	O3PipeView:fetch:<tick>:<pc>:<micro-pc>:<seq>:<disassembly>
//	O3PipeView:decode:<tick>        and likewise rename, dispatch, issue and complete
//	O3PipeView:retire:<tick>:store:<tick>
//
// So records come out of order, and are sorted here through a heap. Tick 0 is a stage that was
// not reached, and an instruction that did not retire was squashed.

import (
	"bytes"
	"cmp"
	"container/heap"
	"fmt"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

const (
	o3Prefix = "O3PipeView:"
	o3Fetch  = o3Prefix + "fetch:"
)

var o3Stages = [...]sim.Stage{
	{Name: "fetch", Cell: "F", Then: "-", Meaning: "fetched", Doing: "has been fetched"},
	{Name: "decode", Cell: "D", Then: "-", Meaning: "decoded", Doing: "has been decoded"},
	{Name: "rename", Cell: "N", Then: "-", Meaning: "renamed", Doing: "has been renamed"},
	{Name: "dispatch", Cell: "P", Then: "=", Meaning: "waiting to issue", Doing: "has been dispatched, and has yet to issue"},
	{Name: "issue", Cell: "I", Then: "e", Meaning: "executing", Doing: "is executing"},
	{Name: "complete", Cell: "C", Then: "·", Meaning: "done", Doing: "is done, but has yet to retire"},
	{Name: "retire", Cell: "R", Then: "R", Meaning: "retired", Doing: "has retired"},
	{Name: "store", Cell: "S", Meaning: "stored", Doing: "has stored its value"},
}

const o3Dispatch, o3Issue, o3Complete, o3Retire, o3Store = 3, 4, 5, 6, 7

type o3 struct {
	pool
	current  *passage // being read
	lines    uint8    // a bit for each stage that current has had a line for
	usual    uint8    // the same, of the last instruction that retired
	pending  byID
	seen     [MaxInFlight]int64 // recent sequence numbers plus 1, each at its remainder
	returned int64              // the least sequence number that can still be put in order
	microOps bool               // some instruction has several
	ended    error
}

func (g *o3) next(log *lines) (*passage, error) {
	for g.ended == nil && len(g.pending) < MaxInFlight {
		line, err := log.next()
		rest, ok := bytes.CutPrefix(line, []byte(o3Prefix))
		if !ok { // the simulated program's own output may stand before a record, on the same line
			_, rest, ok = bytes.Cut(line, []byte(o3Prefix))
		}
		if ok {
			g.read(log, &fields{rest: rest, separator: ':'})
		} else if err == nil && log.partial && bytes.HasPrefix([]byte(o3Prefix), line) {
			err = errCutOff
		}
		if g.ended = err; err != nil && g.current != nil {
			g.finish(unfinished)
		}
	}
	if len(g.pending) == 0 {
		return nil, g.ended
	}
	p := heap.Pop(&g.pending).(*passage)
	g.returned = max(g.returned, p.id+1)
	return p, nil
}

func (g *o3) read(log *lines, f *fields) {
	name, tick := f.name(), f.number()
	stage := slices.IndexFunc(o3Stages[:o3Store], func(s sim.Stage) bool { return s.Name == string(name) })
	switch {
	case string(name) == "thread": // an extension that Konata reads
	case stage < 0 || f.bad || tick < 0:
		log.skip("expected a stage and a tick after " + o3Prefix)
	case stage == 0:
		g.begin(log, tick, f)
	case g.current == nil:
		log.skip("no fetch line says which instruction this is")
	case g.lines>>stage != 0:
		log.skip("the instruction is past this stage")
	case stage == o3Retire:
		g.retire(log, tick, f)
	default:
		g.reach(stage, tick)
	}
}

func (g *o3) begin(log *lines, tick int64, f *fields) {
	if g.current != nil {
		log.flaw("the instruction before this one has no retire line")
		g.finish(unfinished)
	}
	pc, micro, seq := f.name(), f.number(), f.number()
	switch {
	case f.bad || seq < 0:
		log.skip("expected an address, a micro-op's number and a sequence number after the tick")
		return
	case g.seen[seq%MaxInFlight] == seq+1:
		log.flaw("sequence number %d is used twice, so the log mixes several cores or runs", seq)
	case seq < g.returned:
		log.flaw("sequence number %d comes more than the limit of %d instructions late, so it is out of order", seq, MaxInFlight)
	}
	p := g.take(seq)
	if p.addLabel(pc); micro != 0 {
		p.addLabel(fmt.Appendf(nil, ".%d", micro))
		g.microOps = true
	}
	p.addLabel([]byte(": "))
	p.addLabel(f.rest)
	p.steps, p.end = append(p.steps, step{0, tick}), tick
	g.current, g.lines, g.seen[seq%MaxInFlight] = p, 1, seq+1
}

// reach puts a stage no earlier than the one before, as Konata does. When gem5 issues an
// instruction again, it overwrites the tick of issue but may keep that of an earlier completion.
func (g *o3) reach(stage int, tick int64) {
	g.lines |= 1 << stage
	if p := g.current; tick > 0 {
		p.end = max(p.end, tick)
		p.steps = append(p.steps, step{uint8(stage), p.end})
	}
}

func (g *o3) retire(log *lines, tick int64, f *fields) {
	if tick == 0 {
		g.finish(squashed)
		return
	}
	// A line whose start is damaged looks like any other output, and shows only by its absence.
	if missing := cmp.Or(g.usual, 1<<o3Retire-1) &^ g.lines; missing != 0 {
		log.flaw("this instruction has no %s line", o3Stages[bits.TrailingZeros8(missing)].Name)
	}
	g.usual = g.lines
	g.reach(o3Retire, tick)
	if string(f.name()) == "store" {
		if stored := f.number(); f.bad {
			log.flaw("expected a tick after store")
		} else {
			g.reach(o3Store, stored)
		}
	}
	g.finish(retired)
}

func (g *o3) finish(outcome outcome) {
	g.current.outcome = outcome
	heap.Push(&g.pending, g.current)
	g.current = nil
}

// legend takes a cycle to be the longest time that divides all those of the sample. Completions
// and stores are left out, since the memory system answers between the core's clock edges.
func (g *o3) legend(sample []*passage, _ bool) *legend {
	var period int64
	for _, p := range sample {
		for _, step := range p.steps {
			if step.stage != o3Complete && step.stage != o3Store {
				period = gcd(period, step.at-sample[0].steps[0].at)
			}
		}
	}
	period = max(period, 1)
	info := &sim.Info{
		Machine: "gem5 O3PipeView log", Stages: o3Stages[:], Admit: o3Dispatch, Issue: o3Issue,
		Things: []sim.Thing{{Name: "stall", Kind: sim.Unknown}},
		Notes:  []string{fmt.Sprintf("A cycle is taken to be %d ticks. The log gives no dependencies or stalls.", period)},
	}
	if g.microOps {
		info.Notes = append(info.Notes, "Each micro-op counts as an instruction.")
	}
	return newLegend(info, []uint8{0, 1, 2, o3Dispatch, o3Issue, o3Complete, o3Retire, o3Store}, period, sample)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// byID is a heap.
type byID []*passage

func (h byID) Len() int           { return len(h) }
func (h byID) Less(i, j int) bool { return h[i].id < h[j].id }
func (h byID) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byID) Push(p any)        { *h = append(*h, p.(*passage)) }

func (h *byID) Pop() any {
	last := len(*h) - 1
	p := (*h)[last]
	*h = (*h)[:last]
	return p
}
