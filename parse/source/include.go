package source

// Source may be a stranger's, and an error quotes the line that it is on. So a file is included
// only if it is named like source and lies in a folder that the user has pointed to. Both are
// judged after following links.

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// includable are the endings of assembly, its data and its headers.
const includable = " .s .sx .asm .inc .i .h .data .def .mac .macro .macros .nasm .masm .yasm .mips .riscv .rv .inl "

// includer finds and loads the files that a source includes, each once.
type includer struct {
	file         *syntax.File
	units        []*cpp.Source // the sources to be linked
	named        int           // how many of those the user named
	main         *cpp.Source   // the one of them that is being read
	preprocessed bool
	located      bool                   // a statement names a line of high-level source
	system       func() []string        // the folders of the system's headers
	found        map[string]*cpp.Source // by the path tried; nil if there is no such file
	loaded       map[string]*cpp.Source // by the path without links
	screened     map[*cpp.Source]bool   // known to have nothing for the preprocessor
	included     map[*cpp.Source]bool   // by .include
	bytes        int                    // of all that are loaded
	reads        int                    // lines, counted each time that their file is included
}

func newIncluder(f *syntax.File, lines []string) *includer {
	main := &cpp.Source{Path: f.Name, Lines: lines, First: 1}
	return &includer{
		file: f, units: []*cpp.Source{main}, main: main, bytes: len(f.Text),
		found: map[string]*cpp.Source{}, loaded: map[string]*cpp.Source{}, screened: map[*cpp.Source]bool{}, included: map[*cpp.Source]bool{},
	}
}

// linesOf numbers the lines of a file that is not preprocessed.
func linesOf(source *cpp.Source) iter.Seq[cpp.Line] {
	return func(yield func(cpp.Line) bool) {
		for i, text := range source.Lines {
			if !yield(cpp.Line{Text: text, Number: source.First + i}) {
				return
			}
		}
	}
}

// open returns the file that an .include or .import on a line names.
func (in *includer) open(line int, argument string) (*cpp.Source, error) {
	name := strings.Trim(argument, `"'<>`)
	if name == "" {
		return nil, errors.New("expected a file's name")
	}
	beside := filepath.Dir(in.file.Where(line).File)
	// GNU as looks only in the working folder and the -I folders, and the classroom's assemblers
	// only beside the source.
	near, nearErr := in.search(name, []string{beside, filepath.Dir(in.main.Path)}, nil)
	far, farErr := in.search(name, append([]string{"."}, in.file.Flags.Folders...), nil)
	switch {
	case near != nil && far != nil && !slices.Equal(near.Lines, far.Lines):
		return nil, &syntax.SpanError{Message: fmt.Sprintf("%s could be %s or %s, which differ", name, near.Path, far.Path), Hint: "rename one, or run pipescope in the source's folder"}
	case near != nil || far != nil:
		return cmp.Or(near, far), nil
	}
	return nil, cmp.Or(nearErr, farErr)
}

// openHeader returns the file that an #include names, seeking it where gcc does.
func (in *includer) openHeader(r cpp.Request) (*cpp.Source, error) {
	folders, system := in.file.Flags.Folders, in.system()
	if r.Next {
		holds := func(folder string) bool { return isUnder(r.From.Path, folder) }
		if i := slices.IndexFunc(system, holds); i >= 0 && r.From.System {
			folders, system = nil, system[i+1:]
		} else {
			folders = folders[slices.IndexFunc(folders, holds)+1:]
		}
	} else if beside := []string{filepath.Dir(r.From.Path)}; !r.Angled && r.From.System {
		folders, system = nil, slices.Concat(beside, system)
	} else if !r.Angled {
		folders = slices.Concat(beside, folders)
	}
	return in.search(r.Name, folders, system)
}

