package advise

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// sketch is a loop as it would be after a change. It is only timed, so it needs the right
// instructions, dependences and addresses, but need not compute the same, or assemble.
type sketch struct {
	*loop
	copies int // of the loop's body, in one of its own iterations
	path   program.Path
	places []sim.Stride
}

func (l *loop) newSketch(copies int) *sketch {
	return &sketch{loop: l, copies: copies, path: program.Path{Loops: l.Loops}}
}

// add appends an instruction in the place of one of the loop's, in one copy of the body.
func (s *sketch) add(slot, copy int, in *isa.Instruction) {
	placed, stride := *s.Code[slot], s.Strides[slot]
	if in.Syntax != placed.Syntax {
		placed.Bytes = ""
	}
	placed.Instruction = in
	if len(in.Memory) == 0 {
		stride = sim.Stride{}
	}
	stride.Start, stride.Step = stride.Start+uint64(int64(copy)*stride.Step), stride.Step*int64(s.copies)
	// Only the last copy goes back to the top.
	taken := s.Taken[slot] && in.Flow != isa.Next && (copy == s.copies-1 || slot != len(s.Code)-1)
	s.path.Code, s.path.Taken, s.places = append(s.path.Code, &placed), append(s.path.Taken, taken), append(s.places, stride)
}

// finish lays the code out afresh, if it has addresses.
func (s *sketch) finish() (*program.Path, []sim.Stride) {
	for i, in := range s.path.Code[1:] {
		if before := s.path.Code[i]; before.Address != 0 && (s.copies > 1 || len(s.path.Code) != len(s.Code)) {
			in.Address = before.Address + uint64(max(before.Size, len(before.Bytes)))
		}
	}
	return &s.path, s.places
}

// decode returns the instruction that a text stands for, or nil.
func (l *loop) decode(notation syntax.Syntax, text string) *isa.Instruction {
	parsed, err := grammar.Instruction(notation, text)
	if err != nil {
		return nil
	}
	if parts, err := l.set.Decode(parsed); err == nil && len(parts) == 1 {
		return parts[0]
	}
	return nil
}

// family is the widest register that one is part of.
func (l *loop) family(reg isa.Reg) isa.Reg { return l.set.Registers[reg].Whole }

// spare lists those of some registers that the loop does not touch, by family.
func (l *loop) spare(among []isa.Reg) (spare []isa.Reg) {
	used := map[isa.Reg]bool{l.family(l.set.Names[string(l.set.Stack)]): true}
	for _, in := range l.Code {
		for _, access := range slices.Concat(in.Reads, in.Writes) {
			used[l.family(access.Reg)] = true
		}
	}
	for _, reg := range among {
		if whole := l.family(reg); !used[whole] && !l.set.Registers[whole].Constant {
			spare, used[whole] = append(spare, whole), true
		}
	}
	return spare
}

// bank lists the registers of a class that a compiler allocates.
func (l *loop) bank(class isa.RegClass) []isa.Reg {
	return l.set.Named(map[isa.RegClass]isa.RegList{isa.GeneralRegs: l.set.General, isa.FloatRegs: l.set.Float, isa.VectorRegs: l.set.Vector}[class])
}

// moved returns an access to the same part of another family.
func (l *loop) moved(access isa.Access, to isa.Reg) isa.Access {
	like, from, whole := &l.set.Registers[access.Reg], l.set.Registers[l.family(access.Reg)].Units, &l.set.Registers[to]
	access.Reg = to
	for _, part := range whole.Parts {
		if r := &l.set.Registers[part]; r.Bits == like.Bits && len(r.Units) == len(like.Units) {
			access.Reg = part
			break
		}
	}
	units := make([]isa.RegUnit, len(access.Units))
	for i, unit := range access.Units {
		units[i] = whole.Units[min(max(0, slices.Index(from, unit)), len(whole.Units)-1)]
	}
	access.Units = units
	return access
}

// editable returns a copy of an instruction whose accesses may be changed.
func editable(in *isa.Instruction) *isa.Instruction {
	other := *in
	other.Reads, other.Writes = slices.Clone(in.Reads), slices.Clone(in.Writes)
	return &other
}

// renamed returns an instruction with some families of registers in place of others.
func (l *loop) renamed(in *isa.Instruction, names map[isa.Reg]isa.Reg) *isa.Instruction {
	if !l.set.Touches(in, func(r *isa.Register) bool { return names[r.Whole] != 0 }) {
		return in
	}
	in = editable(in)
	for _, accesses := range [][]isa.Access{in.Reads, in.Writes} {
		for i, access := range accesses {
			if to := names[l.family(access.Reg)]; to != 0 {
				accesses[i] = l.moved(access, to)
			}
		}
	}
	return in
}

// within reports whether an access is written inside an operand.
func within(access isa.Access, operand syntax.Operand) bool {
	return access.Span.From < access.Span.To && operand.Span.From <= access.Span.From && access.Span.To <= operand.Span.To
}
