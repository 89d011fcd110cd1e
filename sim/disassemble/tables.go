package disassemble

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// maxEntries bounds what is read of one function's jump tables.
const maxEntries = 1 << 16

// followIndirect finds where a function's indirect jumps and calls go: to an address that takes two
// instructions to give, through a slot that the loader fills, or through a table.
func (d *decoder) followIndirect(f *function) {
	type dispatch struct {
		*exit
		value
		highest int // of its index, where the entries do not show where they end
	}
	var dispatches []dispatch
	var starts []uint64
	t := newTracker(d.file)
	if slices.ContainsFunc(f.exits, func(e exit) bool { return !e.direct && e.flow == isa.Jump }) {
		t.walk(f, func(*exit, value) {}) // a table's address may be set later in the text
		clear(t.now)
	}
	t.walk(f, func(e *exit, v value) {
		switch slot, filled := d.file.Slot(v.table); {
		case v.isConstant():
			e.target, e.known = v.base, true
		case v.size == 0:
		case v.indexed && e.flow == isa.Jump:
			dispatches, starts = append(dispatches, dispatch{e, v, t.compared}), append(starts, v.table)
		case v.indexed || !filled:
		case slot.Address == 0:
			d.bind(e, slot.Name)
		default:
			e.target, e.known = slot.Address, true
		}
	})
	slices.Sort(starts)
	budget, read := maxEntries, map[value]bool{}
	for _, s := range dispatches {
		count := budget
		if next, _ := slices.BinarySearch(starts, s.table+1); next < len(starts) {
			count = int(min(uint64(count), (starts[next]-s.table)/uint64(s.size)))
		}
		if s.size <= 2 {
			count = min(count, s.highest+1)
		}
		// Threaded code has many jumps through one table. A program sends each to all of a function's cases.
		if !read[s.value] {
			s.cases, budget = d.cases(f, s.value, count, budget)
			read[s.value] = true
		}
		// Microsoft's and Apple's compilers put the table after the code.
		if end, _ := f.indexOf(s.table); s.cases != nil && f.holds(s.table) && s.table > max(slices.Max(s.cases), f.code[min(s.at, len(f.code)-1)].Address) {
			f.code = f.code[:end]
		}
	}
}

// cases reads a table until an entry leads to no instruction of the function, and returns what is left of a budget.
func (d *decoder) cases(f *function, v value, count, budget int) (targets []uint64, _ int) {
	table := d.file.Bytes(v.table)
	for i := range min(count, len(table)/v.size) {
		var word [8]byte
		copy(word[:], table[i*v.size:][:v.size])
		entry, unused := d.file.Order.Uint64(word[:]), 64-8*v.size
		if d.file.Order == binary.BigEndian {
			entry >>= unused
		}
		if v.size == 8 {
			entry = d.file.Pointer(v.table+8*uint64(i), entry)
		} else if v.signed {
			entry = uint64(int64(entry<<unused) >> unused)
		}
		target := v.base + entry<<v.shift
		budget--
		if _, ok := f.indexOf(target); ok && target != f.Address {
			targets = append(targets, target)
			continue
		}
		// A case may be in the function's cold part, or at its very end if it cannot happen.
		if other, ok := d.pieceAt(target); target != f.Address+f.Size && (!ok || f.holds(target) || other.Name != "" && !strings.Contains(other.Name, ".cold")) {
			break
		}
	}
	return targets, budget
}
