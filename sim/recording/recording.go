// Package recording is the file that keeps a real run: the code that ran, its path, and the
// addresses that it touched. It holds no values. The packages under it make recordings.
//
// A recording is a list of windows. Each is a stretch of the run that is to be timed, and is led
// in by what ran before it, which is only there to warm the caches and predictors:
//
//	      lines touched        lead-in          timed
//	run ··┊···············┊───────────────┊━━━━━━━━━━━━━━━━┊···· the next window
//	      oldest to newest      path and addresses
package recording

// Format is the version of the file that this release writes. Every earlier one must keep opening.
const Format = 1

// Limits on a recording. A recorder stops before it passes one, and a reader refuses a file that has.
const (
	MaxBytes        = 4 << 30
	MaxWindows      = 1024
	MaxInstructions = 1 << 30 // in all paths, lead-ins included
	MaxCode         = 4 << 20 // instructions in all blocks
	MaxBlock        = 256     // instructions in one
	MaxAccesses     = 64      // of one instruction: a gather's elements
	MaxLines        = 1 << 21 // touched before one window
)

// Header says what was recorded, and where.
type Header struct {
	Arch     string  `json:"arch"`               // the Name of an isa.Arch
	Program  string  `json:"program"`            // its name, without its folder or arguments
	Function string  `json:"function,omitempty"` // empty for a whole run
	CPU      string  `json:"cpu,omitempty"`      // the built-in machine that it ran on; empty under emulation
	Caches   []Cache `json:"caches,omitempty"`   // that computer's data caches, from the first level
	Virtual  bool    `json:"virtual,omitempty"`  // it is a virtual machine
}

// Cache is the shape of one level.
type Cache struct {
	Bytes int `json:"bytes"`
	Ways  int `json:"ways"`
}

// Block is instructions that lie together, and ran from the first to the last. Blocks may overlap.
type Block struct {
	Address      uint64
	Instructions []Instruction
	Exit         Exit
}

// Instruction is machine code, and the memory that it touches each time that it runs.
type Instruction struct {
	Bytes    string
	Accesses []Access // implicit ones too, in the order made
}

// Access is one that an instruction makes. A path gives its address.
type Access struct {
	// Size is in bytes. If it is 0 the path gives that too, after the address; there, 0 means that
	// nothing was touched. So it is for a repeated string instruction, or a masked element.
	Size uint16
	Mode Mode
}

// Mode is what an access does.
type Mode uint8

const (
	Load Mode = 1 << iota
	Store
	Prefetch // alone: nothing waits for it
)

// Exit is how a block's last instruction passes control on. A block may also be followed by one
// that its exit does not lead to, when a signal arrives.
type Exit uint8

const (
	FallsThrough Exit = iota
	Branches          // conditionally
	Jumps
	JumpsIndirectly
	Calls
	CallsIndirectly
	Returns
	CallsSystem
	exits
)

// End is the address after the block.
func (b *Block) End() uint64 {
	end := b.Address
	for i := range b.Instructions {
		end += uint64(len(b.Instructions[i].Bytes))
	}
	return end
}

// Words is how many addresses and sizes a path gives for each run of the block.
func (b *Block) Words() (n int) {
	for i := range b.Instructions {
		for _, access := range b.Instructions[i].Accesses {
			if n++; access.Size == 0 {
				n++
			}
		}
	}
	return n
}

// BlockID numbers blocks from 0, in the order defined.
type BlockID int32

// Path is a stretch of a run: its blocks in order and, one after another, their words.
type Path struct {
	Blocks []BlockID
	Words  []uint64
}

// LineBytes is the grain of Touch.
const LineBytes = 64

// Touch is a line of memory that was used: its address, with flags in the low bits.
type Touch uint64

const (
	Written Touch = 1 << iota
	Executed
)

// Address is that of the line's first byte.
func (t Touch) Address() uint64 { return uint64(t) &^ (LineBytes - 1) }

// Range is the addresses From <= a < To.
type Range struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// Names says what the code is called, and where it came from.
type Names struct {
	Symbols []Symbol `json:"symbols,omitempty"`
	Lines   []Line   `json:"lines,omitempty"`
}

// Symbol is a function.
type Symbol struct {
	Range
	Name   string `json:"name"`             // demangled; empty if the code has no symbol
	Module string `json:"module,omitempty"` // the file that holds it, without its folder
	Offset uint64 `json:"offset,omitempty"` // its address as that file's listing gives it
}

// Line is a line of the source, and the code that was made from it.
type Line struct {
	File   string  `json:"file"` // without its folder
	Number int     `json:"number"`
	Text   string  `json:"text,omitempty"`
	Code   []Range `json:"code"`
}

// Ending says how a recording came to an end.
type Ending struct {
	// Ran is the instructions that the function's calls, or else the program, ran in all, whether
	// timed or not; 0 if that is not known.
	Ran   int64    `json:"ran,omitempty"`
	Notes []string `json:"notes,omitempty"` // what the recording leaves out, as sentences
}
