package grade

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse/binary"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
)

// assembled is a submission, linked with the harness, on the teacher's machine.
type assembled struct {
	*execute.Image
	spec      *Spec
	execution *job.Execution
	entry     int32
	abi       abi
	// otherMachine says that the source needs a change to the machine, so that it cannot be timed.
	otherMachine bool
}

func (s *Spec) assemble(submission string) (*assembled, error) {
	file, err := s.read(submission)
	if err != nil {
		return nil, err
	}
	p, err := program.Load(file)
	if err != nil {
		return nil, err
	}
	plan, err := job.Prepare(p, job.Options{CPU: s.cpu, Settings: s.settings, Execute: true, MaxData: MaxMemory})
	if err != nil {
		return nil, err
	}
	e, err := plan.Execute()
	if err != nil {
		return nil, err
	}
	a := &assembled{Image: e.Image, spec: s, execution: e, entry: e.Image.Entry, abi: abiOf(e.Image.Executable), otherMachine: e.Machine != plan.Machine}
	a.enterAtHarness()
	return a, a.checkLibrary()
}

// read parses a submission's sources and the harness, and blanks their comments, so that none is
// taken for a lesson's.
func (s *Spec) read(submission string) (*syntax.File, error) {
	sources, own, err := s.filesOf(submission)
	if err != nil {
		return nil, err
	}
	for _, path := range sources {
		if err := checkSource(path); err != nil {
			return nil, err
		}
	}
	mains := slices.DeleteFunc(slices.Clone(sources), func(path string) bool { return len(sources) == 1 || !sketchOf(path).hasEntry() })
	// Some dialects start at the top, so whoever has the entry point comes first.
	if slices.ContainsFunc(s.harness, func(path string) bool { return sketchOf(path).hasEntry() }) {
		sources = slices.Concat(s.harness, sources)
	} else {
		sources = slices.Concat(sources, s.harness)
	}
	permitted := map[string]bool{}
	for _, path := range slices.Concat(own, s.harness, s.includes) {
		if info, err := os.Stat(path); err == nil && info.Size() <= MaxSourceBytes {
			permitted[realPath(path)] = true
		}
	}
	flags := syntax.Flags{Dialect: s.dialect, Endian: s.endian, MaxStatements: MaxStatements, Permits: func(path string) bool { return path != "" && permitted[path] }}
	flags.Whole = slices.ContainsFunc(s.Cases, func(c Case) bool { return c.call != "" || c.output != nil || c.status != nil })
	if len(sources) > 1 {
		flags.Linked = sources[1:]
	}
	for _, path := range s.includes {
		flags.Folders = append(flags.Folders, filepath.Dir(path))
	}
	data, err := syntax.ReadFile(sources[0], MaxSourceBytes)
	if err != nil {
		return nil, err
	}
	file, err := job.ReadFile(sources[0], data, flags, machines.Syntaxes(s.archs)...)
	if err != nil {
		return nil, err
	}
	if file.Executable != "" {
		return nil, fmt.Errorf("%s is an executable; hand in its source", syntax.Printable(file.Name))
	}
	if len(mains) > 1 {
		file.Notes = append(file.Notes, fmt.Sprintf("%s and %s each start a program, and only one can run; hand in only one", mains[0], mains[1]))
	}
	for i := range file.Statements {
		if statement := &file.Statements[i]; statement.Kind == syntax.Comment {
			statement.Text = ""
		}
	}
	return file, nil
}

// checkSource names what students hand in by mistake.
func checkSource(path string) error {
	data, err := syntax.ReadFile(path, MaxSourceBytes)
	if err == nil && (binary.Is(data) || syntax.HasPrefix(string(data), "PK\x03\x04", "%PDF", "{\\rtf", "\x1f\x8b")) {
		return fmt.Errorf("%s is an archive, a document or a binary\nhand in the assembly itself, as plain text", path)
	}
	return err
}

// unreadable reports whether an error is this computer's, and not the submission's.
func unreadable(err error) bool {
	return errors.Is(err, fs.ErrPermission)
}

func (a *assembled) inHarness(statement int) bool {
	return slices.Contains(a.spec.harness, a.File.Where(a.File.Statements[statement].Line).File)
}

