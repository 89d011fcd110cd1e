package names

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/syntax"
)

// usersPlace chooses among the lines that an instruction was inlined through: the innermost that is
// not in a language's own library. A user can act on v[i] in a loop, and not on stl_vector.h.
func usersPlace(places []object.Place) object.Place {
	i := slices.IndexFunc(places, func(p object.Place) bool { return !isLibrary(p.Path) })
	return places[max(i, 0)]
}

func isLibrary(file string) bool {
	folders := []string{
		"/usr/include/", "-linux-gnu/include/", "/include/c++/", "/lib/gcc", "/lib/clang/",
		"/rustc/", "/rust/deps/", "/lib/rustlib/",
		"/go/src/", "/lib/go-", "/lib/golang/", "/libexec/src/", "/golang.org/toolchain@",
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(file, folder) })
}

// withoutFolder also takes the paths of a compiler that ran on Windows.
func withoutFolder(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// sources holds the lines of each file that a binary was compiled from.
type sources map[source][]string

type source struct{ path, binary string }

// text returns a line of source, or "".
func (s sources) text(place object.Place, binary string) string {
	const longest = 200
	key := source{place.Path, binary}
	lines, ok := s[key]
	if !ok {
		lines = key.read()
		s[key] = lines
	}
	if place.Line > len(lines) {
		return ""
	}
	line := strings.ReplaceAll(strings.TrimRight(lines[place.Line-1], " \t\r"), "\t", "    ")
	return syntax.Printable(strings.ToValidUTF8(line[:min(len(line), longest)], ""))
}

// read returns no lines for a file that has changed since the build, as they may have moved. Nor does
// it for one that is not named like source: a binary can name any file, and a recording may be shared.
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
	if built, err := os.Stat(s.binary); err != nil || written.ModTime().After(built.ModTime()) {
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
	const endings = ".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .inl .ipp .cppm .cu .m .mm .s .asm " +
		".go .rs .zig .swift .d .nim .odin .ispc .f .for .f90 .f95 .f03 .f08 .adb .ads .pas .ml .hs"
	return slices.Contains(strings.Fields(endings), strings.ToLower(path.Ext(file)))
}
