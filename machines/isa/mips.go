package isa

import (
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
)

// MIPSDecoder decodes MIPS for a program whose conventions are known. The instruction set's
// own Decoder guesses them from each line.
type MIPSDecoder struct {
	// Textbook takes immediates and addresses of any size, and multiplies and divides into
	// a register, as the books, WinMIPS64 and EduMIPS64 do.
	Textbook bool
	// Pairs keeps a double in an even register and the next, as MIPS32 does.
	Pairs bool
	// Narrow makes ld and sd pseudo-instructions for two words.
	Narrow bool
	// Constant returns an expression's value, if that is known.
	Constant func(*syntax.Expr) (int64, bool)
}

// mipsTable is the forms and the patterns that lead to them.
type mipsTable struct {
	forms                   []mipsForm
	plain, narrow, textbook func() Patterns
}

var (
	mipsTables = sync.OnceValue(newMIPSTable)
	mipsISA    = sync.OnceValue(newMIPS)
)

func newMIPS() *ISA {
	registers, names := mipsRegisters()
	return &ISA{Arch: MIPS, Registers: registers, RegUnits: mipsUnits, Names: names, Decoder: mipsGuesser{}}
}

func newMIPSTable() *mipsTable {
	common := mipsForms()
	t := &mipsTable{forms: slices.Concat(common, textbookForms())}
	index := func(first []Pattern, firstRow int) func() Patterns {
		return sync.OnceValue(func() Patterns {
			patterns := Patterns{}
			addPseudos := func(rows []Pattern) {
				for _, row := range rows {
					patterns.Add(-1, row)
				}
			}
			addPseudos(first)
			for row := firstRow; row < len(t.forms); row++ {
				patterns.Add(row, Pattern{Mnemonics: t.forms[row].mnemonics, Operands: t.forms[row].operands})
			}
			addPseudos(mipsSpellings())
			for row, form := range common {
				patterns.Add(row, Pattern{Mnemonics: form.mnemonics, Operands: form.operands})
			}
			addPseudos(mipsPseudos())
			return patterns
		})
	}
	t.plain, t.narrow, t.textbook = index(nil, len(t.forms)), index(mips32Pseudos(), len(t.forms)), index(nil, len(common))
	return t
}

// Decode is Decoder's.
func (d MIPSDecoder) Decode(in *syntax.Instruction) ([]*Instruction, error) {
	table := mipsTables()
	patterns := table.plain
	if d.Textbook {
		patterns = table.textbook
	} else if d.Narrow {
		patterns = table.narrow
	}
	matcher := Matcher{Patterns: patterns(), Register: mipsShapes, NextRegister: mipsNextRegister, Constant: d.Constant, LowBits: 16, AnyFits: d.Textbook}
	matches, err := matcher.Expand(in)
	if err != nil {
		return nil, err
	}
	decoded := make([]*Instruction, len(matches))
	for i, match := range matches {
		if decoded[i], err = d.bind(match.Syntax, &table.forms[match.Row]); err != nil {
			return nil, &syntax.SpanError{Span: in.Span, Message: err.Error()}
		}
		decoded[i].Form = int32(match.Row)
	}
	return decoded, nil
}

