package grade

import (
	"fmt"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// outcome is how a run ended.
type outcome struct {
	*process.Process
	output  string
	status  int
	file    func(path string) (content string, exists bool)
	stopped *Failure // a fault or a limit
}

func (o *outcome) exited() bool { return o.Regs[process.ExitReg] != 0 }

// check compares a run with what the case expects. One that did not end as it should has only that
// failure, since the rest would follow from it.
func (s *start) check(o *outcome) (failures []Failure) {
	switch {
	case o.stopped != nil:
		return []Failure{*o.stopped}
	case s.call != "" && s.status == nil && o.exited():
		return []Failure{because("call", s.call+" ends the whole program, and should return to its caller\n"+s.howToReturn())}
	case s.call != "" && s.status != nil && !o.exited():
		return []Failure{because("exit_status", fmt.Sprintf("%s returns, and should exit with status %d", s.call, *s.status))}
	}
	note := func(check, reason string) {
		if reason != "" {
			failures = append(failures, because(check, reason))
		}
	}
	if s.output != nil {
		note("output", mismatch(s.match, "the output", o.output, *s.output))
	}
	if s.status != nil && o.status != *s.status {
		note("exit_status", fmt.Sprintf("the exit status is %d, and should be %d", o.status, *s.status))
	}
	if s.returns != nil {
		r := s.abi.integerResult
		if !s.returns.suits(r) {
			r = s.abi.realResult
		}
		note("returns", s.wrongRegister(o, r, *s.returns, "the result in "+s.nameOf(r)))
	}
	for _, b := range s.after {
		note("after", s.wrongBinding(o, b))
	}
	return failures
}

func (a *assembled) howToReturn() string {
	return "end it with jr " + a.nameOf(a.Dialect.Convention.Link)
}

// These say how what a run left differs from what was expected, or return "".

func (s *start) wrongBinding(o *outcome, b binding) string {
	switch b.place {
	case inRegister:
		r, err := s.register(b.name)
		if err != nil {
			return err.Error()
		}
		return s.wrongRegister(o, r, b.value, s.nameOf(r))
	case inFile:
		got, exists := o.file(b.label)
		if !exists {
			return "the program should write the file " + b.name
		} else if b.value.kind != text {
			return mismatch("exact", b.name, got, b.value.content())
		}
		return mismatch(s.match, b.name, got, b.value.content())
	case inArgument:
		return s.wrongMemory(o, s.pointers[b.offset], b.value, "argument "+b.name)
	}
	at, _, err := s.locate(b)
	if err != nil {
		return err.Error()
	}
	return s.wrongMemory(o, at, b.value, b.name)
}

func (s *start) wrongRegister(o *outcome, r assemble.Reg, want value, name string) string {
	bits := o.Regs[r]
	switch {
	case want.inMemory:
		return s.wrongMemory(o, bits&s.AddressMask, want, "what "+name+" points to")
	case want.kind == reals && want.size == 8 && s.Pairs:
		bits = o.Pair(r)
	case want.kind == reals && want.size == 8 && bits != 0 && bits == o.Box(bits&0xffffffff):
		want.size = 4 // the register shows that it holds a single
	}
	want, err := s.resolve(want, s.WordBytes)
	if err != nil {
		return err.Error()
	}
	return s.wrongValue(want.holding([]uint64{bits}), want, name)
}

func (s *start) wrongMemory(o *outcome, at uint64, want value, name string) string {
	want, err := s.resolve(want, s.DataWord())
	if err != nil {
		return err.Error()
	}
	bits := make([]uint64, len(want.items))
	for i := range bits {
		bits[i] = o.Load(at+uint64(i)*uint64(want.size), want.size)
	}
	if err, o.Err = o.Err, nil; err != nil {
		return fmt.Sprintf("%s cannot be read: %v", name, err)
	}
	return s.wrongValue(want.holding(bits), want, name)
}

func (s *start) wrongValue(got, want value, name string) string {
	i := want.differsAt(got, s.tolerance)
	switch got.label = ""; {
	case i < 0:
		return ""
	case want.kind == text && i == len(want.items)-1:
		return fmt.Sprintf("%s should end with a zero byte after %s", name, want)
	case want.kind == text:
		return name + " is " + contrast(got.asText(), want.asText())
	case i >= shownItems:
		return fmt.Sprintf("item %d of %s, counted from 0, is %s, and should be %s", i, name, got.item(i), want.item(i))
	}
	return fmt.Sprintf("%s is %s, and should be %s", name, got, want)
}
