//go:build judge

package decode

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/recording"
)

// opinion is what Zydis says of an instruction.
type opinion struct {
	Mnemonic, Set  string
	Length, Passes int
	Used           uint16 // general registers
	Memory         []operand
}

type operand struct {
	Base, Index          Register
	Scale, Displacement  int64
	Relative, FS, Hidden int
	Bytes                uint16
	Mode                 recording.Mode
	IndexBytes, Elements uint8
	Other                int8
}

func askZydis(t *testing.T, specimens [][]byte) []*opinion {
	program := filepath.Join(t.TempDir(), "zydis")
	if output, err := exec.Command("cc", "-O1", "-o", program, "testdata/zydis.c", "-lZydis").CombinedOutput(); err != nil {
		t.Fatalf("the package libzydis-dev is needed: %v\n%s", err, output)
	}
	var input strings.Builder
	for _, code := range specimens {
		fmt.Fprintf(&input, "%x\n", code)
	}
	command := exec.Command(program)
	command.Stdin = strings.NewReader(input.String())
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var opinions []*opinion
	for lines := bufio.NewScanner(strings.NewReader(string(output))); lines.Scan(); {
		var o *opinion
		if lines.Text() != "-" {
			if err := json.Unmarshal(lines.Bytes(), &o); err != nil {
				t.Fatal(err)
			}
		}
		opinions = append(opinions, o)
	}
	return opinions
}

// everyOpcode returns each opcode of each map under each prefix and size, several times with random operands.
func everyOpcode() (specimens [][]byte) {
	random := rand.New(rand.NewPCG(1, 2))
	bits := func(mask byte) byte { return byte(random.Uint32()) & mask }
	add := func(times int, head func() []byte) {
		for i := range 256 * times {
			code := append(head(), byte(i), bits(0xff))
			if modRM := &code[len(code)-1]; random.IntN(6) == 0 {
				*modRM = *modRM&0x38 | 5 // relative
			} else if random.IntN(3) == 0 {
				*modRM = *modRM&0x38 | 0x44 // with SIB and a short displacement
			}
			for len(code) < longest {
				code = append(code, bits(0xff))
			}
			specimens = append(specimens, code)
		}
	}
	for _, escape := range []string{"", "\x0f", "\x0f\x38", "\x0f\x3a"} {
		for _, prefix := range []string{"", "\x66", "\xf2", "\xf3", "\x66\xf2", "\x67", "\x64", "\x41\x2e"} {
			add(16, func() []byte { return []byte(prefix + escape) })
			add(16, func() []byte { return []byte(prefix + string(0x40|bits(15)) + escape) })
		}
	}
	// An instruction that has no use for vvvv is valid only if that is all ones.
	vvvv := func() byte { return pick(random.IntN(2) == 0, 0x78, bits(0x78)) }
	for low := range byte(8) {
		add(8, func() []byte { return []byte{0xc5, bits(0x80) | vvvv() | low} })
		for _, w := range []byte{0, 0x80} {
			for m := range byte(3) {
				add(12, func() []byte { return []byte{0xc4, bits(0xe0) | (1 + m), w | vvvv() | low} })
				add(pick(low&3 == 0, 8, 0), func() []byte { return []byte{0x8f, bits(0xe0) | (8 + m), w | vvvv() | low} })
			}
			for _, m := range []byte{1, 2, 3, 5, 6} {
				for length := range byte(3) {
					add(8, func() []byte {
						return []byte{0x62, bits(0xf0) | m, w | vvvv() | 4 | low&3, length<<5 | low&4<<2 | pick(random.IntN(2) == 0, 8, bits(15))}
					})
				}
			}
		}
	}
	return specimens
}

var (
	// Instructions of processors that are long gone, or that Linux does not let a program use.
	ignoredSets = regexp.MustCompile(`^(KNC.*|AVX512(ER|PF|_4.*).*|AMD3DNOW|PADLOCK.*|MPX|VTX|SVM|SNP|TDX|KEYLOCKER.*|CET|LWP|ENQCMD)$`)
	refusable   = regexp.MustCompile(`^(l[sfg]s|iret.?|sys(enter|exit|ret)|(rdgs|wr[fg]s)base|enter|ins.|outs.|enclu|uiret|getsec|rsm)$`)
	// Zydis gives these an access, or a size, that does not say what they touch.
	untouched = regexp.MustCompile(`^(nop|ud[01]|clflush.*|clwb|cldemote|u?monitorx?|int.?)$`)
	unsized   = regexp.MustCompile(`^(xsave.*|xrstor.*|prefetch.*|tile.*|clzero)$`)
)

