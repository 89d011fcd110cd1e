// Package linked reads a RISC-V or MIPS ELF executable into what sim/execute runs. It decodes
// nothing: the code is left in memory, to be decoded when it is needed.
//
// A file whose own header is loaded was linked for an operating system, and gets Linux's memory
// map. Any other is for a bare board, whose memory the file does not describe: every address is
// valid, and each segment is loaded at its physical address, from which start-up code copies it.
package linked

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
)

const (
	maxSegments = 64
	// movableBase is where a static position-independent executable is put.
	movableBase = 0x1000_0000
)

// The fields of a header's flags that say what cannot be run, from each psABI.
const (
	mipsN32        = 0x20
	mipsWideFloats = 0x200
	mipsCompressed = 0x0600_0000 // MIPS16 and microMIPS
	mipsLevel      = 0xf000_0000
	mipsRelease6   = 0x9000_0000
)

// Syntax returns that of an ELF file's code if it is RISC-V or MIPS, or else 0.
func Syntax(data []byte) syntax.Syntax {
	const machineAt = 18
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) || len(data) < machineAt+2 {
		return 0
	}
	machine := elf.Machine(data[machineAt]) | elf.Machine(data[machineAt+1])<<8
	if elf.Data(data[elf.EI_DATA]) == elf.ELFDATA2MSB {
		machine = machine>>8 | machine<<8
	}
	return map[elf.Machine]syntax.Syntax{elf.EM_RISCV: syntax.RISCV, elf.EM_MIPS: syntax.MIPS}[machine]
}

// Program is an executable, loaded.
type Program struct {
	*assemble.Executable
	Shift uint64 // from an address as linked to the same as loaded

	// Where its program headers are, for the C library; 0 on a bare board.
	headers, headerBytes, headerCount uint64
	code                              []assemble.Datum // the sections of Text
}

// Load reads a file's Executable.
func Load(file *syntax.File) (*Program, error) {
	p, err := load(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", syntax.Printable(file.Name), err)
	}
	return p, nil
}

// checkFlags refuses those that contradict the file.
func (p *Program) checkFlags(flags syntax.Flags) error {
	order := "little"
	if p.BigEndian {
		order = "big"
	}
	switch bits := 8 * int(p.WordBytes); {
	case flags.Dialect != "" && flags.Dialect != p.Dialect.Key:
		return fmt.Errorf("is an executable, and --dialect %s is for source", syntax.Printable(flags.Dialect))
	case flags.Endian != "" && flags.Endian != order:
		return fmt.Errorf("is a %s-endian executable, which --endian %s cannot change", order, flags.Endian)
	case flags.Bits != 0 && flags.Bits != bits:
		return fmt.Errorf("is a %d-bit executable, which --bits %d cannot change", bits, flags.Bits)
	}
	return nil
}

func load(file *syntax.File) (*Program, error) {
	f, err := elf.NewFile(strings.NewReader(file.Executable))
	if err != nil {
		return nil, fmt.Errorf("is damaged: %s", syntax.Printable(err.Error()))
	}
	p := &Program{Executable: assemble.Linked(file, 4*uint8(f.Class))}
	// debug/elf leaves out the rest of the header.
	header, word := []byte(file.Executable[:min(len(file.Executable), 64)]), int(p.WordBytes)
	flags := f.ByteOrder.Uint32(header[24+3*word:])
	if err := checkKind(f, flags); err != nil {
		return nil, err
	}
	p.BigEndian = f.Data == elf.ELFDATA2MSB
	if err := p.checkFlags(file.Flags); err != nil {
		return nil, err
	}
	p.Pairs = f.Machine == elf.EM_MIPS && word == 4 && flags&mipsWideFloats == 0
	if f.Type == elf.ET_DYN {
		p.Shift = movableBase
	}
	segments := slices.DeleteFunc(slices.Clone(f.Progs), func(s *elf.Prog) bool { return s.Type != elf.PT_LOAD || s.Memsz == 0 })
	if i := slices.IndexFunc(segments, func(s *elf.Prog) bool { return s.Off == 0 && s.Filesz > 0 }); i >= 0 {
		offset := uint64(f.ByteOrder.Uint32(header[24+word:]))
		if word == 8 {
			offset = f.ByteOrder.Uint64(header[24+word:])
		}
		p.headers, p.headerBytes, p.headerCount = p.Shift+segments[i].Vaddr+offset, uint64(f.ByteOrder.Uint16(header[30+3*word:])), uint64(len(f.Progs))
	}
	if err := p.place(segments); err != nil {
		return nil, err
	}
	if err := p.findCode(f, segments); err != nil {
		return nil, err
	}
	p.findLabels(f)
	return p, nil
}

// checkKind refuses what cannot be run, with what to do about it.
func checkKind(f *elf.File, flags uint32) error {
	isMIPS := f.Machine == elf.EM_MIPS
	switch {
	case f.Type == elf.ET_REL:
		return errors.New("is an object file, which has yet to be linked\nlink it with -static, or run its source")
	case slices.ContainsFunc(f.Progs, func(s *elf.Prog) bool { return s.Type == elf.PT_INTERP }):
		return errors.New("is linked dynamically, and pipescope loads no shared libraries\nbuild it again with -static")
	case f.Type != elf.ET_EXEC && (f.Type != elf.ET_DYN || f.Entry == 0):
		return errors.New("is not an executable\nlink a program with -static, and run that")
	case !isMIPS && f.Data == elf.ELFDATA2MSB:
		return errors.New("is big-endian RISC-V, which is not supported")
	case isMIPS && flags&mipsN32 != 0:
		return errors.New("is for MIPS's n32 ABI, which is not supported\nbuild it with -mabi=32 or -mabi=64")
	case isMIPS && (flags&mipsCompressed != 0 || flags&mipsLevel >= mipsRelease6):
		return errors.New("is MIPS16, microMIPS or MIPS release 6, which are not supported\nbuild it with -march=mips32r2 or -march=mips64r2")
	}
	return nil
}

