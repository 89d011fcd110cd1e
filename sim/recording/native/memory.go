//go:build linux && amd64

package native

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/names"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// memory is the program's, read through /proc. Its files are opened at the start, since a program
// that later drops privileges or guards its secrets can no longer be opened.
type memory struct {
	mem, maps, smaps *os.File
	regions          []region // the executable ones that are known, in order
	pages            map[uint64][]byte
	scratch          [pageBytes + overhang]byte
	// mapped is each executable mapping that there has been, unless a later one took its place.
	mapped []names.Mapping
	onNew  func(names.Mapping)
}

type region struct {
	names.Mapping
	changeable bool // it is writable, or shared with what may be
}

const (
	pageBytes = translate.PageBytes
	overhang  = 16 // for an instruction that starts in one page and ends in the next
)

func openMemory(pid int) (*memory, error) {
	m := &memory{pages: map[uint64][]byte{}}
	var errs [3]error
	m.mem, errs[0] = os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	m.maps, errs[1] = os.Open(fmt.Sprintf("/proc/%d/maps", pid))
	m.smaps, errs[2] = os.Open(fmt.Sprintf("/proc/%d/smaps", pid))
	if err := cmp.Or(errs[:]...); err != nil {
		m.close()
		return nil, errors.Join(errors.New("record needs /proc"), err)
	}
	return m, nil
}

func (m *memory) close() {
	m.mem.Close()
	m.maps.Close()
	m.smaps.Close()
}

// Read reports whether all of some memory could be read.
func (m *memory) Read(address uint64, into []byte) bool {
	_, err := m.mem.ReadAt(into, int64(address))
	return err == nil
}

// words gives zeros for memory that cannot be read.
func (m *memory) words(address uint64, count int) []uint64 {
	bytes, words := make([]byte, 8*count), make([]uint64, count)
	m.Read(address, bytes)
	binary.Decode(bytes, binary.LittleEndian, words)
	return words
}

// Code is as translate.Source says.
func (m *memory) Code(address uint64, needed bool) (code []byte, changeable bool) {
	start := address &^ (pageBytes - 1)
	if page, ok := m.pages[start]; ok {
		return page[address-start:], false
	}
	here, next := m.regionAt(start), m.regionAt(start+pageBytes)
	if needed && (here == nil || next == nil && address-start > pageBytes-overhang) {
		m.readRegions()
		here, next = m.regionAt(start), m.regionAt(start+pageBytes)
	}
	if here == nil {
		return nil, false
	}
	page := m.scratch[:pageBytes]
	if changeable = here.changeable; next != nil {
		page, changeable = m.scratch[:], changeable || next.changeable
	}
	if changeable { // it must be read each time, so only as much as a block can have
		code = page[address-start : min(len(page), int(address-start)+translate.MostBytes)]
		n, _ := m.mem.ReadAt(code, int64(address))
		return code[:n], true
	}
	n, _ := m.mem.ReadAt(page, int64(start))
	if n == len(m.scratch) {
		m.pages[start] = slices.Clone(page)
	}
	return page[min(int(address-start), n):n], false
}

// regionsIn returns the bounds, in m.regions, of those that have some of a range.
func (m *memory) regionsIn(r recording.Range) (from, to int) {
	from = sort.Search(len(m.regions), func(i int) bool { return m.regions[i].To > r.From })
	for to = from; to < len(m.regions) && m.regions[to].From < r.To; {
		to++
	}
	return from, to
}

func (m *memory) regionAt(address uint64) *region {
	if from, to := m.regionsIn(recording.Range{From: address, To: address + 1}); from < to {
		return &m.regions[from]
	}
	return nil
}

// forget drops what is known of some pages, and reports whether any was known to be executable.
func (m *memory) forget(r recording.Range) bool {
	from, to := m.regionsIn(r)
	var rest []region
	for _, old := range m.regions[from:to] {
		for page := max(old.From, r.From) - pageBytes; page < min(old.To, r.To); page += pageBytes {
			delete(m.pages, page)
		}
		for _, part := range outside(old.Mapping, r) {
			rest = append(rest, region{part, old.changeable})
		}
	}
	m.regions = slices.Replace(m.regions, from, to, rest...)
	return from < to
}

// outside returns the parts of a mapping that do not lie in a range.
func outside(m names.Mapping, r recording.Range) (parts []names.Mapping) {
	if before := m; m.From < r.From {
		before.To = min(m.To, r.From)
		parts = append(parts, before)
	}
	if after := m; m.To > r.To {
		after.From = max(m.From, r.To)
		after.Offset += after.From - m.From
		parts = append(parts, after)
	}
	return parts
}

func readAll(file *os.File) string {
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
	return string(text)
}

// readRegions adds the executable memory that is not known. What is known stays until it is
// forgotten, so that no copy outlives the record of its region.
func (m *memory) readRegions() {
	for line := range strings.Lines(readAll(m.maps)) {
		mapping, permissions, ok := names.ParseMapping(line)
		if !ok || permissions[2] != 'x' {
			continue
		}
		from, to := m.regionsIn(mapping.Range)
		unknown := []names.Mapping{mapping}
		for _, known := range m.regions[from:to] {
			if last := len(unknown) - 1; last >= 0 {
				unknown = append(unknown[:last], outside(unknown[last], known.Range)...)
			}
		}
		for _, part := range unknown {
			at, _ := m.regionsIn(part.Range)
			m.regions = slices.Insert(m.regions, at, region{part, permissions[1] == 'w' || permissions[3] == 's'})
			m.remember(part)
		}
	}
}

func (m *memory) remember(mapping names.Mapping) {
	var kept []names.Mapping
	for _, old := range m.mapped {
		kept = append(kept, outside(old, mapping.Range)...)
	}
	if m.mapped = kept; mapping.Path != "" {
		m.mapped = append(m.mapped, mapping)
		m.onNew(mapping)
	}
}

// hugePages returns the mappings of which most lies in 2 MiB pages, less their unaligned ends.
func (m *memory) hugePages() (huge []recording.Range) {
	const hugeBytes = 2 << 20
	var mapping recording.Range
	var resident int
	for line := range strings.Lines(readAll(m.smaps)) {
		key, value, _ := strings.Cut(line, ":")
		kibibytes := func() int {
			n, _ := strconv.Atoi(strings.Trim(value, " kB\n"))
			return n
		}
		var isHuge bool
		switch key {
		case "Rss":
			resident = kibibytes()
		case "KernelPageSize":
			isHuge = kibibytes() >= hugeBytes>>10
		case "AnonHugePages", "ShmemPmdMapped", "FilePmdMapped":
			isHuge = 2*kibibytes() > resident
		default:
			if !strings.Contains(key, "-") {
				continue
			}
			next, _, _ := names.ParseMapping(line)
			mapping = recording.Range{From: (next.From + hugeBytes - 1) &^ (hugeBytes - 1), To: next.To &^ (hugeBytes - 1)}
		}
		if isHuge && mapping.From < mapping.To {
			huge = append(huge, mapping)
		}
	}
	return huge
}
