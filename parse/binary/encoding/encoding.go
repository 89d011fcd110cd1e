// Package encoding holds the machine code of RISC-V and MIPS instructions, in tables that are read
// forwards to assemble and backwards to decode.
//
// A row gives some mnemonics their fixed bits, and names the field that holds each operand:
//
//	{"lw=8c000000 sw=ac000000", "rt, simm(rs)"}
//
// Operands fit a row if decoding the word gives them back. That one test covers range, alignment,
// registers that a row implies, and two operands that share a field.
package encoding

import (
	"fmt"
	"strconv"
	"strings"
)

// Table is an instruction set's encodings. It is immutable.
type Table struct {
	forms      []*form // the first that matches a word decodes it
	byMnemonic map[string][]*form
}

// Instruction is a machine instruction with its operands as numbers, in written order. A register
// is its number in its own file, a target is an address, and offset(base) is two operands.
type Instruction struct {
	Mnemonic string
	Operands []int64
	Address  uint64
}

// Code is an instruction's bits.
type Code struct {
	Word uint32
	Size uint8  // in bytes
	Name string // of the encoding, which for a compressed one is not the mnemonic: c.addi
}

// row is some instructions that are written alike. Each is mnemonic=bits, in as many hexadecimal
// digits as it has, or name:mnemonic=bits if it is a short encoding of another.
type row struct{ instructions, operands string }

type form struct {
	Code
	mnemonic string
	mask     uint32 // the bits that no operand has
	fields   []*field
}

func newTable(fields map[string]field, rows []row) *Table {
	t, parsed := &Table{byMnemonic: map[string][]*form{}}, map[string]*field{}
	for name, f := range fields {
		parsed[name] = f.parse()
	}
	for _, r := range rows {
		var operands []*field
		mask := ^uint32(0)
		for text := range strings.FieldsSeq(strings.NewReplacer(",", "", "(", " (").Replace(r.operands)) {
			f := parsed[strings.Trim(text, "()")]
			if text[0] == '(' {
				base := *f
				f, base.isBase = &base, true
			}
			operands, mask = append(operands, f), mask&^f.insert(-1)
		}
		for text := range strings.FieldsSeq(r.instructions) {
			names, digits, _ := strings.Cut(text, "=")
			word, _ := strconv.ParseUint(digits, 16, 32) // a test checks every row
			name, mnemonic, short := strings.Cut(names, ":")
			if !short {
				mnemonic = name
			}
			f := &form{Code{uint32(word), uint8(len(digits) / 2), name}, mnemonic, mask, operands}
			t.forms, t.byMnemonic[mnemonic] = append(t.forms, f), append(t.byMnemonic[mnemonic], f)
		}
	}
	return t
}

// Encode returns the first encoding that fits an instruction and, unless it is nil, is allowed.
func (t *Table) Encode(in Instruction, allowed func(Code) bool) (Code, bool) {
	for _, f := range t.byMnemonic[in.Mnemonic] {
		if len(f.fields) != len(in.Operands) || allowed != nil && !allowed(f.Code) {
			continue
		}
		code, previous := f.Code, int64(0)
		for i, value := range in.Operands {
			code.Word |= f.fields[i].encode(value, previous, in.Address)
			previous = value
		}
		if f.holds(code.Word, in) {
			return code, true
		}
	}
	return Code{}, false
}

// Has reports whether a mnemonic has any encoding with so many operands.
func (t *Table) Has(mnemonic string, operands int) bool {
	for _, f := range t.byMnemonic[mnemonic] {
		if len(f.fields) == operands {
			return true
		}
	}
	return false
}

func (f *form) holds(word uint32, in Instruction) bool {
	previous := int64(0)
	for i, want := range in.Operands {
		value, ok := f.fields[i].decode(word, previous, in.Address)
		if previous = value; !ok || value != want {
			return false
		}
	}
	return true
}

// Decoded is an instruction that was read from its bits. A compressed one has the mnemonic and
// operands of the instruction that it stands for.
type Decoded struct {
	Instruction
	Code
	fields []*field
}

// Decode reads the instruction in a word, or in the low half of one.
func (t *Table) Decode(word uint32, address uint64) (Decoded, bool) {
forms:
	for _, f := range t.forms {
		own := word & uint32(1<<(8*uint64(f.Size))-1)
		if own&f.mask != f.Word {
			continue
		}
		operands, previous := make([]int64, len(f.fields)), int64(0)
		for i, field := range f.fields {
			var ok bool
			if operands[i], ok = field.decode(own, previous, address); !ok {
				continue forms
			}
			previous = operands[i]
		}
		return Decoded{Instruction{f.mnemonic, operands, address}, Code{own, f.Size, f.Name}, f.fields}, true
	}
	return Decoded{}, false
}

// Text spells the instruction as an assembler reads it, but that a target is an absolute address.
func (d Decoded) Text() string {
	var b strings.Builder
	b.WriteString(d.Mnemonic)
	for i, f := range d.fields {
		text := f.spell(d.Operands[i])
		switch {
		case f.isBase:
			fmt.Fprintf(&b, "(%s)", text)
		case i == 0:
			b.WriteString(" " + text)
		default:
			b.WriteString(", " + text)
		}
	}
	return b.String()
}

// Examples returns, for each encoding, the word that some bits make as its operands. Tests
// cover the tables with it.
func (t *Table) Examples(operandBits func() uint32) []Code {
	codes := make([]Code, len(t.forms))
	for i, f := range t.forms {
		codes[i] = f.Code
		codes[i].Word |= operandBits() &^ f.mask & uint32(1<<(8*uint64(f.Size))-1)
	}
	return codes
}
