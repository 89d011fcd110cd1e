package hazard

// Some rules are met by waiting on a counter. Most operations leave their counter in order, so
// a wait for it to fall to N covers an operation that has N younger ones:
//
//	global_load_dword v0, ...      two younger
//	global_load_dword v1, ...      one
//	global_load_dword v2, ...      none
//	s_waitcnt vmcnt(1)             covers v0 and v1
//
// What may be pending flows forwards through the graph. Where paths meet, an operation keeps
// the fewest younger ones that any of them gives it.

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

// pending is a rule's producer that no wait has covered yet.
type pending struct {
	key      uint64 // the same for those that every consumer and wait treats alike, but for their age
	rule     *rule
	producer *node // nil if it is the caller's
	units    amdgpu.UnitRange
	counter  amdgpu.Counter
	queue    queue
	// ages counts, on each counter, the operations that cannot complete before it is over,
	// itself among them. A wait for fewer than that to be left covers it.
	ages [amdgpu.AllCounters]uint8
}

func byKey(a, b pending) int { return cmp.Compare(a.key, b.key) }

// leaves lists what an instruction leaves pending under a rule.
func leaves(o *op, r *rule) (list []pending) {
	for c := range amdgpu.AllCounters {
		if !r.counters.Has(c) || o.queues[c] == absent {
			continue
		}
		if r.producer.operands == nil {
			list = append(list, newPending(r, o, c, amdgpu.UnitRange{}))
		}
		for i := 0; r.producer.operands != nil && i < len(o.Operands); i++ {
			if x := &o.Operands[i]; r.producer.operands(o, x) {
				list = append(list, newPending(r, o, c, wholeRegisters(x.Units)))
			}
		}
	}
	return list
}

func newPending(r *rule, o *op, c amdgpu.Counter, units amdgpu.UnitRange) pending {
	p := pending{rule: r, units: units, counter: c, queue: o.queues[c]}
	for _, part := range [...]struct{ value, bits int }{
		{r.index(), 6}, {int(units.From), 16}, {int(units.To), 16}, {int(c), 8}, {int(p.queue), 8}, {int(o.returnPaths), 8},
	} {
		p.key = p.key<<part.bits | uint64(part.value)
	}
	p.grow(o)
	return p
}

// wholeRegisters widens half a vector register, since memory operations work on all of one.
func wholeRegisters(units amdgpu.UnitRange) amdgpu.UnitRange {
	if units.Overlaps(vgprs) {
		return amdgpu.UnitRange{From: units.From &^ 1, To: (units.To + 1) &^ 1}
	}
	return units
}

// grow counts an operation that cannot complete before a pending one is over.
func (p *pending) grow(o *op) {
	const oldest = 64 // more than any counter holds
	if p.ages[p.counter] < oldest {
		p.ages[p.counter]++
	}
	for c := amdgpu.Counter(0); p.rule.implied>>c != 0; c++ {
		if p.rule.implied.Has(c) && o.queues[c] != absent && p.ages[c] < oldest {
			p.ages[c]++
		}
	}
}

// missingWaits finds the consumers that no wait precedes, and hands each to a function. The wait
// is then taken to be there, so that one omission is one finding.
func (g *graph) missingWaits(report func(breach)) {
	exits := solve(g, func(b *block, exits [][]pending) ([]pending, bool) {
		return merge(exits[b.Index], g.flow(b, exits, nil))
	})
	for _, b := range g.blocks {
		exits[b.Index] = g.flow(b, exits, report)
	}
}

// flow carries what is pending through a block.
func (g *graph) flow(b *block, exits [][]pending, report func(breach)) (list []pending) {
	if b == b.function.entry && b.function.inherits {
		list, _ = merge(list, g.callersLoads())
	}
	for _, pred := range b.Preds {
		list, _ = merge(list, exits[pred.Index])
	}
	for n := b.first; n != nil; n = n.next {
		list = cover(list, n.Awaits...)
		for len(list) > 0 && n.consumes&g.counted != 0 {
			found := g.lacking(list, n)
			if found.waits == nil {
				break
			}
			waitsItself := found.rule.waitsItself != nil && found.rule.waitsItself(n.op)
			if report == nil && !waitsItself {
				// Only what it consumes is sure to be covered, whatever wait comes to stand here.
				list = slices.DeleteFunc(list, func(p pending) bool { _, ok := p.meets(n); return ok && p.rule == found.rule })
				continue
			}
			if list = cover(list, found.waits...); !waitsItself {
				report(found)
			}
		}
		list = g.issue(list, n)
	}
	return list
}

