package object

import (
	"debug/dwarf"
	"path"
	"slices"
)

// Place is a line of source.
type Place struct {
	Path string // as the compiler gave it
	Line int
}

// PlacesAt returns the line that an address was compiled from, and then the calls through which that
// was inlined, from the innermost; and the address at which the answer changes.
func (f *File) PlacesAt(address uint64) (places []Place, until uint64) {
	u, until := f.dwarf().units.at(address)
	if u != nil {
		places, end := (*u).placesAt(f.dwarf().Data, address)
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
func (f *File) HasDWARF() bool { return f.dwarf().Data != nil }

// dwarfTable is a file's DWARF, of which only each unit's first entry has been read.
type dwarfTable struct {
	*dwarf.Data
	units spans[*unit]
	text  [][]byte // the sections that hold names
}

// unit is what one run of the compiler made.
type unit struct {
	root  *dwarf.Entry
	read  bool
	lines spans[Place]
	calls []spans[Place] // the inlined calls at each depth, from the outermost
}

func (f *File) readDWARF() *dwarfTable {
	section := func(name string) []byte { return contents(debugSection(f.debugging(), name)) }
	info, names := section("info"), section("str")
	data, err := dwarf.New(section("abbrev"), nil, nil, info, section("line"), nil, section("ranges"), names)
	if err != nil {
		return &dwarfTable{}
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		data.AddSection(".debug_"+name, section(name)) // which only keeps it
	}
	t := &dwarfTable{Data: data, text: [][]byte{names, info}}
	for r := data.Reader(); ; r.SkipChildren() {
		root, err := r.Next()
		if root == nil || err != nil {
			break
		}
		if root.Tag == dwarf.TagCompileUnit || root.Tag == dwarf.TagSkeletonUnit {
			t.units = appendRanges(t.units, data, root, &unit{root: root})
		}
	}
	t.units.sort()
	return t
}

// discarded reports whether an address is what linkers give to code that they leave out.
func discarded(address uint64) bool { return address <= 1 }

func appendRanges[T any](to spans[T], data *dwarf.Data, entry *dwarf.Entry, value T) spans[T] {
	ranges, _ := data.Ranges(entry)
	for _, r := range ranges {
		if !discarded(r[0]) && r[0] < r[1] {
			to = append(to, span[T]{r[0], r[1], value})
		}
	}
	return to
}

func (u *unit) placesAt(data *dwarf.Data, address uint64) (places []Place, until uint64) {
	if !u.read {
		u.read = true
		u.readCalls(data, u.readLines(data))
	}
	until = 1<<64 - 1
	for _, level := range append(slices.Clip(u.calls), u.lines) {
		place, end := level.at(address)
		if until = min(until, end); place != nil && place.Line > 0 && place.Path != "" {
			places = append(places, *place)
		}
	}
	slices.Reverse(places)
	return places, until
}

// readLines reads the unit's line table, and returns the paths of its files by number.
func (u *unit) readLines(data *dwarf.Data) (paths []string) {
	r, err := data.LineReader(u.root)
	if r == nil || err != nil {
		return nil
	}
	var rows spans[dwarf.LineEntry]
	var row, start dwarf.LineEntry
	for last := (dwarf.LineEntry{EndSequence: true}); r.Next(&row) == nil; last = row {
		if last.EndSequence {
			start = row
		} else if last.Address < row.Address && !discarded(start.Address) {
			rows = append(rows, span[dwarf.LineEntry]{last.Address, row.Address, last})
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
	for _, row := range rows {
		u.lines = append(u.lines, span[Place]{row.from, row.to, Place{whole[row.value.File], row.value.Line}})
	}
	u.lines.sort()
	return paths
}

func (u *unit) readCalls(data *dwarf.Data, paths []string) {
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
			if depth == len(u.calls) {
				u.calls = append(u.calls, nil)
			}
			u.calls[depth] = appendRanges(u.calls[depth], data, entry, call)
			depth++
		}
		if entry.Children {
			depths = append(depths, depth)
		}
		if len(depths) <= 1 {
			break
		}
	}
	for _, level := range u.calls {
		level.sort()
	}
}
