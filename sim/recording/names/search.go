package names

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/sim/recording"
)

// Mapping is part of a file in a process's memory.
type Mapping struct {
	recording.Range
	Offset uint64 // in the file, of From
	Path   string // or a name that is no file's, such as [vdso]; empty for generated code
}

// ParseMapping reads a line of /proc/PID/maps, such as "55d0-55d2 r-xp 00002000 fd:01 1234   /bin/cat".
func ParseMapping(line string) (m Mapping, permissions string, ok bool) {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
	from, to, ok := strings.Cut(fields[0], "-")
	if !ok || len(fields) < 5 || len(fields[1]) != 4 {
		return m, "", false
	}
	m.From, _ = strconv.ParseUint(from, 16, 64)
	m.To, _ = strconv.ParseUint(to, 16, 64)
	m.Offset, _ = strconv.ParseUint(fields[2], 16, 64)
	if len(fields) == 6 {
		m.Path = strings.TrimLeft(fields[5], " ")
	}
	return m, fields[1], true
}

// Search seeks a function in a program and, only if it is not there, in the libraries that it loads.
type Search struct {
	program, function string
	files             map[string]*searched
	foundIn           string // the first file that has it
}

// Found is what a file has of the function.
type Found struct {
	Functions []Function
	// In Go's runtime, if the file has that too: where a thread takes up a goroutine, and where it goes to find one.
	Gogo, Schedule uint64
}

type searched struct {
	Found
	err      error
	segments []object.Segment
	dynamic  bool
}

// NewSearch searches the program, whose path must be as its mappings will give it.
func NewSearch(program, function string) *Search {
	s := &Search{program: program, function: function, files: map[string]*searched{}}
	s.read(program)
	return s
}

func (s *Search) read(path string) *searched {
	if known, ok := s.files[path]; ok {
		return known
	}
	f := &searched{}
	s.files[path] = f
	var file *object.File
	if file, f.err = object.Open(path); f.err != nil {
		return f
	}
	defer file.Close()
	f.segments, f.dynamic = file.Segments, file.Interpreter != ""
	if f.Functions, f.err = Find(file, s.function); f.Functions == nil {
		if f.err == nil && path == s.program { // only the program's reason is ever told
			f.err = whyAbsent(file, path, s.function)
		}
		return f
	}
	if s.foundIn == "" {
		s.foundIn = path
	}
	for _, symbol := range file.Symbols() {
		switch symbol.Name {
		case "gogo":
			f.Gogo = symbol.Address
		case "runtime.schedule":
			f.Schedule = symbol.Address
		}
	}
	if f.Schedule == 0 {
		f.Gogo = 0
	}
	return f
}

// In returns what lies in a mapping, at its addresses in the process.
func (s *Search) In(m Mapping) (found Found) {
	if !filepath.IsAbs(m.Path) || s.foundIn == s.program && m.Path != s.program {
		return found
	}
	// The loader has a strlen and a malloc of its own, which are not the ones meant.
	if strings.HasPrefix(filepath.Base(m.Path), "ld-linux") && !strings.HasPrefix(s.function, "_") {
		return found
	}
	f := s.read(m.Path)
	mapped := func(linked uint64) uint64 {
		for _, segment := range f.segments {
			address := m.From + segment.Offset + linked - segment.Address - m.Offset
			if linked != 0 && linked-segment.Address < segment.Size && m.From <= address && address < m.To {
				return address
			}
		}
		return 0
	}
	for _, function := range f.Functions {
		if function.Address = mapped(function.Address); function.Address != 0 {
			found.Functions = append(found.Functions, function)
		}
	}
	found.Gogo, found.Schedule = mapped(f.Gogo), mapped(f.Schedule)
	return found
}

// Absent reports whether no file so far has the function.
func (s *Search) Absent() bool { return s.foundIn == "" }

// Hopeless refuses a program that lacks the function, and loads no library that could have it.
func (s *Search) Hopeless() error {
	if program := s.files[s.program]; !program.dynamic {
		return program.err
	}
	return nil
}

// WhyNeverCalled returns the reason, if there is one, why the program could not call the function.
func (s *Search) WhyNeverCalled() error {
	err := s.files[s.program].err
	if s.foundIn != "" && !errors.Is(err, ErrInlined) {
		file, err := object.Open(s.foundIn)
		if err != nil {
			return nil
		}
		defer file.Close()
		if err := inlined(file, s.function); err != nil {
			return fmt.Errorf("%s was never called, since %w", s.function, err)
		}
		return nil
	} else if errors.Is(err, ErrMissing) && len(s.files) > 1 {
		return inLibrariesToo{err}
	}
	return err
}

// inLibrariesToo is an error that wraps ErrMissing, with the libraries added to its first line.
type inLibrariesToo struct{ error }

func (e inLibrariesToo) Error() string {
	return strings.Replace(e.error.Error(), "\n", ", nor has any library that it loaded\n", 1)
}

func (e inLibrariesToo) Unwrap() error { return e.error }
