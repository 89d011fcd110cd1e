package source

// A program may be made of several sources: those named together, and those that .import names.
// Each is a unit, read with macros of its own, after the one before. What a unit does not export
// is private to it. A private name that another unit also uses is given its file's name as a
// suffix, so that all later steps see one file and one table of symbols.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// unit is a source that has been read, and its symbols.
type unit struct {
	source                  *cpp.Source
	named                   bool // by the user, and not by .import
	first, end              int  // its statements
	defined, exported, used map[string]bool
}

// enlist adds a source to those that are to be read as units, unless it is among them.
func (in *includer) enlist(source *cpp.Source) {
	if !slices.Contains(in.units, source) {
		in.units = append(in.units, source)
	}
}

// loadLinked loads the sources that the user named after the first, which may have any name
// and lie anywhere.
func (in *includer) loadLinked() error {
	for _, path := range in.file.Flags.Linked {
		real, _ := realPath(path)
		source, err := in.loadOnce(path, real, false)
		if err != nil {
			return err
		}
		in.enlist(source)
	}
	in.named = len(in.units)
	return nil
}

// readOthers reads the units after the first, and keeps their private names apart.
func readOthers(first *sourceReader) error {
	f, in := first.file, first.files
	if f.Syntax != syntax.RISCV && f.Syntax != syntax.MIPS {
		return fmt.Errorf("%s is %s code; only RISC-V and MIPS sources can be linked", f.Name, f.Syntax)
	}
	units := []*unit{{source: in.main, named: true, end: len(f.Statements)}}
	// Reading one may enlist more.
	for i := 1; i < len(in.units); i++ {
		u := &unit{source: in.units[i], named: i < in.named, first: len(f.Statements)}
		if in.included[u.source] {
			continue // as when the shell's * names it
		}
		lines, err := in.prepareUnit(u.source)
		if err != nil {
			return err
		}
		r := newSourceReader(in)
		r.expansions, r.expanded = first.expansions, first.expanded
		for _, opening := range unitOpenings(f) {
			r.emit(syntax.Directive, piece{text: opening, line: u.source.First, column: 1})
		}
		if err := r.readUnit(lines); err != nil {
			return err
		}
		first.expansions, first.expanded, u.end = r.expansions, r.expanded, len(f.Statements)
		units = append(units, u)
	}
	return separate(f, units)
}

// unitOpenings are the directives that put the assembler back as it starts.
func unitOpenings(f *syntax.File) []string {
	if f.Syntax == syntax.MIPS {
		return []string{".text", ".set reorder"}
	}
	return []string{".text"}
}

// separate renames the private names that more than one unit has a use for.
func separate(f *syntax.File, units []*unit) error {
	exporters, users := map[string]*unit{}, map[string]int{}
	for _, u := range units {
		u.collect(f)
		for name := range u.used {
			if users[name]++; u.defined[name] && u.exported[name] && exporters[name] == nil {
				exporters[name] = u
			}
		}
	}
	wanted := map[string]bool{} // by a unit that does not define it
	for _, u := range units {
		for name := range u.used {
			if !u.defined[name] {
				wanted[name], f.Interlinked = true, f.Interlinked || u.named && exporters[name] != nil && exporters[name].named
			}
		}
	}
	f.Private = map[string]string{}
	firstStarts := units[0].startsProgram(f)
	for _, u := range units {
		renamed, suffix := map[string]string{}, suffixFor(u.source.Path)
		for name := range u.defined {
			// A library may have a main of its own, to test it with. The program does not start there.
			decoy := chars.HasWord(entryLabels, name) && (!u.named || firstStarts && u != units[0] && (units[0].needs(u) || !u.needs(units[0])))
			if u.exported[name] || users[name] == 1 && !decoy {
				continue
			}
			// Of several that are all private, the first keeps its name.
			if _, taken := f.Private[name]; !taken {
				if f.Private[name] = u.source.Path; !wanted[name] && exporters[name] == nil && !decoy {
					continue
				}
			}
			fresh := name + suffix
			for users[fresh] > 0 {
				fresh += "_"
			}
			renamed[name], users[fresh] = fresh, 1
		}
		if err := u.rename(f, renamed); err != nil {
			return err
		}
	}
	return nil
}

const entryLabels = " main _start __start "

// needs reports whether a unit uses a name that another exports.
func (u *unit) needs(other *unit) bool {
	for name := range u.used {
		if !u.defined[name] && other.defined[name] && other.exported[name] {
			return true
		}
	}
	return false
}

// startsProgram reports whether a unit has an entry point, or opens with code that is no function:
// code whose labels are private, and are named only by branches.
func (u *unit) startsProgram(f *syntax.File) bool {
	top, hasCode, isFunction := map[string]bool{}, false, false
	statements := f.Statements[u.first:u.end]
	for _, s := range statements {
		switch {
		case s.Kind == syntax.Label && chars.HasWord(entryLabels, s.Text):
			return true
		case hasCode:
		case s.Kind == syntax.Label:
			top[s.Text] = true
		case s.Kind == syntax.Operation:
			hasCode = true
		case s.Kind == syntax.Directive && syntax.HasPrefix(s.Text, ".text", ".section"):
			clear(top) // those were of data
		}
	}
	for i := range statements {
		s := &statements[i]
		if s.Kind == syntax.Label || s.Kind == syntax.Operation && (s.Text[0] == 'b' || grammar.Mnemonic(s.Syntax, s.Text) == "j") {
			continue
		}
		eachSymbol(s, func(from, to int) { isFunction = isFunction || top[s.Text[from:to]] })
	}
	return hasCode && !isFunction
}

