package sim

// Table is one of a machine's structures at one cycle, as plain printable text.
type Table struct {
	Title          string
	Detail         string // follows the title, and unlike it may change with the cycle: "hits 7, misses 2"
	Role           Role
	Columns        []string
	Rows           []Row
	Picture        Picture  // of a Screen
	Diagram        *Diagram // of a Schematic or a Closeup
	Used, Capacity int      // of a buffer; Capacity is 0 if it has no limit
	// LookUp, for a State table, gives the values at any location, whether or not it has a row. Each
	// comes as two cells: its offset in the location, and the value.
	LookUp func(Location) []Row
}

// Location is a register of an executing program, by name, or else the addresses From <= a < To.
type Location struct {
	Register string
	From, To uint64
}

func (t *Table) Heading() string {
	if t.Detail == "" {
		return t.Title
	}
	return t.Title + " (" + t.Detail + ")"
}

// Heads reports whether a row is a heading.
func (t *Table) Heads(row Row) bool { return len(row.Cells) == 1 && len(t.Columns) > 1 }

// Picture is a colour, 0xRRGGBB, for each pixel, a row at a time from the top.
type Picture struct {
	Width, Height int
	Pixels        []uint32
}

// Row is one entry of a structure. One with a single cell, among several columns, heads those after it.
type Row struct {
	Seq     Seq // the instruction that it is about, or Nobody
	Cells   []string
	Changed bool // in this cycle
}

// Role tells a view how a table is best drawn.
type Role uint8

const (
	Structure Role = iota // a queue, a status table, a predictor, a cache
	Events                // what happened in this cycle
	Latches               // a box for each row, left to right: the stage's name, then its lines
	Bypasses              // an arrow for each row: from a stage, to a stage, and a label
	State                 // the program's registers, memory or stack; a row starts with the register's names or the address
	Console               // the program's output, a line in each row
	Screen                // what the program has drawn, with no rows
	Schematic             // the machine as a diagram, with no rows
	Closeup               // a cache or a predictor as a diagram, with no rows
)
