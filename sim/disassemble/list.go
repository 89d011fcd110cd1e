package disassemble

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/listing"
	"github.com/pipescope/pipescope/sim/recording/names"
)

// module is what code with no symbol is named after.
func (r *reader) module() string { return syntax.Printable(filepath.Base(r.path)) }

// named returns a function as a listing takes it. A cold part of C++ keeps its mark after the name.
func (r *reader) named(s object.Symbol) recording.Symbol {
	name := names.Shown(s.Name)
	if whole, _, ok := strings.Cut(name, " [clone .cold"); ok {
		name = whole + ".cold"
	}
	return recording.Symbol{Range: recording.Range{From: s.Address, To: s.Address + s.Size}, Name: name, Module: r.module(), Offset: s.Address}
}

func (r *reader) title(s object.Symbol) string {
	title, _ := listing.Titles(r.named(s))
	return title
}

// list lays out the functions that have been decoded.
func (r *reader) list(sought []*function) *syntax.File {
	functions, total := r.inOrder(), 0
	var known recording.Names
	for _, f := range functions {
		known.Symbols, total = append(known.Symbols, r.named(f.Symbol)), total+len(f.code)
	}
	code, firsts := make([]listing.Instruction, 0, total), map[*function]int{}
	for _, f := range functions {
		f.code[0].Apart = true
		for _, label := range slices.Backward(r.file.Within(f.Symbol)) {
			if at, ok := f.indexOf(label.Address); ok {
				f.code[at].Label = r.title(label)
			}
		}
		for _, e := range f.exits {
			for _, target := range e.cases {
				if at, ok := f.indexOf(target); ok {
					f.code[at].Case = true
				}
			}
		}
		firsts[f], code, f.code = len(code), append(code, f.code...), nil
	}
	l := listing.Of(r.path, r.file.Syntax, &known, code)
	r.addOrigins(l.File)
	l.File.Unlisted, l.File.CallsUnlisted = r.unlisted(), map[int]bool{}
	callees := map[object.Symbol][2]string{}
	for _, f := range functions {
		for _, e := range f.exits {
			slot, callee := firsts[f]+e.at, object.Symbol{Name: e.name, Address: e.target}
			if s, ok := r.pieceAt(e.target); ok && e.known {
				callee = s
			}
			switch {
			case e.cases != nil:
				l.AddTable(e.cases)
			case e.direct && f.holds(e.target) && (e.target != f.Address || e.flow != isa.Call):
				l.NameTarget(slot, e.target)
			case callee.Name != "" || callee.Size > 0:
				titles, ok := callees[callee]
				if !ok {
					titles[0], titles[1] = listing.Titles(r.named(callee))
					callees[callee] = titles
				}
				if e.target != callee.Address {
					offset := fmt.Sprintf("+%#x", e.target-callee.Address)
					titles = [2]string{titles[0] + offset, titles[1] + offset}
				}
				if l.NameCallee(slot, titles[0], titles[1], e.direct); callee.Size > 0 && r.listed[callee.Address] == nil && r.isWork(callee) {
					l.File.CallsUnlisted[l.Statements[slot]] = true
				}
			}
		}
	}
	for _, f := range sought {
		l.File.Sought.Name, l.File.Sought.Entries = strings.TrimSpace(r.Region), append(l.File.Sought.Entries, l.Statements[firsts[f]])
	}
	l.File.Notes = slices.Compact(r.notes)
	return l.File
}

// unlisted returns a way to list the other functions that have names, which does not keep the binary open.
func (r *reader) unlisted() func() []syntax.Function {
	others := slices.DeleteFunc(slices.Clone(r.pieces), func(s object.Symbol) bool {
		return s.Name == "" || r.listed[s.Address] != nil || !s.Indirect && !r.isWork(s)
	})
	namer := &reader{path: r.path}
	return sync.OnceValue(func() []syntax.Function {
		all := make([]syntax.Function, len(others))
		for i, s := range others {
			all[i] = syntax.Function{Name: namer.title(s), Region: fmt.Sprintf("%s+%#x", namer.module(), s.Address), Bytes: int(s.Size)}
		}
		return all
	})
}

// addOrigins names each instruction by its line of source, where the binary gives one.
func (r *reader) addOrigins(file *syntax.File) {
	table, sources := origin.NewTable(file), origin.Sources{}
	table.Text = func(place object.Place) string { return sources.Text(place, r.path) }
	var number int32
	var until uint64
	for i := range file.Statements {
		s := &file.Statements[i]
		if s.Kind != syntax.Operation {
			continue
		}
		if s.Address >= until {
			var places []object.Place
			places, until = r.file.PlacesAt(s.Address)
			number = table.Add(places, "")
		}
		if s.Origin = number; number > 0 {
			file.Places[s.Line-1] = file.Origins[number-1].Place()
		}
	}
}
