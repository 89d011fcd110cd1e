// Package dataflow follows values through a program: which registers are live, which writes
// reach which reads, and which addresses a loop touches. It works on register units, so that
// overlapping registers and partial writes need no cases of their own.
package dataflow

import (
	"slices"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/program/ties"
)

// Stance is what an analysis assumes of the code that it cannot see.
type Stance uint8

const (
	// Conventional takes calls and returns to keep to the calling convention. It is the
	// picture to show.
	Conventional Stance = iota
	// Cautious takes a register to be live unless it is certainly dead, as a rewrite must.
	// Only calls into and out of the file are trusted to keep to the convention, and only as
	// far as the code bears that out.
	Cautious
	// CautiousWhole is Cautious for a file that is the whole program, after which only the
	// registers that it names matter.
	CautiousWhole
)

// Analyser analyses one program's functions. It is safe for concurrent use.
type Analyser struct {
	Program    *program.Program
	Convention isa.Convention
	Ties       *ties.Ties // nil under the Conventional stance

	isa    *isa.ISA
	stance Stance
	// By the convention:
	arguments, results, kept, clobbered, atEntry Set
	systemArguments, systemResults               Set
	// unsure is what a cautious stance does not let the convention free: platforms have
	// further uses, such as predicate arguments and static chains, for all but plain temporaries.
	unsure Set
	all    Set
	// scratch is the registers that a rewrite may take over while they are dead.
	scratch []isa.Reg
	// witnesses are those that a function shows itself to be an ordinary one by overwriting.
	witnesses Set
	// rareResults may hold results, though the convention does not say so.
	rareResults Set

	families func() *families
	// usage covers the whole file, so it decodes all of it.
	usage func() usage
}

// usage is the units that some code reads or writes, and those that it writes.
type usage struct{ named, written Set }

// New prepares to analyse a program.
func New(p *program.Program, stance Stance) *Analyser {
	set := p.ISA
	c := set.Convention(forWindows(p.File))
	a := &Analyser{
		Program: p, Convention: c, isa: set, stance: stance, all: NewSet(set),
		arguments: NewSet(set, slices.Concat(c.Arguments, c.Extras)...), results: NewSet(set, c.Results...), kept: NewSet(set, slices.Concat(c.Preserved, c.Fixed)...),
		systemArguments: NewSet(set, c.SystemArguments...), systemResults: NewSet(set, c.SystemResults...), clobbered: NewSet(set),
	}
	for _, register := range set.Registers {
		if register.Constant {
			continue
		}
		a.all.Add(register.Units...)
		if register.Class != isa.SpecialRegs && c.Arguments != nil {
			a.clobbered.Add(register.Units...)
		}
	}
	a.clobbered.Subtract(a.kept)
	a.atEntry = united(a.arguments, a.kept, NewSet(set, c.Link))
	a.families = sync.OnceValue(func() *families { return findFamilies(set) })
	a.usage = sync.OnceValue(a.findUsage)
	if a.unsure = NewSet(set); stance != Conventional {
		a.Ties = ties.Find(p)
		witnesses, rare := set.Witnesses, set.RareResults
		if fromGCC(p.File) {
			witnesses, rare = set.GCCWitnesses, ""
		}
		a.scratch, a.witnesses, a.rareResults = a.findScratch(), NewSet(set, set.Named(witnesses)...), NewSet(set, set.Named(rare)...)
		a.unsure.Union(a.all)
		for _, reg := range a.scratch {
			a.unsure.Remove(set.Registers[set.Registers[reg].Whole].Units...)
		}
		for _, register := range set.Registers {
			if register.Class == isa.FlagRegs {
				a.unsure.Remove(register.Units...)
			}
		}
	}
	return a
}

// forWindows spots the directives that only COFF has.
func forWindows(file *syntax.File) bool {
	return hasDirective(file, func(name, _ string) bool { return name == ".scl" || name == ".seh_proc" })
}

func hasDirective(file *syntax.File, match func(name, arguments string) bool) bool {
	return slices.ContainsFunc(file.Statements, func(s syntax.Statement) bool {
		return s.Kind == syntax.Directive && match(grammar.SplitDirective(s.Text))
	})
}

