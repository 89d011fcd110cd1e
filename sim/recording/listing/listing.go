// Package listing lays out machine code as a file, in order of address, with a line for each instruction. Those
// lines are named by their source, or else by their offset in a function:
//
//	sum_large:
//	  +0x1c  cmpl $0x7f, %edx        filter.c:47
//	  +0x1f  jbe +0x24               filter.c:47
package listing

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
)

// Instruction is one to list. Its text is empty if it is not known.
type Instruction struct {
	Address     uint64
	Bytes, Text string
	Apart       bool   // it starts a function, which the code listed before it does not run into
	Case        bool   // a jump table leads to it
	Label       string // that it has within its function
}

// Listing is a file, with the statement and the function of each instruction in it.
type Listing struct {
	File       *syntax.File
	Statements []int
	Functions  []string
	names      *names
}

// Of lists code that is in order of address.
func Of(name string, notation syntax.Syntax, of *recording.Names, code []Instruction) *Listing {
	names, file := newNames(of), &syntax.File{Name: name, Syntax: notation, Listing: true}
	lines := len(code) + len(code)/64 + 2*len(of.Symbols) + 1
	file.Statements, file.Lines, file.Places = make([]syntax.Statement, 0, lines), make([]string, 0, lines), make([]syntax.Place, 0, lines)
	statements, functions := make([]int, len(code)), make([]string, len(code))
	const margin = "        "
	for slot, in := range code {
		if in.Text == "" {
			in.Text = fmt.Sprintf("unknown % x", in.Bytes)
		}
		function, offset := names.functionAt(in.Address)
		if in.Apart {
			addUnseen(file, syntax.Directive, ".section .text."+strconv.Itoa(slot), len(file.Lines)+1)
		}
		if functions[slot] = function.title; slot == 0 || functions[slot-1] != function.title || in.Apart {
			addLine(file, syntax.Statement{Kind: syntax.Label, Text: function.title, Address: in.Address}, "", syntax.Place{File: function.short})
		}
		if in.Label != "" {
			addLine(file, syntax.Statement{Kind: syntax.Label, Text: in.Label, Address: in.Address}, "", syntax.Place{File: function.short})
		}
		if in.Case {
			addUnseen(file, syntax.Label, caseLabel(in.Address), len(file.Lines)+1)
		}
		origin, place := names.originAt(file, in.Address), syntax.Place{File: function.short + offset}
		if origin > 0 {
			place = syntax.Place{File: file.Origins[origin-1].File, Line: file.Origins[origin-1].Line}
		}
		statements[slot] = len(file.Statements)
		addLine(file, syntax.Statement{Kind: syntax.Operation, Text: in.Text, Address: in.Address, Bytes: in.Bytes, Origin: origin}, "  "+offset+margin[:max(1, 8-len(offset))], place)
	}
	return &Listing{file, statements, functions, names}
}

// NameTarget puts a name for the address with which an instruction's line ends, and returns its text.
func (l *Listing) NameTarget(slot int, target uint64) string {
	s := &l.File.Statements[l.Statements[slot]]
	line := &l.File.Lines[s.Line-1]
	*line = (*line)[:strings.LastIndexByte(*line, ' ')+1] + l.names.target(s.Address, target)
	return (*line)[s.Column-1:]
}

// NameCallee does the same for a call or a jump to another function, given its Titles. One that is not
// direct gets the name after its text.
func (l *Listing) NameCallee(slot int, title, short string, direct bool) {
	s := &l.File.Statements[l.Statements[slot]]
	line := &l.File.Lines[s.Line-1]
	if s.Symbol = title; direct {
		*line = (*line)[:strings.LastIndexByte(*line, ' ')+1] + short
	} else if !strings.Contains(s.Text, "@") {
		*line += " <" + short + ">"
	}
}

// AddTable adds a jump table as a compiler writes one, which tells a program where indirect jumps go.
// Each of its targets is a Case.
func (l *Listing) AddTable(targets []uint64) {
	labels := make([]string, len(targets))
	for i, address := range targets {
		labels[i] = caseLabel(address)
	}
	addUnseen(l.File, syntax.Directive, ".section .rodata", len(l.File.Lines))
	addUnseen(l.File, syntax.Directive, ".quad "+strings.Join(labels, ", "), len(l.File.Lines))
}

func caseLabel(address uint64) string { return ".L" + strconv.FormatUint(address, 16) }

// addUnseen adds a statement that has no line of its own.
func addUnseen(file *syntax.File, kind syntax.StatementKind, text string, line int) {
	file.Statements = append(file.Statements, syntax.Statement{Kind: kind, Text: text, Syntax: file.Syntax, Line: line, Column: 1})
}

