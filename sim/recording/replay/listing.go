package replay

// The timed code is laid out as a listing, in order of address, with a line for each instruction. Those
// lines are named by their source, or else by their offset in a function:
//
//	sum_large:
//	  +0x1c  cmpl $0x7f, %edx        filter.c:47
//	  +0x1f  jbe +0x24               filter.c:47

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/recording"
)

// listed is a distinct instruction. Code that is generated may have several at one address.
type listed struct {
	address uint64
	bytes   string
}

func (a listed) compare(b listed) int {
	return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.bytes, b.bytes))
}

// eachTimed visits the instructions of the timed blocks.
func (r *Recording) eachTimed(visit func(*step, listed)) {
	for id, steps := range r.blocks {
		if r.IsTimed(recording.BlockID(id)) {
			for i := range steps {
				visit(&steps[i], listed{steps[i].address, r.Blocks[id].Instructions[i].Bytes})
			}
		}
	}
}

// list gives every timed instruction its slot.
func (r *Recording) list(name string, set disasm.Set) (err error) {
	var all []listed
	r.eachTimed(func(_ *step, in listed) { all = append(all, in) })
	slices.SortFunc(all, listed.compare)
	if all = slices.Compact(all); len(all) == 0 {
		return fmt.Errorf("%s is damaged: it has no timed code", name)
	}
	r.eachTimed(func(s *step, in listed) {
		slot, _ := slices.BinarySearchFunc(all, in, listed.compare)
		s.slot = int32(slot)
	})
	texts := make([]string, len(all))
	sideBySide(len(all), func(slot int) {
		in := all[slot]
		text, length, ok := disasm.Disassemble(set, in.address, []byte(in.bytes))
		if texts[slot] = text; !ok || length != len(in.bytes) {
			texts[slot] = fmt.Sprintf("unknown % x", in.bytes)
		}
	})

	names, file := newNames(&r.Names), &syntax.File{Name: name, Syntax: set.Syntax(), Listing: true}
	lines := len(all) + len(r.Names.Symbols) + 1
	file.Statements, file.Lines, file.Places = make([]syntax.Statement, 0, lines), make([]string, 0, lines), make([]syntax.Place, 0, lines)
	statements, functions := make([]int, len(all)), make([]string, len(all))
	for slot, in := range all {
		function, offset := names.functionAt(in.address)
		if functions[slot] = function.title; slot == 0 || functions[slot-1] != function.title {
			addLine(file, syntax.Statement{Kind: syntax.Label, Text: function.title, Address: in.address}, "", syntax.Place{File: function.short})
		}
		origin, place := names.originAt(file, in.address), syntax.Place{File: function.short + offset}
		if origin > 0 {
			place = syntax.Place{File: file.Origins[origin-1].File, Line: file.Origins[origin-1].Line}
		}
		statements[slot] = len(file.Statements)
		addLine(file, syntax.Statement{Kind: syntax.Operation, Text: texts[slot], Address: in.address, Bytes: in.bytes, Origin: origin}, fmt.Sprintf("  %-7s ", offset), place)
	}
	if r.Program, err = program.Load(file); err != nil {
		return err
	}
	sideBySide(len(all), func(slot int) { r.Program.Decode(statements[slot]) })
	r.code, r.targets = r.Program.Listed(), make([]int32, len(all))
	for slot, in := range r.code {
		in.Function, r.targets[slot] = functions[slot], -1
		if target, ok := targetOf(in); ok {
			if i := sort.Search(len(all), func(i int) bool { return all[i].address >= target }); i < len(all) && all[i].address == target {
				r.targets[slot] = int32(i)
			}
			in.Text = in.Text[:strings.LastIndexByte(in.Text, ' ')+1] + names.target(in.Address, target)
			file.Lines[in.Line-1] = file.Lines[in.Line-1][:in.Column-1] + in.Text
		}
	}
	return nil
}

func targetOf(in *program.Instruction) (uint64, bool) {
	if in.Target == nil {
		return 0, false
	}
	target, ok := in.Target.Constant()
	return uint64(target), ok
}

func addLine(file *syntax.File, s syntax.Statement, margin string, place syntax.Place) {
	line := margin + s.Text
	if s.Kind == syntax.Label {
		line += ":"
	}
	s.Syntax, s.Line, s.Column = file.Syntax, len(file.Lines)+1, len(margin)+1
	file.Statements, file.Lines, file.Places = append(file.Statements, s), append(file.Lines, line), append(file.Places, place)
}

// sideBySide calls do for each number below n, on every core.
func sideBySide(n int, do func(int)) {
	var workers sync.WaitGroup
	for worker, of := 0, runtime.GOMAXPROCS(0); worker < of; worker++ {
		workers.Go(func() {
			for i := n * worker / of; i < n*(worker+1)/of; i++ {
				do(i)
			}
		})
	}
	workers.Wait()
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
	const longestShort = 32
	n := &names{origins: map[*recording.Line]int32{}}
	for _, s := range of.Symbols {
		f := function{Range: s.Range, title: withoutFolders(syntax.Printable(s.Name)), base: s.From}
		if f.short = shortened(f.title, longestShort); s.Name == "" {
			f.short, f.base = shortened(syntax.Printable(cmp.Or(s.Module, generated)), longestShort), s.From-s.Offset
			f.title = f.short + "+0x" + strconv.FormatUint(s.Offset, 16)
		}
		n.functions = append(n.functions, f)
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
	short := strings.NewReplacer("=", "", ",", "", `"`, "").Replace(symbol.Bare(name))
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
