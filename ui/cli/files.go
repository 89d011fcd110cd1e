package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/binary"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/compile"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/replay"
	"github.com/pipescope/pipescope/sim/trace"
	"github.com/pipescope/pipescope/ui/interrupt"
	"github.com/pipescope/pipescope/ui/tui/session"
)

const standardInput = "-"

// source is a file that the user named: text to parse, a recording, or another simulator's log.
type source struct {
	name      string
	path      string // empty if there is nothing to watch
	data      []byte
	trace     *trace.Trace      // if set, it must be closed
	recording *replay.Recording // its file stays open
}

// plan makes the choices that the options leave open.
func (s source) plan(options job.Options) (*job.Plan, error) {
	if s.recording != nil {
		return job.Replaying(s.recording, options)
	}
	return job.Open(s.name, s.data, options)
}

// readSource is readInput for the commands that need assembly.
func (f *simFlags) readSource(path string) (source, error) {
	s, err := f.readInput(path)
	if s.trace != nil {
		s.close()
		return s, fmt.Errorf("%s is a pipeline trace, and this command needs assembly", s.name)
	}
	return s, err
}

// readInput reads a file or standard input. Of a trace only the start is read.
func (f *simFlags) readInput(path string) (s source, err error) {
	s, file := source{name: session.StandardInput}, os.Stdin
	if path != standardInput {
		if file, err = os.Open(path); err != nil {
			return s, err
		}
		defer func() {
			if s.trace == nil && s.recording == nil {
				file.Close()
			}
		}()
		s.name = path
	}
	var size int64
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if size = info.Size(); path != standardInput {
			s.path = path
		}
	}
	switch language := compile.LanguageOf(s.name); {
	case language != nil && f.compilers == nil:
		return s, fmt.Errorf("%s is %s, and this command needs assembly\ncompile it first; only the explorer, report and why do that", s.name, language.Name)
	case language != nil && s.path == "":
		return s, fmt.Errorf("%s is not an ordinary file, which a compiler needs", s.name)
	case language != nil:
		s.data, err = syntax.ReadFile(s.path, syntax.MaxFileBytes)
		return s, err
	}
	head, err := io.ReadAll(io.LimitReader(file, trace.HeadBytes))
	if err != nil {
		return s, err
	}
	rest := io.Reader(file)
	if len(head) < trace.HeadBytes { // a terminal would wait for a second end of file
		rest = bytes.NewReader(nil)
	}
	if recording.Is(head) {
		if s.path = ""; size == 0 {
			return s, fmt.Errorf("%s is a recording, which cannot be read from a pipe; name its file", s.name)
		}
		debug.SetGCPercent(50) // most of the heap is its code, which stays
		s.recording, err = replay.Open(s.name, file, size)
		return s, err
	}
	if trace.Is(head) {
		s.path = ""
		s.trace, err = trace.Open(s.name, readCloser{io.MultiReader(bytes.NewReader(head), rest), file}, size)
		return s, err
	}
	switch s.data, err = parse.ReadRest(s.name, head, rest, size); {
	case err != nil:
	case binary.Is(s.data):
		s.path = ""
		s.data, err = f.prepareBinary(s.name, s.data)
	case len(s.data) > len(head) && trace.Is(s.data):
		s.path = ""
		s.trace, err = trace.Open(s.name, readCloser{bytes.NewReader(s.data), file}, int64(len(s.data)))
	}
	return s, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

// prepareBinary returns objdump's listing of a binary that needs it, and any other as it is.
func (f *simFlags) prepareBinary(name string, data []byte) ([]byte, error) {
	if f.asItIs {
		return data, nil
	}
	wish, executing := binary.Wish{GPU: f.kernels}, 0
	for _, o := range f.each() {
		if !machines.IsFile(o.CPU) && strings.HasPrefix(o.CPU, "gfx") && wish.CPU == "" {
			wish.GPU, wish.CPU = true, o.CPU
		}
		executing += int(syntax.Truth(o.Executes(data)))
	}
	if executing == len(f.each()) {
		return data, nil
	}
	f.FindLoops = f.FindLoops || executing > 0 // a run of the whole cannot be compared with a loop
	files, err := binary.Outside(name, data, wish)
	if files == nil {
		return data, err
	}
	// Signals wait until objdump's copy of the binary has been removed.
	ctx, catcher := interrupt.Catch(context.Background())
	listing, err := binary.Disassemble(ctx, name, files, f.Region)
	return listing, cmp.Or(catcher.Release(), err)
}

