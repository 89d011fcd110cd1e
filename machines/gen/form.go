package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// classify finds the form of each of a key's samples.
func (g *generator) classify(seed *sample, samples []*sample) []example {
	_, roles := g.bind(seed, nil)
	limits := g.limits(seed, samples)
	examples := make([]example, len(samples))
	for i, s := range samples {
		binding, _ := g.bind(s, roles)
		binding.Limits = limits
		examples[i] = example{s, g.addForm(s, binding)}
	}
	return examples
}

// limits returns the range of each number that was varied.
func (g *generator) limits(seed *sample, samples []*sample) (limits []table.Limit) {
	if g.limited == nil || !g.limited.MatchString(seed.in.Mnemonic) {
		return nil
	}
	for i, slot := range seed.Slots {
		limit := table.Limit{Slot: i, Min: slot.Value, Max: slot.Value}
		for _, s := range samples {
			if !s.Slots[i].Symbolic {
				limit.Min, limit.Max = min(limit.Min, s.Slots[i].Value), max(limit.Max, s.Slots[i].Value)
			}
		}
		if limit.Min < limit.Max {
			limits = append(limits, limit)
		}
	}
	return limits
}

// opcodeFacts is what is the same for every sample of an opcode.
type opcodeFacts struct {
	kind   isa.Kind
	traits isa.Traits
	halts  bool
	bytes  int // -1 until a sample has had an address
}

func (g *generator) factsOf(s *sample) *opcodeFacts {
	op := s.Opcode
	if g.facts[op] == nil {
		traits := g.traitsOf(op)
		g.facts[op] = &opcodeFacts{kind: g.kindOf(op, traits), traits: traits, halts: g.names.halt.MatchString(op.Name), bytes: -1}
	}
	facts := g.facts[op]
	if facts.bytes < 0 && s.hasAddress() {
		facts.bytes = g.bytes(g, s)
	}
	return facts
}

func (g *generator) addForm(s *sample, b table.Binding) table.Link {
	facts := g.factsOf(s)
	form := table.Form{
		Opcode: g.file.Texts.Add(table.Text(s.Opcode.Name)), Timing: s.Timing, Size: len(s.Bytes),
		Kind: facts.kind, Flow: g.flowOf(s), Traits: facts.traits, ModelTraits: facts.traits,
	}
	if form.Flow != isa.Next && !facts.halts {
		form.Kind = isa.Control
	}
	if g.isMove(s, &b) {
		form.Traits |= isa.Move
	}
	if s.Zeroes {
		form.Traits |= isa.ZeroIdiom
	}
	load, store := s.Opcode.Has(llvm.MayLoad), s.Opcode.Has(llvm.MayStore)
	for i, slot := range s.Slots {
		if slot.Role != shape.Base {
			continue
		}
		if form.Bytes = facts.bytes; load || store {
			b.Memory = append(b.Memory, table.Memory{Slot: i, Load: load, Store: store})
		}
	}
	g.amend(g, s, &form, &b)
	g.matchMemory(s, &form, &b)
	form.Size -= s.ExtraBytes(&form)
	form.Binding = g.file.Bindings.Add(b)
	return table.Link(g.file.Forms.Add(form))
}

// matchMemory makes a form's traits and kind agree with its amended accesses. One with no
// operand in memory, such as a fence, keeps LLVM's. So do calls and returns, whose accesses
// are not timed.
func (g *generator) matchMemory(s *sample, form *table.Form, b *table.Binding) {
	if len(b.Memory) == 0 || form.Flow != isa.Next {
		return
	}
	traits := form.Traits &^ (isa.MayLoad | isa.MayStore)
	for _, m := range b.Memory {
		if m.Load {
			traits |= isa.MayLoad
		}
		if m.Store {
			traits |= isa.MayStore
		}
	}
	if traits != form.Traits {
		form.Traits, form.Kind = traits, g.kindOf(s.Opcode, traits)
	}
}

func (g *generator) flowOf(s *sample) isa.Flow {
	flow := isa.Next
	switch op := s.Opcode; {
	case g.factsOf(s).halts:
		return isa.Halt
	case op.Has(llvm.Return):
		flow = isa.Return
	case op.Has(llvm.Call):
		flow = isa.Call
	case op.Has(llvm.Branch) && op.Has(llvm.Barrier|llvm.Indirect):
		flow = isa.Jump
	case op.Has(llvm.Branch):
		flow = isa.Branch
	}
	if g.flow != nil {
		return g.flow(g, s, flow)
	}
	return flow
}

func (g *generator) kindOf(op *llvm.Opcode, traits isa.Traits) isa.Kind {
	is := func(names *regexp.Regexp) bool { return names.MatchString(op.Name) }
	switch n := &g.names; {
	case is(n.nop):
		return isa.NoOperation
	case is(n.system), is(n.halt):
		return isa.System
	case is(n.divide) && is(n.float):
		return isa.FloatDivide
	case is(n.divide):
		return isa.IntDivide
	case is(n.multiply) && is(n.float):
		return isa.FloatMultiply
	case is(n.multiply):
		return isa.IntMultiply
	case traits&isa.MayStore != 0 && (traits&isa.MayLoad == 0 || op.Defs == 0):
		return isa.MemoryStore
	case traits&isa.MayLoad != 0:
		return isa.MemoryLoad
	case g.takes(op, isa.FloatRegs, isa.VectorRegs):
		return isa.FloatAdd
	}
	return isa.IntALU
}

func (g *generator) takes(op *llvm.Opcode, classes ...isa.RegClass) bool {
	return slices.ContainsFunc(op.Operands, func(operand llvm.Operand) bool {
		if operand.Class() < 0 {
			return false
		}
		regs := g.regs.of[g.probe.Classes[operand.Class()].Members[0]]
		return len(regs) > 0 && slices.Contains(classes, g.regs.List[regs[0]].Class)
	})
}

func (g *generator) traitsOf(op *llvm.Opcode) (traits isa.Traits) {
	if op.Has(llvm.MayLoad) {
		traits |= isa.MayLoad
	}
	if op.Has(llvm.MayStore) {
		traits |= isa.MayStore
	}
	if op.Has(llvm.SideEffects) || g.names.ordered.MatchString(op.Name) {
		traits |= isa.SideEffects
	}
	if g.takes(op, isa.VectorRegs) {
		traits |= isa.Vector
	}
	return traits
}

var moveMnemonic = regexp.MustCompile(`^(mov[bwlq]?|v?mov(ap|up|dq).*|fmov|mov\.(8|16)b|(c\.)?mv|move|fmv\.[hsdq])$`)

// isMove reports whether a sample copies a register to another like it.
func (g *generator) isMove(s *sample, b *table.Binding) bool {
	to, from, _ := strings.Cut(s.Key, ", ")
	if to != from || len(s.Slots) != 2 || len(b.Writes) != 1 || strings.Contains(to, "[") {
		return false
	}
	halves := to == "xmm" && s.in.Mnemonic == "movq" // It zeroes the upper half.
	return !halves && moveMnemonic.MatchString(s.in.Mnemonic)
}
