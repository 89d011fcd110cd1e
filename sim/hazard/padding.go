package hazard

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa"
)

// dependsOn returns the worst breach that there would be, on a path through an s_nop, if it
// were taken out.
func (g *graph) dependsOn(nop *node) (worst breach) {
	states := nop.states
	g.probe, nop.states = nop, 0
	defer func() { g.probe, nop.states = nil, states }()
	g.following(nop, func(n *node, distance int) {
		for r := range g.rulesOf(n) {
			if r.clock != waitStates || r.reach <= distance {
				continue
			}
			if b := g.worst(r, n); b.shortfall() > worst.shortfall() {
				worst = b
			}
		}
	})
	return worst
}

// following visits the instructions close enough after one to depend on it, with the wait
// states between. It reports whether unknown code is that close too.
func (g *graph) following(start *node, visit func(n *node, distance int)) (escapes bool) {
	nearest := map[*block]int{}
	var walk func(b *block, n *node, distance int)
	walk = func(b *block, n *node, distance int) {
		for ; n != nil && distance < longestDistance; n, distance = n.next, distance+n.states {
			visit(n, distance)
			escapes = escapes || n.Flow == isa.Call
		}
		if distance >= longestDistance {
			return
		}
		escapes = escapes || b.Of != nil && (b.Of.Leaves || b.Flow == isa.Return)
		for _, next := range b.Succs {
			to := g.blocks[next.Index]
			if known, ok := nearest[to]; !ok || distance < known {
				nearest[to] = distance
				walk(to, to.first, distance)
			}
		}
	}
	walk(start.block, start.next, 0)
	return escapes
}

const longNop = "long-nop"

// longNops finds the s_nops that could be shorter. Each is cut down as it is found, so that
// all the findings can be acted on together.
func (g *graph) longNops() (findings []Finding) {
	g.ignored = 0 // an s_nop that pays for a rule is needed, even if that is not checked
	for n := range g.nodes() {
		if !n.isNop() || hasOtherPurpose(n) || g.following(n, func(*node, int) {}) {
			continue
		}
		b := g.dependsOn(n)
		needed := max(0, b.shortfall())
		if needed >= n.states {
			continue
		}
		f := Finding{
			Rule: longNop, Sentence: "this s_nop is longer than any hazard needs", Waste: true,
			Consumer: n.source, Column: n.source.Column, Needed: needed, Present: n.states, Unit: waitStates.unit,
			Advice: "remove it",
		}
		if needed > 0 {
			f.Advice = fmt.Sprintf("%s is enough, for %s on %s", nops(g, b)[0], b.rule.name, b.consumer.source.Place())
		}
		findings, n.states = append(findings, f), needed
	}
	return findings
}

// hasOtherPurpose spots the s_nops that pay for no distance: alignment, the
// pause after an export, and the one that must precede the message that frees registers.
func hasOtherPurpose(n *node) bool {
	b := n.block
	if len(b.Preds) == 0 && b != b.function.entry {
		return true
	}
	return n.states == 1 && (b.function.exports || n.next != nil && n.next.Named("s_sendmsg") || aligns(n))
}

// aligns reports whether a listing shows only s_nops from a node to a block at the start of a
// cache line.
func aligns(n *node) bool {
	const line, size = 64, 4
	address := n.source.Address
	for steps := 1; n.next != nil && n.next.isNop() && steps < line/size; steps++ {
		n = n.next
	}
	return address > 0 && n.next == nil && (n.source.Address+size)%line == 0
}
