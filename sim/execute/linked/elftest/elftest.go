// Package elftest builds small ELF executables for tests, with pipescope's own assembler.
package elftest

import (
	"debug/elf"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
)

// Program is GNU source that has a _start, with " / " between its lines.
type Program struct {
	Source string
	Endian string
	Board  bool // it is for no operating system
}

// The file is a page of headers and symbols, and then one each of text and data.
const page = assemble.PageBytes

// Build returns the executable's bytes.
func (p Program) Build(t testing.TB) string {
	t.Helper()
	flags := syntax.Flags{Dialect: "gnu", Endian: p.Endian}
	file, err := parse.ReadWith(flags, "test.s", []byte(strings.ReplaceAll(p.Source, " / ", "\n")), syntax.RISCV, syntax.MIPS)
	if err != nil {
		t.Fatal(err)
	}
	x, err := assemble.Assemble(file, assemble.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := &writer{Executable: x, file: make([]byte, 3*page)}
	for _, d := range append(x.Code, x.Data...) {
		w.at = d.Address - x.Dialect.Data + 2*page
		if x.Text.Holds(d.Address) {
			w.at = d.Address - x.Text.From + page
		}
		w.text(strings.Repeat(d.Bytes, int(d.Count)))
	}
	w.headers(p.Board)
	return string(w.file)
}

type writer struct {
	*assemble.Executable
	file []byte
	at   uint64
}

func (w *writer) text(s string) { w.at += uint64(copy(w.file[w.at:], s)) }

func (w *writer) put(size uint8, values ...uint64) {
	for _, value := range values {
		w.text(w.InMemory(value, int(size)))
	}
}

func (w *writer) headers(board bool) {
	const sectionsAt, symbolsAt, namesAt = 0x100, 0x400, 0xc00
	word, machine, order := uint64(w.WordBytes), elf.EM_RISCV, elf.ELFDATA2LSB
	if w.File.Syntax == syntax.MIPS {
		machine = elf.EM_MIPS
	}
	if w.BigEndian {
		order = elf.ELFDATA2MSB
	}
	w.at = 0
	w.text(elf.ELFMAG + string([]byte{w.WordBytes / 4, byte(order), 1, 11: 0}))
	w.put(2, uint64(elf.ET_EXEC), uint64(machine))
	w.put(4, 1)
	w.put(w.WordBytes, w.EntryAddress, 40+3*word, sectionsAt)
	w.put(4, 0)
	w.put(2, 40+3*word, 8+6*word, 2, 16+6*word, 5, 4)
	code := w.Text.To - w.Text.From
	if board {
		w.segment(elf.PF_X, page, w.Text.From, code)
	} else {
		w.segment(elf.PF_X, 0, w.Text.From-page, page+code)
	}
	w.segment(elf.PF_W, 2*page, w.Dialect.Data, page)

	names := "\x00"
	w.at = symbolsAt + 8 + 2*word
	for i, l := range append([]assemble.Label{{Name: "_start", Address: w.EntryAddress}}, w.Labels...) {
		w.symbol(uint64(len(names)), l.Address, uint64(1+min(i, 1)))
		names += l.Name + "\x00"
	}
	symbols := w.at - symbolsAt
	w.at = namesAt
	w.text(names)

	w.at = sectionsAt + 16 + 6*word
	w.section(elf.SHT_PROGBITS, elf.SHF_EXECINSTR, w.Text.From, page, code)
	w.section(elf.SHT_PROGBITS, elf.SHF_WRITE, w.Dialect.Data, 2*page, page)
	w.section(elf.SHT_SYMTAB, 0, 0, symbolsAt, symbols)
	w.section(elf.SHT_STRTAB, 0, 0, namesAt, uint64(len(names)))
}

func (w *writer) segment(flags elf.ProgFlag, offset, address, size uint64) {
	if w.put(4, uint64(elf.PT_LOAD)); w.WordBytes == 8 {
		w.put(4, uint64(flags))
	}
	if w.put(w.WordBytes, offset, address, address, size, size); w.WordBytes == 4 {
		w.put(4, uint64(flags))
	}
	w.put(w.WordBytes, page)
}

func (w *writer) section(kind elf.SectionType, flags elf.SectionFlag, address, offset, size uint64) {
	const names = 4
	w.put(4, 0, uint64(kind))
	w.put(w.WordBytes, uint64(flags), address, offset, size)
	w.put(4, names, 0)
	w.put(w.WordBytes, 0, 0)
}

func (w *writer) symbol(name, address, section uint64) {
	if w.put(4, name); w.WordBytes == 4 {
		w.put(4, address, 0)
	}
	if w.put(2, 0, section); w.WordBytes == 8 {
		w.put(8, address, 0)
	}
}
