package main

// Binding finds which slot of the text each of LLVM's register operands came from, by looking
// for the same register. In a seed the registers are distinct, so that settles each slot's role.
// In a variant, such as `xor %eax, %eax`, the seed's roles say which slot is meant. An operand
// that is in no slot is implicit.

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// role is what an instruction does with a slot's register.
type role uint8

const (
	read role = 1 << iota
	written
	explicit // LLVM has it as an operand, not as an implicit register
)

type binder struct {
	*generator
	*sample
	table.Binding
	expected []role // the seed's; nil for the seed itself
	roles    []role
	slotOf   map[int]int // by LLVM's operand
}

func (g *generator) bind(s *sample, expected []role) (table.Binding, []role) {
	b := &binder{generator: g, sample: s, expected: expected, roles: make([]role, len(s.Slots)), slotOf: map[int]int{}}
	op := s.Opcode
	for i, reg := range s.Operands[:min(len(s.Operands), len(op.Operands))] {
		if i < op.Defs {
			b.operand(i, b.access(reg, written|explicit, i))
		} else {
			b.operand(i, b.access(reg, read|explicit, i-op.Defs))
		}
	}
	for i, reg := range op.ImplicitDefs {
		b.access(reg, written, op.Defs+i)
	}
	for i, reg := range op.ImplicitUses {
		b.access(reg, read, len(op.Operands)-op.Defs+i)
	}
	b.leftovers()
	for _, list := range [][]table.Access{b.Reads, b.Writes} {
		slices.SortStableFunc(list, func(x, y table.Access) int { return cmp.Compare(uint(x.Slot), uint(y.Slot)) })
	}
	return b.Binding, b.roles
}

// access records one of LLVM's reads or writes, and returns the slot of its first register.
func (b *binder) access(llvmReg int, how role, index int) (first int) {
	first = table.Implicit
	for n, reg := range b.regs.of[llvmReg] {
		a := table.Access{Slot: b.findSlot(reg, how), Operand: uint8(index + 1)}
		if n == 0 {
			first = a.Slot
		}
		switch {
		case a.Slot != table.Implicit:
			b.roles[a.Slot] |= how
			a.Address = b.Slots[a.Slot].Role != shape.Register
			if b.Slots[a.Slot].Reg != reg {
				a.Bits = b.regs.List[reg].Bits
			}
		case first != table.Implicit:
			a.Slot, a.Reg = first, isa.Reg(n)
		case b.regs.List[reg].Constant:
			continue
		default:
			a.Reg = reg
		}
		if how&read != 0 {
			b.Reads = append(b.Reads, a)
			continue
		}
		a.Clears = b.Clears>>index&1 != 0
		if a.Widens = a.Clears; llvmReg == b.Dropped {
			a.Operand, a.Unawaited = 0, true
		}
		b.Writes = append(b.Writes, a)
	}
	return first
}

// findSlot returns the likeliest of the slots that hold a register.
func (b *binder) findSlot(reg isa.Reg, how role) int {
	best, most, direction := table.Implicit, -1, how&^explicit
	for i, slot := range b.Slots {
		if slot.Reg == 0 || !b.regs.overlap(slot.Reg, reg) || how&explicit == 0 && b.roles[i]&explicit != 0 {
			continue
		}
		expected := b.expected == nil || b.expected[i]&direction != 0
		if !expected && (b.regs.List[reg].Constant || how == written || how == read && b.expected[i] != 0) {
			continue
		}
		score := 0
		for _, good := range []bool{expected, b.roles[i]&direction == 0, b.expected == nil && b.roles[i] == 0} {
			if score *= 2; good {
				score++
			}
		}
		if score > most {
			best, most = i, score
		}
	}
	return best
}

// operand holds a slot to its operand's register class, and to the slot that it is tied to.
func (b *binder) operand(i, slot int) {
	operand := b.Opcode.Operands[i]
	if slot == table.Implicit || operand.Class() < 0 {
		return
	}
	b.slotOf[i] = slot
	check := table.Check{Slot: slot, Set: b.classSet(operand.Class()), SameAs: slot}
	if other, tied := b.slotOf[operand.TiedTo()]; tied {
		check.SameAs = other
	}
	if !slices.Contains(b.Checks, check) {
		b.Checks = append(b.Checks, check)
	}
}

func (g *generator) classSet(class int) int {
	set, known := g.classes[class]
	if !known {
		var regs []isa.Reg
		for _, member := range g.probe.Classes[class].Members {
			regs = append(regs, g.regs.of[member][:min(1, len(g.regs.of[member]))]...)
		}
		set = g.file.Texts.Add(g.regs.set(regs...))
		g.classes[class] = set
	}
	return set
}

// leftovers deals with the slots that are not LLVM's operands: the opcode itself implies their
// register. A zero register that compression dropped is still read or written.
func (b *binder) leftovers() {
	for i, slot := range b.Slots {
		if slot.Reg == 0 || slot.Role == shape.Segment || b.roles[i]&explicit != 0 {
			continue
		}
		b.Checks = append(b.Checks, table.Check{Slot: i, Set: b.file.Texts.Add(b.regs.set(slot.Reg)), SameAs: i})
		if b.roles[i] != 0 || b.expected == nil || !b.regs.List[slot.Reg].Constant {
			continue
		}
		if b.expected[i]&read != 0 {
			b.Reads = append(b.Reads, table.Access{Slot: i})
		}
		if b.expected[i]&written != 0 {
			b.Writes = append(b.Writes, table.Access{Slot: i})
		}
	}
}
