package profile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// row is a function, a source line or an instruction; or it stands for those that cost too little to show.
type row struct {
	*explain.Hot
	id     id
	depth  int
	parent int // its row, or -1
	others bool
}

// id knows a row again when the figures have changed.
type id struct {
	function, name string
	slot           int // of an instruction; else -1
}

const othersName = "…"

// tree is the rows, as they were last laid out.
type tree struct {
	rows []row
	open map[id]bool
	of   layoutKey
	// chosen is the row that the user is on, even while the figures lack it. If it is nil, the cursor
	// follows the hottest line.
	chosen *id
}

type layoutKey struct {
	profile *sim.Profile
	filter  string
}

// A function or line is among the others if it has less than a share of the cycles, unless it is one of the
// few hottest in its parent, or is open or chosen.
const (
	leastShown  = 0.005
	leastLine   = 0.02
	fewestShown = 4
)

func (t *tree) layOut(s *session.Session) {
	t.rows, t.of = nil, layoutKey{s.Frame.Total.Profile, s.FilterText}
	t.addParts(s, -1, explain.ByFunction, nil)
}

func (t *tree) addParts(s *session.Session, parent int, grain explain.Grain, slots []int) {
	parts, function, depth := explain.HotSpots(s.Info, t.of.profile, grain, slots, s.Filter.InProfile(t.of.profile)), "", 0
	if parent >= 0 {
		function, depth = cmp.Or(t.rows[parent].id.function, t.rows[parent].id.name), t.rows[parent].depth+1
	}
	ranked, least := explain.Hottest(slices.Clone(parts), len(parts)), int64(0)
	if len(parts) > fewestShown+1 && grain != explain.ByInstruction {
		share := map[explain.Grain]float64{explain.ByFunction: leastShown, explain.ByLine: leastLine}[grain]
		least = min(ranked[fewestShown-1].Spent.Total(), int64(share*float64(t.of.profile.Spent.Total())))
	}
	switch grain {
	case explain.ByFunction:
		parts = ranked
	case explain.ByLine:
		place := func(hot *explain.Hot) (string, int) {
			in := s.Info.Code[hot.Slots[0]]
			if at := in.Origin(); !hot.Leaf {
				return at.File, at.Line
			}
			return "", 0
		}
		slices.SortStableFunc(parts, func(a, b *explain.Hot) int {
			fileA, lineA := place(a)
			fileB, lineB := place(b)
			return cmp.Or(cmp.Compare(fileA, fileB), lineA-lineB)
		})
	}
	others, left := row{Hot: &explain.Hot{}, id: id{function, othersName, -1}, depth: depth, parent: parent, others: true}, 0
	for _, hot := range parts {
		r := row{Hot: hot, id: id{function, hot.Name, -1}, depth: depth, parent: parent}
		if hot.Leaf {
			r.id.slot = hot.Hottest
		}
		if inUse := t.open[r.id] || t.chosen != nil && *t.chosen == r.id; hot.Spent.Total() < least && !t.open[others.id] && !inUse {
			others.Add(&hot.Spot)
			others.Hottest, left = hot.Hottest, left+1
			continue
		}
		if t.rows = append(t.rows, r); t.open[r.id] && !hot.Leaf {
			t.addParts(s, len(t.rows)-1, grain+1, hot.Slots)
		}
	}
	if left > 0 {
		others.Name = words.Thousands(left) + " more"
		t.rows = append(t.rows, others)
	}
}

// setOpen opens or closes a row. The map is copied, since a side that is simulated again shares it.
func (t *tree) setOpen(s *session.Session, of id, open bool) {
	t.open = maps.Clone(t.open)
	if t.open == nil {
		t.open = map[id]bool{}
	}
	t.open[of] = open
	t.layOut(s)
}

// hottestUnder returns the row of the costliest part of another, or that one if it is closed.
func (t *tree) hottestUnder(parent int) int {
	best := parent
	for i, r := range t.rows {
		if r.parent == parent && !r.others && (best == parent || r.Spent.Total() > t.rows[best].Spent.Total()) {
			best = i
		}
	}
	return best
}
