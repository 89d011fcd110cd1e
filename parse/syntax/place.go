package syntax

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Include is a file that the source includes.
type Include struct {
	Path       string
	Name       string // what messages call it: printable, and without its folder if that is enough
	First, End int    // its lines are those numbered from First up to End
	System     bool   // a header of the system's
}

// Place is a line as an editor counts it.
type Place struct {
	File string
	Line int
}

// IncludeAt returns the included file that a line is in, or nil if it is the file's own. Like
// the other methods that name lines, it takes a nil file for one with no includes.
func (f *File) IncludeAt(line int) *Include {
	if !f.IsIncluded(line) {
		return nil
	}
	return &f.Includes[sort.Search(len(f.Includes), func(i int) bool { return f.Includes[i].First > line })-1]
}

// IsIncluded reports whether a line is in an included file.
func (f *File) IsIncluded(line int) bool {
	return f != nil && len(f.Includes) > 0 && line >= f.Includes[0].First
}

// OwnLines is how many of Lines are the file's own.
func (f *File) OwnLines() int {
	if len(f.Includes) > 0 {
		return f.Includes[0].First - 1
	}
	return len(f.Lines)
}

// HasPlaces reports whether lines go by Places, and not by their numbers.
func (f *File) HasPlaces() bool { return f != nil && f.Places != nil }

// Counted returns the number that users and scripts know a line by. That of a place may be 0.
func (f *File) Counted(line int) int {
	if f.HasPlaces() {
		return f.Places[line-1].Line
	}
	return line
}

// Key writes a line as settings name it.
func (f *File) Key(line int) string {
	if f.HasPlaces() {
		return f.Number(line)
	}
	return strconv.Itoa(line)
}

// LinesAt returns the lines of a file with places whose Key, or whose Counted number, is some text.
func (f *File) LinesAt(key string) (lines []int) {
	colon := strings.LastIndexByte(key, ':')
	number, _ := strconv.Atoi(key[colon+1:])
	for i, place := range f.Places {
		if place.Line == 0 && place.File == key || place.Line == number && number > 0 && (colon < 0 || place.File == key[:colon]) {
			lines = append(lines, i+1)
		}
	}
	return lines
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Where returns the path of the file that a line is in, and its number there.
func (f *File) Where(line int) Place {
	if f.HasPlaces() {
		return f.Places[line-1]
	}
	if in := f.IncludeAt(line); in != nil {
		return Place{in.Path, line - in.First + 1}
	}
	return Place{f.Name, line}
}

// Number writes a line for a column of line numbers: "4", or "body.inc:4".
func (f *File) Number(line int) string {
	if f.HasPlaces() {
		return f.Places[line-1].String()
	}
	if in := f.IncludeAt(line); in != nil {
		return in.Name + ":" + strconv.Itoa(line-in.First+1)
	}
	return strconv.Itoa(line)
}

// NameLines words one or more lines briefly: "line 4", "lines 2-5, 9", "line 4, body.inc:2-3" or,
// where they are too scattered to list, "12 lines in 30-80".
func (f *File) NameLines(lines ...int) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if f.HasPlaces() {
		return f.namePlaces(lines)
	}
	var parts []string
	for len(lines) > 0 {
		n := sort.Search(len(lines), func(i int) bool { return f.IncludeAt(lines[i]) != f.IncludeAt(lines[0]) })
		parts, lines = append(parts, f.nameLinesOfOne(lines[:n])), lines[n:]
	}
	return strings.Join(parts, ", ")
}

// namePlaces gives each once, and a file's name only where it changes: "a.c:4, 7, b.h:2". Many
// are only counted.
func (f *File) namePlaces(lines []int) string {
	places := make([]Place, len(lines))
	for i, line := range lines {
		places[i] = f.Places[line-1]
	}
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	const mostPlaces = 12
	if places = slices.Compact(places); len(places) > mostPlaces {
		return fmt.Sprintf("%d lines", len(places))
	}
	var names []string
	for i, place := range places {
		if names = append(names, place.String()); i > 0 && place.File == places[i-1].File {
			names[i] = strconv.Itoa(place.Line)
		}
	}
	return strings.Join(names, ", ")
}

func (f *File) nameLinesOfOne(lines []int) string {
	const mostRuns = 4
	var runs []string
	for first, i := 0, 1; i <= len(lines); i++ {
		if i == len(lines) || lines[i] != lines[i-1]+1 {
			runs, first = append(runs, f.numberRange(lines[first], lines[i-1])), i
		}
	}
	switch list := strings.Join(runs, ", "); {
	case len(runs) > mostRuns:
		return fmt.Sprintf("%d lines in %s", len(lines), f.numberRange(lines[0], lines[len(lines)-1]))
	case f.IsIncluded(lines[0]):
		return list
	case len(lines) == 1:
		return "line " + list
	default:
		return "lines " + list
	}
}

// NameRange words the lines from one to another of the same file: "lines 2-5", "body.inc:2-5".
func (f *File) NameRange(first, last int) string {
	switch {
	case first == last || f.HasPlaces():
		return f.NameLines(first, last)
	case f.IsIncluded(first):
		return f.numberRange(first, last)
	}
	return "lines " + f.numberRange(first, last)
}

func (f *File) numberRange(first, last int) string {
	if first == last {
		return f.Number(first)
	}
	if in := f.IncludeAt(last); in != nil {
		last -= in.First - 1
	}
	return f.Number(first) + "-" + strconv.Itoa(last)
}

// AddInclude notes that the lines from first on are those of an included file.
func (f *File) AddInclude(path string, first int, system bool) {
	name := filepath.Base(path)
	if name == filepath.Base(f.Name) || slices.ContainsFunc(f.Includes, func(other Include) bool { return other.Name == name }) {
		name = path
	}
	f.Includes = append(f.Includes, Include{path, Printable(name), first, len(f.Lines) + 1, system})
}
