// Package profile is the view of where a real run's cycles went: a CPI stack, and then its functions,
// their source lines and their instructions.
package profile

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/timeline"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

type view struct {
	tree
	widget.Rows
	info *sim.Info // that the rows are of
}

// Pane is the Profile view.
func Pane() pane.Pane {
	return pane.Pane{
		Name: "Profile", Draw: draw, Below: drawBelow, Extra: 2, Move: move, Selects: true, Line: line, Pairs: true,
		Offered: func(s *session.Session) bool { return s.Info.Width > 0 },
		Opens:   func(s *session.Session) bool { return s.Simulated() && s.Setup.Program.File.Excerpt || s.Lesson != nil },
		Keys: []pane.Binding{
			{Group: pane.Selection, Keys: widget.Keys("enter"), Meaning: "Profile: go to a typical stall", Hint: "typical stall", Rank: 1, Do: visit},
			{Group: pane.Selection, Back: widget.Keys("left h"), Keys: widget.Keys("right l"), Meaning: "Profile: close, open a row", Hint: "open", Rank: 1, Go: unfold},
		},
	}
}

// fewRows is how many fit on a small screen. If it has room, the hottest line opens too.
const fewRows = 12

// current brings a side's view up to date with its figures and its filter.
func current(s *session.Session) *view {
	v := session.Own[view](s)
	if v.of == (layoutKey{s.Frame.Total.Profile, s.FilterText}) {
		return v
	}
	if v.info != nil && v.info != s.Info && v.info.File() == s.Info.File() && v.chosen == nil {
		v.choose() // the settings have changed, perhaps for this very row
	}
	v.info = s.Info
	if v.layOut(s); v.chosen != nil {
		v.Cursor = max(0, slices.IndexFunc(v.rows, func(r row) bool { return r.id == *v.chosen }))
	} else if len(v.rows) > 0 {
		v.open = nil
		v.setOpen(s, v.rows[0].id, true)
		v.Cursor = v.hottestUnder(0)
		if line := v.rows[v.Cursor]; !line.Leaf && len(v.rows)+len(line.Slots) <= fewRows {
			v.setOpen(s, line.id, true)
		}
	}
	return v
}

func (v *view) selected() *row {
	if len(v.rows) == 0 {
		return nil
	}
	return &v.rows[widget.Clamp(v.Cursor, 0, len(v.rows)-1)]
}

// choose keeps the cursor on its row from now on.
func (v *view) choose() {
	if r := v.selected(); r != nil {
		v.chosen = new(r.id)
	}
}

func move(s *session.Session, lines int) {
	v := current(s)
	v.Cursor = widget.Clamp(v.Cursor+lines, 0, len(v.rows)-1)
	v.choose()
}

// unfold opens the row and goes to its hottest part or, backwards, closes it or the one that it is in.
func unfold(s *session.Session, way int) {
	v := current(s)
	r := v.selected()
	defer v.choose()
	switch {
	case r == nil:
	case way > 0:
		v.setOpen(s, r.id, !r.Leaf)
		v.Cursor = v.hottestUnder(v.Cursor)
	case v.open[r.id]:
		v.setOpen(s, r.id, false)
	case r.parent >= 0:
		v.Cursor = r.parent
		v.setOpen(s, v.rows[r.parent].id, false)
	}
}

func line(s *session.Session) int {
	if r := current(s).selected(); r != nil {
		return s.Info.Code[r.Hottest].Line
	}
	return 0
}

func visit(s *session.Session) {
	if r := current(s).selected(); r != nil && r.others {
		unfold(s, 1)
	} else if r != nil {
		stall := s.Frame.Total.Profile.Spots[r.Hottest].Typical
		s.Jump(stall.Seq, stall.Cycle)
		s.Show(timeline.Name)
	}
}

func draw(a canvas.Area, s *session.Session) {
	v, profile := current(s), s.Frame.Total.Profile
	switch a = a.Inset(1, 0); {
	case profile.Spent.Total() == 0:
		a.Centre(a.H/2, widget.Muted.Of("Warming the caches…"))
		return
	case a.H > 6:
		drawStack(a.Row(0), &profile.Spent)
		_, a = a.SplitY(min(2, a.H/6))
	}
	heading, a := a.SplitY(1)
	first, end := v.Show(len(v.rows), a.H)
	table := newTable(s, v.rows, a.W)
	table.drawHeading(heading)
	if len(v.rows) == 0 {
		a.Centre(a.H/2, widget.Muted.Of("No instruction that ran passes the filter."))
	}
	for i := first; i < end; i++ {
		a.Row(i - first).OnClick(func(int, int) {
			defer v.choose()
			if v.Cursor != i {
				v.Cursor = i
			} else {
				v.setOpen(s, v.rows[i].id, !v.open[v.rows[i].id])
			}
		})
		table.drawRow(a.Row(i-first), &v.rows[i], v.open[v.rows[i].id], i == v.Cursor)
	}
	if r, spare := v.selected(), a.H-(end-first); r != nil && spare > 0 {
		if label := table.label(r, widget.Plain); r.depth+len("+ ")+label.Width() > table.names {
			lines := label.Wrap(a.W, 2) // whole, since its row cuts it short
			_, under := a.SplitY(end - first + widget.Clamp(spare-len(lines), 0, 1))
			under.Lines(lines)
		}
	}
	widget.Scrollbar(a.Sub(0, 0, a.W+1, a.H), first, len(v.rows))
}
