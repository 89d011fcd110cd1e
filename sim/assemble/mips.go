package assemble

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
)

// mipsFront takes its instructions from the forms in machines.
type mipsFront struct {
	decoder mips.Decoder
	dialect *Dialect
	bare    bool
}

func newMIPSFront(a *assembler) front {
	narrow := a.WordBytes == 4 && !a.Bare
	return &mipsFront{mips.Decoder{Textbook: a.Dialect.Textbook, Pairs: a.Pairs, Narrow: narrow, BigEndian: a.BigEndian, Constant: a.constant}, a.Dialect, a.Bare}
}

func (f *mipsFront) register(op *syntax.Operand) (Reg, bool) {
	r := mips.RegisterOf(op)
	if r == 0 {
		return 0, false
	}
	return Reg(mips.Arch.Open().Registers[r].Units[0]), true
}

func (f *mipsFront) number(_ string, op *syntax.Operand) (int64, bool) {
	const firstFlag = HiReg + 2
	r, ok := f.register(op)
	if r >= firstFlag {
		r -= firstFlag
	}
	return int64(r % 32), ok
}

// noOps needs nothing, since a word of zeros is nop.
func (f *mipsFront) noOps(_, _ uint64) []Datum { return nil }

func (f *mipsFront) expand(in *syntax.Instruction) ([]item, error) {
	forms, err := f.decoder.Decode(in)
	items := make([]item, len(forms))
	for i, form := range forms {
		items[i] = f.bind(form)
	}
	return items, err
}

func (f *mipsFront) bind(form *isa.Instruction) item {
	it := item{
		Instruction: Instruction{Syntax: form.Syntax, Form: form}, label: form.Target,
		transfers: form.Flow != isa.Next && form.Flow != isa.Halt && form.Opcode != "eret", accesses: form.Has(isa.MayLoad) || form.Has(isa.MayStore),
	}
	if form.Opcode != "syscall" {
		for i, read := range form.Reads {
			it.Sources[i] = Reg(read.Units[0])
			it.Pairs |= uint8(len(read.Units)-1) << i
		}
		for i, write := range form.Writes {
			it.Results[i] = Reg(write.Units[0])
			it.Pairs |= uint8(len(write.Units)-1) * PairedResult
		}
	}
	f.bindNumbers(&it)
	return it
}

func (f *mipsFront) bindNumbers(it *item) {
	name, n := it.Syntax.Mnemonic, 0
	if syntax.HasPrefix(name, "c.", "bc1", "mov") || strings.HasSuffix(name, "xc1") || hasWord("sync break", name) {
		return // what looks like a number here is a flag or a register, or means nothing
	}
	if hasWord("mfc0 mtc0 cfc1 ctc1 rdhwr", name) {
		number, _ := f.register(&it.Syntax.Operands[1])
		it.Imm = uint64(number)
		return
	}
	if name[0] == 't' && len(it.Form.Reads) == 2 {
		n = 1 // a trap's code
	}
	for i := range it.Syntax.Operands {
		op := &it.Syntax.Operands[i]
		if _, isRegister := f.register(op); op.Kind == syntax.Memory {
			it.numbers[0] = op.Address.Displacement
		} else if !isRegister && op.Value != it.label {
			it.numbers[n] = op.Value
			n++
		}
	}
	written, unsigned := it.numbers[0], hasWord("andi ori xori", name)
	switch {
	case name == "lui":
		it.shift = 16
	case strings.HasSuffix(name, "32"):
		it.Imm = 32
	case unsigned && written.Kind == syntax.Relocation:
		it.numbers[0] = &syntax.Expr{Kind: syntax.Binary, Op: "&", Left: written, Right: &syntax.Expr{Int: 0xffff}}
	case f.dialect.Textbook && !f.bare && !(it.accesses && f.dialect.unsignedOffsets):
		it.numbers[0] = asSixteenBits(written, unsigned)
	}
	if i := slices.IndexFunc(it.Syntax.Operands, func(op syntax.Operand) bool { return op.Value == written }); i >= 0 && it.numbers[0] != written {
		notation := *it.Syntax
		notation.Operands = slices.Clone(notation.Operands)
		it.Syntax, notation.Operands[i].Value = &notation, it.numbers[0]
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
