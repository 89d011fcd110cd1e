package grade

// The calling convention is checked on a run of its own. A function must give back the registers
// that are preserved, so those start with values that it cannot guess, and each call's are compared
// at its return. Nobody may rely on the others, so those are scrambled at each call and return. To
// read one is then only suspect, since saving or clearing it does no harm: it fails the case if the
// run's results change.

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/words"
)

// regSet has a bit for each integer and floating-point register.
type regSet uint64

func (s regSet) has(r assemble.Reg) bool { return s>>r&1 != 0 }

func (s regSet) all() iter.Seq[assemble.Reg] {
	return func(yield func(assemble.Reg) bool) {
		for ; s != 0 && yield(assemble.Reg(bits.TrailingZeros64(uint64(s)))); s &= s - 1 {
		}
	}
}

// abi is an instruction set's calling convention, in the assembler's numbers.
type abi struct {
	integerArguments, realArguments []assemble.Reg
	integerResult, realResult       assemble.Reg
	arguments, results              regSet
	saved, fixed                    regSet // both are preserved; the fixed ones have a value that matters
	scratch                         regSet // all others but the zero register and the return address
}

func abiOf(x *assemble.Executable) (a abi) {
	set := x.Dialect.Arch.Load()
	c := set.Convention(false)
	isMIPS := set.Arch == mips.Arch
	if isMIPS && x.WordBytes == 8 {
		c.Arguments = append(c.Arguments, set.Named("a4-7")...)
	}
	setOf := func(list ...isa.Reg) (s regSet) {
		for _, r := range list {
			s |= 1 << set.Registers[r].Units[0]
		}
		return s
	}
	a.arguments, a.results, a.saved, a.fixed = setOf(c.Arguments...), setOf(c.Results...), setOf(c.Preserved...), setOf(c.Fixed...)
	a.scratch = ^(1 | a.saved | a.fixed | setOf(c.Link))
	for r := range a.arguments.all() {
		if !isFloat(r) {
			a.integerArguments = append(a.integerArguments, r)
		} else if !isMIPS || r%2 == 0 {
			a.realArguments = append(a.realArguments, r)
		}
	}
	a.integerResult, a.realResult = assemble.Reg(set.Registers[c.Results[0]].Units[0]), x.Dialect.Convention.FloatValue
	return a
}

// maxDepth bounds the calls that are followed at once. A stack of 8 MiB can hold more, and so can a
// loop that is closed with jal.
const maxDepth = 1 << 16

// frame is a call that has not returned.
type frame struct {
	call, entry, back int32 // slots; the case's own call has only an entry
	regs              [assemble.HiReg]uint64
}

// watcher follows the calls of one run.
type watcher struct {
	*start
	state   process.Process
	checked bool   // the convention is; if not, only that the function returns
	follows bool   // calls and returns are matched, which can also explain a fault
	exempt  regSet // the case expects results in them
	frames  []frame
	written [assemble.HiReg]int32 // the slot that last did
	unset   regSet                // scrambled, and not written since
	unsetBy [assemble.HiReg]int32 // the call at which that was, or Finished for the case's own
	across  regSet                // it was at that call's return
	jump    int32                 // a jump that has not yet passed its delay slot, or Finished

	breaches []Failure
	breached regSet
	lost     *Failure // the function never came back, which makes its results meaningless
	suspect  error    // the first read of a scrambled register
	harmless bool     // that read only saved it
	// An access to the guards of a loan. A load may be harmless, so it only explains a failure.
	stray       error
	strayStores bool
}

func (s *start) newWatcher() *watcher {
	w := &watcher{start: s, state: s.state.Clone(), checked: s.checksConvention(), jump: assemble.Finished}
	for _, b := range s.after {
		if r, ok := registerNamed(s.Dialect.Arch, b.name); ok && b.place == inRegister {
			w.exempt |= 1 << r
		}
	}
	if s.call != "" {
		w.scramble(&w.state, (s.abi.scratch|s.abi.saved)&^s.set, assemble.Finished, false)
		w.push(&w.state, assemble.Finished, s.slot, assemble.Finished)
	}
	return w
}

