package fivestage

// Each method here adds one step of the datapath to a sketch, for the instruction that is in it or for
// nil. A pipeline gives each a different instruction, and a single-cycle machine gives all the same.

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/wiring"
)

// fetch is IF. If the instruction is followed, the PC takes the address after it.
func (s *sketch) fetch(f *classroom.Flight, followed bool) {
	e, word := s.encoding(f), ""
	if e.HasWord {
		word = fmt.Sprintf("0x%0*x", 2*int(e.Length), e.Word)
	}
	s.part(wiring.PCMux, "")
	s.part(wiring.PC, "PC")
	s.part(wiring.Increment, "+"+strconv.FormatUint(cmp.Or(e.Length, 4), 10))
	s.part(wiring.Code, "Instr. memory")
	s.wire(wiring.FetchAt, f, s.address(f))
	s.wire(wiring.CountFrom, f, "")
	s.wire(wiring.Fetched, f, word)
	s.sequential = when(followed, f)
	s.wire(wiring.Sequential, s.sequential, s.following(f))
}

// keepPC takes the address to which a branch's offset is added out of IF.
func (s *sketch) keepPC(f *classroom.Flight) {
	if s.book.FromNext {
		s.wire(wiring.KeepNextPC, f, "")
	} else {
		s.wire(wiring.KeepPC, f, "")
	}
}

// decode is ID, but for what it does for a branch.
func (s *sketch) decode(f *classroom.Flight, operands [2]operand) {
	s.part(wiring.Registers, "Registers")
	s.part(wiring.Control, "Control")
	s.part(wiring.Extender, s.book.Extender)
	for port, o := range operands {
		s.wire(wiring.Name[port], o.user, o.name)
		s.wire(wiring.Read[port], o.user, o.value)
	}
	s.wire(wiring.Opcode, f, "")
	j := s.jumpOf(f)
	s.wire(wiring.Narrow, when(s.takesConstant(f) || j.hasOffset, f), "")
	if j.hasOffset && s.resolves > stageID {
		s.wire(wiring.Extended, f, j.offset)
	} else {
		s.wire(wiring.Extended, when(s.takesConstant(f), f), s.constant(f))
	}
	if s.resolves > stageID {
		s.wire(wiring.PassBase, when(j.fromPC, f), j.base)
	}
}

// supply takes EX's operands to the ALU and to MEM.
func (s *sketch) supply(f *classroom.Flight, operands [2]operand) {
	wires, store, jump := wiring.Direct, wiring.DirectStore, wiring.DirectJump
	if s.forwards {
		wires, store, jump = wiring.Chosen, wiring.ChosenStore, wiring.ChosenJump
	}
	a, b := operands[0], operands[1]
	if s.addsToPC(f) {
		a = operand{user: f, value: s.address(f)}
	}
	if s.jumpOf(f).fromRegister && a.user != nil {
		s.wire(jump, f, a.value)
		a = operand{}
	}
	s.wire(wires[0], a.user, a.value)
	s.wire(wires[1], when(!s.takesConstant(f), b.user), b.value)
	s.wire(store, when(f != nil && f.Form.Store, b.user), b.value)
	s.wire(wiring.Constant, when(s.takesConstant(f), f), s.constant(f))
}

// compute is the ALU, or the unit that stands in its place, and the signals of EX.
func (s *sketch) compute(f *classroom.Flight, operands [2]operand, unit string) {
	s.part(wiring.SourceMux, "")
	alu := s.part(wiring.ALU, unit)
	if s.takesConstant(f) {
		s.wire(wiring.Second, f, s.constant(f))
	} else {
		s.wire(wiring.Second, operands[1].user, operands[1].value)
	}
	operation := "00"
	switch {
	case f == nil, f.Form.Kind == isa.NoOperation:
	case f.Form.Accesses():
		alu.Note = "add"
	case f.Inst.Flow == isa.Branch:
		if operation = "01"; s.resolves > stageID {
			alu.Note = "compare"
		}
	case f.Form.Control:
		if writes(f) {
			alu.Note = s.link(f)
		}
	case s.takesConstant(f):
		operation, alu.Note = "11", f.Inst.Syntax.Mnemonic
	default:
		operation, alu.Note = "10", f.Inst.Syntax.Mnemonic
	}
	s.signal(wiring.SourceMux, "ALUSrc", bit(s.takesConstant(f)))
	s.signal(wiring.ALU, "ALUOp", operation)
}

// link says how a call makes its return address.
func (s *sketch) link(f *classroom.Flight) string {
	if !f.Op.Valued {
		return "link"
	}
	return fmt.Sprint("PC+", uint32(f.Op.Out[0]-f.Inst.Address))
}

