package isa

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

// x86Dialect adds prefixes, and the spellings of GNU's tools that LLVM refuses.
type x86Dialect struct{}

func (x86Dialect) expand(*tableDecoder, *syntax.Instruction) []string { return nil }
func (x86Dialect) pseudos() map[string]pseudoUse                      { return nil }

func (x86Dialect) respell(d *tableDecoder, in *syntax.Instruction) (others []*syntax.Instruction) {
	// An encoding prefix may ask for what the assembler would have chosen anyway.
	in = edited(in, func(in *syntax.Instruction) {
		in.Prefixes = slices.DeleteFunc(slices.Clone(in.Prefixes), shape.IsKeyed)
	})
	others = append(others, in)
	if in.Syntax == syntax.ATT {
		return append(others, edited(in, func(in *syntax.Instruction) {
			for i, o := range in.Operands {
				if o.Address != nil && o.Address.Base != nil && o.Address.Base.Name == "dx" { // a port, as (%dx)
					in.Operands[i] = *o.Address.Base
				}
			}
		}))
	}
	if in.Mnemonic == "movsx" {
		others = append(others, edited(in, func(in *syntax.Instruction) { in.Mnemonic = "movsxd" }))
	}
	if at := slices.IndexFunc(in.Operands, func(o syntax.Operand) bool { return o.Kind == syntax.Memory }); at >= 0 {
		others = append(others, respellMemory(d, in, at)...)
	}
	return append(others, d.namesAsNumbers(in)...)
}

// respellMemory counts a broadcast's elements, which objdump leaves out, or drops a size keyword
// that a general register does not contradict: the tools disagree on those.
func respellMemory(d *tableDecoder, in *syntax.Instruction, at int) (others []*syntax.Instruction) {
	address := *in.Operands[at].Address
	withAddress := func(decorations ...syntax.Operand) *syntax.Instruction {
		return edited(in, func(in *syntax.Instruction) {
			in.Operands[at].Address = &address
			in.Operands[at].Decorations = slices.Concat(decorations, in.Operands[at].Decorations)
		})
	}
	if address.Broadcast {
		address.Broadcast = false
		for count := 2; count <= 32; count *= 2 {
			others = append(others, withAddress(syntax.Operand{Kind: syntax.Modifier, Name: "1to" + strconv.Itoa(count)}))
		}
		return others
	}
	general := slices.ContainsFunc(in.Operands, func(o syntax.Operand) bool {
		return o.Kind == syntax.Word && d.isa.Registers[d.regs.Operand(o.Name)].Class == GeneralRegs
	})
	if general && !slices.Contains([]string{"lea", "lds", "les", "lfs", "lgs", "lss"}, in.Mnemonic) {
		return nil
	}
	address.Size = ""
	return append(others, withAddress())
}

// finish applies the prefixes, and moves the x87 stack.
func (x86Dialect) finish(d *tableDecoder, in *Instruction, form table.Form) {
	d.moveStack(in, form.Pushes)
	for _, prefix := range in.Syntax.Prefixes {
		switch {
		case prefix == "lock":
			in.Traits |= SideEffects
		case strings.HasPrefix(prefix, "rep") && in.Has(SideEffects) && in.Flow == Next && len(in.Memory) > 0:
			count := d.implicit("rcx")
			in.Reads, in.Writes = append(in.Reads, count), append(in.Writes, count)
			for i := range in.Memory {
				in.Memory[i].Size = 0
			}
		case prefix == "fs" || prefix == "gs":
			for i := range in.Memory {
				in.Memory[i].Segment = d.isa.Names[prefix]
			}
		}
	}
}

// Reaching returns a branch or jump in the encoding that reaches over so many bytes, counted
// from its end. Only x86 has a longer one to choose.
func (isa *ISA) Reaching(in *Instruction, distance int) *Instruction {
	more := map[string]int{"JCC_1": 4, "JMP_1": 3}[in.Opcode]
	if isa.Arch != X86 || more == 0 || -128 <= distance && distance < 128 {
		return in
	}
	near := *in
	near.Size += more
	return &near
}
