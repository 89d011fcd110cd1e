package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// register is a register that assembly can name. LLVM supplies how they nest.
type register struct {
	table.Register
	llvm  []string // LLVM's names for it; if none, its own in upper case
	split bool     // it is two units, though it has no parts
}

func newRegister(name, shape string, class isa.RegClass, bits int) register {
	return register{Register: table.Register{Register: isa.Register{Name: name, Class: class, Bits: bits}, Shape: shape, Group: table.Ordinary}}
}

// numbered makes the registers prefix0, prefix1 and so on, whose shape is their prefix.
func numbered(prefix string, count int, class isa.RegClass, bits int) []register {
	list := make([]register, count)
	for i := range list {
		list[i] = newRegister(fmt.Sprint(prefix, i), prefix, class, bits)
	}
	return list
}

// status makes registers that are never operands.
func status(names ...string) (list []register) {
	for _, name := range names {
		list = append(list, newRegister(name, "", isa.SpecialRegs, 64))
	}
	return list
}

// registers joins the product's registers to LLVM's.
type registers struct {
	*shape.Registers
	of [][]isa.Reg // by LLVM's number: one register, a tuple's, or none
}

func newRegisters(named []register, target *llvm.Target) *registers {
	named = slices.Insert(named, 0, register{})
	list, byLLVMName := make([]table.Register, len(named)), map[string]isa.Reg{}
	for i, r := range named {
		list[i], list[i].Whole = r.Register, isa.Reg(i)
		byLLVMName[strings.ToUpper(r.Name)] = isa.Reg(i)
	}
	for i, r := range named {
		for _, name := range r.llvm {
			byLLVMName[name] = isa.Reg(i)
		}
	}
	r := &registers{Registers: shape.NewRegisters(list), of: make([][]isa.Reg, len(target.Registers))}
	for _, outer := range target.Registers {
		for _, part := range outer.Parts {
			r.nest(byLLVMName[outer.Name], byLLVMName[target.Registers[part].Name])
		}
	}
	for i, outer := range target.Registers {
		if reg := byLLVMName[outer.Name]; reg != 0 {
			r.of[i] = []isa.Reg{reg}
			continue
		}
		for _, part := range outer.Parts {
			reg := byLLVMName[target.Registers[part].Name]
			if reg != 0 && !slices.ContainsFunc(r.of[i], func(other isa.Reg) bool { return r.overlap(reg, other) }) {
				r.of[i] = append(r.of[i], reg)
			}
		}
	}
	r.assignUnits(named)
	return r
}

func (r *registers) nest(outer, inner isa.Reg) {
	if outer == 0 || inner == 0 || outer == inner {
		return
	}
	o, i := &r.List[outer], &r.List[inner]
	o.Parts, i.Within = append(o.Parts, inner), append(i.Within, outer)
	if o.Bits > r.List[i.Whole].Bits {
		i.Whole = outer
	}
}

// assignUnits gives each register its parts' units, and one more if they do not fill it.
func (r *registers) assignUnits(named []register) {
	order := upTo(len(r.List))[1:]
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(r.List[a].Whole, r.List[b].Whole), cmp.Compare(r.List[a].Bits, r.List[b].Bits))
	})
	var widths []int // by unit
	for _, i := range order {
		reg := &r.List[i]
		for _, part := range reg.Parts {
			reg.Units = append(reg.Units, r.List[part].Units...)
		}
		slices.Sort(reg.Units)
		reg.Units = slices.Compact(reg.Units)
		rest := reg.Bits
		for _, unit := range reg.Units {
			rest -= widths[unit]
		}
		if named[i].split {
			reg.Units, widths = append(reg.Units, isa.RegUnit(len(widths))), append(widths, 0)
		}
		if rest > 0 {
			reg.Units, widths = append(reg.Units, isa.RegUnit(len(widths))), append(widths, rest)
		}
	}
}

func (r *registers) overlap(a, b isa.Reg) bool { return r.List[a].Whole == r.List[b].Whole }

// like names the part of a whole register that has the same shape as reg.
func (r *registers) like(reg isa.Reg, whole string) string {
	for _, part := range r.List[r.Names[whole]].Parts {
		if r.List[part].Shape == r.List[reg].Shape {
			return r.List[part].Name
		}
	}
	return whole
}

// set returns the whole registers of regs, with a bit for each.
func (r *registers) set(regs ...isa.Reg) table.Text {
	bits := make([]byte, (len(r.List)+7)/8)
	for _, reg := range regs {
		whole := r.List[reg].Whole
		bits[whole/8] |= 1 << (whole % 8)
	}
	return table.Text(strings.TrimRight(string(bits), "\x00"))
}