// source reads a file for the one machine that the flags name.
func (f *simFlags) source(path string) (source, job.Options, error) {
	if len(f.cpus) > 1 {
		return source{}, job.Options{}, errors.New("this command takes one --cpu")
	}
	s, err := f.readSource(path)
	return s, f.each()[0], err
}

// assembly is source for the commands that take no recording.
func (f *simFlags) assembly(path string) (source, job.Options, error) {
	s, options, err := f.source(path)
	if s.recording != nil {
		err = fmt.Errorf("%s is a recording, and this command needs assembly", s.name)
	}
	return s, options, err
}

// readProgram reads RISC-V or MIPS sources, linked in the order given, into one program.
func readProgram(paths []string, flags syntax.Flags) (*syntax.File, error) {
	s, _, err := (&simFlags{asItIs: true}).assembly(paths[0])
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		flags.Linked = paths[1:]
	}
	return job.ReadFile(s.name, s.data, flags, machines.Syntaxes(machines.ClassroomArchs())...)
}

// open plans a file's runs on that machine.
func (f *simFlags) open(path string) (*job.Plan, error) {
	s, options, err := f.assembly(path)
	if err != nil {
		return nil, err
	}
	return job.Open(s.name, s.data, options)
}

// read only loads its code.
func (f *simFlags) read(path string) (*program.Program, job.Options, error) {
	s, options, err := f.assembly(path)
	if err != nil {
		return nil, options, err
	}
	p, err := job.Read(s.name, s.data, options)
	return p, options, err
}

// printSource writes a user's text as it is or, to a terminal, without its control characters.
func printSource(text string) error {
	if isTerminal(os.Stdout) {
		text = strings.Map(func(r rune) rune {
			if r == '\n' || r == '\t' {
				return r
			}
			return syntax.PrintableRune(r)
		}, text)
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

func isTerminal(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}

func (s source) close() {
	if s.trace != nil {
		s.trace.Close()
	}
}

// withInputs reads the files that a command was given, which are all traces or none, and closes
// them after use. Sources that need each other's symbols become one, with the others in its flags.
func (f *simFlags) withInputs(paths []string, use func([]source) error) error {
	var sources []source
	for _, path := range paths {
		s, err := f.readInput(path)
		if err != nil {
			return err
		}
		defer s.close()
		sources = append(sources, s)
		switch {
		case (s.trace == nil) != (sources[0].trace == nil):
			return errors.New("a pipeline trace can only be compared with another")
		case s.trace != nil && (f.cpus != nil || !reflect.DeepEqual(f.Options, job.Options{})):
			return fmt.Errorf("%s is a pipeline trace: nothing is simulated, so it takes no machine, settings or region", s.name)
		}
	}
	if f.cflags != nil && !slices.ContainsFunc(sources, func(s source) bool { return compile.LanguageOf(s.name) != nil }) {
		return errors.New("--cflags is for C, C++, Rust or Go source, and none is given")
	}
	if len(sources) < 2 {
		return use(sources)
	}
	together := f.Source
	together.Linked = paths[1:]
	switch {
	case !slices.ContainsFunc(sources[1:], func(s source) bool { return s.path == "" || compile.LanguageOf(s.name) != nil }) && job.Interlinked(sources[0].name, sources[0].data, together):
		f.Source, sources = together, sources[:1]
	case len(sources) > 2:
		return errors.New("two files can be compared; more are taken only if they are RISC-V or MIPS sources that use each other's .globl labels")
	}
	return use(sources)
}
