//go:build linux && amd64

package native

// A call of the function lasts until the stack pointer passes its return address: by its own
// return, or by a longjmp, an exception or a recovered panic. Calls of the function within it are
// part of it.
//
// In Go a call belongs to a goroutine. It moves from thread to thread, and its stack moves too, but
// only before the runtime resumes it. While it is suspended nothing is timed.

import (
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// strand is a thread as the feed knows it.
type strand struct {
	call        *call // that it is running
	goroutine   goroutine
	signalStack recording.Range
	hasRun      bool
}

type goroutine struct {
	address uint64 // or 0 for none
	stack   recording.Range
}

type call struct {
	entry     uint64 // where its return address lies
	goroutine goroutine
	strand    *strand // that ran it last
	timed     bool
}

// deepestStack is Linux's usual limit. A stack pointer that is further above a call's is on another
// stack, such as a coroutine's, and says nothing of the call.
const deepestStack = 8 << 20

func holds(r recording.Range, address uint64) bool { return r.From <= address && address < r.To }

func (f *feed) follow(s *strand, marker translate.Marker, stackPointer uint64) {
	switch marker {
	case translate.Entered:
		if s.call != nil {
			return
		}
		s.call, f.open = &call{entry: stackPointer, strand: s, timed: f.tape.Called()}, f.open+1
		if holds(s.goroutine.stack, stackPointer) {
			s.call.goroutine, f.calls[s.goroutine.address] = s.goroutine, s.call
		}
	case translate.Suspended:
		s.suspend()
	case translate.Returned, translate.Jumped:
		if s.isOnCallsStack(stackPointer) {
			f.end(s, stackPointer == s.call.entry && marker == translate.Returned)
		}
	}
}

func (s *strand) isOnCallsStack(address uint64) bool {
	if c := s.call; c.goroutine.address != 0 {
		return holds(c.goroutine.stack, address)
	}
	return address-s.call.entry < deepestStack && (!holds(s.signalStack, address) || holds(s.signalStack, s.call.entry))
}

// end ends the call that a thread is in, if any.
func (f *feed) end(s *strand, returned bool) {
	c := s.call
	if c == nil {
		return
	}
	if c.timed && !f.tape.Done() {
		if f.tape.Returned(); !returned {
			f.tape.Note("A call did not return: it ends where an exception, a jump, a switch of stacks or its thread's end left it.")
		}
	}
	delete(f.calls, c.goroutine.address)
	s.call, f.open = nil, f.open-1
}

func (s *strand) suspend() {
	if s.call != nil && s.call.goroutine.address != 0 {
		s.call = nil
	}
}

// resume has a thread take up a goroutine.
func (f *feed) resume(s *strand, g goroutine, stackPointer uint64) {
	s.suspend()
	s.goroutine = g
	c := f.calls[g.address]
	if c == nil {
		return
	}
	if c.strand.call == c {
		c.strand.call = nil
	}
	c.entry += g.stack.To - c.goroutine.stack.To
	c.goroutine, c.strand, s.call = g, s, c
	if stackPointer > c.entry {
		f.end(s, false)
	}
}
