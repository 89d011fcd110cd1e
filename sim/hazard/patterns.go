package hazard

// These are the rules that are more than a producer, a consumer and a distance.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

// unmet is the breach of a rule that has no producer.
var unmet = breach{needed: 1}

// softClause looks at the run of memory instructions that a node ends. The hardware forms
// such clauses from the text alone, so control flow plays no part.
func softClause(g *graph, r *rule, n *node) (b breach) {
	const longest = 63 // no more can be pending
	reach := longest
	if g.compiled { // LLVM looks no further, and its spills rely on that
		reach = choose(n.block.function.mentions[agprs.From], 19, 5)
	}
	clause, probed := append(make([]*node, 0, longest+1), n), g.probe == nil
	for m := n; len(clause) <= reach && m.reported&r.bit == 0 || m == n; {
		if m = m.inText(); m != nil && m == g.probe && m.states == 0 {
			probed = true
		} else if m == nil || m.produces&r.bit == 0 {
			break
		} else {
			clause = append(clause, m)
		}
	}
	load := slices.IndexFunc(clause[1:], func(m *node) bool { return len(m.Writes) > 0 }) + 1
	if load == 0 || !probed {
		return b
	}
	oldest := len(clause) - 1
	for len(clause[oldest].Writes) == 0 {
		oldest--
	}
	for i, writer := range clause {
		readers := clause
		if i != 0 && i != oldest { // the others were weighed against each other as they joined
			readers = clause[:1]
		}
		for _, reader := range readers {
			units, found := overwritten(writer, reader)
			if !found {
				continue
			}
			b = breach{producer: clause[load], needed: 1, units: units}
			for _, m := range []*node{reader, writer} {
				if m != n {
					b.producer = m
				}
			}
			return b
		}
	}
	if n.Has(isa.MayStore) {
		return breach{producer: clause[load], needed: 1}
	}
	return b
}

// overwritten returns some units that one instruction writes and another reads.
func overwritten(writer, reader *node) (amdgpu.UnitRange, bool) {
	for _, result := range writer.Operands {
		for i := 0; result.Written && i < len(reader.Operands); i++ {
			if input := &reader.Operands[i]; input.Read && input.Units.Overlaps(result.Units) {
				return input.Units.Intersect(result.Units), true
			}
		}
	}
	return amdgpu.UnitRange{}, false
}

// lastOfBlock finds a shift's amount at the end of the vector registers that its function has.
func lastOfBlock(_ *graph, r *rule, n *node) breach {
	const blockUnits = 8 * 2
	f, amount := n.block.function, &n.Operands[1]
	if next := amount.Units.To; f.entry == nil || next%blockUnits != 0 || next < vgprs.To && f.mentions[next] {
		return breach{}
	}
	return breach{needed: 1, operand: amount, units: amount.Units}
}

// unguarded wants the instructions that end a rule directly beside the consumer. Waits of
// other kinds may lie between.
func unguarded(_ *graph, r *rule, n *node) breach {
	b := breach{needed: max(1, r.distance)}
	for b.shortfall() > 0 {
		switch n = choose(r.after, n.next, n.prev); {
		case n != nil && r.ends(n.op):
			b.present++
		case n == nil || !n.Named("s_wait", "s_delay_alu", "s_clause"):
			return b
		}
	}
	return b
}

// untilSecondTrans also ends a search at the second transcendental that it passes.
func untilSecondTrans(s *search, t *trail, n *node) verdict {
	v := s.step(t, n)
	if n.Is(amdgpu.Trans) {
		if t.seen++; t.seen == 2 {
			return stop
		}
	}
	return v
}

// untilValuDone checks the count of unfinished VALU instructions with which a load may start.
// It is safe up to the number since the producer; but transcendentals finish out of order, so
// past one of those only 0 is.
func untilValuDone(s *search, t *trail, n *node) verdict {
	if n.Is(amdgpu.Trans) {
		t.seen = 1
	}
	if n.produces&s.rule.bit != 0 && n.has(touches(t.units)) {
		allowed := s.consumer.Setting("wait_vdst", s.consumer.Setting("wait_va_vdst", 0))
		if safe := choose(t.seen == 0, int(t.distance), 0); allowed-safe > s.worst.shortfall() {
			s.worst = breach{producer: n, operand: s.operand, units: t.units, needed: allowed, present: safe}
		}
	}
	if t.distance += int16(valus.ticks(n)); s.rule.ends(n.op) || int(t.distance) >= s.rule.distance {
		return stop
	}
	return onward
}

func readsTwoVGPRs(o *op) bool {
	first := slices.IndexFunc(o.Operands, func(x amdgpu.Operand) bool { return reads(vgprs)(o, &x) })
	return first >= 0 && o.has(func(o *op, x *amdgpu.Operand) bool {
		return reads(vgprs)(o, x) && x.Reg != o.Operands[first].Reg
	})
}

