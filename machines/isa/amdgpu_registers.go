package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Every AMDGPU register is a run of units, so ranges compare as intervals. A vector register
// has two units, since from gfx11 on its halves have names of their own: v0.l and v0.h.

// UnitRange is the register units From <= u < To.
type UnitRange struct{ From, To RegUnit }

// Overlaps reports whether the ranges share a unit.
func (r UnitRange) Overlaps(other UnitRange) bool {
	return max(r.From, other.From) < min(r.To, other.To)
}

// Intersect returns the units that the ranges share.
func (r UnitRange) Intersect(other UnitRange) UnitRange {
	return UnitRange{max(r.From, other.From), min(r.To, other.To)}
}

// String names the registers that a range covers.
func (r UnitRange) String() string {
	for _, bank := range gpuBanks {
		first, last := (r.From-bank.units.From)/bank.each, (r.To-1-bank.units.From)/bank.each
		switch {
		case !r.Overlaps(bank.units):
		case first < last:
			return fmt.Sprintf("%s[%d:%d]", bank.prefix, first, last)
		default:
			return fmt.Sprint(bank.prefix, first)
		}
	}
	for _, register := range slices.Backward(amdgpuISA().Registers) {
		if n := len(register.Units); n > 0 && r == (UnitRange{register.Units[0], register.Units[n-1] + 1}) {
			return register.Name
		}
	}
	return ""
}

// The units of the registers that the hazard rules name.
var (
	GPUVectors      = UnitRange{0, 2048} // gfx1250 has four banks of 256
	GPUAccumulators = UnitRange{2048, 2304}
	GPUScalars      = UnitRange{2304, 2410}
	GPUVCC          = UnitRange{2426, 2428} // after the trap temporaries
	GPUExec         = UnitRange{2428, 2430}
	GPUM0           = UnitRange{2430, 2431}
	GPUSources      = UnitRange{2439, 2450} // SCC, and what can only be read
)

// GPURegUnits is how many units there are.
const GPURegUnits = 2450

// gpuBankSize is the most registers of a file that an instruction can name.
const gpuBankSize = 256

// gpuBank is a file of numbered registers.
type gpuBank struct {
	prefix string
	class  RegClass
	units  UnitRange
	each   RegUnit // units in a register
}

var gpuBanks = [...]gpuBank{
	{"v", VectorRegs, GPUVectors, 2}, {"a", AccumulatorRegs, GPUAccumulators, 1},
	{"s", GeneralRegs, GPUScalars, 1}, {"ttmp", SpecialRegs, UnitRange{GPUScalars.To, GPUVCC.From}, 1},
}

// gpuSpecials are the registers without a number, in the order of their units. A pair has
// halves named _lo and _hi, and a source may be written with src_ before it.
var gpuSpecials = [...]struct {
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

var amdgpuISA = sync.OnceValue(func() *ISA {
	const registers = 9400
	b := gpuRegisters{ISA: &ISA{Arch: AMDGPU, Registers: make([]Register, 1, registers), Names: make(map[string]Reg, registers)}}
	for unit := range RegUnit(GPURegUnits) {
		b.units = append(b.units, unit)
	}
	for _, bank := range gpuBanks {
		b.bank(bank)
	}
	for _, special := range gpuSpecials {
		b.special(special.name, special.pair, special.source)
	}
	b.Registers[b.add("null", SpecialRegs, 0, 0, 0)].Constant = true
	b.Decoder = gpuDecoder{isa: b.ISA, modes: ^uint64(0)}
	return b.ISA
})

// gpuRegisters builds the instruction set's registers, handing out units in order.
type gpuRegisters struct {
	*ISA
	units []RegUnit
}

func (b *gpuRegisters) add(name string, class RegClass, bits, from, units int) Reg {
	reg := Reg(len(b.Registers))
	b.Registers = append(b.Registers, Register{Name: name, Class: class, Bits: bits, Units: b.units[from : from+units : from+units], Whole: reg})
	b.Names[name] = reg
	return reg
}

func (b *gpuRegisters) bank(bank gpuBank) {
	prefix, class, units := bank.prefix, bank.class, int(bank.each)
	count := int(bank.units.To-bank.units.From) / units
	for n := range min(count, gpuBankSize) { // a range may still run into the next bank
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

func (b *gpuRegisters) special(name string, pair, source bool) {
	switch {
	case pair:
		whole := b.add(name, SpecialRegs, 64, b.RegUnits, 2)
		b.Registers[b.add(name+"_lo", SpecialRegs, 32, b.RegUnits, 1)].Whole = whole
		b.Registers[b.add(name+"_hi", SpecialRegs, 32, b.RegUnits+1, 1)].Whole = whole
		b.RegUnits++
	case source: // as wide as the operand that it stands for
		b.Names["src_"+name] = b.add(name, SpecialRegs, 0, b.RegUnits, 1)
	default:
		b.add(name, SpecialRegs, 32, b.RegUnits, 1)
	}
	b.RegUnits++
}

// register looks a name up; acc is another spelling of the accumulators' a.
func (d gpuDecoder) register(name string) Reg {
	if number, ok := strings.CutPrefix(name, "acc"); ok {
		name = "a" + number
	}
	return d.isa.Names[name]
}

// looksLikeGPURegister reports whether a name has the shape of a numbered register.
func looksLikeGPURegister(name string) bool {
	bank := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, ".l"), ".h"), "0123456789")
	return strings.Contains(name, "[") || bank != name && (bank == "v" || bank == "s" || bank == "a" || bank == "ttmp")
}
