package merge

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// A guard stands where a trace's branch did, and works out what the later branches will see if
// the ones before them go their usual way. It does so by running copies of the instructions that
// their operands come from, into free registers. What a rare arm would change does not matter:
// if any branch would go its rare way, the guard goes to the original code instead.
//
// So a copy must only be harmless, and see what the original will: no traps, no load that the
// program would not have made, and no load ahead of a store that may write its bytes.

// value is a register's content: as the guard finds it, or as one of its instructions makes it.
type value struct {
	register string // known from the start only if there is no mnemonic
	mnemonic string
	operands []operand
	class    isa.RegClass
	from     *node // what it is a copy of, if anything
	unit     isa.RegUnit
	moved    bool // it keeps its own register, and so replaces its node in the hot path
}

// operand is text around at most one value, as in 8(base).
type operand struct {
	before string
	value  *value
	after  string
}

func (v *value) inputs() (inputs []*value) {
	for _, op := range v.operands {
		if op.value != nil {
			inputs = append(inputs, op.value)
		}
	}
	return inputs
}

// hoister finds values along a trace that starts at a guard.
type hoister struct {
	*source
	trace  trace
	found  map[isa.RegUnit]*value
	copies map[*node]*value
}

// writerOf returns the index of the last node before one that writes a unit, or 0 if none does.
func (h *hoister) writerOf(unit isa.RegUnit, before int) int {
	for i := before - 1; i > 0; i-- {
		if h.trace[i].Writes.Has(unit) {
			return i
		}
	}
	return 0
}

// valueOf returns what a node's operand will hold. An error says why the guard cannot know.
func (h *hoister) valueOf(op *syntax.Operand, at int) (*value, error) {
	register := &h.ISA.Registers[h.ISA.Classroom.RegisterOf(op)]
	unit := register.Units[0]
	if writer := h.writerOf(unit, at); writer > 0 {
		return h.hoist(writer)
	}
	if register.Constant {
		return h.zero(), nil
	}
	if h.found[unit] == nil {
		h.found[unit] = &value{register: h.trace[at].Spelling(op), unit: unit}
	}
	return h.found[unit], nil
}

// hoistable lists, by number of operands, the instructions that only compute their first from
// the others.
var hoistable = [...]isa.Words{
	2: "li la lla lui mv move not neg negu negw seqz snez sltz sgtz sext.w sext.b sext.h zext.b zext.h zext.w seb seh " +
		"lb lbu lh lhu lw lwu ld flw fld",
	3: "add addi addu addiu addw addiw sub subi subu subiu subw and andi or ori xor xori nor mul mulw " +
		"slt slti sltu sltiu sgt sgtu sge sgeu sle sleu seq sne sll slli sllv sllw slliw srl srli srlv srlw srliw sra srai srav sraw sraiw " +
		"dadd daddi daddu daddiu daddui dsub dsubu dsll dsrl dsra dsllv dsrlv dsrav dsll32 dsrl32 dsra32 " +
		"mulh mulhu mulhsu div divu rem remu divw divuw remw remuw " + // those of MIPS that write hi and lo too, or trap, are refused
		"andn orn xnor min minu max maxu sh1add sh2add sh3add add.uw sh1add.uw sh2add.uw sh3add.uw slli.uw rol ror rori bext bexti czero.eqz czero.nez " +
		"feq.s flt.s fle.s fgt.s fge.s feq.d flt.d fle.d fgt.d fge.d",
}

func (h *hoister) hoist(at int) (*value, error) {
	n := h.trace[at]
	if v := h.copies[n]; v != nil {
		return v, nil
	}
	if !h.canCopy(n) {
		return nil, fmt.Errorf("its condition comes from the %s on %s, which cannot safely run early", n.Syntax.Mnemonic, n)
	}
	result := &h.ISA.Registers[h.ISA.Classroom.RegisterOf(&n.Syntax.Operands[0])]
	v := &value{mnemonic: h.ISA.Classroom.Untrapped(n.Syntax.Mnemonic, h.image.Dialect.Textbook), class: result.Class, from: n, unit: result.Units[0]}
	for i := range n.Syntax.Operands[1:] {
		op, err := h.copyOperand(&n.Syntax.Operands[1+i], at)
		if err != nil {
			return nil, err
		}
		v.operands = append(v.operands, op)
	}
	if n.Has(isa.MayLoad) {
		if err := h.checkLoad(at, v); err != nil {
			return nil, err
		}
	}
	v.moved = v.mnemonic == n.Syntax.Mnemonic && h.writerOf(v.unit, at) == 0 && !h.liveBefore(h.trace[0]).Has(v.unit) && !result.Constant
	h.copies[n] = v
	return v, nil
}

func (h *hoister) canCopy(n *node) bool {
	operands := n.Syntax.Operands
	if len(operands) >= len(hoistable) || !hoistable[len(operands)].Has(n.Syntax.Mnemonic) || h.ISA.Classroom.RegisterOf(&operands[0]) == 0 {
		return false
	}
	result := &h.ISA.Registers[h.ISA.Classroom.RegisterOf(&operands[0])]
	// A comparison of NaNs raises a flag, and MIPS's doubles may be pairs.
	if n.Code[0].Kind == isa.FloatAdd && h.readsFlags || h.ISA.PairedDoubles && result.Class != isa.GeneralRegs {
		return false
	}
	if n.Code[0].Kind == isa.IntDivide && h.image.Dialect.TrapsDivision {
		return false
	}
	const at = 1
	others := slices.Clone(n.Writes)
	if others.Remove(result.Units[0]); h.ownsAt {
		others.Remove(at)
	}
	return others.Size() == 0
}

func (h *hoister) copyOperand(op *syntax.Operand, at int) (copied operand, err error) {
	n, named := h.trace[at], op
	if op.Kind == syntax.Memory {
		named = op.Address.Base
	}
	// A label may be spelt like a register that the instruction does not read.
	if reg := h.ISA.Classroom.RegisterOf(named); reg == 0 || !n.Reads.Has(h.ISA.Registers[reg].Units[0]) {
		return operand{before: n.Spelling(op)}, nil
	}
	copied = operand{before: n.Text[op.Span.From:named.Span.From], after: n.Text[named.Span.To:op.Span.To]}
	copied.value, err = h.valueOf(named, at)
	return copied, err
}
