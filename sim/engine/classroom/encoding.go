package classroom

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
)

// Encoding returns an instruction as memory holds it, if the stream knows.
func (c *Core) Encoding(f *Flight) sim.Encoding {
	if stream, knows := c.stream.(encoder); knows {
		return stream.Encoded(f.Slot)
	}
	return sim.Encoding{}
}

type encoder interface {
	Encoded(slot int32) sim.Encoding
}

// ISA is the instruction set of the code, or nil if there is none.
func (m *Model) ISA() *isa.ISA { return m.isa }

// ReadName is the name of one of an instruction's Reads, as the source has it.
func (m *Model) ReadName(f *Flight, read int) string { return m.spelling(f.Inst, f.Inst.Reads[read]) }

// Paused reports whether the instructions have already made the moves of cycle Now.
func (c *Core) Paused() bool { return c.paused }
