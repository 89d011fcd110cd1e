package dataflow

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/program/ties"
)

// Liveness is which register units hold a value that may still be read, at each point of a
// function.
type Liveness struct {
	Function *program.Function
	Blocks   []Block // beside Function.Blocks
	Steps    []Step  // block after block
	// Err is for the first instruction that is not understood. Each of those is taken to read
	// every register.
	Err error

	a     *Analyser
	order []*program.Block // reverse postorder
}

// Block is liveness at a basic block's ends.
type Block struct {
	In, Out    Set
	First, End int // its instructions are Steps[First:End]
}

// Step is an instruction, and what is live once it has run.
type Step struct {
	*program.Instruction
	Block int
	After Set
	effects
	exit Set  // what code outside the function may read, if control can leave after it
	tied bool // code that the graph does not show may read any register before it
}

func (a *Analyser) Liveness(f *program.Function) *Liveness {
	l := a.stepsOf(f)
	l.order = f.ReversePostorder()
	if a.stance == Conventional {
		l.pruneAssumedReads()
	}
	l.solve(nil)
	if a.stance == Cautious {
		l.doubtConvention()
	}
	return l
}

// stepsOf decodes a function, and leaves its sets to be solved.
func (a *Analyser) stepsOf(f *program.Function) *Liveness {
	l := &Liveness{Function: f, Blocks: make([]Block, len(f.Blocks)), a: a}
	for i, b := range f.Blocks {
		code, err := a.Program.Instructions(b)
		l.Err = cmp.Or(l.Err, err)
		l.Blocks[i].First = len(l.Steps)
		l.addSteps(b, code)
		l.Blocks[i].End = len(l.Steps)
	}
	return l
}

func (l *Liveness) addSteps(b *program.Block, code []*program.Instruction) {
	for i, in := range code {
		leaving := in
		if i > 0 && code[i-1].Delayed && in.Instruction != nil {
			leaving = code[i-1]
		}
		step := Step{Instruction: in, Block: b.Index}
		step.tied = l.a.stance != Conventional && l.a.Ties.At(in.Statement) != ties.Untied
		if !in.Delayed || i == len(code)-1 {
			step.effects = l.a.effectsOf(b.Function, leaving)
		}
		if i == len(code)-1 {
			step.exit = l.a.exitOf(b, in)
		}
		if leaving.Instruction != nil && leaving.Flow == isa.Return && step.reads != nil {
			step.effects, step.exit = effects{}, united(step.reads, step.exit)
		}
		l.Steps = append(l.Steps, step)
	}
}

func (l *Liveness) Of(b *program.Block) []Step {
	return l.Steps[l.Blocks[b.Index].First:l.Blocks[b.Index].End]
}

// Before returns what is live as a step begins.
func (l *Liveness) Before(step int) Set {
	if b := &l.Blocks[l.Steps[step].Block]; step == b.First {
		return b.In
	}
	return l.Steps[step-1].After
}

// StepOf returns the first step of a statement, or -1 if that is not in the function.
func (l *Liveness) StepOf(statement int) int {
	block := Block{End: len(l.Steps)} // the whole program's are in text order
	if b := l.a.Program.BlockAt(statement); b != nil && b.Function == l.Function {
		block = l.Blocks[b.Index]
	}
	i, found := slices.BinarySearchFunc(l.Steps[block.First:block.End], statement, func(s Step, at int) int { return s.Statement - at })
	if !found {
		return -1
	}
	return block.First + i
}

// Effect is what some instructions do to the registers, seen from outside.
type Effect struct {
	Reads  Set // the units whose earlier values they need
	Writes Set
}

// EffectOf leaves out the instructions that are not understood.
func (a *Analyser) EffectOf(code ...*program.Instruction) Effect {
	e, needs := Effect{NewSet(a.isa), NewSet(a.isa)}, NewSet(a.isa)
	for _, in := range code {
		if in.Instruction == nil {
			continue
		}
		if !IgnoresInputs(in) {
			a.addUnits(needs, in.Reads)
		}
		for i, write := range in.Writes {
			if !a.Replaces(in, write) {
				a.addUnits(needs, in.Writes[i:i+1])
			}
		}
		needs.Subtract(e.Writes)
		e.Reads.Union(needs)
		a.addUnits(e.Writes, in.Writes)
	}
	return e
}

// Undo turns what is live after the instructions into what is live before them.
func (e Effect) Undo(live Set) {
	live.Subtract(e.Writes)
	live.Union(e.Reads)
}

