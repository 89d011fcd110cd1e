package execute

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/ieee"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// integer stands for the format of an operand or result that is not floating-point.
const integer ieee.Format = 0

type floatFunc func(e *ieee.Env, a, b, c uint64) uint64

func floatDefinitions(arch *isa.Arch) []definition {
	definitions := []definition{
		{"fmv.x.w", "mfc1 mtc1 mov.s", computing(func(a, _ uint64) uint64 { return alu.Extend32(a) })},
		{"fmv.w.x", "", computing(func(a, _ uint64) uint64 { return a | process.NaNBox })},
		{"fmv.x.d fmv.d.x", "dmfc1 dmtc1 mfc1/whole mtc1/whole mov.d", computing(alu.Add)},
		{"", "mfhc1", computing(func(a, _ uint64) uint64 { return alu.Extend32(a >> 32) })},
		{"", "cfc1", performing((*core).readFloatControl)},
		{"", "ctc1", performing((*core).writeFloatControl)},
		{"", "mthc1", computing(func(a, b uint64) uint64 { return a<<32 | alu.Low32(b) })},
	}
	for _, f := range []ieee.Format{ieee.Single, ieee.Double} {
		letters := strings.NewReplacer("%", "s", "&", "d")
		if f == ieee.Double {
			letters = strings.NewReplacer("%", "d", "&", "s")
		}
		for _, d := range append(arithmeticDefinitions(f), conversionDefinitions(f, arch)...) {
			definitions = append(definitions, definition{letters.Replace(d.riscv), letters.Replace(d.mips), d.meaning})
		}
	}
	return definitions
}

// MIPS's floating-point control register, $31, holds the rounding mode in bits 0 and 1, then the flags in
// RISC-V's order, and the condition codes in bits 23 and 25 up. Its other bits read as zero.
const floatControl, firstCondition = 31, assemble.HiReg + 2

// mipsRoundings are in MIPS's order. The mapping is its own inverse.
var mipsRoundings = [...]ieee.Rounding{ieee.NearestEven, ieee.TowardZero, ieee.Up, ieee.Down}

func conditionBit(n assemble.Reg) uint8 { return 23 + uint8(n+min(n, 1)) }

func (c *core) readFloatControl(in *instruction) {
	if fcsr := c.Regs[process.FCSRReg]; in.Imm == floatControl {
		c.out[0] = uint64(mipsRoundings[fcsr>>5&3]) | fcsr&31<<2
		for n := range assemble.Reg(8) {
			c.out[0] = alu.Extend32(c.out[0] | c.Regs[firstCondition+n]<<conditionBit(n))
		}
	}
}

func (c *core) writeFloatControl(in *instruction) {
	if in.Imm != floatControl {
		c.Failf("of the floating-point control registers, only $%d can be written", floatControl)
		return
	}
	c.Set(process.FCSRReg, uint64(mipsRoundings[c.in[0]&3])<<5|c.in[0]>>2&31)
	for n := range assemble.Reg(8) {
		c.Set(firstCondition+n, c.in[0]>>conditionBit(n)&1)
	}
}

// arithmeticDefinitions have % in their names for the format's letter.
func arithmeticDefinitions(f ieee.Format) []definition {
	sign := f.Sign()
	plain := func(op floatFunc) meaning { return floating(f, f, op) }
	binary := func(op func(*ieee.Env, ieee.Format, uint64, uint64) uint64) meaning {
		return plain(func(e *ieee.Env, a, b, _ uint64) uint64 { return op(e, f, a, b) })
	}
	fused := func(product, addend uint64) meaning {
		return plain(func(e *ieee.Env, a, b, c uint64) uint64 { return e.MultiplyAdd(f, a^product, b, c^addend) })
	}
	// MIPS names the addend first, and rounds twice.
	unfused := func(addend, result uint64) meaning {
		return plain(func(e *ieee.Env, a, b, c uint64) uint64 { return e.Add(f, e.Multiply(f, b, c), a^addend) ^ result })
	}
	comparing := func(holds ieee.Relation, quiet bool) meaning {
		return floating(f, integer, func(e *ieee.Env, a, b, _ uint64) uint64 { return alu.Truth(e.Compare(f, a, b, quiet)&holds != 0) })
	}
	return []definition{
		{"fadd.%", "add.%", binary((*ieee.Env).Add)},
		{"fsub.%", "sub.%", binary((*ieee.Env).Subtract)},
		{"fmul.%", "mul.%", binary((*ieee.Env).Multiply)},
		{"fdiv.%", "div.%", binary((*ieee.Env).Divide)},
		{"fmin.%", "", binary((*ieee.Env).Minimum)},
		{"fmax.%", "", binary((*ieee.Env).Maximum)},
		{"fsqrt.%", "sqrt.%", plain(func(e *ieee.Env, a, _, _ uint64) uint64 { return e.SquareRoot(f, a) })},
		{"fmadd.%", "", fused(0, 0)},
		{"fmsub.%", "", fused(0, sign)},
		{"fnmsub.%", "", fused(sign, 0)},
		{"fnmadd.%", "", fused(sign, sign)},
		{"", "madd.%", unfused(0, 0)},
		{"", "msub.%", unfused(sign, 0)},
		{"", "nmadd.%", unfused(0, sign)},
		{"", "nmsub.%", unfused(sign, sign)},
		{"fsgnj.%", "abs.%", plain(func(_ *ieee.Env, a, b, _ uint64) uint64 { return a&^sign | b&sign })},
		{"fsgnjn.%", "", plain(func(_ *ieee.Env, a, b, _ uint64) uint64 { return a&^sign | ^b&sign })},
		{"fsgnjx.%", "", plain(func(_ *ieee.Env, a, b, _ uint64) uint64 { return a ^ b&sign })},
		{"", "neg.%", plain(func(_ *ieee.Env, a, _, _ uint64) uint64 { return a ^ sign })},
		{"fclass.%", "", floating(f, integer, func(_ *ieee.Env, a, _, _ uint64) uint64 { return 1 << f.Class(a) })},
		{"feq.%", "c.eq.% c.seq.%", comparing(ieee.Equal, true)},
		{"flt.%", "c.lt.% c.olt.%", comparing(ieee.Less, false)},
		{"fle.%", "c.le.% c.ole.%", comparing(ieee.Less|ieee.Equal, false)},
		{"", "c.f.%", comparing(0, true)},
		{"", "c.un.%", comparing(ieee.Unordered, true)},
		{"", "c.ueq.%", comparing(ieee.Unordered|ieee.Equal, true)},
		{"", "c.ult.% c.nge.%", comparing(ieee.Unordered|ieee.Less, true)},
		{"", "c.ule.% c.ngt.%", comparing(ieee.Unordered|ieee.Less|ieee.Equal, true)},
	}
}

