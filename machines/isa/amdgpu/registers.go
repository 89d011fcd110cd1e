package amdgpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
)

// Every AMDGPU register is a run of units, so ranges compare as intervals. A vector register
// has two units, since from gfx11 on its halves have names of their own: v0.l and v0.h.

// UnitRange is the register units From <= u < To.
type UnitRange struct{ From, To isa.RegUnit }

func (r UnitRange) Overlaps(other UnitRange) bool {
	return max(r.From, other.From) < min(r.To, other.To)
}

func (r UnitRange) Intersect(other UnitRange) UnitRange {
	return UnitRange{max(r.From, other.From), min(r.To, other.To)}
}

// String names the registers that a range covers.
func (r UnitRange) String() string {
	for _, bank := range banks {
		first, last := (r.From-bank.units.From)/bank.each, (r.To-1-bank.units.From)/bank.each
		switch {
		case !r.Overlaps(bank.units):
		case first < last:
			return fmt.Sprintf("%s[%d:%d]", bank.prefix, first, last)
		default:
			return fmt.Sprint(bank.prefix, first)
		}
	}
	for _, register := range slices.Backward(open().Registers) {
		if n := len(register.Units); n > 0 && r == (UnitRange{register.Units[0], register.Units[n-1] + 1}) {
			return register.Name
		}
	}
	return ""
}

// The units of the registers that the hazard rules name.
var (
	Vectors      = UnitRange{0, 2048} // gfx1250 has four banks of 256
	Accumulators = UnitRange{2048, 2304}
	Scalars      = UnitRange{2304, 2410}
	VCC          = UnitRange{2426, 2428} // after the trap temporaries
	Exec         = UnitRange{2428, 2430}
	M0           = UnitRange{2430, 2431}
	Sources      = UnitRange{2439, 2450} // SCC, and what can only be read
)

// RegUnits is how many units there are.
const RegUnits = 2450

// bankSize is the most registers of a file that an instruction can name.
const bankSize = 256

// bank is a file of numbered registers.
type bank struct {
	prefix string
	class  isa.RegClass
	units  UnitRange
	each   isa.RegUnit // units in a register
}

var banks = [...]bank{
	{"v", isa.VectorRegs, Vectors, 2}, {"a", isa.AccumulatorRegs, Accumulators, 1},
	{"s", isa.GeneralRegs, Scalars, 1}, {"ttmp", isa.SpecialRegs, UnitRange{Scalars.To, VCC.From}, 1},
}

// specials are the registers without a number, in the order of their units. A pair has
// halves named _lo and _hi, and a source may be written with src_ before it.
var specials = [...]struct {
	name         string
	pair, source bool
}{
	{name: "vcc", pair: true}, {name: "exec", pair: true}, {name: "m0"}, {name: "flat_scratch", pair: true},
	{name: "xnack_mask", pair: true}, {name: "tba", pair: true}, {name: "tma", pair: true},
	{name: "scc", source: true}, {name: "vccz", source: true}, {name: "execz", source: true},
	{name: "lds_direct", source: true}, {name: "pops_exiting_wave_id", source: true},
	{name: "shared_base", source: true}, {name: "shared_limit", source: true},
	{name: "private_base", source: true}, {name: "private_limit", source: true},
	{name: "flat_scratch_base_lo", source: true}, {name: "flat_scratch_base_hi", source: true},
}

var open = sync.OnceValue(func() *isa.Forms {
	const registers = 9400
	b := builder{Forms: &isa.Forms{Registers: make([]isa.Register, 1, registers), Names: make(map[string]isa.Reg, registers)}}
	for unit := range isa.RegUnit(RegUnits) {
		b.units = append(b.units, unit)
	}
	for _, bank := range banks {
		b.bank(bank)
	}
	for _, special := range specials {
		b.special(special.name, special.pair, special.source)
	}
	b.Registers[b.add("null", isa.SpecialRegs, 0, 0, 0)].Constant = true
	b.Decoder = decoder{forms: b.Forms, modes: ^uint64(0)}
	return b.Forms
})

// builder builds the instruction set's registers, handing out units in order.
type builder struct {
	*isa.Forms
	units []isa.RegUnit
}

func (b *builder) add(name string, class isa.RegClass, bits, from, units int) isa.Reg {
	reg := isa.Reg(len(b.Registers))
	b.Registers = append(b.Registers, isa.Register{Name: name, Class: class, Bits: bits, Units: b.units[from : from+units : from+units], Whole: reg})
	b.Names[name] = reg
	return reg
}

func (b *builder) bank(bank bank) {
	prefix, class, units := bank.prefix, bank.class, int(bank.each)
	count := int(bank.units.To-bank.units.From) / units
	for n := range min(count, bankSize) { // a range may still run into the next bank
		from, number := b.RegUnits+n*units, strconv.Itoa(n)
		whole := b.add(prefix+number, class, 32, from, units)
		if units == 2 {
			b.Registers[b.add(prefix+number+".l", class, 16, from, 1)].Whole = whole
			b.Registers[b.add(prefix+number+".h", class, 16, from+1, 1)].Whole = whole
		}
		for _, width := range [...]int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32} {
			if n+width <= count {
				b.add(prefix+"["+number+":"+strconv.Itoa(n+width-1)+"]", class, 32*width, from, width*units)
			}
		}
	}
	b.RegUnits += count * units
}

func (b *builder) special(name string, pair, source bool) {
	switch {
	case pair:
		whole := b.add(name, isa.SpecialRegs, 64, b.RegUnits, 2)
		b.Registers[b.add(name+"_lo", isa.SpecialRegs, 32, b.RegUnits, 1)].Whole = whole
		b.Registers[b.add(name+"_hi", isa.SpecialRegs, 32, b.RegUnits+1, 1)].Whole = whole
		b.RegUnits++
	case source: // as wide as the operand that it stands for
		b.Names["src_"+name] = b.add(name, isa.SpecialRegs, 0, b.RegUnits, 1)
	default:
		b.add(name, isa.SpecialRegs, 32, b.RegUnits, 1)
	}
	b.RegUnits++
}

// register looks a name up; acc is another spelling of the accumulators' a.
func (d decoder) register(name string) isa.Reg {
	if number, ok := strings.CutPrefix(name, "acc"); ok {
		name = "a" + number
	}
	return d.forms.Names[name]
}

// looksLikeRegister reports whether a name has the shape of a numbered register.
func looksLikeRegister(name string) bool {
	bank := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, ".l"), ".h"), "0123456789")
	return strings.Contains(name, "[") || bank != name && (bank == "v" || bank == "s" || bank == "a" || bank == "ttmp")
}
