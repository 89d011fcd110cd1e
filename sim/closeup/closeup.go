// Package closeup holds what a diagram shows of the inside of a cache or a branch predictor, at the
// end of a cycle.
package closeup

// Cache is a cache's lines, and the accesses that led to them.
type Cache struct {
	Name                 string
	Sets, Ways, LineSize int
	Policy               string
	WritesBack           bool // its lines can be dirty
	Counts               [Outcomes]int64

	// Lines run set by set, from line First of the cache. A large cache gives those around the last access.
	First int
	Lines []Line

	Last   *Access // nil until there has been one
	Recent []Visit // oldest first, ending with that one
}

// Line is one way of a set.
type Line struct {
	Tag          uint64
	Valid, Dirty bool
}

// Outcome is how an access fares. Misses are of Hill's three kinds.
type Outcome uint8

const (
	Hit        Outcome = iota
	Compulsory         // a cache of any size would have missed
	Capacity           // a fully associative one of this size would, replacing the least recently used
	Conflict           // that one would have hit
	Outcomes           // how many there are
)

func (o Outcome) String() string {
	return [Outcomes]string{"hit", "compulsory", "capacity", "conflict"}[o]
}

// Visit is where an access went, and how it fared.
type Visit struct {
	Set     int32
	Outcome Outcome
}

// Access is a Visit in full.
type Access struct {
	Visit
	Cycle       int64
	Address     uint64
	Read, Write bool
	Way         int  // -1 for a store that misses and takes no line
	Victim      Line // what a miss replaced, if that was valid
}

// Predictor is a table of saturating counters, and the branches that have trained it.
type Predictor struct {
	Name         string
	Bits         int // of each counter: 1 or 2
	Entries      int
	HistoryBits  int // of the global history that is mixed into the index, if any is
	History      uint32
	Branches     []Branch // conditional ones that have resolved, in the order of the code
	Last         *Move    // nil until one has
	InitialState uint8
}

// Branch is what one branch has done.
type Branch struct {
	Slot, Counter int32 // its index in the code, and the counter that it last used
	Runs, Wrongs  int64
	// A bit for each of its last Remembered runs, the latest lowest.
	Taken, Wrong uint64
	State        uint8 // of that counter now; the upper half of the states guess taken
}

// Remembered is how many of a branch's runs are kept.
const Remembered = 64

// Move is the step that a counter took when a branch resolved.
type Move struct {
	Cycle          int64
	Slot, Counter  int32
	From, To       uint8
	Guessed, Taken bool
}