// suffixFor makes ".lib" of "src/lib.s".
func suffixFor(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	return "." + strings.Map(func(r rune) rune {
		if r < 0x80 && (chars.IsLetter(byte(r)) || chars.IsDigit(byte(r))) {
			return r
		}
		return '_'
	}, stem)
}

// collect finds the names that a unit defines, exports and mentions.
func (u *unit) collect(f *syntax.File) {
	u.defined, u.exported, u.used = map[string]bool{}, map[string]bool{}, map[string]bool{}
	local := map[string]bool{}
	for i := u.first; i < u.end; i++ {
		s := &f.Statements[i]
		var names []string
		eachSymbol(s, func(from, to int) { names = append(names, s.Text[from:to]) })
		directive := ""
		if s.Kind == syntax.Directive {
			directive, _ = grammar.SplitDirective(s.Text)
		}
		for n, name := range names {
			u.used[name] = true
			switch {
			case s.Kind == syntax.Label, n == 0 && chars.HasWord(" .set .equ .equiv .lcomm ", directive), n == 0 && directive == ".comm" && local[name]:
				u.defined[name] = true
			case n == 0 && directive == ".comm":
				u.defined[name], u.exported[name] = true, true
			case chars.HasWord(" .globl .global .weak ", directive):
				u.exported[name] = true
			case directive == ".local":
				local[name] = true
			}
		}
	}
}

// eachSymbol visits the places in a statement's text that may name a symbol.
func eachSymbol(s *syntax.Statement, visit func(from, to int)) {
	text, at := s.Text, chars.NameEnd(s.Text, 0)
	switch s.Kind {
	case syntax.Comment:
		return
	case syntax.Label:
		if !chars.All(text, chars.IsDigit) {
			visit(0, len(text))
		}
		return
	case syntax.Directive:
		name, arguments := grammar.SplitDirective(text)
		isMode := name == ".set" && !strings.ContainsAny(arguments, ",= \t")
		if isMode || chars.HasWord(" .section .pushsection .option .attribute .module .file .loc .include .import ", name) {
			return
		}
		at = len(text) - len(arguments)
	}
	for at < len(text) {
		end := chars.QuotedEnd(text, at)
		if c := text[at]; chars.IsNamePart(c) || c == '%' || c == '@' {
			end = chars.NameEnd(text, at+1)
			if !chars.IsDigit(c) && chars.IsNamePart(c) && (s.Kind == syntax.Directive || !isRegister(s, at, end)) {
				visit(at, end)
			}
		}
		at = end
	}
}

// isRegister reports whether a name in an instruction is a register. A label may be spelt like one,
// as s1 and f1 often are, and then its place decides. Names with a $ are left for symbols, since
// a compiler's $LC0 is one and no label is called $t0.
func isRegister(s *syntax.Statement, from, to int) bool {
	name, before, after := s.Text[from:to], s.Text[:from], s.Text[to:]
	if name[0] == '$' || !grammar.IsRISCRegister(name) || s.Syntax == syntax.MIPS && strings.Contains(s.Text, "$") {
		return false
	}
	if opened, ok := strings.CutSuffix(before, "("); ok {
		return !strings.HasSuffix(strings.TrimRight(opened, "abcdefghijklmnopqrstuvwxyz_"), "%") // as in %hi(s1)
	}
	if syntax.HasPrefix(after, "(", "+", "-", " +", " - ") || strings.HasSuffix(chars.Trim(before), "+") || strings.HasSuffix(chars.Trim(before), "-") {
		return false
	}
	mnemonic := grammar.Mnemonic(s.Syntax, s.Text)
	if after != "" { // sw a0, s1, t0 stores at a label, with t0 as its temporary
		return !strings.Contains(before, ",") || !chars.HasWord(" sb sh sw sd flw fld fsw fsd ", mnemonic)
	}
	return mnemonic[0] != 'l' && !syntax.HasPrefix(mnemonic, "beq", "bne", "blt", "ble", "bgt", "bge") && !chars.HasWord(" b j jal call tail ", mnemonic)
}

func (u *unit) rename(f *syntax.File, renamed map[string]string) error {
	for i := u.first; i < u.end && len(renamed) > 0; i++ {
		s, copied := &f.Statements[i], 0
		var b strings.Builder
		eachSymbol(s, func(from, to int) {
			if fresh, ok := renamed[s.Text[from:to]]; ok && b.Len() <= syntax.MaxLineBytes {
				b.WriteString(s.Text[copied:from] + fresh)
				copied = to
			}
		})
		if b.Len() > syntax.MaxLineBytes {
			return f.ErrorAt(s.Line, s.Column, errors.New("this line names too many private symbols"))
		}
		if copied > 0 {
			s.Text, s.Expanded = b.String()+s.Text[copied:], true
		}
	}
	return nil
}