func (d MIPSDecoder) bind(notation *syntax.Instruction, form *mipsForm) (*Instruction, error) {
	in := &Instruction{Syntax: notation, Opcode: notation.Mnemonic, Kind: form.kind, Flow: form.flow, Traits: form.traits, Size: 4}
	for i, role := range strings.Fields(form.operands) {
		if role == "*" {
			break
		}
		op := &notation.Operands[i]
		switch shape := strings.TrimLeft(role, "=+"); shape {
		case "label":
			in.Target = op.Value
		case "mem":
			d.bindMemory(in, op.Address, form.bytes)
		case "indexed":
			d.bindMemory(in, &syntax.Address{Base: op.Address.Base}, form.bytes)
			index := mipsAccess(MIPSRegister(indexOf(op.Address)), syntax.Span{From: op.Span.From, To: op.Span.From + len(op.Address.Displacement.Text)})
			index.Address = true
			in.Reads, in.Memory[0].Index, in.Memory[0].Scale = append(in.Reads, index), index.Reg, 1
		case "r", "f", "d", "cc":
			access, err := d.operandAccess(op, shape)
			if err != nil {
				return nil, err
			}
			bindMIPSAccess(in, role, access)
		}
	}
	for role := range strings.FieldsSeq(form.implicit) {
		bindMIPSAccess(in, role, mipsAccess(mipsISA().Names[strings.TrimLeft(role, "=+")], syntax.Span{}))
	}
	const ra = 31
	switch {
	case in.Opcode == "jr" && in.Reads[0].Units[0] == ra:
		in.Flow = Return
	case (in.Opcode == "or" || in.Opcode == "addu" || in.Opcode == "daddu") && in.Reads[1].Units[0] == 0:
		in.Traits |= Move
	}
	return in, nil
}

func (d MIPSDecoder) operandAccess(op *syntax.Operand, shape string) (Access, error) {
	reg := MIPSRegister(op)
	if reg == 0 {
		flag, _ := op.Value.Constant()
		return mipsAccess(Reg(mipsFlags+1+flag), syntax.Span{}), nil
	}
	access := mipsAccess(reg, op.Span)
	if unit := access.Units[0]; shape == "d" && d.Pairs {
		if unit%2 != 0 {
			return access, &syntax.SpanError{Message: "a double needs an even register, not " + mipsISA().Registers[reg].Name}
		}
		access.Units = []RegUnit{unit, unit + 1}
	}
	return access, nil
}

func mipsAccess(reg Reg, span syntax.Span) Access {
	return Access{Reg: reg, Units: mipsISA().Registers[reg].Units, Span: span}
}

func bindMIPSAccess(in *Instruction, role string, access Access) {
	if role[0] != '=' {
		in.Reads = append(in.Reads, access)
	}
	if role[0] == '=' || role[0] == '+' {
		in.Writes = append(in.Writes, access)
	}
}

func (d MIPSDecoder) bindMemory(in *Instruction, address *syntax.Address, bytes int) {
	base := mipsAccess(MIPSRegister(address.Base), address.Base.Span)
	base.Address = true
	in.Reads = append(in.Reads, base)
	operand := MemoryOperand{Base: base.Reg, Size: bytes, Load: in.Has(MayLoad), Store: in.Has(MayStore)}
	operand.Symbol, operand.Displacement = splitSymbol(address.Displacement)
	in.Memory = []MemoryOperand{operand}
}

// mipsGuesser is the Decoder for lines taken alone.
type mipsGuesser struct{}

func (mipsGuesser) Decode(in *syntax.Instruction) ([]*Instruction, error) {
	textbook := IsTextbookMIPS(in)
	d := MIPSDecoder{Textbook: textbook, Pairs: !textbook, Constant: (*syntax.Expr).Constant}
	decoded, err := d.Decode(in)
	if err != nil && d.Pairs {
		d.Pairs = false
		return d.Decode(in)
	}
	return decoded, err
}

func (mipsGuesser) FlowOf(mnemonic string) Flow { return mipsFlow(mnemonic) }

func mipsFlow(mnemonic string) Flow {
	switch mnemonic {
	case "break", "halt":
		return Halt
	case "j", "b", "jr":
		return Jump
	case "jal", "jalr", "bal", "bltzal", "bgezal":
		return Call
	}
	if strings.HasPrefix(mnemonic, "b") {
		return Branch
	}
	return Next
}

// MIPSOpcodes lists every Opcode that Decode can give.
func MIPSOpcodes() (opcodes []string) {
	for _, form := range mipsTables().forms {
		opcodes = append(opcodes, strings.Fields(form.mnemonics)...)
	}
	return opcodes
}
