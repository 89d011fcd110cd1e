package amdgpu

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// decoder binds syntax to the forms of a set of modes. The instruction set's own has them
// all, and takes the newest target's meaning where they differ.
type decoder struct {
	forms *isa.Forms
	modes uint64
	mode  *Mode // if it is only one
}

// Decode returns what an instruction is in this mode. With tgSplit, flat accesses never go to LDS.
// An error is a *syntax.SpanError.
func (m Mode) Decode(notation *syntax.Instruction, tgSplit bool) (*Instruction, error) {
	in, err := decoder{open(), m.bit, &m}.decode(notation)
	if err != nil {
		return nil, err
	}
	if in.Opcode == "s_nop" && in.Immediate() < 0 {
		return nil, &syntax.SpanError{Span: notation.Span, Message: "the length of this s_nop is not a known constant"}
	}
	in.Counts = m.Target.counts(in, tgSplit)
	in.Awaits, err = m.Target.awaits(in)
	return in, err
}

// Decode implements isa.Decoder.
func (d decoder) Decode(syntax *syntax.Instruction) ([]*isa.Instruction, error) {
	in, err := d.decode(syntax)
	if err != nil {
		return nil, err
	}
	return []*isa.Instruction{in.Instruction}, nil
}

// FlowOf implements isa.Decoder.
func (decoder) FlowOf(mnemonic string) isa.Flow {
	switch mnemonic {
	case "s_branch", "s_add_pc_i64":
		return isa.Jump
	case "s_setpc_b64", "s_set_pc_i64", "s_rfe_b64", "s_rfe_i64", "s_rfe_restore_b64":
		return isa.Return
	case "s_swappc_b64", "s_swap_pc_i64", "s_call_b64", "s_call_i64":
		return isa.Call
	case "s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_code_end":
		return isa.Halt
	case "s_cbranch_g_fork", "s_cbranch_join": // their targets are in registers
		return isa.Next
	}
	if strings.HasPrefix(mnemonic, "s_cbranch_") || strings.HasPrefix(mnemonic, "s_subvector_loop_") {
		return isa.Branch
	}
	return isa.Next
}

// spelling is one instruction, or half of a dual-issue pair, as written.
type spelling struct {
	mnemonic, suffix    string
	span                syntax.Span
	operands, modifiers []syntax.Operand
}

func (d decoder) decode(notation *syntax.Instruction) (*Instruction, error) {
	in := &Instruction{Instruction: &isa.Instruction{Syntax: notation}}
	operands := notation.Operands
	var partner *syntax.Operand
	if n := len(operands) - 1; n >= 0 && operands[n].Name == grammar.DualIssue {
		operands, partner = operands[:n], &operands[n]
	}
	if err := d.bind(in, spell(notation.Mnemonic, notation.Span, operands)); err != nil {
		return nil, err
	}
	if paired := strings.HasPrefix(notation.Mnemonic, "v_dual_"); paired || partner != nil {
		if !paired || partner == nil || !strings.HasPrefix(partner.Value.Text, "v_dual_") {
			return nil, &syntax.SpanError{Span: notation.Span, Message: "dual issue takes two v_dual instructions, joined by ::"}
		}
		if err := d.bind(in, spell(partner.Value.Text, partner.Span, partner.Items)); err != nil {
			return nil, err
		}
		in.Class |= DualIssue
		in.Busy = 1
	}
	if strings.HasSuffix(in.Opcode, "_f8f6f4") && in.narrowInWideRegisters() {
		in.Latency, in.Busy = in.Latency/2, in.Busy/2
	}
	d.summarise(in)
	return in, nil
}

// narrowInWideRegisters spots a matrix multiplication of mixed formats that has no 8-bit factor,
// but names as many registers as one takes, as clang does at -O0. The table's timing goes by those.
func (in *Instruction) narrowInWideRegisters() bool {
	const firstNarrow = 2 // of the formats' numbers
	narrow := func(number, name string) bool {
		return in.Setting(number, 0) >= firstNarrow || in.Keyword(name) != "" && !strings.HasSuffix(in.Keyword(name), "8")
	}
	widest := 256
	if in.Is(WMMA) {
		widest = 512
	}
	registers := open().Registers
	return narrow("cbsz", "matrix_a_fmt") && narrow("blgp", "matrix_b_fmt") &&
		max(registers[in.Operands[1].Reg].Bits, registers[in.Operands[2].Reg].Bits) == widest
}

