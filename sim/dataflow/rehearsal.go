package dataflow

import (
	"hash/fnv"
	"slices"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Addresses are found by running code on made-up values. Each is an unknown plus a constant, and an
// unknown (a register on entry, a symbol, a result that is not followed) is a number.
//
// A rewrite must be certain, so it follows only copies and steps by a constant, and every other result
// is an unknown of its own. Timing wants what is likely, so it also computes every linear result, takes
// any other to be a scramble of its operands, and follows values through memory as if no two unknown
// addresses overlapped.

type value struct {
	unknown uint64
	offset  int64
}

func (v value) number() uint64 { return v.unknown + uint64(v.offset) }

// rehearsal is the state of such a run.
type rehearsal struct {
	isa        *isa.ISA
	certain    *Analyser             // nil if what is likely will do
	convention func() isa.Convention // seldom needed
	registers  []value               // by the first unit of the whole register
	memory     map[uint64]value
	made       uint64   // unknowns so far
	callers    []caller // the followed calls that are under way
}

// caller is what a callee gives back when it returns.
type caller struct {
	registers []value
	reloaded  map[*value]bool // the registers that the callee last set by a load
}

func newRehearsal(set *isa.ISA, certain *Analyser) *rehearsal {
	r := &rehearsal{isa: set, certain: certain, memory: map[uint64]value{}, registers: make([]value, set.RegUnits)}
	r.convention = sync.OnceValue(func() isa.Convention { return set.Convention(false) })
	r.forget()
	return r
}

// forget leaves a new unknown in every register.
func (r *rehearsal) forget() {
	for unit := range r.registers {
		r.registers[unit] = r.fresh()
	}
}

// place returns where a memory operand points, leaving its segment aside.
func (r *rehearsal) place(m isa.MemoryOperand) Place {
	base, index, scale := r.value(m.Base, 0), r.value(m.Index, 0), max(1, m.Scale)
	p := Place{origin: origin{base: base.unknown, symbol: m.Symbol}, Offset: base.offset + index.offset*int64(scale) + m.Displacement, Size: m.Size}
	if index.unknown != 0 {
		p.origin.index, p.origin.scale = index.unknown, uint64(scale)
	}
	return p
}

// address makes up a number for the place of an instruction's memory operand.
func (r *rehearsal) address(in *program.Instruction, m isa.MemoryOperand) uint64 {
	address := r.value(m.Segment, 0).number()
	if m.Base != 0 && r.isa.Registers[m.Base].Class != isa.GeneralRegs && m.Base == r.convention().ProgramCounter {
		switch m.Base = 0; {
		case m.Symbol != "":
		case in.Address != 0:
			address += in.Address + uint64(max(in.Size, len(in.Bytes)))
		default: // each copy of the code would reach a place of its own
			address += r.fresh().unknown
		}
	}
	p := r.place(m)
	return address + p.origin.base + p.origin.index*p.origin.scale + symbol(p.origin.symbol) + uint64(p.Offset)
}

// cell returns where a register's value is kept, or nil if it has none.
func (r *rehearsal) cell(reg isa.Reg) *value {
	register := &r.isa.Registers[reg]
	if whole := &r.isa.Registers[register.Whole]; !register.Constant && len(whole.Units) > 0 {
		return &r.registers[whole.Units[0]]
	}
	return nil
}

func (r *rehearsal) value(reg isa.Reg, address uint64) value {
	if reg == isa.InMemory {
		if v, written := r.memory[address]; written {
			return v
		}
		return madeUp(address, 2)
	}
	if cell := r.cell(reg); cell != nil {
		return *cell
	}
	return value{}
}

func (r *rehearsal) set(reg isa.Reg, address uint64, v value) {
	if reg == isa.InMemory {
		r.memory[address] = v
	} else if cell := r.cell(reg); cell != nil {
		*cell = v
	}
}

// execute runs an instruction, given its sums, and the memory operand that is followed with its address.
func (r *rehearsal) execute(in *program.Instruction, sums []isa.Sum, m *isa.MemoryOperand, address uint64) {
	var linear [2]value
	for i, sum := range sums {
		linear[i] = value{symbol(sum.Symbol), sum.Constant}
		for _, term := range sum.Terms {
			v := r.value(term.Reg, address)
			linear[i] = value{linear[i].unknown + v.unknown*uint64(term.Scale), linear[i].offset + v.offset*term.Scale}
		}
	}
	if r.certain == nil {
		r.guessResults(in, m, address)
	}
	for i := 0; r.certain != nil && i < len(in.Writes); i++ {
		for _, unit := range in.Writes[i].Units {
			r.set(r.certain.Family(unit), 0, r.fresh())
		}
	}
	for i, sum := range sums {
		if _, steps := Stepped(sum); steps || r.certain == nil {
			r.set(sum.To, address, linear[i])
		}
	}
}

// guessResults gives equal results to instructions that are alike and have equal operands.
func (r *rehearsal) guessResults(in *program.Instruction, m *isa.MemoryOperand, address uint64) {
	opaque := r.operands(in, m, address)
	for i, write := range in.Writes {
		if in.Has(isa.ZeroIdiom) {
			r.set(write.Reg, 0, value{})
		} else {
			r.set(write.Reg, 0, madeUp(opaque, uint64(i)))
		}
	}
	if m != nil && m.Store {
		r.memory[address] = value{unknown: opaque & unknowns}
	}
}

// operands scrambles together all that decides an instruction's results.
func (r *rehearsal) operands(in *program.Instruction, m *isa.MemoryOperand, address uint64) uint64 {
	mixed := uint64(in.Form)
	for _, operand := range in.Syntax.Operands {
		if operand.Kind == syntax.Immediate || operand.Kind == syntax.Modifier || operand.Kind == syntax.Word && in.RegisterAt(operand.Span) == 0 {
			mixed = scramble(mixed, symbol(in.Syntax.Text[operand.Span.From:operand.Span.To]))
		}
	}
	for _, read := range in.Reads {
		mixed = scramble(mixed, r.value(read.Reg, 0).number())
	}
	if m != nil && m.Load {
		mixed = scramble(mixed, r.value(isa.InMemory, address).number())
	}
	return mixed
}

// call leaves new unknowns in every register that the callee need not preserve.
func (r *rehearsal) call() {
	kept := slices.Concat(r.convention().Preserved, r.convention().Fixed)
	values := make([]value, len(kept))
	for i, reg := range kept {
		values[i] = r.value(reg, 0)
	}
	r.forget()
	for i, reg := range kept {
		r.set(reg, 0, values[i])
	}
}

// pass keeps track of the calls that a path follows. A return restores the stack pointer, and each preserved
// register that the callee has reloaded, since not every way of saving one can be followed through memory.
func (r *rehearsal) pass(in *program.Instruction) {
	if in.Passage == program.Enters {
		r.callers = append(r.callers, caller{slices.Clone(r.registers), map[*value]bool{}})
		if _, pushes := Touches(in); pushes {
			r.cell(r.convention().Stack).offset -= int64(r.isa.Registers[r.convention().Stack].Bits / 8)
		}
		return
	}
	if len(r.callers) == 0 {
		return
	}
	from := r.callers[len(r.callers)-1]
	if in.Passage == 0 {
		loads, _ := Touches(in)
		for _, write := range in.Writes {
			from.reloaded[r.cell(write.Reg)] = loads && !slices.ContainsFunc(in.Reads, func(read isa.Access) bool { return read.Reg == write.Reg && !read.Address })
		}
		return
	}
	if in.Passage == program.ReturnsUnseen {
		r.call()
	}
	before := rehearsal{isa: r.isa, registers: from.registers}
	for _, reg := range r.convention().Preserved {
		if from.reloaded[r.cell(reg)] {
			r.set(reg, 0, before.value(reg, 0))
		}
	}
	r.set(r.convention().Stack, 0, before.value(r.convention().Stack, 0))
	r.callers = r.callers[:len(r.callers)-1]
}

// fresh makes up an unknown that equals no other.
func (r *rehearsal) fresh() value {
	if r.made++; r.certain != nil {
		return value{unknown: r.made} // nothing is added to it, so a count will do, and cannot repeat
	}
	return madeUp(r.made, 0)
}

func madeUp(a, b uint64) value { return value{unknown: scramble(a, b) & unknowns} }

func symbol(name string) uint64 {
	if name == "" {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return scramble(hash.Sum64(), 3) & unknowns
}

// scramble mixes two numbers, with SplitMix64's finaliser.
func scramble(a, b uint64) uint64 {
	x := (a+1)*0x9e3779b97f4a7c15 + b*0xd1342543de82ef95
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
