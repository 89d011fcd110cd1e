package dataflow

import (
	"hash/fnv"
	"slices"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// rehearsal runs a path on made-up values.
type rehearsal struct {
	isa        *isa.ISA
	convention func() isa.Convention // seldom needed
	code       []*program.Instruction
	sums       [][]isa.Sum // by slot
	accessAt   []*access   // by slot
	accesses   []*access
	registers  []uint64 // by the first unit of the whole register
	memory     map[uint64]uint64
	made       uint64 // unknowns so far
}

func newRehearsal(set *isa.ISA, path *program.Path) *rehearsal {
	r := &rehearsal{isa: set, code: path.Code, accessAt: make([]*access, len(path.Code))}
	for slot, in := range path.Code {
		if len(in.Memory) > 0 && in.Flow != isa.Call && in.Flow != isa.Return {
			// Of two operands, as in push (%rax), the implicit one comes last and is the one that moves.
			r.accessAt[slot] = &access{MemoryOperand: in.Memory[len(in.Memory)-1], slot: slot, line: in.Line}
			r.accesses = append(r.accesses, r.accessAt[slot])
		}
	}
	if r.accesses == nil {
		return r
	}
	r.convention = sync.OnceValue(func() isa.Convention { return set.Convention(false) })
	r.memory, r.registers = map[uint64]uint64{}, make([]uint64, set.RegUnits)
	for unit := range r.registers {
		r.registers[unit] = r.fresh()
	}
	for _, in := range path.Code {
		r.sums = append(r.sums, set.Sums(in.Instruction))
	}
	return r
}

func (r *rehearsal) iterate(column int) {
	for slot, in := range r.code {
		var address uint64
		if a := r.accessAt[slot]; a != nil {
			address = r.address(in, a)
			a.addresses[column] = address
		}
		if in.Flow == isa.Call {
			r.call()
		} else {
			r.execute(slot, address)
		}
	}
}

func (r *rehearsal) address(in *program.Instruction, a *access) uint64 {
	if r.isa.Registers[a.Index].Class == isa.VectorRegs || r.isa.Registers[a.Base].Class == isa.VectorRegs {
		a.Size, a.gathers = 0, true // it has no one address
	}
	base := r.value(a.Base, 0)
	if a.Base != 0 && r.isa.Registers[a.Base].Class != isa.GeneralRegs && a.Base == r.convention().ProgramCounter {
		switch {
		case a.Symbol != "":
			base = 0
		case in.Address != 0:
			base = in.Address + uint64(max(in.Size, len(in.Bytes)))
		default: // each copy of the code would reach a place of its own
			base = r.fresh()
		}
	}
	return base + r.value(a.Segment, 0) + r.value(a.Index, 0)*uint64(max(1, a.Scale)) + symbol(a.Symbol) + uint64(a.Displacement)
}

// cell returns where a register's value is kept, or nil if it has none.
func (r *rehearsal) cell(reg isa.Reg) *uint64 {
	register := &r.isa.Registers[reg]
	if whole := &r.isa.Registers[register.Whole]; !register.Constant && len(whole.Units) > 0 {
		return &r.registers[whole.Units[0]]
	}
	return nil
}

func (r *rehearsal) value(reg isa.Reg, address uint64) uint64 {
	if reg == isa.InMemory {
		if value, written := r.memory[address]; written {
			return value
		}
		return scramble(address, 2) & unknowns
	}
	if cell := r.cell(reg); cell != nil {
		return *cell
	}
	return 0
}

func (r *rehearsal) set(reg isa.Reg, address, value uint64) {
	if reg == isa.InMemory {
		r.memory[address] = value
	} else if cell := r.cell(reg); cell != nil {
		*cell = value
	}
}

func (r *rehearsal) execute(slot int, address uint64) {
	in, a, sums := r.code[slot], r.accessAt[slot], r.sums[slot]
	var linear [2]uint64
	for i, sum := range sums {
		linear[i] = symbol(sum.Symbol) + uint64(sum.Constant)
		for _, term := range sum.Terms {
			linear[i] += r.value(term.Reg, address) * uint64(term.Scale)
		}
	}
	opaque := r.operands(in, a, address)
	for i, write := range in.Writes {
		if in.Has(isa.ZeroIdiom) {
			r.set(write.Reg, 0, 0)
		} else {
			r.set(write.Reg, 0, scramble(opaque, uint64(i))&unknowns)
		}
	}
	if a != nil && a.Store {
		r.memory[address] = opaque & unknowns
	}
	for i, sum := range sums {
		r.set(sum.To, address, linear[i])
	}
}

// operands scrambles together all that decides an instruction's results.
func (r *rehearsal) operands(in *program.Instruction, a *access, address uint64) uint64 {
	mixed := uint64(in.Form)
	for _, operand := range in.Syntax.Operands {
		if operand.Kind == syntax.Immediate || operand.Kind == syntax.Modifier || operand.Kind == syntax.Word && in.RegisterAt(operand.Span) == 0 {
			mixed = scramble(mixed, symbol(in.Syntax.Text[operand.Span.From:operand.Span.To]))
		}
	}
	for _, read := range in.Reads {
		mixed = scramble(mixed, r.value(read.Reg, 0))
	}
	if a != nil && a.Load {
		mixed = scramble(mixed, r.value(isa.InMemory, address))
	}
	return mixed
}

// call leaves new unknowns in every register that the callee need not preserve.
func (r *rehearsal) call() {
	kept := slices.Concat(r.convention().Preserved, r.convention().Fixed)
	values := make([]uint64, len(kept))
	for i, reg := range kept {
		values[i] = r.value(reg, 0)
	}
	for unit := range r.registers {
		r.registers[unit] = r.fresh()
	}
	for i, reg := range kept {
		r.set(reg, 0, values[i])
	}
}

// fresh makes up an unknown that equals no other.
func (r *rehearsal) fresh() uint64 {
	r.made++
	return scramble(r.made, 0) & unknowns
}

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
