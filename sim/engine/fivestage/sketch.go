package fivestage

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/wiring"
)

const datapathTitle = "Datapath"

// sketch is the datapath's diagram in the making. Nothing is gathered for it while the machine runs:
// it is worked out from the instructions in flight, when a cycle's tables are asked for.
type sketch struct {
	sim.Diagram
	core      *classroom.Core
	book      isa.Datapath
	resolves  int  // the stage in which branches are decided
	forwards  bool // EX has the multiplexers for that
	addressed bool // the source gives addresses, as a listing does

	sequential *classroom.Flight // the one in IF, if the PC takes the address after it
}

func newSketch(core *classroom.Core, resolves int) *sketch {
	s := &sketch{Diagram: sim.Diagram{Plan: sim.Datapath}, core: core, resolves: resolves}
	if code := core.Info().Code; len(code) > 0 {
		s.book, s.addressed = core.ISA().Classroom.Datapath, code[len(code)-1].Address != 0
	}
	return s
}

// part adds a part, and returns it until the next is added.
func (s *sketch) part(id sim.PartID, title string) *sim.Part {
	s.Parts = append(s.Parts, sim.Part{ID: id, Title: title})
	return &s.Parts[len(s.Parts)-1]
}

// wire adds a wire, which an instruction uses unless it is nil.
func (s *sketch) wire(w wiring.Wire, user *classroom.Flight, value string) {
	link := sim.Link{From: w.From, To: w.To, Port: w.Port, Seq: sim.Nobody}
	if user != nil {
		link.Seq, link.Value = user.Seq, value
	}
	s.Links = append(s.Links, link)
}

// when returns an instruction if something holds of it, and otherwise nil.
func when(holds bool, f *classroom.Flight) *classroom.Flight {
	if !holds {
		return nil
	}
	return f
}

// dontCare is the value of a signal that makes no difference.
const dontCare = "X"

func (s *sketch) signal(at sim.PartID, name, value string) {
	s.Signals = append(s.Signals, sim.Signal{Name: name, Value: value, At: at, Asserted: value != "0" && value != "00" && value != dontCare})
}

