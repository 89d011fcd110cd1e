// Package frames follows a program's calls and returns, so that its stack can be shown by frames and a
// call can be stepped over. Homework has no frame pointer and no debugging information to go by.
package frames

import "math"

// Frame is a call, or a trap, that has not returned. It does not change, so checkpoints share it. The nil
// Frame is the code in which the program started.
type Frame struct {
	Caller      *Frame
	Call, Entry int32  // the slots of the call, and of the function
	Back        int32  // the slot to which it returns, or FromTrap
	SP          uint64 // at the call
	depth       int32
}

// FromTrap is Back for a handler, which may resume anywhere.
const FromTrap = math.MinInt32

// deepest bounds the memory that a runaway can take.
const deepest = 1 << 20

// Depth counts the frames from this one outwards.
func (f *Frame) Depth() int32 {
	if f == nil {
		return 0
	}
	return f.depth
}

// Enter returns the innermost frame after a call. Students use jal as a plain jump too, so a call that is
// made again on the same stack takes the place of its earlier self.
func (f *Frame) Enter(called Frame) *Frame {
	for same := f; same != nil && same.SP == called.SP; same = same.Caller {
		if same.Call == called.Call && same.Entry == called.Entry {
			return same
		}
	}
	if f.Depth() == deepest {
		return f
	}
	entered := called
	entered.Caller, entered.depth = f, f.Depth()+1
	return &entered
}

// Leave returns the innermost frame after a jump through a register, which is a return if it goes back to
// one of the last few callers. The frames between are those of calls that were only jumps.
func (f *Frame) Leave(to int32) *Frame {
	const few = 16
	for left := f; left != nil && f.depth-left.depth < few; left = left.Caller {
		if left.Back == to {
			return left.Caller
		}
	}
	return f
}
