package schedule

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

// frame is how a function reaches its own part of the stack.
type frame struct {
	// private says that the function uses its stack and frame pointers only to reach the frame,
	// so that no other code can come by an address in it.
	private bool
	// pointer is the statement that points the frame register at it, or -1 if that has other uses.
	pointer int
}

func (s *scheduler) findFrame(live *dataflow.Liveness) frame {
	if !live.Function.Called || live.Err != nil {
		return frame{pointer: -1}
	}
	f := frame{private: true, pointer: s.findFramePointer(live)}
	for _, step := range live.Steps {
		isPointer := func(access isa.Access) bool { return s.pointsAtFrame(f, access.Reg, step.Statement) }
		// Only a move of one pointer by the other, or by a constant, keeps the address to itself.
		adjusts := step.Flow != isa.Next || step.Statement == f.pointer || !touchesMemory(step.Instruction) && slices.ContainsFunc(step.Writes, isPointer)
		for _, read := range step.Reads {
			explicit := read.Span.To > read.Span.From
			f.private = f.private && (!isPointer(read) || !explicit || adjusts || read.Address && touchesMemory(step.Instruction))
		}
	}
	return f
}

// findFramePointer looks for the frame register being set from the stack pointer in the first
// block, and otherwise written only on the way out.
func (s *scheduler) findFramePointer(live *dataflow.Liveness) int {
	c, pointer := s.analyser.Convention, -1
	fromStack := func(sum isa.Sum) bool {
		from, ok := steps(sum)
		return ok && s.familyOf(from) == s.familyOf(c.Stack) && s.familyOf(sum.To) == s.familyOf(c.Frame)
	}
	for _, step := range live.Steps {
		if !slices.ContainsFunc(step.Writes, func(write isa.Access) bool { return s.familyOf(write.Reg) == s.familyOf(c.Frame) }) {
			continue
		}
		restores := len(live.Function.Blocks[step.Block].Succs) == 0 && len(step.Memory) == 1 && s.pointsAtFrame(frame{pointer: pointer}, step.Memory[0].Base, step.Statement)
		if pointer < 0 && step.Block == 0 && slices.ContainsFunc(s.isa.Sums(step.Instruction.Instruction), fromStack) {
			pointer = step.Statement
		} else if !restores {
			return -1
		}
	}
	return pointer
}

func (s *scheduler) pointsAtFrame(f frame, reg isa.Reg, statement int) bool {
	c, family := s.analyser.Convention, s.familyOf(reg)
	return family == s.familyOf(c.Stack) || family == s.familyOf(c.Frame) && 0 <= f.pointer && f.pointer < statement
}

// isPrivate reports whether an instruction touches only a frame that no other code can see.
func (s *scheduler) isPrivate(function *program.Function, in *program.Instruction) bool {
	f := s.frames[function]
	return f.private && len(in.Memory) > 0 && !slices.ContainsFunc(in.Memory, func(m isa.MemoryOperand) bool {
		return m.Segment != 0 || !s.pointsAtFrame(f, m.Base, in.Statement)
	})
}
