package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// UnsetRead is a read of a register that no path has written.
type UnsetRead struct {
	Step int
	isa.Access
}

// UnsetReads finds the reads that come before any write in a whole program. It gives the
// first for each register, and none for a file with no entry point, whose registers are its inputs.
func (l *Liveness) UnsetReads() (reads []UnsetRead) {
	a := l.a
	start := a.Program.Start()
	if start == nil {
		return nil
	}
	// Another function, or a call to one, may follow any write in the file.
	elsewhere := united(a.usage().written, a.results)
	atEntry := united(a.all)
	atEntry.Subtract(a.clobbered)
	atEntry.Subtract(NewSet(a.isa, a.Convention.Preserved...))
	atEntry.Add(a.isa.Registers[a.Convention.Link].Units...)
	if l.Function != start || start.CalledHere {
		atEntry.Union(elsewhere)
	}
	if l.Function.Called && l.Function.Name != "_start" && !l.Function.CalledHere {
		atEntry.Union(a.arguments)
	}
	saved := united(a.kept)
	if l.Function != start { // a variadic function saves them all
		saved.Union(a.arguments)
	}
	reported := NewSet(a.isa)
	l.forward(atEntry, a.all, func(set Set, step *Step) {
		if set.Union(step.defines); step.Instruction.Instruction != nil {
			a.addUnits(set, step.Writes)
		}
		if step.clobbers != nil {
			set.Union(elsewhere)
		}
	}, func(set Set, step *Step) {
		for _, read := range a.valuesNeeded(step.Instruction, saved) {
			if !set.Has(read.Units...) && !reported.Has(read.Units...) {
				reported.Add(read.Units...)
				reads = append(reads, UnsetRead{l.StepOf(step.Statement), read})
			}
		}
	})
	return reads
}

// valuesNeeded leaves out the reads that make sense whatever a register holds: those that only
// keep part of the destination, and the storing of one that is only being saved.
func (a *Analyser) valuesNeeded(in *program.Instruction, saved Set) []isa.Access {
	if in.Instruction == nil || IgnoresInputs(in) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Reads), func(read isa.Access) bool {
		register := &a.isa.Registers[read.Reg]
		merges := register.Class == isa.VectorRegs && slices.ContainsFunc(in.Writes, func(write isa.Access) bool { return write.Reg == read.Reg })
		return register.Constant || merges || in.Has(isa.MayStore) && !read.Address && saved.Has(read.Units...)
	})
}
