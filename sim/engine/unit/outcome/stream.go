package outcome

import (
	"cmp"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/unit/speculation"
	"github.com/pipescope/pipescope/sim/program"
)

// foreseeing adds outcomes to a stream whose future is not known, such as an executing program's.
// Whichever copy of it first gets to an instruction asks the oracle.
type foreseeing struct {
	sim.Stream
	*shared
	reader Reader
	astray bool
}

type shared struct {
	asking sync.Mutex
	oracle *Oracle
	log    Log
}

// Foresee takes a stream at its start, with the caches and predictors empty.
func Foresee(stream sim.Stream, f Figures) sim.Foreseen {
	s := &shared{oracle: NewOracle(f)}
	return &foreseeing{Stream: stream, shared: s, reader: s.log.Publish()}
}

func (s *foreseeing) Outcome() *sim.Outcome { return s.reader.Outcome() }

func (s *foreseeing) Execute(op *sim.Op) error {
	if err := s.Stream.Execute(op); err != nil || s.astray || s.reader.at < len(s.reader.data) && s.reader.Next(op.Address) {
		return err
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	if !s.reader.Next(op.Address) {
		s.log.Append(s.ask(op), op.Address)
		s.log.Publish()
		s.reader.Next(op.Address)
	}
	return nil
}

func (s *foreseeing) ask(op *sim.Op) *sim.Outcome {
	code := s.Code()
	in := code[op.Slot]
	s.oracle.Begin(in.Address)
	s.oracle.Access(in.Address, op.Address, uint64(op.Size), in.Has(isa.MayStore))
	after := After(code, op.Slot)
	if op.Next < 0 || in.Flow == isa.Next || op.Trap != sim.NoTrap {
		return s.oracle.End(in.Address, after, after, 0)
	}
	return s.oracle.End(in.Address, after, code[op.Next].Address, kindOf(in))
}

// After is the address that follows an instruction.
func After(code []*program.Instruction, slot int32) uint64 {
	in := code[slot]
	if in.Bytes == "" && int(slot)+1 < len(code) {
		return code[slot+1].Address
	}
	return in.Address + uint64(cmp.Or(len(in.Bytes), in.Size))
}

func kindOf(in *program.Instruction) speculation.Kind {
	kind := [...]speculation.Kind{isa.Branch: speculation.Conditional, isa.Call: speculation.Call, isa.Return: speculation.Return, isa.Halt: 0}[in.Flow]
	if in.Target == nil && in.Flow != isa.Branch {
		kind |= speculation.Indirect
	}
	return cmp.Or(kind, speculation.Always)
}

func (s *foreseeing) Redirect(slot int32) {
	s.astray = true
	s.Stream.Redirect(slot)
}

func (s *foreseeing) Squash(seq sim.Seq) {
	s.astray = false
	s.Stream.Squash(seq)
}

func (s *foreseeing) Clone() sim.Stream {
	return &foreseeing{s.Stream.Clone(), s.shared, s.reader.Clone(), s.astray}
}