// spell takes the suffix off a mnemonic, and parts operands from the modifiers after them.
func spell(mnemonic string, span syntax.Span, operands []syntax.Operand) spelling {
	s := spelling{mnemonic: mnemonic, span: span}
	for _, suffix := range [...]string{"_dpp", "_sdwa", "_e32", "_e64"} {
		s.mnemonic = strings.TrimSuffix(s.mnemonic, suffix)
	}
	s.suffix = mnemonic[len(s.mnemonic):]
	flags := flagsOf(s.mnemonic)
	for i := range operands {
		switch operand := &operands[i]; {
		case isModifier(operand, flags) && (i > 0 || operand.Name != "a16"):
			s.modifiers = append(s.modifiers, *operand)
		case i == len(s.operands):
			s.operands = operands[: i+1 : i+1]
		default: // after a modifier, as in the old dfmt:1, nfmt:2, s0
			s.operands = append(s.operands, *operand)
		}
	}
	return s
}

// encoding returns the traits that the spelling decides, and which of them it asks for.
func (s *spelling) encoding() (decided, asked Traits) {
	decided = DPP | SDWA
	for _, modifier := range s.modifiers {
		switch {
		case slices.Contains(dppControls, modifier.Name):
			asked |= DPP
		case slices.Contains(sdwaControls, modifier.Name):
			asked |= SDWA
		}
	}
	switch s.suffix {
	case "_dpp", "_e64_dpp":
		asked |= DPP
	case "_sdwa":
		asked |= SDWA
	}
	if strings.HasPrefix(s.suffix, "_e64") && len(s.operands) > 0 && !strings.Contains(s.mnemonic, "lane_b32") {
		decided, asked = decided|VOP3, asked|VOP3
	}
	return decided, asked
}

// bind adds to an instruction the shortest form that fits a spelling.
func (d decoder) bind(in *Instruction, s spelling) error {
	if err := checkModifiers(s.modifiers); err != nil {
		return err
	}
	form := d.choose(&s)
	if form == nil {
		return d.refusal(&s)
	}
	if in.Opcode == "" {
		in.Opcode, in.Size = form.name, form.size
	}
	in.Class |= form.traits
	in.Latency, in.Busy = max(in.Latency, form.latency), form.busy
	in.Modifiers = s.modifiers
	in.Operands = slices.Grow(in.Operands, len(s.operands)+len(form.implicit))
	sources := int8(0)
	for i := range s.operands {
		role := in.roleOf(form.slots[i], i)
		operand := Operand{Source: -1, Read: role != 'w', Written: role == 'w' || role == 'm'}
		if !operand.Written {
			operand.Source = sources
			sources++
		}
		if written := &s.operands[i]; written.Kind != syntax.List {
			d.addOperand(in, operand, written, written.Name)
		}
		for j := range s.operands[i].Items {
			if item := &s.operands[i].Items[j]; s.operands[i].Kind == syntax.List {
				d.addOperand(in, operand, item, item.Name)
			}
		}
	}
	for _, slot := range form.implicit {
		name := slot.takes
		if d.mode != nil && d.mode.Wave == 32 && (name == "vcc" || name == "exec") {
			name += "_lo"
		}
		if name != "m0" || d.readsM0(in) {
			d.addOperand(in, Operand{Source: -1, Read: slot.role == 'r', Written: slot.role == 'w'}, nil, name)
		}
	}
	return nil
}

func (d decoder) choose(s *spelling) (best *form) {
	decided, asked := s.encoding()
	forms := formsOf(s.mnemonic)
	for i := range forms {
		form := &forms[i]
		shorter := best == nil || form.size < best.size
		if shorter && form.modes&d.modes != 0 && form.traits&decided == asked && form.counts(s) && d.misfit(form, s) < 0 {
			best = form
		}
	}
	return best
}

// counts reports whether a form has as many operands as were written. Modifiers may stand
// for a last constant, as vmcnt(0) does.
func (f *form) counts(s *spelling) bool {
	n := len(s.operands)
	return n == len(f.slots) || n == len(f.slots)-1 && f.slots[n].role == 'k' && len(s.modifiers) > 0
}

// misfit returns the first operand that its slot does not take, or -1.
func (d decoder) misfit(form *form, s *spelling) int {
	for i := range s.operands {
		if !d.fits(form.slots[i], &s.operands[i], form.traits) {
			return i
		}
	}
	return -1
}

func (d decoder) fits(slot slot, operand *syntax.Operand, traits Traits) bool {
	if operand.Name == "off" || slot.role == 'o' {
		return operand.Name == "off" && (slot.role == 'o' || traits&Export != 0)
	}
	if operand.Kind == syntax.List {
		words, anyWidth := 0, slot
		anyWidth.width = 0
		for i := range operand.Items {
			item := &operand.Items[i]
			words += d.forms.Registers[d.register(item.Name)].Bits / 32
			if item.Kind != syntax.Word || !d.fits(anyWidth, item, traits) {
				return false
			}
		}
		return slot.width == 0 || slot.width == words
	}
	reg := d.register(operand.Name)
	if reg == 0 {
		return !looksLikeRegister(operand.Name) && (slot.role == 'k' || slot.role == 'r' && strings.Contains(slot.takes, "i"))
	}
	register := &d.forms.Registers[reg]
	bank := "s"
	switch {
	case slot.role == 'k':
		return register.Class == isa.SpecialRegs
	case register.Class == isa.VectorRegs, register.Name == "lds_direct":
		bank = "v"
	case register.Class == isa.AccumulatorRegs:
		if bank = "a"; d.mode != nil && !d.mode.Target.Has("mai-insts") {
			return false
		}
	case slot.takes == "c" && strings.HasPrefix(register.Name, "vcc"):
		bank = "c"
	case register.Bits == 0 && !register.Constant && strings.Contains(slot.takes, "i"):
		return true
	}
	return strings.Contains(slot.takes, bank) && (slot.width == 0 || register.Bits == 0 || (register.Bits+16)/32 == slot.width)
}

