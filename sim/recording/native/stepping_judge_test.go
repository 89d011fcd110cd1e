//go:build judge && linux && amd64

package native

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

var (
	zydis       = built("zydis", []string{"gcc", "-O1"}, "decode/testdata/zydis.c", "-lZydis")
	alsoStepped = flag.String("step", "", "another `command` to step beside its recording, which must run the same way each time")
)

// opinion is what Zydis says of an instruction.
type opinion struct {
	Mnemonic string
	Length   uint64
	Memory   []operand
}

type operand struct {
	Base, Index                              int // 16 for none
	Scale, Displacement                      int64
	Relative, FS, Hidden, Narrow, IndexBytes int
	Bytes                                    uint64
	Mode                                     recording.Mode
	Repeated, Other, Elements                int
}

func askZydis(t *testing.T, f *recording.File) map[string]*opinion {
	var input strings.Builder
	var asked []string
	opinions := map[string]*opinion{}
	for _, b := range f.Blocks {
		for _, in := range b.Instructions {
			if opinions[in.Bytes] == nil {
				opinions[in.Bytes], asked = &opinion{}, append(asked, in.Bytes)
				fmt.Fprintf(&input, "%x\n", in.Bytes)
			}
		}
	}
	command := exec.Command(zydis(t))
	command.Stdin = strings.NewReader(input.String())
	output, _ := command.Output()
	for i, line := range strings.Fields(string(output)) {
		if err := json.Unmarshal([]byte(line), opinions[asked[i]]); err != nil {
			t.Fatalf("%x: %v", asked[i], err)
		}
	}
	return opinions
}

// Each program is single-stepped beside its recording. Every instruction must be the next in the path, and
// must touch what Zydis's operands come to with the registers that it had.
func TestRecordingsAgainstSingleStepping(t *testing.T) {
	t.Setenv("PERL_HASH_SEED", "1")
	t.Setenv("PERL_PERTURB_KEYS", "0")
	t.Setenv("LC_ALL", "C")
	commands := map[string][]string{
		"specimen": specimenCommand(t), "c++": {throws(t)}, "static": {static(t)}, "rust": nil,
		"sort": {"sort", "-n"}, "gzip": {"gzip", "-n"}, "sha256sum": {"sha256sum"}, "aliased": {antics(t), "aliased"},
		"perl": {"perl", "-e", `my %h; $h{$_ % 7} .= sqrt for 1..50; print sort map { s/\./,/gr } values %h`},
	}
	if *alsoStepped != "" {
		commands = map[string][]string{"given": strings.Fields(*alsoStepped)}
	}
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			if name == "rust" {
				needsRust(t)
				command = []string{counts(t)}
			}
			stepBeside(t, command)
		})
	}
}

func stepBeside(t *testing.T, command []string) {
	got := recorded(t, capture.Options{}, command...)
	opinions, path := askZydis(t, got.File), slices.Collect(timed(t, got.File, got.Windows...))
	var steps, accesses int
	var want []touched
	var last *ran
	check := func() {
		same := func(a, b touched) bool {
			return a == b || a.Address == b.Address && unsized.MatchString(opinions[last.Bytes].Mnemonic)
		}
		if accesses += len(want); last != nil && !slices.EqualFunc(sorted(want), sorted(last.Touched), same) {
			t.Errorf("instruction %d, %s (%x) at %#x, touches %x, not %x", steps, opinions[last.Bytes].Mnemonic, last.Bytes, last.Address, want, last.Touched)
		}
	}
	singleStep(t, command, func(th *tracee, regs *registers) {
		if last != nil && regs.Rip == last.Address && len(want) > 0 && opinions[last.Bytes].Memory[0].Repeated != 0 {
			for i, element := range opinions[last.Bytes].touches(th, regs) {
				want[i].Address, want[i].Size = min(want[i].Address, element.Address), want[i].Size+element.Size
			}
			return
		}
		if check(); steps == len(path) || regs.Rip != path[steps].Address || opinions[path[steps].Bytes].Length != uint64(len(path[steps].Bytes)) {
			t.Errorf("instruction %d is at %#x, but the recording has %x", steps, regs.Rip, path[steps:min(steps+1, len(path))])
			return
		}
		last, steps = &path[steps], steps+1
		want = opinions[last.Bytes].touches(th, regs)
	})
	if steps != len(path) || got.Notes != nil {
		t.Errorf("%d of %d instructions were stepped; %q", steps, len(path), got.Notes)
	}
	t.Logf("%d instructions, of %d encodings, and %d accesses", steps, len(opinions), accesses)
}

