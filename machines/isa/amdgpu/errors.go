package amdgpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// The modifiers that LLVM's assembler knows. A flag is a bare word; the rest have an argument.
var (
	vectorFlags = []string{"clamp", "high", "matrix_a_reuse", "matrix_b_reuse", "row_half_mirror", "row_mirror"}
	exportFlags = []string{"compr", "done", "row_en", "vm"}
	scalarFlags = []string{"dlc", "glc", "nv", "scale_offset"}
	memoryFlags = []string{
		"addr64", "dlc", "gds", "glc", "idxen", "lds", "nodlc", "noglc", "noslc", "nt", "nv", "offen",
		"sc0", "sc1", "scale_offset", "scc", "slc", "swz", "tfe",
	}
	imageFlags  = []string{"a16", "d16", "da", "dlc", "glc", "lwe", "nv", "r128", "scc", "slc", "tfe", "unorm"}
	dppControls = []string{
		"dpp8", "quad_perm", "row_bcast", "row_half_mirror", "row_mirror", "row_newbcast", "row_ror", "row_share",
		"row_shl", "row_shr", "row_xmask", "wave_rol", "wave_ror", "wave_shl", "wave_shr",
	}
	sdwaControls = []string{"dst_sel", "dst_unused", "src0_sel", "src1_sel"}
	settings     = []string{
		"offset", "offset0", "offset1", "abid", "bank_mask", "bitop3", "blgp", "bound_ctrl", "byte_sel", "cbsz",
		"dfmt", "dim", "div", "dmask", "fi", "format", "index_key", "inst_offset", "instid0", "instid1", "instskip",
		"matrix_a_fmt", "matrix_a_scale", "matrix_a_scale_fmt", "matrix_b_fmt", "matrix_b_scale",
		"matrix_b_scale_fmt", "mul", "neg", "neg_hi", "neg_lo", "nfmt", "op_sel", "op_sel_hi", "row_mask",
		"scale_sel", "scope", "th", "wait_exp", "wait_va_vdst", "wait_vdst", "wait_vm_vsrc",
	}
)

// flagsOf returns a mnemonic's flags. Elsewhere they are ordinary words: done is a common
// label, and a16 a register.
func flagsOf(mnemonic string) []string {
	switch {
	case syntax.HasPrefix(mnemonic, "v_"):
		return vectorFlags
	case syntax.HasPrefix(mnemonic, "s_branch", "s_cbranch", "s_call"):
		return nil
	case syntax.HasPrefix(mnemonic, "s_"):
		return scalarFlags
	case syntax.HasPrefix(mnemonic, "exp"):
		return exportFlags
	case syntax.HasPrefix(mnemonic, "image_"):
		return imageFlags
	}
	return memoryFlags
}

func isModifier(operand *syntax.Operand, flags []string) bool {
	if operand.Kind == syntax.Modifier {
		return operand.Name != "hwreg" && operand.Name != "sendmsg" && operand.Name != "gpr_idx"
	}
	return slices.Contains(flags, operand.Name)
}

func checkModifiers(modifiers []syntax.Operand) error {
	for _, modifier := range modifiers {
		name := modifier.Name
		if modifier.Kind == syntax.Word || slices.Contains(settings, name) || slices.Contains(dppControls, name) || slices.Contains(sdwaControls, name) {
			continue
		}
		if _, ok := counterNamed(name); !ok {
			known := slices.Concat(settings, dppControls, sdwaControls, counterNames[:])
			return &syntax.SpanError{Span: modifier.Span, Message: fmt.Sprintf("unknown modifier %q", name), Hint: syntax.Suggest(name, slices.Values(known))}
		}
	}
	return nil
}

// refusal says why no form fits a spelling.
func (d decoder) refusal(s *spelling) error {
	modes := modesOf(s.mnemonic)
	if modes == 0 {
		return s.span.Faultf("unknown instruction %q", s.mnemonic+s.suffix).Hinted(syntax.Suggest(s.mnemonic, mnemonics(d.modes)))
	}
	if d.mode != nil {
		other := d.mode.Target.Mode(32 + 64 - d.mode.Wave)
		if (decoder{d.forms, other.bit, &other}).choose(s) != nil {
			hint := fmt.Sprintf("if all the code is, say so with --wave %[1]d (for hazards) or --set wave=%[1]d", other.Wave)
			return s.span.Faultf("this %s is written for a wave of %d lanes, not %d", s.mnemonic, other.Wave, d.mode.Wave).Hinted(hint)
		}
		if modes&d.modes == 0 {
			return s.span.Faultf("%s has no %s", d.mode.Target.Name, s.mnemonic).Hinted("it is an instruction of " + someTargets(modes))
		}
	}
	return d.wrongOperands(s)
}

// someTargets names the first few targets that have any of a set of modes.
func someTargets(modes uint64) string {
	var names []string
	for _, name := range Names() {
		if t := TargetNamed(name); name == t.Name && !strings.Contains(name, "generic") && (t.modes[32].bit|t.modes[64].bit)&modes != 0 {
			names = append(names, name)
		}
	}
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// wrongOperands blames the operand at which the forms that fit furthest stop.
func (d decoder) wrongOperands(s *spelling) error {
	decided, asked := s.encoding()
	furthest, wanted, counts := -1, []string{}, []int{}
	for _, form := range formsOf(s.mnemonic) {
		if form.modes&d.modes == 0 || form.traits&decided != asked {
			continue
		}
		if counts = append(counts, len(form.slots)); !form.counts(s) {
			continue
		}
		at := d.misfit(&form, s)
		if at > furthest {
			furthest, wanted = at, nil
		}
		if at == furthest {
			wanted = append(wanted, form.slots[at].describe()...)
		}
	}
	switch {
	case len(counts) == 0:
		return &syntax.SpanError{Span: s.span, Message: fmt.Sprintf("%s does not have this encoding here", s.mnemonic)}
	case furthest < 0:
		slices.Sort(counts)
		numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(slices.Compact(counts)), "[]"), " ", " or ")
		fault := &syntax.SpanError{Span: s.span, Message: fmt.Sprintf("%s takes %s operands, not %d", s.mnemonic, numbers, len(s.operands))}
		if n := len(s.operands); n > slices.Max(counts) && d.register(s.operands[n-1].Name) == 0 && s.operands[n-1].Name != "" {
			fault.Hint = syntax.Suggest(s.operands[n-1].Name, slices.Values(flagsOf(s.mnemonic)))
		}
		return fault
	}
	operand := s.operands[furthest]
	if looksLikeRegister(operand.Name) && d.register(operand.Name) == 0 {
		return &syntax.SpanError{Span: operand.Span, Message: "there is no register " + operand.Name}
	}
	slices.Sort(wanted)
	return operand.Span.Faultf("%s does not take this as operand %d", s.mnemonic, furthest+1).Hinted("it takes " + strings.Join(slices.Compact(wanted), ", or "))
}

func (slot slot) describe() (kinds []string) {
	switch slot.role {
	case 'o':
		return []string{"off"}
	case 'k':
		return []string{"a constant"}
	}
	for _, bank := range slot.takes {
		kind := map[rune]string{'s': "scalar", 'v': "vector", 'a': "accumulator"}[bank]
		switch {
		case bank == 'i':
			kind = "a constant"
		case bank == 'c':
			kind = [...]string{1: "vcc_lo", 2: "vcc"}[slot.width]
		case slot.width == 1:
			kind = "one " + kind + " register"
		case slot.width == 0:
			kind += " registers"
		default:
			kind = fmt.Sprintf("%d %s registers", slot.width, kind)
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
