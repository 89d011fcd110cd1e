package hazard

// Between functions, compiled code keeps LLVM's calling convention: a function waits for
// everything when it starts and when it returns, so each can be checked alone. The subroutines
// of hand-written code keep none, so their calls and returns are followed like branches.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// exit is how an instruction passes control to code that is not followed.
type exit uint8

const (
	stays    exit = iota
	callsOut      // by a call or a tail call
	returns
)

// returnsByConvention matches a jump to the address that the convention keeps in s[30:31].
func returnsByConvention(o *op) bool {
	return o.Flow == isa.Return && o.Operands[0].Units == amdgpu.UnitRange{From: sgpr(30).From, To: sgpr(31).To}
}

var usesBranchStack = named("s_cbranch_g_fork", "s_cbranch_join")

// linker joins the functions of a graph.
type linker struct {
	*graph
	program   *program.Program
	functions map[*program.Function]*function
	ways      map[*function][]*node // each function's jumps to an address in a register
	calls     []*node
}

// transfer notes a call or return for later. It fails, with a *syntax.Error, if there is a
// target that cannot be followed.
func (l *linker) transfer(n *node) error {
	t := cmp.Or(l.program.TransferAt(n.source.Statement), &program.Transfer{To: program.Nowhere})
	target := t.Target
	var err error
	switch {
	case l.program.File.Listing: // it may show only a part, and leaves addresses for the linker
	case usesBranchStack(n.op):
		err = errors.New("a branch to an address on the branch stack cannot be followed")
	case target != nil && target.Kind != syntax.Symbol && n.Named("s_swap", "s_set", "s_rfe"): // an address, such as null
	case target != nil && target.Kind != syntax.Symbol:
		err = errors.New("a branch by a number of words cannot be followed; give its target a label")
	case target != nil && t.To == program.Nowhere:
		err = fmt.Errorf("there is no label %s, so the paths through this branch cannot be checked", target.Text)
	}
	switch f := n.block.function; {
	case n.Flow == isa.Call:
		l.calls = append(l.calls, n)
	case n.Flow == isa.Return && n.block.Target == nil:
		l.ways[f] = append(l.ways[f], n)
	}
	if err != nil {
		return l.program.File.ErrorAt(n.source.Line, n.source.Column, err)
	}
	return nil
}

// junction is where calls meet on their way to subroutines, and returns on their way back.
type junction struct{ in, out *program.Block }

func (l *linker) newJunction() junction { return junction{l.emptyBlock().Block, l.emptyBlock().Block} }

// linkCalls sends each call to the subroutine that it names or, if it goes through a register,
// to every subroutine. It marks the calls and returns that lead out of sight.
func (l *linker) linkCalls() {
	indirect, direct := l.newJunction(), map[*program.Block]junction{}
	backTo := map[*function][]*program.Block{}
	enter := func(j junction, entry *block) {
		program.Link(j.in, entry.Block)
		backTo[entry.function] = append(backTo[entry.function], j.out)
	}
	throughRegister := slices.ContainsFunc(l.calls, func(n *node) bool { return n.Target == nil })
	for _, source := range l.program.Functions {
		f := l.functions[source]
		f.inherits = (source.Declared || l.program.File.Listing) && slices.ContainsFunc(l.ways[f], func(n *node) bool {
			return returnsByConvention(n.op) || l.program.Compiled() // or else it is a tail call, which no kernel makes
		})
		if throughRegister && l.ways[f] != nil && !l.keepsConvention(source, f) {
			enter(indirect, f.entry)
		}
	}
	for _, n := range l.calls {
		switch entry := n.block.Target; {
		case n.Target == nil && indirect.in.Succs != nil:
			n.block.Detour(indirect.in, indirect.out)
		case entry == nil || l.blocks[entry.Index].function.inherits || waitsFirst(l.blocks[entry.Index]):
			n.op = l.inContext(n.op, context{exit: callsOut})
		default:
			if direct[entry].in == nil {
				direct[entry] = l.newJunction()
				enter(direct[entry], l.blocks[entry.Index])
			}
			n.block.Detour(direct[entry].in, direct[entry].out)
		}
	}
	for _, source := range l.program.Functions {
		f := l.functions[source]
		l.linkReturns(f, backTo[f], l.keepsConvention(source, f))
		f.calledFromOutside = f.calledFromOutside || f.inherits || l.ways[f] != nil && waitsFirst(f.entry)
	}
}

// linkReturns leads a function's jumps through a register back to its calls. With none in sight,
// such a jump is a tail call if the function keeps the convention, and otherwise a return.
func (l *linker) linkReturns(f *function, backTo []*program.Block, conventional bool) {
	for _, n := range l.ways[f] {
		for _, out := range backTo {
			program.Link(n.block.Block, out)
		}
		switch {
		case returnsByConvention(n.op) || backTo == nil && !conventional:
			n.op, f.calledFromOutside = l.inContext(n.op, context{exit: returns}), true
		case backTo == nil:
			n.op = l.inContext(n.op, context{exit: callsOut})
		}
	}
}

func (l *linker) keepsConvention(source *program.Function, f *function) bool {
	return f.inherits || source.Declared && l.compiled || waitsFirst(f.entry)
}

// waitsFirst reports whether a function starts as the convention asks.
func waitsFirst(entry *block) bool {
	return entry.first != nil && entry.first.Drains(amdgpu.VMCnt) && entry.first.Drains(amdgpu.LGKMCnt)
}
