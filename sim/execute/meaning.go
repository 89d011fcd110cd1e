package execute

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
)

// meaning is what an instruction does. Its sources a, b, ... are the registers that it reads,
// in written order; one that it lacks is zero.
//
// A 32-bit machine is a 64-bit one whose registers are kept sign-extended, so RV32's add,
// RV64's addw and MIPS's addu are one meaning.
type meaning struct {
	compute func(a, b uint64) uint64
	perform func(c *core, in *instruction)
	fill    uint64 // bits that a load sets
	class   class
	size    uint8 // of a load or store
	unused  uint8 // the high bits that a load fills with its sign
	annuls  bool  // a branch that skips its delay slot unless taken
}

type class uint8

const (
	computes class = iota // compute(a, b+imm)
	checks                // the same, and traps unless the result fits in 32 bits
	loads                 // from a+imm
	stores                // a, to b+imm
	branches              // if compute(a, b) is not 0
	jumps                 // to its target, or a+imm
	performs              // anything else: perform turns core.in into core.out
)

func (m *meaning) extend(loaded uint64) uint64 {
	return uint64(int64(loaded<<(m.unused&63))>>(m.unused&63)) | m.fill
}

// definition gives a meaning its names in each instruction set. A name may have a variant
// after a slash, which the instruction set's binder asks for first: add/32 is add on RV32.
type definition struct {
	riscv, mips string
	meaning     meaning
}

var (
	riscvMeanings = sync.OnceValue(func() map[string]meaning { return meaningsOf(isa.RISCV) })
	mipsMeanings  = sync.OnceValue(func() map[string]meaning { return meaningsOf(isa.MIPS) })
)

func meaningsOf(arch isa.Arch) map[string]meaning {
	meanings := map[string]meaning{}
	for _, d := range slices.Concat(integerDefinitions(), memoryDefinitions(), controlDefinitions(), floatDefinitions(arch)) {
		names := d.riscv
		if arch == isa.MIPS {
			names = d.mips
		}
		for name := range strings.FieldsSeq(names) {
			meanings[name] = d.meaning
		}
	}
	return meanings
}

func lookUp(meanings map[string]meaning, name string, variants ...string) (meaning, bool) {
	for _, variant := range variants {
		if m, ok := meanings[name+"/"+variant]; ok {
			return m, true
		}
	}
	m, ok := meanings[name]
	return m, ok
}

func computing(f func(a, b uint64) uint64) meaning { return meaning{class: computes, compute: f} }
func checking(f func(a, b uint64) uint64) meaning  { return meaning{class: checks, compute: f} }
func performing(f func(c *core, in *instruction)) meaning {
	return meaning{class: performs, perform: f}
}