// Replaces reports whether a write certainly leaves nothing of the old value in its units.
func (a *Analyser) Replaces(in *program.Instruction, write isa.Access) bool {
	class := a.isa.Registers[write.Reg].Class
	switch cautious := a.stance != Conventional; {
	case class == isa.VectorRegs && a.isa.Vectors != nil && cautious:
		return false // a rewrite cannot be sure of the policy, which another path may set
	case class == isa.FloatRegs && len(write.Units) > 1 && cautious && a.isa.PairedDoubles && a.Program.Compiled():
		return false // a double is taken to fill two registers, but in newer ABIs fills one
	}
	return a.isa.Merges == nil || !a.isa.Merges(in.Instruction, class)
}

// IgnoresInputs reports whether an instruction's results are the same whatever it reads.
func IgnoresInputs(in *program.Instruction) bool {
	return in.Has(isa.ZeroIdiom) && !slices.ContainsFunc(in.Reads, func(read isa.Access) bool { return read.Reg != in.Reads[0].Reg })
}

// stepBack turns what is live after a step into what is live before it.
func (l *Liveness) stepBack(live Set, at int) {
	step := &l.Steps[at]
	if step.tied {
		live.Union(l.a.all)
		return
	}
	live.Subtract(step.clobbers)
	live.Union(step.reads)
	if step.Instruction.Instruction == nil {
		return
	}
	// A branch may annul its delay slot.
	certain := l.a.stance == Conventional || at == 0 || !l.Steps[at-1].Delayed
	for _, write := range step.Writes {
		if certain && l.a.Replaces(step.Instruction, write) {
			live.Remove(write.Units...)
		}
	}
	live.shift(step.Shifts, true)
	if !IgnoresInputs(step.Instruction) {
		l.a.addUnits(live, step.Reads)
	}
}

// solve fills in the sets. If atEnds is given, it is live wherever the code just stops.
func (l *Liveness) solve(atEnds Set) {
	n := len(l.Blocks)
	sets, live := newSets(l.a.isa, 2*n+len(l.Steps)), NewSet(l.a.isa)
	for i := range l.Blocks {
		if l.Blocks[i].In, l.Blocks[i].Out = sets[2*i], sets[2*i+1]; stops(l.Function.Blocks[i]) {
			l.Blocks[i].Out.Union(atEnds)
		}
	}
	for at := range l.Steps {
		step := &l.Steps[at]
		step.After = sets[2*n+at]
		l.Blocks[step.Block].Out.Union(step.exit)
	}
	backwards := slices.Clone(l.order)
	slices.Reverse(backwards)
	Iterate(backwards, func(block *program.Block) []*program.Block {
		b := &l.Blocks[block.Index]
		for _, next := range block.Succs {
			b.Out.Union(l.Blocks[next.Index].In)
		}
		copy(live, b.Out)
		for at := b.End - 1; at >= b.First; at-- {
			copy(l.Steps[at].After, live)
			l.stepBack(live, at)
		}
		if b.In.Union(live) {
			return block.Preds
		}
		return nil
	})
}

// stops reports whether the code can just end after a block, as a snippet does.
func stops(b *program.Block) bool { return b.Leaves && b.Flow != isa.Jump && b.Next == nil }

// Iterate visits every block in order, and again whenever a visit returns it, until none does.
func Iterate(order []*program.Block, visit func(*program.Block) []*program.Block) {
	queue, done := slices.Clone(order), make([]bool, len(order))
	for len(queue) > 0 {
		b := queue[0]
		queue, done[b.Index] = queue[1:], true
		for _, other := range visit(b) {
			if done[other.Index] {
				queue, done[other.Index] = append(queue, other), false
			}
		}
	}
}

// isRoot reports whether control can come to a block from outside the graph.
func isRoot(b *program.Block) bool { return b.Index == 0 || b.Entered || len(b.Preds) == 0 }

// forward carries a set of units along every path, and shows visit each step with the union
// of what comes to it. advance moves the set past a step. It starts as atEntry where the
// function does, and as elsewhere at any other root.
func (l *Liveness) forward(atEntry, elsewhere Set, advance func(Set, *Step), visit func(Set, *Step)) {
	in, set := newSets(l.a.isa, len(l.Blocks)), NewSet(l.a.isa)
	walk := func(block *program.Block, visit func(Set, *Step)) {
		if copy(set, in[block.Index]); block.Index == 0 {
			set.Union(atEntry)
		} else if isRoot(block) {
			set.Union(elsewhere)
		}
		for at := l.Blocks[block.Index].First; at < l.Blocks[block.Index].End; at++ {
			visit(set, &l.Steps[at])
			if in := l.Steps[at].Instruction; in.Instruction != nil {
				set.shift(in.Shifts, false)
			}
			advance(set, &l.Steps[at])
		}
	}
	Iterate(l.order, func(block *program.Block) (changed []*program.Block) {
		walk(block, func(Set, *Step) {})
		for _, next := range block.Succs {
			if in[next.Index].Union(set) {
				changed = append(changed, next)
			}
		}
		return changed
	})
	for _, block := range l.Function.Blocks {
		walk(block, visit)
	}
}
