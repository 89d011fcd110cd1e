package execute

import (
	"math/bits"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

func integerDefinitions() []definition {
	return append(bitDefinitions(), []definition{
		{"add addi lui auipc", "daddu daddiu dadd/wraps daddi/wraps mfhi mflo mthi mtlo lui", computing(alu.Add)},
		{"addw addiw add/32 addi/32", "addu addiu", computing(func(a, b uint64) uint64 { return alu.Extend32(a + b) })},
		{"sub", "dsubu dsubui dsubi dsub/wraps", computing(alu.Subtract)},
		{"subw sub/32", "subu subui", computing(func(a, b uint64) uint64 { return alu.Extend32(a - b) })},
		{"", "add addi", checking(func(a, b uint64) uint64 { return alu.Extend32(a) + alu.Extend32(b) })},
		{"", "sub subi", checking(func(a, b uint64) uint64 { return alu.Extend32(a) - alu.Extend32(b) })},
		{"", "dadd daddi", checked64(alu.Add, 0)},
		{"", "dsub", checked64(alu.Subtract, 1<<63)},

		{"and andi", "and andi", computing(func(a, b uint64) uint64 { return a & b })},
		{"or ori", "or ori", computing(func(a, b uint64) uint64 { return a | b })},
		{"xor xori", "xor xori", computing(func(a, b uint64) uint64 { return a ^ b })},
		{"", "nor", computing(func(a, b uint64) uint64 { return ^(a | b) })},
		{"slt slti", "slt slti", computing(alu.Less)},
		{"sltu sltiu", "sltu sltiu", computing(alu.Below)},
		{"", "seq seqi", computing(alu.Equal)},
		{"", "sne snei", computing(alu.Unequal)},
		{"", "sgt sgti", computing(alu.Greater)},
		{"", "sge sgei", computing(alu.AtLeast)},
		{"", "sle slei", computing(alu.AtMost)},

		{"sll slli", "dsll dsllv dsll32", computing(func(a, b uint64) uint64 { return a << (b & 63) })},
		{"srl srli", "dsrl dsrlv dsrl32", computing(func(a, b uint64) uint64 { return a >> (b & 63) })},
		{"sra srai", "dsra dsrav dsra32", computing(func(a, b uint64) uint64 { return uint64(int64(a) >> (b & 63)) })},
		{"sllw slliw sll/32 slli/32", "sll sllv", computing(func(a, b uint64) uint64 { return alu.Extend32(a << (b & 31)) })},
		{"srlw srliw srl/32 srli/32", "srl srlv", computing(func(a, b uint64) uint64 { return alu.Extend32(alu.Low32(a) >> (b & 31)) })},
		{"sraw sraiw sra/32 srai/32", "sra srav", computing(func(a, b uint64) uint64 { return uint64(int32(a) >> (b & 31)) })},
		{"rorw roriw ror/32 rori/32", "rotr rotrv", computing(func(a, b uint64) uint64 { return uint64(int32(bits.RotateLeft32(uint32(a), -int(b)))) })},
		{"ror rori", "drotr drotrv drotr32", computing(func(a, b uint64) uint64 { return bits.RotateLeft64(a, -int(b)) })},

		{"mul", "dmul dmulu dmult/rd dmultu/rd", computing(alu.Multiply)},
		{"mulw mul/32", "mul/rd mulu mult/rd multu/rd", computing(alu.Multiply32)},
		{"mulh", "dmuh", computing(alu.HighSigned)},
		{"mulhu", "dmuhu", computing(alu.HighUnsigned)},
		{"mulhsu", "", computing(func(a, b uint64) uint64 { return alu.HighUnsigned(a, b) - a>>63*b })},
		{"mulh/32", "", computing(alu.HighSigned32)},
		{"mulhu/32", "", computing(alu.HighUnsigned32)},
		{"mulhsu/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(a * alu.Low32(b) >> 32) })},
		{"div", "ddiv/rd", computing(alu.Divide)},
		{"divu", "ddivu/rd", computing(alu.DivideUnsigned)},
		{"rem", "dmod", computing(alu.Remainder)},
		{"remu", "dmodu", computing(alu.RemainderUnsigned)},
		{"divw div/32", "div/rd", computing(alu.Divide32)},
		{"divuw divu/32", "divu/rd", computing(alu.DivideUnsigned32)},
		{"remw rem/32", "mod", computing(alu.Remainder32)},
		{"remuw remu/32", "modu", computing(alu.RemainderUnsigned32)},
		{"", "mul", computingEach(alu.Multiply32, alu.HighSigned32, alu.Multiply32)},
		{"", "mult", computingEach(alu.HighSigned32, alu.Multiply32)},
		{"", "multu", computingEach(alu.HighUnsigned32, alu.Multiply32)},
		{"", "multu/unextended", computingEach(func(a, b uint64) uint64 { return alu.Low32(a) * alu.Low32(b) >> 32 }, func(a, b uint64) uint64 { return alu.Low32(a * b) })},
		{"", "dmult", computingEach(alu.HighSigned, alu.Multiply)},
		{"", "dmultu", computingEach(alu.HighUnsigned, alu.Multiply)},
		{"", "div", computingEach(alu.Remainder32, alu.Divide32)},
		{"", "divu", computingEach(alu.RemainderUnsigned32, alu.DivideUnsigned32)},
		{"", "div/skips", skippingZero(computingEach(alu.Remainder32, alu.Divide32))},
		{"", "divu/skips", skippingZero(computingEach(alu.RemainderUnsigned32, alu.DivideUnsigned32))},
		{"", "ddiv", computingEach(alu.Remainder, alu.Divide)},
		{"", "ddivu", computingEach(alu.RemainderUnsigned, alu.DivideUnsigned)},
		{"", "madd", accumulating(alu.Add, alu.Extend32)},
		{"", "maddu", accumulating(alu.Add, alu.Low32)},
		{"", "msub", accumulating(alu.Subtract, alu.Extend32)},
		{"", "msubu", accumulating(alu.Subtract, alu.Low32)},

		{"clzw clz/32", "clz", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros32(uint32(a))) })},
		{"", "clo", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros32(^uint32(a))) })},
		{"clz", "dclz", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros64(a)) })},
		{"", "dclo", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros64(^a)) })},
		{"sext.b", "seb", computing(func(a, _ uint64) uint64 { return uint64(int8(a)) })},
		{"sext.h", "seh", computing(func(a, _ uint64) uint64 { return uint64(int16(a)) })},
		{"", "wsbh", computing(func(a, _ uint64) uint64 { return alu.Extend32(alu.SwapInHalves(a)) })},
		{"", "dsbh", computing(func(a, _ uint64) uint64 { return alu.SwapInHalves(a) })},
		{"", "dshd", computing(func(a, _ uint64) uint64 { return alu.SwapInHalves(bits.ReverseBytes64(a)) })},
		{"", "ext", extracting(alu.Extend32)},
		{"", "dext dextm dextu", extracting(alu.Whole)},
		{"", "ins", inserting(alu.Extend32)},
		{"", "dins dinsm dinsu", inserting(alu.Whole)},
		{"", "movn movn.s movn.d movt movt.s movt.d", movingIf(alu.Unequal)},
		{"", "movz movz.s movz.d movf movf.s movf.d", movingIf(alu.Equal)},
	}...)
}

