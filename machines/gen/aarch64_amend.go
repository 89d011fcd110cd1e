package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

var (
	aarch64Structure = regexp.MustCompile(`^(?:LD|ST)[1-4](?:i(\d+)|Rv\d+([bhsd])|[A-Za-z]+v(\d+)([bhsd]))`)
	aarch64Pair      = regexp.MustCompile(`^(ld|st).*p(sw)?$|^(rcws?)?(cas|swp|ldclr|ldset|clr|set)p`)
)

func aarch64Bytes(g *generator, s *sample) int {
	data := slices.IndexFunc(s.Slots, func(slot shape.Slot) bool { return slot.Role != shape.Register })
	if data == 0 || strings.ContainsAny(strings.TrimPrefix(s.Key, "strided ")[:2], "zp") { // The length of an SVE vector is the machine's secret.
		return 0
	}
	if match := aarch64Structure.FindStringSubmatch(s.Opcode.Name); match != nil {
		count, _ := strconv.Atoi(match[1] + match[3]) // a lane's bits, or a vector's lanes
		if match[1] != "" {
			return data * count / 8
		}
		return data * max(count, 1) << strings.Index("bhsd", match[2]+match[4])
	}
	name, size := s.in.Mnemonic, g.regs.List[s.Slots[data-1].Reg].Bits/8
	switch {
	case strings.Contains(name, "64b"):
		size = 64
	case strings.HasSuffix(name, "b") && name != "ldrab":
		size = 1
	case strings.HasSuffix(name, "h"):
		size = 2
	case strings.HasSuffix(name, "sw"):
		size = 4
	}
	if aarch64Pair.MatchString(name) {
		return 2 * size
	}
	return size
}

var (
	// aarch64Float matches floating-point arithmetic, and aarch64Exact what only moves its bits.
	aarch64Float = regexp.MustCompile(`^(B?F|[SU]CVTF)`)
	aarch64Exact = regexp.MustCompile(`^(BFM[WX]|F(MOV|CPY|DUP|CSEL|ABS|NEG|EXPA|TSSEL|IRSTP))`)
	// Only NEON records that it saturated. SVE's opcodes have an underscore and a capital.
	aarch64Saturates = regexp.MustCompile(`^([SU]Q|SUQ|USQ)[A-Z]+2?(v\d|[bhsd]$|i\d)`)
	aarch64Atomic    = regexp.MustCompile(`^(swp|rcw|(ld|st)(t?(add|clr|set)|b?f(add|max|min)))`)
	aarch64Exclusive = regexp.MustCompile(`^(lda?|stl?)t?x[rp]`)
)

func aarch64Amend(g *generator, s *sample, form *table.Form, b *table.Binding) {
	aarch64AmendMemory(s, form, b)
	name := s.Opcode.Name
	switch {
	case name == "MRS", strings.HasPrefix(name, "MSRpstate"): // A few system registers do set the flags.
		g.disown(s, b.Writes, named("nzcv"))
	case strings.HasPrefix(name, "CTERM"): // It tests the carry, and keeps that and the zero flag.
		g.touch(&b.Reads, "nzcv")
	case name == "SYSLxt": // LLVM has it read its result.
		b.Reads[0].Phantom = true
		b.Writes = append(b.Writes, table.Access{Slot: b.Reads[0].Slot})
	case name == "ZERO_M":
		g.touch(&b.Reads, "za")
		g.touch(&b.Writes, "za")
	case aarch64Float.MatchString(name) && !aarch64Exact.MatchString(name):
		g.touch(&b.Reads, "fpcr")
		form.Accrues = g.regs.Names["fpsr"]
	case aarch64Saturates.MatchString(name):
		form.Accrues = g.regs.Names["fpsr"]
	}
	// Every write replaces its whole register, so one that keeps lanes or tiles also reads it.
	if len(s.Slots) > 1 && s.Slots[1].Role == shape.Lane || strings.Contains(s.Key, "/m") || syntax.HasPrefix(s.Key, "za", "{za", "zt0[") {
		readDestination(b, true)
	}
	for i := range b.Writes {
		b.Writes[i].Widens = true
	}
}

// aarch64AmendMemory goes by the mnemonic where LLVM says only that there are side effects.
func aarch64AmendMemory(s *sample, form *table.Form, b *table.Binding) {
	switch name := s.in.Mnemonic; {
	case aarch64Atomic.MatchString(name):
		accessAddresses(s, b, true, true)
	case strings.HasPrefix(name, "stz"): // It zeroes the granules whose tags it sets.
		accessAddresses(s, b, false, true)
		form.Bytes = 0
	case aarch64Exclusive.MatchString(name), len(b.Memory) == 0 && s.Opcode.Has(llvm.SideEffects):
		accessAddresses(s, b, strings.HasPrefix(name, "ld"), syntax.HasPrefix(name, "st", "gcsst"))
	}
}
