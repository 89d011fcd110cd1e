package seek

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// script is a source made of given records, which counts how many it is asked for.
type script struct {
	sim.Source
	records []sim.Record
	asked   int
}

const intervalRecords = 100

// newScript makes overlapping records that end out of order, of which some wait.
func newScript(length int, waitsEvery int) *script {
	s, random := &script{}, rand.New(rand.NewPCG(uint64(length), uint64(waitsEvery)))
	for seq := range length {
		begin := sim.Cycle(seq / 2)
		r := sim.Record{Seq: sim.Seq(seq), Slot: -1, Inst: &program.Instruction{}, Stages: []sim.Entry{{At: begin}}, End: begin + 2 + sim.Cycle(random.IntN(300))}
		if random.IntN(waitsEvery) == 0 {
			from := begin + sim.Cycle(random.Int64N(int64(r.End-begin-1)))
			r.Waits = []sim.Wait{{From: from, To: from + 1, Cause: sim.Register}}
		}
		s.records = append(s.records, r)
	}
	return s
}

func (s *script) Info() *sim.Info {
	return &sim.Info{Stages: make([]sim.Stage, 1), Things: make([]sim.Thing, 1)}
}

func (s *script) Extent() sim.Extent {
	return sim.Extent{End: sim.Cycle(len(s.records)/2 + 302), Records: sim.Seq(len(s.records)), Err: sim.ErrFinished}
}

func (s *script) Records(from sim.Seq, n int) []sim.Record {
	records := s.records[min(int(from), len(s.records)):min(int(from)+n, len(s.records))]
	s.asked += len(records)
	return slices.Clone(records)
}

func (s *script) SeqAt(cycle sim.Cycle) (seq sim.Seq) {
	for int(seq) < len(s.records) && s.records[seq].End <= cycle {
		seq++
	}
	return seq
}

func (s *script) Intervals() (intervals []*sim.Summary) {
	for chunk := range slices.Chunk(s.records, intervalRecords) {
		interval := sim.NewSummary(s.Info(), 0, chunk[0].Seq)
		for i := range chunk {
			interval.Add(&chunk[i])
		}
		intervals = append(intervals, interval)
	}
	return intervals
}

func (s *script) Total() *sim.Summary { return nil }

// waiters passes the records that wait.
type waiters struct{}

func (waiters) Match(r *sim.Record) bool     { return len(r.Waits) > 0 }
func (waiters) MayMatch(s *sim.Summary) bool { return s.Waited[sim.Register] > 0 }

func (s *script) stalls() (all []event) {
	for _, r := range s.records {
		for _, wait := range r.Waits {
			all = append(all, event{wait.From, r.Seq})
		}
	}
	slices.SortFunc(all, func(a, b event) int { return cmp.Or(cmp.Compare(a.cycle, b.cycle), cmp.Compare(a.seq, b.seq)) })
	return all
}

func whole(ctx context.Context, c *Cursor) *Frame {
	for {
		if f := c.Frame(ctx); !f.Partial {
			return f
		}
	}
}

func TestSearchVisitsEveryStallInOrder(t *testing.T) {
	for _, waitsEvery := range []int{8, 300} {
		source := newScript(1500, waitsEvery)
		stalls, c := source.stalls(), NewCursor(source)
		Visit(stalls[0].seq, stalls[0].cycle)(t.Context(), c)
		for _, way := range []Direction{Forward, Backward} {
			for _, want := range stalls[1:] {
				Search(Stalls(nil), way)(t.Context(), c)
				if got := (event{c.place.Cycle, c.place.Selected}); got != want {
					t.Fatalf("searching %+d reached %v, want %v", way, got, want)
				}
			}
			last := c.place
			if Search(Stalls(nil), way)(t.Context(), c); c.place != last || c.Frame(t.Context()).Notice == "" {
				t.Errorf("a search past the last stall moved to %v, or said nothing", c.place)
			}
			slices.Reverse(stalls)
		}
	}
}

func TestCancelledSearchStays(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := NewCursor(newScript(1000, 50))
	if Search(Stalls(nil), Forward)(ctx, c); c.place.Cycle != 0 || c.place.Pinned || c.notice != "" {
		t.Errorf("it moved to %v and said %q", c.place, c.notice)
	}
}

func TestRowsAreConsecutiveMatchesAroundTheSelection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := newScript(rapid.IntRange(1, 1500).Draw(t, "length"), rapid.SampledFrom([]int{1, 5, 200}).Draw(t, "every"))
		c, matches := NewCursor(source), source.records
		if c.View = (View{Rows: rapid.IntRange(1, 40).Draw(t, "rows"), Span: 40}); rapid.Bool().Draw(t, "filtered") {
			c.View.Filter = waiters{}
			matches = slices.DeleteFunc(slices.Clone(matches), func(r sim.Record) bool { return len(r.Waits) == 0 })
		}
		for range 8 {
			n := rapid.IntRange(-600, 600).Draw(t, "n")
			rapid.SampledFrom([]Motion{Step(sim.Cycle(n)), Move(n), Move(n % 3), Last, Release}).Draw(t, "motion")(t.Context(), c)
			f := whole(t.Context(), c)
			if len(f.Rows) != min(c.View.Rows, len(matches)) || len(matches) > 0 && f.Record == nil {
				t.Fatalf("%d rows of %d matches, with %v selected", len(f.Rows), len(matches), f.Record)
			}
			for i, row := range f.Rows {
				if want := matches[index(matches, f.Top)+i].Seq; row.Seq != want {
					t.Fatalf("row %d is #%d, want #%d", i, row.Seq, want)
				}
			}
		}
	})
}

func TestRareMatchesAreFoundBySummaryAndKept(t *testing.T) {
	source := newScript(50_000, 10_000)
	c := NewCursor(source)
	c.View = View{Rows: 20, Filter: waiters{}}
	found := len(whole(t.Context(), c).Rows)
	if found != len(source.stalls()) || source.asked > found*batchSize+mostInFlight {
		t.Errorf("found %d of %d, reading %d records", found, len(source.stalls()), source.asked)
	}
	source.asked = 0
	if Step(1)(t.Context(), c); whole(t.Context(), c) == nil || source.asked > 0 {
		t.Errorf("a step read %d records again", source.asked)
	}
}

func TestPinnedRecordShowsThoughFiltered(t *testing.T) {
	source := newScript(500, 50)
	c := NewCursor(source)
	c.View = View{Rows: 5, Filter: waiters{}}
	hidden := source.stalls()[0].seq + 1
	Select(hidden)(t.Context(), c)
	if f := whole(t.Context(), c); f.Record == nil || f.Record.Seq != hidden {
		t.Errorf("selected %v, want #%d", f.Record, hidden)
	}
}
