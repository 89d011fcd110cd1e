//go:build linux && amd64

package native

import (
	"debug/elf"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// function finds the one that is to be recorded as files are mapped, and marks where it starts. If
// the program itself has it, the libraries are not searched.
type function struct {
	*image
	name     string
	progress *capture.Progress
	files    map[string]*file
	foundIn  string // the first file that has it
	// stops is what must be done when a thread comes to an address. It may be done more than once.
	stops map[uint64]func(*thread)
}

// file is what an ELF file has of the function.
type file struct {
	segments  []elf.ProgHeader
	functions []names.Function
	err       error
	// In Go's runtime: where a thread takes up a goroutine, and where it goes to find one.
	gogo, schedule uint64
}

func newFunction(im *image, job *capture.Job) *function {
	f := &function{image: im, name: job.Function, progress: &job.Progress, files: map[string]*file{}, stops: map[uint64]func(*thread){}}
	if f.name != "" {
		f.read(im.path)
	}
	return f
}

func (f *function) read(path string) *file {
	if known, ok := f.files[path]; ok {
		return known
	}
	found := &file{}
	f.files[path] = found
	if found.functions, found.err = names.Find(path, f.name); found.err == nil && f.foundIn == "" {
		f.foundIn = path
	}
	f.progress.Absent.Store(f.foundIn == "")
	if linked, err := elf.Open(path); err == nil {
		defer linked.Close()
		for _, segment := range linked.Progs {
			found.segments = append(found.segments, segment.ProgHeader)
		}
		if found.err == nil && linked.Section(".go.buildinfo") != nil {
			found.findScheduler(path)
		}
	}
	return found
}

func (f *file) findScheduler(path string) {
	linked, err := object.Open(path)
	if err != nil {
		return
	}
	defer linked.Close()
	for _, symbol := range linked.Symbols() {
		switch symbol.Name {
		case "gogo":
			f.gogo = symbol.Address
		case "runtime.schedule":
			f.schedule = symbol.Address
		}
	}
}

// in returns where a mapping has an address as linked, if it has.
func (f *file) in(m names.Mapping, linked uint64) (uint64, bool) {
	for _, s := range f.segments {
		if s.Type == elf.PT_LOAD && linked != 0 && linked-s.Vaddr < s.Filesz {
			address := m.From + s.Off + linked - s.Vaddr - m.Offset
			return address, m.From <= address && address < m.To
		}
	}
	return 0, false
}

// seekIn is given each executable mapping before any of its code is copied.
func (f *function) seekIn(m names.Mapping) {
	if f.name == "" || !filepath.IsAbs(m.Path) || f.foundIn == f.path && m.Path != f.path {
		return
	}
	// The loader has a strlen and a malloc of its own, which are not the ones meant.
	if strings.HasPrefix(filepath.Base(m.Path), "ld-linux") && !strings.HasPrefix(f.name, "_") {
		return
	}
	file := f.read(m.Path)
	if address, ok := file.in(m, file.gogo); ok {
		f.stopAt(address, f.switchesGoroutine)
	}
	if address, ok := file.in(m, file.schedule); ok && file.gogo != 0 {
		f.cache.Mark(address, translate.Suspended)
	}
	for _, found := range file.functions {
		if address, ok := file.in(m, found.Address); ok && found.Indirect {
			f.stopAt(address, f.resolves)
		} else if ok {
			f.cache.Mark(address, translate.Entered)
		}
	}
}

func (f *function) stopAt(address uint64, do func(*thread)) {
	f.stops[address] = do
	f.cache.StopAt(address, true)
}

// resolves waits for an IFUNC's resolver to return the function that this processor is to use.
func (f *function) resolves(resolving *thread) {
	stack := resolving.regs.Rsp
	back := f.memory.words(stack, 1)[0]
	f.stopAt(back, func(th *thread) {
		if th == resolving && th.regs.Rsp == stack+8 {
			delete(f.stops, back)
			f.cache.StopAt(back, false)
			f.cache.Mark(th.regs.Rax, translate.Entered)
		}
	})
}

// switchesGoroutine reads the state that gogo is about to load. Since Go 1.17 it has a gobuf in %rbx,
// which starts with the stack pointer, and a g in %rdx, which starts with its stack's bounds.
func (f *function) switchesGoroutine(th *thread) {
	bounds := f.memory.words(th.regs.Rdx, 2)
	g, stackPointer := goroutine{th.regs.Rdx, recording.Range{From: bounds[0], To: bounds[1]}}, f.memory.words(th.regs.Rbx, 1)[0]
	// What it ran on another thread comes first.
	f.feed.collectAll()
	f.feed.then(func() { f.feed.resume(th.strand, g, stackPointer) })
}

// checkBeforeRunning refuses a program that lacks the function, and loads no library that could have it.
func (f *function) checkBeforeRunning() error {
	if f.name == "" {
		return nil
	}
	program := f.files[f.path]
	if slices.ContainsFunc(program.segments, func(s elf.ProgHeader) bool { return s.Type == elf.PT_INTERP }) {
		return nil
	}
	return program.err
}

// whyNeverCalled returns the reason, if there is one, why the program could not call the function.
func (f *function) whyNeverCalled() error {
	if f.name == "" || f.feed.tape.Calls() > 0 {
		return nil
	}
	err := f.files[f.path].err
	if f.foundIn != "" && !errors.Is(err, names.ErrInlined) {
		if err = names.Inlined(f.foundIn, f.name); err != nil {
			return fmt.Errorf("%s was never called, since %w", f.name, err)
		}
	} else if errors.Is(err, names.ErrMissing) && len(f.files) > 1 {
		return fmt.Errorf("%w\nnor has any library that it loaded", err)
	}
	return err
}