func (in *includer) search(name string, folders, system []string) (*cpp.Source, error) {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if err := checkIncludable(name, name); err != nil {
		return nil, err
	}
	if filepath.IsAbs(name) {
		folders, system = []string{""}, nil
	} else if !filepath.IsLocal(name) {
		system = nil
	}
	missing := &syntax.SpanError{Message: "cannot find " + name, Hint: "name its folder with -I"}
	for i, folder := range slices.Concat(folders, system) {
		path := filepath.Join(folder, name)
		source, tried := in.found[path]
		if !tried {
			var err error
			if source, err = in.load(name, path, i >= len(folders)); errors.Is(err, errOutside) {
				missing.Message, missing.Hint = name+" "+errOutside.Error(), "if it is safe to read, name its folder with -I"
				continue
			} else if err != nil {
				return nil, err
			}
			in.found[path] = source
		}
		if source == nil {
			missing.Sought = append(missing.Sought, path)
			continue
		}
		if in.reads += len(source.Lines) + 1; in.reads > 4*syntax.MaxLines {
			return nil, fmt.Errorf("includes are read for more than the limit of %d lines", 4*syntax.MaxLines)
		}
		return source, nil
	}
	if in.file.Flags.Permits != nil { // whether it exists is not told
		missing.Message, missing.Hint = name+" is not among the files that this program may include", ""
	}
	return nil, missing
}

var errOutside = errors.New("is not read, since it lies outside the source's folder, the working folder and the -I folders")

// load reads the file at a path, or returns nil if there is none.
func (in *includer) load(name, path string, system bool) (*cpp.Source, error) {
	real, err := realPath(path)
	// A missing file is judged by its path too, so that the answer tells nothing of other folders.
	if permits := in.file.Flags.Permits; permits != nil && !permits(real) || permits == nil && !system && !isNear(in.file, real) {
		return nil, errOutside
	}
	if err != nil {
		return nil, nil
	}
	if err := checkIncludable(name, real); err != nil {
		return nil, err
	}
	return in.loadOnce(path, real, system)
}

// loadOnce reads a file that may be read, given its path with and without links.
func (in *includer) loadOnce(path, real string, system bool) (*cpp.Source, error) {
	if len(in.loaded) == 0 {
		if own, err := realPath(in.file.Name); err == nil {
			in.loaded[own] = in.units[0]
		}
	}
	if source := in.loaded[real]; source != nil {
		return source, nil
	}
	if len(in.file.Includes) == syntax.MaxIncludes {
		return nil, fmt.Errorf("the source includes more than the limit of %d files", syntax.MaxIncludes)
	}
	data, err := syntax.ReadFile(real, syntax.MaxFileBytes)
	if edited, ok := in.file.Flags.Unsaved[path]; ok {
		data, err = edited, nil
	}
	if in.bytes += len(data); in.bytes > syntax.MaxFileBytes {
		err = syntax.TooLarge(in.file.Name, syntax.MaxFileBytes)
	}
	if err != nil {
		return nil, err
	}
	source := &cpp.Source{Path: path, First: len(in.file.Lines) + 1, System: system}
	if _, source.Lines, err = in.file.Load(path, data); err != nil {
		in.file.Lines = in.file.Lines[:source.First-1]
		return nil, err
	}
	in.file.AddInclude(path, source.First, system)
	in.loaded[real] = source
	return source, nil
}

func checkIncludable(name, path string) error {
	if chars.HasWord(includable, strings.ToLower(filepath.Ext(path))) {
		return nil
	}
	return &syntax.SpanError{
		Message: name + " is not read, since it is not named like assembly, its data or a header",
		Hint:    "an included file's name ends in one of" + strings.TrimRight(includable, " "),
	}
}

// Origins returns the table for a file's origins. It reads only sources that lie where included files may.
func Origins(f *syntax.File) *origin.Table {
	return origin.Beside(f, func(path string) bool {
		real, err := realPath(path)
		return err == nil && f.Flags.Permits == nil && isNear(f, real)
	})
}

// isNear reports whether a path without links lies under a source's folder, the working folder or a -I folder.
func isNear(f *syntax.File, path string) bool {
	folders := append([]string{filepath.Dir(f.Name), "."}, f.Flags.Folders...)
	for _, linked := range f.Flags.Linked {
		folders = append(folders, filepath.Dir(linked))
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder, err := realPath(folder)
		return err == nil && isUnder(path, folder)
	})
}

// realPath returns an absolute path without links. If the file is missing, that is an error,
// and the links are followed as far as its folders exist.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err == nil {
			here, err = filepath.EvalSymlinks(here) // or ../ would lead back along the link
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(here, path)
	}
	real, err := filepath.EvalSymlinks(path)
	if folder := filepath.Dir(path); err != nil && folder != path {
		real, _ = realPath(folder)
		real = filepath.Join(real, filepath.Base(path))
	}
	return real, err
}

func isUnder(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
