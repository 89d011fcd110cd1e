package syntax

import (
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

// GoesBySource reports whether a bare number is a line of the high-level source, and not of the file.
func (f *File) GoesBySource() bool { return f.HasPlaces() && (f.Excerpt || f.HasOrigins()) }

// Counted returns the number that users and scripts know a line by. That of a place may be 0.
func (f *File) Counted(line int) int {
	if f.GoesBySource() {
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

// LinesAt returns the instructions' lines, in a file with places, that some text names: their Key, their
// place, their Counted number or their address.
func (f *File) LinesAt(key string) (lines []int) {
	name, ordinal := key, 0
	if slash := strings.LastIndexByte(key, '/'); slash > 0 {
		if n, err := strconv.Atoi(key[slash+1:]); err == nil {
			name, ordinal = key[:slash], n
		}
	}
	colon := strings.LastIndexByte(name, ':')
	number, _ := strconv.Atoi(name[colon+1:])
	address, err := strconv.ParseUint(key, 0, 64)
	addressed := err == nil && f.Listing && strings.HasPrefix(key, "0x")
	x := f.index()
	for i, place := range f.Places {
		line := i + 1
		if x.first[line] < 0 || ordinal > 0 && int(max(x.ordinals[line], 1)) != ordinal {
			continue
		}
		if place.Line == 0 && place.File == name || addressed && f.Statements[x.first[line]].Address == address ||
			f.Counted(line) == number && number > 0 && (colon < 0 || place.File == name[:colon]) {
			lines = append(lines, line)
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

// Number writes a line for a column of line numbers: "4", "body.inc:4" or, for the second instruction
// that its function has from a line of source, "dot.c:12/2".
func (f *File) Number(line int) string {
	if f.HasPlaces() && !f.Excerpt && f.index().ordinals[line] > 0 {
		return fmt.Sprintf("%s/%d", f.Places[line-1], f.index().ordinals[line])
	} else if f.HasPlaces() {
		return f.Places[line-1].String()
	}
	if in := f.IncludeAt(line); in != nil {
		return in.Name + ":" + strconv.Itoa(line-in.First+1)
	}
	return strconv.Itoa(line)
}

// NameLines words one or more lines briefly: "line 4", "lines 2-5, 9", "line 4, body.inc:2-3" or,
// where they are too scattered to list, "12 lines in 30-80". A compiler's output is named by its
// source first: "dot.c:12, asm lines 40-42".
func (f *File) NameLines(lines ...int) string {
	if f.HasOrigins() && !f.HasPlaces() {
		if sources := f.SourcesOf(lines...); sources != nil {
			return listPlaces(sources) + ", " + strings.Replace(f.NameOwnLines(lines...), "line", "asm line", 1)
		}
	}
	return f.NameOwnLines(lines...)
}

// NameOwnLines is NameLines without the source, where the file's lines have numbers.
func (f *File) NameOwnLines(lines ...int) string {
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
	case f.HasPlaces() && f.NameSources(first, last) != "":
		return f.NameSources(first, last)
	case first == last || f.HasPlaces() && f.Places[first-1] == f.Places[last-1]:
		return f.NameOwnLines(first)
	case f.HasPlaces():
		return f.Places[first-1].String() + " to " + f.Places[last-1].after(f.Places[first-1])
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