func (w *watcher) scramble(p *process.Process, regs regSet, call int32, returned bool) {
	if !w.checked {
		return
	}
	for r := range regs.all() {
		junk := 0x1badd00d_4badd00d + uint64(r)<<8
		if p.Regs[r], w.unsetBy[r] = w.Narrow(junk), call; isFloat(r) {
			p.Regs[r] = p.Box(junk & 0xffffffff) // a single, which a save of either size keeps
		}
	}
	if w.unset, w.across = w.unset|regs, w.across&^regs; returned {
		w.across |= regs
	}
}

func (w *watcher) push(p *process.Process, call, entry, back int32) {
	w.frames = append(w.frames, frame{call, entry, back, [assemble.HiReg]uint64(p.Regs[:])})
}

func (w *watcher) advance(t *execute.Trial, steps int64) {
	for t.Running() && t.Steps < steps {
		in, op := t.Step()
		slot := op.Slot
		if t.Err != nil {
			w.noteReads(slot, in)
			break
		}
		if w.checked {
			w.noteReads(slot, in)
			w.noteWrites(slot, in)
		}
		if op.Size > 0 {
			w.noteAccess(slot, op.Address)
		}
		if op.Taken {
			w.jump = slot
		}
		switch {
		case t.InDelaySlot():
		case w.jump >= 0 && (!w.Instructions[w.jump].Direct || t.Running()):
			w.transfer(t)
			w.jump = assemble.Finished
		case !t.Running() && w.call != "" && t.Regs[process.ExitReg] == 0:
			w.lose(t, "call", slot, syntax.Faultf("%s runs off the end of the program here, and never returns", w.call).Hinted(w.howToReturn()))
		}
	}
	t.RunTo(t.Steps) // which flushes the output
}

func (w *watcher) noteAccess(slot int32, address uint64) {
	stores := w.Code()[slot].Has(isa.MayStore)
	if stores && w.checked && w.call != "" && address >= w.callersSP && assemble.Stack.Holds(address) && !w.breached.has(assemble.ZeroReg) {
		w.breach(assemble.ZeroReg, slot, syntax.Faultf("this store overwrites the stack of the caller of %s", w.call).Hinted(
			"make room first, by subtracting from "+w.nameOf(w.Dialect.Convention.SP)))
	}
	for _, l := range w.lent {
		if l.Holds(address) || address-(l.From-guardBytes) >= l.To-l.From+2*guardBytes || w.stray != nil && (w.strayStores || !stores) {
			continue
		}
		verb, side := map[bool]string{true: "writes", false: "reads"}[stores], map[bool]string{true: "before the start", false: "past the end"}[address < l.From]
		w.stray = w.errorAt(slot, syntax.Faultf("this %s %s of %s, which has %s", verb, side, l.name, words.Count(int64(l.To-l.From), "byte")).Hinted("check where the loop starts and stops"))
		w.strayStores = stores
	}
}

func (w *watcher) noteReads(slot int32, in *assemble.Operands) {
	for i, r := range in.Sources {
		if !w.unset.has(r) || w.suspect != nil && !w.harmless {
			continue
		}
		// Saving a register does not depend on its value, and nor does xor t0, t0, t0.
		harmless := i == 0 && w.Code()[slot].Has(isa.MayStore) || in.Sources[0] == in.Sources[1] && in.Results[0] == r
		if w.suspect != nil && harmless || harmless && w.abi.saved.has(r) {
			continue
		}
		name := w.nameOf(r)
		fault := syntax.Faultf("%s is read here before the function has set it", name).Hinted("only the argument registers bring values into a function, and the others need not be zero")
		if w.across.has(r) {
			fault = syntax.Faultf("%s is read here, but the call on %s may have changed it", name, w.Code()[w.unsetBy[r]].Place()).Hinted("keep the value in a saved register, or on the stack")
		}
		w.suspect, w.harmless = w.errorAt(slot, fault), harmless
	}
}

