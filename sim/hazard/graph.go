package hazard

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// graph is a control-flow graph with its instructions in linked lists, into which fixes can be put.
type graph struct {
	gpu      *spec.GPU
	rules    []*rule // those of the target
	control  *program.Function
	blocks   []*block                    // beside its Blocks
	ops      map[*syntax.Instruction]*op // with the empty context
	variants map[variant]*op
	present  ruleSet // the rules of which some instruction is a producer, or that need none
	wanted   ruleSet // those of which one is a consumer
	counted  ruleSet // those that a wait on a counter meets
	ignored  ruleSet
	watched  amdgpu.Counters // the counters that the wanted rules concern
	compiled bool            // the code shows signs of a compiler
	fault    error           // the first reason why the findings may not be all
	searcher
}

// ruleSet has a bit for each of a graph's rules.
type ruleSet uint64

type node struct {
	*op
	source     *program.Instruction // nil if it is part of a fix
	mends      *breach              // and then, what for
	block      *block
	prev, next *node   // in its block
	states     int     // the wait states that it provides
	reported   ruleSet // the rules under which it has been found a consumer
	clean      *memo   // a trail with which nothing is to be found from here back
}

type block struct {
	*program.Block
	first, last *node
	before      *block // in the text
	function    *function

	walk   int     // the last to enter it
	trails []trail // and with which
}

// function holds the few facts that rules need about a whole function.
type function struct {
	entry             *block // nil for a path
	mentions          [amdgpu.RegUnits]bool
	exports, returns  bool
	calledFromOutside bool // by code that is not in sight
	inherits          bool // the convention lets its caller leave operations pending
}

func allRules() []rule {
	return slices.Concat(laterRules(), earlyRules(), matrixRules(), counterRules())
}

func newGraph(gpu *spec.GPU, ignore ...string) *graph {
	g := &graph{gpu: gpu, control: &program.Function{}, ops: map[*syntax.Instruction]*op{}, variants: map[variant]*op{}, searcher: searcher{longSearch: 48}}
	for _, r := range allRules() {
		if !r.on(gpu) {
			continue
		}
		r.complete(1 << len(g.rules))
		g.rules = append(g.rules, &r)
		if r.producer.is == nil {
			g.present |= r.bit
		}
		if r.counters != 0 {
			g.counted |= r.bit
		}
		if slices.Contains(ignore, r.name) {
			g.ignored |= r.bit
		}
	}
	return g
}

// programGraph fails if an instruction is not understood. Other faults are left in the graph.
func programGraph(p *program.Program, gpu *spec.GPU, ignore ...string) (*graph, error) {
	g := newGraph(gpu, ignore...)
	g.control, g.compiled = p.Whole(), p.File.Listing || p.Compiled()
	if err := checkStart(p); err != nil {
		return nil, err
	}
	l := linker{graph: g, program: p, functions: map[*program.Function]*function{}, ways: map[*function][]*node{}}
	for _, f := range p.Functions {
		l.functions[f] = &function{}
	}
	for _, source := range g.control.Blocks {
		b := g.newBlock(source, l.functions[source.Function])
		if source.First == source.Function.Blocks[0].First {
			b.function.entry = b
		}
		if err := g.fill(b, p); err != nil {
			return nil, err
		}
	}
	for n := range g.nodes() {
		if n.Flow != isa.Next || usesBranchStack(n.op) {
			g.fault = cmp.Or(g.fault, l.transfer(n))
		}
	}
	l.linkCalls()
	if n := g.bindContexts(); n != nil {
		return nil, p.File.ErrorAt(n.source.Line, n.source.Column, errTwoBanks)
	}
	return g, nil
}

// checkStart refuses bytes that stand before the first instruction, unless a directive says that
// the code starts after them.
func checkStart(p *program.Program) error {
	if len(p.Functions) == 0 || p.Functions[0].Declared {
		return nil
	}
	for i, s := range p.File.Statements[:p.Blocks[0].Head] {
		if p.RoleOf(i) == program.Data {
			return p.File.ErrorAt(s.Line, s.Column, program.ErrRawBytes)
		}
	}
	return nil
}

