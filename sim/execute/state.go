package execute

import (
	"slices"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/frames"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// state is what the committed instructions have done: the core's state, with the changes of
// the others taken back. A change that a younger committed one overwrote stays overwritten,
// as it does on a machine that writes results out of order.
type state struct {
	image   *Image
	memory  *process.Memory
	frame   *frames.Frame
	regs    [256]uint64
	words   map[uint64]uint64 // the doublewords that differ from memory's
	setRegs [256]bool         // in this cycle
	setBits map[uint64]uint64 // in this cycle, by doubleword
}

func (s *Stream) state() *state {
	v := &state{image: s.image, memory: &s.Memory, frame: s.finished, regs: s.Regs, words: map[uint64]uint64{}, setBits: map[uint64]uint64{}}
	var finalRegs [256]bool
	finalBits := map[uint64]uint64{}
	for _, c := range slices.Backward(s.Live()) {
		committed := s.committed(c.Seq)
		fresh := committed && slices.Contains(s.JustCommitted(), c.Seq)
		switch {
		case c.Mask == 0 && committed:
			finalRegs[c.Where], v.setRegs[c.Where] = true, v.setRegs[c.Where] || fresh
		case c.Mask == 0 && !finalRegs[c.Where]:
			v.regs[c.Where] = c.Old
		case c.Mask != 0 && committed:
			if finalBits[c.Where] |= c.Mask; fresh {
				v.setBits[c.Where] |= c.Mask
			}
		case c.Mask != 0:
			undone := c.Mask &^ finalBits[c.Where]
			v.words[c.Where] = v.doubleword(c.Where)&^undone | c.Old&undone
		}
	}
	return v
}

func (v *state) doubleword(address uint64) uint64 {
	if word, ok := v.words[address]; ok {
		return word
	}
	return v.memory.Peek(address)
}

// word returns an aligned word, and whether it was stored to in this cycle.
func (v *state) word(address uint64, size uint8) (value uint64, changed bool) {
	shift := v.memory.Shift(address, size)
	return v.doubleword(address&^7) >> shift & alu.LowBytes(size), v.setBits[address&^7]>>shift&alu.LowBytes(size) != 0
}

// CommittedIn returns what op.In[read] would be, going by the committed registers alone.
func (s *Stream) CommittedIn(op *sim.Op, read int) uint64 {
	in := &s.image.code[op.Slot]
	i := slices.Index(in.ports[:], uint8(read))
	value := s.committedRegister(in.Sources[i])
	if in.Pairs>>i&1 != 0 {
		return s.committedRegister(in.Sources[i]+1)<<32 | value&0xffffffff
	}
	return value
}

func (s *Stream) committedRegister(index assemble.Reg) uint64 {
	value := s.Regs[index]
	for _, c := range slices.Backward(s.Live()) {
		if c.Mask == 0 && assemble.Reg(c.Where) == index {
			if s.committed(c.Seq) {
				break
			}
			value = c.Old
		}
	}
	return value
}

// Result is what a program has done so far.
type Result struct {
	Output    string
	Remark    string // why a call failed, if the user can mend that
	Status    int
	Registers []RegisterValue // those that are not zero
}

// RegisterValue is a register's content, as a number in decimal.
type RegisterValue struct {
	Name, Value string
	Number      string // its other name, if it has one: x5, $8
}

// Result returns the committed state.
func (s *Stream) Result() Result {
	v := s.state()
	result := Result{Output: string(s.transcript.prefix(v.regs[process.PrintedReg])), Status: s.image.status(&v.regs)}
	if v.regs[process.RemarkedReg] != 0 {
		result.Remark = s.transcript.remarked()
	}
	for _, r := range v.registers() {
		if r.bits != 0 {
			result.Registers = append(result.Registers, RegisterValue{r.name, r.value, r.number})
		}
	}
	return result
}
