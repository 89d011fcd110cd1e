//go:build linux

package qemu

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
	"github.com/pipescope/pipescope/sim/words"
)

// calls follows the calls of the function, and says what must be logged to see the next.
type calls struct {
	*follower
	job    *capture.Job
	search *names.Search

	entries  map[uint64]entry
	loader   []recording.Range
	schedule uint64 // Go's; or 0

	open      map[caller]*call
	resolvers map[*thread]uint64 // where an IFUNC's resolver is to return to
	timed     *call
	owner     *thread // that is running it; nil if none is

	// credit is how many more steps are worth logging outside a timed call.
	credit  int64
	skipped bool // some have not been logged
}

type entry uint8

const (
	function entry = iota + 1
	goFunction
	resolver
)

// caller is a thread or else a goroutine, which moves between threads and whose stack moves too.
type caller struct {
	thread    *thread
	goroutine uint64
}

type call struct {
	caller
	back, stack uint64 // on entry
	hadFrame    bool
}

const (
	// warmUp is how many of a program's first instructions are logged in the hope that the function comes.
	warmUp = 1_000_000
	// lingering is how many are logged after anything of interest, as more may follow.
	lingering = 4000
)

func newCalls(f *follower, job *capture.Job, search *names.Search) *calls {
	return &calls{
		follower: f, job: job, search: search, credit: warmUp,
		entries: map[uint64]entry{}, open: map[caller]*call{}, resolvers: map[*thread]uint64{},
	}
}

// seekIn is given each mapping in which code runs.
func (c *calls) seekIn(m names.Mapping) {
	found := c.search.In(m)
	c.job.Progress.Absent.Store(c.search.Absent())
	for _, f := range found.Functions {
		c.entries[f.Address] = function
		if f.Indirect {
			c.entries[f.Address] = resolver
		} else if found.Schedule != 0 && strings.Contains(f.Name, ".") {
			c.entries[f.Address], c.schedule = goFunction, found.Schedule
		}
	}
	if strings.HasPrefix(filepath.Base(m.Path), "ld-") {
		c.loader = append(c.loader, m.Range)
	}
}

// before is told that a thread comes to an address, from an instruction if that is known.
func (c *calls) before(th *thread, pc uint64, last *instruction) {
	who := caller{thread: th}
	if c.schedule != 0 {
		who = caller{goroutine: th.x[c.goroutine]}
		if pc == c.schedule && c.owner == th {
			c.setOwner(nil)
		} else if c.timed != nil && c.timed.caller == who && c.owner != th {
			c.setOwner(th)
		}
	}
	if open := c.open[who]; open != nil && c.returns(open, th, pc, last) {
		if delete(c.open, who); open == c.timed {
			c.setOwner(nil)
			c.tape.Returned()
			c.timed, c.ended, c.credit = nil, c.tape.Done(), 0
		}
		c.linger()
	}
	if back, ok := c.resolvers[th]; ok && pc == back {
		delete(c.resolvers, th)
		c.entries[th.x[c.result]] = function
	}
	switch kind := c.entries[pc]; {
	case kind == resolver:
		c.resolvers[th] = th.x[c.link]
		c.linger()
	case kind != 0 && c.open[who] == nil:
		c.enter(&call{caller: who, back: th.x[c.link], stack: th.x[c.stack]}, th)
	case c.search.Absent() && slices.ContainsFunc(c.loader, func(r recording.Range) bool { return r.From <= pc && pc < r.To }):
		c.linger()
	}
	if c.owner != th {
		if c.credit--; c.timed != nil && c.credit < -c.limit {
			c.stop("It stops early, since other threads ran " + words.Count(c.limit, "instruction") + " during the call.")
		}
	}
}

func (c *calls) linger() { c.credit = max(c.credit, lingering) }

// returns reports whether a call has returned, or been left by longjmp or an exception.
func (c *calls) returns(open *call, th *thread, pc uint64, last *instruction) bool {
	const deepest = 8 << 20 // a stack that is further off is another one, as for signals
	above := th.x[c.stack] - open.stack
	if pc == open.back && (above == 0 || open.thread == nil) {
		return true
	}
	open.hadFrame = open.hadFrame || int64(above) < 0
	if open.thread == nil || above >= deepest || last == nil || last.exit != recording.Returns && last.exit != recording.JumpsIndirectly {
		return false
	}
	// A call pushes nothing, so the caller's stack pointer is that of a tail call too. Only the link tells them apart.
	return above > 0 || open.hadFrame && th.x[c.link] != open.back
}

func (c *calls) enter(opened *call, th *thread) {
	c.open[opened.caller] = opened
	if c.linger(); c.timed != nil {
		return
	}
	for _, th := range c.threads {
		c.flush(th)
	}
	if !c.tape.Called() {
		return
	}
	if c.timed, c.owner = opened, th; c.skipped {
		c.tape.Note("Under qemu, most of what ran before the call is not recorded, so the caches start colder than they were. --calls 2 adds a warmer call.")
	}
}

func (c *calls) setOwner(th *thread) {
	for _, other := range []*thread{c.owner, th} {
		if other != nil {
			c.flush(other)
		}
	}
	c.owner = th
}

// idle reports whether nothing more is worth logging until a thread comes to one of the watched addresses.
func (c *calls) idle() bool { return c.timed == nil && c.credit <= 0 && len(c.resolvers) == 0 }

// watched returns the code that must stay logged. When a thread comes to it, it may run some instructions
// further before the rest is logged again, so those are included. That cannot be done if one of them jumps
// through a register.
func (c *calls) watched(further int) (ranges []recording.Range, ok bool) {
	if c.search.Absent() {
		return c.loader, true
	}
	for _, open := range c.open {
		ranges = append(ranges, recording.Range{From: open.back, To: open.back + 1})
	}
	var visit func(address uint64, further int, called bool) bool
	visit = func(address uint64, further int, called bool) bool {
		in := c.decode(address, c.memory.code(address))
		if ranges = append(ranges, recording.Range{From: address, To: address + 1}); further == 0 {
			return true
		}
		next := in.successors()
		if next == nil {
			return in.exit == recording.Returns && !called
		}
		return !slices.ContainsFunc(next, func(to uint64) bool { return !visit(to, further-1, called || in.exit == recording.Calls) })
	}
	for address := range c.entries {
		if !visit(address, further, false) {
			return nil, false
		}
	}
	return ranges, true
}