// conversionDefinitions also have & for the other format's letter. The rounding that a MIPS
// mnemonic names is bound as RISC-V's operand is.
func conversionDefinitions(f ieee.Format, arch *isa.Arch) []definition {
	from := func(bits int, signed bool) meaning {
		return floating(integer, f, func(e *ieee.Env, a, _, _ uint64) uint64 {
			return e.FromInteger(f, ieee.Integer{Bits: bits, Signed: signed}, a)
		})
	}
	to := func(bits int, signed bool) meaning {
		return floating(f, integer, func(e *ieee.Env, a, _, _ uint64) uint64 {
			result := e.ToInteger(ieee.Integer{Bits: bits, Signed: signed}, f, a)
			if arch == mips.Arch && e.Flags&ieee.Invalid != 0 {
				return 1<<(bits-1) - 1
			}
			return alu.SignExtend(result, uint8(bits/8))
		})
	}
	other := ieee.Single + ieee.Double - f
	return []definition{
		{"fcvt.%.&", "cvt.%.&", floating(other, f, func(e *ieee.Env, a, _, _ uint64) uint64 { return e.Convert(f, other, a) })},
		{"fcvt.%.w", "cvt.%.w", from(32, true)},
		{"fcvt.%.l", "cvt.%.l", from(64, true)},
		{"fcvt.%.wu", "", from(32, false)},
		{"fcvt.%.lu", "", from(64, false)},
		{"fcvt.w.%", "cvt.w.% round.w.% trunc.w.% ceil.w.% floor.w.%", to(32, true)},
		{"fcvt.l.%", "cvt.l.% round.l.% trunc.l.% ceil.l.% floor.l.%", to(64, true)},
		{"fcvt.wu.%", "", to(32, false)},
		{"fcvt.lu.%", "", to(64, false)},
	}
}

// floating wraps an operation in what they all share: the rounding mode, the flags, and how
// a register holds a single.
func floating(operands, result ieee.Format, op floatFunc) meaning {
	return performing(func(c *core, in *instruction) {
		fcsr := c.Regs[process.FCSRReg]
		if c.env = (ieee.Env{Rounding: ieee.Rounding(in.Rounding)}); in.Rounding == assemble.DynamicRounding {
			if c.env.Rounding = ieee.Rounding(fcsr >> 5); c.env.Rounding > ieee.NearestAway {
				c.Failf("frm holds %d, which is not a rounding mode", c.env.Rounding)
			}
		}
		if operands == ieee.Single {
			for i := range 3 {
				c.in[i] = c.image.unbox(c.in[i])
			}
		}
		if c.out[0] = op(&c.env, c.in[0], c.in[1], c.in[2]); result == ieee.Single {
			c.out[0] = c.Box(c.out[0])
		}
		if raised := fcsr | uint64(c.env.Flags); raised != fcsr {
			c.Set(process.FCSRReg, raised)
		}
	})
}

// unbox returns the single in a register. On RISC-V hardware, anything else there is a NaN.
func (im *Image) unbox(value uint64) uint64 {
	if im.Dialect.GNU && im.Dialect.Arch == riscv.Arch && !im.Bare && value < process.NaNBox {
		return ieee.Single.NaN()
	}
	return alu.Low32(value)
}
