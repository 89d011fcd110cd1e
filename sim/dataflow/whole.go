package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// AcrossCalls is liveness through the whole of a compiled program.
//
// Within one function, any register that the file names may be live at a call or a return, for
// compilers keep values in temporaries that they know a callee to leave alone. That leaves a large
// program none to spare. So here a call goes to its callee, and a return may go to the end of any
// call. A function outside the file reads the argument registers, and keeps no temporary.
func (a *Analyser) AcrossCalls() *Liveness {
	whole, written := a.Program.Whole(), map[*program.Function]Set{}
	code := whole.Blocks
	returned := whole.NewBlock()
	l := a.stepsOf(whole)
	var returns, callsOut []*Step
	for _, b := range code {
		steps := l.Of(b)
		for i := range steps {
			step := &steps[i]
			written[b.Function] = united(a.EffectOf(step.Instruction).Writes, written[b.Function])
			// What only keeps an instruction in its place reads no register, when all the code is in sight.
			plain := step.Instruction.Instruction != nil && step.Flow == isa.Next && !a.isa.IsSystemCall(step.Syntax.Mnemonic)
			if step.tied = false; plain && (i == 0 || !steps[i-1].Delayed) {
				step.effects = effects{}
			}
		}
		switch last := &steps[len(steps)-1]; {
		case last.Delayed || slices.ContainsFunc(steps, func(s Step) bool { return s.Statement == b.Last && s.Instruction.Instruction == nil }):
			// What it does is not all in sight, so everything stays live there.
		case b.Flow == isa.Return:
			last.effects, last.exit, returns = effects{reads: united(a.results, a.unsure)}, nil, append(returns, last)
			program.Link(b, returned)
		case b.Flow == isa.Call && b.Target != nil:
			last.effects, last.exit = effects{}, nil
		case b.Flow != isa.Branch && a.Program.CallsOut(b.Last):
			last.effects, last.exit, callsOut = effects{reads: a.unsure, clobbers: a.all}, nil, append(callsOut, last)
		}
		if b.Flow == isa.Call {
			b.Detour(b.Target, returned)
		}
	}
	// No caller passes an argument that it had in a register which its last callee writes. So what
	// callers read for themselves is found first, and what they pass on is added to it.
	l.order = whole.ReversePostorder()
	l.solve(nil)
	for _, step := range returns {
		step.reads.Union(l.Blocks[returned.Index].In)
		step.clobbers = written[code[step.Block].Function]
	}
	for _, step := range callsOut {
		step.reads = united(a.arguments, a.unsure)
	}
	l.solve(nil)
	return l
}
