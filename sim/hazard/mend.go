package hazard

// Instructions are mended in the order of the text, and a fix counts for all after it. Round a
// loop it may also count for one before, so each inserted s_nop is then cut down to what is
// still needed of it.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

// mend inserts fixes until the only hazards left are those that need a rewrite.
func (g *graph) mend() {
	g.missingWaits(g.insertWaits) // first, as they are wait states too
	if !g.mendAll() {
		return
	}
	g.trim()
	for g.mendAll() { // a fix may be a producer itself
	}
}

func (g *graph) mendAll() (changed bool) {
	g.forget()
	for n := range g.nodes() {
		changed = g.mendNode(n) || changed
	}
	return changed
}

// mendNode inserts the fixes that one instruction needs. Those that pay a distance in wait
// states come last, and as one.
func (g *graph) mendNode(n *node) (changed bool) {
	var padding breach
	for r := range g.rulesOf(n) {
		if r.advice != nil {
			continue
		}
		switch b := g.worst(r, n); {
		case b.shortfall() <= 0:
		case r.clock != waitStates:
			g.apply(b)
			changed = true
		case b.shortfall() > padding.shortfall():
			padding = b
		}
	}
	if padding.shortfall() > 0 {
		g.apply(padding)
	}
	return changed || padding.shortfall() > 0
}

// insertWaits puts the waits that a consumer lacks before it, or else before its clause.
func (g *graph) insertWaits(b breach) {
	if head, members := clauseOf(b.consumer); head != nil && !slices.Contains(members, b.producer) {
		b.consumer, b.waits = head, slices.Clone(b.waits)
		for i, wait := range b.waits {
			for _, n := range members {
				if n.queued.Has(wait.Counter) && b.waits[i].Most > 0 {
					b.waits[i].Most--
				}
			}
		}
	}
	g.apply(b)
}

// clauseOf returns the s_clause that covers a node, if one does, and the instructions between them.
func clauseOf(n *node) (head *node, members []*node) {
	const longest = 64
	for n = n.prev; n != nil && len(members) < longest; n = n.prev {
		if n.Opcode == "s_clause" && len(members) <= n.Immediate()%longest {
			return n, members
		}
		if n.Opcode == "s_clause" {
			break
		}
		if n.source != nil {
			members = append(members, n)
		}
	}
	return nil, nil
}

func (g *graph) apply(b breach) {
	lines := b.rule.fix(g, b)
	if b.rule.name == maskWrite {
		lines = []string{g.depctr(append(absorbWaits(b.consumer), maskCounter(b.consumer.op))...)}
	}
	g.insertFix(b, lines)
}

func (g *graph) insertFix(b breach, lines []string) {
	after := b.consumer
	if !b.rule.after {
		// A delay or a clause applies to what follows it, and so stays beside that.
		for after = after.prev; after != nil && after.Named("s_delay_alu", "s_clause"); {
			after = after.prev
		}
	}
	for _, line := range lines {
		o, err := g.assemble(line)
		if err != nil {
			panic("hazard: the fix " + line + " does not assemble: " + err.Error())
		}
		n := g.newNode(o)
		n.mends = &b
		b.consumer.block.insert(n, after)
		after = n
	}
}

// absorbWaits removes the waits inserted for earlier writes of masks, where one after this
// write will do as well, and returns their counters.
func absorbWaits(writer *node) (counters []amdgpu.Counter) {
	for n := writer; n != nil && !readsMasks(n); n = n.prev {
		if n.mends != nil && n.mends.rule.name == maskWrite {
			for _, wait := range n.Awaits {
				counters = append(counters, wait.Counter)
			}
			n.remove()
			break // it has absorbed any before it
		}
	}
	return counters
}

// trim takes out the wait states that later fixes have made needless.
func (g *graph) trim() {
	for n := range g.nodes() {
		if n.mends == nil || n.mends.rule.clock != waitStates {
			continue
		}
		if needed := g.dependsOn(n); needed.shortfall() <= 0 {
			n.remove()
		} else if needed.shortfall() < n.states {
			n.op, _ = g.assemble(nops(g, needed)[0])
			n.states = needed.shortfall()
		}
	}
}