func bit(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

// step describes the instruction in a stage, which may be nil.
func (s *sketch) step(name string, f *classroom.Flight) sim.Step {
	step := sim.Step{Name: name, Token: sim.Token{Seq: sim.Nobody}}
	if f == nil {
		return step
	}
	step.Seq, step.Text, step.Place = f.Seq, f.Inst.Text, s.address(f)
	if step.Place == "" {
		step.Place = f.Inst.Place()
	}
	if w := f.WaitAt(s.core.Shows()); w != nil {
		step.Cause = w.Cause
	}
	if e := s.encoding(f); e.HasWord {
		step.Word, step.Fields = e.Word, s.book.Fields(e.Word)
	}
	return step
}

func (s *sketch) encoding(f *classroom.Flight) sim.Encoding {
	if f == nil {
		return sim.Encoding{}
	}
	return s.core.Encoding(f)
}

func (s *sketch) address(f *classroom.Flight) string {
	switch e := s.encoding(f); {
	case e.Length > 0:
		return classroom.Hex(e.Address)
	case f != nil && s.addressed:
		return classroom.Hex(f.Inst.Address)
	}
	return ""
}

// following is the address after an instruction's.
func (s *sketch) following(f *classroom.Flight) string {
	if e := s.encoding(f); e.Length > 0 {
		return classroom.Hex(e.Address + e.Length)
	}
	return ""
}

// diverted reports whether the program goes elsewhere after an instruction that is no branch: one that
// traps, or is in the delay slot of a taken branch.
func (s *sketch) diverted(f *classroom.Flight) bool {
	return f.Op.Valued && !f.Form.Control && f.Op.Next >= 0 &&
		s.core.Info().Code[f.Op.Next].Address != f.Inst.Address+s.encoding(f).Length
}

// operand is what one of the register file's two ports reads.
type operand struct {
	user        *classroom.Flight // nil if the port is not in use
	read        int               // index into its Reads
	name, value string
}

// operandsOf gives each port a register of an instruction, which may be nil. An address's base is on
// the first and a store's data on the second. A third register, as of a fused multiply-add, has no wire.
func (s *sketch) operandsOf(f *classroom.Flight) (ports [2]operand) {
	if f == nil || f.Form.Kind == isa.NoOperation || f.Form.Kind == isa.System && len(f.Form.Reads) == 0 {
		return ports
	}
	for read, access := range f.Inst.Reads {
		port := 0
		if ports[0].user != nil || f.Form.Accesses() && !access.Address {
			port = 1
		}
		if ports[port].user != nil || read >= len(f.Op.In) {
			continue
		}
		if ports[port] = (operand{user: f, read: read, name: s.core.ReadName(f, read)}); f.Op.Valued {
			ports[port].value = s.core.Input(f, read)
		}
	}
	return ports
}

// takesConstant is ALUSrc.
func (s *sketch) takesConstant(f *classroom.Flight) bool {
	if f == nil {
		return false
	}
	isConstant := func(o syntax.Operand) bool { return s.core.ISA().Classroom.RegisterOf(&o) == 0 }
	kind := f.Form.Kind
	return f.Form.Accesses() || (kind == isa.IntALU || kind == isa.IntMultiply || kind == isa.IntDivide) &&
		slices.ContainsFunc(f.Inst.Syntax.Operands, isConstant)
}

// addsToPC picks out the instruction whose first operand is its own address.
func (s *sketch) addsToPC(f *classroom.Flight) bool {
	return f != nil && s.core.ISA().Anchors.Has(f.Inst.Syntax.Mnemonic)
}

// constant is what the extender makes of an instruction that takes one.
func (s *sketch) constant(f *classroom.Flight) string {
	e := s.encoding(f)
	switch {
	case e.Length == 0:
		return ""
	case s.addsToPC(f): // the assembler has done the sum
		return classroom.Integer(uint64(int32(e.Constant - e.Address)))
	}
	return classroom.Integer(e.Constant)
}

// jump is how a branch finds its target: it adds an offset to the PC or to a register. Its texts are empty
// where they are not known.
type jump struct {
	fromPC, fromRegister, hasOffset bool
	base, offset, target            string
}

func (s *sketch) jumpOf(f *classroom.Flight) (j jump) {
	if f == nil || !f.Form.Control {
		return j
	}
	j.fromPC = f.Inst.Target != nil
	j.fromRegister = !j.fromPC && len(f.Inst.Reads) > 0
	j.hasOffset = j.fromPC || j.fromRegister && !s.book.FromNext
	e := s.encoding(f)
	if j.fromRegister {
		if j.offset = s.constant(f); f.Op.Valued {
			j.target = classroom.Hex((f.Op.In[0] + e.Constant) &^ 1)
		}
	}
	if !j.fromPC || !e.HasTarget {
		return j
	}
	const keptByJump = 28 // an absolute jump replaces the PC's bits below this one
	switch distance := int64(e.Target - e.Address); {
	case !s.book.FromNext:
		j.base, j.offset = s.address(f), strconv.FormatInt(distance, 10)
	case s.book.Absolute.Has(f.Inst.Opcode):
		j.base, j.offset = fmt.Sprint("PC[31:28] = ", uint32(e.Target)>>keptByJump), fmt.Sprint(e.Target%(1<<keptByJump)/4, "×4")
	default:
		j.base, j.offset = s.following(f), fmt.Sprint(distance/4-1, "×4")
	}
	j.target = classroom.Hex(e.Target)
	return j
}

// jumps picks out a transfer of control that has no condition.
func jumps(f *classroom.Flight) bool { return f != nil && f.Form.Control && f.Inst.Flow != isa.Branch }

// writes is RegWrite. An instruction that traps has no result.
func writes(f *classroom.Flight) bool { return f != nil && len(f.Form.Writes) > 0 && !f.Traps() }

// written returns the register that an instruction writes and the value, as far as they are known.
func (s *sketch) written(f *classroom.Flight) (name, value string) {
	if !writes(f) {
		return "", ""
	}
	return s.core.Result(f)
}

// naming joins a register's name to its value, if that is known.
func naming(name, sign, value string) string {
	if value == "" {
		return name
	}
	return name + " " + sign + " " + value
}
