//go:build linux && amd64

package native

import (
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// function finds the one that is to be recorded as files are mapped, and marks where it starts.
type function struct {
	*image
	search   *names.Search // nil for a whole run
	progress *capture.Progress
	// stops is what must be done when a thread comes to an address. It may be done more than once.
	stops map[uint64]func(*thread)
}

func newFunction(im *image, job *capture.Job) *function {
	f := &function{image: im, progress: &job.Progress, stops: map[uint64]func(*thread){}}
	if job.Function != "" {
		f.search = names.NewSearch(im.path, job.Function)
	}
	return f
}

// seekIn is given each executable mapping before any of its code is copied.
func (f *function) seekIn(m names.Mapping) {
	if f.search == nil {
		return
	}
	found := f.search.In(m)
	f.progress.Absent.Store(f.search.Absent())
	if found.Gogo != 0 {
		f.stopAt(found.Gogo, f.switchesGoroutine)
		f.cache.Mark(found.Schedule, translate.Suspended)
	}
	for _, function := range found.Functions {
		if function.Indirect {
			f.stopAt(function.Address, f.resolves)
		} else {
			f.cache.Mark(function.Address, translate.Entered)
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
	if f.search == nil {
		return nil
	}
	return f.search.Hopeless()
}

// whyNeverCalled returns the reason, if there is one, why the program could not call the function.
func (f *function) whyNeverCalled() error {
	if f.search == nil || f.feed.tape.Calls() > 0 {
		return nil
	}
	return f.search.WhyNeverCalled()
}
