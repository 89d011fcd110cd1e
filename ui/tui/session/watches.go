package session

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// Location is a register or some memory, as the user named it. Names are what is kept, since saving the
// source can move a label.
type Location struct {
	Name     string
	Register string // empty for memory
	From, To uint64
	writes   *filter.Filter
}

// Locate reads the name of a register, a label of data, an address, or a label and an offset. A label
// alone stands for all that lies under it, and an address for a word.
func (s *Session) Locate(name string) (l Location, err error) {
	l.Name = strings.TrimSpace(name)
	base, offset, moved := strings.Cut(strings.ReplaceAll(name, " ", ""), "+")
	from, to, labelled := s.Setup.Extent(base)
	if address, err := strconv.ParseUint(base, 0, 64); err == nil {
		from, labelled, moved = address, true, true
	}
	by, badOffset := strconv.ParseUint(cmp.Or(offset, "0"), 0, 32)
	if l.From, l.To = from+by, max(to, from+1); moved {
		l.To = l.From + s.Setup.WordBytes
	}
	term := fmt.Sprintf("%#x..%#x", l.From, l.To-1)
	if !labelled {
		l.To, l.Register, term = 0, base, strconv.Quote(base)
	}
	if l.writes, err = filter.Compile("writes:"+term, s.Info); err != nil || badOffset != nil || moved && !labelled {
		return l, fmt.Errorf("there is no register or label of data called %s\ntype a name such as t0 or total, or an address such as 0x10010000 or table+8", l.Name)
	}
	return l, nil
}

// Watched lists the locations being watched that this run has.
func (s *Session) Watched() (list []Location) {
	for _, name := range s.Watches {
		if !s.ReadsInput() {
			break
		}
		if l, err := s.Locate(name); err == nil {
			list = append(list, l)
		}
	}
	return list
}

// ToggleWatch starts or stops watching a location.
func (s *Session) ToggleWatch(name string) error {
	if i := slices.Index(s.Watches, strings.TrimSpace(name)); i >= 0 {
		s.Notice, s.Watches = s.Watches[i]+" is no longer watched.", slices.Delete(s.Watches, i, i+1)
		return nil
	}
	l, err := s.Locate(name)
	if err == nil {
		s.Notice, s.Watches = "Watching "+l.Name+". Press c to run to the next write, or C to run back.", append(s.Watches, l.Name)
	}
	return err
}

// RunBackToWrite goes to the instruction that gave a location its value, and leaves a trail.
func (s *Session) RunBackToWrite(name string) error {
	l, err := s.Locate(name)
	if err == nil {
		s.Trail = append(s.Trail, s.Frame.Place)
		s.Do(seek.LastWrite(l.writes, l.Name))
	}
	return err
}

// withWatches adds to a target the cycles in which a write to one of some locations finishes.
func withWatches(t seek.Target, watched []Location) seek.Target {
	cycles, mayHold := t.Cycles, t.MayHold
	t.Cycles = func(r *sim.Record) []sim.Cycle {
		if r.End != sim.Never && slices.ContainsFunc(watched, func(l Location) bool { return l.writes.Match(r) }) {
			return append(cycles(r), r.End-1)
		}
		return cycles(r)
	}
	t.MayHold = func(s *sim.Summary) bool {
		return mayHold(s) || slices.ContainsFunc(watched, func(l Location) bool { return l.writes.MayMatch(s) })
	}
	return t
}