func (g *graph) fill(b *block, p *program.Program) error {
	code, unknown := p.Instructions(b.Block)
	for _, in := range code {
		var err error
		if in.Instruction != nil {
			err = g.add(b, in)
		} else if statement := &p.File.Statements[in.Statement]; statement.Kind == syntax.Operation {
			_, err = g.assemble(statement.Text) // the target's own complaint is the more exact
		}
		if err != nil {
			return p.File.ErrorAt(in.Line, in.Column, err)
		}
		if in.Instruction == nil {
			break
		}
	}
	return unknown
}

func pathGraph(path *program.Path, gpu *spec.GPU) (*graph, error) {
	g := newGraph(gpu)
	g.compiled = true // or the engine would see dependences on all that an index might reach
	b := g.emptyBlock()
	for _, in := range path.Code {
		if err := g.add(b, in); err != nil {
			return nil, &sim.InstructionError{Inst: in, Err: err}
		}
		if n := b.last; n.Flow == isa.Call {
			n.op = g.inContext(n.op, context{exit: callsOut})
		} else if returnsByConvention(n.op) {
			n.op, b.function.calledFromOutside = g.inContext(n.op, context{exit: returns}), true
		}
	}
	if path.Loops {
		program.Link(b.Block, b.Block)
	}
	g.bindContexts() // where a path leaves the banks in doubt, it lacks the code that sets them
	return g, nil
}

func (g *graph) newBlock(source *program.Block, f *function) *block {
	b := &block{Block: source, function: f}
	if b.Index > 0 {
		b.before = g.blocks[b.Index-1]
	}
	g.blocks = append(g.blocks, b)
	return b
}

func (g *graph) emptyBlock() *block { return g.newBlock(g.control.NewBlock(), &function{}) }

// add appends an instruction of the source to a block.
func (g *graph) add(b *block, in *program.Instruction) error {
	o, err := g.decode(in.Syntax)
	if err != nil {
		return err
	}
	b.insert(g.newNode(o), b.last)
	b.last.source = in
	f := b.function
	f.exports, f.returns = f.exports || o.Is(amdgpu.Export), f.returns || o.Flow == isa.Return
	o.mark(&f.mentions, nil)
	return nil
}

func (g *graph) newNode(o *op) *node {
	n := &node{op: o, states: 1}
	if o.isNop() { // the hardware reads only the low bits
		n.states += o.Immediate() % g.gpu.Target.NopStates()
	}
	return n
}

// insert puts a node after another, or first if that is nil.
func (b *block) insert(n, after *node) {
	n.block, n.prev, n.next = b, after, b.first
	if after != nil {
		n.next = after.next
	}
	n.relink(n, n)
}

func (n *node) remove() { n.relink(n.next, n.prev) }

// relink tells a node's neighbours what now follows the one and precedes the other.
func (n *node) relink(follows, precedes *node) {
	if n.prev == nil {
		n.block.first = follows
	} else {
		n.prev.next = follows
	}
	if n.next == nil {
		n.block.last = precedes
	} else {
		n.next.prev = precedes
	}
}

// inText returns the node before one in the text, whatever the flow of control.
func (n *node) inText() *node {
	if n.prev == nil && n.block.before != nil && n.block.before.function == n.block.function {
		return n.block.before.last
	}
	return n.prev
}

// place is a node's instruction in the source; for part of a fix, the one that it mends.
func (n *node) place() *program.Instruction {
	if n.source == nil {
		return n.mends.consumer.place()
	}
	return n.source
}

// nodes yields the code in the order of its text, with what is inserted ahead meanwhile.
func (g *graph) nodes() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, b := range g.blocks {
			for n := b.first; n != nil; n = n.next {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// rulesOf yields the rules under which a node could be a consumer, but for those that a wait meets.
func (g *graph) rulesOf(n *node) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		for set := n.consumes & g.present &^ g.ignored; set != 0; set &= set - 1 {
			if !yield(g.rules[bits.TrailingZeros64(uint64(set))]) {
				return
			}
		}
	}
}
