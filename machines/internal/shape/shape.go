// Package shape reduces an instruction's operands to a key and a list of slots. The generator
// and the product both use it, so they cannot disagree about which form a line has.
//
// The key keeps what always selects the form, and the slots hold the rest:
//
//	addl $8, 4(%rdi)             imm, mem              rdi - - 1 4, 8
//	ldr w1, [x0, w3, sxtw #2]    w, [x, w, sxtw imm]   w1, x0 w3 - 1 0, 2
//
// AT&T slots are listed from the last operand to the first, so that both x86 syntaxes share forms.
package shape

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Notation is how one instruction set's operands differ from another's.
type Notation struct {
	// TakesTarget reports whether a mnemonic's last operand is where a direct branch goes, given
	// whether it looks like a register. Some instruction sets let a label have a register's name.
	TakesTarget func(mnemonic string, register bool) bool
	// Keyword returns the key of a name that is no register, or "" if it may be a symbol.
	Keyword func(name string) string `nil:"ok"`
	// BareAddresses says that a symbol by itself stands for what is at that address.
	BareAddresses bool
	// AddressKey returns the key of a memory operand, given those of its parts.
	AddressKey func(in *syntax.Instruction, a *syntax.Address, base, index, modifiers string) string
}

// Condition is the key of a condition's name, which is never taken for a symbol.
const Condition = "cond"

// Registers is an instruction set's registers, by number and by every name.
type Registers struct {
	List  []table.Register
	Names map[string]isa.Reg
}

func NewRegisters(list []table.Register) *Registers {
	r := &Registers{List: list, Names: make(map[string]isa.Reg, 2*len(list))}
	for i := 1; i < len(list); i++ {
		r.Names[list[i].Name] = isa.Reg(i)
		for _, alias := range list[i].Aliases {
			r.Names[alias] = isa.Reg(i)
		}
	}
	return r
}

// Operand returns the register that an operand of this name is, or 0.
func (r *Registers) Operand(name string) isa.Reg {
	if reg := r.Names[name]; r.List[reg].Shape != "" {
		return reg
	}
	return 0
}

// Shape is an instruction's operands, reduced.
type Shape struct {
	Key     string
	Slots   []Slot
	Target  *syntax.Expr    // of a direct branch
	Unknown *syntax.Operand // a word that must be a register, but is not

	in       *syntax.Instruction
	regs     *Registers
	notation *Notation
}

// Slot is one register or number.
type Slot struct {
	Role     Role
	Reg      isa.Reg
	Symbolic bool
	Value    int64
	Expr     *syntax.Expr
	Span     syntax.Span // of a register's bare name, or of a number's operand
}

// Role is what a slot holds. An address has one slot of each role from Base on, in this order.
type Role uint8

const (
	Register Role = iota
	Number
	Lane
	Base
	Index
	Segment
	Scale
	Displacement
)

// IsRegister reports whether a slot of this role holds a register, if it holds anything.
func (r Role) IsRegister() bool { return r == Register || r >= Base && r <= Segment }

// Address is the slots of one memory operand.
type Address []Slot

// Address returns the address whose first slot is given.
func (s *Shape) Address(slot int) Address { return s.Slots[slot:] }

// Part returns one of an address's slots.
func (a Address) Part(role Role) *Slot { return &a[role-Base] }

// Of reduces an instruction's operands.
func Of(in *syntax.Instruction, regs *Registers, notation *Notation) *Shape {
	s := &Shape{in: in, regs: regs, notation: notation, Slots: make([]Slot, 0, 8)}
	parts := make([]string, len(in.Operands))
	for n := range parts {
		i := n
		if in.Syntax == syntax.ATT {
			i = len(parts) - 1 - n
		}
		if o := &in.Operands[i]; i == len(parts)-1 && s.isTarget(o) {
			parts[i], s.Target = "label", o.Value
		} else {
			parts[i] = s.operand(o)
		}
	}
	s.Key = strings.Join(parts, ", ")
	for _, prefix := range in.Prefixes {
		if IsKeyed(prefix) {
			s.Key = prefix + " " + s.Key
		}
	}
	return s
}

// IsKeyed reports whether an x86 prefix can change an instruction's opcode or cost.
func IsKeyed(prefix string) bool {
	return slices.Contains([]string{"lock", "{vex}", "{evex}", "{nf}"}, prefix)
}

func (s *Shape) isTarget(o *syntax.Operand) bool {
	return (o.Kind == syntax.Word || o.Kind == syntax.Immediate) && !o.Indirect && s.notation.TakesTarget(s.in.Mnemonic, s.isRegister(o))
}

// isRegister goes by the sigil in AT&T syntax, where every register has one, and else by the name.
func (s *Shape) isRegister(o *syntax.Operand) bool {
	if s.in.Syntax == syntax.ATT {
		return o.Sigil
	}
	return s.regs.Operand(o.Name) != 0
}

