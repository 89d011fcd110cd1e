package object

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"
)

// Symbol is a name for code or data.
type Symbol struct {
	Name          string // as the linker has it, without a version
	Address, Size uint64
	Indirect      bool // an IFUNC: the loader calls it, and it returns the function to use
	Outdated      bool // a version of the name that only programs linked long ago get
	binding       elf.SymBind
	label         bool // the source does not say that it is a function
}

// Symbols returns every name for code that the file defines, in order of address. Of several at one
// address, the one that people know best comes first.
func (f *File) Symbols() []Symbol { return f.names().code }

// Stripped reports whether the only names left are those that other files link to.
func (f *File) Stripped() bool { return f.format.stripped() && f.golang() == nil }

// FunctionAt returns the function or linker's stub that holds an address, or nil; and the address at
// which the answer changes. A function that is known only from the unwinding table has no name.
func (f *File) FunctionAt(address uint64) (function *Symbol, until uint64) {
	return f.functions().at(address)
}

// Functions divides all the file's code, in order of address. What lies between the functions that
// are known has no name, and is most often padding. Source that does not say what is a function may
// loop across its labels, so a local one of those goes with the label before it.
func (f *File) Functions() (all []Symbol) {
	known := f.functions()
	all = make([]Symbol, 0, 2*len(known))
	for _, s := range f.sections {
		if !s.value.code {
			continue
		}
		at, end := s.from, s.from+uint64(len(f.Bytes(s.from)))
		if n := len(all); n > 0 {
			at = max(at, all[n-1].Address+all[n-1].Size) // sections overlap in a damaged file
		}
		for at < end {
			function, until := known.at(at)
			piece := Symbol{}
			if function != nil && function.Address == at {
				piece = *function
			}
			piece.Address, piece.Size = at, min(until, end)-at
			if last := len(all) - 1; piece.label && piece.binding == elf.STB_LOCAL && at > s.from && last >= 0 && all[last].label {
				all[last].Size += piece.Size
			} else {
				all = append(all, piece)
			}
			at = until
		}
	}
	return all
}

// Within returns the names for code inside a function, other than at its start.
func (f *File) Within(function Symbol) []Symbol {
	from := func(address uint64) int {
		return sort.Search(len(f.Symbols()), func(i int) bool { return f.Symbols()[i].Address >= address })
	}
	first := from(function.Address + 1)
	return f.Symbols()[first:max(first, from(function.Address+function.Size))]
}

// Imported returns the name that stands behind an address, if that is a linker's stub or, in an
// object file, what the file does not define.
func (f *File) Imported(address uint64) (name string, ok bool) {
	if s, _ := f.owner(address).linked.outside().at(address); s != nil {
		return s.Name, true
	}
	if s, _ := f.FunctionAt(address); s != nil && s.Address == address {
		return strings.CutSuffix(s.Name, stubMark)
	}
	return "", false
}

// stubMark ends the name of a linker's stub.
const stubMark = "@plt"

// Exported returns the function that other files get by a name.
func (f *File) Exported(name string) (Symbol, bool) {
	s, ok := f.exports()[name]
	return s, ok
}

func (f *File) readExports() map[string]Symbol {
	exports := map[string]Symbol{}
	for _, s := range f.Symbols() {
		if other, taken := exports[s.Name]; s.binding != elf.STB_LOCAL && (!taken || other.Outdated || other.binding == elf.STB_WEAK && !s.Outdated) {
			exports[s.Name] = s
		}
	}
	return exports
}

// Slot returns what the loader fills an address with: a name, or an address in this file. A variable
// is no slot, since the program may change it.
func (f *File) Slot(address uint64) (Symbol, bool) {
	if s := f.sections.holding(address); s != nil && strings.HasPrefix(s.value.name, ".data") {
		return Symbol{}, false
	}
	s, ok := f.owner(address).slots()[address]
	return s, ok
}

