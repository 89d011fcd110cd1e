package hazard

import (
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// op is a decoded instruction, shared by all the lines that spell it alike in a like context.
type op struct {
	*amdgpu.Instruction
	context
	consumes, produces, ends ruleSet

	queues           [amdgpu.AllCounters]queue
	queued           amdgpu.Counters // those on which it has one
	returnPaths      returnPath
	leaves           []pending
	pairs, pairsRead uint64 // of scalar registers
}

type variant struct {
	syntax *syntax.Instruction
	context
}

func (g *graph) assemble(text string) (*op, error) {
	syntax, err := grammar.Instruction(syntax.AMDGPU, text)
	if err != nil {
		return nil, err
	}
	return g.decode(syntax)
}

func (g *graph) decode(syntax *syntax.Instruction) (*op, error) {
	if o := g.ops[syntax]; o != nil {
		return o, nil
	}
	in, err := g.gpu.Mode().Decode(syntax, g.gpu.TGSplit)
	if err != nil {
		return nil, err
	}
	g.ops[syntax] = g.newOp(in, context{})
	return g.ops[syntax], nil
}

func (g *graph) inContext(o *op, c context) *op {
	if c == o.context {
		return o
	}
	key := variant{o.Syntax, c}
	if g.variants[key] == nil {
		g.variants[key] = g.newOp(g.ops[o.Syntax].Addressed(c.addressing), c)
	}
	return g.variants[key]
}

// newOp works out an instruction's part in each rule.
func (g *graph) newOp(in *amdgpu.Instruction, c context) *op {
	o := &op{Instruction: in, context: c}
	o.returnPaths = g.returnPathsOf(o)
	for c := range amdgpu.AllCounters {
		if o.queues[c] = g.queueOf(o, c); o.queues[c] != absent {
			o.queued |= 1 << c
		}
	}
	for _, x := range o.Operands {
		if o.pairs |= scalarPairs(x.Units); x.Read {
			o.pairsRead |= scalarPairs(x.Units)
		}
	}
	for _, r := range g.rules {
		if r.consumer.matches(o) || r.flushes != nil && r.flushes(o) {
			o.consumes |= r.bit
		}
		switch {
		case r.counters == 0 && r.producer.is != nil && r.producer.matches(o):
			o.produces |= r.bit
			o.mark(r.given, r.producer.operands)
		case r.counters == 0 || g.ignored&r.bit != 0:
		default:
			g.count(o, r)
		}
	}
	g.present |= o.produces
	return o
}

// count notes an instruction's part in a rule that a wait meets.
func (g *graph) count(o *op, r *rule) {
	if o.consumes&r.bit != 0 {
		g.wanted, g.watched = g.wanted|r.bit, g.watched|r.counters
	}
	if r.counters&o.queued != 0 && r.producer.is(o) {
		o.leaves = append(o.leaves, leaves(o, r)...)
	}
	if r.ends != nil && r.ends(o) {
		o.ends |= r.bit
	}
}

// mark sets the units of some operands; with no selector, of all.
func (o *op) mark(units *[amdgpu.RegUnits]bool, wanted selector) {
	for i := range o.Operands {
		if x := &o.Operands[i]; wanted == nil || wanted(o, x) {
			for unit := x.Units.From; unit < x.Units.To; unit++ {
				units[unit] = true
			}
		}
	}
}

func (o *op) isNop() bool { return o.Opcode == "s_nop" }
