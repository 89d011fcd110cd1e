package explain

// The critical path is the chain of events that sets a run's length. Each stage of each
// record names the event that enabled it, so the path is found by starting at the last event
// and following those back:
//
//	#3 issue ─4 own─▶ #3 executed ─0 register─▶ #9 issue ─4 own─▶ #9 executed ─1 own─▶ #9 retire
//
// Every cycle lies on exactly one edge, so the costs add up to the run. For totals, an
// instruction's own cycles are charged to the edge that waited for them: above, the
// register edge from #3 to #9 costs 4.

import (
	"cmp"
	"context"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// Event is an instruction's entry into a stage.
type Event struct {
	Seq   sim.Seq
	Slot  int32
	Stage uint8
	At    sim.Cycle
}

// Edge is a step of the critical path.
type Edge struct {
	From, To Event
	Cause    sim.Cause // NoCause for an instruction's own progress
	On       sim.ThingID
	Carried  bool // it comes from an earlier iteration
}

// Step totals the edges of one kind between two instructions.
type Step struct {
	Hop
	Times, Cycles int64
}

// Hop is what the edges of a Step have in common.
type Hop struct {
	From, To int32 // slots
	Cause    sim.Cause
	On       sim.ThingID
	Carried  bool
}

// Path is a critical path in totals, the costliest first.
type Path []Step

// CriticalPath walks the path through what is known of a source, from its end to its start,
// and shows each edge to visit unless that is nil. It holds only a few pages of records.
func CriticalPath(ctx context.Context, source sim.Source, visit func(Edge)) (Path, error) {
	return PathBetween(ctx, source, 0, source.Extent().End, visit)
}

// PathBetween is CriticalPath for part of a run. Until the walk has met the true path, which takes about a
// reorder buffer's instructions, it follows what held up only the last of them.
func PathBetween(ctx context.Context, source sim.Source, from, to sim.Cycle, visit func(Edge)) (Path, error) {
	extent := source.Extent()
	if to < extent.End {
		extent.Records, extent.End = source.SeqAt(to), to
	}
	last := lastEvent(source.Records(max(0, extent.Records-pagerSize), int(min(extent.Records, pagerSize))))
	if last.Seq == sim.Nobody {
		return nil, nil
	}
	totals := newPathTotals(last)
	totals.current.Cycles = int64(extent.End - last.At)
	records := pager{source: source}
	edges := 0
	first := walk(records.at, last, func(edge Edge) bool {
		totals.add(edge)
		if visit != nil {
			visit(edge)
		}
		edges++
		return edge.From.At >= from && (edges%pagerSize != 0 || ctx.Err() == nil)
	})
	totals.current.Cycles += int64(max(0, first.At-max(from, source.Info().FirstCycle)))
	return totals.path(), ctx.Err()
}

// lastEvent is the last stage of the record that ends last.
func lastEvent(records []sim.Record) Event {
	event, end := Event{Seq: sim.Nobody}, sim.Never
	for i := range records {
		r := &records[i]
		if r.Squashed || r.End == sim.Never || r.End < end {
			continue
		}
		if stage := r.StageAt(r.End - 1); stage >= 0 {
			event, end = eventOf(r, uint8(stage)), r.End
		}
	}
	return event
}

func eventOf(r *sim.Record, stage uint8) Event {
	return Event{r.Seq, r.Slot, stage, r.Stages[stage].At}
}

// walk follows enabling events back from one until they leave the records or visit says
// stop, and returns the earliest.
func walk(at func(sim.Seq) *sim.Record, event Event, visit func(Edge) bool) Event {
	for r := at(event.Seq); r != nil; {
		entry := r.Stages[event.Stage]
		enabler := at(entry.By)
		if enabler == nil || enabler.Stages[entry.From].At == sim.Never {
			break
		}
		edge := Edge{eventOf(enabler, entry.From), event, entry.Cause, entry.On, enabler.Iteration < r.Iteration}
		if r, event = enabler, edge.From; !visit(edge) {
			break
		}
	}
	return event
}

// pathTotals takes edges from last to first.
type pathTotals struct {
	steps   map[Hop]*Step
	current *Step // what an instruction's own cycles are charged to
}

func newPathTotals(last Event) *pathTotals {
	tail := &Step{Hop: Hop{From: last.Slot, To: last.Slot}, Times: 1}
	return &pathTotals{map[Hop]*Step{tail.Hop: tail}, tail}
}

func (t *pathTotals) add(edge Edge) {
	cycles := int64(edge.To.At - edge.From.At)
	// Keeping order at no cost only passes on whatever held up the older instruction.
	if edge.Cause != sim.NoCause && (edge.Cause != sim.Order || cycles > 0) {
		hop := Hop{edge.From.Slot, edge.To.Slot, edge.Cause, edge.On, edge.Carried}
		if t.current = t.steps[hop]; t.current == nil {
			t.current = &Step{Hop: hop}
			t.steps[hop] = t.current
		}
		t.current.Times++
	}
	t.current.Cycles += cycles
}

func (t *pathTotals) path() Path {
	var path Path
	for _, step := range t.steps {
		path = append(path, *step)
	}
	slices.SortFunc(path, func(a, b Step) int {
		return cmp.Or(cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From),
			cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.On, b.On), cmp.Compare(b.Times, a.Times))
	})
	return path
}

// Cycles is the cost of the whole path.
func (p Path) Cycles() (cycles int64) {
	for _, step := range p {
		cycles += step.Cycles
	}
	return cycles
}

// path returns the part of the critical path that crosses a window. Unless the window is a
// whole run, the walk starts short of its end, since a younger instruction may have held a
// unit; and its first steps do not count, since they show what held up one instruction
// rather than the run.
func (w *window) path() Path {
	whole := len(w.List) < sampleSize && len(w.List) > 0 && w.List[0].Seq == 0
	records := w.List
	if !whole {
		records = records[:len(records)*7/8]
	}
	last := lastEvent(records)
	if last.Seq == sim.Nobody {
		return nil
	}
	var edges []Edge
	first := walk(w.at, last, func(edge Edge) bool {
		edges = append(edges, edge)
		return true
	})
	totals := newPathTotals(last)
	for _, edge := range edges {
		if whole || edge.To.At <= last.At-(last.At-first.At)/4 {
			totals.add(edge)
		}
	}
	return totals.path()
}
