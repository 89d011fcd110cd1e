package grade

// A submission may read its own files and those that the teacher names. Its own are listed before
// it is read, without following a link, and an included file must be on that list by its real path.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Submissions returns the files and folders to be graded. Each path names one, except that a
// folder which is named alone and holds several programs is the class.
func (s *Spec) Submissions(paths []string) (submissions []string, err error) {
	for _, path := range paths {
		found := []string{filepath.Clean(path)}
		if _, err := os.Lstat(path); err != nil {
			// Windows' shells leave patterns to the program.
			if found, _ = filepath.Glob(path); found == nil {
				return nil, err
			}
		}
		submissions = append(submissions, found...)
	}
	if len(submissions) == 1 && s.isClass(submissions[0]) {
		class := submissions[0]
		entries, err := os.ReadDir(class)
		if submissions = nil; err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !isLitter(entry.Name()) {
				submissions = append(submissions, filepath.Join(class, entry.Name()))
			}
		}
	}
	teachers := s.teachersFiles()
	if submissions = slices.DeleteFunc(submissions, func(path string) bool { return !isLink(path) && teachers[realPath(path)] }); len(submissions) == 0 {
		return nil, errors.New("there are no submissions here, but only the grading file and the files that it names")
	}
	return submissions, checkApart(submissions)
}

// checkApart refuses a submission that lies within another, which could then read it.
func checkApart(submissions []string) error {
	byPath := map[string]string{}
	for _, path := range submissions {
		if !isLink(path) {
			byPath[realPath(path)] = path
		}
	}
	for _, path := range submissions {
		for inner, outer := "", realPath(filepath.Dir(path)); outer != inner; inner, outer = outer, filepath.Dir(outer) {
			if other := byPath[outer]; other != "" && other != path {
				return fmt.Errorf("%s lies within %s, so they cannot both be submissions", path, other)
			}
		}
	}
	return nil
}

// teachersFiles lists the real paths of the grading file and of those that it names.
func (s *Spec) teachersFiles() map[string]bool {
	files := map[string]bool{realPath(s.path): true}
	for _, path := range slices.Concat(s.harness, s.includes) {
		files[realPath(path)] = true
	}
	if machines.IsFile(s.cpu) {
		files[realPath(s.cpu)] = true
	}
	return files
}

// realPath returns an absolute path without links, or "" if there is no such file.
func realPath(path string) string {
	path, err := filepath.EvalSymlinks(path)
	if err == nil && !filepath.IsAbs(path) {
		here, _ := os.Getwd()
		here, err = filepath.EvalSymlinks(here)
		path = filepath.Join(here, path)
	}
	if err != nil {
		return ""
	}
	return path
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// isLitter knows what editors, archivers and version control leave in a folder.
func isLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func isSource(path string) bool {
	return slices.Contains([]string{".s", ".asm", ".mips", ".riscv"}, strings.ToLower(filepath.Ext(path)))
}

// filesUnder lists the ordinary files in a folder, at any depth, up to a number. It leaves out any
// that is named like one of the teacher's, which takes its place.
func (s *Spec) filesUnder(folder string, most int) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		replaced := func(teachers string) bool { return filepath.Base(teachers) == entry.Name() }
		switch most--; {
		case err != nil || path == ".":
			return err
		case most < 0:
			return fmt.Errorf("the folder holds more than the limit of %d files", MaxFiles)
		case isLitter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isLitter(entry.Name()) && entry.Type().IsRegular() && !slices.ContainsFunc(slices.Concat(s.harness, s.includes), replaced):
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	return files, err
}

// outline finds, without assembling it, the labels that a source defines (1), the names that it
// exports (2), the files that it includes (3), and its macros and constants (4).
var outline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:([\w.$]+)[ \t]*:|\.globa?l[ \t]+([\w.$]+)|[.#](?:include|import)[ \t]+"?([^"\s;]+)|\.(macro|eqv|equ)\b)`)
})

// sketch is what outline finds.
type sketch struct {
	labels, exports, includes []string
	defines                   bool
}

