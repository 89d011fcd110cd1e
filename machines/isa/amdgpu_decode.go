package isa

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// gpuDecoder binds syntax to the forms of a set of modes. The instruction set's own has them
// all, and takes the newest target's meaning where they differ.
type gpuDecoder struct {
	isa   *ISA
	modes uint64
	gpu   *GPU // whose mode it is; nil for all
}

// Decode returns what an instruction is on this GPU. An error is a *syntax.SpanError.
func (g *GPU) Decode(notation *syntax.Instruction) (*GPUInstruction, error) {
	in, err := gpuDecoder{amdgpuISA(), g.mode().bit, g}.decode(notation)
	if err != nil {
		return nil, err
	}
	if in.Opcode == "s_nop" && in.Immediate() < 0 {
		return nil, &syntax.SpanError{Span: notation.Span, Message: "the length of this s_nop is not a known constant"}
	}
	in.Counts = g.counts(in)
	in.Awaits, err = g.Target.awaits(in)
	return in, err
}

// Decode implements Decoder.
func (d gpuDecoder) Decode(syntax *syntax.Instruction) ([]*Instruction, error) {
	in, err := d.decode(syntax)
	if err != nil {
		return nil, err
	}
	return []*Instruction{in.Instruction}, nil
}

// FlowOf implements Decoder.
func (gpuDecoder) FlowOf(mnemonic string) Flow {
	switch mnemonic {
	case "s_branch", "s_add_pc_i64":
		return Jump
	case "s_setpc_b64", "s_set_pc_i64", "s_rfe_b64", "s_rfe_i64", "s_rfe_restore_b64":
		return Return
	case "s_swappc_b64", "s_swap_pc_i64", "s_call_b64", "s_call_i64":
		return Call
	case "s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_code_end":
		return Halt
	case "s_cbranch_g_fork", "s_cbranch_join": // their targets are in registers
		return Next
	}
	if strings.HasPrefix(mnemonic, "s_cbranch_") || strings.HasPrefix(mnemonic, "s_subvector_loop_") {
		return Branch
	}
	return Next
}

// gpuSpelling is one instruction, or half of a dual-issue pair, as written.
type gpuSpelling struct {
	mnemonic, suffix    string
	span                syntax.Span
	operands, modifiers []syntax.Operand
}

