//go:build linux

package qemu

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
)

var aarch64 = guest{
	name: "aarch64", set: disasm.AArch64, machine: elf.EM_AARCH64,
	stack: 31, link: 30, result: 0, callNumber: 8, goroutine: 28, systemCall: "svc",
	exit:     []uint32{0xd2800ba8, 0xd4000001}, // mov x8, #93; svc #0
	register: aarch64Register, describe: describeAArch64,
}

const (
	readZeroingSize = 0xd53b00e0 // mrs x0, dczid_el0
	countDoubles    = 0x04e0e3e0 // cntd x0
	// untagged is the part of an address that Linux has the processor heed.
	untagged = 1<<56 - 1
)

func aarch64Register(name string) (int, bool) {
	if name == "sp" {
		return 31, true
	}
	n, err := strconv.Atoi(strings.TrimLeft(name, "xw"))
	return n, err == nil
}

func describeAArch64(d *decoder, in *instruction, form *isa.Instruction) bool {
	mnemonic, operands := form.Syntax.Mnemonic, form.Syntax.Operands
	switch {
	case mnemonic == "prfm" || mnemonic == "prfum": // which address memory as loads of 8 bytes do
		load := d.form(map[string]string{"prfm": "ldr", "prfum": "ldur"}[mnemonic] + " x0, " + form.Syntax.Text[operands[1].Span.From:])
		if load == nil || !describeAArch64(d, in, load) {
			return false
		}
		in.Accesses[0] = recording.Access{Size: 1, Mode: recording.Prefetch}
	case mnemonic == "dc" && (operands[0].Name == "zva" || operands[0].Name == "gzva"):
		size, address := 4<<(d.ask(readZeroingSize)&15), d.value(operands[1].Name)
		in.add(size, recording.Store, func(s *state) uint64 { return address(s) & untagged &^ uint64(size-1) })
	case strings.HasPrefix(mnemonic, "ldr") && form.Memory == nil: // a literal
		address, _ := operands[1].Value.Constant()
		size := map[byte]int{'x': 8, 'd': 8, 'q': 16}[operands[0].Name[0]]
		if size == 0 || mnemonic == "ldrsw" {
			size = 4
		}
		in.add(size, recording.Load, func(*state) uint64 { return uint64(address) })
	case form.Memory == nil:
	case syntax.HasPrefix(mnemonic, "cpy", "set"):
		describeCopy(d, in, form)
	default:
		return describeAddressed(d, in, form)
	}
	return true
}

// describeCopy gives the whole of a copy or fill to the first of its three instructions, whose
// mnemonic has a p for prologue. How they share the work is up to the processor.
func describeCopy(d *decoder, in *instruction, form *isa.Instruction) {
	if !syntax.HasPrefix(form.Syntax.Mnemonic, "cpyp", "cpyfp", "setp", "setgp") {
		return
	}
	count := d.value(form.Syntax.Operands[len(form.Memory)].Name)
	for i, m := range slices.Backward(form.Memory) {
		base := d.value(d.name(m.Base))
		in.addVarying([]recording.Mode{recording.Store, recording.Load}[i], func(s *state) (uint64, uint64) { return base(s) & untagged, count(s) })
	}
}

func describeAddressed(d *decoder, in *instruction, form *isa.Instruction) bool {
	m, text := form.Memory[0], form.Syntax
	size, offset := m.Size, m.Displacement
	if syntax.HasPrefix(text.Mnemonic, "st2g", "stz2g") {
		size = 32
	} else if size == 0 {
		var each int
		size, each = scalableSize(d, text)
		vectors, _ := strconv.Atoi(strings.TrimSuffix(m.Symbol, "*vl"))
		offset += int64(vectors * each)
	}
	baseName, indexName := d.name(m.Base), d.name(m.Index)
	if size == 0 || strings.HasPrefix(baseName, "z") || strings.HasPrefix(indexName, "z") {
		return false // the log has no vector registers
	}
	base, index, narrow, signed := d.value(baseName), d.value(indexName), strings.HasPrefix(indexName, "w"), strings.Contains(text.Text, "sxtw")
	in.add(size, modeOf(m), func(s *state) uint64 {
		i := index(s)
		if signed {
			i = uint64(int32(i))
		} else if narrow {
			i = uint64(uint32(i))
		}
		return (base(s) + i*uint64(m.Scale) + uint64(offset)) & untagged
	})
	return true
}

// scalableSize returns the bytes that an SVE load or store spans if all its elements are active, and
// those of them that belong to each register; or 0.
func scalableSize(d *decoder, in *syntax.Instruction) (size, each int) {
	bytesOf := func(text string) int {
		return 1 << max(0, strings.Index("bhsdq", strings.ReplaceAll(text[len(text)-1:], "w", "s")))
	}
	vector, first := 8*d.ask(countDoubles), in.Operands[0]
	switch {
	case first.Kind != syntax.List && strings.HasPrefix(first.Name, "p"):
		return vector / 8, vector / 8
	case first.Kind != syntax.List && grammar.Numbered(first.Name, "z"):
		return vector, vector
	case first.Kind != syntax.List || !grammar.Numbered(first.Items[0].Name, "z"):
		return 0, 0
	case strings.HasPrefix(in.Mnemonic, "ld1rq"):
		return 16, 16
	case strings.HasPrefix(in.Mnemonic, "ld1ro"):
		return 32, 32
	case strings.HasPrefix(in.Mnemonic, "ld1r"):
		return bytesOf(in.Mnemonic), 0
	}
	each = vector / bytesOf(first.Items[0].Suffix) * bytesOf(in.Mnemonic)
	return each * len(first.Items), each
}