// merge joins two lists in order of key into a new one, and reports whether from added anything.
func merge(into, from []pending) (merged []pending, grew bool) {
	merged = make([]pending, 0, max(len(into), len(from)))
	for len(into) > 0 && len(from) > 0 {
		switch a, b := into[0], &from[0]; {
		case a.key < b.key:
			merged, into = append(merged, a), into[1:]
		case a.key > b.key:
			merged, from, grew = append(merged, *b), from[1:], true
		default:
			if b.ages[b.counter] < a.ages[a.counter] {
				a.producer = b.producer
			}
			for c := 0; c < len(a.ages) && a.ages != b.ages; c++ {
				grew, a.ages[c] = grew || b.ages[c] < a.ages[c], min(a.ages[c], b.ages[c])
			}
			merged, into, from = append(merged, a), into[1:], from[1:]
		}
	}
	return append(append(merged, into...), from...), grew || len(from) > 0
}

func cover(list []pending, waits ...amdgpu.Wait) []pending {
	for _, wait := range waits {
		list = slices.DeleteFunc(list, func(p pending) bool { return int(p.ages[wait.Counter]) > wait.Most })
	}
	return list
}

// meets reports whether an instruction must wait for what is pending, and for which operand's sake.
func (p *pending) meets(n *node) (*amdgpu.Operand, bool) {
	r := p.rule
	switch {
	case n.consumes&r.bit == 0:
		return nil, false
	case r.consumer.operands == nil || r.flushes != nil && r.flushes(n.op):
		return nil, true
	}
	for i := range n.Operands {
		x := &n.Operands[i]
		if x.Units.Overlaps(p.units) && r.consumer.operands(n.op, x) &&
			(r.varies == nil || r.varies(pair{producer: p.producer.op, consumer: n.op, taken: x}) > 0) {
			return x, true
		}
	}
	return nil, false
}

// lacking returns the waits that an instruction lacks under the first rule that it breaks and
// those of the same name. The producer is the one that needs the strictest.
func (g *graph) lacking(list []pending, n *node) (b breach) {
	strictest := 0
	for i := range list {
		p := &list[i]
		x, ok := p.meets(n)
		if !ok || b.rule != nil && p.rule != b.rule && (p.rule.name != b.rule.name || p.rule.waitsItself != nil && p.rule.waitsItself(n.op)) {
			continue
		}
		// A count at the counter's limit is how an instruction says that it does not wait.
		wait := amdgpu.Wait{Counter: p.counter, Most: min(int(p.ages[p.counter]), g.gpu.Target.CounterLimit(p.counter)) - 1}
		if b.rule == nil || p.rule == b.rule && wait.Most < strictest {
			b = breach{rule: p.rule, producer: p.producer, consumer: n, operand: x, units: p.units, needed: 1, waits: b.waits}
			if strictest = wait.Most; x != nil {
				b.units = x.Units.Intersect(p.units)
			}
		}
		if at := slices.IndexFunc(b.waits, func(w amdgpu.Wait) bool { return w.Counter == p.counter }); at < 0 {
			b.waits = append(b.waits, wait)
		} else {
			b.waits[at].Most = min(b.waits[at].Most, wait.Most)
		}
	}
	return b
}

// issue ages or ends what is pending, and adds what an instruction leaves.
func (g *graph) issue(list []pending, n *node) []pending {
	if n.exit == callsOut {
		list = slices.DeleteFunc(list, func(p pending) bool { return !copyCounters.Has(p.counter) }) // the callee waits for the rest
	}
	if n.queued&g.watched != 0 || n.ends&g.wanted != 0 {
		for i := range list {
			if p := &list[i]; p.queue != unordered && n.queues[p.counter] == p.queue {
				p.grow(n.op)
			}
		}
		list = slices.DeleteFunc(list, func(p pending) bool {
			return n.ends&p.rule.bit != 0 || p.counter == amdgpu.ExpCnt && int(p.ages[p.counter]) > g.gpu.Target.CounterLimit(p.counter)
		})
	}
	for _, p := range n.leaves {
		if p.producer = n; g.wanted&p.rule.bit != 0 {
			at, known := slices.BinarySearchFunc(list, p, byKey)
			list = slices.Replace(list, at, at+choose(known, 1, 0), p)
		}
	}
	return list
}
