package sim

// Diagram is a machine in one cycle, as parts and the connections between them. An engine says what
// there is and what is happening in it; where it goes on a screen or a slide is for package figure.
type Diagram struct {
	Plan  Plan
	Parts []Part
	Links []Link
}

// Plan is a way to arrange a diagram's parts.
type Plan uint8

const (
	Flow Plan = iota // boxes in bands and columns, through which instructions move
)

// PartID names a part within its diagram.
type PartID string

// Part is a unit, a queue or a memory.
type Part struct {
	ID     PartID
	Title  string
	Tokens []Token // the instructions in it, oldest first
}

// Token is an instruction in a part, and why it waits there, if it does.
type Token struct {
	Seq   Seq
	Cause Cause
}

// Link is a wire or a bus.
type Link struct {
	From, To PartID
	Seq      Seq    // the instruction that uses it in this cycle, or Nobody
	Value    string // what it carries, if that is known
}