func integerDefinitions() []definition {
	return []definition{
		{"add addi lui auipc", "daddu daddiu dadd/wraps daddi/wraps mfhi mflo mthi mtlo lui", computing(add)},
		{"addw addiw add/32 addi/32", "addu addiu", computing(func(a, b uint64) uint64 { return extend32(a + b) })},
		{"sub", "dsubu dsubui dsubi dsub/wraps", computing(subtract)},
		{"subw sub/32", "subu subui", computing(func(a, b uint64) uint64 { return extend32(a - b) })},
		{"", "add addi", checking(func(a, b uint64) uint64 { return extend32(a) + extend32(b) })},
		{"", "sub subi", checking(func(a, b uint64) uint64 { return extend32(a) - extend32(b) })},
		{"", "dadd daddi", checked64(add, 0)},
		{"", "dsub", checked64(subtract, 1<<63)},

		{"and andi", "and andi", computing(func(a, b uint64) uint64 { return a & b })},
		{"or ori", "or ori", computing(func(a, b uint64) uint64 { return a | b })},
		{"xor xori", "xor xori", computing(func(a, b uint64) uint64 { return a ^ b })},
		{"", "nor", computing(func(a, b uint64) uint64 { return ^(a | b) })},
		{"slt slti", "slt slti", computing(less)},
		{"sltu sltiu", "sltu sltiu", computing(below)},
		{"", "seq seqi", computing(equal)},
		{"", "sne snei", computing(unequal)},
		{"", "sgt sgti", computing(greater)},
		{"", "sge sgei", computing(atLeast)},
		{"", "sle slei", computing(atMost)},

		{"sll slli", "dsll dsllv dsll32", computing(func(a, b uint64) uint64 { return a << (b & 63) })},
		{"srl srli", "dsrl dsrlv dsrl32", computing(func(a, b uint64) uint64 { return a >> (b & 63) })},
		{"sra srai", "dsra dsrav dsra32", computing(func(a, b uint64) uint64 { return uint64(int64(a) >> (b & 63)) })},
		{"sllw slliw sll/32 slli/32", "sll sllv", computing(func(a, b uint64) uint64 { return extend32(a << (b & 31)) })},
		{"srlw srliw srl/32 srli/32", "srl srlv", computing(func(a, b uint64) uint64 { return extend32(low32(a) >> (b & 31)) })},
		{"sraw sraiw sra/32 srai/32", "sra srav", computing(func(a, b uint64) uint64 { return uint64(int32(a) >> (b & 31)) })},
		{"", "rotr rotrv", computing(func(a, b uint64) uint64 { return uint64(int32(bits.RotateLeft32(uint32(a), -int(b)))) })},
		{"", "drotr drotrv drotr32", computing(func(a, b uint64) uint64 { return bits.RotateLeft64(a, -int(b)) })},

		{"mul", "dmul dmulu dmult/rd dmultu/rd", computing(multiply)},
		{"mulw mul/32", "mul/rd mulu mult/rd multu/rd", computing(multiply32)},
		{"mulh", "", computing(highSigned)},
		{"mulhu", "", computing(highUnsigned)},
		{"mulhsu", "", computing(func(a, b uint64) uint64 { return highUnsigned(a, b) - a>>63*b })},
		{"mulh/32", "", computing(highSigned32)},
		{"mulhu/32", "", computing(highUnsigned32)},
		{"mulhsu/32", "", computing(func(a, b uint64) uint64 { return extend32(a * low32(b) >> 32) })},
		{"div", "ddiv/rd", computing(divide)},
		{"divu", "ddivu/rd", computing(divideUnsigned)},
		{"rem", "dmod", computing(remainder)},
		{"remu", "dmodu", computing(remainderUnsigned)},
		{"divw div/32", "div/rd", computing(divide32)},
		{"divuw divu/32", "divu/rd", computing(divideUnsigned32)},
		{"remw rem/32", "mod", computing(remainder32)},
		{"remuw remu/32", "modu", computing(remainderUnsigned32)},
		{"", "mul", computingEach(multiply32, highSigned32, multiply32)},
		{"", "mult", computingEach(highSigned32, multiply32)},
		{"", "multu", computingEach(highUnsigned32, multiply32)},
		{"", "dmult", computingEach(highSigned, multiply)},
		{"", "dmultu", computingEach(highUnsigned, multiply)},
		{"", "div", computingEach(remainder32, divide32)},
		{"", "divu", computingEach(remainderUnsigned32, divideUnsigned32)},
		{"", "ddiv", computingEach(remainder, divide)},
		{"", "ddivu", computingEach(remainderUnsigned, divideUnsigned)},
		{"", "madd", accumulating(add, extend32)},
		{"", "maddu", accumulating(add, low32)},
		{"", "msub", accumulating(subtract, extend32)},
		{"", "msubu", accumulating(subtract, low32)},

		{"", "clz", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros32(uint32(a))) })},
		{"", "clo", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros32(^uint32(a))) })},
		{"", "dclz", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros64(a)) })},
		{"", "dclo", computing(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros64(^a)) })},
		{"", "seb", computing(func(a, _ uint64) uint64 { return uint64(int8(a)) })},
		{"", "seh", computing(func(a, _ uint64) uint64 { return uint64(int16(a)) })},
		{"", "wsbh", computing(func(a, _ uint64) uint64 { return extend32(swapInHalves(a)) })},
		{"", "dsbh", computing(func(a, _ uint64) uint64 { return swapInHalves(a) })},
		{"", "dshd", computing(func(a, _ uint64) uint64 { return swapInHalves(bits.ReverseBytes64(a)) })},
		{"", "ext", extracting(extend32)},
		{"", "dext dextm dextu", extracting(whole)},
		{"", "ins", inserting(extend32)},
		{"", "dins dinsm dinsu", inserting(whole)},
		{"", "movn movn.s movn.d movt movt.s movt.d", movingIf(unequal)},
		{"", "movz movz.s movz.d movf movf.s movf.d", movingIf(equal)},
	}
}
