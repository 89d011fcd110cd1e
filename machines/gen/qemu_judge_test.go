package main

// Each form runs twice, on states that agree in what the product says it reads and differ in
// all else. What the product says it writes must then come out the same both times, and
// nothing else may change.
//
// The states are far too many to keep, and depend on what the product says. So what is kept is
// each form's effects as qemu bore them out, and the product must still say the same.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// qemuExcuses were each looked up in the architecture's manual.
var qemuExcuses = []excuse{
	{`mul$`, "misses a read of hi"},         // hi and lo become unpredictable, and qemu keeps them
	{`CSRRS$`, "misses a read of the time"}, // it reads a counter
}

// riscv32Only holds the opcodes whose encodings mean something else on the 64-bit bench.
var riscv32Only = regexp.MustCompile(`^C_F[LS]W`)

func TestEffectsAgainstQemu(t *testing.T) {
	answers := judge.For(t)
	hold := func(name string, set *isa.ISA, decode func(string) ([]*isa.Instruction, error), try func(*testing.T) []specimen) {
		t.Run(name, func(t *testing.T) {
			for _, form := range judge.Value(answers, t, name, func() (forms [][2]string) {
				for _, s := range try(t) {
					forms = append(forms, [2]string{s.Syntax.Text, describeEffects(set, s.Instruction)})
				}
				return forms
			}) {
				if decoded, err := decode(form[0]); err != nil {
					t.Errorf("%s: %v", form[0], err)
				} else if got := describeEffects(set, decoded[0]); got != form[1] {
					t.Errorf("%s %s\nbut qemu bore out that it %s", form[0], got, form[1])
				}
			}
		})
	}
	hold("aarch64", aarch64.Arch.Load(), corpora[2].decode, func(t *testing.T) []specimen {
		j := newOracle(t, corpora[2])
		var lines []string
		for _, name := range []string{"nzcv", "NZCV", "fpcr", "fpsr", "s3_3_c4_c2_0", "s3_3_c4_c4_1"} {
			lines = append(lines, "mrs x1, "+name, "msr "+name+", x1")
		}
		return newTrials(t, aarch64.Arch.Load(), aarch64Bench(), "\x1f\x20\x03\xd5", nil).judge(append(j.specimens(t), j.specimensOf(t, lines)...))
	})
	hold("riscv", riscv.Arch.Load(), corpora[3].decode, func(t *testing.T) []specimen {
		j := newOracle(t, corpora[3])
		lines := []string{"vsetvli zero, zero, e32, m1, ta, ma", "vsetvl zero, zero, s2", "fadd.d fs2, fs4, fs6, dyn", "fadd.d fs2, fs4, fs6, rtz"}
		for _, csr := range strings.Fields("fflags frm fcsr vxrm vxsat vcsr vl vtype 1 2 3 9 10 15 0xc20") {
			for form := range strings.SplitSeq("csrr s2, %s;csrw %s, s2;csrs %s, s2;csrci %s, 1;csrwi %s, 1;csrrw s2, %s, s4;csrrs s2, %s, zero;csrrsi s2, %s, 0", ";") {
				lines = append(lines, fmt.Sprintf(form, csr))
			}
		}
		var vtypes []string
		for _, size := range []string{"e32, m2", "e64, m4", "e8, m1", "e16, m2", "e32, m1", "e16, mf2", "e32, m8"} {
			vtypes = append(vtypes, size+", ta, ma", size+", tu, ma", size+", ta, mu")
		}
		return newTrials(t, riscv.Arch.Load(), riscvBench(), "\x13\x00\x00\x00", vtypes).judge(append(j.specimens(t), j.specimensOf(t, lines)...))
	})
	for _, width := range []int{4, 8} {
		decode := func(line string) ([]*isa.Instruction, error) {
			in, err := grammar.Instruction(syntax.MIPS, line)
			if err != nil {
				return nil, err
			}
			return mips.Decoder{Pairs: width == 4, Constant: (*syntax.Expr).Constant}.Decode(in)
		}
		hold(fmt.Sprint("mips", 8*width), mips.Arch.Load(), decode, func(t *testing.T) []specimen {
			b := mipsBench(width)
			return newTrials(t, mips.Arch.Load(), b, "\x00\x00\x00\x00", nil).judge(mipsSpecimens(b, decode))
		})
	}
}