// roleOf is a slot's role, where the modifiers have a say in it.
func (in *Instruction) roleOf(slot slot, index int) byte {
	switch {
	case index > 0:
	case slot.role == 'm' && strings.Contains(in.Opcode, "_atomic_"):
		if in.Modifier("glc") == nil && in.Modifier("sc0") == nil && !strings.Contains(in.Keyword("th"), "return") {
			return 'r'
		}
	case slot.role == 'w' && in.Is(SDWA) && in.WritesPart():
		if unused := in.Keyword("dst_unused"); unused == "" || unused == "unused_preserve" {
			return 'm'
		}
	}
	return slot.role
}

// WritesPart reports whether an SDWA instruction's result is less than a whole register.
func (in *Instruction) WritesPart() bool {
	part := in.Keyword("dst_sel")
	return part != "" && part != "dword"
}

// readsM0 corrects the table for LDS accesses, which M0 bounds only before gfx9.
func (d decoder) readsM0(in *Instruction) bool {
	return !in.Is(LDS) || d.mode != nil && d.mode.Target.Generation < 9 || in.IsGDS() ||
		in.Named("ds_append", "ds_consume") || strings.Contains(in.Opcode, "_addtid_")
}

// IsGDS reports whether the instruction uses the global data share.
func (in *Instruction) IsGDS() bool {
	return in.Is(LDS) && (in.Modifier("gds") != nil || in.Named("ds_gws_", "ds_ordered_count"))
}

func (d decoder) addOperand(in *Instruction, operand Operand, written *syntax.Operand, name string) {
	operand.Syntax, operand.Reg = written, d.register(name)
	if units := d.forms.Registers[operand.Reg].Units; len(units) > 0 {
		operand.Units = UnitRange{units[0], units[len(units)-1] + 1}
	}
	in.Operands = append(in.Operands, operand)
}

// summarise fills in what every instruction set tells of an instruction.
func (d decoder) summarise(in *Instruction) {
	if in.Is(MAI) && !in.Named("v_accvgpr_", "v_mfma_ld_scale") {
		in.Class |= MFMA
	}
	for _, operand := range in.Operands {
		access := isa.Access{Reg: operand.Reg, Units: d.forms.Registers[operand.Reg].Units}
		if operand.Syntax != nil {
			access.Span = operand.Syntax.Span
		}
		if operand.Read && access.Reg != 0 {
			in.Reads = append(in.Reads, access)
		}
		if operand.Written && access.Reg != 0 {
			in.Writes = append(in.Writes, access)
		}
	}
	in.Flow = d.FlowOf(in.Opcode)
	if n := len(in.Syntax.Operands); in.Flow != isa.Next && in.Flow != isa.Halt && n > 0 && d.register(in.Syntax.Operands[n-1].Name) == 0 {
		in.Target = in.Syntax.Operands[n-1].Value
	}
	memory := in.Is(SMEM | VMEM | LDS | LDSDirect | Export)
	for _, t := range [...]struct {
		trait isa.Traits
		holds bool
	}{
		{isa.MayLoad, memory && in.Is(loads)}, {isa.MayStore, memory && in.Is(stores)},
		{isa.SideEffects, in.Is(hasEffects)}, {isa.Vector, in.Is(VALU | VMEM | LDS)},
	} {
		if t.holds {
			in.Traits |= t.trait
		}
	}
	in.Kind = in.kind()
}

func (in *Instruction) kind() isa.Kind {
	switch {
	case in.Flow != isa.Next:
		return isa.Control
	case in.Has(isa.MayStore):
		return isa.MemoryStore
	case in.Has(isa.MayLoad):
		return isa.MemoryLoad
	case in.Named("s_nop", "v_nop"):
		return isa.NoOperation
	case in.Is(SOPP):
		return isa.System
	case in.Is(Trans):
		return isa.FloatDivide
	case in.Is(MFMA | WMMA | SWMMAC | Dot):
		return isa.FloatMultiply
	case in.Is(VALU):
		return isa.FloatAdd
	}
	return isa.IntALU
}
