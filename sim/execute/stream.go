package execute

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/frames"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/program"
)

// Stream is an executing program, as a sim.Stream. Its core runs ahead of the pipeline,
// executing each instruction as it is fetched; the journal remembers enough to go back.
type Stream struct {
	core
	transcript *transcript
	calls
	finished   *frames.Frame // after the youngest instruction to commit
	youngest   sim.Seq
	next       sim.Seq  // to be fetched
	flights    []flight // a ring, by Seq, of the instructions from Oldest to next
	astrayFrom sim.Seq  // the first instruction on a wrong path
	limit      int64    // on steps
	fault      error
	faulted    sim.Seq
	waiting    bool   // for input
	prompted   uint64 // the bytes printed by then, which may include a dialog's question
	executed   bool   // the instruction that waits is done, and only a keyboard interrupt after it needs the input
}

// flight is where the program goes after an instruction in flight.
type flight struct {
	pc, pending int32
	calls
	settled bool // committed or squashed
}

// calls is where a program is among its functions.
type calls struct {
	frame   *frames.Frame
	delayed int32 // the last transfer, which takes effect after its delay slot
}

const never = sim.Seq(math.MaxInt64)

// Stream starts the program.
func (im *Image) Stream(input *Input) *Stream {
	im = im.scout(input)
	t := &transcript{Input: input}
	s := &Stream{core: im.newCore(t, input), transcript: t, flights: make([]flight, 16), astrayFrom: never, faulted: never, limit: cmp.Or(im.maxSteps, MaxPipelineSteps)}
	if im.rewrites {
		s.Rewrote()
	}
	s.Journaling, s.settled = true, true
	return s
}

func (s *Stream) Code() []*program.Instruction { return s.image.listing }
func (s *Stream) Path() *program.Path          { return nil }

func (s *Stream) flight(seq sim.Seq) *flight { return &s.flights[int(seq)&(len(s.flights)-1)] }

func (s *Stream) Fetch(op *sim.Op) bool {
	if s.pc < 0 {
		return false
	}
	if s.Seq = s.next; s.suspect(&s.image.code[s.pc]) {
		if s.pc = s.current(s.pc); s.Err != nil && s.astray {
			s.pc, s.Err = assemble.Finished, nil
			return false
		}
	}
	if int(s.next-s.Oldest) == len(s.flights) {
		// Each entry then stands at both of the places that its Seq might have.
		s.flights = slices.Repeat(s.flights, 2)
	}
	s.flight(s.next).settled = false
	op.Seq, op.Slot, op.Iteration, op.Valued, op.Trap, op.Depth = s.next, s.pc, 0, true, sim.NoTrap, s.frame.Depth()
	s.next++
	s.read(&s.image.code[s.pc], op)
	return true
}

func (s *Stream) Execute(op *sim.Op) error {
	in := &s.image.code[op.Slot]
	if s.system.Hurried = op.Hurried; !s.executed {
		if !s.astray {
			if s.Steps++; s.Steps > s.limit {
				s.Fail(s.image.runaway(s.limit))
			}
		}
		inSlot := s.pending != noPending
		if s.execute(in, op); s.Err != nil && !s.astray {
			s.rescue(in, op)
		}
		if op.Stored = 0; in.class >= stores && s.Err == nil || inSlot {
			s.follow(in, op, inSlot)
		}
	}
	if s.Steps >= s.Due && s.Err == nil && !s.astray {
		s.interrupt(op)
		s.executed = errors.Is(s.Err, sim.ErrNeedsInput)
	}
	if s.waiting = false; s.Err != nil {
		if err := s.recover(in, op); err != nil {
			return err
		}
	}
	if op.Trap != sim.NoTrap {
		s.frame = s.frame.Enter(frames.Frame{Call: op.Slot, Entry: s.pc, Back: frames.FromTrap, SP: s.Regs[s.image.Dialect.Convention.SP]})
	}
	f := s.flight(s.Seq)
	f.pc, f.pending, f.calls = s.pc, s.pending, s.calls
	return nil
}

