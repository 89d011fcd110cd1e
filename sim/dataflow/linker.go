package dataflow

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// node is what a unit holds at some point: a value, or a meeting not yet resolved.
type node struct {
	value    *Value
	same     *node // what it was replaced by
	block    int
	unit     isa.RegUnit
	incoming []*node
}

func (n *node) resolve() *node {
	root := n
	for root.same != nil {
		root = root.same
	}
	for n.same != nil {
		n, n.same = n.same, root
	}
	return root
}

type linker struct {
	*Chains
	meetings [][]node // by block, beside the units of its In
	current  []*node  // by unit
	entry    map[isa.Reg]*node
	links    []link
}

// link says that a use, or a write that merges, takes what a node turns out to be.
type link struct {
	node  *node
	use   *Use
	value *Value
}

// Chains finds the function's reaching definitions and reached uses.
func (l *Liveness) Chains() *Chains {
	k := linker{
		Chains:   &Chains{Liveness: l, Reads: make([][]*Use, len(l.Steps)), Writes: make([][]*Value, len(l.Steps)), Phis: make([][]*Value, len(l.Blocks))},
		meetings: make([][]node, len(l.Blocks)), current: make([]*node, l.a.isa.RegUnits), entry: map[isa.Reg]*node{},
	}
	for i, b := range l.Blocks {
		k.meetings[i] = make([]node, 0, b.In.Size())
		preds := len(l.Function.Blocks[i].Preds)
		room := make([]*node, preds*b.In.Size())
		for unit := range b.In.Units() {
			k.meetings[i], room = append(k.meetings[i], node{block: i, unit: unit, incoming: room[:0:preds]}), room[preds:]
		}
	}
	for _, b := range l.Function.Blocks {
		k.walk(b)
	}
	k.makePhis(k.dropTrivial())
	for _, link := range k.links {
		if value := link.node.resolve().value; link.use == nil {
			link.value.merge(value)
		} else if !slices.Contains(link.use.Values, value) {
			link.use.Values, value.Uses = append(link.use.Values, value), append(value.Uses, link.use)
		}
	}
	k.markDead()
	return k.Chains
}

func (k *linker) walk(b *program.Block) {
	clear(k.current)
	for i := range k.meetings[b.Index] {
		meeting := &k.meetings[b.Index][i]
		if k.current[meeting.unit] = meeting; isRoot(b) {
			meeting.incoming = append(meeting.incoming, k.entryValue(meeting.unit))
		}
	}
	for at := k.Blocks[b.Index].First; at < k.Blocks[b.Index].End; at++ {
		k.step(at)
	}
	for _, next := range b.Succs {
		for i := range k.meetings[next.Index] {
			meeting := &k.meetings[next.Index][i]
			meeting.incoming = append(meeting.incoming, k.current[meeting.unit])
		}
	}
}

func (k *linker) entryValue(unit isa.RegUnit) *node {
	family := k.a.Family(unit)
	if k.entry[family] == nil {
		k.entry[family] = &node{value: &Value{Source: OnEntry, Access: isa.Access{Reg: family, Units: k.a.isa.Registers[family].Units}}}
	}
	return k.entry[family]
}

func (k *linker) step(at int) {
	step := &k.Steps[at]
	if in := step.Instruction; in.Instruction != nil {
		for _, read := range in.Reads {
			use := k.read(at, read, !IgnoresInputs(in))
			use.Last = k.isLast(at, use)
		}
		isa.ApplyShifts(in.Shifts, k.current)
		for _, write := range in.Writes {
			k.write(at, Written, write, !k.a.Replaces(in, write))
		}
	}
	k.assumeRead(at, step.reads)
	if step.defines != nil {
		left := united(step.defines, step.clobbers)
		left.Intersect(step.After)
		for _, units := range k.a.byFamily(left) {
			k.write(at, Left, isa.Access{Reg: k.a.Family(units[0]), Units: units}, step.clobbers == nil || !step.clobbers.Has(units...))
		}
	}
	k.assumeRead(at, step.exit)
}

func (k *linker) assumeRead(at int, set Set) {
	if set == nil {
		return
	}
	for _, units := range k.a.byFamily(set) {
		k.read(at, isa.Access{Reg: k.a.Family(units[0]), Units: units}, true).Assumed = true
	}
}

func (k *linker) read(at int, access isa.Access, depends bool) *Use {
	use := &Use{Access: access, Step: at}
	if k.Reads[at] = append(k.Reads[at], use); depends {
		k.linkUnits(access.Units, link{use: use})
	}
	return use
}

