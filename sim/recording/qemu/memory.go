//go:build linux

package qemu

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/sim/recording/names"
)

// memory is qemu's, in which the program's lies. Its methods take the program's addresses.
type memory struct {
	pid  int
	file *os.File        // nil where reading it is forbidden
	base uint64          // where the program's address 0 is
	all  []names.Mapping // at qemu's addresses, as last seen
	// ran is the mappings in which code has run. Each is passed to onNew before any of its code is read.
	ran   []names.Mapping
	onNew func(names.Mapping)
	pages map[uint64]bool // of code that has run
}

// openMemory is for a qemu that has loaded a program.
func openMemory(pid int, path string, program *object.File) *memory {
	m := &memory{pid: pid, pages: map[uint64]bool{}}
	m.file, _ = os.OpenFile(fmt.Sprintf("/proc/%d/mem", pid), os.O_RDWR, 0)
	m.readMappings()
	// qemu moves a program only if that needs addresses which qemu has taken.
	if i := slices.IndexFunc(m.all, func(m names.Mapping) bool { return m.Path == path }); i >= 0 && program.Fixed && len(program.Segments) > 0 {
		first := program.Segments[0]
		m.base = m.all[i].From - m.all[i].Offset - (first.Address - first.Offset)
	}
	return m
}

func (m *memory) close() {
	if m.file != nil {
		m.file.Close()
	}
}

// readMappings keeps the last that it saw if qemu has ended, which it may before its log is all read.
func (m *memory) readMappings() {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", m.pid))
	if len(text) > 0 {
		m.all = m.all[:0]
	}
	for line := range strings.Lines(string(text)) {
		if mapping, _, ok := names.ParseMapping(line); ok {
			m.all = append(m.all, mapping)
		}
	}
}

func (m *memory) mappingOf(address uint64) (mapping names.Mapping, ok bool) {
	for _, mapping := range m.all {
		if mapping.From, mapping.To = mapping.From-m.base, mapping.To-m.base; address-mapping.From < mapping.To-mapping.From {
			return mapping, true
		}
	}
	return mapping, false
}

// enter notes that code is about to run at an address. Anew says that other code ran there before.
func (m *memory) enter(address uint64, anew bool) {
	const pageBytes = 4096
	if m.pages[address/pageBytes] && !anew {
		return
	}
	m.pages[address/pageBytes] = true
	m.readMappings()
	if mapping, ok := m.mappingOf(address); ok && filepath.IsAbs(mapping.Path) && !slices.Contains(m.ran, mapping) {
		m.ran = append(m.ran, mapping)
		m.onNew(mapping)
	}
}

// code returns up to 4 bytes: from memory or else, as when qemu has ended, from the file that was there.
func (m *memory) code(address uint64) []byte {
	code, n := make([]byte, 4), 0
	if m.file != nil {
		n, _ = m.file.ReadAt(code, int64(address+m.base))
	}
	if mapping, ok := m.mappingOf(address); n == 0 && ok && filepath.IsAbs(mapping.Path) {
		if file, err := os.Open(mapping.Path); err == nil {
			defer file.Close()
			n, _ = file.ReadAt(code, int64(mapping.Offset+address-mapping.From))
		}
	}
	return code[:n]
}
