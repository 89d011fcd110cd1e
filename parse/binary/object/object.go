// Package object reads executables and libraries: their code, functions and source lines. It reads
// each part of a file only when that is first asked for. Addresses are as linked.
//
// A table that is missing or damaged is taken to be empty, since the code runs without it.
package object

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
)

// maxSectionBytes bounds a table, once unpacked. A larger one is not read.
const maxSectionBytes = 1 << 30

// File is an ELF executable or library. It is not safe for concurrent use.
type File struct {
	Syntax      syntax.Syntax // in which its code is listed; 0 for an unknown instruction set
	Bits        int           // of an address
	Entry       uint64
	Fixed       bool   // it runs only at the addresses as linked
	Interpreter string // the loader of its libraries; empty if it needs none
	Segments    []Segment

	path   string
	elf    *elf.File
	opened []io.Closer

	debugging func() *elf.File // where the full symbols and DWARF are: the file, or one beside it
	symbols   func() []Symbol
	functions func() spans[Symbol]
	golang    func() *goTable
	dwarf     func() *dwarfTable
}

// Segment is a part of the file that is loaded.
type Segment struct {
	Address, Offset, Size uint64
	Executable            bool
}

// Open reads a file's headers.
func Open(path string) (*File, error) {
	f := &File{path: path}
	var err error
	if f.elf, err = f.openELF(path); err != nil {
		f.Close()
		return nil, err
	}
	return f.prepare(), nil
}

// Read is Open for a file's contents, which need no closing. It opens no other file.
func Read(contents string) (*File, error) {
	file, err := elf.NewFile(strings.NewReader(contents))
	if err != nil {
		return nil, err
	}
	f := (&File{elf: file}).prepare()
	f.debugging = func() *elf.File { return file }
	return f, nil
}

func (f *File) prepare() *File {
	f.Syntax = map[elf.Machine]syntax.Syntax{
		elf.EM_X86_64: syntax.ATT, elf.EM_AARCH64: syntax.AArch64, elf.EM_RISCV: syntax.RISCV, elf.EM_MIPS: syntax.MIPS,
	}[f.elf.Machine]
	f.Bits, f.Entry, f.Fixed = 32*int(f.elf.Class), f.elf.Entry, f.elf.Type == elf.ET_EXEC
	for _, p := range f.elf.Progs {
		switch p.Type {
		case elf.PT_LOAD:
			f.Segments = append(f.Segments, Segment{p.Vaddr, p.Off, p.Filesz, p.Flags&elf.PF_X != 0})
		case elf.PT_INTERP:
			name, _ := io.ReadAll(io.LimitReader(p.Open(), 4096))
			f.Interpreter = firstString(name)
		}
	}
	f.debugging, f.symbols, f.functions = sync.OnceValue(f.findDebugging), sync.OnceValue(f.readSymbols), sync.OnceValue(f.layOutFunctions)
	f.golang, f.dwarf = sync.OnceValue(f.readGoTable), sync.OnceValue(f.readDWARF)
	return f
}

// ErrNotELF is for a file of another kind, such as a script.
var ErrNotELF = errors.New("not an ELF file")

func (f *File) openELF(path string) (*elf.File, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w", path, ErrNotELF)
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f.opened = append(f.opened, in)
	var magic [len(elf.ELFMAG)]byte
	if _, err := in.ReadAt(magic[:], 0); err != nil || string(magic[:]) != elf.ELFMAG {
		return nil, fmt.Errorf("%s is %w", path, ErrNotELF)
	}
	file, err := elf.NewFile(in)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return file, nil
}

// Close closes the file, and any that were opened for its debugging information.
func (f *File) Close() {
	for _, in := range f.opened {
		in.Close()
	}
}

// CodeAddress returns the address of the code at an offset in the file.
func (f *File) CodeAddress(offset uint64) (uint64, bool) {
	for _, s := range f.Segments {
		if s.Executable && offset-s.Offset < s.Size {
			return s.Address + offset - s.Offset, true
		}
	}
	return 0, false
}

// contents returns a section's bytes, unpacked; or none.
func contents(section *elf.Section) []byte {
	if section == nil || section.Type == elf.SHT_NOBITS || section.Size > maxSectionBytes {
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return nil
	}
	return data
}

// firstString returns what comes before a zero byte.
func firstString(data []byte) string {
	if end := slices.Index(data, 0); end >= 0 {
		data = data[:end]
	}
	return string(data)
}

// span says something of the addresses from <= a < to.
type span[T any] struct {
	from, to uint64
	value    T
}

// spans are looked up by address, once sorted. One ends where the next starts, if not before.
type spans[T any] []span[T]

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.from, b.from) })
}

// at returns what is said of an address, or nil; and the address at which that changes.
func (s spans[T]) at(address uint64) (value *T, until uint64) {
	next, _ := slices.BinarySearchFunc(s, address, func(s span[T], address uint64) int {
		if s.from <= address {
			return -1
		}
		return 1
	})
	until = 1<<64 - 1
	if next < len(s) {
		until = s[next].from
	}
	if next > 0 && address < s[next-1].to {
		return &s[next-1].value, min(until, s[next-1].to)
	}
	return nil, until
}