func (a *Analyser) findUsage() usage {
	u := usage{NewSet(a.isa), NewSet(a.isa)}
	for _, b := range a.Program.Blocks {
		code, err := a.Program.Instructions(b)
		if err != nil {
			return usage{a.all, a.all}
		}
		for _, in := range code {
			if a.use(u, in); a.isa.IsSystemCall(in.Syntax.Mnemonic) {
				u.named.Union(united(a.systemArguments, a.systemResults))
				u.written.Union(a.systemResults)
			}
		}
	}
	return u
}

func (a *Analyser) use(u usage, in *program.Instruction) {
	if in.Instruction != nil {
		a.addUnits(u.named, in.Reads)
		a.addUnits(u.named, in.Writes)
		a.addUnits(u.written, in.Writes)
	}
}

// usage covers one function.
func (l *Liveness) usage() usage {
	u := usage{NewSet(l.a.isa), NewSet(l.a.isa)}
	for _, step := range l.Steps {
		l.a.use(u, step.Instruction)
	}
	return u
}

func (a *Analyser) addUnits(s Set, accesses []isa.Access) {
	for _, access := range accesses {
		if !a.isa.Registers[access.Reg].Constant {
			s.Add(access.Units...)
		}
	}
}

// effects are what follows from an instruction beyond its own reads and writes: what the
// callee, the caller or the system does with the registers. They come after those, in this order.
type effects struct {
	reads    Set
	clobbers Set // left with no useful value
	defines  Set // may be given one
}

// effectsOf is for the instruction at which control leaves: a call, or its delay slot.
func (a *Analyser) effectsOf(f *program.Function, in *program.Instruction) effects {
	switch {
	case in.Instruction == nil:
		return effects{reads: a.all, defines: a.all}
	case a.isa.IsSystemCall(in.Syntax.Mnemonic):
		return effects{reads: united(a.systemArguments, a.unsure), defines: a.systemResults}
	case in.Flow == isa.Call && (a.stance == Conventional || a.Program.CallsOut(in.Statement)):
		e := effects{reads: united(a.arguments, a.unsure, NewSet(a.isa, a.Convention.Stack)), defines: a.results}
		if a.stance == Conventional { // some routines, such as __chkstk, are known to keep more
			e.clobbers = a.clobbered
		}
		return e
	case in.Flow == isa.Return && a.stance != Conventional && a.isa.TrapReturns.Begin(in.Syntax.Mnemonic):
		return effects{reads: a.all} // it goes back to code that may be using any register
	case in.Flow == isa.Return && (a.stance == Conventional || f.Called && !f.CalledHere && !a.Ties.Named(f) && (a.stance == Cautious || f != a.Program.Start())):
		return effects{reads: united(a.results, a.kept, a.unsure)}
	case in.Flow == isa.Call || in.Flow == isa.Return:
		return effects{reads: a.anything(), defines: a.all}
	case a.stance != Conventional && a.isa.Pinned(in.Instruction):
		return effects{reads: a.anything()}
	}
	return effects{}
}

// anything is what other code in the file, or beyond it, might read.
func (a *Analyser) anything() Set {
	if a.stance == Cautious && !a.Program.Functions[0].Called {
		return a.all // a fragment of something unknown
	}
	return united(a.usage().named, a.atEntry, a.results, a.unsure)
}

// exitOf returns what is live where control leaves a block other than by an edge, a call or
// a return; nil if it does not.
func (a *Analyser) exitOf(b *program.Block, last *program.Instruction) Set {
	ends := b.Flow == isa.Halt || stops(b)
	switch {
	case a.stance == Conventional && b.Leaves && !ends && (b.Flow == isa.Branch || len(b.Succs) == 0):
		return a.atEntry // a tail call
	case a.stance == Conventional, !b.Leaves && !ends && !last.Delayed:
		return nil
	case a.stance == CautiousWhole && !b.Function.Called && len(a.Program.Functions) == 1 && (b.Flow == isa.Halt || b.Target != nil || b.Flow == isa.Next):
		return a.usage().named
	}
	return a.anything()
}
