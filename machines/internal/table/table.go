// Package table is the format of the generated instruction tables. The generator writes it,
// and the product searches it in place: opening a file decodes nothing.
//
// An instruction's text leads to its cost like this:
//
//	mnemonic ─▶ Entry, by the operands' shape ─▶ Nodes, which test the operands' values
//	         ─▶ Form ─▶ Timing ─▶ Row, by vector type ─▶ Cost, by Model
package table

import (
	"iter"
	"sort"

	"github.com/pipescope/pipescope/machines/isa"
)

// File is the tables of one instruction set.
type File struct {
	Catalog   List[Catalog, *Catalog]   // one record
	Registers List[Register, *Register] // by register number; 0 is none
	Mnemonics [2]Mnemonics              // by dialect; only x86 has a second
	Texts     List[Text, *Text]
	Nodes     List[Node, *Node]
	Forms     List[Form, *Form]
	Bindings  List[Binding, *Binding]
	Timings   List[Numbers, *Numbers] // a Row for no vector type, then one for each, if they differ
	Rows      List[Numbers, *Numbers] // a Cost for each Model, or NoCost
	Costs     List[Cost, *Cost]
	Models    List[Model, *Model]
}

type section interface {
	load(string)
	save() string
}

func (f *File) sections() []section {
	return []section{&f.Catalog, &f.Registers, &f.Mnemonics[0], &f.Mnemonics[1], &f.Texts, &f.Nodes,
		&f.Forms, &f.Bindings, &f.Timings, &f.Rows, &f.Costs, &f.Models}
}

// Open reads what Encode wrote.
func Open(data string) *File {
	f := new(File)
	for i, s := range f.sections() {
		s.load(packed(data).at(i))
	}
	return f
}

// Encode returns the records that were added.
func (f *File) Encode() string {
	var saved []string
	for _, s := range f.sections() {
		saved = append(saved, s.save())
	}
	return pack(saved)
}

// Text is an opcode's name, a shape, or a set of registers with a bit for each.
type Text string

func (t *Text) code(c *codec) {
	if c.writing {
		c.out = append(c.out, *t...)
	} else {
		*t = Text(c.in)
	}
}

// Text returns one of Texts without allocating.
func (f *File) Text(i int) string { return f.Texts.raw(i) }

// Holds reports whether a set of registers, one of Texts, holds a register.
func (f *File) Holds(set int, reg isa.Reg) bool {
	bits := f.Text(set)
	return int(reg/8) < len(bits) && bits[reg/8]>>(reg%8)&1 != 0
}

type Numbers []int

func (n *Numbers) code(c *codec) { numbers(c, (*[]int)(n)) }

// Mnemonics is a list sorted by name.
type Mnemonics struct{ List[Mnemonic, *Mnemonic] }

// Mnemonic is all the ways to write one instruction name.
type Mnemonic struct {
	Name    string
	Flow    isa.Flow // of its first entry
	Entries []Entry
}

// Entry is one shape of operands that a mnemonic takes.
type Entry struct {
	Shape int // in Texts
	Root  Link
}

func (m *Mnemonic) code(c *codec) {
	text(c, &m.Name)
	number(c, &m.Flow)
	slice(c, &m.Entries, func(e *Entry, c *codec) {
		number(c, &e.Shape)
		number(c, &e.Root)
	})
}

func (l *Mnemonics) head(i int) (name string, flow isa.Flow) {
	c := codec{in: l.raw(i)}
	text(&c, &name)
	number(&c, &flow)
	return name, flow
}

func (l *Mnemonics) Find(name string) (i int, flow isa.Flow, ok bool) {
	i = sort.Search(l.Len(), func(i int) bool {
		other, _ := l.head(i)
		return other >= name
	})
	if i < l.Len() {
		if found, flow := l.head(i); found == name {
			return i, flow, true
		}
	}
	return 0, 0, false
}

func (l *Mnemonics) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range l.Len() {
			if name, _ := l.head(i); !yield(name) {
				return
			}
		}
	}
}