func sorted(accesses []touched) []touched {
	return slices.SortedStableFunc(slices.Values(accesses), func(a, b touched) int { return cmp.Or(cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Address, b.Address)) })
}

var (
	untouched = regexp.MustCompile(`^(nop|clflush.*|clwb)$`)
	unsized   = regexp.MustCompile(`^(xsave.*|xrstor.*|prefetch.*)$`)
)

// touches returns what one step of an instruction does.
func (o *opinion) touches(th *tracee, r *registers) (all []touched) {
	const rsp = 4
	general := [17]uint64{r.Rax, r.Rcx, r.Rdx, r.Rbx, r.Rsp, r.Rbp, r.Rsi, r.Rdi, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15}
	for _, m := range o.Memory {
		if m.Mode == 0 || o.Mnemonic == "nop" || o.Mnemonic[0] == 'c' && untouched.MatchString(o.Mnemonic) {
			continue
		}
		address := general[m.Base] + uint64(m.Displacement) + uint64(m.Relative)*(r.Rip+o.Length)
		switch {
		case m.IndexBytes != 0:
			for index, selected := range m.elements(th) {
				all = append(all, touched{(address + index*uint64(m.Scale)) * selected, m.Bytes * selected, m.Mode})
			}
			continue
		case m.Hidden != 0 && m.Base == rsp && m.Mode == recording.Store:
			address -= m.Bytes
		case o.Mnemonic == "pop" && m.Hidden == 0 && m.Base == rsp:
			address += m.Bytes
		case o.Mnemonic == "xlat":
			address += r.Rax & 0xff
		case strings.HasPrefix(o.Mnemonic, "bt") && m.Other < 16:
			unused := 64 - 8*m.Bytes
			address += uint64(int64(general[m.Other])<<unused>>unused>>3) &^ (m.Bytes - 1)
		case m.Repeated != 0 && r.Rcx == 0:
			m.Bytes = 0
		}
		if address += general[m.Index] * uint64(m.Scale); m.Narrow != 0 {
			address = uint64(uint32(address))
		}
		all = append(all, touched{address + uint64(m.FS)*r.Fs_base, m.Bytes, m.Mode})
	}
	return all
}

// elements gives a gather's indexes, each with 1 if its mask selects it.
func (m operand) elements(th *tracee) iter.Seq2[uint64, uint64] {
	// The places are those of the standard form of XSAVE's area, the last three of which vary.
	state, places := make([]byte, 16<<10), xsavePlaces()
	th.exchange(unix.PTRACE_GETREGSET, unix.NT_X86_XSTATE, unsafe.Pointer(&unix.Iovec{Base: &state[0], Len: uint64(len(state))}))
	vector := func(n int) []byte {
		if n >= 16 {
			return state[places[2]+64*(n-16):]
		}
		return slices.Concat(state[160+16*n:][:16], state[576+16*n:][:16], state[places[1]+32*n:][:32])
	}
	return func(yield func(uint64, uint64) bool) {
		for i := range m.Elements {
			index := uint64(int32(binary.LittleEndian.Uint32(vector(m.Index)[m.IndexBytes*i:])))
			if m.IndexBytes == 8 {
				index = binary.LittleEndian.Uint64(vector(m.Index)[8*i:])
			}
			var selected uint64
			if m.Other < 0 {
				selected = binary.LittleEndian.Uint64(state[places[0]-8*m.Other:]) >> i & 1
			} else {
				selected = uint64(vector(m.Other)[(i+1)*int(m.Bytes)-1] >> 7)
			}
			yield(index, selected)
		}
	}
}

// xsavePlaces returns where the masks, the upper halves of 16 registers, and the other 16 lie.
func xsavePlaces() [3]int {
	if cpus, _ := os.ReadFile("/proc/cpuinfo"); strings.Contains(string(cpus), "AuthenticAMD") {
		return [3]int{832, 896, 1408}
	}
	return [3]int{1088, 1152, 1664}
}