func (s *Shape) operand(o *syntax.Operand) (key string) {
	switch o.Kind {
	case syntax.Word:
		key = s.word(o)
	case syntax.Immediate:
		key = s.immediate(o)
	case syntax.Memory:
		key = s.memory(o.Address, o.Span)
	case syntax.Modifier:
		key = s.modifier(o)
	}
	if o.Indirect {
		key = "*" + key
	}
	if o.Items != nil {
		key += s.list(o.Items)
	}
	if o.Lane != nil {
		key += "[i]"
		s.number(o.Lane, Lane, o.Span)
	}
	for i := range o.Decorations {
		key += "{" + s.operand(&o.Decorations[i]) + "}"
	}
	return key
}

func (s *Shape) operands(list []syntax.Operand) string {
	parts := make([]string, len(list))
	for i := range list {
		parts[i] = s.operand(&list[i])
	}
	return strings.Join(parts, ", ")
}

// list marks the SME2 lists whose registers are not neighbours, which are other opcodes.
func (s *Shape) list(items []syntax.Operand) string {
	first := len(s.Slots)
	key := "{" + s.operands(items) + "}"
	if slots := s.Slots[first:]; len(slots) > 1 && (slots[1].Reg == slots[0].Reg+4 || slots[1].Reg == slots[0].Reg+8) {
		return "strided " + key
	}
	return key
}

func (s *Shape) word(o *syntax.Operand) string {
	switch {
	case s.isRegister(o), o.Suffix != "":
		return s.register(o, Register)
	case s.notation.BareAddresses:
		return s.memory(&syntax.Address{Displacement: o.Value}, o.Span)
	case s.notation.Keyword != nil:
		return cmp.Or(s.notation.Keyword(o.Name), "name")
	}
	return "name"
}

func (s *Shape) register(o *syntax.Operand, role Role) string {
	if o == nil {
		s.Slots = append(s.Slots, Slot{Role: role})
		return ""
	}
	reg := s.regs.Operand(o.Name)
	if reg == 0 && s.Unknown == nil {
		s.Unknown = o
	}
	s.Slots = append(s.Slots, Slot{Role: role, Reg: reg, Span: s.nameSpan(o)})
	key := s.regs.List[reg].Shape
	switch { // AArch64 names these registers by how they are used.
	case key == "v" && o.Name[0] == 'q':
		key = "q"
	case key == "p" && o.Name[1] == 'n':
		key = "pn"
	}
	return key + o.Suffix
}

// nameSpan finds a register's name in its operand. It is empty inside a range, as v1 is in {v0-v3}.
func (s *Shape) nameSpan(o *syntax.Operand) syntax.Span {
	for from := o.Span.From; from+len(o.Name) <= min(o.Span.To, len(s.in.Text)); from++ {
		if strings.EqualFold(s.in.Text[from:from+len(o.Name)], o.Name) {
			return syntax.Span{From: from, To: from + len(o.Name)}
		}
	}
	return syntax.Span{}
}

func (s *Shape) immediate(o *syntax.Operand) string {
	if s.notation.BareAddresses && !o.Sigil {
		if _, constant := o.Value.Constant(); !constant || s.in.Syntax == syntax.ATT {
			return s.memory(&syntax.Address{Displacement: o.Value}, o.Span)
		}
	}
	s.number(o.Value, Number, o.Span)
	return "imm"
}

func (s *Shape) number(e *syntax.Expr, role Role, span syntax.Span) {
	value, constant := e.Constant()
	if e != nil && e.Kind == syntax.Float { // Only zero has forms of its own.
		value, constant = int64(math.Ceil(min(math.Abs(e.Float), 1))), true
	}
	s.Slots = append(s.Slots, Slot{Role: role, Value: value, Symbolic: !constant, Expr: e, Span: span})
}

func (s *Shape) modifier(o *syntax.Operand) string {
	switch {
	case strings.HasSuffix(o.Name, "-sae"):
		return "{rounding}"
	case o.Value == nil:
		return o.Name
	case o.Name == "mul" && o.Value.Kind == syntax.Symbol:
		return "mul vl"
	}
	s.number(o.Value, Number, o.Span)
	return o.Name + " imm"
}

func (s *Shape) memory(a *syntax.Address, span syntax.Span) string {
	base, index := s.register(a.Base, Base), s.register(a.Index, Index)
	s.register(a.Segment, Segment)
	s.Slots = append(s.Slots, Slot{Role: Scale, Value: int64(max(a.Scale, 1))})
	s.number(a.Displacement, Displacement, span)
	return s.notation.AddressKey(s.in, a, base, index, s.operands(a.Modifiers))
}
