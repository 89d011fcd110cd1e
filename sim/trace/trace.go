// Package trace reads other simulators' pipeline logs, Kanata and gem5's O3PipeView, as a
// sim.Source.
//
// A log is read once, from start to end, so it may be compressed or come from a pipe:
//
//	lines ─▶ format ─▶ passages, in program order ─▶ summaries
//	                                              └▶ store: packed blocks in a temporary file
//
// Opening reads only a sample, which names the stages and fills the first screen. Extend reads
// the rest. Seeking unpacks one block, so memory does not grow with the log.
package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// Limits on a log. A longer label is shortened, and the kinds of stage and stall past their limits
// are shown as one. Passing any other is a fault.
const (
	MaxLineBytes  = 1 << 20
	MaxLabelBytes = 256
	MaxStages     = 64
	MaxStalls     = 64
	// MaxInFlight bounds the instructions between the oldest that is unfinished and the newest.
	MaxInFlight = 1 << 15
	// MaxEvents bounds each of one instruction's stages, stalls and dependencies.
	MaxEvents = 1024
	// MaxIndexBytes bounds the temporary file, which takes about a fifth of the plain log.
	MaxIndexBytes = 16 << 30
)

// sampleSize is how many instructions are read on opening, and batchSize how many Extend reads
// between looks at its context.
const sampleSize, batchSize = 4096, 1024

// ErrIndex is in the error of a trace whose index could not be written or read. The log may be
// sound, but only a part of it is known.
var ErrIndex = errors.New("the log's index in the temporary folder failed")

// Trace is a log. It implements sim.Source, and must be closed. Once it has been read, its extent's
// error is sim.ErrFinished or else lists the log's faults.
type Trace struct {
	name   string
	legend *legend
	closer io.Closer

	reading sync.Mutex // held by Extend, for these
	lines   *lines
	format  format

	mutex     sync.Mutex // for the rest
	store     store
	intervals *sim.Intervals
	open      *sim.Summary // of the records since the last interval
	extent    sim.Extent
	scratch   sim.Record
}

// Open starts to read a log of size bytes; 0 if that is not known. Closing the trace closes it.
func Open(name string, log io.ReadCloser, size int64) (*Trace, error) {
	t := &Trace{name: syntax.Printable(name), closer: log, scratch: sim.Record{Inst: new(program.Instruction)}}
	var err error
	if t.lines, err = newLines(name, log, size); err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	t.format = formatOf(t.lines.head())
	sample, err := t.read(nil, sampleSize)
	if len(sample) == 0 {
		if errors.Is(err, sim.ErrFinished) {
			err = fmt.Errorf("%s: there are no instructions in the Kanata or O3PipeView format\ngem5 logs them with --debug-flags=O3PipeView, on its O3 CPU", t.name)
		}
		return nil, err
	}
	t.legend = t.format.legend(sample, err != nil)
	info := t.legend.info
	t.intervals, t.open = sim.NewIntervals(info), sim.NewSummary(info, info.FirstCycle, 0)
	t.add(sample, err)
	return t, nil
}

// Close frees the log and its index.
func (t *Trace) Close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return errors.Join(t.store.close(), t.closer.Close())
}

// read appends the next n instructions to a batch. The error is what ended the log.
func (t *Trace) read(batch []*passage, n int) ([]*passage, error) {
	for len(batch) < n {
		p, err := t.format.next(t.lines)
		if err != nil {
			return batch, cmp.Or(t.lines.faults(err), sim.ErrFinished)
		}
		batch = append(batch, p)
	}
	return batch, nil
}

// add makes a batch known.
func (t *Trace) add(batch []*passage, ended error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, p := range batch {
		t.legend.time(&t.scratch, t.extent.Records, p)
		t.extent.End = max(t.extent.End, t.scratch.End)
		t.summarise(&t.scratch, p)
		t.extent.Records++
		if err := t.store.add(p, t.extent.End); err != nil {
			ended = t.indexError(err)
			break
		}
		t.format.recycle(p)
	}
	if t.extent.Progress, t.extent.Err = t.lines.progress(), cmp.Or(t.extent.Err, ended); ended != nil {
		t.extent.Progress = 1
	}
}

func (t *Trace) indexError(err error) error {
	return fmt.Errorf("%s: %w: %w\nit takes about a fifth of the plain log's size; TMPDIR (on Windows, TMP) names another folder", t.name, ErrIndex, err)
}

// summarise counts a record in the interval by whose end it and all older ones have ended.
func (t *Trace) summarise(r *sim.Record, p *passage) {
	for span := t.intervals.Span(); t.extent.End > t.open.From+span; span = t.intervals.Span() {
		t.open.To = t.open.From + span
		t.intervals.Add(t.open)
		t.open = sim.NewSummary(t.Info(), t.open.To, t.open.Next)
	}
	// A record has only the last pass of each stage, so time in stages is taken from the passage.
	r.Stages = r.Stages[:0]
	t.open.Add(r)
	if p.outcome == retired {
		t.legend.addStageCycles(t.open.StageCycles, p)
	}
	t.open.To = t.extent.End
}

func (t *Trace) Extend(ctx context.Context) {
	t.reading.Lock()
	defer t.reading.Unlock()
	batch := make([]*passage, 0, batchSize)
	for ctx.Err() == nil && t.Extent().Err == nil {
		t.add(t.read(batch, batchSize))
	}
}

func (t *Trace) Info() *sim.Info              { return t.legend.info }
func (t *Trace) Tables(sim.Cycle) []sim.Table { return nil }

func (t *Trace) Extent() sim.Extent {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.extent
}

func (t *Trace) Records(from sim.Seq, n int) []sim.Record {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	from = max(from, 0)
	records := make([]sim.Record, max(0, min(sim.Seq(n), t.extent.Records-from)))
	for i := range records {
		seq := from + sim.Seq(i)
		p := t.passage(seq)
		if p == nil {
			return records[:i]
		}
		records[i] = t.legend.record(seq, p)
	}
	return records
}

// passage returns nil if the index cannot be read back, and the extent then says so.
func (t *Trace) passage(seq sim.Seq) *passage {
	p, err := t.store.get(seq)
	if err != nil {
		t.extent.Err = t.indexError(err)
	}
	return p
}

func (t *Trace) SeqAt(cycle sim.Cycle) sim.Seq {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	blocks := t.store.blocks
	seq := sim.Seq(blockSize * sort.Search(len(blocks), func(i int) bool { return blocks[i].end > cycle }))
	for ; seq < t.extent.Records; seq++ {
		if p := t.passage(seq); p == nil || t.legend.end(p) > cycle {
			break
		}
	}
	return seq
}

func (t *Trace) Intervals() []*sim.Summary {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return append(slices.Clone(t.intervals.List), t.open.Clone())
}

func (t *Trace) Total() *sim.Summary {
	total := sim.NewSummary(t.Info(), t.Info().FirstCycle, 0)
	for _, interval := range t.Intervals() {
		total.Merge(interval, 1)
	}
	return total
}
