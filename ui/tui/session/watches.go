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
	sim.Location
	Name   string
	writes *filter.Filter
}

// Locate reads the name of a register, a label of data, an address, or a label and an offset. A label
// alone stands for all that lies under it, and an address for a word.
func (s *Session) Locate(name string) (Location, error) {
	base, offset, moved := strings.Cut(strings.ReplaceAll(name, " ", ""), "+")
	from, to, labelled := s.Setup.Extent(base)
	if address, err := strconv.ParseUint(base, 0, 64); err == nil {
		from, labelled, moved = address, true, true
	}
	by, badOffset := strconv.ParseUint(cmp.Or(offset, "0"), 0, 32)
	at := sim.Location{Register: base}
	if labelled && moved {
		at = sim.Location{From: from + by, To: from + by + s.Setup.WordBytes}
	} else if labelled {
		at = sim.Location{From: from, To: max(to, from+1)}
	}
	l, err := s.Called(strings.TrimSpace(name), at)
	if err != nil || badOffset != nil || moved && !labelled {
		return l, fmt.Errorf("there is no register or label of data called %s\ntype a name such as t0 or total, or an address such as 0x10010000 or table+8", l.Name)
	}
	return l, nil
}

// Called gives a location a name. It fails for a register that the program does not have.
func (s *Session) Called(name string, at sim.Location) (Location, error) {
	term := strconv.Quote(at.Register)
	if at.From != at.To {
		term = fmt.Sprintf("%#x..%#x", at.From, at.To-1)
	}
	writes, err := filter.Compile("writes:"+term, s.Info)
	return Location{at, name, writes}, err
}

// Watched lists the locations being watched that this run has. Finding one takes a pass over the code, so
// they are kept.
func (s *Session) Watched() []Location {
	if s.ReadsInput() && !slices.Equal(s.located.names, s.Watches) {
		s.located = located{names: slices.Clone(s.Watches)}
		for _, name := range s.Watches {
			if l, err := s.Locate(name); err == nil {
				s.located.list = append(s.located.list, l)
			}
		}
	}
	return s.located.list
}

// located is what some names stand for in a run.
type located struct {
	names []string
	list  []Location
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
func (s *Session) RunBackToWrite(l Location) {
	s.Trail = append(s.Trail, s.Frame.Place)
	s.Do(seek.LastWrite(l.writes, l.Name))
}

// withWatches adds to a target the cycles in which a write to one of some locations finishes.
func withWatches(t seek.Target, watched []Location) seek.Target {
	cycles, mayHold := t.Cycles, t.MayHold
	if watched != nil {
		t.Name += ", or write to what is watched"
	}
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
