package execute

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute/ieee"
)

// mipsFront binds the forms in machines to meanings.
type mipsFront struct {
	decoder isa.MIPSDecoder
	dialect *dialect
	bare    bool
}

func newMIPSFront(a *assembler) front {
	narrow := a.wordBytes == 4 && !a.bare
	return &mipsFront{isa.MIPSDecoder{Textbook: a.dialect.textbook, Pairs: a.pairs, Narrow: narrow, Constant: a.constant}, a.dialect, a.bare}
}

func (f *mipsFront) register(op *syntax.Operand) (reg, bool) {
	r := isa.MIPSRegister(op)
	if r == 0 {
		return 0, false
	}
	return reg(isa.LoadISA(isa.MIPS).Registers[r].Units[0]), true
}

func (f *mipsFront) expand(in *syntax.Instruction) ([]item, error) {
	forms, err := f.decoder.Decode(in)
	items := make([]item, len(forms))
	for i, form := range forms {
		items[i] = f.bind(form)
	}
	return items, err
}

func (f *mipsFront) bind(form *isa.Instruction) item {
	it := newItem(form.Syntax)
	it.form, it.target = form, form.Target
	in, name := &it.code, form.Opcode
	in.meaning, _ = lookUp(mipsMeanings(), name, f.variants(form)...)
	in.rounding = f.rounding(name)
	if name != "syscall" {
		for i, read := range form.Reads {
			in.sources[i] = reg(read.Units[0])
			in.pairs |= uint8(len(read.Units)-1) << i
		}
		for i, write := range form.Writes {
			in.results[i] = writable(reg(write.Units[0]))
			in.pairs |= uint8(len(write.Units)-1) * pairedResult
		}
	}
	f.bindNumbers(&it)
	return it
}

func (f *mipsFront) bindNumbers(it *item) {
	name, n := it.syntax.Mnemonic, 0
	if strings.HasPrefix(name, "c.") || strings.HasPrefix(name, "bc1") || strings.HasPrefix(name, "mov") || strings.HasSuffix(name, "xc1") || hasWord("sync break", name) {
		return // what looks like a number here is a flag or a register, or means nothing
	}
	if name[0] == 't' && len(it.form.Reads) == 2 {
		n = 1 // a trap's code
	}
	for i := range it.syntax.Operands {
		op := &it.syntax.Operands[i]
		if _, isRegister := f.register(op); op.Kind == syntax.Memory {
			it.numbers[0] = op.Address.Displacement
		} else if !isRegister && op.Value != it.target {
			it.numbers[n] = op.Value
			n++
		}
	}
	switch {
	case name == "lui":
		it.shift = 16
	case strings.HasSuffix(name, "32"):
		it.code.imm = 32
	case f.dialect.textbook && !f.bare:
		it.numbers[0] = asSixteenBits(it.numbers[0], hasWord("andi ori xori", name))
	}
}

// asSixteenBits reads a number that is right only as a bit pattern, such as daddi's 0xffff or
// andi's -8, as the MIPS64 simulators do.
func asSixteenBits(e *syntax.Expr, unsigned bool) *syntax.Expr {
	switch value, known := e.Constant(); {
	case known && unsigned && value < 0:
		return &syntax.Expr{Int: int64(uint16(value))}
	case known && !unsigned && value>>15 == 1:
		return &syntax.Expr{Int: int64(int16(value))}
	}
	return e
}

func (f *mipsFront) variants(form *isa.Instruction) (variants []string) {
	if len(form.Writes) == 1 {
		variants = append(variants, "rd")
	}
	if f.dialect.textbook {
		variants = append(variants, "textbook")
	}
	if f.dialect.hasTerminal && !f.bare {
		variants = append(variants, "terminal", "wraps")
	}
	return variants
}

// rounding is the mode that a mnemonic names. The simulators' cvt to an integer truncates.
func (f *mipsFront) rounding(name string) ieee.Rounding {
	operation, formats, _ := strings.Cut(name, ".")
	switch {
	case operation == "trunc", operation == "cvt" && !f.dialect.gnu && (formats[0] == 'w' || formats[0] == 'l'):
		return ieee.TowardZero
	case operation == "ceil":
		return ieee.Up
	case operation == "floor":
		return ieee.Down
	}
	return ieee.NearestEven
}

func newItem(syntax *syntax.Instruction) item {
	return item{syntax: syntax, code: instruction{results: [3]reg{sinkReg, sinkReg, sinkReg}, ports: [4]uint8{0, 1, 2, 3}}}
}

func writable(r reg) reg {
	if r == zeroReg {
		return sinkReg
	}
	return r
}