func TestEveryOpcodeAgainstZydis(t *testing.T) {
	const address = 0x7f12_3456_0000
	specimens := everyOpcode()
	faults, known := map[string]string{}, map[string]bool{}
	var rebased [][]byte
	var before []*opinion
	var spares []Register
	for i, o := range askZydis(t, specimens) {
		var in Instruction
		code := specimens[i]
		err := in.Decode(code, address)
		// Zydis 4.0 takes %r13d for the base where the manuals say that there is none.
		misread := code[0] == 0x67 && len(in.Accesses()) > 0 && in.Accesses()[0].Base == None && in.Relative == 0
		if o == nil || ignoredSets.MatchString(o.Set) || o.Mnemonic == "lgdt" || misread {
			continue
		}
		known[o.Mnemonic] = true
		if fault := compare(&in, err, o, address); fault != "" {
			faults[o.Mnemonic+": "+fault] = fmt.Sprintf("%x\n%+v\n%+v", code[:o.Length], in.Accesses(), *o)
		} else if err == nil && in.Relative != 0 {
			in.Rebase(code)
			rebased, before, spares = append(rebased, code), append(before, o), append(spares, in.Spare())
		}
	}
	for i, got := range askZydis(t, rebased) {
		want := *before[i]
		want.Used |= 1 << spares[i]
		for j := range want.Memory {
			if m := &want.Memory[j]; m.Relative != 0 {
				m.Base, m.Relative = spares[i], 0
			}
		}
		if got == nil || fmt.Sprint(*got) != fmt.Sprint(want) || want.Used == before[i].Used {
			faults[want.Mnemonic+": rebased"] = fmt.Sprintf("%x\n%+v\n%+v", rebased[i], got, want)
		}
	}
	for _, fault := range slices.Sorted(maps.Keys(faults)) {
		t.Errorf("%s in %s", fault, faults[fault])
	}
	t.Logf("%d mnemonics, and %d instructions rebased", len(known), len(rebased))
}

func compare(in *Instruction, err error, o *opinion, address uint64) (fault string) {
	switch {
	case err == ErrMode && o.Passes != 0, err == ErrSegment, err != nil && refusable.MatchString(o.Mnemonic):
		return ""
	case err != nil:
		return err.Error()
	case in.Length != o.Length:
		return "length"
	case (in.Exit != recording.FallsThrough) != (o.Passes != 0) && !regexp.MustCompile(`^(int.?|xabort|xend)$`).MatchString(o.Mnemonic):
		return "exit"
	case o.Used&^in.Named&^(1<<R11)>>8 != 0 || o.Used&^in.Named&(1<<R11) != 0 && in.Exit != recording.CallsSystem:
		return "named registers"
	case slices.ContainsFunc(o.Memory, func(m operand) bool { return m.Relative != 0 }) != (in.Relative != 0):
		return "relative"
	}
	memory := slices.DeleteFunc(slices.Clone(o.Memory), func(m operand) bool { return m.Mode == 0 || untouched.MatchString(o.Mnemonic) })
	if len(memory) != len(in.Accesses()) && o.Mnemonic != "clzero" {
		return "number of accesses"
	}
	for _, m := range memory {
		if !slices.ContainsFunc(in.Accesses(), func(a Access) bool { return agree(in, a, o, m, address) }) {
			return "access"
		}
	}
	return ""
}

func agree(in *Instruction, a Access, o *opinion, m operand, address uint64) bool {
	if m.Relative != 0 {
		m.Displacement += int64(address) + int64(o.Length)
	}
	if a.Narrow {
		m.Displacement, a.Displacement = int64(uint32(m.Displacement)), int64(uint32(a.Displacement))
	}
	switch {
	case m.Hidden != 0 && m.Base == RSP && m.Mode == store:
		m.Displacement = -int64(m.Bytes)
	case o.Mnemonic == "pop" && m.Hidden == 0 && m.Base == RSP:
		m.Displacement += int64(m.Bytes)
	case in.Reach == Gathered:
		v := in.Vector
		if a.Index = Register(v.Index); v.IndexBytes != m.IndexBytes || v.Elements != m.Elements || int8(v.Mask) != pick(v.EVEX, -m.Other, m.Other) {
			return false
		}
	case strings.HasPrefix(o.Mnemonic, "tile"):
		m.Index = None
	}
	if m.Hidden != 0 && (m.Base == RSP || m.Base == RBP) { // which no prefix moves
		m.FS = 0
	}
	sized := unsized.MatchString(o.Mnemonic) || a.Size == m.Bytes && a.Mode == m.Mode
	return sized && a.Base == m.Base && a.Index == m.Index && (a.Index == None || 1<<a.Shift == m.Scale) && a.Displacement == m.Displacement && a.FS == (m.FS != 0)
}
