package object

import (
	"debug/dwarf"
	"path"
	"slices"
	"strings"
)

// Place is a line of source.
type Place struct {
	Path string // as the compiler gave it
	Line int
}

// PlacesAt returns the line that an address was compiled from, and then the calls through which that
// was inlined, from the innermost; and the address at which the answer changes.
func (f *File) PlacesAt(address uint64) (places []Place, until uint64) {
	if member, until := f.members.at(address); member != nil {
		places, end := (*member).PlacesAt(address)
		return places, min(until, end)
	}
	u, until := f.dwarf().units.at(address)
	if u != nil {
		places, end := (*u).placesAt(f.dwarf(), address)
		return places, min(until, end)
	}
	if t := f.golang(); t != nil {
		if file, line, _ := t.PCToLine(address); line > 0 {
			places = []Place{{file, line}}
		}
		until = address + 1
	}
	return places, until
}

// HasDWARF reports whether the file was built with debugging information, and that can be found.
func (f *File) HasDWARF() bool {
	return f.dwarf().Data != nil || slices.ContainsFunc(f.members, func(m span[*File]) bool { return m.value.HasDWARF() })
}

// CodeOf returns addresses of the code that was compiled from, or inlined at, some lines of a file. The
// file's path need only end as given. Only the units that mention it are read.
func (f *File) CodeOf(file string, first, last int) (addresses []uint64) {
	for _, m := range f.members {
		addresses = append(addresses, m.value.CodeOf(file, first, last)...)
	}
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	named := func(whole string) bool {
		return strings.HasSuffix("/"+strings.ReplaceAll(whole, `\`, "/"), "/"+strings.TrimPrefix(file, "/"))
	}
	t, seen := f.dwarf(), map[*unit]bool{}
	for _, s := range t.units {
		u := s.value
		if seen[u] {
			continue
		}
		seen[u] = true
		r, err := t.LineReader(u.root)
		if r == nil || err != nil || !slices.ContainsFunc(r.Files(), func(in *dwarf.LineFile) bool {
			return in != nil && path.Base(strings.ReplaceAll(in.Name, `\`, "/")) == path.Base(file)
		}) {
			continue
		}
		for _, level := range u.levels(t) {
			for _, code := range level {
				if first <= code.value.Line && code.value.Line <= last && named(code.value.Path) {
					addresses = append(addresses, code.from)
				}
			}
		}
	}
	if table := f.golang(); t.Data == nil && table != nil {
		for whole := range table.Files {
			for line := first; named(whole) && line <= min(last, first+mostGoLines); line++ {
				if address, _, err := table.LineToPC(whole, line); err == nil {
					addresses = append(addresses, address)
				}
			}
		}
	}
	return addresses
}

// mostGoLines bounds a search of Go's own table, which is read again for each line.
const mostGoLines = 100

// dwarfTable is a file's DWARF, of which only each unit's first entry has been read.
type dwarfTable struct {
	*dwarf.Data
	units spans[*unit]
	text  [][]byte // the sections that hold names
	// lowest is the first address of real code. Linkers give 0 or 1 to the code that they leave out.
	lowest uint64
}

// unit is what one run of the compiler made.
type unit struct {
	root   *dwarf.Entry
	places []spans[Place] // what levels returns, once read
}

func (f *File) readDWARF() *dwarfTable {
	section := f.format.readDebugging
	info, names := section("info"), section("str")
	data, err := dwarf.New(section("abbrev"), nil, nil, info, section("line"), nil, section("ranges"), names)
	if err != nil {
		return &dwarfTable{}
	}
	for _, name := range []string{"addr", "line_str", "rnglists"} {
		data.AddSection(".debug_"+name, section(name)) // which only keeps it
	}
	// Until debug/dwarf has read where a unit's offsets start, it takes this section's header for two of
	// them, and gives up if either lies beyond the names. One always does in a big-endian file.
	const headerBytes = 8
	offsets := slices.Clone(section("str_offsets"))
	clear(offsets[:min(len(offsets), headerBytes)])
	data.AddSection(".debug_str_offsets", offsets)
	t := &dwarfTable{Data: data, text: [][]byte{names, info}}
	if f.linked == nil {
		t.lowest = 2
	}
	for r := data.Reader(); ; r.SkipChildren() {
		root, err := r.Next()
		if root == nil || err != nil {
			break
		}
		if root.Tag == dwarf.TagCompileUnit || root.Tag == dwarf.TagSkeletonUnit {
			t.units = appendRanges(t.units, t, root, &unit{root: root})
		}
	}
	t.units.sort()
	return t
}

func appendRanges[T any](to spans[T], data *dwarfTable, entry *dwarf.Entry, value T) spans[T] {
	ranges, _ := data.Ranges(entry)
	for _, r := range ranges {
		if r[0] >= data.lowest && r[0] < r[1] {
			to = append(to, span[T]{r[0], r[1], value})
		}
	}
	return to
}

// levels returns the unit's inlined calls at each depth, and last its lines.
func (u *unit) levels(data *dwarfTable) []spans[Place] {
	if u.places == nil {
		lines, paths := u.readLines(data)
		u.places = append(u.readCalls(data, paths), lines)
	}
	return u.places
}

func (u *unit) placesAt(data *dwarfTable, address uint64) (places []Place, until uint64) {
	until = 1<<64 - 1
	for _, level := range u.levels(data) {
		place, end := level.at(address)
		if until = min(until, end); place != nil && place.Line > 0 && place.Path != "" {
			places = append(places, *place)
		}
	}
	slices.Reverse(places)
	return places, until
}

// readLines reads the unit's line table, and returns the paths of its files by number.
func (u *unit) readLines(data *dwarfTable) (lines spans[Place], paths []string) {
	r, err := data.LineReader(u.root)
	if r == nil || err != nil {
		return nil, nil
	}
	type numbered struct {
		file *dwarf.LineFile
		line int
	}
	var rows spans[numbered]
	var row, start dwarf.LineEntry
	for last := (dwarf.LineEntry{EndSequence: true}); r.Next(&row) == nil; last = row {
		if last.EndSequence {
			start = row
		} else if last.Address < row.Address && start.Address >= data.lowest {
			rows = append(rows, span[numbered]{last.Address, row.Address, numbered{last.File, last.Line}})
		}
	}
	// DWARF 5 gives folders relative to the compiler's, which debug/dwarf does not add.
	folder, _ := u.root.Val(dwarf.AttrCompDir).(string)
	whole := map[*dwarf.LineFile]string{}
	for _, file := range r.Files() {
		if file != nil {
			if whole[file] = path.Clean(file.Name); !path.IsAbs(file.Name) && path.IsAbs(folder) {
				whole[file] = path.Join(folder, file.Name)
			}
		}
		paths = append(paths, whole[file])
	}
	lines = make(spans[Place], 0, len(rows))
	for _, row := range rows {
		lines = append(lines, span[Place]{row.from, row.to, Place{whole[row.value.file], row.value.line}})
	}
	lines.sort()
	return lines, paths
}

func (u *unit) readCalls(data *dwarfTable, paths []string) (calls []spans[Place]) {
	r := data.Reader()
	r.Seek(u.root.Offset)
	depths := []int{0} // for each entry that is open, how many calls its children lie in
	for {
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		depth := depths[len(depths)-1]
		switch entry.Tag {
		case 0:
			depths = depths[:len(depths)-1]
		case dwarf.TagSubprogram:
			depth = 0
		case dwarf.TagInlinedSubroutine:
			file, _ := entry.Val(dwarf.AttrCallFile).(int64)
			line, _ := entry.Val(dwarf.AttrCallLine).(int64)
			call := Place{Line: int(line)}
			if uint64(file) < uint64(len(paths)) {
				call.Path = paths[file]
			}
			if depth == len(calls) {
				calls = append(calls, nil)
			}
			calls[depth] = appendRanges(calls[depth], data, entry, call)
			depth++
		}
		if entry.Children {
			depths = append(depths, depth)
		}
		if len(depths) <= 1 {
			break
		}
	}
	for _, level := range calls {
		level.sort()
	}
	return calls
}