// enterAtHarness keeps a submission with an entry point of its own from running in the harness's place.
func (a *assembled) enterAtHarness() {
	if a.entry >= 0 && a.inHarness(a.Instructions[a.entry].Statement) {
		return
	}
	for i, s := range a.File.Statements {
		if name, _, _ := strings.Cut(s.Text, "."); s.Kind == syntax.Label && isEntry(name) && a.inHarness(i) {
			a.entry, _ = a.slotAfter(i)
			return
		}
	}
}

// checkLibrary refuses a built-in C function unless the teacher allows those. It would do the
// exercise in two instructions, and a student's text can pass for a compiler's.
func (a *assembled) checkLibrary() error {
	if allowed := a.spec.library; allowed == nil && a.spec.dialect == "gnu" || allowed != nil && *allowed {
		return nil
	}
	for _, in := range a.Instructions {
		if in.BuiltIn != "" {
			return a.ErrorIn(in.Statement, syntax.Faultf("undefined symbol %s", in.BuiltIn).Hinted("this assignment has no C library; its grading file would need library = true"))
		}
	}
	return nil
}

// spelling returns the name that one of some labels has in the program. The linker puts a suffix on
// a private name that several files use, and some dialects ignore case. The harness's label comes
// before a student's of the same name.
func (a *assembled) spelling(name string, labels map[string]bool) (string, error) {
	fits := func(label string) bool {
		return a.Dialect.Textbook && strings.EqualFold(label, name) || a.File.Private[name] != "" && strings.HasPrefix(label, name+".")
	}
	for i, s := range a.File.Statements {
		if s.Kind == syntax.Label && (s.Text == name || fits(s.Text)) && labels[s.Text] && a.inHarness(i) {
			return s.Text, nil
		}
	}
	if labels[name] {
		return name, nil
	}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		if fits(label) {
			return label, nil
		}
	}
	return "", errors.New(syntax.Suggest(name, maps.Keys(labels)))
}

// dataAt returns the address of a label of data, and how far it is from there to the next.
func (a *assembled) dataAt(name string) (address, room uint64, err error) {
	labels := map[string]bool{}
	for _, l := range a.Labels {
		labels[l.Name] = true
	}
	spelt, err := a.spelling(name, labels)
	if err != nil {
		return 0, 0, missing("no data has the label "+name, err)
	}
	address, _ = a.AddressOf(spelt)
	room = assemble.MaxMemory
	for _, l := range a.Labels {
		if l.Address > address {
			room = min(room, l.Address-address)
		}
	}
	return address, room, nil
}

// function returns the slot of the instruction that a label stands before.
func (a *assembled) function(name string) (int32, error) {
	labels := map[string]bool{}
	for _, s := range a.File.Statements {
		if s.Kind == syntax.Label {
			labels[s.Text] = true
		}
	}
	for _, l := range a.Labels {
		delete(labels, l.Name)
	}
	spelt, err := a.spelling(name, labels)
	if err != nil {
		return 0, missing("no function has the label "+name, err)
	}
	slot, ok := a.slotAfter(slices.IndexFunc(a.File.Statements, func(s syntax.Statement) bool { return s.Kind == syntax.Label && s.Text == spelt }))
	if !ok {
		return 0, fmt.Errorf("%s has no instructions", name)
	}
	return slot, nil
}

// missing turns a suggestion of what the teacher may have meant into advice for the student.
func missing(message string, suggestion error) error {
	if near, ok := strings.CutPrefix(suggestion.Error(), "did you mean "); ok {
		message += "\nif " + strings.TrimSuffix(near, "?") + " is meant, rename it"
	}
	return errors.New(message)
}

func (a *assembled) slotAfter(statement int) (slot int32, ok bool) {
	slot = assemble.Finished
	for i, in := range a.Instructions {
		if in.Statement > statement && in.BuiltIn == "" && (slot < 0 || in.Statement < a.Instructions[slot].Statement) {
			slot = int32(i)
		}
	}
	return slot, slot >= 0
}

// errorAt places a fault at the line of an instruction.
func (a *assembled) errorAt(slot int32, err error) error {
	return a.ErrorIn(a.Instructions[slot].Statement, err)
}

func (a *assembled) nameOf(r assemble.Reg) string {
	name, _ := a.RegisterNames(r)
	return name
}
