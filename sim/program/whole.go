package program

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Whole returns the graphs of all the functions as one, for analyses that follow control from one
// function into another. Its blocks are the caller's own copies, in text order, and a call ends one.
// Each keeps its Function, but has no Loop, and its Target and Next may be in any function.
//
// A call has an edge only to the code after it, and a return has none, since which of those to follow
// depends on the analysis. Detour and Link add them.
func (p *Program) Whole() *Function {
	whole, heads, tails := &Function{}, map[*Block]*Block{}, make([]*Block, len(p.Blocks))
	for i, b := range p.Blocks {
		heads[b], tails[i] = p.cutAtCalls(whole, b)
	}
	for i, b := range p.Blocks {
		tail := tails[i]
		if tail.Target = heads[b.JumpsTo]; b.Next != nil || p.runsOn(b) {
			tail.Next = heads[b.FallsTo]
		}
		for _, to := range b.Succs {
			Link(tail, heads[to])
		}
		if b.Next == nil {
			Link(tail, tail.Next)
		}
		if b.Target == nil {
			Link(tail, tail.Target)
		}
		falls, jumps := b.Flow == isa.Next || b.Flow == isa.Branch, b.Flow == isa.Jump || b.Flow == isa.Branch
		tail.Leaves = falls && tail.Next == nil || jumps && tail.Target == nil
	}
	for _, b := range whole.Blocks {
		if b.Flow == isa.Call || b.Flow == isa.Halt { // which may be a call that never returns
			b.Target = heads[p.BlockAt(p.TransferAt(b.Last).To)]
		}
	}
	return whole
}

// cutAtCalls adds a block's parts to a graph, and returns the first and the last.
func (p *Program) cutAtCalls(whole *Function, b *Block) (head, part *Block) {
	partFrom := func(first int) *Block {
		part := &Block{Function: b.Function, Index: len(whole.Blocks), Of: b, First: first, End: b.End, Flow: b.Flow, Last: b.Last}
		whole.Blocks = append(whole.Blocks, part)
		return part
	}
	head = partFrom(b.First)
	part = head
	for i := b.First; i < b.End && b.calls; i++ {
		t := p.TransferAt(i)
		if t == nil || t.Flow != isa.Call {
			continue
		}
		end := i + 1
		if slot, _ := slices.BinarySearch(p.operations, end); t.Delayed && slot < len(p.operations) {
			end = min(p.operations[slot]+1, b.End)
		}
		if end < b.End {
			part.Next = partFrom(end)
			Link(part, part.Next)
			part.Flow, part.Last, part.End, part = isa.Call, i, end, part.Next
		} else if b.Flow == isa.Next {
			part.Flow, part.Last = isa.Call, i
		}
		i = end - 1
	}
	return head, part
}

// runsOn reports whether control falls from a block into the next function's text, as it does past
// a label that nothing names. Compilers end a real function with .size, and clang with .Lfunc_end too.
func (p *Program) runsOn(b *Block) bool {
	return b.FallsTo != nil && (b.Flow == isa.Next || b.Flow == isa.Branch) &&
		!slices.ContainsFunc(p.File.Statements[b.End:b.FallsTo.First+1], func(s syntax.Statement) bool {
			return s.Kind == syntax.Directive && strings.HasPrefix(s.Text, ".size") || s.Kind == syntax.Label && strings.HasPrefix(s.Text, ".Lfunc_end")
		})
}

// NewBlock adds an empty block. As a junction, one saves an edge from every return to every call.
func (f *Function) NewBlock() *Block {
	b := &Block{}
	f.add(b)
	return b
}

// Link adds an edge, unless it would lead nowhere.
func Link(from, to *Block) {
	if to != nil {
		from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
	}
}

// Detour follows the call that ends a block: control goes to in, and comes back by way of out.
func (b *Block) Detour(in, out *Block) {
	for _, to := range b.Succs {
		to.Preds[slices.Index(to.Preds, b)], out.Succs = out, append(out.Succs, to)
	}
	b.Succs = nil
	Link(b, in)
}
