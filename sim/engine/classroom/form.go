package classroom

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/predictor"
	"github.com/pipescope/pipescope/sim/program"
)

// Form is one instruction of the code, as the machine sees it each time it runs.
type Form struct {
	Inst          *program.Instruction
	Kind          isa.Kind
	Reads, Writes []Operand // one for each register unit; a constant register has none
	Load, Store   bool
	Control       bool      // it may transfer control
	Latency       sim.Cycle // its kind's, or its line's
	Overridden    bool      // its line has a latency of its own
	Override      spec.LineOverride

	// The engine fills in the rest.
	Accessing sim.Cycle // its cycles in a memory stage of its own, beyond Latency
	Reach     sim.Cycle // the least cycles from its Issue stage to that of a user of its result
	Supplies  uint8     // the stage that yields its result
	Last      uint8     // the stage in which it finishes

	branch  predictor.Branch
	demands []sim.Demand
}

// Operand is a read or write of one register unit.
type Operand struct {
	Register int // index among the units that the code uses
	Access   int // index into the instruction's Reads or Writes
	Thing    sim.ThingID
	Data     bool // it is the value that a store stores
	Spoiled  bool // it is written only in passing, as MIPS's mul writes hi and lo
	Merged   bool // it is read only because the instruction may leave it as it was
	Class    isa.RegClass

	// A value is read on entry into Stage, and must be ready Lead cycles before that.
	Stage uint8
	Lead  sim.Cycle
}

// register is a register unit that the code uses.
type register struct {
	unit    isa.RegUnit
	name    string
	written bool
}

// Accesses reports whether the instruction reads or writes memory.
func (f *Form) Accesses() bool { return f.Load || f.Store }

// Demand adds to what the instruction asks of a thing each time it runs.
func (f *Form) Demand(on sim.ThingID, amount float64) {
	f.demands = append(f.demands, sim.Demand{On: on, Amount: amount})
}

// Writing returns the instruction's write of a register unit, or nil.
func (f *Form) Writing(register int) *Operand {
	for i := range f.Writes {
		if f.Writes[i].Register == register {
			return &f.Writes[i]
		}
	}
	return nil
}

// Overwrites returns a register that both f and older write, or nil. Two instructions that
// merely spoil it do not conflict.
func (f *Form) Overwrites(older *Form) *Operand {
	for i := range f.Writes {
		if first := older.Writing(f.Writes[i].Register); first != nil && !(first.Spoiled && f.Writes[i].Spoiled) {
			return &f.Writes[i]
		}
	}
	return nil
}

// decoder numbers the registers that the code uses.
type decoder struct {
	*Model
	numbers map[isa.RegUnit]int
	things  map[isa.Reg]sim.ThingID
}

func (m *Model) decode(lines map[int]spec.LineOverride) {
	code := m.info.Code
	if len(code) == 0 {
		return
	}
	m.isa = machines.ArchOf(code[0].Syntax.Syntax).Load()
	d := decoder{m, map[isa.RegUnit]int{}, map[isa.Reg]sim.ThingID{}}
	m.Forms = make([]Form, len(code))
	for slot, in := range code {
		m.Forms[slot] = d.form(in, lines[in.Line])
		m.Forms[slot].branch = branchAt(code, slot)
	}
}

func (d *decoder) form(in *program.Instruction, override spec.LineOverride) Form {
	form := Form{
		Inst: in, Kind: in.Kind, Reads: d.operands(in, in.Reads), Writes: d.operands(in, in.Writes),
		Control:  in.Flow != isa.Next && in.Flow != isa.Halt,
		Latency:  sim.Cycle(d.Settings.Latency.Of(in.Kind)),
		Override: override,
	}
	if in.Kind == isa.MemoryLoad || in.Kind == isa.MemoryStore {
		form.Load = in.Kind == isa.MemoryLoad || in.Has(isa.MayLoad)
		form.Store = in.Kind == isa.MemoryStore || in.Has(isa.MayStore)
	}
	if override.Latency > 0 {
		form.Latency, form.Overridden = sim.Cycle(override.Latency), true
	}
	for i := range form.Reads {
		read := &form.Reads[i]
		read.Data = form.Store && !form.Load && !in.Reads[read.Access].Address
		access := in.Reads[read.Access]
		read.Merged = slices.ContainsFunc(in.Writes, func(write isa.Access) bool { return write.Reg == access.Reg && write.Span == access.Span })
	}
	for i, write := range form.Writes {
		if in.Writes[write.Access].Span.To == 0 && in.Writes[0].Span.To > 0 {
			form.Writes[i].Spoiled = true
		} else {
			d.registers[write.Register].written = true
		}
	}
	return form
}

func (d *decoder) operands(in *program.Instruction, accesses []isa.Access) []Operand {
	var operands []Operand
	for i, access := range accesses {
		if d.isa.Registers[access.Reg].Constant {
			continue
		}
		thing, known := d.things[access.Reg]
		if !known {
			thing = d.Add(sim.Thing{Name: d.spelling(in, access), Kind: sim.Register})
			d.things[access.Reg] = thing
		}
		for _, unit := range access.Units {
			if _, known := d.numbers[unit]; !known {
				d.numbers[unit] = len(d.registers)
				d.registers = append(d.registers, register{unit: unit, name: d.info.Things[thing].Name})
			}
			operands = append(operands, Operand{Register: d.numbers[unit], Access: i, Thing: thing, Stage: d.IssueStage, Class: d.isa.Registers[access.Reg].Class})
		}
	}
	return operands
}

// spelling is a register's name as the source has it: a student who wrote f6 should not
// be told about ft6.
func (m *Model) spelling(in *program.Instruction, access isa.Access) string {
	if span, text := access.Span, in.Syntax.Text; span.From < span.To && span.To <= len(text) {
		if written := text[span.From:span.To]; !strings.ContainsAny(written, "(), ") {
			return written
		}
	}
	return m.isa.Registers[access.Reg].Name
}

// branchAt gives a slot its address, and what a predictor sees of it. A repeated region of
// source has no addresses, so its instructions are taken to be a word each, from 0.
func branchAt(code []*program.Instruction, slot int) predictor.Branch {
	in := code[slot]
	b := predictor.Branch{Address: in.Address, Slot: int32(slot), Conditional: in.Flow == isa.Branch, Direct: in.Target != nil}
	if code[len(code)-1].Address == 0 {
		b.Address = 4 * uint64(slot)
	}
	return b
}