// partialForwarding looks for this, with at most two VALUs between the writes of A and B, and
// at most four after:
//
//	VALU writes A; SALU writes EXEC; VALU writes B; the consumer reads both
func partialForwarding(s *search, t *trail, n *node) verdict {
	const beforeB, beforeExec, beforeA = 0, 1, 2
	switch {
	case s.rule.ends(n.op):
		return stop
	case n.produces&s.rule.bit != 0 && t.stage == beforeExec:
		t.stage = beforeA
		return onward
	case !n.Is(amdgpu.VALU):
		return onward
	}
	seen := t.seen // the consumer's operands whose writes have been met
	for i := range s.consumer.Operands {
		x := &s.consumer.Operands[i]
		if reads(vgprs)(n.op, x) && seen>>i&1 == 0 && n.has(writes(x.Units)) {
			if t.stage == beforeA {
				s.worst = breach{producer: n, operand: x, units: x.Units, needed: 1}
				return stop
			}
			t.seen |= 1 << i
		}
	}
	if t.distance++; t.stage == beforeB && t.seen != 0 {
		t.stage, t.distance = beforeExec, 0
	}
	if int(t.distance) > choose(t.stage == beforeB, 4, 2) {
		return stop
	}
	return onward
}

// untilVCCZIsSound passes the last write of VCC, and goes on to a wait for scalar memory. A
// scalar access that is pending at the write, or that comes after it, may spoil VCCZ.
func untilVCCZIsSound(s *search, t *trail, n *node) verdict {
	const beforeWrite = 1
	if n.produces&s.rule.bit != 0 {
		s.meet(t, n)
	}
	if n.exit == callsOut || t.stage == beforeWrite && n.Drains(amdgpu.LGKMCnt) || t.stage != beforeWrite && n.reported&s.rule.bit != 0 {
		return stop
	}
	if n.has(writesWholeVCC) {
		t.stage = beforeWrite
	}
	return onward
}

func writesWholeVCC(_ *op, x *amdgpu.Operand) bool { return x.Written && x.Units == vcc }

func writesHalfOfVCC(o *op, x *amdgpu.Operand) bool {
	return writes(vcc)(o, x) && x.Units != vcc && x.Units.From >= vcc.From
}

const rewriteVCC = "s_mov_b64 vcc, vcc"

func waitAndRewriteVCC(_ *graph, b breach) []string {
	if before := b.consumer.prev; before != nil && before.Drains(amdgpu.LGKMCnt) {
		return []string{rewriteVCC}
	}
	return []string{"s_waitcnt lgkmcnt(0)", rewriteVCC}
}

const maskWrite = "valu-mask-write"

// masks are the registers that valu-mask-write concerns: all scalars up to VCC.
var masks = amdgpu.UnitRange{From: scalars.From, To: vcc.To}

var writesMask = written(writes(masks))

// laneMask selects the operand that chooses lanes or carries into them.
func laneMask(o *op, x *amdgpu.Operand) bool {
	return x.Read && x.Units.Overlaps(masks) && (x.Source == 2 && !o.Named("v_div_fmas") || x.Syntax == nil) &&
		o.Named("v_cndmask", "v_div_fmas", "v_add_co_ci", "v_sub_co_ci", "v_subrev_co_ci")
}

func maskCounter(o *op) amdgpu.Counter {
	switch {
	case o.Is(amdgpu.SALU):
		return amdgpu.SASdst
	case o.has(writes(vcc)):
		return amdgpu.VAVcc
	}
	return amdgpu.VASdst
}

func readsMasks(n *node) bool { return n.has(written(reads(masks))) }

// unlessAwaited searches unless the write is waited for before any scalar register is read.
func unlessAwaited(g *graph, r *rule, n *node) breach {
	const reach = 256 // keeps a long run of writes linear
	counter := maskCounter(n.op)
	for m, steps := n.next, 0; m != nil && steps < reach && !readsMasks(m); m, steps = m.next, steps+1 {
		if m.Drains(counter) {
			return breach{}
		}
	}
	return g.backwards(r, n)
}

// untilOverwritten also drops the registers that an earlier instruction wrote, as that one
// has its own wait.
func untilOverwritten(s *search, t *trail, n *node) verdict {
	if n.produces&s.rule.bit != 0 {
		s.meet(t, n)
	}
	for i := range n.Operands {
		if x := &n.Operands[i]; writesMask(n.op, x) {
			t.units = without(t.units, x.Units)
		}
	}
	if t.units.From >= t.units.To {
		return stop
	}
	return onward
}

const normalPriority = 2

func setsPriority(n *node, test func(int) bool) bool {
	return n != nil && n.Opcode == "s_setprio" && test(n.Immediate())
}

// entryPriority wants a shader to start at normal priority. A function that returns has its caller's.
func entryPriority(_ *graph, _ *rule, n *node) breach {
	f := n.block.function
	if f.exports && !f.returns && n.block == f.entry && n.prev == nil && !setsPriority(n, func(int) bool { return true }) {
		return unmet
	}
	return breach{}
}

func lastExport(_ *graph, _ *rule, n *node) breach {
	if n.next != nil && n.next.Is(amdgpu.Export) || setsPriority(n.next, func(p int) bool { return p == 0 }) {
		return breach{}
	}
	return unmet
}

func lowPriority(_ *graph, _ *rule, n *node) breach {
	yields := n.Immediate() == 0 && n.prev != nil && n.prev.Is(amdgpu.Export)
	if n.block.function.exports && n.Immediate() < normalPriority && !yields {
		return unmet
	}
	return breach{}
}

func yieldAfterExport(_ *graph, b breach) []string {
	if next := b.consumer.next; next != nil && next.Opcode == "s_endpgm" {
		return []string{"s_setprio 0", "s_nop 0", "s_nop 0"}
	}
	return []string{"s_setprio 0", "s_waitcnt_expcnt null, 0x0", "s_nop 0", "s_nop 0", "s_setprio 2"}
}
