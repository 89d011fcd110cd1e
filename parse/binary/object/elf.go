package object

import (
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

// elfFile is the format of Linux and the BSDs.
type elfFile struct {
	*File
	elf       *elf.File
	held      []*section       // by index, loaded or not
	debugging func() *elf.File // where the full symbols and DWARF are: the file, or one beside it
	dynamic   func() []elf.Symbol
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

// readELF takes a file's sections from its contents, if those are at hand.
func (f *File) readELF(file *elf.File, whole []byte, base uint64) error {
	e := &elfFile{File: f, elf: file}
	f.Syntax = map[elf.Machine]syntax.Syntax{
		elf.EM_X86_64: syntax.ATT, elf.EM_AARCH64: syntax.AArch64, elf.EM_RISCV: syntax.RISCV, elf.EM_MIPS: syntax.MIPS,
	}[file.Machine]
	f.Bits, f.Order, f.Entry, f.Fixed = 32*int(file.Class), file.ByteOrder, file.Entry, file.Type == elf.ET_EXEC
	if file.Type == elf.ET_REL {
		f.linked = &linking{end: base}
		e.placeSections()
	}
	for _, s := range file.Sections {
		code, read := s.Flags&elf.SHF_EXECINSTR != 0, sync.OnceValue(func() []byte { return contents(s) })
		if whole != nil && s.Type != elf.SHT_NOBITS && s.Flags&elf.SHF_COMPRESSED == 0 && !strings.HasPrefix(s.Name, ".zdebug") {
			own, ok := part(whole, s.Offset, s.Size)
			if read = func() []byte { return own }; !ok && code {
				return errCutShort
			}
		}
		size := s.Size
		if !isLoaded(s) || s.Flags&elf.SHF_TLS != 0 { // a thread's variables have no one address
			size = 0
		}
		e.held = append(e.held, f.addSection(s.Name, s.Addr, size, code, read))
	}
	for _, p := range file.Progs {
		switch p.Type {
		case elf.PT_LOAD:
			f.Segments = append(f.Segments, Segment{p.Vaddr, p.Off, p.Filesz, p.Flags&elf.PF_X != 0})
			if own, ok := part(whole, p.Off, p.Filesz); ok && len(file.Sections) == 0 {
				f.addSection("segment", p.Vaddr, p.Filesz, p.Flags&elf.PF_X != 0, func() []byte { return own })
			}
		case elf.PT_INTERP:
			name, _ := io.ReadAll(io.LimitReader(p.Open(), 4096))
			f.Interpreter = firstString(name)
		}
	}
	e.debugging, e.dynamic = sync.OnceValue(e.findDebugging), sync.OnceValue(func() []elf.Symbol {
		symbols, _ := file.DynamicSymbols()
		return symbols
	})
	if f.linked != nil {
		e.relocate()
	}
	f.prepare(e)
	return nil
}

// checkELF refuses the kinds of file that have no code to read.
func checkELF(file *elf.File) error {
	has := func(test func(*elf.Section) bool) bool { return slices.ContainsFunc(file.Sections, test) }
	hasCode := has(func(s *elf.Section) bool {
		return s.Flags&elf.SHF_EXECINSTR != 0 && s.Type != elf.SHT_NOBITS && s.Size > 0
	})
	switch {
	case file.Type == elf.ET_CORE:
		return errors.New("is a core dump\nopen the program itself")
	case !hasCode && has(func(s *elf.Section) bool { return strings.HasPrefix(s.Name, ".gnu.lto_") }):
		return errors.New("was compiled with -flto, so it has no machine code until it is linked\nopen the linked program, or compile with -fno-lto or -ffat-lto-objects")
	case !hasCode && has(func(s *elf.Section) bool { return s.Flags&elf.SHF_EXECINSTR != 0 && s.Size > 0 }):
		return errDebuggingOnly
	}
	switch file.Machine {
	case elf.EM_X86_64, elf.EM_AARCH64, elf.EM_RISCV, elf.EM_MIPS:
		return nil
	case elf.EM_ARM:
		return errArm32
	case elf.EM_386:
		return errX86Narrow
	case elf.EM_AMDGPU:
		return errors.New("is code for a GPU, which is read only from a file of its own\ntake it out of the archive, with ar x")
	case elf.EM_CUDA:
		return errors.New("is code for an NVIDIA GPU, and only AMD's are supported\nbuild it with hipcc, for a target such as gfx942")
	}
	return foreign(strings.TrimPrefix(file.Machine.String(), "EM_"))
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

func (f *elfFile) stripped() bool {
	return f.debugging().SectionByType(elf.SHT_SYMTAB) == nil && f.elf.SectionByType(elf.SHT_SYMTAB) == nil
}

func (f *elfFile) readUnnamed() []Symbol {
	if f.linked != nil {
		return nil
	}
	return append(f.stubs(), f.frames()...)
}

func (f *elfFile) readDebugging(name string) []byte {
	s := debugSection(f.debugging(), name)
	if i := slices.Index(f.elf.Sections, s); i >= 0 {
		return f.held[i].bytes()
	}
	return contents(s)
}

func (f *elfFile) readSymbols() (code, data []Symbol) {
	add := func(file *elf.File, all []elf.Symbol) {
		for _, s := range all {
			kind := elf.ST_TYPE(s.Info)
			// Arm and RISC-V mark where code and data start with $x and $d.
			internal := s.Name == "" || s.Name[0] == '$' || strings.HasPrefix(s.Name, ".L")
			if internal || int(s.Section) >= len(file.Sections) {
				continue
			}
			section := file.Sections[s.Section]
			if f.linked != nil {
				s.Value += section.Addr
			}
			name, version, versioned := strings.Cut(s.Name, "@")
			named := Symbol{Name: name, Address: s.Value, Size: s.Size, Indirect: kind == elf.STT_GNU_IFUNC, binding: elf.ST_BIND(s.Info), label: kind == elf.STT_NOTYPE}
			named.Outdated = s.HasVersion && s.VersionIndex.IsHidden() || versioned && !strings.HasPrefix(version, "@")
			switch {
			case s.Value-section.Addr >= section.Size:
			case section.Flags&elf.SHF_EXECINSTR != 0 && (kind == elf.STT_FUNC || named.Indirect || named.label):
				code = append(code, named)
			case section.Flags&elf.SHF_ALLOC != 0 && (kind == elf.STT_OBJECT || named.label):
				data = append(data, named)
			}
		}
	}
	owner := f.elf
	if owner.SectionByType(elf.SHT_SYMTAB) == nil {
		owner = f.debugging()
	}
	full, _ := owner.Symbols()
	add(owner, full)
	add(f.elf, f.dynamic())
	return code, data
}

func isLoaded(s *elf.Section) bool { return s.Flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) != 0 }
