package execute

import (
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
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
	computes  class = iota // compute(a, b+Imm)
	checks                 // the same, and traps unless the result fits in 32 bits
	loads                  // from a+Imm
	stores                 // a, to b+Imm
	branches               // if compute(a, b) is not 0
	jumps                  // to its target, or a+Imm
	performs               // anything else: perform turns core.in into core.out
	undecoded              // it has not been read from memory yet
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
	riscvMeanings = sync.OnceValue(func() map[string]meaning { return meaningsOf(riscv.Arch) })
	mipsMeanings  = sync.OnceValue(func() map[string]meaning { return meaningsOf(mips.Arch) })
)

func meaningsOf(arch *isa.Arch) map[string]meaning {
	meanings := map[string]meaning{}
	for _, d := range slices.Concat(integerDefinitions(), memoryDefinitions(), controlDefinitions(), floatDefinitions(arch)) {
		names := d.riscv
		if arch == mips.Arch {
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
