package isa

// Decoding x86, AArch64 and RISC-V is a look-up in generated tables. The mnemonic and the shape
// of the operands find a small decision tree, whose tests of the operands' values pick the form
// that LLVM's assembler would: `add $1, %eax` and `add $1000, %eax` are different opcodes. The
// form then says which of the written registers are read and written, and what else is.
//
// The tables hold what LLVM accepts. A dialect adds what other assemblers do.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// dialect is what an instruction set's tables cannot say.
type dialect interface {
	// expand returns the text of the instructions that a pseudo-instruction stands for, or nil.
	expand(d *tableDecoder, in *syntax.Instruction) []string
	// respell lists what an instruction that is not in the tables may mean. Spans stay as they are.
	respell(d *tableDecoder, in *syntax.Instruction) []*syntax.Instruction
	// finish completes a decoded instruction.
	finish(d *tableDecoder, in *Instruction, form table.Form)
	// pseudos lists what expand knows, by mnemonic.
	pseudos() map[string]pseudoUse
}

// pseudoUse is how a pseudo-instruction is written, and how it passes control on.
type pseudoUse struct {
	shapes []string
	flow   Flow
}

type tableDecoder struct {
	dialect
	isa    *ISA
	tables *table.File
	regs   *shape.Registers
}

func newTableISA(arch Arch, dialect dialect) *ISA {
	tables := OpenTables(arch)
	list := make([]table.Register, tables.Registers.Len())
	isa := &ISA{Arch: arch, Registers: make([]Register, len(list))}
	for i := range list {
		r := tables.Registers.At(i)
		list[i], isa.Registers[i] = r, Register{
			Name: r.Name, Class: RegClass(r.Class), Bits: r.Bits, Constant: r.Constant, Whole: Reg(r.Whole),
			Units: convert[RegUnit](r.Units), Parts: convert[Reg](r.Parts), Within: convert[Reg](r.Within),
		}
		for _, unit := range r.Units {
			isa.RegUnits = max(isa.RegUnits, int(unit)+1)
		}
	}
	regs := shape.NewRegisters(list)
	isa.Names = make(map[string]Reg, len(regs.Names))
	for name, reg := range regs.Names {
		isa.Names[name] = Reg(reg)
	}
	isa.Decoder = &tableDecoder{dialect, isa, tables, regs}
	return isa
}

func convert[T ~uint16](numbers []uint16) []T {
	if numbers == nil {
		return nil
	}
	list := make([]T, len(numbers))
	for i, n := range numbers {
		list[i] = T(n)
	}
	return list
}

// FlowOf implements Decoder.
func (d *tableDecoder) FlowOf(mnemonic string) Flow {
	for i := range d.tables.Mnemonics {
		if _, flow, ok := d.tables.Mnemonics[i].Find(mnemonic); ok {
			return Flow(flow)
		}
	}
	return d.pseudos()[mnemonic].flow
}

// Decode implements Decoder.
func (d *tableDecoder) Decode(in *syntax.Instruction) ([]*Instruction, error) {
	texts := d.expand(d, in)
	if texts == nil {
		decoded, err := d.decodeOne(in)
		if err != nil {
			return nil, err
		}
		return []*Instruction{decoded}, nil
	}
	parts := make([]*Instruction, len(texts))
	for i, text := range texts {
		part, err := grammar.Instruction(in.Syntax, text)
		if err == nil {
			parts[i], err = d.decodeOne(part)
		}
		if err != nil {
			return nil, &syntax.SpanError{Span: in.Span, Message: "this stands for " + text + ", but " + err.Error()}
		}
	}
	return parts, nil
}

func (d *tableDecoder) decodeOne(in *syntax.Instruction) (*Instruction, error) {
	s, link, ok := d.find(in)
	if !ok {
		for _, other := range d.respell(d, in) {
			if s, link, ok = d.find(other); ok {
				break
			}
		}
	}
	if !ok {
		return nil, d.explain(in)
	}
	for link < 0 {
		node := d.tables.Nodes.At(int(^link))
		if link = node.No; s.Passes(node.Test) {
			link = node.Yes
		}
	}
	form := d.tables.Forms.At(int(link))
	binding := d.tables.Bindings.At(form.Binding)
	if err := d.check(in, s, &binding); err != nil {
		return nil, err
	}
	decoded := &Instruction{
		Syntax: in, Opcode: d.tables.Text(form.Opcode), Form: int32(link),
		Kind: Kind(form.Kind), Flow: Flow(form.Flow), Traits: Traits(form.Traits),
		Size: form.Size + s.ExtraBytes(&form), Target: s.Target,
		Rounding: Reg(form.Rounding), Accrues: Reg(form.Accrues),
	}
	model := modelled{traits: Traits(form.ModelTraits)}
	decoded.Reads, model.reads = d.accesses(s, binding.Reads)
	decoded.Writes, model.writes = d.accesses(s, binding.Writes)
	if model.reads != nil || model.writes != nil || (model.traits^decoded.Traits)&(MayLoad|MayStore) != 0 {
		decoded.model = new(model)
	}
	for _, m := range binding.Memory {
		decoded.Memory = append(decoded.Memory, memoryOperand(s, m, form.Bytes))
	}
	d.finish(d, decoded, form)
	return decoded, nil
}

func (d *tableDecoder) mnemonics(notation syntax.Syntax) *table.Mnemonics {
	if notation == syntax.Intel {
		return &d.tables.Mnemonics[1]
	}
	return &d.tables.Mnemonics[0]
}

