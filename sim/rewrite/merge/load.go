package merge

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// place is the bytes that a load or store touches: at an offset from a register or, if it is
// fixed, from address 0.
type place struct {
	fixed        bool
	base         isa.RegUnit
	offset, size int64
}

// placeOf reports false if the address is anything less plain than 8(a0) or a label.
func (s *source) placeOf(n *node) (place, bool) {
	access := n.parts[len(n.parts)-1]
	if len(access.Memory) != 1 || n.syntax == nil || len(n.syntax.Operands) < 2 {
		return place{}, false
	}
	size, op := accessBytes(access.Syntax.Mnemonic), &n.syntax.Operands[1]
	if op.Kind == syntax.Word && len(n.parts) == 2 {
		address, ok := s.image.AddressOf(op.Value.Text)
		return place{fixed: true, offset: int64(address), size: size}, ok && size > 0
	}
	if op.Kind != syntax.Memory || len(n.parts) != 1 {
		return place{}, false
	}
	offset, ok := op.Address.Displacement.Constant()
	return place{base: s.ISA.Registers[s.registerOf(op.Address.Base)].Units[0], offset: offset, size: size}, ok && size > 0
}

// accessBytes is the size of a plain load or store, else 0.
func accessBytes(mnemonic string) int64 {
	for power, mnemonics := range [...]string{"lb lbu sb", "lh lhu sh", "lw lwu sw flw fsw lwc1 swc1", "ld sd fld fsd ldc1 sdc1"} {
		if hasWord(mnemonics, mnemonic) {
			return 1 << power
		}
	}
	return 0
}

// checkLoad says why a load cannot be made at the guard, if it cannot.
func (h *hoister) checkLoad(at int, v *value) error {
	n := h.trace[at]
	for i, store := range h.trace[:at] {
		if store.has(isa.MayStore) && !h.disjoint(i, at) {
			return fmt.Errorf("its condition comes from the load on %s, which may read what %s stores", n, store)
		}
	}
	if !h.manner.Bare && !h.isKnownValid(at) && !h.isCertain(v) {
		return fmt.Errorf("its condition comes from the load on %s, which could fault if it ran early", n)
	}
	return nil
}

func (h *hoister) disjoint(i, j int) bool {
	a, knownA := h.placeOf(h.trace[i])
	b, knownB := h.placeOf(h.trace[j])
	comparable := a.fixed == b.fixed && (a.fixed || a.base == b.base && h.writerOf(a.base, i) == h.writerOf(b.base, j))
	return knownA && knownB && comparable && !h.manner.Terminal && (a.offset+a.size <= b.offset || b.offset+b.size <= a.offset)
}

// isKnownValid reports whether a load is of a label, of a compiled function's frame, or of what
// the guard's own block has just accessed.
func (h *hoister) isKnownValid(at int) bool {
	p, ok := h.placeOf(h.trace[at])
	switch {
	case !ok:
		return false
	case p.fixed:
		return p.offset%p.size == 0
	case h.writerOf(p.base, at) > 0:
		return false
	case h.manner.Compiled && p.base == h.ISA.Registers[h.analyser.Convention.Stack].Units[0]:
		return 0 <= p.offset && p.offset < 2048 && p.offset%p.size == 0
	}
	block := h.BlockAt(h.trace[0].statement)
	for _, n := range slices.Backward(h.nodes[:h.trace[0].index]) {
		if h.BlockAt(n.statement) != block || n.obstacle != "" || slices.Contains(n.writes, p.base) {
			break
		}
		if earlier, ok := h.placeOf(n); ok && earlier == p {
			return true
		}
	}
	return false
}

// isCertain reports whether the program makes a load, from the same address and before it does
// anything else that can be seen, whichever way the branches go. If the early load faults, then
// so would the original.
func (h *hoister) isCertain(load *value) bool {
	var units []isa.RegUnit
	var steps []*node
	chases := false // the address itself comes from memory
	for _, v := range inOrder(load) {
		if v.from != nil {
			steps, chases = append(steps, v.from), chases || v != load && v.from.has(isa.MayLoad)
		}
		if v != load {
			units = append(units, v.unit)
		}
	}
	before := h.trace[:slices.Index(h.trace, load.from)]
	harmless := func(n *node) bool {
		return slices.Contains(before, n) || n.obstacle == "" && !(n.has(isa.MayStore) && (chases || h.manner.Terminal)) &&
			!slices.ContainsFunc(n.writes, func(unit isa.RegUnit) bool { return slices.Contains(units, unit) })
	}
	return !slices.ContainsFunc(steps, func(goal *node) bool { return !alwaysReaches(h.trace[0], goal, harmless) })
}

// alwaysReaches reports whether every path from a node soon comes to a goal, with no loop, and
// through nodes that all pass a test.
func alwaysReaches(from, goal *node, passes func(*node) bool) bool {
	const mostNodes = 4 * MaxCopied
	reaches := map[*node]bool{} // false while it is being explored
	var explore func(n *node) bool
	explore = func(n *node) bool {
		if known, seen := reaches[n]; seen || n == nil || len(reaches) > mostNodes {
			return known
		}
		reaches[n] = false
		switch {
		case n == goal || n.slot == goal && passes(n):
			reaches[n] = true
		case !passes(n) || n.slot != nil && !passes(n.slot):
		case n.flow == isa.Next:
			reaches[n] = explore(n.next)
		case n.flow == isa.Jump:
			reaches[n] = explore(n.target)
		case n.flow == isa.Branch:
			reaches[n] = explore(n.next) && explore(n.target)
		}
		return reaches[n]
	}
	return explore(from)
}