// describeEffects says all that the trials check. A vector form is taken in groups of two
// registers, with its tail and its masked elements undisturbed.
func describeEffects(set *isa.ISA, in *isa.Instruction) string {
	if set.Vectors != nil {
		setting, _ := grammar.Instruction(syntax.RISCV, "vsetvli t0, a0, e32, m2, tu, mu")
		in = set.Vectors.Grouped(in, set.Vectors.TypeSet(setting))
	}
	name := func(reg isa.Reg) string { return set.Registers[reg].Name }
	list := func(accesses []isa.Access) (names []string) {
		for _, access := range accesses {
			names = append(names, fmt.Sprint(name(access.Reg), "/", len(access.Units)))
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	text := fmt.Sprint("reads ", list(in.Reads), name(in.Rounding), ", writes ", list(in.Writes), name(in.Accrues))
	for _, m := range in.Memory {
		text += fmt.Sprintf(", accesses %d bytes at %s+%s*%d (load %t, store %t)", m.Size, name(m.Base), name(m.Index), m.Scale, m.Load, m.Store)
	}
	return text
}

// mipsSpecimens tries every shape of operands on each opcode.
func mipsSpecimens(b *bench, decode func(string) ([]*isa.Instruction, error)) (all []specimen) {
	const shapes = ";$8;$8,$9;$8,$9,$10;$8,3;$8,$9,3;$8,$9,3,5;$8,$9,35,5;$8,$9,3,35;$8,$9,$fcc2;$8,8($9);$f2,8($9);$f2,$10($9);$8,$f2;" +
		"$f2,$f4;$f2,$f4,$f6;$f2,$f4,$f6,$f8;$fcc2,$f2,$f4;$f2,$f4,$8;$f2,$f4,$fcc2"
	var candidates []specimen
	var text strings.Builder
	for _, opcode := range slices.Compact(slices.Sorted(slices.Values(mips.Opcodes()))) {
		for operands := range strings.SplitSeq(shapes, ";") {
			line := strings.TrimSpace(opcode + " " + operands)
			if decoded, _ := decode(line); len(decoded) == 1 && decoded[0].Syntax.Text == line {
				if strings.Contains(opcode, "div") && operands == "$8,$9" { // without $0, assemblers take it for a macro
					operands = "$0," + operands
				}
				fmt.Fprintf(&text, "line%d: %s %s\n", len(candidates), opcode, operands)
				candidates = append(candidates, specimen{Instruction: decoded[0]})
			}
		}
	}
	assembler := exec.Command("llvm-mc-22", append(strings.Fields(b.assemble), "-show-encoding")...)
	assembler.Stdin = strings.NewReader(".set noreorder\n" + text.String())
	listing, _ := assembler.Output() // it refuses the forms of other widths and of the textbooks
	for i, piece := range regexp.MustCompile(`line\d+:`).Split(string(listing), -1)[1:] {
		for _, hex := range regexp.MustCompile(`[[,]0x(\w\w)`).FindAllStringSubmatch(piece, -1) {
			n, _ := strconv.ParseUint(hex[1], 16, 8)
			candidates[i].code = append(candidates[i].code, byte(n))
		}
		if len(candidates[i].code) == 4 {
			all = append(all, candidates[i])
		}
	}
	return all
}

// trials is pairs of random states, and the bench that runs forms on them.
type trials struct {
	t *testing.T
	*bench
	isa   *isa.ISA
	bytes [][]int // by register unit
	owner [stateBytes]string
	pairs []statePair
}

type statePair struct {
	first, second []byte
	vtype         isa.VectorType
}

func newTrials(t *testing.T, isa *isa.ISA, b *bench, nop string, vtypes []string) *trials {
	tr := &trials{t: t, bench: b.build(t), isa: isa, bytes: b.bytesOf(isa)}
	for _, c := range b.cells {
		for i := range c.size {
			tr.owner[c.at+i] = strings.TrimRight(isa.Registers[isa.Names[c.name]].Name, "0123456789")
		}
	}
	for i := memoryAt; i < stateBytes; i++ {
		tr.owner[i] = "memory"
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range max(12, len(vtypes)) {
		var pair statePair
		var vtype byte
		if vtypes != nil {
			in, _ := grammar.Instruction(syntax.RISCV, "vsetvli t0, a0, "+vtypes[n])
			pair.vtype, vtype = isa.Vectors.TypeSet(in), vtypeBits(vtypes[n])
		}
		for _, state := range []*[]byte{&pair.first, &pair.second} {
			*state = tr.randomState(random, n)
			if vtypes != nil {
				binary.LittleEndian.PutUint64((*state)[vtypeAt:], uint64(vtype))
			}
			// A run of nothing clears the bits that the machine does not keep.
			if *state = b.run(t, []byte(nop), *state); *state == nil {
				t.Fatalf("%s does not run the bench", b.qemu)
			}
		}
		tr.pairs = append(tr.pairs, pair)
	}
	return tr
}

func vtypeBits(text string) (bits byte) {
	for word := range strings.SplitSeq(text, ", ") {
		bits |= map[string]byte{"m2": 1, "m4": 2, "m8": 3, "mf2": 7, "e16": 8, "e32": 16, "e64": 24, "ta": 64, "ma": 128}[word]
	}
	return bits
}

// randomState makes some states of few values, in which comparisons come out equal.
func (tr *trials) randomState(random *rand.Rand, n int) []byte {
	state := make([]byte, stateBytes)
	for i := range state {
		switch {
		case n%4 < 2:
			state[i] = byte(random.Uint32())
		case n%4 == 2:
			state[i] = byte(0x3c + random.IntN(8))
		case i%8 == 0:
			state[i] = byte(random.IntN(2))
		}
	}
	for _, c := range tr.cells {
		switch {
		case c.name == "vl":
			binary.LittleEndian.PutUint64(state[c.at:], 4+random.Uint64()&c.mask>>(n%2*4)&^3)
		case c.mask != 0:
			binary.LittleEndian.PutUint64(state[c.at:], random.Uint64()&c.mask)
		case tr.isa.Arch == riscv.Arch && c.name[0] == 'f' && n%3 > 0: // a narrow number needs ones above it
			copy(state[c.at+2*(n%3):c.at+8], bytes.Repeat([]byte{0xff}, 8))
		case tr.isa.Arch == mips.Arch && c.size == 8 && n%2 == 0: // and a word its sign
			binary.LittleEndian.PutUint64(state[c.at:], uint64(int32(binary.LittleEndian.Uint32(state[c.at:]))))
		}
	}
	return state
}

// judge returns the specimens that qemu could run.
func (tr *trials) judge(specimens []specimen) (compared []specimen) {
	d := newDifferences(qemuExcuses)
	for _, s := range specimens {
		if kinds, ran := tr.try(s); ran {
			d.add(s, kinds)
			compared = append(compared, s)
		} else {
			d.unknown[s.Syntax.Mnemonic] = true
		}
	}
	d.report(tr.t, len(specimens))
	return compared
}

func (tr *trials) try(s specimen) (kinds []string, ran bool) {
	if s.Flow != isa.Next || slices.Contains([]string{"SVC", "ECALL", "syscall"}, s.Opcode) || riscv32Only.MatchString(s.Opcode) {
		return nil, false
	}
	grouped := tr.isa.Vectors != nil && strings.HasPrefix(s.Syntax.Mnemonic, "v")
	traps := 0
	for n, pair := range tr.pairs {
		// A trap costs a new process. Most forms that trap are unknown to qemu.
		if !ran && traps == 3 && !grouped || !ran && traps == 6 {
			break
		}
		if grouped && !ran && n%3 != 0 { // Another policy would trap too.
			continue
		}
		in, first := s.Instruction, slices.Clone(pair.first)
		if tr.isa.Vectors != nil {
			in = tr.isa.Vectors.Grouped(in, pair.vtype)
		}
		read, written := tr.claims(in, first)
		after := tr.run(tr.t, s.code, first)
		if after == nil {
			traps++
			continue
		}
		second := slices.Clone(first)
		for i, owner := range tr.owner {
			if !read[i] && owner != "" {
				second[i] = pair.second[i]
			}
		}
		otherAfter := tr.run(tr.t, s.code, second)
		if ran = true; otherAfter == nil {
			kinds = append(kinds, "traps on what it does not read")
			continue
		}
		for i, owner := range tr.owner {
			switch {
			case owner == "":
			case !written[i] && (after[i] != first[i] || otherAfter[i] != second[i]):
				kinds = append(kinds, "misses a write of "+owner)
			case !written[i] || after[i] == otherAfter[i]:
			case !slices.ContainsFunc(kinds, func(k string) bool { return strings.HasPrefix(k, "misses a read") }):
				kinds = append(kinds, "misses a read of "+tr.culprit(s, first, second, after, i))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds))), ran
}

// culprit names the state whose difference changes a byte of the result.
func (tr *trials) culprit(s specimen, first, second, after []byte, result int) string {
	if again := tr.run(tr.t, s.code, first); again == nil || !bytes.Equal(again, after) {
		return "the time"
	}
	for _, c := range append(slices.Clip(tr.cells), cell{at: memoryAt, size: stateBytes - memoryAt}) {
		mixed := slices.Clone(first)
		copy(mixed[c.at:], second[c.at:c.at+c.size])
		if other := tr.run(tr.t, s.code, mixed); other == nil || other[result] != after[result] {
			return tr.owner[c.at]
		}
	}
	return "several registers"
}

// claims points an instruction's addresses at the state's memory, and returns the bytes that
// the product says it reads and writes.
func (tr *trials) claims(in *isa.Instruction, state []byte) (read, written [stateBytes]bool) {
	mark := func(set *[stateBytes]bool, accesses []isa.Access) {
		for unit := range unitsOf(accesses) {
			for _, i := range tr.bytes[unit] {
				set[i] = true
			}
		}
	}
	mark(&read, in.Reads)
	mark(&written, in.Writes)
	for _, write := range in.Writes { // A NEON result clears the rest of its SVE register, which qemu often forgets.
		if r := &tr.isa.Registers[write.Reg]; tr.isa.Arch == aarch64.Arch && r.Class == isa.VectorRegs && r.Whole != write.Reg {
			mark(&read, []isa.Access{{Units: []isa.RegUnit{slices.Max(write.Units)}}})
		}
	}
	for _, reg := range []isa.Reg{in.Rounding, in.Accrues} {
		mark(&read, []isa.Access{{Units: tr.isa.Registers[reg].Units}})
	}
	mark(&written, []isa.Access{{Units: tr.isa.Registers[in.Accrues].Units}})
	const middle, index = memoryAt + 1024, 8
	tr.aim(in, state, stateAddress+middle, index)
	for _, m := range in.Memory {
		from, to := memoryAt, stateBytes
		known := m.Size > 0 && m.Symbol == ""
		if known {
			if from = middle; m.Index != 0 && !tr.isa.Registers[m.Index].Constant {
				from += index * m.Scale
			}
			to = from + m.Size
		}
		for i := from; i < to; i++ { // A store may leave some bytes, or fail.
			read[i] = read[i] || m.Load || !known || in.Has(isa.SideEffects)
			written[i] = written[i] || m.Store
		}
	}
	return read, written
}

// aim sets the registers of an instruction's address.
func (tr *trials) aim(in *isa.Instruction, state []byte, address, index int64) {
	set := func(o *syntax.Operand, value int64) {
		lane := 8
		if o.Suffix == ".s" {
			lane = 4
		}
		reg := tr.isa.Names[o.Name]
		units := tr.isa.Registers[tr.isa.Registers[reg].Whole].Units
		for _, read := range in.Reads { // a vector group is more than the register
			if read.Reg == reg {
				units = slices.Concat(units, read.Units)
			}
		}
		for _, unit := range units {
			for _, i := range tr.bytes[unit] {
				state[i] = byte(value >> (8 * ((i - tr.bytes[units[0]][0]) % lane)))
			}
		}
	}
	for i, o := range in.Syntax.Operands {
		switch a := o.Address; {
		case a != nil && a.Base != nil:
			displacement, _ := a.Displacement.Constant()
			if len(a.Modifiers) > 0 { // it counts vectors
				displacement = 0
			}
			if a.Index != nil {
				set(a.Index, index)
			} else if tr.isa.Arch == mips.Arch && in.Memory[0].Index != 0 {
				set(&syntax.Operand{Name: a.Displacement.Text[1:]}, index)
			}
			set(a.Base, address-displacement)
		case tr.isa.Arch == riscv.Arch && i == 2 && in.Syntax.Operands[1].Address != nil && o.Suffix == "": // a stride, or offsets
			set(&o, index)
		}
	}
}
