//go:build linux && amd64

package native

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// feed takes the threads' logs to the tape, on a goroutine of its own. The tracer copies them into
// batches, between the things that must be done in order with them. It waits if it gets too far ahead.
type feed struct {
	// The tracer's:
	cache *translate.Cache
	logs  map[*strand]*translate.Log

	mu       sync.Mutex
	filling  *batch
	full     chan *batch
	empty    chan *batch
	finished chan struct{}
	sated    atomic.Bool // it wants no more

	// Its own, until it has finished:
	tape     *capture.Tape
	progress *capture.Progress
	reader   *translate.Reader
	err      error
	calls    map[uint64]*call // that goroutines are in
	open     int              // calls
	threads  int              // that have run

	// While a call is awaited, a lead-in's worth of batches is held back. Those that fall out are only sifted.
	held, spare []*batch
	heldWords   int
}

type batch struct {
	words  []uint64
	steps  []step
	blocks []translate.Block
	urgent bool // the tracer waits for it
}

// step is a thread's records up to some word of the batch, or else something to do.
type step struct {
	strand *strand
	end    int
	do     func()
}

const (
	batchWords, batchSteps = 1 << 15, 1 << 10
	batches, mostHeld      = 8, 64
)

func newFeed(tape *capture.Tape, cache *translate.Cache, progress *capture.Progress) *feed {
	f := &feed{
		cache: cache, logs: map[*strand]*translate.Log{},
		filling: &batch{}, full: make(chan *batch, batches), empty: make(chan *batch, batches+1), finished: make(chan struct{}),
		tape: tape, progress: progress, reader: translate.NewReader(tape), calls: map[uint64]*call{},
	}
	for range batches {
		f.empty <- &batch{}
	}
	go f.run()
	return f
}

// collect takes what is new in a thread's log.
func (f *feed) collect(s *strand) {
	if records := f.logs[s].Take(); len(records) > 0 {
		f.add(step{strand: s}, records, false)
	}
}

func (f *feed) collectAll() {
	for s := range f.logs {
		f.collect(s)
	}
}

// then has the feed do something after all that has been collected.
func (f *feed) then(do func()) { f.add(step{do: do}, nil, false) }

func (f *feed) add(s step, records []uint64, now bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	b := f.filling
	b.words, b.blocks = append(b.words, records...), f.cache.Blocks()
	s.end, b.urgent = len(b.words), now
	if b.steps = append(b.steps, s); now || len(b.words) >= batchWords || len(b.steps) >= batchSteps {
		f.full <- b
		f.filling = <-f.empty
	}
}

// wait returns when all that has been collected has been fed.
func (f *feed) wait() {
	fed := make(chan struct{})
	f.add(step{do: func() { close(fed) }}, nil, true)
	<-fed
}

// finish returns when all has been fed. The tape is then the caller's.
func (f *feed) finish() {
	f.mu.Lock()
	if f.filling != nil {
		f.full <- f.filling
		f.filling = nil
		close(f.full)
	}
	f.mu.Unlock()
	<-f.finished
}

func (f *feed) run() {
	defer close(f.finished)
	// A program that has gone to sleep fills no batch, and its call may have ended in the one that is open.
	idle := time.NewTicker(50 * time.Millisecond)
	defer idle.Stop()
	for {
		select {
		case b, more := <-f.full:
			if !more {
				f.release(0)
				return
			}
			f.receive(b)
			if last := len(f.spare) - 1; last >= 0 {
				b, f.spare = f.spare[last], f.spare[:last]
			} else {
				b = &batch{}
			}
			f.empty <- b
		case <-idle.C:
			if f.mu.TryLock() {
				if f.filling != nil && len(f.full) == 0 && !f.mayWait(f.filling) {
					f.release(0)
					f.take(f.filling, false)
				}
				f.mu.Unlock()
			}
		}
	}
}

// mayWait reports whether a batch is sure to have no part of a call, and need not be read yet.
func (f *feed) mayWait(b *batch) bool {
	return f.tape.Header.Function != "" && f.open == 0 && !b.urgent && !translate.MayEnter(b.words)
}

func (f *feed) receive(b *batch) {
	f.held, f.heldWords = append(f.held, b), f.heldWords+len(b.words)
	if f.mayWait(b) {
		f.release(mostHeld)
	} else {
		f.release(0)
	}
}

// release takes the oldest batches, until at most some are held. If that is not 0, it sifts those that
// are too old for a lead-in.
func (f *feed) release(most int) {
	for len(f.held) > 0 {
		b := f.held[0]
		old := most > 0 && f.heldWords-len(b.words) >= capture.LeadInWords
		if !old && len(f.held) <= most {
			return
		}
		f.held, f.heldWords, f.spare = f.held[1:], f.heldWords-len(b.words), append(f.spare, b)
		f.take(b, old)
	}
}

func (f *feed) take(b *batch, sifted bool) {
	from := 0
	for _, s := range b.steps {
		if s.do != nil {
			s.do()
		} else {
			f.read(s.strand, b.words[from:s.end], b.blocks, sifted)
		}
		from = s.end
	}
	b.words, b.steps = b.words[:0], b.steps[:0]
	if f.err != nil || f.tape.Done() {
		f.sated.Store(true)
		f.progress.Done.Store(true)
	}
}

func (f *feed) read(s *strand, log []uint64, blocks []translate.Block, sifted bool) {
	if !s.hasRun {
		s.hasRun = true
		f.threads++
	}
	for len(log) > 0 && f.err == nil && !f.tape.Done() {
		gap := f.tape.Gap()
		if sifted {
			gap = math.MaxInt64
		}
		if gap >= translate.LeastSifted {
			var n int
			n, f.err = f.reader.Sift(log, blocks, gap)
			log = log[n:]
			continue
		}
		bound := uint64(math.MaxUint64)
		if s.call != nil {
			bound = s.call.entry
		}
		n, marker, err := f.reader.Read(log, blocks, bound)
		if s.call != nil && s.call.timed {
			f.tape.Ran(log[:n])
		} else {
			f.tape.RanElsewhere(log[:n])
		}
		f.follow(s, marker, f.reader.Stack)
		log, f.err = log[n:], err
	}
}