func addLine(file *syntax.File, s syntax.Statement, margin string, place syntax.Place) {
	line := margin + s.Text
	if s.Kind == syntax.Label {
		line += ":"
	}
	s.Syntax, s.Line, s.Column = file.Syntax, len(file.Lines)+1, len(margin)+1
	file.Statements, file.Lines, file.Places = append(file.Statements, s), append(file.Lines, line), append(file.Places, place)
}

// names finds what an address is called. Nothing in a file is trusted to be in order, or printable.
type names struct {
	functions []function
	lines     []lineRange
	origins   map[*recording.Line]int32
}

type function struct {
	recording.Range
	title, short string // the second has no parameters, and can be typed in a setting
	base         uint64 // from which offsets count
}

type lineRange struct {
	recording.Range
	*recording.Line
}

func newNames(of *recording.Names) *names {
	n := &names{origins: map[*recording.Line]int32{}}
	for _, s := range of.Symbols {
		n.functions = append(n.functions, functionOf(s))
	}
	for i := range of.Lines {
		for _, code := range of.Lines[i].Code {
			n.lines = append(n.lines, lineRange{code, &of.Lines[i]})
		}
	}
	slices.SortFunc(n.functions, func(a, b function) int { return cmp.Compare(a.From, b.From) })
	slices.SortFunc(n.lines, func(a, b lineRange) int { return cmp.Compare(a.From, b.From) })
	return n
}

const generated = "generated"

func functionOf(s recording.Symbol) function {
	const longestShort = 32
	f := function{Range: s.Range, title: withoutFolders(syntax.Printable(s.Name)), base: s.From}
	if f.short = shortened(f.title, longestShort); s.Name == "" {
		f.short, f.base = shortened(syntax.Printable(cmp.Or(s.Module, generated)), longestShort), s.From-s.Offset
		f.title = f.short + "+0x" + strconv.FormatUint(s.Offset, 16)
	}
	return f
}

// Titles returns what a listing calls a function: in full, and as the target of a call.
func Titles(s recording.Symbol) (title, short string) {
	f := functionOf(s)
	if s.Name == "" {
		return f.title, f.title
	}
	return f.title, f.short
}

// withoutFolders names a Go function by its package alone, as its source does.
func withoutFolders(name string) string {
	path, _, _ := strings.Cut(name, "[") // type arguments have paths of their own
	if slash := strings.LastIndexByte(path, '/'); slash > 0 && !strings.ContainsAny(path[:slash], "(<: ") && strings.Contains(path[slash:], ".") {
		return name[slash+1:]
	}
	return name
}

// shortened leaves a name that can be typed in a setting, with as many of its inner scopes as fit.
func shortened(name string, most int) string {
	short := strings.Map(func(r rune) rune {
		if r == '=' || r == ',' || r == '"' {
			return -1
		}
		return r
	}, symbol.Bare(name))
	for len(short) > most && strings.Contains(short, "::") {
		_, short, _ = strings.Cut(short, "::")
	}
	kept := []rune(short)
	return cmp.Or(string(kept[max(0, len(kept)-most):]), strings.Trim(name, "[]"))
}

func (n *names) functionAt(address uint64) (f function, offset string) {
	i := sort.Search(len(n.functions), func(i int) bool { return n.functions[i].From > address }) - 1
	if f = (function{title: "unnamed code"}); i >= 0 && address < n.functions[i].To {
		f = n.functions[i]
		offset = "+"
	}
	return f, offset + "0x" + strconv.FormatUint(address-f.base, 16)
}

// originAt returns an address's Statement.Origin, which it adds to the file if that is new.
func (n *names) originAt(file *syntax.File, address uint64) int32 {
	i := sort.Search(len(n.lines), func(i int) bool { return n.lines[i].From > address }) - 1
	if i < 0 || address >= n.lines[i].To || n.lines[i].Number < 1 {
		return 0
	}
	line := n.lines[i].Line
	if n.origins[line] == 0 {
		file.Origins = append(file.Origins, syntax.Origin{File: syntax.Printable(line.File), Line: line.Number, Text: syntax.Printable(line.Text)})
		n.origins[line] = int32(len(file.Origins))
	}
	return n.origins[line]
}

// target names where a transfer goes, as seen from it.
func (n *names) target(from, to uint64) string {
	own, _ := n.functionAt(from)
	switch f, offset := n.functionAt(to); {
	case from-own.Range.From < own.To-own.From && to-own.From < own.To-own.From:
		return offset
	case offset == "+0x0":
		return f.short
	default:
		return f.short + offset
	}
}
