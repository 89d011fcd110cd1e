package object

// The layouts and numbers here are those of Microsoft's "PE Format".

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// windowsMagics start a program, and an object file for x86-64, AArch64, x86 or Arm.
var windowsMagics = []string{"MZ\x90\x00", "MZx\x00", "MZ\x00\x00", "\x64\x86", "\x64\xaa", "\x4c\x01", "\xc4\x01"}

// windowsFile is a PE program or library, or a COFF object file.
type windowsFile struct {
	*File
	pe          *pe.File
	base        uint64 // from which the addresses in a program's tables count
	directories [16]pe.DataDirectory
	held        []*section // by index
	addresses   []uint64
}

func (f *File) readWindows(contents []byte, base uint64) error {
	file, err := pe.NewFile(bytes.NewReader(contents))
	if err != nil {
		return damaged(err)
	}
	switch file.Machine {
	case pe.IMAGE_FILE_MACHINE_AMD64:
		f.Syntax = syntax.ATT
	case pe.IMAGE_FILE_MACHINE_ARM64:
		f.Syntax = syntax.AArch64
	case pe.IMAGE_FILE_MACHINE_I386:
		return errX86Narrow
	case pe.IMAGE_FILE_MACHINE_ARMNT:
		return errArm32
	default:
		return foreign(fmt.Sprintf("machine %#x", file.Machine))
	}
	f.Bits, f.Order = 64, binary.LittleEndian
	w := &windowsFile{File: f, pe: file}
	if header, ok := file.OptionalHeader.(*pe.OptionalHeader64); ok {
		w.base, w.directories = header.ImageBase, header.DataDirectory
	} else {
		f.linked = &linking{end: base}
	}
	for _, s := range file.Sections {
		own, whole := part(contents, uint64(s.Offset), uint64(s.Size))
		code, address, size := s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0, w.base+uint64(s.VirtualAddress), uint64(s.VirtualSize)
		switch {
		case code && !whole:
			return errCutShort
		case f.linked == nil:
			own = own[:min(uint64(len(own)), size)]
		case isDebugging(s):
			address, size = 0, 0
		default:
			size = uint64(s.Size)
			address = f.linked.reserve(size, 1<<(s.Characteristics>>20&15)/2)
		}
		if s.Offset == 0 {
			own = nil
		}
		w.held, w.addresses = append(w.held, f.addSection(s.Name, address, size, code, func() []byte { return own })), append(w.addresses, address)
	}
	if f.linked != nil {
		w.relocate()
	}
	f.prepare(w)
	return nil
}

func isDebugging(s *pe.Section) bool { return syntax.HasPrefix(s.Name, ".debug", ".drectve", ".llvm") }

func (f *windowsFile) stripped() bool { return len(f.pe.Symbols) == 0 }

func (f *windowsFile) readDebugging(name string) []byte {
	for _, s := range f.held {
		if s.name == ".debug_"+name || s.name == ".zdebug_"+name {
			return unpacked(s.bytes())
		}
	}
	return nil
}

// at returns what is at an address in one of a program's tables.
func (f *windowsFile) at(relative uint32) []byte { return f.Bytes(f.base + uint64(relative)) }

func (f *windowsFile) directory(index int) []byte {
	d := f.directories[index]
	table := f.at(d.VirtualAddress)
	return table[:min(uint64(len(table)), uint64(d.Size))]
}

func (f *windowsFile) readSymbols() (code, data []Symbol) {
	const external, function = 2, 0x20
	add := func(s Symbol) {
		if f.restOfSection(s.Address) > 0 {
			code = append(code, s)
		} else {
			data = append(data, s)
		}
	}
	for _, s := range f.pe.Symbols {
		if s.SectionNumber < 1 || int(s.SectionNumber) > len(f.held) || syntax.HasPrefix(s.Name, ".", "$") || isDebugging(f.pe.Sections[s.SectionNumber-1]) {
			continue
		}
		named := Symbol{Name: s.Name, Address: f.addresses[s.SectionNumber-1] + uint64(s.Value), binding: elf.STB_LOCAL, label: s.Type&0xf0 != function}
		if s.StorageClass == external {
			named.binding = elf.STB_GLOBAL
		}
		add(named)
	}
	if exports := f.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT); len(exports) >= 40 {
		count, addresses := f.Order.Uint32(exports[24:]), f.at(f.Order.Uint32(exports[28:]))
		names, ordinals := f.at(f.Order.Uint32(exports[32:])), f.at(f.Order.Uint32(exports[36:]))
		for i := range min(int(count), len(names)/4, len(ordinals)/2) {
			if entry, ok := part(addresses, 4*uint64(f.Order.Uint16(ordinals[2*i:])), 4); ok {
				add(Symbol{Name: f.nameAt(f.Order.Uint32(names[4*i:])), Address: f.base + uint64(f.Order.Uint32(entry)), binding: elf.STB_GLOBAL})
			}
		}
	}
	return code, data
}

func (f *windowsFile) nameAt(relative uint32) string {
	const longest = 4096
	text := f.at(relative)
	return firstString(text[:min(len(text), longest)])
}

