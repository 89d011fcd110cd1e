package assemble

import (
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
)

// relocate evaluates %hi(x) and its kin, at the instruction or datum that holds it.
func (a *assembler) relocate(e *syntax.Expr, at site) (int64, error) {
	value, err := a.evaluate(e.Left, at, 0)
	if err != nil {
		return 0, err
	}
	here, gp := int64(at.address()), int64(a.Dialect.GP)
	if isSymbol(e.Left) && e.Left.Text == "_gp_disp" {
		// Both halves are relative to the first of the pair.
		if value = gp - here; e.Op == "lo" {
			value += 4
		}
	}
	switch e.Op {
	case "plt":
		return value, nil
	case "hi":
		return a.high(value), nil
	case "lo", "got_ofst":
		return a.low(value), nil
	case "higher", "highest":
		return 0, nil // every address fits in 31 bits
	case "neg":
		return -value, nil
	case "gp_rel", "gprel":
		return value - gp, nil
	case "pcrel_hi", "got_pcrel_hi":
		distance, err := a.distance(e, at)
		return a.high(distance), err
	case "pcrel_lo":
		return a.pairedLow(uint64(value), at)
	case "got", "got_page":
		// A local symbol's entry holds its page, and the code adds the rest.
		if e.Op == "got_page" || !isSymbol(e.Left) || !a.globals[e.Left.Text] {
			value -= a.low(value)
		}
		return a.gotEntry(value) - gp, nil
	case "call16", "got_disp":
		return a.gotEntry(value) - gp, nil
	}
	return 0, syntax.Faultf("the relocation %%%s is not supported", e.Op)
}

func (a *assembler) lowBits() int {
	if a.Dialect.Arch == mips.Arch {
		return 16
	}
	return 12
}

func (a *assembler) low(value int64) int64  { return value << (64 - a.lowBits()) >> (64 - a.lowBits()) }
func (a *assembler) high(value int64) int64 { return (value - a.low(value)) >> a.lowBits() }

// distance is how far an auipc is from what its relocation names.
func (a *assembler) distance(e *syntax.Expr, at site) (int64, error) {
	value, err := a.evaluate(e.Left, at, 0)
	if e.Op == "got_pcrel_hi" {
		value = a.gotEntry(value)
	}
	return value - int64(at.address()), err
}

// pairedLow is %pcrel_lo, whose operand is the address of its auipc. In a pseudo-instruction's
// expansion it is the symbol instead, and the auipc is just before.
func (a *assembler) pairedLow(address uint64, at site) (int64, error) {
	if own, ok := a.SlotAt(at.address()); ok && own > 0 && a.items[own].part > 0 {
		address = at.address() - 4
	}
	if slot, _ := a.SlotAt(address); slot >= 0 {
		if e := a.items[slot].numbers[0]; e != nil && (e.Op == "pcrel_hi" || e.Op == "got_pcrel_hi") {
			distance, err := a.distance(e, a.items[slot].site)
			return a.low(distance), err
		}
	}
	return 0, syntax.Faultf("%%pcrel_lo must name the label of an auipc with %%pcrel_hi")
}

// gotEntry returns the address of a word that holds a value. The table fills the space around
// $gp, below the program's data.
func (a *assembler) gotEntry(value int64) int64 {
	address, ok := a.got[uint64(value)]
	if !ok {
		address = a.Dialect.static + 8*uint64(len(a.got))
		a.got[uint64(value)] = address
		a.store(address, int(a.WordBytes), 1, value)
	}
	return int64(address)
}
