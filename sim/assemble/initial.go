package execute

import (
	"errors"
	"math"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// initialise applies REG=VALUE or ADDRESS=VALUE. A real number is a double, unless the program
// only has singles. An integer in memory is as wide as the program's loads and stores.
func (a *assembler) initialise(setting string) error {
	name, text, _ := strings.Cut(setting, "=")
	value, err := grammar.Expr(strings.TrimSpace(text))
	if err != nil {
		return errors.New("write REG=VALUE or ADDRESS=VALUE, with a number or a label as the value")
	}
	a.here = a.items[0].site
	r, isRegister := a.registerNamed(strings.TrimSpace(name))
	bits, size, err := a.initialBits(value, isRegister && r >= floatRegs)
	switch {
	case err != nil:
		return err
	case !isRegister:
		return a.initialiseMemory(name, bits, size)
	case r == zeroReg:
		return errors.New("that register is always zero")
	case r < floatRegs:
		a.regs[r] = a.narrow(bits)
	case size == 4:
		a.regs[r] = a.box(bits)
	case a.pairs && r%2 == 0:
		a.regs[r], a.regs[r+1] = extend32(bits), extend32(bits>>32)
	default:
		a.regs[r] = bits
	}
	return nil
}

// registerNamed takes a MIPS name with or without its $, which shells swallow.
func (a *assembler) registerNamed(name string) (reg, bool) {
	for _, sigil := range []string{"", "$"} {
		in, err := grammar.Instruction(a.file.Syntax, "move "+sigil+name)
		if err == nil && len(in.Operands) == 1 && !isNumbered(name) {
			if r, ok := a.front.register(&in.Operands[0]); ok {
				return r, true
			}
		}
	}
	return 0, false
}

func (a *assembler) initialBits(e *syntax.Expr, isReal bool) (bits uint64, size int, err error) {
	if !isReal && e.Kind != syntax.Float {
		value, err := a.evaluate(e, a.here, 0)
		return uint64(value), int(a.accessBytes()), err
	}
	value, err := a.real(e)
	if a.usesOnlySingles() {
		return uint64(math.Float32bits(float32(value))), 4, err
	}
	return math.Float64bits(value), 8, err
}

func (a *assembler) initialiseMemory(name string, bits uint64, size int) error {
	var address int64
	e, err := grammar.Expr(strings.TrimSpace(name))
	if err == nil {
		address, err = a.evaluate(e, a.here, 0)
	}
	if err != nil {
		return errors.New(name + " is not a register, an address or a label")
	}
	a.memory.poke(uint64(address)&a.addressMask, size, bits)
	return nil
}

func (im *Image) usesOnlySingles() (only bool) {
	for _, it := range im.items {
		switch name := it.syntax.Mnemonic; {
		case strings.Contains(name+".", ".d.") || hasWord("fld fsd ldc1 sdc1", name):
			return false
		case strings.Contains(name+".", ".s.") || hasWord("flw fsw lwc1 swc1", name):
			only = true
		}
	}
	return only
}

// accessBytes is the size of the words that the program keeps in memory.
func (im *Image) accessBytes() uint8 {
	size := im.wordBytes
	for i := range im.code {
		switch im.code[i].size {
		case 4:
			if !im.dialect.textbook || im.bare {
				return 4
			}
		case 8:
			size = 8
		}
	}
	return size
}
