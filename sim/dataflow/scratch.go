package dataflow

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// The calling convention says which registers are free, but a target may lack some, a program
// may give some a job of their own, and a function may keep to a stricter convention. A cautious
// stance looks for signs of each.

// Free lists the registers that a rewrite may take over, under a cautious stance, where some units are busy.
func (a *Analyser) Free(busy Set) []isa.Reg {
	return slices.DeleteFunc(slices.Clone(a.scratch), func(reg isa.Reg) bool { return busy.Has(a.UnitsOf(reg)...) })
}

func (a *Analyser) findScratch() []isa.Reg {
	optional, signs := a.isa.Named(a.isa.Optional), a.isa.Named(a.isa.FullSigns)
	complete, wide, excluded := a.declaresAllRegisters(), false, NewSet(a.isa)
	for _, f := range a.Program.Functions {
		var code []*program.Instruction
		for _, b := range f.Blocks {
			decoded, _ := a.Program.Instructions(b)
			code = append(code, slices.DeleteFunc(decoded, func(in *program.Instruction) bool { return in.Instruction == nil })...)
		}
		excluded.Union(a.reservedBy(f, code))
		for _, in := range code {
			complete = complete || names(in.Reads, signs) || names(in.Writes, signs)
			wide = wide || a.isa.WideSigns.Has(in.Syntax.Mnemonic)
		}
	}
	if !complete {
		excluded.Union(NewSet(a.isa, optional...))
	}
	if wide && forToolchain(a.Program) {
		excluded.Union(NewSet(a.isa, a.isa.Named(a.isa.Ambiguous)...))
	}
	return slices.DeleteFunc(a.isa.Named(a.isa.Scratch), func(reg isa.Reg) bool { return excluded.Has(a.isa.Registers[reg].Units...) })
}

// names reports whether any of some registers is written out in an operand.
func names(accesses []isa.Access, regs []isa.Reg) bool {
	return slices.ContainsFunc(accesses, func(access isa.Access) bool {
		return access.Span.To > access.Span.From && slices.Contains(regs, access.Reg)
	})
}

// declaresAllRegisters reports whether RISC-V code is for a base other than the embedded one. A
// teaching simulator has every register.
func (a *Analyser) declaresAllRegisters() bool {
	base := func(letters string) bool {
		return hasDirective(a.Program.File, func(name, arguments string) bool {
			_, rest, _ := strings.Cut(strings.ToLower(arguments), `"rv`)
			return name == ".attribute" && len(rest) > 2 && strings.ContainsAny(rest[2:3], letters)
		})
	}
	return base("ig") || a.stance == CautiousWhole && !a.Program.Compiled() && !base("e")
}

// forToolchain reports whether a file is for a real assembler, rather than a teaching simulator's.
func forToolchain(p *program.Program) bool {
	return p.Compiled() || hasDirective(p.File, func(name, _ string) bool { return name == ".ent" || name == ".type" })
}

func fromGCC(file *syntax.File) bool {
	return hasDirective(file, func(name, arguments string) bool { return name == ".ident" && strings.HasPrefix(arguments, `"GCC`) })
}

// reservedBy returns the registers that a function shares with the rest of the program: all that
// an interrupt handler uses, and any temporary that it reads before writing or writes and never
// reads, as it would a global register variable.
func (a *Analyser) reservedBy(f *program.Function, code []*program.Instruction) Set {
	read, written, inherited := NewSet(a.isa), NewSet(a.isa), NewSet(a.isa)
	handler := false
	for _, in := range code {
		for _, access := range in.Reads {
			if read.Add(access.Units...); !written.Has(access.Units...) && !IgnoresInputs(in) {
				inherited.Add(access.Units...)
			}
		}
		a.addUnits(written, in.Writes)
		handler = handler || in.Flow == isa.Return && a.isa.TrapReturns.Begin(in.Syntax.Mnemonic)
	}
	if handler && !a.Program.Compiled() { // a compiler's saves what it uses
		return united(read, written)
	}
	if a.stance != Cautious || !f.Called {
		return nil
	}
	for _, reg := range a.isa.Named(a.isa.Scratch) {
		units := a.isa.Registers[reg].Units
		if a.arguments.Has(units...) || a.results.Has(units...) {
			inherited.Remove(a.isa.Registers[a.isa.Registers[reg].Whole].Units...)
		} else if written.Has(units...) && !read.Has(units...) {
			inherited.Add(units...)
		}
	}
	return inherited
}

// doubtConvention makes more registers live wherever control leaves a function that may not be an
// ordinary one.
func (l *Liveness) doubtConvention() {
	more := l.beyondConvention()
	if more.Size() == 0 {
		return
	}
	for i := range l.Steps {
		for _, beyond := range []*Set{&l.Steps[i].reads, &l.Steps[i].exit} {
			if *beyond != nil {
				*beyond = united(*beyond, more)
			}
		}
	}
	l.solve(nil)
}

// beyondConvention returns those registers. A result that nothing reads must be for someone, and
// regcall returns in nearly any register, so then it is all. Compiled code may have an attribute that
// returns in more, or one that saves more, unless it overwrites a witness.
func (l *Liveness) beyondConvention() Set {
	a, written, restored := l.a, l.usage().written, NewSet(l.a.isa)
	if strings.Contains(l.Function.Name, "__regcall") {
		return a.all
	}
	for _, step := range l.Steps {
		if step.Instruction.Instruction == nil {
			continue
		}
		if step.Flow == isa.Next && a.isUnread(&step) {
			return a.all
		}
		if len(step.Memory) > 0 && a.FamilyOf(step.Memory[0].Base) == a.FamilyOf(a.Convention.Stack) {
			a.addUnits(restored, step.Writes)
		}
	}
	if !a.Program.Compiled() {
		return nil
	}
	more, spoilt := united(a.rareResults), united(a.witnesses)
	more.Intersect(written)
	spoilt.Intersect(written)
	if spoilt.Subtract(restored); a.witnesses.Size() > 0 && spoilt.Size() == 0 {
		saved := united(a.all)
		for _, reg := range a.isa.Named(a.isa.NeverSaved) {
			saved.Remove(a.isa.Registers[a.isa.Registers[reg].Whole].Units...)
		}
		more.Union(saved)
	}
	return more
}

// isUnread reports whether a step puts a value that nothing reads in a scratch register. The flags count
// only where they are all that it changes.
func (a *Analyser) isUnread(step *Step) bool {
	unread, useful := false, step.Has(isa.MayStore)
	for _, write := range step.Writes {
		switch register := &a.isa.Registers[write.Reg]; {
		case register.Constant:
		case a.unsure.Has(write.Units...) || step.After.Has(write.Units...) || step.reads != nil && step.reads.Has(write.Units...):
			useful = true
		case register.Class != isa.FlagRegs:
			return true
		default:
			unread = true
		}
	}
	return unread && !useful
}
