package amdgpu

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// traitBits names the bits of LLVM's SIInstrFlags that the product uses.
var traitBits = []struct {
	mask uint64
	name string
}{
	{1 << 0, "salu"}, {1 << 1, "valu"}, {1 << 6, "sopp"}, {1<<10 | 1<<12 | 1<<29, "vop3"}, {1 << 12, "vop3p"},
	{1 << 13, "interp"}, {1 << 14, "sdwa"}, {1 << 15, "dpp"}, {1 << 16, "trans"}, {3 << 17, "buffer"},
	{1 << 19, "smem"}, {7 << 20, "image"}, {1 << 23, "export"}, {1 << 24, "flat"}, {1 << 25, "lds"},
	{1 << 28, "ldsdir"}, {1 << 32, "vmcnt"}, {1 << 34, "lgkmcnt"}, {1 << 49, "packed"}, {1 << 53, "fpatomic"},
	{1 << 54, "mai"}, {1 << 55, "dot"}, {3 << 57, "atomic"}, {1 << 59, "wmma"}, {1 << 63, "swmmac"},
}

// implicitNames are the implicit registers that matter, as the table spells them.
var implicitNames = map[string]string{
	"EXEC": "exec", "EXEC_LO": "exec", "VCC": "vcc", "VCC_LO": "vcc", "SCC": "scc", "M0": "m0",
}

// merges matches the instructions that keep some or all of what their first operand held,
// though LLVM's real opcodes do not all say so: conditional and relative moves, loads of half
// a register, and the atomics that return a value in place of their data.
var merges = regexp.MustCompile(`^s_cmov|_movrels?d_|^(buffer|image|s|s_buffer)_atomic_|` +
	`(load|read)_(\w+_d16(_hi)?|d16_(hi_)?[uib](8|16)|(d16_(hi_)?format|format_d16(_hi)?)_x)$`)

// plainHalf matches the dual-issue halves that use no implicit register.
var plainHalf = regexp.MustCompile(`v_dual_(mov_b32|mul_f32|fma_f32) `)

// forms turns the probe's facts about a line into a form for its mnemonic, or one for each
// half of a dual-issue pair that can be told apart from the other.
func forms(line, facts string) map[string]string {
	result := map[string]string{}
	halves := strings.Split(line, " :: ")
	for i, half := range halves {
		if len(halves) == 1 || plainHalf.MatchString(halves[1-i]) {
			mnemonic, operands, _ := split(half)
			result[bare(mnemonic)] = form(mnemonic, operands, strings.Split(facts, "\t"))
		}
	}
	return result
}

func form(mnemonic string, operands, facts []string) string {
	printed, _, _ := strings.Cut(facts[0], " ")
	flags, _ := strconv.ParseUint(facts[1], 10, 64)
	size, traits, timing, registers := facts[2], strings.Fields(facts[3]), facts[4], strings.Fields(facts[5])
	for _, trait := range traitBits {
		if flags&trait.mask != 0 {
			traits = append(traits, trait.name)
		}
	}
	var slots []string
	for i, operand := range operands {
		slots = append(slots, slot(operand, registers, i > 0 && i == len(operands)-1))
	}
	if slices.Contains(traits, "image") {
		size = "8"
		for i, slot := range slots { // modifiers decide the widths, and addresses may be a list
			if slot == "k" {
				slots[i] = "r0v"
			} else if strings.HasSuffix(slot, "v") {
				slots[i] = slot[:1] + "0" + strings.TrimLeft(slot[1:], "0123456789")
			}
		}
	}
	if merges.MatchString(bare(mnemonic)) && len(slots) > 0 && slots[0] != "o" {
		slots[0] = "m" + slots[0][1:]
	}
	if timing == "0 0" {
		timing = variantTiming(mnemonic, operands)
	}
	for i, role := range []string{"r", "w"} {
		for name := range strings.FieldsSeq(facts[6+i]) {
			written := slices.ContainsFunc(slots, func(s string) bool { return s == role+"1c" || s == role+"2c" })
			if known := implicitNames[name]; known != "" && !(known == "vcc" && written) {
				slots = append(slots, role+":"+known)
			}
		}
	}
	alias := bare(printed)
	if alias == bare(mnemonic) || strings.HasPrefix(mnemonic, "v_dual_") {
		alias = ""
	}
	return strings.Join([]string{strings.Join(slots, " "), strings.Join(traits, " "), size + " " + timing, alias}, "\t")
}

// variantTiming is the timing that LLVM's model makes depend on the operands. A matrix
// multiplication of mixed formats takes twice as long if either has the widest, 8 bits.
func variantTiming(mnemonic string, operands []string) string {
	cycles := 1
	if strings.Contains(mnemonic, "f8f6f4") {
		widest := 8
		switch cycles = 8; {
		case strings.HasPrefix(mnemonic, "v_wmma"):
			widest = 16
		case strings.Contains(mnemonic, "16x16"):
			cycles = 4
		}
		if max(width(operands[1]), width(operands[2])) == widest {
			cycles *= 2
		}
	}
	return fmt.Sprint(cycles, cycles)
}

// slot describes one written operand, given the registers of the assembled instruction.
func slot(operand string, registers []string, last bool) string {
	if operand == "off" {
		return "o"
	}
	reads, writes, banks := false, false, ""
	for _, register := range registers {
		if fields := strings.Split(register, "/"); fields[0] == operand {
			reads, writes = reads || fields[1] == "r", writes || fields[1] == "w"
			banks = cmp.Or(banks, fields[2])
		}
	}
	if strings.HasPrefix(operand, "vcc") { // part of the opcode: a mask read if last, else a result
		reads, writes, banks = last, !last, "c"
	}
	role := map[[2]bool]string{{true, false}: "r", {false, true}: "w", {true, true}: "m"}[[2]bool{reads, writes}]
	if role == "" || strings.Trim(banks, "i") == "" {
		return "k"
	}
	return fmt.Sprint(role, width(operand), banks)
}

// width is the size of a register or range, in 32-bit words.
func width(register string) int {
	var first, last int
	if _, err := fmt.Sscanf(register[1:], "[%d:%d]", &first, &last); err == nil {
		return last - first + 1
	}
	if register == "vcc" {
		return 2
	}
	return 1
}

// bare strips the suffixes that choose an encoding.
func bare(mnemonic string) string {
	for _, suffix := range []string{"_dpp", "_sdwa", "_e32", "_e64"} {
		mnemonic = strings.TrimSuffix(mnemonic, suffix)
	}
	return mnemonic
}
