package sim

import "github.com/pipescope/pipescope/machines/isa"

// Diagram is a machine in one cycle, as parts and the connections between them. An engine says what
// there is and what is happening in it; where it goes on a screen or a slide is for package figure.
type Diagram struct {
	Plan  Plan
	Parts []Part
	Links []Link

	// Of a Datapath.
	Steps   []Step
	Signals []Signal
}

// Plan is a way to arrange a diagram's parts.
type Plan uint8

const (
	Flow     Plan = iota // boxes in bands and columns, through which instructions move
	Datapath             // the textbook's, whose parts and wires package wiring names
)

// PartID names a part within its diagram.
type PartID string

// Part is a unit, a queue or a memory.
type Part struct {
	ID     PartID
	Title  string
	Note   string  // what it is doing, in a few words
	Alarm  bool    // it is full, starved or stalled
	Tokens []Token // the instructions in it, oldest first
}

// Token is an instruction in a part, and why it waits there, if it does.
type Token struct {
	Seq   Seq
	Cause Cause
	Tag   string // a few characters on how far it has got: M3
}

// Link is a wire or a bus.
type Link struct {
	From, To PartID
	Port     string // tells apart those that join the same parts
	Seq      Seq    // the instruction that uses it in this cycle, or Nobody
	Value    string // what it carries, if that is known
}

// Step is the instruction in one stage of a datapath, or in the whole of one that has no stages.
type Step struct {
	Name   string
	Token         // its Seq is Nobody if there is no instruction
	Text   string // the instruction
	Place  string // its address, or failing that its line
	State  string // what is out of the ordinary: stalled, flushed, bubble
	Alarm  bool   // that state costs a cycle
	Word   uint32
	Fields []isa.Field // of the word, from its highest bit; nil if it is not known
}

// Signal is a control line.
type Signal struct {
	Name, Value string
	At          PartID // the part that it controls
	Asserted    bool
	Alarm       bool // it stalls or flushes
}