// bitDefinitions are those of RISC-V's extensions for bits, and of Zicond, that MIPS lacks.
func bitDefinitions() []definition {
	unary := func(f func(a uint64) uint64) meaning { return computing(func(a, _ uint64) uint64 { return f(a) }) }
	definitions := []definition{
		{"add.uw", "", computing(func(a, b uint64) uint64 { return alu.Low32(a) + b })},
		{"slli.uw", "", computing(func(a, b uint64) uint64 { return alu.Low32(a) << (b & 63) })},
		{"andn", "", computing(func(a, b uint64) uint64 { return a &^ b })},
		{"orn", "", computing(func(a, b uint64) uint64 { return a | ^b })},
		{"xnor", "", computing(func(a, b uint64) uint64 { return ^(a ^ b) })},
		{"min", "", computing(func(a, b uint64) uint64 { return uint64(min(int64(a), int64(b))) })},
		{"max", "", computing(func(a, b uint64) uint64 { return uint64(max(int64(a), int64(b))) })},
		{"minu", "", computing(func(a, b uint64) uint64 { return min(a, b) })},
		{"maxu", "", computing(func(a, b uint64) uint64 { return max(a, b) })},
		{"rol", "", computing(func(a, b uint64) uint64 { return bits.RotateLeft64(a, int(b&63)) })},
		{"rolw rol/32", "", computing(func(a, b uint64) uint64 { return uint64(int32(bits.RotateLeft32(uint32(a), int(b&31)))) })},
		{"czero.eqz", "", computing(func(a, b uint64) uint64 { return a * alu.Unequal(b, 0) })},
		{"czero.nez", "", computing(func(a, b uint64) uint64 { return a * alu.Equal(b, 0) })},
		{"ctz", "", unary(func(a uint64) uint64 { return uint64(bits.TrailingZeros64(a)) })},
		{"ctzw ctz/32", "", unary(func(a uint64) uint64 { return uint64(bits.TrailingZeros32(uint32(a))) })},
		{"cpop", "", unary(func(a uint64) uint64 { return uint64(bits.OnesCount64(a)) })},
		{"cpopw cpop/32", "", unary(func(a uint64) uint64 { return uint64(bits.OnesCount32(uint32(a))) })},
		{"zext.h", "", unary(func(a uint64) uint64 { return a & 0xffff })},
		{"rev8", "", unary(bits.ReverseBytes64)},
		{"rev8/32", "", unary(func(a uint64) uint64 { return uint64(int32(bits.ReverseBytes32(uint32(a)))) })},
		{"orc.b", "", unary(orCombine)},
		{"orc.b/32", "", unary(func(a uint64) uint64 { return alu.Extend32(orCombine(a)) })},

		{"clmul", "", computing(func(a, b uint64) uint64 { return carryless(a, b, 0) })},
		{"clmulr", "", computing(func(a, b uint64) uint64 { return carryless(a, b, 63) })},
		{"clmulh", "", computing(func(a, b uint64) uint64 { return carryless(a, b, 64) })},
		{"clmul/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(carryless(a, b, 0)) })},
		{"clmulr/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(carryless(alu.Low32(a), alu.Low32(b), 31)) })},
		{"clmulh/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(carryless(alu.Low32(a), alu.Low32(b), 32)) })},
		{"pack", "", computing(func(a, b uint64) uint64 { return alu.Low32(a) | b<<32 })},
		{"packw pack/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(a&0xffff | b<<16) })},
		{"packh", "", computing(func(a, b uint64) uint64 { return a&0xff | b&0xff<<8 })},
		{"brev8", "", unary(func(a uint64) uint64 { return bits.ReverseBytes64(bits.Reverse64(a)) })},
		{"brev8/32", "", unary(func(a uint64) uint64 { return alu.Extend32(bits.ReverseBytes64(bits.Reverse64(a))) })},
		{"zip", "", shuffling(func(bit int) int { return bit/2 + bit%2*16 })},
		{"unzip", "", shuffling(func(bit int) int { return bit%16*2 + bit/16 })},
		{"xperm4", "", computing(func(a, b uint64) uint64 { return permute(a, b, 4) })},
		{"xperm8", "", computing(func(a, b uint64) uint64 { return permute(a, b, 8) })},
		{"xperm4/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(permute(alu.Low32(a), b, 4)) })},
		{"xperm8/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(permute(alu.Low32(a), b, 8)) })},
	}
	for shift, name := range []string{"sh1add", "sh2add", "sh3add"} {
		definitions = append(definitions,
			definition{name, "", computing(func(a, b uint64) uint64 { return a<<(shift+1) + b })},
			definition{name + "/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(a<<(shift+1) + b) })},
			definition{name + ".uw", "", computing(func(a, b uint64) uint64 { return alu.Low32(a)<<(shift+1) + b })})
	}
	for name, f := range map[string]func(a, bit uint64) uint64{
		"bclr": func(a, bit uint64) uint64 { return a &^ bit },
		"bset": func(a, bit uint64) uint64 { return a | bit },
		"binv": func(a, bit uint64) uint64 { return a ^ bit },
		"bext": func(a, bit uint64) uint64 { return alu.Unequal(a&bit, 0) },
	} {
		definitions = append(definitions,
			definition{name + " " + name + "i", "", computing(func(a, b uint64) uint64 { return f(a, 1<<(b&63)) })},
			definition{name + "/32 " + name + "i/32", "", computing(func(a, b uint64) uint64 { return alu.Extend32(f(a, 1<<(b&31))) })})
	}
	return definitions
}

// carryless returns the 64 bits, from one up, of a product whose sums do not carry.
func carryless(a, b uint64, from int) uint64 {
	var high, low uint64
	for ; b != 0; b &= b - 1 {
		shift := bits.TrailingZeros64(b)
		high, low = high^a>>(64-shift), low^a<<shift
	}
	return high<<(64-from) | low>>from
}

// permute replaces each element of some indexes by that element of a table, or by 0 if it has none.
func permute(table, indexes, elementBits uint64) (result uint64) {
	mask := uint64(1)<<elementBits - 1
	for at := uint64(0); at < 64; at += elementBits {
		result |= table >> (indexes >> at & mask * elementBits) & mask << at
	}
	return result
}

// shuffling takes each of a word's 32 bits from another place in it.
func shuffling(from func(bit int) int) meaning {
	return computing(func(a, _ uint64) (result uint64) {
		for bit := range 32 {
			result |= a >> from(bit) & 1 << bit
		}
		return alu.Extend32(result)
	})
}

// orCombine fills each byte that is not zero with ones.
func orCombine(a uint64) (filled uint64) {
	for mask := uint64(0xff); mask != 0; mask <<= 8 {
		filled |= mask * alu.Unequal(a&mask, 0)
	}
	return filled
}

// checked64 traps if operands that agree in sign, once b's is flipped, give the other sign.
func checked64(f func(a, b uint64) uint64, flip uint64) meaning {
	return performing(func(c *core, in *instruction) {
		a, b := c.in[0], c.in[1]+in.Imm
		if c.out[0] = f(a, b); int64((a^c.out[0])&^(a^b^flip)) < 0 {
			c.overflow()
		}
	})
}

// computingEach has a function for each of its results.
func computingEach(fs ...func(a, b uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		for i, f := range fs {
			c.out[i] = f(c.in[0], c.in[1])
		}
	})
}

// skippingZero makes a division leave HI and LO as they were if its divisor is zero.
func skippingZero(divide meaning) meaning {
	return performing(func(c *core, in *instruction) {
		if c.out[0], c.out[1] = c.Regs[assemble.HiReg], c.Regs[assemble.HiReg+1]; c.in[1] != 0 {
			divide.perform(c, in)
		}
	})
}

// trappingZero makes a division fail if its divisor is zero.
func trappingZero(divide meaning) meaning {
	return performing(func(c *core, in *instruction) {
		switch {
		case c.in[1] == 0:
			c.Failf("division by zero")
		case divide.class == computes:
			c.out[0] = divide.compute(c.in[0], c.in[1])
		default:
			divide.perform(c, in)
		}
	})
}

// accumulating combines HI and LO with a product.
func accumulating(f func(a, b uint64) uint64, widen func(uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) {
		sum := f(c.in[2]<<32|alu.Low32(c.in[3]), widen(c.in[0])*widen(c.in[1]))
		c.out[0], c.out[1] = alu.Extend32(sum>>32), alu.Extend32(sum)
	})
}

// extracting takes the Extra bits at position Imm.
func extracting(narrow func(uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) { c.out[0] = narrow(c.in[0] >> in.Imm & (1<<in.Extra - 1)) })
}

// inserting replaces the Extra bits at position Imm.
func inserting(narrow func(uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) {
		mask := uint64(1<<in.Extra-1) << in.Imm
		c.out[0] = narrow(c.in[0]&^mask | c.in[1]<<in.Imm&mask)
	})
}

// movingIf replaces a by b if the third source passes a test against zero.
func movingIf(test func(a, b uint64) uint64) meaning {
	return performing(func(c *core, _ *instruction) { c.out[0] = c.in[test(c.in[2], 0)] })
}
