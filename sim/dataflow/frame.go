package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// Frame is how a function reaches its own part of the stack.
type Frame struct {
	a *Analyser
	// private says that the function uses its stack and frame pointers only to reach the frame,
	// so that no other code can come by an address in it.
	private bool
	// pointer is the statement that points the frame register at it, or -1 if that has other uses.
	pointer int
}

// Frame finds how the function uses its stack.
func (l *Liveness) Frame() Frame {
	f := Frame{a: l.a, pointer: -1}
	if !l.Function.Called || l.Err != nil {
		return f
	}
	f.private, f.pointer = true, l.findFramePointer()
	for _, step := range l.Steps {
		isPointer := func(access isa.Access) bool { return f.pointsAt(access.Reg, step.Statement) }
		loads, stores := Touches(step.Instruction)
		// Only a move of one pointer by the other, or by a constant, keeps the address to itself.
		adjusts := step.Flow != isa.Next || step.Statement == f.pointer || !loads && !stores && slices.ContainsFunc(step.Writes, isPointer)
		for _, read := range step.Reads {
			explicit := read.Span.To > read.Span.From
			f.private = f.private && (!isPointer(read) || !explicit || adjusts || read.Address && (loads || stores))
		}
	}
	return f
}

// findFramePointer looks for the frame register being set from the stack pointer in the first
// block, and otherwise written only on the way out.
func (l *Liveness) findFramePointer() int {
	a, c, pointer := l.a, l.a.Convention, -1
	fromStack := func(sum isa.Sum) bool {
		from, ok := Stepped(sum)
		return ok && a.FamilyOf(from) == a.FamilyOf(c.Stack) && a.FamilyOf(sum.To) == a.FamilyOf(c.Frame)
	}
	for _, step := range l.Steps {
		if !slices.ContainsFunc(step.Writes, func(write isa.Access) bool { return a.FamilyOf(write.Reg) == a.FamilyOf(c.Frame) }) {
			continue
		}
		restores := len(l.Function.Blocks[step.Block].Succs) == 0 && len(step.Memory) == 1 && Frame{a: a, pointer: pointer}.pointsAt(step.Memory[0].Base, step.Statement)
		if pointer < 0 && step.Block == 0 && slices.ContainsFunc(a.isa.Sums(step.Instruction.Instruction), fromStack) {
			pointer = step.Statement
		} else if !restores {
			return -1
		}
	}
	return pointer
}

func (f Frame) pointsAt(reg isa.Reg, statement int) bool {
	a, c, family := f.a, &f.a.Convention, f.a.FamilyOf(reg)
	return family == a.FamilyOf(c.Stack) || family == a.FamilyOf(c.Frame) && 0 <= f.pointer && f.pointer < statement
}

// Hides reports whether an instruction touches only a frame that no other code can see.
func (f Frame) Hides(in *program.Instruction) bool {
	return f.private && len(in.Memory) > 0 && !slices.ContainsFunc(in.Memory, func(m isa.MemoryOperand) bool {
		return m.Segment != 0 || !f.pointsAt(m.Base, in.Statement)
	})
}
