package isa

// Layout is what a reader of assembly must know to follow control flow through it.
type Layout struct {
	// InstructionBytes is the size that a numeric branch offset counts on; 0 if sizes vary.
	InstructionBytes int
	// DelaySlots says that, in machine code, the instruction after a branch runs before
	// the branch takes effect.
	DelaySlots bool
	// Marker holds the bytes that IACA and OSACA put after "mov 111" and "mov 222" to mark
	// the start and end of a region.
	Marker string
	// VectorTypes says that vector instructions depend on a setting made by earlier ones.
	VectorTypes bool
}

// Layout returns the instruction set's facts about control flow.
func (isa *ISA) Layout() Layout {
	switch isa.Arch {
	case X86:
		return Layout{Marker: "\x64\x67\x90"}
	case AArch64:
		return Layout{InstructionBytes: 4, Marker: "\xd5\x03\x20\x1f"}
	case RISCV:
		return Layout{InstructionBytes: 4, VectorTypes: true}
	case MIPS:
		return Layout{InstructionBytes: 4, DelaySlots: true}
	}
	return Layout{}
}
