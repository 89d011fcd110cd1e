package origin

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Sources holds the lines of the files that code was compiled from.
type Sources map[source][]string

type source struct{ path, product string }

// Text returns a line of the source from which a product, such as a binary, was made; or "".
func (s Sources) Text(place object.Place, product string) string {
	const longest = 200
	key := source{place.Path, product}
	lines, ok := s[key]
	if !ok {
		lines = key.read()
		s[key] = lines
	}
	if place.Line < 1 || place.Line > len(lines) {
		return ""
	}
	line := strings.ReplaceAll(strings.TrimRight(lines[place.Line-1], " \t\r"), "\t", "    ")
	return syntax.Printable(strings.ToValidUTF8(line[:min(len(line), longest)], ""))
}

// read returns no lines for a file that has changed since the build, as they may have moved. Nor does
// it for one that is not named like source: a binary can name any file, and a recording may be shared.
// A product with no path is being made now.
func (s source) read() []string {
	const largest = 32 << 20
	real, err := filepath.EvalSymlinks(filepath.FromSlash(s.path))
	if err != nil || !isSource(s.path) || !isSource(filepath.ToSlash(real)) {
		return nil
	}
	written, err := os.Stat(real)
	if err != nil {
		return nil
	}
	if built, err := os.Stat(s.product); s.product != "" && (err != nil || written.ModTime().After(built.ModTime())) {
		return nil
	}
	data, err := syntax.ReadFile(real, largest)
	if err != nil {
		return nil
	}
	text, _ := syntax.Decode(data)
	return strings.Split(text, "\n")
}

func isSource(file string) bool {
	const endings = ".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .inl .ipp .cppm .cu .hip .cl .m .mm .s .asm " +
		".go .rs .zig .swift .d .nim .odin .ispc .f .for .f90 .f95 .f03 .f08 .adb .ads .pas .ml .hs"
	return slices.Contains(strings.Fields(endings), strings.ToLower(path.Ext(file)))
}

// Beside returns a table for a file of text, which may be a stranger's. It shows the lines only of
// sources that the text could include.
func Beside(file *syntax.File, permits func(path string) bool) *Table {
	t, sources, found := NewTable(file), Sources{}, map[string]string{}
	if edited, ok := file.Flags.Unsaved[file.Name]; ok && file.Flags.Compiled != "" {
		text, _ := syntax.Decode(edited)
		sources[source{path: file.Name}] = strings.Split(text, "\n")
	}
	t.Text = func(place object.Place) string {
		path, tried := found[place.Path]
		if !tried {
			path = filepath.FromSlash(place.Path)
			if _, err := os.Stat(path); err != nil && !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file.Name), path)
			}
			if file.Flags.Compiled != "" && isSamePath(path, file.Name) {
				path = file.Name
			} else if !permits(path) {
				path = ""
			}
			found[place.Path] = path
		}
		product := file.Name
		if _, err := os.Stat(product); err != nil || file.Flags.Compiled != "" { // it comes from a pipe, or a compiler
			product = ""
		}
		return sources.Text(object.Place{Path: path, Line: place.Line}, product)
	}
	return t
}

func isSamePath(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}