// readUnnamed reads the unwinding table, which lacks only the functions that leave the stack alone.
func (f *windowsFile) readUnnamed() (functions []Symbol) {
	const chained = 4 << 3 // the entry is for more of the function before it
	size := map[syntax.Syntax]int{syntax.ATT: 12, syntax.AArch64: 8}[f.Syntax]
	for rest := f.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION); len(rest) >= size; rest = rest[size:] {
		start, second := f.Order.Uint32(rest), f.Order.Uint32(rest[4:])
		s, n := Symbol{Address: f.base + uint64(start)}, len(functions)
		if f.Syntax == syntax.ATT {
			s.Size = uint64(second - start)
			if about := f.at(f.Order.Uint32(rest[8:])); len(about) > 0 && about[0]&chained != 0 && n > 0 && functions[n-1].Address+functions[n-1].Size == s.Address {
				functions[n-1].Size += s.Size
				continue
			}
		} else if about := f.at(second); second&3 != 0 {
			s.Size = 4 * uint64(second>>2&0x7ff)
		} else if len(about) >= 4 {
			s.Size = 4 * uint64(f.Order.Uint32(about)&0x3ffff)
		}
		if s.Size > 0 && s.Size <= f.restOfSection(s.Address) {
			functions = append(functions, s)
		}
	}
	return functions
}

// readSlots reads the imports: for each library, a table of names beside one of slots.
func (f *windowsFile) readSlots() map[uint64]Symbol {
	const libraryBytes, mostSlots = 20, 1 << 20
	if f.linked != nil {
		return f.linked.slots
	}
	slots, read := map[uint64]Symbol{}, 0
	for rest := f.directory(pe.IMAGE_DIRECTORY_ENTRY_IMPORT); len(rest) >= libraryBytes; rest = rest[libraryBytes:] {
		slot := f.base + uint64(f.Order.Uint32(rest[16:]))
		for names := f.at(f.Order.Uint32(rest)); len(names) >= 8 && f.Order.Uint64(names) != 0 && read < mostSlots; names = names[8:] {
			if byNumber := names[7] != 0; !byNumber {
				slots[slot] = Symbol{Name: f.nameAt(f.Order.Uint32(names) + 2)} // after a hint
			}
			slot, read = slot+8, read+1
		}
	}
	return slots
}

func (f *windowsFile) relocate() {
	const imported = "__imp_" // the slot for a library's function
	targets, viaSlot := make([]target, len(f.pe.COFFSymbols)), map[uint32]bool{}
	for i := 0; i < len(targets); i += 1 + int(f.pe.COFFSymbols[i].NumberOfAuxSymbols) {
		s := &f.pe.COFFSymbols[i]
		name, _ := s.FullName(f.pe.StringTable)
		t := target{name: name, address: uint64(s.Value), defined: s.SectionNumber != 0 || name == "__ImageBase"}
		if s.SectionNumber >= 1 && int(s.SectionNumber) <= len(f.held) {
			t.address += f.addresses[s.SectionNumber-1]
		} else if own, ok := strings.CutPrefix(name, imported); ok {
			t.name, viaSlot[uint32(i)] = own, true
		}
		targets[i] = t
	}
	var loaded, others []unlinked
	for i, s := range f.pe.Sections {
		one := unlinked{f.held[i], f.addresses[i], func() (all []relocation) {
			for _, r := range s.Relocs {
				if b, addend := f.blank(r.Type); b.field != 0 && int(r.SymbolTableIndex) < len(targets) {
					b.viaSlot = viaSlot[r.SymbolTableIndex]
					all = append(all, relocation{b, uint64(r.VirtualAddress), &targets[r.SymbolTableIndex], addend})
				}
			}
			return all
		}}
		if isDebugging(s) {
			others = append(others, one)
		} else {
			loaded = append(loaded, one)
		}
	}
	f.link(loaded, others)
}

// blank takes the image's base and each section of DWARF to be at 0, so an offset from one is an address.
func (f *windowsFile) blank(kind uint16) (_ blank, addend int64) {
	if f.Syntax == syntax.ATT {
		const address64, address32, fromImage, relative, lastRelative, fromSection = 1, 2, 3, 4, 9, 11
		switch {
		case kind == address64:
			return blank{field: word64}, 0
		case kind == address32 || kind == fromImage || kind == fromSection:
			return blank{field: word32}, 0
		case relative <= kind && kind <= lastRelative: // each counts from one byte further on
			return blank{field: word32, relative: true}, -4 - int64(kind-relative)
		}
		return blank{}, 0
	}
	const address32, fromImage, branch26, page, near, lowAdded, lowLoaded, fromSection, address64, branch19, branch14, relative = 1, 2, 3, 4, 5, 6, 7, 8, 14, 15, 16, 17
	switch kind {
	case address32, fromImage, fromSection:
		return blank{field: word32}, 0
	case address64:
		return blank{field: word64}, 0
	case relative:
		return blank{field: word32, relative: true}, -4
	case page:
		return blank{field: armPage}, 0
	case lowAdded, lowLoaded:
		return blank{field: armLow}, 0
	}
	return blank{field: map[uint16]field{branch26: armBranch26, branch19: armBranch19, branch14: armBranch14, near: armAddress}[kind], relative: true}, 0
}
