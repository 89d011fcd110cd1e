package capture

import (
	"slices"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/words"
)

// spread times a whole run or, if that passes the limit, windows evenly spread over it. The run's
// length is not known, so it is cut into slots, each a lead-in and a timed stretch. At first all
// are kept. Whenever there are too many, every other one is dropped, and the stride doubles:
//
//	stride 1   ████████
//	stride 2   █ █ █ █ █ █ █ █
//	stride 4   █   █   █   █   █   █
type spread struct {
	*Tape
	leadIn, slot int64 // their lengths
	stride       int64
	path         *path // that is being packed; nil between windows
	until        int64 // the instruction at which that changes
	slots        int64 // that have started
}

const (
	mostWindows = 32
	// windowLines bounds the memory that waiting windows take. It is 64 MiB of the program's.
	windowLines = 1 << 20
)

func newSpread(t *Tape) *spread {
	timed := max(t.job.Limit/mostWindows, recording.MaxBlock)
	leadIn := min(timed/3, longestLeadIn)
	return &spread{Tape: t, leadIn: leadIn, slot: leadIn + timed, stride: 1}
}

func (s *spread) ran(records []uint64) {
	for len(records) > 0 {
		for s.Tape.ran >= s.until {
			s.turn()
		}
		most := s.until - s.Tape.ran
		if s.path != nil {
			s.path.pack(&s.packer, records, most)
		}
		rest, n := s.footprint.add(records, most)
		records, s.Tape.ran = rest, s.Tape.ran+n
	}
	s.timed = min(s.Tape.ran, s.job.Limit)
}

// Gap is how many instructions are sure to run before any is kept in a path.
func (t *Tape) Gap() int64 {
	s := t.spread
	if s == nil || s.path != nil {
		return 0
	}
	return (s.slots+s.stride-1)/s.stride*s.stride*s.slot - t.ran
}

// turn goes from a lead-in to its timed stretch, or from one slot to the next.
func (s *spread) turn() {
	if s.path != nil {
		s.path.end(&s.packer)
		if w := s.windows[len(s.windows)-1]; s.path == &w.leadIn {
			s.path, s.until = &w.timed, s.slots*s.slot
			return
		}
	}
	start := s.slots * s.slot
	s.path, s.until = nil, start+s.slot
	if s.slots%s.stride == 0 {
		s.path, s.until = &s.startWindow(s.footprint.take(windowLines)).leadIn, start+s.leadIn
		if len(s.windows) > mostWindows {
			s.thin()
		}
	}
	s.slots++
}

// thin drops every other window, and hands its lines to the next. The table of lines must be empty.
func (s *spread) thin() {
	kept := []*window{s.windows[0]}
	for i := 2; i < len(s.windows); i += 2 {
		w, lines := s.windows[i], s.footprint.lines
		if len(w.touched) < windowLines {
			for _, touch := range slices.Concat(s.windows[i-1].touched, w.touched) {
				lines.touch(touch.Address(), touch&flags)
			}
			w.touched = lines.take(windowLines)
		}
		kept = append(kept, w)
	}
	s.windows, s.stride = kept, 2*s.stride
}

// close returns the instructions that the program ran.
func (s *spread) close() int64 {
	if s.path != nil {
		s.path.end(&s.packer)
	}
	if s.Tape.ran <= s.job.Limit {
		whole := &window{}
		for _, w := range s.windows {
			whole.timed = append(append(whole.timed, w.leadIn...), w.timed...)
			whole.huge = union(slices.Concat(whole.huge, w.huge))
		}
		s.windows = []*window{whole}
		return s.Tape.ran
	}
	s.windows = slices.DeleteFunc(s.windows, func(w *window) bool { return len(w.timed) == 0 })
	var timed int64
	for _, w := range s.windows {
		timed += w.timed.instructions()
	}
	s.Note("Of %s, %s are recorded, in %s spread evenly over the run.",
		words.Count(s.Tape.ran, "instruction"), words.Thousands(timed), words.Count(len(s.windows), "window"))
	return s.Tape.ran
}