func (k *linker) linkUnits(units []isa.RegUnit, l link) {
	for _, unit := range units {
		if n := k.current[unit]; n != nil && n != l.node {
			l.node = n
			k.links = append(k.links, l)
		}
	}
}

func (k *linker) write(at int, source Source, access isa.Access, merges bool) {
	n := &node{value: &Value{Source: source, Access: access, Step: at}}
	if k.Writes[at] = append(k.Writes[at], n.value); k.a.isa.Registers[access.Reg].Constant {
		return
	}
	if merges {
		k.linkUnits(access.Units, link{value: n.value})
	}
	for _, unit := range access.Units {
		k.current[unit] = n
	}
}

// isLast reports whether none of the units read is live afterwards with the same value.
func (k *linker) isLast(at int, use *Use) bool {
	step := &k.Steps[at]
	if k.a.isa.Registers[use.Reg].Constant || IgnoresInputs(step.Instruction) {
		return false
	}
	return !slices.ContainsFunc(use.Units, func(unit isa.RegUnit) bool {
		if i := slices.IndexFunc(step.Shifts, func(s isa.Shift[isa.RegUnit]) bool { return s.From == unit }); i >= 0 {
			unit = step.Shifts[i].To
		}
		replaced := slices.ContainsFunc(step.Writes, func(write isa.Access) bool {
			return slices.Contains(write.Units, unit) && k.a.Replaces(step.Instruction, write)
		})
		return !replaced && step.needs(unit)
	})
}

// needs reports whether a unit is live after the instruction's own writes, before its effects.
func (s *Step) needs(unit isa.RegUnit) bool {
	return s.reads != nil && s.reads.Has(unit) || s.After.Has(unit) && (s.clobbers == nil || !s.clobbers.Has(unit))
}

// dropTrivial returns the meetings that remain. It sweeps each way in turn, since replacing an
// inner loop's meeting may free an outer one's, and the reverse.
func (k *linker) dropTrivial() (left []*node) {
	for _, b := range k.order {
		for i := range k.meetings[b.Index] {
			left = append(left, &k.meetings[b.Index][i])
		}
	}
	for before := -1; len(left) != before; slices.Reverse(left) {
		before = len(left)
		left = slices.DeleteFunc(left, func(n *node) bool {
			var only *node
			for _, in := range n.incoming {
				if in = in.resolve(); in != n && in != only {
					if only != nil {
						return false
					}
					only = in
				}
			}
			if n.same = only; only == nil { // in a loop that nothing enters
				n.same = k.entryValue(n.unit)
			}
			return true
		})
	}
	return left
}

func (k *linker) makePhis(meetings []*node) {
	slices.SortFunc(meetings, func(a, b *node) int { return cmp.Or(a.block-b.block, int(a.unit)-int(b.unit)) })
	for _, n := range meetings {
		family, phis := k.a.Family(n.unit), k.Phis[n.block]
		i := slices.IndexFunc(phis, func(phi *Value) bool { return phi.Reg == family })
		if i < 0 {
			i = len(phis)
			k.Phis[n.block] = append(phis, &Value{Source: Phi, Access: isa.Access{Reg: family}, Step: k.Blocks[n.block].First})
		}
		n.value = k.Phis[n.block][i]
		n.value.Units = append(n.value.Units, n.unit)
	}
	for _, n := range meetings {
		for _, in := range n.incoming {
			n.value.merge(in.resolve().value)
		}
	}
}

// merge records that an older value flows into v. All of one value's merges are recorded
// together, so a repeat is always the last.
func (v *Value) merge(older *Value) {
	if n := len(older.MergedInto); older != v && (n == 0 || older.MergedInto[n-1] != v) {
		v.Merged, older.MergedInto = append(v.Merged, older), append(older.MergedInto, v)
	}
}

// markDead judges writes as if everything were live where a snippet stops, since those are its results.
func (k *linker) markDead() {
	l := k.Liveness
	if slices.ContainsFunc(l.Function.Blocks, stops) {
		l = &Liveness{Function: l.Function, Blocks: slices.Clone(l.Blocks), Steps: slices.Clone(l.Steps), a: l.a, order: l.order}
		l.solve(l.a.all)
	}
	for at, values := range k.Writes {
		for _, v := range values {
			register := &k.a.isa.Registers[v.Reg]
			// What is on the x87 stack may be a function's result, and has to be popped in any case.
			v.Dead = v.Source == Written && !register.Constant && register.Class != isa.SpecialRegs && l.Steps[at].Flow != isa.Call &&
				!k.a.isa.RegisterStack.Begin(l.Steps[at].Syntax.Mnemonic) && !slices.ContainsFunc(v.Units, l.Steps[at].needs)
		}
	}
}