func sketchOf(path string) (s sketch) {
	data, _ := syntax.ReadFile(path, MaxSourceBytes) // what is wrong is said when it is assembled
	text, _ := syntax.Decode(data)
	for _, found := range outline().FindAllStringSubmatch(text, -1) {
		switch {
		case found[1] != "":
			s.labels = append(s.labels, found[1])
		case found[2] != "":
			s.exports = append(s.exports, found[2])
		case found[3] != "":
			s.includes = append(s.includes, filepath.Base(found[3]))
		default:
			s.defines = true
		}
	}
	return s
}

func isEntry(label string) bool { return label == "main" || label == "_start" || label == "__start" }

func (s sketch) hasEntry() bool { return slices.ContainsFunc(s.labels, isEntry) }

// isClass reports whether a folder's sources cannot be one program: two of them have an entry
// point, export the same label or define a function that a case calls. A source that has nothing
// for another to use is taken to start at its top.
func (s *Spec) isClass(folder string) bool {
	if s.sources != nil {
		if _, err := os.Lstat(filepath.Join(folder, s.sources[0])); err == nil {
			return false
		}
	}
	files, _ := s.filesUnder(folder, 100*MaxFiles)
	var sketches []sketch
	included, called, offered := map[string]bool{}, map[string]bool{}, map[string]bool{}
	files = slices.DeleteFunc(files, func(path string) bool { return !isSource(path) })
	for i, path := range files {
		sketches = append(sketches, sketchOf(path))
		for _, name := range sketches[i].includes {
			included[name] = true
		}
	}
	for _, c := range s.Cases {
		called[c.call] = true
	}
	for i, sketch := range sketches {
		offers := slices.DeleteFunc(slices.Clone(sketch.labels), func(label string) bool {
			return isEntry(label) || !called[label] && !slices.Contains(sketch.exports, label)
		})
		if sketch.hasEntry() || len(offers) == 0 && !included[filepath.Base(files[i])] && (!sketch.defines || sketch.labels != nil) {
			offers = append(offers, "main")
		}
		if slices.ContainsFunc(offers, func(name string) bool { return offered[name] }) {
			return true
		}
		for _, name := range offers {
			offered[name] = true
		}
	}
	return false
}

// filesOf returns the sources of a submission, in the order in which they are linked, and all the
// files that it may include.
func (s *Spec) filesOf(submission string) (sources, own []string, err error) {
	info, err := os.Lstat(submission)
	switch {
	case err != nil:
		return nil, nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, nil, fmt.Errorf("%s is a link, which could lead to someone else's work\nhand in the file itself", submission)
	case !info.IsDir():
		return []string{submission}, []string{submission}, nil
	}
	if own, err = s.filesUnder(submission, MaxFiles); err != nil {
		return nil, nil, err
	}
	if s.sources == nil {
		if sources = rootSources(own); sources == nil {
			err = fmt.Errorf("%s holds no assembly\nhand in a file whose name ends in .s or .asm", submission)
		}
		return sources, own, err
	}
	for _, name := range s.sources {
		// An archive often unpacks into one more folder, so the shortest path that ends so is taken.
		best := ""
		for _, path := range own {
			if strings.HasSuffix(string(filepath.Separator)+path, string(filepath.Separator)+filepath.Clean(name)) && (best == "" || len(path) < len(best)) {
				best = path
			}
		}
		if best == "" {
			return nil, nil, fmt.Errorf("%s has no file called %s", submission, name)
		}
		sources = append(sources, best)
	}
	return sources, own, nil
}

// rootSources returns the sources that no other includes, with that of the entry point first.
func rootSources(files []string) []string {
	var first, rest []string
	included := map[string]bool{}
	for _, path := range files {
		if !isSource(path) {
			continue
		}
		sketch := sketchOf(path)
		for _, name := range sketch.includes {
			included[name] = included[name] || name != filepath.Base(path)
		}
		if sketch.hasEntry() || len(sketch.exports) == 0 && !sketch.defines {
			first = append(first, path)
		} else {
			rest = append(rest, path)
		}
	}
	all := append(first, rest...)
	if roots := slices.DeleteFunc(slices.Clone(all), func(path string) bool { return included[filepath.Base(path)] }); len(roots) > 0 {
		return roots
	}
	return all
}