// place puts the segments in memory, and the heap after them.
func (p *Program) place(segments []*elf.Prog) error {
	if len(segments) == 0 || len(segments) > maxSegments {
		return fmt.Errorf("has %d segments to load, and must have from 1 to %d", len(segments), maxSegments)
	}
	image, d := p.File.Executable, p.Dialect
	d.Sparse, d.Data, p.Static.From = p.headers == 0, 0, p.AddressMask
	var stored uint64
	for _, s := range segments {
		from, top := p.Shift+s.Vaddr, p.AddressMask-assemble.PageBytes
		stored += s.Filesz
		switch {
		case s.Filesz > 0 && (s.Off > uint64(len(image)) || s.Filesz > uint64(len(image))-s.Off):
			return errors.New("is damaged or cut short: a segment lies beyond the end of the file")
		case s.Filesz > s.Memsz || s.Memsz > top || max(s.Vaddr, from, s.Paddr) > top-s.Memsz:
			return errors.New("is damaged: a segment has an impossible size or address")
		case stored > assemble.MaxMemory:
			return fmt.Errorf("has segments that are together beyond the limit of %d MiB", assemble.MaxMemory>>20)
		case from < assemble.Stack.To && from+s.Memsz > assemble.Stack.From && !d.Sparse:
			return fmt.Errorf("has a segment at %#x, where the stack is", max(from, assemble.Stack.From))
		}
		if s.Filesz > 0 {
			contents := image[s.Off:][:s.Filesz]
			if p.Data = append(p.Data, assemble.Datum{Address: from, Count: 1, Bytes: contents}); d.Sparse && s.Paddr != s.Vaddr {
				p.Data = append(p.Data, assemble.Datum{Address: s.Paddr, Count: 1, Bytes: contents})
			}
		}
		if s.Flags&elf.PF_W != 0 {
			d.Data = min(cmp.Or(d.Data, from), from)
		}
		p.Static = assemble.Span{From: min(p.Static.From, from&^(assemble.PageBytes-1)), To: max(p.Static.To, (from+s.Memsz+assemble.PageBytes-1)&^(assemble.PageBytes-1))}
	}
	p.Heap = p.Static.To
	return nil
}

// findCode takes for the text the code in the segment where the program starts. Any other code is
// found when it runs.
func (p *Program) findCode(f *elf.File, segments []*elf.Prog) error {
	i := slices.IndexFunc(segments, func(s *elf.Prog) bool { return f.Entry-s.Vaddr < s.Filesz })
	if p.EntryAddress = p.Shift + f.Entry; i < 0 || f.Entry%p.Length(0) != 0 || f.Entry+p.Length(0) > segments[i].Vaddr+segments[i].Filesz {
		return fmt.Errorf("is damaged: there is no code at its entry point, %#x", f.Entry)
	}
	whole := assemble.Span{From: p.Shift + segments[i].Vaddr, To: p.Shift + segments[i].Vaddr + segments[i].Filesz}
	var spans []assemble.Span
	sections := slices.SortedFunc(slices.Values(f.Sections), func(a, b *elf.Section) int { return cmp.Compare(a.Addr, b.Addr) })
	for _, s := range sections {
		from := p.Shift + s.Addr
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Size > 0 && from%p.Length(0) == 0 && whole.Holds(from) && from >= p.Text.To {
			p.Text.To = from + min(s.Size, whole.To-from)
			spans = append(spans, assemble.Span{From: from, To: p.Text.To})
		}
	}
	if !slices.ContainsFunc(spans, func(s assemble.Span) bool { return s.Holds(p.EntryAddress) && s.Holds(p.EntryAddress+p.Length(0)-1) }) {
		spans = []assemble.Span{{From: whole.From + (p.EntryAddress-whole.From)%p.Length(0), To: whole.To}} // it has no table of sections
	}
	p.Text = assemble.Span{From: spans[0].From, To: spans[len(spans)-1].To}
	for _, s := range spans {
		p.code = append(p.code, assemble.Datum{Address: s.From, Bytes: p.File.Executable[segments[i].Off+s.From-whole.From:][:s.To-s.From]})
	}
	return nil
}

// findLabels names the data that can be written, in order of address.
func (p *Program) findLabels(f *elf.File) {
	if table := f.SectionByType(elf.SHT_SYMTAB); table == nil || !isPlain(table) || int(table.Link) >= len(f.Sections) || !isPlain(f.Sections[table.Link]) {
		return
	}
	symbols, _ := f.Symbols() // the program runs without them
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		if int(s.Section) < len(f.Sections) && f.Sections[s.Section].Flags&elf.SHF_WRITE != 0 && (kind == elf.STT_OBJECT || kind == elf.STT_NOTYPE) &&
			s.Name != "" && !syntax.HasPrefix(s.Name, "$", ".L") {
			p.Labels = append(p.Labels, assemble.Label{Name: syntax.Printable(s.Name), Address: p.Shift + s.Value, End: p.Shift + s.Value + s.Size})
		}
	}
	slices.SortStableFunc(p.Labels, func(a, b assemble.Label) int { return cmp.Compare(a.Address, b.Address) })
}

// isPlain is false of a packed table, which could unpack to any size.
func isPlain(s *elf.Section) bool {
	return s.Flags&elf.SHF_COMPRESSED == 0 && !strings.HasPrefix(s.Name, ".zdebug")
}
