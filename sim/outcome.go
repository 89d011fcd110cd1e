package sim

// Level is a place in the memory hierarchy.
type Level uint8

const (
	NoLevel Level = iota
	L1
	L2
	L3
	DRAM
	Levels // how many there are
)

func (l Level) String() string { return [...]string{"", "L1", "L2", "L3", "memory"}[l] }

// Outcome is what one run of an instruction meets in a real core's caches and predictors. It
// follows from the path and the addresses alone, in program order, so it is known before the
// pipeline decides how long it all takes.
type Outcome struct {
	Marks Marks
	Code  Level  // where its bytes come from, if not from the first cache
	Guess uint64 // if it is mispredicted, the address at which the front end goes on
	Fills []Fill
}

// Marks are the yes-or-no parts of an Outcome, and of a Record.
type Marks uint8

const (
	Taken        Marks = 1 << iota // in a Record only
	Mispredicted                   // or a signal arrived after it
	FarTarget                      // a taken branch that only the last target buffer holds
	NewTarget                      // or that none does
	Decoded                        // it misses the micro-op cache
	MissedTLB                      // in a Record, its data's page needed a walk; in an Outcome, its code's did

	// VariedTarget, both marks together, is a rightly predicted indirect branch that has had several targets.
	VariedTarget = FarTarget | NewTarget
)

// Fill is a line, or a page's translation, that an instruction sets moving.
type Fill struct {
	Address uint64
	Lines   uint32 // how many, if it stands for part of a long copy; else 1
	Kind    FillKind
	From    Level
}

// FillKind is why a Fill is made.
type FillKind uint8

const (
	ForLoad    FillKind = iota
	ForStore            //
	AheadL1             // a prefetch into the first cache
	AheadL2             // and into the second
	WriteBack           // a dirty line leaves the last cache
	Translated          // the second TLB has the page
	Walked              // one step of a walk reads a page table's entry from a level
)

// Foreseen is a Stream that knows each Outcome on the machine that it was made for.
type Foreseen interface {
	Stream
	// Outcome is that of the instruction just executed, unless that is on a wrong path. It is
	// valid until the next fetch.
	Outcome() *Outcome
}
