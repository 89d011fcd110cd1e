package dataflow

import (
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Hangs returns the slots whose timing hangs on data: the branches that test it, other than to leave
// their loop or to catch an error, and the loads whose addresses come from it, other than in a small table.
func (c *Circuit) Hangs(p *program.Program) (branches, loads []int) {
	results, addresses := c.fromData()
	for slot, in := range c.Code {
		indirect := (in.Flow == isa.Jump || in.Flow == isa.Call) && in.Target == nil
		if results[slot] && (indirect || in.Flow == isa.Branch && !c.Exits(p, slot) && !p.ChecksForError(p.BlockAt(in.Statement))) {
			branches = append(branches, slot)
		}
	}
	for slot, in := range c.Code {
		// A search may choose its next address by a branch, and not work it out.
		chosen := addresses[slot] || branches != nil && c.Scatters(slot)
		prefetches := len(in.Writes) == 0 && !slices.ContainsFunc(in.Memory, func(m isa.MemoryOperand) bool { return m.Store })
		if chosen && in.Flow == isa.Next && !prefetches && c.LoadsData(slot) {
			loads = append(loads, slot)
		}
	}
	if loads != nil {
		v := variety{c, c.Invariant(), make([]int, len(c.Code))}
		loads = slices.DeleteFunc(loads, v.isSmallTable)
	}
	return branches, loads
}

// fromData tells which instructions' results, and which ones' addresses, follow from data that is loaded.
func (c *Circuit) fromData() (results, addresses []bool) {
	results, addresses = make([]bool, len(c.Code)), make([]bool, len(c.Code))
	var changed []int
	for slot := range c.Code {
		if results[slot] = c.LoadsData(slot); results[slot] {
			changed = append(changed, slot)
		}
	}
	for ; len(changed) > 0; changed = changed[1:] {
		for _, l := range c.Outputs[changed[0]] {
			if (!l.Stepped || addresses[l.From]) && (!results[l.To] || l.IsAddress() && !addresses[l.To]) {
				results[l.To], addresses[l.To] = true, addresses[l.To] || l.IsAddress()
				changed = append(changed, l.To)
			}
		}
	}
	return results, addresses
}

// variety bounds how many different values an instruction can give, as a number of bits. A result has
// no more than its sources together, and a byte, a mask or a shift may leave fewer.
type variety struct {
	*Circuit
	invariant []bool
	known     []int // by slot: the bits plus one, once asked for
}

const anyValue = 64 // bits

// isSmallTable reports whether a load has at most 256 addresses, whose lines fit in any first cache.
func (v variety) isSmallTable(slot int) bool {
	n := v.ofInputs(slot, true)
	return 0 < n && n <= 8 // with none, it varies by what a callee that is left out returns
}

// ofInputs adds up what an instruction reads to form an address, or else all the rest.
func (v variety) ofInputs(slot int, address bool) (n int) {
	for _, l := range v.Inputs[slot] {
		switch {
		case l.IsAddress() != address:
		case l.Stepped:
			n += anyValue
		case l.Read == nil:
			n += v.ofResult(l.From)
		default:
			n += min(v.ofResult(l.From), int(v.set.Registers[l.Read.Reg].Bits))
		}
	}
	return n
}

func (v variety) ofResult(slot int) int {
	if v.invariant[slot] {
		return 0
	}
	if in := v.Code[slot]; v.known[slot] == 0 {
		v.known[slot] = 1 + anyValue // if it comes round to itself
		n := v.ofInputs(slot, false)
		if v.LoadsData(slot) && in.Memory[0].Size > 0 {
			n += 8 * in.Memory[0].Size
		} else if v.LoadsData(slot) || in.Has(isa.SideEffects) {
			n += anyValue
		} else if len(in.Memory) == 0 {
			n += v.ofInputs(slot, true) // lea
		}
		v.known[slot] = 1 + min(n, v.bitsKept(slot))
	}
	return v.known[slot] - 1
}

// bitsKept is the most bits that an instruction leaves of any source.
func (v variety) bitsKept(slot int) int {
	in := v.Code[slot]
	mnemonic, operands, narrowing := in.Syntax.Mnemonic, isa.DestinationFirst(in.Syntax), &v.set.Narrowing
	if narrowing.Bytes.Begin(mnemonic) {
		return 8
	}
	if len(operands) == 0 || operands[len(operands)-1].Kind != syntax.Immediate || len(in.Writes) == 0 {
		return anyValue
	}
	switch n, constant := operands[len(operands)-1].Value.Constant(); {
	case !constant || n < 0:
	case v.set.Masks.Begin(mnemonic):
		return bits.OnesCount64(uint64(n))
	case narrowing.Fields.Begin(mnemonic):
		return int(n)
	case narrowing.WordShifts.Begin(mnemonic):
		return 32 - int(n%32)
	case narrowing.Shifts.Begin(mnemonic) && len(in.Memory) == 0 && len(v.Inputs[slot]) == 1: // shrd has two sources
		return max(1, int(v.set.Registers[in.RegisterAt(operands[0].Span)].Bits)-int(n%anyValue))
	}
	return anyValue
}
