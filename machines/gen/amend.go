package main

// LLVM describes an instruction as far as its compiler needs, which for one that it never emits
// may be hardly at all. Each instruction set amends that with these tools. An access that LLVM
// has is never removed, since llvm-mca times it: it is marked as a phantom.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
)

// implicit returns the access to a register that no operand names, or nil.
func (g *generator) implicit(list []table.Access, name string) *table.Access {
	i := slices.IndexFunc(list, func(a table.Access) bool {
		return a.Slot == table.Implicit && a.Reg == g.regs.Names[name] && !a.Phantom
	})
	if i < 0 {
		return nil
	}
	return &list[i]
}

// touch adds an access that the models leave out, unless LLVM has it already.
func (g *generator) touch(list *[]table.Access, name string) *table.Access {
	if g.implicit(*list, name) == nil {
		*list = append(*list, table.Access{Slot: table.Implicit, Reg: g.regs.Names[name]})
	}
	return g.implicit(*list, name)
}

// disown marks the accesses to some registers as LLVM's inventions.
func (g *generator) disown(s *sample, list []table.Access, such func(*table.Register) bool) {
	for i, a := range list {
		reg := a.Reg
		if a.Slot != table.Implicit {
			reg = s.Slots[a.Slot].Reg
		}
		list[i].Phantom = a.Phantom || such(&g.regs.List[reg])
	}
}

func named(names ...string) func(*table.Register) bool {
	return func(r *table.Register) bool { return slices.Contains(names, r.Name) }
}

// readDestination makes an instruction that writes its first operand read it too.
func readDestination(b *table.Binding, awaited bool) {
	first := func(a table.Access) bool { return a.Slot == 0 }
	if slices.ContainsFunc(b.Writes, first) && !slices.ContainsFunc(b.Reads, first) {
		b.Reads = slices.Insert(b.Reads, 0, table.Access{Slot: 0, Unawaited: !awaited})
	}
}

// accessAddresses replaces a form's accesses to memory with one at each address in its text.
func accessAddresses(s *sample, b *table.Binding, load, store bool) {
	b.Memory = nil
	for i, slot := range s.Slots {
		if slot.Role == shape.Base && (load || store) {
			b.Memory = append(b.Memory, table.Memory{Slot: i, Load: load, Store: store})
		}
	}
}
