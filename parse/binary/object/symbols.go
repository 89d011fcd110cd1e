package object

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"
)

// Symbol is a name for code.
type Symbol struct {
	Name          string // as the linker has it, without a version
	Address, Size uint64
	Indirect      bool // an IFUNC: the loader calls it, and it returns the function to use
	binding       elf.SymBind
	label         bool // the source does not say that it is a function
}

// Symbols returns every name for code that the file defines, in order of address. Of several at one
// address, the one that people know best comes first.
func (f *File) Symbols() []Symbol { return f.symbols() }

// Stripped reports whether the only names left are those that other files link to.
func (f *File) Stripped() bool {
	return f.debugging().SectionByType(elf.SHT_SYMTAB) == nil && f.elf.SectionByType(elf.SHT_SYMTAB) == nil && f.golang() == nil
}

// FunctionAt returns the function or linker's stub that holds an address, or nil; and the address at
// which the answer changes. A function that is known only from the unwinding table has no name.
func (f *File) FunctionAt(address uint64) (function *Symbol, until uint64) {
	return f.functions().at(address)
}

func (f *File) readSymbols() []Symbol {
	owner := f.elf
	if owner.SectionByType(elf.SHT_SYMTAB) == nil {
		owner = f.debugging()
	}
	full, _ := owner.Symbols()
	dynamic, _ := f.elf.DynamicSymbols()
	symbols := append(codeSymbols(owner, full), codeSymbols(f.elf, dynamic)...)
	if len(full) == 0 {
		symbols = append(symbols, f.golang().symbols()...)
	}
	slices.SortFunc(symbols, func(a, b Symbol) int {
		if a.Address != b.Address {
			return cmp.Compare(a.Address, b.Address)
		}
		return cmp.Or(cmp.Compare(a.obscurity(), b.obscurity()), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(symbols, func(a, b Symbol) bool { return a.Address == b.Address && a.Name == b.Name })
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

func codeSymbols(file *elf.File, all []elf.Symbol) (symbols []Symbol) {
	for _, s := range all {
		kind := elf.ST_TYPE(s.Info)
		if kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && kind != elf.STT_NOTYPE || int(s.Section) >= len(file.Sections) {
			continue
		}
		section := file.Sections[s.Section]
		// Arm and RISC-V mark where code and data start with $x and $d.
		internal := s.Name == "" || s.Name[0] == '$' || strings.HasPrefix(s.Name, ".L")
		if internal || section.Flags&elf.SHF_EXECINSTR == 0 || s.Value-section.Addr >= section.Size {
			continue
		}
		name, _, _ := strings.Cut(s.Name, "@")
		symbols = append(symbols, Symbol{name, s.Value, s.Size, kind == elf.STT_GNU_IFUNC, elf.ST_BIND(s.Info), kind == elf.STT_NOTYPE})
	}
	return symbols
}

// layOutFunctions gives each address to one function at most. A symbol that has no size reaches to
// the next function, or to the end of its section.
func (f *File) layOutFunctions() (functions spans[Symbol]) {
	all := slices.Concat(f.symbols(), f.stubs(), f.frames())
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

func (f *File) restOfSection(address uint64) uint64 {
	for _, s := range f.elf.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && address-s.Addr < s.Size {
			return s.Addr + s.Size - address
		}
	}
	return 0
}