func (d gpuDecoder) decode(notation *syntax.Instruction) (*GPUInstruction, error) {
	in := &GPUInstruction{Instruction: &Instruction{Syntax: notation}}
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
func (in *GPUInstruction) narrowInWideRegisters() bool {
	const firstNarrow = 2 // of the formats' numbers
	narrow := func(number, name string) bool {
		return in.Setting(number, 0) >= firstNarrow || in.Keyword(name) != "" && !strings.HasSuffix(in.Keyword(name), "8")
	}
	widest := 256
	if in.Is(WMMA) {
		widest = 512
	}
	registers := amdgpuISA().Registers
	return narrow("cbsz", "matrix_a_fmt") && narrow("blgp", "matrix_b_fmt") &&
		max(registers[in.Operands[1].Reg].Bits, registers[in.Operands[2].Reg].Bits) == widest
}

// spell takes the suffix off a mnemonic, and parts operands from the modifiers after them.
func spell(mnemonic string, span syntax.Span, operands []syntax.Operand) gpuSpelling {
	s := gpuSpelling{mnemonic: mnemonic, span: span}
	for _, suffix := range [...]string{"_dpp", "_sdwa", "_e32", "_e64"} {
		s.mnemonic = strings.TrimSuffix(s.mnemonic, suffix)
	}
	s.suffix = mnemonic[len(s.mnemonic):]
	flags := flagsOf(s.mnemonic)
	for i := range operands {
		switch operand := &operands[i]; {
		case isGPUModifier(operand, flags) && (i > 0 || operand.Name != "a16"):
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
func (s *gpuSpelling) encoding() (decided, asked GPUTraits) {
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
func (d gpuDecoder) bind(in *GPUInstruction, s gpuSpelling) error {
	if err := checkGPUModifiers(s.modifiers); err != nil {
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
		operand := GPUOperand{Source: -1, Read: role != 'w', Written: role == 'w' || role == 'm'}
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
		if d.gpu != nil && d.gpu.Wave == 32 && (name == "vcc" || name == "exec") {
			name += "_lo"
		}
		if name != "m0" || d.readsM0(in) {
			d.addOperand(in, GPUOperand{Source: -1, Read: slot.role == 'r', Written: slot.role == 'w'}, nil, name)
		}
	}
	return nil
}

func (d gpuDecoder) choose(s *gpuSpelling) (best *gpuForm) {
	decided, asked := s.encoding()
	forms := gpuForms(s.mnemonic)
	for i := range forms {
		form := &forms[i]
		if form.modes&d.modes == 0 || form.traits&decided != asked || best != nil && form.size >= best.size {
			continue
		}
		if form.counts(s) && d.misfit(form, s) < 0 {
			best = form
		}
	}
	return best
}

// counts reports whether a form has as many operands as were written. Modifiers may stand
// for a last constant, as vmcnt(0) does.
func (f *gpuForm) counts(s *gpuSpelling) bool {
	n := len(s.operands)
	return n == len(f.slots) || n == len(f.slots)-1 && f.slots[n].role == 'k' && len(s.modifiers) > 0
}

// misfit returns the first operand that its slot does not take, or -1.
func (d gpuDecoder) misfit(form *gpuForm, s *gpuSpelling) int {
	for i := range s.operands {
		if !d.fits(form.slots[i], &s.operands[i], form.traits) {
			return i
		}
	}
	return -1
}

func (d gpuDecoder) fits(slot gpuSlot, operand *syntax.Operand, traits GPUTraits) bool {
	if operand.Name == "off" || slot.role == 'o' {
		return operand.Name == "off" && (slot.role == 'o' || traits&Export != 0)
	}
	if operand.Kind == syntax.List {
		words := 0
		for i := range operand.Items {
			item := &operand.Items[i]
			words += d.isa.Registers[d.register(item.Name)].Bits / 32
			if item.Kind != syntax.Word || !d.fits(gpuSlot{slot.role, 0, slot.takes}, item, traits) {
				return false
			}
		}
		return slot.width == 0 || slot.width == words
	}
	reg := d.register(operand.Name)
	if reg == 0 {
		return !looksLikeGPURegister(operand.Name) && (slot.role == 'k' || slot.role == 'r' && strings.Contains(slot.takes, "i"))
	}
	register := &d.isa.Registers[reg]
	bank := "s"
	switch {
	case slot.role == 'k':
		return register.Class == SpecialRegs
	case register.Class == VectorRegs, register.Name == "lds_direct":
		bank = "v"
	case register.Class == AccumulatorRegs:
		if bank = "a"; d.gpu != nil && !d.gpu.Target.Has("mai-insts") {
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
func (in *GPUInstruction) roleOf(slot gpuSlot, index int) byte {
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
func (in *GPUInstruction) WritesPart() bool {
	part := in.Keyword("dst_sel")
	return part != "" && part != "dword"
}

// readsM0 corrects the table for LDS accesses, which M0 bounds only before gfx9.
func (d gpuDecoder) readsM0(in *GPUInstruction) bool {
	return !in.Is(LDS) || d.gpu != nil && d.gpu.Target.Generation < 9 || in.IsGDS() ||
		in.Named("ds_append", "ds_consume") || strings.Contains(in.Opcode, "_addtid_")
}

// IsGDS reports whether the instruction uses the global data share.
func (in *GPUInstruction) IsGDS() bool {
	return in.Is(LDS) && (in.Modifier("gds") != nil || in.Named("ds_gws_", "ds_ordered_count"))
}

func (d gpuDecoder) addOperand(in *GPUInstruction, operand GPUOperand, written *syntax.Operand, name string) {
	operand.Syntax, operand.Reg = written, d.register(name)
	if units := d.isa.Registers[operand.Reg].Units; len(units) > 0 {
		operand.Units = UnitRange{units[0], units[len(units)-1] + 1}
	}
	in.Operands = append(in.Operands, operand)
}

// summarise fills in what every instruction set tells of an instruction.
func (d gpuDecoder) summarise(in *GPUInstruction) {
	if in.Is(MAI) && !in.Named("v_accvgpr_", "v_mfma_ld_scale") {
		in.Class |= MFMA
	}
	for _, operand := range in.Operands {
		access := Access{Reg: operand.Reg, Units: d.isa.Registers[operand.Reg].Units}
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
	if n := len(in.Syntax.Operands); in.Flow != Next && in.Flow != Halt && n > 0 && d.register(in.Syntax.Operands[n-1].Name) == 0 {
		in.Target = in.Syntax.Operands[n-1].Value
	}
	memory := in.Is(SMEM | VMEM | LDS | LDSDirect | Export)
	for _, t := range [...]struct {
		trait Traits
		holds bool
	}{
		{MayLoad, memory && in.Is(gpuLoad)}, {MayStore, memory && in.Is(gpuStore)},
		{SideEffects, in.Is(gpuEffects)}, {Vector, in.Is(VALU | VMEM | LDS)},
	} {
		if t.holds {
			in.Traits |= t.trait
		}
	}
	in.Kind = in.kind()
}

func (in *GPUInstruction) kind() Kind {
	switch {
	case in.Flow != Next:
		return Control
	case in.Has(MayStore):
		return MemoryStore
	case in.Has(MayLoad):
		return MemoryLoad
	case in.Named("s_nop", "v_nop"):
		return NoOperation
	case in.Is(SOPP):
		return System
	case in.Is(Trans):
		return FloatDivide
	case in.Is(MFMA | WMMA | SWMMAC | Dot):
		return FloatMultiply
	case in.Is(VALU):
		return FloatAdd
	}
	return IntALU
}
