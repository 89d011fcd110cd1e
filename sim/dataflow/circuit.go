package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// Circuit is how values flow round a path that is repeated: through registers, and through places in
// memory that stay the same, such as a spill's. Its lists are by slot.
type Circuit struct {
	*program.Path
	Strides         []sim.Stride
	Inputs, Outputs [][]Link
	set             *isa.ISA
}

// Link takes a value from the instruction that makes it to one that reads it.
type Link struct {
	From, To int
	Read     *isa.Access // nil if it goes through memory
	// Stepped says that the value is the producer's own base register, moved on, and not its result.
	Stepped bool
}

// Carried reports whether the value is from the iteration before.
func (l Link) Carried() bool { return l.From >= l.To }

// IsAddress reports whether the value is read to form an address.
func (l Link) IsAddress() bool { return l.Read != nil && l.Read.Address }

// NewCircuit links a path whose Strides are given.
func NewCircuit(set *isa.ISA, path *program.Path, strides []sim.Stride) *Circuit {
	c := &Circuit{Path: path, Strides: strides, Inputs: make([][]Link, len(path.Code)), Outputs: make([][]Link, len(path.Code)), set: set}
	type writer struct {
		slot    int32 // from 1
		stepped bool
	}
	registers, memory := make([]writer, set.RegUnits), map[uint64]int{}
	// The first pass finds what an iteration leaves for the next.
	for pass := range 2 {
		for slot, in := range path.Code {
			for i := 0; pass == 1 && i < len(in.Reads) && !IgnoresInputs(in); i++ {
				for _, unit := range in.Reads[i].Units {
					if w := registers[unit]; w.slot > 0 {
						c.link(Link{int(w.slot) - 1, slot, &in.Reads[i], w.stepped})
					}
				}
			}
			isa.ApplyShifts(in.Shifts, registers)
			for _, write := range in.Writes {
				for i := 0; i < len(write.Units) && !set.Registers[write.Reg].Constant; i++ {
					registers[write.Units[i]] = writer{int32(slot) + 1, write.Address || write.Unawaited}
				}
			}
			if in.Flow == isa.Call && in.Passage != program.Enters || in.Passage == program.ReturnsUnseen {
				for _, result := range set.Named(set.Calls.Results) {
					for _, unit := range set.Registers[result].Units {
						registers[unit] = writer{} // nothing is known of what a callee that is left out returns
					}
				}
			}
			if !c.StaysPut(slot) {
				continue
			}
			const word = 4
			loads, stores := Touches(in)
			for at, s := strides[slot].Start/word, strides[slot]; at*word < s.Start+uint64(s.Size); at++ {
				if from, ok := memory[at]; ok && loads && pass == 1 {
					c.link(Link{From: from, To: slot})
				}
				if stores {
					memory[at] = slot
				}
			}
		}
	}
	return c
}

func (c *Circuit) link(l Link) {
	if !slices.Contains(c.Inputs[l.To], l) {
		c.Inputs[l.To], c.Outputs[l.From] = append(c.Inputs[l.To], l), append(c.Outputs[l.From], l)
	}
}

// StaysPut reports whether an instruction touches the same bytes in every iteration.
func (c *Circuit) StaysPut(slot int) bool {
	return c.Strides[slot].Size > 0 && c.Strides[slot].Step == 0
}

// Scatters reports whether an instruction's addresses follow no even stride.
func (c *Circuit) Scatters(slot int) bool { return c.Strides[slot].Step == scattered }

// LoadsData reports whether an instruction loads something new each time. Code that is no loop may
// be given other pointers each time that it runs.
func (c *Circuit) LoadsData(slot int) bool {
	in := c.Code[slot]
	if loads, _ := Touches(in); !loads || len(in.Memory) == 0 || in.Flow == isa.Return {
		return false
	}
	m := in.Memory[0]
	if m.Index == 0 && c.set.Registers[m.Base].Class != isa.GeneralRegs && c.set.Registers[m.Base].Class != isa.VectorRegs {
		return false // a global variable, or a constant
	}
	reloads := slices.ContainsFunc(c.Inputs[slot], func(l Link) bool { return l.Read == nil })
	return c.Strides[slot].Step != 0 || !c.Loops && !reloads && m.Symbol == "" && !c.OnStack(m)
}

// OnStack reports whether an operand is a local variable's, or an argument's, by its look.
func (c *Circuit) OnStack(m isa.MemoryOperand) bool {
	return m.Index == 0 && m.Base != 0 && (m.Base == c.set.Names[string(c.set.Stack)] || m.Base == c.set.Names[string(c.set.Frame)] && m.Displacement < 0)
}

// Invariant tells which instructions give the same result in every iteration.
func (c *Circuit) Invariant() []bool {
	invariant, unsettled := make([]bool, len(c.Code)), make([]int, len(c.Code))
	var settled []int
	settle := func(slot int) {
		if in := c.Code[slot]; unsettled[slot] == 0 && !c.LoadsData(slot) && !in.Has(isa.SideEffects) && in.Flow != isa.Call {
			invariant[slot], settled = true, append(settled, slot)
		}
	}
	for slot := range c.Code {
		unsettled[slot] = len(c.Inputs[slot])
		settle(slot)
	}
	for ; len(settled) > 0; settled = settled[1:] {
		for _, l := range c.Outputs[settled[0]] {
			unsettled[l.To]--
			settle(l.To)
		}
	}
	return invariant
}

// Exits reports whether a conditional branch decides if its loop goes on.
func (c *Circuit) Exits(p *program.Program, slot int) bool {
	if b := p.BlockAt(c.Code[slot].Statement); b.Loop != nil {
		return !b.Loop.Holds(b.Target) || !b.Loop.Holds(b.Next)
	}
	return c.Loops && slot == len(c.Code)-1 // its label is missing
}