// entries lists the shapes of operands that an instruction's mnemonic takes.
func (d *tableDecoder) entries(in *syntax.Instruction) []table.Entry {
	mnemonics := d.mnemonics(in.Syntax)
	if i, _, ok := mnemonics.Find(in.Mnemonic); ok {
		return mnemonics.At(i).Entries
	}
	return nil
}

// find returns the root of an instruction's decision tree.
func (d *tableDecoder) find(in *syntax.Instruction) (s *shape.Shape, root table.Link, ok bool) {
	s = shape.Of(in, d.regs)
	for _, entry := range d.entries(in) {
		if d.tables.Text(entry.Shape) == s.Key {
			return s, entry.Root, s.Unknown == nil
		}
	}
	return s, 0, false
}

// accesses binds a form's reads or writes, and sets apart those that only LLVM believes in.
func (d *tableDecoder) accesses(s *shape.Shape, list []table.Access) (accesses, phantoms []Access) {
	accesses = make([]Access, 0, len(list))
	for _, from := range list {
		a := Access{Reg: Reg(from.Reg), Address: from.Address, Operand: from.Operand, Clears: from.Clears, Unawaited: from.Unawaited}
		if from.Slot != table.Implicit {
			slot := &s.Slots[from.Slot]
			if slot.Reg == 0 || d.regs.List[slot.Reg].Shape == "rip" { // Nothing waits for the instruction pointer.
				continue
			}
			if a.Reg += d.part(Reg(slot.Reg), from.Bits); from.Reg == 0 {
				a.Span = slot.Span
			}
		}
		covered := &d.isa.Registers[a.Reg]
		if from.Widens {
			covered = &d.isa.Registers[covered.Whole]
		}
		if a.Units = covered.Units; from.Only != 0 {
			a.Units = nil
			for i, unit := range covered.Units {
				if from.Only>>i&1 != 0 {
					a.Units = append(a.Units, unit)
				}
			}
		}
		if from.Phantom {
			phantoms = append(phantoms, a)
		} else {
			accesses = append(accesses, a)
		}
	}
	return accesses, phantoms
}

// implicit returns an access to a register that the text does not name as an operand.
func (d *tableDecoder) implicit(name string) Access {
	reg := d.isa.Names[name]
	return Access{Reg: reg, Units: d.isa.Registers[reg].Units}
}

// part returns the register of a given width that overlaps reg, or with no width reg itself.
func (d *tableDecoder) part(reg Reg, bits int) Reg {
	if bits == 0 {
		return reg
	}
	whole := d.isa.Registers[reg].Whole
	parts := d.isa.Registers[whole].Parts
	if i := slices.IndexFunc(parts, func(part Reg) bool { return d.isa.Registers[part].Bits == bits }); i >= 0 {
		return parts[i]
	}
	return whole
}

func memoryOperand(s *shape.Shape, from table.Memory, bytes int) MemoryOperand {
	m := MemoryOperand{Base: Reg(from.Base), Scale: 1, Displacement: from.Displacement, Size: from.Bytes, Load: from.Load, Store: from.Store}
	if from.Slot != table.Implicit {
		a := s.Address(from.Slot)
		m.Base, m.Index, m.Segment = Reg(a.Part(shape.Base).Reg), Reg(a.Part(shape.Index).Reg), Reg(a.Part(shape.Segment).Reg)
		m.Scale, m.Size = int(a.Part(shape.Scale).Value), bytes
		m.Symbol, m.Displacement = splitSymbol(a.Part(shape.Displacement).Expr)
	}
	return m
}

// splitSymbol reads an expression as a symbol plus a constant. What is not that simple, such as
// %lo(x+4), is a symbol as a whole.
func splitSymbol(e *syntax.Expr) (symbol string, offset int64) {
	if value, ok := e.Constant(); ok {
		return "", value
	}
	if e.Kind == syntax.Binary && (e.Op == "+" || e.Op == "-") {
		if right, ok := e.Right.Constant(); ok {
			if symbol, offset = splitSymbol(e.Left); e.Op == "-" {
				return symbol, offset - right
			}
			return symbol, offset + right
		}
		if left, ok := e.Left.Constant(); ok && e.Op == "+" {
			symbol, offset = splitSymbol(e.Right)
			return symbol, offset + left
		}
	}
	return e.String(), 0
}

// edited returns a copy of an instruction, with its own list of operands, after a change.
func edited(in *syntax.Instruction, change func(*syntax.Instruction)) *syntax.Instruction {
	other := *in
	other.Operands = slices.Clone(in.Operands)
	change(&other)
	return &other
}

// namesAsNumbers takes each bare name as a constant that .equ or the linker supplies, unless
// it is more likely a misspelt register.
func (d *tableDecoder) namesAsNumbers(in *syntax.Instruction) []*syntax.Instruction {
	if d.misspeltRegister(in) != nil {
		return nil
	}
	return []*syntax.Instruction{edited(in, func(in *syntax.Instruction) {
		for i, o := range in.Operands {
			if d.isName(&o) {
				in.Operands[i].Kind, in.Operands[i].Sigil = syntax.Immediate, true
			}
		}
	})}
}

// isName reports whether an operand is a bare name that is no register or condition.
func (d *tableDecoder) isName(o *syntax.Operand) bool {
	return o.Kind == syntax.Word && o.Value != nil && o.Suffix == "" && d.regs.Operand(o.Name) == 0 &&
		(d.isa.Arch != AArch64 || !shape.IsCondition(o.Name))
}