// follow notes what an instruction that has just run has stored, and any call or return.
func (s *Stream) follow(in *instruction, op *sim.Op, inSlot bool) {
	if in.class == stores && op.Trap == sim.NoTrap {
		op.Stored = op.Size
	} else if in.class == performs {
		if from, to := s.StoredBy(s.Seq); from < to && op.Size > 0 {
			op.Stored = op.Size
		} else if from < to {
			op.Address, op.Stored = from, int32(min(to-from, math.MaxInt32))
		}
	}
	transfer := op.Slot
	switch {
	case s.Err != nil || op.Trap != sim.NoTrap:
		return
	case s.pending != noPending:
		s.delayed = transfer
		return
	case inSlot:
		transfer = s.delayed
	case !op.Taken:
		return
	}
	switch made := &s.image.code[transfer]; {
	case s.frame != nil && s.frame.Back == s.pc && !s.image.namesTarget(transfer): // even by jalr, which students write for jr
		s.frame = s.frame.Caller
	case s.image.listing[transfer].Flow == isa.Call:
		s.frame = s.frame.Enter(frames.Frame{Call: transfer, Entry: s.pc, Back: in.Next, SP: s.Regs[s.image.Dialect.Convention.SP]})
	case made.class != jumps && made.class != branches: // it returns from a trap
		s.frame = s.frame.Leave(frames.FromTrap)
	case !made.Direct:
		s.frame = s.frame.Leave(s.pc)
	}
}

// namesTarget reports whether a jump's line says where it goes, as that of a call in two instructions does.
func (im *Image) namesTarget(slot int32) bool {
	return im.code[slot].Direct || slot > 0 && im.Instructions[slot-1].Statement == im.Instructions[slot].Statement
}

// recover deals with an instruction that failed. It has no effect; on a wrong path the run
// goes on past it, and on the right one it is the last.
func (s *Stream) recover(in *instruction, op *sim.Op) error {
	err := s.Err
	if s.Err, s.prompted = nil, s.Regs[process.PrintedReg]; s.executed {
		s.waiting = true
		return err
	}
	s.Undo(s.Seq - 1)
	switch {
	case errors.Is(err, sim.ErrNeedsInput):
		s.Steps--
		s.waiting = true
		return err
	case s.astray && !op.Taken:
		s.pc = in.Next
	case s.astray:
		s.pc = assemble.Finished
	default:
		s.fault, s.faulted = s.place(op.Slot, err), s.Seq
		if s.pc = assemble.Finished; s.Steps > s.limit {
			s.fault = cmp.Or(s.image.foreseen, s.fault)
		}
	}
	s.pending = noPending
	op.Next, op.Taken, op.Size, op.Out = s.pc, false, 0, [2]uint64{}
	return nil
}

func (s *Stream) Redirect(slot int32) {
	s.astrayFrom, s.astray = min(s.astrayFrom, s.next), true
	s.pc, s.pending = slot, noPending
	if int(slot) >= len(s.image.code) {
		s.pc = assemble.Finished
	}
}

func (s *Stream) Squash(seq sim.Seq) {
	s.Undo(seq)
	for younger := max(seq+1, s.Oldest); younger < s.next; younger++ {
		s.flight(younger).settled = true
	}
	f := s.flight(seq)
	s.pc, s.pending, s.calls = f.pc, f.pending, f.calls
	if seq < s.astrayFrom {
		s.astrayFrom, s.astray = never, false
	}
	s.advance()
}

func (s *Stream) Commit(seq sim.Seq) error {
	s.flight(seq).settled = true
	if s.NoteCommit(seq); seq >= s.youngest {
		s.youngest, s.finished = seq, s.flight(seq).frame
	}
	s.advance()
	if seq == s.faulted {
		return s.fault
	}
	return nil
}

// advance moves Oldest on. On a wrong path it keeps hold of the instruction that the program
// will resume after, which may already have committed.
func (s *Stream) advance() {
	for end := min(s.next, s.astrayFrom-1); s.Oldest < end && s.flight(s.Oldest).settled; {
		s.Oldest++
	}
}

func (s *Stream) committed(seq sim.Seq) bool { return seq < s.Oldest || s.flight(seq).settled }

func (s *Stream) Clone() sim.Stream {
	clone := *s
	clone.Process, clone.flights = s.Process.Clone(), slices.Clone(s.flights)
	clone.system.Files, clone.writers = s.system.Files.Clone(), maps.Clone(s.writers)
	return &clone
}

func (s *Stream) Footprint() int {
	return int(unsafe.Sizeof(*s)) + len(s.flights)*int(unsafe.Sizeof(flight{})) + 16*len(s.writers) + s.Process.Footprint() + s.system.Files.Footprint()
}
