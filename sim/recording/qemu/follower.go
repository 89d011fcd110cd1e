//go:build linux

package qemu

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/words"
)

// follower puts steps together as blocks, and feeds a tape with them.
type follower struct {
	*decoder
	memory *memory
	tape   *capture.Tape
	calls  *calls // nil for a whole run
	limit  int64

	threads    []*thread
	translated map[uint64]*instruction // by a step's translation
	latest     map[uint64]*instruction // by address
	heads      map[blockKey]capture.Head
	changes    int // how often code has been replaced

	ran   int64
	ended bool // no more steps are wanted
	cut   bool // though the tape wanted more
	// forked is set when the program forks. The child logs under its parent's name until it is silenced,
	// so for the next unsure steps, a path that breaks is not put down to a signal.
	forked bool
	unsure int
}

type thread struct {
	state
	// pending is its last step's instruction. The next step shows whether that ran.
	pending *instruction
	block   []*instruction
	words   []uint64 // of the block
	records []uint64
}

type blockKey struct {
	first           *instruction
	length, changes int
}

func newFollower(d *decoder, m *memory, tape *capture.Tape, limit int64) *follower {
	return &follower{
		decoder: d, memory: m, tape: tape, limit: limit,
		translated: map[uint64]*instruction{}, latest: map[uint64]*instruction{}, heads: map[blockKey]capture.Head{},
	}
}

const forkNote = "It stops where the program forked, since qemu's log does not tell a child from its parent."

func (f *follower) stepped(s *step) {
	for len(f.threads) <= s.thread {
		f.threads = append(f.threads, &thread{})
	}
	th, last := f.threads[s.thread], f.threads[s.thread].pending
	if f.unsure > 0 && last != nil {
		if next := last.successors(); next != nil && !slices.Contains(next, s.pc) && s.pc != last.address && f.isTimed(th) {
			f.stop(forkNote)
		}
	}
	f.unsure--
	// qemu starts some instructions again, such as those that must be atomic.
	if last != nil && (s.pc != last.address || last.exit != recording.FallsThrough) {
		f.commit(th)
	}
	th.pending = nil
	if f.ended {
		return
	}
	in := f.instructionAt(s)
	if in == nil {
		f.stop("It stops early, at code that could no longer be read.")
		return
	}
	if th.x = s.x; f.calls != nil {
		f.calls.before(th, s.pc, last)
	}
	th.pending = in
	if in.exit == recording.CallsSystem && s.x[f.callNumber] == cloneCall && s.x[f.result]&cloneThread == 0 {
		if f.forked = true; f.calls == nil || f.calls.timed != nil {
			f.stop(forkNote)
		}
	}
}

func (f *follower) stopped(pc uint64) {
	if i := slices.IndexFunc(f.threads, func(th *thread) bool { return th.pending != nil && th.pending.address == pc }); i >= 0 {
		f.threads[i].pending = nil
	}
}

// stop ends the recording before the tape is full, with a note unless that is "".
func (f *follower) stop(note string) {
	if !f.ended && note != "" {
		f.tape.Note("%s", note)
	}
	f.cut, f.ended = f.cut || !f.ended, true
}

func (f *follower) instructionAt(s *step) *instruction {
	if in := f.translated[s.translation]; in != nil && in.address == s.pc {
		return in
	}
	f.memory.enter(s.pc, false)
	code, in := f.memory.code(s.pc), f.latest[s.pc]
	if len(code) == 0 {
		return nil
	}
	if in == nil || !strings.HasPrefix(string(code), in.Bytes) {
		if in != nil {
			f.changes++
			f.memory.enter(s.pc, true)
		}
		in = f.decode(s.pc, code)
	}
	f.translated[s.translation], f.latest[s.pc] = in, in
	return in
}

func (f *follower) isTimed(th *thread) bool { return f.calls == nil || f.calls.owner == th }

// commit adds a thread's pending instruction to its block.
func (f *follower) commit(th *thread) {
	in := th.pending
	if th.pending = nil; f.ended {
		return
	}
	if f.calls == nil && f.ran == f.limit {
		f.stop("Under qemu, only the run's first " + words.Count(f.ran, "instruction") + " are recorded; --limit takes more.")
		return
	}
	if n := len(th.block); n > 0 && th.block[n-1].end() != in.address {
		f.endBlock(th)
	}
	f.ran++
	th.block = append(th.block, in)
	for i, place := range in.places {
		address, size := place(&th.state)
		if th.words = append(th.words, address); in.Accesses[i].Size == 0 {
			th.words = append(th.words, size)
		}
	}
	if in.effect != nil {
		in.effect(&th.state)
	}
	if in.partial != "" && f.isTimed(th) {
		f.tape.Note("It lacks the addresses that %s touched, since qemu does not log what they follow from.", in.partial)
	}
	if in.exit != recording.FallsThrough || len(th.block) == recording.MaxBlock {
		f.endBlock(th)
	}
	// Threads take turns on the tape, as they might on one core.
	const turn = 4096
	if len(th.records) >= turn || in.exit == recording.CallsSystem {
		f.hand(th)
	}
}

func (f *follower) endBlock(th *thread) {
	if len(th.block) == 0 {
		return
	}
	key := blockKey{th.block[0], len(th.block), f.changes}
	head, ok := f.heads[key]
	if !ok {
		b := &recording.Block{Address: key.first.address, Exit: th.block[key.length-1].exit}
		for _, in := range th.block {
			b.Instructions = append(b.Instructions, in.Instruction)
		}
		head = f.tape.Define(b)
		f.heads[key] = head
	}
	th.records = append(append(th.records, uint64(head)), th.words...)
	th.block, th.words = th.block[:0], th.words[:0]
}

// hand gives the tape a thread's whole blocks.
func (f *follower) hand(th *thread) {
	if f.isTimed(th) {
		f.tape.Ran(th.records)
	} else {
		f.tape.RanElsewhere(th.records)
	}
	th.records, f.ended = th.records[:0], f.ended || f.tape.Done()
}

// flush gives the tape all that a thread has run.
func (f *follower) flush(th *thread) {
	f.endBlock(th)
	f.hand(th)
}

// finish is for when no more steps will come.
func (f *follower) finish() {
	for _, th := range f.threads {
		if in := th.pending; in != nil {
			if f.commit(th); in.exit == recording.CallsSystem && th.x[f.callNumber] == execCall {
				f.stop("It stops where the program started another, which qemu does not follow.")
			}
		}
		f.flush(th)
	}
}