func (w *watcher) noteWrites(slot int32, in *assemble.Operands) {
	var written regSet
	for _, r := range in.Results {
		written |= 1 << r
	}
	if in.Pairs&assemble.PairedResult != 0 {
		written |= 2 << in.Results[0]
	}
	if w.unset != 0 && w.Instructions[slot].IsSystemCall() {
		for _, access := range w.Code()[slot].Writes {
			written |= 1 << access.Units[0]
		}
	}
	for r := range written.all() {
		w.written[r] = slot
	}
	w.unset &^= written
}

// transfer follows a jump that has just taken effect, if it is a call or a return.
func (w *watcher) transfer(t *execute.Trial) {
	in, link, top := &w.Instructions[w.jump], w.Dialect.Convention.Link, len(w.frames)-1
	switch {
	case !w.follows:
	case in.Results[0] == link && top == maxDepth:
		w.checked, w.follows = false, false
	case in.Results[0] == link:
		back, _ := w.SlotAt(in.Extra)
		w.push(&t.Process, w.jump, t.Slot(), back)
		// Position-independent code needs the register that it was called through.
		w.scramble(&t.Process, w.abi.scratch&^w.abi.arguments&^(1<<in.Sources[0]), w.jump, false)
	case in.Direct:
	case top < 0:
		if in.Sources[0] == link && t.Running() {
			w.lose(t, "convention", w.jump, syntax.Faultf("this returns from a function that was not called, but reached by running into it or by a jump").Hinted(w.Dialect.HowToExit))
		}
	case w.frames[top].back == t.Slot():
		w.leave(t, top)
	case in.Sources[0] == link:
		// A jal that was used as a plain jump leaves a frame that never returns.
		for i, f := range slices.Backward(w.frames) {
			if f.back == t.Slot() {
				w.leave(t, i)
				return
			}
		}
		if t.Running() {
			w.lose(t, "convention", w.jump, syntax.Faultf("%s returns to %s, and not to its caller", w.functionOf(top), w.Code()[t.Slot()].Place()).Hinted(
				fmt.Sprintf("a call overwrites %s, so save it on the stack first, and load it again before returning", w.nameOf(link))))
		}
	}
}

// leave checks the return from a frame.
func (w *watcher) leave(t *execute.Trial, depth int) {
	f, sp := &w.frames[depth], w.Dialect.Convention.SP
	for r := range ((w.abi.saved | w.abi.fixed) &^ w.exempt &^ w.breached).all() {
		switch moved := int64(t.Regs[r] - f.regs[r]); {
		case moved == 0 || !w.checked:
		case r == sp:
			way := map[bool]string{true: "lower", false: "higher"}[moved < 0]
			w.breach(r, w.jump, syntax.Faultf("%s returns with %s %s %s than it was at the call", w.functionOf(depth), w.nameOf(r), words.Count(max(moved, -moved), "byte"), way).Hinted(
				"add back just as much as was subtracted, on every path"))
		default:
			w.breach(r, w.written[r], syntax.Faultf("%s changes %s here, and returns without restoring it", w.functionOf(depth), w.nameOf(r)).Hinted(
				"save it on the stack first and load it again before returning, or use a temporary register"))
		}
	}
	if f.call >= 0 {
		w.scramble(&t.Process, w.abi.scratch&^w.abi.results&^w.exempt, f.call, true)
		w.unset &^= w.abi.saved // what was loaded back is the caller's business
	}
	w.frames = w.frames[:depth]
}

// functionOf names the function that a frame is for.
func (w *watcher) functionOf(depth int) string {
	f := &w.frames[depth]
	if f.call < 0 {
		return w.call
	}
	for _, s := range slices.Backward(w.File.Statements[:w.Instructions[max(f.entry, 0)].Statement]) {
		if s.Kind == syntax.Label {
			return s.Text
		}
	}
	return "the function"
}

// breach notes one of the first few breaches of the convention. The zero register stands for the
// caller's stack.
func (w *watcher) breach(r assemble.Reg, slot int32, fault error) {
	const most = 3
	if len(w.breaches) < most {
		w.breaches = append(w.breaches, failure("convention", w.errorAt(slot, fault)))
	}
	w.breached |= 1 << r
}

func (w *watcher) lose(t *execute.Trial, check string, slot int32, fault error) {
	if w.lost = new(failure(check, w.errorAt(slot, fault))); t.Running() {
		t.Fail(fault)
	}
}
