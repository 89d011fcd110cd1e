package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// pruneAssumedReads keeps the picture to what the function deals with. The convention lets a
// callee read every argument register, and a caller every preserved one; but a register that
// may hold nothing is no argument, and one that is never named only passes through.
func (l *Liveness) pruneAssumedReads() {
	a, u := l.a, l.usage()
	named, written := u.named, u.written
	atEntry := united(a.kept, NewSet(a.isa, a.Convention.Link))
	if atEntry.Intersect(written); l.Function.Called {
		atEntry.Union(a.likelyArguments(named))
	}
	named.Union(atEntry)
	empty := united(a.all)
	empty.Subtract(atEntry)
	l.forward(empty, nil, func(empty Set, step *Step) {
		if step.Instruction.Instruction != nil {
			for _, write := range step.Writes {
				empty.Remove(write.Units...)
			}
		}
		empty.Union(step.clobbers)
		empty.Subtract(step.defines)
	}, func(empty Set, step *Step) {
		for _, assumed := range []*Set{&step.reads, &step.exit} {
			if *assumed != nil && step.Instruction.Instruction != nil {
				held := slices.Clone(named)
				held.Subtract(empty)
				a.addUnits(held, step.Writes)
				held.Intersect(*assumed)
				*assumed = held
			}
		}
	})
}

// likelyArguments returns each class's argument registers up to the last that is named, and the
// very first in any case.
func (a *Analyser) likelyArguments(named Set) Set {
	likely, reached := NewSet(a.isa), map[isa.RegClass]bool{}
	for i, reg := range slices.Backward(a.Convention.Arguments) {
		register := &a.isa.Registers[reg]
		if reached[register.Class] = reached[register.Class] || named.Has(register.Units...); reached[register.Class] || i == 0 {
			likely.Add(register.Units...)
		}
	}
	return likely
}
