package classroom

import "github.com/pipescope/pipescope/machines/isa"

// Encoding is an instruction as memory holds it. Only an executing program has one.
type Encoding struct {
	Word     uint32
	HasWord  bool
	Length   uint64
	Constant uint64 // what it gives the ALU beside its registers
}

// Encoding returns that of an instruction with values.
func (c *Core) Encoding(f *Flight) (e Encoding) {
	e.Word, e.HasWord, e.Length, e.Constant = c.stream.(encoder).Encoded(f.Slot)
	return e
}

type encoder interface {
	Encoded(slot int32) (word uint32, hasWord bool, length, constant uint64)
}

// ISA is the instruction set of the code, or nil if there is none.
func (m *Model) ISA() *isa.ISA { return m.isa }

// ReadName is the name of one of an instruction's Reads, as the source has it.
func (m *Model) ReadName(f *Flight, read int) string { return m.spelling(f.Inst, f.Inst.Reads[read]) }

// Paused reports whether the instructions have already made the moves of cycle Now.
func (c *Core) Paused() bool { return c.paused }