// destination returns the name of the register that an instruction's word gives for its result, if any.
func (s *sketch) destination(f *classroom.Flight) (user *classroom.Flight, name string) {
	if !writes(f) || f.Form.Kind == isa.System && len(f.Inst.Syntax.Operands) == 0 {
		return nil, ""
	}
	if write := &f.Form.Writes[0]; write.Class == isa.GeneralRegs || write.Class == isa.FloatRegs {
		return f, s.core.Name(write)
	}
	return nil, ""
}

// chooseDestination is RegDst and its multiplexer, between the wires that bring it rt and rd and one that leaves it.
func (s *sketch) chooseDestination(f *classroom.Flight, fields [2]wiring.Wire, chosen wiring.Wire) {
	user, name := s.destination(f)
	choice := dontCare
	if user != nil {
		choice = strconv.Itoa(s.book.Destination(f.Inst.Instruction))
	} else if f == nil {
		choice = "0"
	}
	s.part(wiring.DestinationMux, "")
	s.signal(wiring.DestinationMux, "RegDst", choice)
	s.wire(fields[0], when(choice == "0", user), "")
	s.wire(fields[1], when(choice == "1", user), "")
	s.wire(chosen, user, name)
}

// result is what leaves EX.
func (s *sketch) result(f *classroom.Flight) {
	_, value := s.written(f)
	switch {
	case f != nil && f.Form.Accesses():
		s.wire(wiring.Result, f, f.Address())
	case f != nil && f.Inst.Flow == isa.Branch && s.resolves > stageID && !writes(f):
		s.wire(wiring.Result, f, outcome(f))
	default:
		s.wire(wiring.Result, when(writes(f), f), value)
	}
}

// branch is the adder for targets, with one instruction, and the choice of the next PC, by another
// or the same. If that one redirects fetch, the PC takes its target, unless a third takes it to a trap's handler.
func (s *sketch) branch(adding, deciding, trapping *classroom.Flight, redirects bool) {
	adder, base, offset, target, decider := wiring.LateAdder, wiring.LateBase, wiring.LateOffset, wiring.LateTarget, wiring.LateAdder
	j := s.jumpOf(adding)
	switch s.resolves {
	case stageID:
		adder, base, offset, target, decider = wiring.EarlyAdder, wiring.EarlyBase, wiring.EarlyOffset, wiring.EarlyTarget, wiring.Comparator
	case stageMEM:
		target, decider = wiring.KeptTarget, wiring.EXMEM
		s.wire(wiring.KeepTarget, when(j.fromPC || j.fromRegister, adding), j.target)
	}
	s.part(adder, "+")
	s.wire(base, when(j.fromPC, adding), j.base)
	s.wire(offset, when(j.hasOffset, adding), j.offset)
	to := naming("target", "=", s.jumpOf(deciding).target)
	if redirects && !deciding.Op.Taken {
		to = "back to the instruction that follows"
	}
	s.wire(target, when(redirects, deciding), to)
	if trapping != nil && trapping.Op.Next >= 0 {
		s.wire(wiring.Handler, trapping, "handler = "+classroom.Hex(s.core.Info().Code[trapping.Op.Next].Address))
	}
	s.signal(wiring.PCMux, "PCSrc", bit(redirects || trapping != nil))
	s.signal(decider, "Branch", bit(deciding != nil && deciding.Inst.Flow == isa.Branch))
	s.signal(decider, "Jump", bit(jumps(deciding)))
	s.wire(wiring.NextPC, cmp.Or(trapping, when(redirects, deciding), s.sequential), "")
}

// access is MEM. A load has no value until it is done, and a store may have its data forwarded there.
func (s *sketch) access(f *classroom.Flight, done, forwarded bool) {
	loads, stores := f != nil && f.Form.Load && !f.Traps(), f != nil && f.Form.Store && !f.Traps()
	_, value := s.written(f)
	address := ""
	if f != nil {
		address = f.Address()
	}
	s.part(wiring.Data, "Data memory")
	s.wire(wiring.Address, when(loads || stores, f), address)
	s.wire(wiring.Stored, when(stores && !forwarded, f), s.operandsOf(f)[1].value)
	s.wire(wiring.Loaded, when(loads && done, f), value)
	s.wire(wiring.Passed, when(!loads && writes(f), f), value)
	s.signal(wiring.Data, "MemRead", bit(loads))
	s.signal(wiring.Data, "MemWrite", bit(stores))
}

// writeBack is WB.
func (s *sketch) writeBack(f *classroom.Flight) {
	name, value := s.written(f)
	loads := writes(f) && f.Form.Load
	s.part(wiring.ResultMux, "")
	s.wire(wiring.KeptLoad, when(loads, f), value)
	s.wire(wiring.KeptResult, when(writes(f) && !loads, f), value)
	s.wire(wiring.WriteBack, when(writes(f), f), naming(name, "←", value))
	source := bit(loads)
	if f != nil && !writes(f) {
		source = dontCare
	}
	s.signal(wiring.ResultMux, "RegWrite", bit(writes(f)))
	s.signal(wiring.ResultMux, "MemtoReg", source)
}
