package mips

import (
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Decoder decodes a program whose conventions are known. Arch's own guesses them from each line.
type Decoder struct {
	// Textbook takes immediates and addresses of any size, and multiplies and divides into
	// a register, as the books, WinMIPS64 and EduMIPS64 do.
	Textbook bool
	// Pairs keeps a double in an even register and the next, as MIPS32 does.
	Pairs bool
	// Narrow makes ld and sd pseudo-instructions for two words.
	Narrow bool
	// BigEndian decides which byte of an unaligned word is its left end.
	BigEndian bool
	// Constant returns an expression's value, if that is known.
	Constant func(*syntax.Expr) (int64, bool)
}

// table is the forms and the patterns that lead to them.
type table struct {
	forms                              []form
	plain, narrow, textbook, bigEndian func() isa.Patterns
}

var (
	tables = sync.OnceValue(newTable)
	open   = sync.OnceValue(newForms)
)

func newTable() *table {
	common := machineForms()
	t := &table{forms: slices.Concat(common, textbookForms())}
	index := func(first []isa.Pattern, firstRow int) func() isa.Patterns {
		return sync.OnceValue(func() isa.Patterns {
			patterns := isa.Patterns{}
			addPseudos := func(rows []isa.Pattern) {
				for _, row := range rows {
					patterns.Add(-1, row)
				}
			}
			addPseudos(first)
			for row := firstRow; row < len(t.forms); row++ {
				patterns.Add(row, isa.Pattern{Mnemonics: t.forms[row].mnemonics, Operands: t.forms[row].operands})
			}
			addPseudos(spellings())
			for row, form := range common {
				patterns.Add(row, isa.Pattern{Mnemonics: form.mnemonics, Operands: form.operands})
			}
			addPseudos(pseudos())
			return patterns
		})
	}
	t.plain, t.narrow, t.textbook = index(nil, len(t.forms)), index(narrowPseudos(), len(t.forms)), index(nil, len(common))
	t.bigEndian = index(bigEndianPseudos(), len(t.forms))
	return t
}

// Decode returns the machine instructions that in stands for. An error is a *syntax.SpanError.
func (d Decoder) Decode(in *syntax.Instruction) ([]*isa.Instruction, error) {
	table := tables()
	patterns := table.plain
	if d.Textbook {
		patterns = table.textbook
	} else if d.Narrow {
		patterns = table.narrow
	}
	matcher := isa.Matcher{Patterns: patterns(), Register: shapes, NextRegister: nextRegister, Constant: d.Constant, LowBits: 16, AnyFits: d.Textbook}
	if d.BigEndian && unalignedAccesses.Has(in.Mnemonic) {
		matcher.Patterns = table.bigEndian()
	}
	matches, err := matcher.Expand(in)
	if err != nil {
		return nil, err
	}
	decoded := make([]*isa.Instruction, len(matches))
	for i, match := range matches {
		if decoded[i], err = d.bind(match.Syntax, &table.forms[match.Row]); err != nil {
			return nil, &syntax.SpanError{Span: in.Span, Message: err.Error()}
		}
		decoded[i].Form = int32(match.Row)
	}
	return decoded, nil
}

func (d Decoder) bind(notation *syntax.Instruction, form *form) (*isa.Instruction, error) {
	in := &isa.Instruction{Syntax: notation, Opcode: notation.Mnemonic, Kind: form.kind, Flow: form.flow, Traits: form.traits, Size: 4}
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
			index := accessTo(RegisterOf(isa.IndexOf(op.Address)), syntax.Span{From: op.Span.From, To: op.Span.From + len(op.Address.Displacement.Text)})
			index.Address = true
			in.Reads, in.Memory[0].Index, in.Memory[0].Scale = append(in.Reads, index), index.Reg, 1
		case "r", "f", "d", "cc":
			access, err := d.operandAccess(op, shape)
			if err != nil {
				return nil, err
			}
			bindAccess(in, role, access)
		}
	}
	for role := range strings.FieldsSeq(form.implicit) {
		bindAccess(in, role, accessTo(open().Names[strings.TrimLeft(role, "=+")], syntax.Span{}))
	}
	const ra = 31
	switch {
	case in.Opcode == "jr" && in.Reads[0].Units[0] == ra:
		in.Flow = isa.Return
	case (in.Opcode == "or" || in.Opcode == "addu" || in.Opcode == "daddu") && in.Reads[1].Units[0] == 0:
		in.Traits |= isa.Move
	}
	return in, nil
}

func (d Decoder) operandAccess(op *syntax.Operand, shape string) (isa.Access, error) {
	reg := RegisterOf(op)
	if reg == 0 {
		flag, _ := op.Value.Constant()
		return accessTo(isa.Reg(firstFlag+1+flag), syntax.Span{}), nil
	}
	access := accessTo(reg, op.Span)
	if unit := access.Units[0]; shape == "d" && d.Pairs {
		if unit%2 != 0 {
			return access, &syntax.SpanError{Message: "a double needs an even register, not " + open().Registers[reg].Name}
		}
		access.Units = []isa.RegUnit{unit, unit + 1}
	}
	return access, nil
}

func accessTo(reg isa.Reg, span syntax.Span) isa.Access {
	return isa.Access{Reg: reg, Units: open().Registers[reg].Units, Span: span}
}

func bindAccess(in *isa.Instruction, role string, access isa.Access) {
	if role[0] != '=' {
		in.Reads = append(in.Reads, access)
	}
	if role[0] == '=' || role[0] == '+' {
		in.Writes = append(in.Writes, access)
	}
}

func (d Decoder) bindMemory(in *isa.Instruction, address *syntax.Address, bytes int) {
	base := accessTo(RegisterOf(address.Base), address.Base.Span)
	base.Address = true
	in.Reads = append(in.Reads, base)
	operand := isa.MemoryOperand{Base: base.Reg, Size: bytes, Load: in.Has(isa.MayLoad), Store: in.Has(isa.MayStore)}
	operand.Symbol, operand.Displacement = isa.SplitSymbol(address.Displacement)
	in.Memory = []isa.MemoryOperand{operand}
}

// guesser is the Decoder for lines taken alone.
type guesser struct{}

func (guesser) Decode(in *syntax.Instruction) ([]*isa.Instruction, error) {
	textbook := IsTextbook(in)
	d := Decoder{Textbook: textbook, Pairs: !textbook, Constant: (*syntax.Expr).Constant}
	decoded, err := d.Decode(in)
	if err != nil && d.Pairs {
		d.Pairs = false
		return d.Decode(in)
	}
	return decoded, err
}

func (guesser) FlowOf(mnemonic string) isa.Flow {
	switch mnemonic {
	case "break", "halt":
		return isa.Halt
	case "eret":
		return isa.Return
	case "j", "b", "jr", "jr.hb":
		return isa.Jump
	case "jal", "jalr", "bal", "bltzal", "bgezal":
		return isa.Call
	}
	if strings.HasPrefix(mnemonic, "b") {
		return isa.Branch
	}
	return isa.Next
}

// Opcodes lists every Opcode that Decode can give.
func Opcodes() (opcodes []string) {
	for _, form := range tables().forms {
		opcodes = append(opcodes, strings.Fields(form.mnemonics)...)
	}
	return opcodes
}
