package isa

// Datapath is what differs between the textbook's datapaths for two instruction sets.
type Datapath struct {
	// Extender names the unit that widens an instruction's constant.
	Extender string
	// FromNext says that a branch's offset counts instructions from the next, and not bytes from its own address.
	FromNext bool
	// Absolute lists the jumps that give all of their target but its highest four bits.
	Absolute Words
	// Fields returns the format of a machine word, from its highest bit.
	Fields func(word uint32) []Field
	// Destination returns RegDst, which chooses the field that names the result's register. It is
	// nil if that is always the same field.
	Destination func(*Instruction) int `nil:"ok"`
}

// Field is a run of bits in a machine word.
type Field struct {
	Name, Short string
	Bits        int
	Signed      bool
}
