// Package origin finds the line of high-level source that an instruction was compiled from, and
// that line's text.
package origin

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Users returns the lines that an instruction was inlined through, from the innermost that is not in
// a language's own library. A user can act on v[i] in a loop, and not on stl_vector.h.
func Users(places []object.Place) []object.Place {
	return places[max(0, slices.IndexFunc(places, func(p object.Place) bool { return !isLibrary(p.Path) })):]
}

func isLibrary(file string) bool {
	folders := []string{
		"/usr/include/", "-linux-gnu/include/", "/include/c++/", "/lib/gcc", "/lib/clang/",
		"/rustc/", "/rust/deps/", "/lib/rustlib/",
		"/go/src/", "/lib/go-", "/lib/golang/", "/libexec/src/", "/golang.org/toolchain@",
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(file, folder) })
}

// Name is what messages call a file. It also takes the paths of a compiler that ran on Windows.
func Name(path string) string { return syntax.Printable(path[strings.LastIndexAny(path, `/\`)+1:]) }

// Table adds origins to a file, each once.
type Table struct {
	file    *syntax.File
	numbers map[entry]int32
	// Text, if set, gives the text of a line that has none yet.
	Text func(object.Place) string
}

type entry struct {
	object.Place
	caller int32
}

func NewTable(file *syntax.File) *Table { return &Table{file: file, numbers: map[entry]int32{}} }

// Add returns the Statement.Origin of an instruction that comes from the first of some lines, and was
// inlined through the rest. Text is the first's, if that is known.
func (t *Table) Add(places []object.Place, text string) (number int32) {
	own := Users(places)
	for _, place := range slices.Backward(own) {
		e := entry{place, number}
		if number = t.numbers[e]; number == 0 {
			o := syntax.Origin{File: Name(place.Path), Line: place.Line, Caller: e.caller}
			if t.Text != nil {
				o.Text = t.Text(place)
			}
			t.file.Origins = append(t.file.Origins, o)
			number = int32(len(t.file.Origins))
			t.numbers[e] = number
		}
	}
	if text != "" && len(own) == len(places) && number > 0 {
		t.file.Origins[number-1].Text = syntax.Printable(text)
	}
	return number
}
