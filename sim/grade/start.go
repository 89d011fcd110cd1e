package grade

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/words"
)

// start is a program as a case has set it up.
type start struct {
	assembled // with the case's files
	*Case
	state     process.Process
	slot      int32    // of the first instruction
	set       regSet   // the registers that were given a value
	pointers  []uint64 // beside the arguments: where each lies, if it is in memory
	lent      []loan
	callersSP uint64 // the stack from here up is the caller's
}

// loan is memory that a case has made for a value, with guard bytes on each side.
type loan struct {
	name string
	assemble.Span
}

// The guards are not zero, so that reading one past the end of a list gives a wrong answer.
const (
	guardBytes = 16
	guardByte  = 0x5a
)

func (a *assembled) start(c *Case) (s *start, err error) {
	given := map[string]string{}
	for _, b := range c.before {
		if b.place == inFile {
			given[b.label] = b.value.content()
		}
	}
	s = &start{assembled: *a, Case: c, slot: a.entry}
	if s.Image, err = a.In(execute.Surroundings{Arguments: c.words, Files: files.InMemory(given)}); err != nil {
		return nil, err
	}
	s.state = s.Start()
	s.state.Allowance = c.maxSteps
	if c.call != "" {
		if s.slot, err = a.function(c.call); err == nil {
			err = s.pass()
		}
	}
	for _, b := range c.before {
		if err == nil && b.place != inFile {
			err = s.bind(b)
		}
	}
	return s, err
}

// resolve gives a value the size that it has in this program, and an address its number.
func (a *assembled) resolve(v value, size uint8) (value, error) {
	if v.kind == address {
		at, _, err := a.dataAt(v.label)
		if slot, none := a.function(v.label); err != nil && none == nil {
			at, err = a.Instructions[slot].Address, nil
		}
		v.items, v.size = []uint64{at}, a.WordBytes
		return v, err
	}
	v.size = cmp.Or(v.size, size)
	if i := slices.IndexFunc(v.items, func(item uint64) bool { return !fits(item, v.size) }); i >= 0 && v.kind == integers {
		return v, fmt.Errorf("the case has the number %s, which does not fit in this program's %d bits", v.item(i), 8*v.size)
	}
	return v, nil
}

// locate returns the address of a place in memory, and the bytes from there to the next label.
func (a *assembled) locate(b binding) (address, room uint64, err error) {
	if b.label == "" {
		return b.offset, assemble.MaxMemory, nil
	}
	address, room, err = a.dataAt(b.label)
	return address + b.offset, room - min(room, b.offset), err
}

func (a *assembled) register(name string) (assemble.Reg, error) {
	r, ok := registerNamed(a.Dialect.Arch, name)
	if !ok {
		return 0, fmt.Errorf("this is a %s program, which has no register %s", a.Dialect.Arch, name)
	}
	return r, nil
}

func (s *start) bind(b binding) error {
	if b.place == inRegister {
		r, err := s.register(b.name)
		if err != nil {
			return err
		}
		return s.setRegister(r, b.value, b.name)
	}
	at, room, err := s.locate(b)
	if err != nil {
		return err
	}
	v, err := s.resolve(b.value, s.DataWord())
	if err != nil {
		return err
	}
	if need := v.bytes(); need > room {
		return fmt.Errorf("%s has room for %s before the next label, and the case puts %s there", b.name, words.Count(int64(room), "byte"), words.Thousands(int64(need)))
	}
	if s.store(at, v); s.state.Err != nil && at%uint64(max(v.size, 1)) != 0 {
		return fmt.Errorf("%s is at %#x, which is not a multiple of %d\nput .align before it", b.name, at, v.size)
	} else if s.state.Err != nil {
		return fmt.Errorf("%s cannot be set: %w", b.name, s.state.Err)
	}
	return nil
}

func (v value) bytes() uint64 { return v.room + uint64(len(v.items))*uint64(v.size) }

func (s *start) store(at uint64, v value) {
	for i := range v.items {
		s.state.Store(at+uint64(i)*uint64(v.size), v.size, v.bits(i))
	}
	for i := range v.room {
		s.state.Store(at+i, 1, 0)
	}
}

// word returns what an integer register holds for a value: itself or, for one in memory, the address
// of a fresh copy at the start of the heap.
func (s *start) word(v value, name string) (uint64, error) {
	if !v.inMemory {
		v, err := s.resolve(v, s.WordBytes)
		return s.Narrow(v.items[0]), err
	}
	v, err := s.resolve(v, s.DataWord())
	end := &s.state.Regs[process.BreakReg]
	from := (*end+guardBytes-1)/guardBytes*guardBytes + guardBytes
	to := from + v.bytes()
	*end = (to + 2*guardBytes - 1) / guardBytes * guardBytes
	for i := range uint64(guardBytes) {
		s.state.Store(from-1-i, 1, guardByte)
		s.state.Store(to+i, 1, guardByte)
	}
	s.store(from, v)
	s.lent = append(s.lent, loan{name, assemble.Span{From: from, To: to}})
	return from, cmp.Or(err, s.state.Err)
}

func (s *start) setRegister(r assemble.Reg, v value, name string) (err error) {
	p := &s.state
	switch s.set |= 1 << r; {
	case !v.suits(r):
		return fmt.Errorf("%s cannot hold %s", name, v)
	case !isFloat(r):
		p.Regs[r], err = s.word(v, name)
	case v.size == 4:
		p.Regs[r] = p.Box(v.bits(0))
	case s.Pairs:
		s.set |= 2 << r
		p.SetPair(r, v.bits(0))
	default:
		p.Regs[r] = v.bits(0)
	}
	return err
}

// pass sets up a call: the stack, the arguments, and a return address at which the program ends.
func (s *start) pass() error {
	p, c, size := &s.state, &s.Dialect.Convention, uint64(s.WordBytes)
	integers, reals := s.abi.integerArguments, s.abi.realArguments
	var stacked []uint64
	if s.Dialect.Arch == mips.Arch && size == 4 {
		stacked = make([]uint64, len(integers)) // o32 leaves room for those that are in registers
	}
	s.pointers = make([]uint64, len(s.arguments))
	for i, v := range s.arguments {
		var err error
		switch name := fmt.Sprint("argument ", i+1); {
		case v.suits(assemble.FloatRegs) && len(reals) == 0:
			err = errors.New("the case has more real arguments than there are registers for")
		case v.suits(assemble.FloatRegs):
			err, reals = s.setRegister(reals[0], v, name), reals[1:]
		case len(integers) > 0:
			err = s.setRegister(integers[0], v, name)
			s.pointers[i], integers = p.Regs[integers[0]], integers[1:]
		default:
			s.pointers[i], err = s.word(v, name)
			stacked = append(stacked, s.pointers[i])
		}
		if err != nil {
			return err
		}
	}
	const callersFrame = 4096
	sp := (cmp.Or(s.Dialect.SP, assemble.Stack.To) - callersFrame - size*uint64(len(stacked))) &^ 15
	for i, word := range stacked {
		p.Store(sp+size*uint64(i), s.WordBytes, word)
	}
	p.Regs[c.SP], p.Regs[c.Link], s.callersSP = sp, s.Text.To, sp+size*uint64(len(stacked))
	return p.Err
}
