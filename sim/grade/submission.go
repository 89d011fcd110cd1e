package grade

// A submission may read its own files and those that the teacher names. Its own are listed before
// it is read, without following a link, and an included file must be on that list by its real path.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines"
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

// isClass reports whether a folder's sources cannot be one program, since two of them claim the same
// name. If the teacher has named the sources, one copy of the first, at the top, settles it.
func (s *Spec) isClass(folder string) bool {
	files, _ := s.filesUnder(folder, 100*MaxFiles)
	if s.sources != nil && slices.Equal(endingIn(files, s.sources[0]), []string{filepath.Join(folder, s.sources[0])}) {
		return false
	}
	sketches, included := sketchAll(files)
	claimed := map[string]bool{}
	for _, sketch := range sketches {
		claims := sketch.claims(included[filepath.Base(sketch.path)])
		for _, c := range s.Cases {
			if slices.Contains(sketch.labels, c.call) { // whether or not the student has exported it
				claims = append(claims, c.call)
			}
		}
		if slices.ContainsFunc(claims, func(name string) bool { return claimed[name] }) {
			return true
		}
		for _, name := range claims {
			claimed[name] = true
		}
	}
	return false
}

// endingIn returns the paths that end in a name, the shortest first.
func endingIn(paths []string, name string) (found []string) {
	const separator = string(filepath.Separator)
	for _, path := range paths {
		if strings.HasSuffix(separator+path, separator+filepath.Clean(name)) {
			found = append(found, path)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(a) - len(b) })
	return found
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
		if sources = rootSources(own); len(sources) == 0 {
			err = fmt.Errorf("%s holds no assembly\nhand in a file whose name ends in .s or .asm", submission)
		}
		return sources, own, err
	}
	for _, name := range s.sources {
		found := endingIn(own, name) // an archive often unpacks into one more folder
		if found == nil {
			return nil, nil, fmt.Errorf("%s has no file called %s", submission, name)
		}
		sources = append(sources, found[0])
	}
	return sources, own, nil
}
