// Package session holds what is being explored, and is all that a pane sees.
//
// A Session is one run, the user's place in it and what has been found out about it; a Desk is
// the one or two on screen. Only this package holds a workload: it opens and varies them, and does
// all slow work in the background. Its state is changed only from Bubble Tea's Update.
package session

import (
	"context"
	"os"
	"reflect"
	"strings"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// Desk is what the sessions on screen share.
type Desk struct {
	Sides      []*Session // one, two that are compared, or none until something is chosen
	Focus      int
	Library    *Subject  // whose regions are the choice until then; nil for the lessons
	Unrun      []Subject // what the editor opens on until then, if anything
	BeforeSave *Subject  // what the last save replaced
	OnCompare  func()    // called when a second side opens

	Presenting bool
	FilterText string
	Watches    []string // the names of Locations
	Dialog     Dialog
	Notice     string // in the footer, until the next key
	Err        error  // over the view, until Esc or a save that mends it
	player
	workshop

	view     string
	visits   int // counts changes of view
	versions int // counts the runs that findings can be about
	shared   store
	watched  []string   // paths
	saving   sync.Mutex // held while an export is written

	trial    *Trial                 // nil unless the editor is open
	trying   *Task                  // of its latest text, until that is shown or fails
	building sync.Mutex             // held while a text of the editor's is read
	written  map[string]os.FileInfo // by path, what the editor has saved
}

// Dialog is whatever has taken every key from the view: a prompt, a picker, the help.
type Dialog interface {
	Key(tea.KeyMsg)
	Draw(Screen)
}

// Screen is the places that a dialog may draw over.
type Screen struct{ All, Body, Below, Footer canvas.Area }

// NewDesk returns a desk with nothing on it, whose work stops when the context ends.
func NewDesk(ctx context.Context) *Desk {
	return &Desk{player: player{speed: defaultSpeed}, workshop: workshop{Context: ctx, Updates: make(chan Update)}, shared: store{}, written: map[string]os.FileInfo{}}
}

// Side is the session that keys act on.
func (d *Desk) Side() *Session { return d.Sides[d.Focus] }

func (d *Desk) Comparing() bool { return len(d.Sides) == 2 }

// Editing reports whether the editor has the keys.
func (d *Desk) Editing() bool { return d.trial != nil }

// View is the name of the pane that was asked for; none is the first on offer.
func (d *Desk) View() string { return d.view }

// Show asks for a pane.
func (d *Desk) Show(view string) {
	if view != d.view {
		d.view, d.visits = view, d.visits+1
	}
}

// SetFilter filters every side.
func (d *Desk) SetFilter(text string) error {
	if _, err := filter.Compile(text, d.Side().Info); err != nil {
		return err
	}
	d.FilterText = strings.TrimSpace(text)
	for _, s := range d.Sides {
		s.Filter, _ = filter.Compile(text, s.Info)
		if r := s.Frame.Record; r == nil || !s.Filter.Match(r) {
			s.Do(seek.Release)
		}
	}
	d.Side().Do(seek.Approach)
	return nil
}

// store holds a value of each type that has been asked for.
type store map[reflect.Type]any

func kept[T any](in store) *T {
	of := reflect.TypeFor[T]()
	if in[of] == nil {
		in[of] = new(T)
	}
	return in[of].(*T)
}

// Own is a pane's state for one side, known by its type. It starts as the zero value, and is kept
// when the side is simulated again, after a save or with other settings.
func Own[T any](s *Session) *T { return kept[T](s.own) }

// Shared is the part of a pane's state that both sides have in common.
func Shared[T any](s *Session) *T { return kept[T](s.shared) }
