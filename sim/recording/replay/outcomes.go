package replay

import (
	"sync"
	"sync/atomic"

	"github.com/pipescope/pipescope/sim/engine/unit/memory"
	"github.com/pipescope/pipescope/sim/engine/unit/outcome"
	"github.com/pipescope/pipescope/sim/recording"
)

// Outcomes is a recording on some caches and predictors, as sim.Stretches. They go through it once, in
// order and as far as is needed, and what each timed instruction meets is kept.
type Outcomes struct {
	*Recording
	Figures outcome.Figures

	log    outcome.Log
	starts []start      // by stretch
	known  atomic.Int64 // how many of those are

	working sync.Mutex
	oracle  *outcome.Oracle // nil before the first stretch, and after the last
	paths   [2]recording.Path
	err     error
}

type start struct {
	outcomes outcome.Reader
	after    uint64 // the address that follows the stretch; 0 at the end of a window
}

// On returns the recording on a core's caches and predictors.
func (r *Recording) On(figures outcome.Figures) *Outcomes {
	return &Outcomes{Recording: r, Figures: figures, starts: make([]start, len(r.stretches))}
}

func (o *Outcomes) Len() int { return len(o.stretches) }

func (o *Outcomes) Prepare(stretch int) error {
	for int(o.known.Load()) <= stretch {
		o.working.Lock()
		if next := int(o.known.Load()); next <= stretch && o.err == nil {
			o.err = o.foresee(next)
		}
		err := o.err
		if o.working.Unlock(); err != nil && int(o.known.Load()) <= stretch {
			return err
		}
	}
	return nil
}

// foresee goes through a stretch, and first through all that leads up to it.
func (o *Outcomes) foresee(stretch int) (err error) {
	s := o.stretches[stretch]
	w := &o.Windows[s.window]
	if stretch == 0 {
		o.oracle = outcome.NewOracle(o.Figures)
	}
	if s.part == 0 {
		if err := o.warm(w); err != nil {
			return err
		}
	}
	at := &o.starts[stretch]
	at.outcomes = o.log.Publish()
	if at.after, err = o.follow(w.Timed[s.part+1:], &o.log); err != nil {
		return err
	}
	if o.log.Publish(); int(o.known.Add(1)) == o.Len() {
		o.oracle, o.paths = nil, [2]recording.Path{}
	}
	return nil
}

// warm takes the oracle to a window's first timed part, which it leaves in paths[0].
func (o *Outcomes) warm(w *recording.Window) error {
	huge := make([]memory.Span, len(w.Huge))
	for i, pages := range w.Huge {
		huge[i] = memory.Span(pages)
	}
	o.oracle.SetHuge(huge)
	touched, err := o.Touched(w)
	for _, t := range touched {
		o.oracle.Touch(t.Address(), t&recording.Written != 0, t&recording.Executed != 0)
	}
	parts := append(w.LeadIn[:len(w.LeadIn):len(w.LeadIn)], w.Timed[0])
	if err == nil {
		err = o.Path(parts[0], &o.paths[0])
	}
	for i := 1; i < len(parts) && err == nil; i++ {
		_, err = o.follow(parts[i:], nil)
	}
	return err
}

// follow takes the oracle through paths[0], and replaces that by the first of the parts to come. It
// returns the address at which that starts.
func (o *Outcomes) follow(coming []recording.Part, log *outcome.Log) (after uint64, err error) {
	if len(coming) > 0 {
		if err := o.Path(coming[0], &o.paths[1]); err != nil {
			return 0, err
		}
		after = o.blocks[o.paths[1].Blocks[0]][0].address
	}
	path, words := &o.paths[0], o.paths[0].Words
	for i, id := range path.Blocks {
		next := after
		if i+1 < len(path.Blocks) {
			next = o.blocks[path.Blocks[i+1]][0].address
		}
		words = o.run(o.blocks[id], next, words, log)
	}
	o.paths[0], o.paths[1] = o.paths[1], o.paths[0]
	return after, nil
}

// run takes the oracle through a block, and returns the words that are left.
func (o *Outcomes) run(steps []step, next uint64, words []uint64, log *outcome.Log) []uint64 {
	for i := range steps {
		s := &steps[i]
		o.oracle.Begin(s.address)
		var first uint64
		if len(s.accesses) > 0 {
			first = words[0]
		}
		for n, access := range s.accesses {
			var a accessed
			if a, words = read(access, words); a.mode == recording.Prefetch {
				o.oracle.Prefetch(a.address)
			} else {
				o.oracle.Access(s.address+uint64(n)<<48, a.address, a.size, a.mode&recording.Store != 0)
			}
		}
		end := s.address + uint64(s.length)
		to, kind := end, s.kind
		if next == 0 {
			kind = 0
		} else if i == len(steps)-1 {
			to = next
		}
		if met := o.oracle.End(s.address, end, to, kind); log != nil {
			log.Append(met, first)
		}
	}
	return words
}
