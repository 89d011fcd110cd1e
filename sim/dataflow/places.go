package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// Place is what some code does to memory.
type Place struct {
	Load, Store bool
	// The bytes start at Offset from an origin, which is address 0 unless the analysis set it.
	// Size is 0 if they are not known.
	Offset int64
	Size   int
	origin origin
}

// origin is the part of an address that is not known: base + index*scale + symbol.
type origin struct {
	base, index, scale uint64
	symbol             string
}

// Apart reports whether two places certainly have no byte in common: they have one origin, and
// offsets that differ by their sizes or more. Offsets are compared in their low 32 bits, which
// 32-bit arithmetic keeps exact.
func (p Place) Apart(q Place) bool {
	distance := int(int32(q.Offset - p.Offset))
	return p.Size > 0 && q.Size > 0 && p.origin == q.origin && (distance <= -q.Size || distance >= p.Size)
}

// Touches reports whether an instruction loads or stores, and which.
func Touches(in *program.Instruction) (loads, stores bool) {
	loads, stores = in.Has(isa.MayLoad), in.Has(isa.MayStore)
	for _, m := range in.Memory {
		loads, stores = loads || m.Load, stores || m.Store
	}
	return loads, stores
}

// Places follows straight-line code with no calls, assuming nothing, and gives each piece of it a
// place. If addressOf is not nil, it says where some labels are.
func (a *Analyser) Places(pieces [][]*program.Instruction, addressOf func(label string) (uint64, bool)) []Place {
	places, r := make([]Place, len(pieces)), newRehearsal(a.isa, a)
	for i, code := range pieces {
		for _, in := range code {
			if in.Instruction == nil {
				r.forget()
				places[i] = Place{Load: true, Store: true}
				continue
			}
			if loads, stores := Touches(in); loads || stores {
				p := Place{}
				if !places[i].Load && !places[i].Store && len(in.Memory) == 1 && a.isPlain(in.Memory[0]) {
					p = r.place(in.Memory[0]).resolved(addressOf)
				}
				p.Load, p.Store = places[i].Load || loads, places[i].Store || stores
				places[i] = p
			}
			r.execute(in, a.isa.Sums(in.Instruction), nil, 0)
		}
	}
	return places
}

// isPlain reports whether an address is made only of whole general registers and a displacement.
func (a *Analyser) isPlain(m isa.MemoryOperand) bool {
	return m.Segment == 0 && !slices.ContainsFunc([]isa.Reg{m.Base, m.Index}, func(reg isa.Reg) bool {
		return reg != 0 && (a.isa.Registers[reg].Class != isa.GeneralRegs || a.isa.Registers[reg].Bits < 32)
	})
}

// resolved puts a label's address, if that is known, in place of its name.
func (p Place) resolved(addressOf func(string) (uint64, bool)) Place {
	if p.origin.symbol != "" && addressOf != nil {
		if address, ok := addressOf(p.origin.symbol); ok {
			p.origin.symbol, p.Offset = "", p.Offset+int64(address)
		}
	}
	return p
}

// Stepped returns the register to which a sum only adds a constant.
func Stepped(sum isa.Sum) (isa.Reg, bool) {
	if len(sum.Terms) != 1 || sum.Terms[0].Scale != 1 || sum.Symbol != "" || sum.To == isa.InMemory {
		return 0, false
	}
	return sum.Terms[0].Reg, sum.Terms[0].Reg != isa.InMemory
}