// MIPSGlobal returns an entry of MIPS's global offset table, which the linker fills in for whatever the
// file itself defines.
func (f *File) MIPSGlobal(address uint64) (held uint64, ok bool) {
	table, word := f.sections.holding(address), f.Bytes(address)
	if table == nil || table.value.name != ".got" || len(word) < f.Bits/8 {
		return 0, false
	}
	if held = uint64(f.Order.Uint32(word)); f.Bits == 64 {
		held = f.Order.Uint64(word)
	}
	to := f.sections.holding(held)
	return held, held != 0 && (to == nil || to.value.name != ".MIPS.stubs")
}

// Pointer returns what the word that is stored at an address points to, once the file is loaded.
func (f *File) Pointer(address, stored uint64) uint64 {
	if s, ok := f.slots()[address]; ok {
		return s.Address
	}
	return stored
}

// Underscored reports whether other tools show the file's names with an underscore before them.
func (f *File) Underscored() bool {
	_, ok := f.format.(*machOFile)
	return ok || len(f.members) > 0 && f.members[0].value.Underscored()
}

// DataAt returns the variable or else the section that holds an address, and how far into it that is.
func (f *File) DataAt(address uint64) (name string, offset uint64, ok bool) {
	for _, named := range []spans[Symbol]{f.names().data, f.owner(address).linked.outside(), f.functions()} {
		if s, _ := named.at(address); s != nil && s.Name != "" {
			return s.Name, address - s.Address, true
		}
	}
	if s := f.sections.holding(address); s != nil {
		return s.value.name, address - s.from, true
	}
	return "", 0, false
}

// names is a file's symbols, in order of address.
type names struct {
	code []Symbol
	data spans[Symbol]
}

func (f *File) readNames() (n names) {
	code, data := f.format.readSymbols()
	if f.format.stripped() {
		code = append(code, f.golang().symbols()...)
	}
	n.code = slices.CompactFunc(sorted(code), func(a, b Symbol) bool { return a.Address == b.Address && a.Name == b.Name })
	for _, s := range slices.CompactFunc(sorted(data), func(a, b Symbol) bool { return a.Address == b.Address }) {
		n.data = append(n.data, span[Symbol]{s.Address, s.Address + max(s.Size, 1), s})
	}
	return n
}

func sorted(symbols []Symbol) []Symbol {
	slices.SortFunc(symbols, func(a, b Symbol) int {
		if a.Address != b.Address {
			return cmp.Compare(a.Address, b.Address)
		}
		return cmp.Or(cmp.Compare(a.obscurity(), b.obscurity()), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return symbols
}

// obscurity is least for strchr, more for its weak alias index, more for __strchr, and most for a mere label.
func (s Symbol) obscurity() (n int) {
	for _, worse := range []bool{s.Size == 0, s.label, s.binding == elf.STB_LOCAL, strings.HasPrefix(s.Name, "_"), s.binding == elf.STB_WEAK} {
		if n *= 2; worse {
			n++
		}
	}
	return n
}

// layOutFunctions gives each address to one function at most. A symbol that has no size reaches to
// the next function, or to the end of its section.
func (f *File) layOutFunctions() (functions spans[Symbol]) {
	all := slices.Concat(f.Symbols(), f.format.readUnnamed())
	slices.SortStableFunc(all, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	var last Symbol
	for _, s := range all {
		n := len(functions)
		switch {
		case n > 0 && s.Address == last.Address && last.Size == 0:
			last.Size = s.Size
		case n > 0 && s.Address-last.Address < last.Size:
			continue
		case n > 0 && last.Size == 0 && !last.label && s.label && s.binding == elf.STB_LOCAL && s.Address < functions[n-1].to:
			continue
		default:
			last, functions = s, append(functions, span[Symbol]{from: s.Address, value: s})
		}
		functions[len(functions)-1].to = last.Address + cmp.Or(last.Size, f.restOfSection(last.Address))
	}
	for i := range functions {
		s := &functions[i]
		if i+1 < len(functions) {
			s.to = min(s.to, functions[i+1].from)
		}
		s.value.Size = s.to - s.from
	}
	return functions
}
