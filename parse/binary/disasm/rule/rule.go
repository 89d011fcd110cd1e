// Package rule is the tables that turn a word of machine code into text. A word is an instruction of
// AArch64 or RISC-V, or the fields of an x86 instruction, gathered by x86word.
//
// A table is a list of rules, of which the first that fits a word gives its text. A rule fits if the
// word has the bits that it asks for, and each field in its template has a text for the word:
//
//	mask      value     length  template
//	ffe0fc1f  eb00001f  4       cmp <7>, <9>
//	ffe0fc00  eb000000  4       subs <5>, <7>, <9>        field 7: bits 5 to 9 choose among x0 … xzr
package rule

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Rule is one way of writing instructions.
type Rule struct {
	Mask, Value uint64
	Length      int    // bytes of the instruction; for x86, of its immediates
	Template    string // with <N> for the text of field N
}

// Field is a register, number or keyword that some bits of a word give.
type Field struct {
	Mask uint64
	Kind Kind
	// Text is a List's entries, one for each value of the bits, padded with spaces to one width. An
	// empty entry fits no word. For a number, Text comes before the digits.
	Text string
	// A number is the first of these, plus one of the others for each bit that is set, from the lowest.
	Weights []int64
}

// Kind is how a field's text is found.
type Kind byte

const (
	List    Kind = 'l'
	Hex     Kind = 'x' // a number, with its sign
	Address Kind = 'a' // a number that is added to the instruction's address
	Page    Kind = 'p' // likewise, to the address of its 4 KiB page
)

// Append adds a field's text, and reports whether it has one.
func (f *Field) Append(text []byte, word, address uint64) ([]byte, bool) {
	index := Gather(word, f.Mask)
	if f.Kind == List {
		width := len(f.Text) >> bits.OnesCount64(f.Mask)
		entry := strings.TrimRight(f.Text[int(index)*width:][:width], " ")
		return append(text, entry...), entry != ""
	}
	number := f.Weights[0]
	for ; index != 0; index &= index - 1 {
		number += f.Weights[1+bits.TrailingZeros64(index)]
	}
	switch text = append(text, f.Text...); f.Kind {
	case Address:
		return AppendUnsigned(text, address+uint64(number)), true
	case Page:
		return AppendUnsigned(text, address&^0xfff+uint64(number)), true
	}
	return AppendSigned(text, number), true
}

// AppendUnsigned adds a number in hexadecimal.
func AppendUnsigned(text []byte, n uint64) []byte {
	return strconv.AppendUint(append(text, "0x"...), n, 16)
}

// AppendSigned adds a number in hexadecimal, after its sign if it is negative.
func AppendSigned(text []byte, n int64) []byte {
	if n < 0 {
		text, n = append(text, '-'), -n
	}
	return AppendUnsigned(text, uint64(n))
}

// Gather packs together the bits of a word that a mask selects.
func Gather(word, mask uint64) (packed uint64) {
	for at := 0; mask != 0; mask, at = mask&(mask-1), at+1 {
		packed |= word >> bits.TrailingZeros64(mask) & 1 << at
	}
	return packed
}

// Scatter undoes Gather.
func Scatter(packed, mask uint64) (word uint64) {
	for ; mask != 0; mask, packed = mask&(mask-1), packed>>1 {
		word |= packed & 1 << bits.TrailingZeros64(mask)
	}
	return word
}

// Table is the rules of an instruction set.
type Table struct {
	Rules  []Rule
	Fields []Field
	Key    uint64 // the bits that best tell rules apart

	byKey [][]int32
}

// Index makes a table ready for Append.
func (t *Table) Index() {
	t.byKey = make([][]int32, 1<<bits.OnesCount64(t.Key))
	for i, r := range t.Rules {
		fixed, free := Gather(r.Value, t.Key), Gather(^r.Mask, t.Key)
		for some := free; ; some = (some - 1) & free {
			if t.byKey[fixed|some] = append(t.byKey[fixed|some], int32(i)); some == 0 {
				break
			}
		}
	}
}

// Append adds a word's text, and returns the rule that gave it, or nil.
func (t *Table) Append(text []byte, word, address uint64) ([]byte, *Rule) {
	for _, i := range t.byKey[Gather(word, t.Key)] {
		if r := &t.Rules[i]; word&r.Mask == r.Value {
			if whole, ok := t.Fill(text, r.Template, word, address); ok {
				return whole, r
			}
		}
	}
	return text, nil
}

// Fill adds a template's text for a word, and reports whether all its fields have one.
func (t *Table) Fill(text []byte, template string, word, address uint64) (_ []byte, ok bool) {
	for {
		literal, rest, more := strings.Cut(template, "<")
		if text = append(text, literal...); !more {
			return text, true
		}
		name, rest, _ := strings.Cut(rest, ">")
		field, _ := strconv.Atoi(name)
		if text, ok = t.Fields[field].Append(text, word, address); !ok {
			return text, false
		}
		template = rest
	}
}

// String is a table as a file: a line for the key, for each field and for each rule. Each starts with
// a letter and a mask, and has tabs between its parts.
func (t *Table) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "k\t%x\n", t.Key)
	for _, f := range t.Fields {
		fmt.Fprintf(&b, "%c\t%x\t%s", f.Kind, f.Mask, f.Text)
		for _, weight := range f.Weights {
			fmt.Fprintf(&b, "\t%d", weight)
		}
		b.WriteByte('\n')
	}
	for _, r := range t.Rules {
		fmt.Fprintf(&b, "r\t%x\t%x\t%x\t%s\n", r.Mask, r.Value, r.Length, r.Template)
	}
	return b.String()
}

// Parse reads and indexes what String wrote, which it trusts.
func Parse(file string) *Table {
	t := &Table{Rules: make([]Rule, 0, strings.Count(file, "\n"))}
	for line := range strings.Lines(file) {
		rest := line[2 : len(line)-1]
		part := func() (text string) {
			text, rest, _ = strings.Cut(rest, "\t")
			return text
		}
		hex := func() uint64 {
			n, _ := strconv.ParseUint(part(), 16, 64)
			return n
		}
		switch mask := hex(); line[0] {
		case 'k':
			t.Key = mask
		case 'r':
			t.Rules = append(t.Rules, Rule{mask, hex(), int(hex()), part()})
		default:
			f := Field{Mask: mask, Kind: Kind(line[0]), Text: part()}
			for rest != "" {
				weight, _ := strconv.ParseInt(part(), 10, 64)
				f.Weights = append(f.Weights, weight)
			}
			t.Fields = append(t.Fields, f)
		}
	}
	t.Index()
	return t
}
