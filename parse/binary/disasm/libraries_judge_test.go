//go:build judge

package disasm

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var binaries = flag.String("binaries", "/lib/x86_64-linux-gnu/libc.so.6 /lib/x86_64-linux-gnu/libm.so.6 "+
	"/usr/aarch64-linux-gnu/lib/libc.so.6 /usr/riscv64-linux-gnu/lib/libc.so.6", "the files for TestLibraries")

// tally counts instructions by what became of them, and keeps some examples.
type tally struct {
	counts   map[string]int
	examples map[string]map[string]string // by mnemonic
}

func compare(set Set, list []row) tally {
	t := tally{map[string]int{}, map[string]map[string]string{}}
	known := map[string][]int32{}
	forms := func(text string) []int32 {
		list, ok := known[text]
		if ok {
			return list
		}
		decoded, _ := decode(set, text)
		for _, in := range decoded {
			list = append(list, in.Form)
		}
		known[text] = list
		return list
	}
	for _, r := range list {
		text, length, ok := Disassemble(set, r.address, r.code)
		verdict := "the same text"
		switch theirs := forms(r.text); {
		case r.text == "" || set == X86 && grammar.IsX86Prefix(r.text[strings.LastIndexByte(r.text, ' ')+1:]):
			continue
		case !ok:
			verdict = "unknown"
		case length != len(r.code) || theirs != nil && !slices.Equal(forms(text), theirs):
			verdict = "another form"
		case theirs == nil && text == r.text:
			verdict = "the same text, which machines/isa refuses"
		case strings.Contains(r.text, "%riz") || strings.Contains(r.text, "%eiz"):
			verdict = "the same form, without the index that stands for none"
		case text != r.text:
			verdict = "other text"
		}
		if t.counts[verdict]++; t.examples[verdict] == nil {
			t.examples[verdict] = map[string]string{}
		}
		if verdict != "the same text" && !strings.HasPrefix(verdict, "the same form") {
			t.examples[verdict][grammar.Mnemonic(set.Syntax(), r.text)] = fmt.Sprintf("% x is %q, and to LLVM %q", r.code, text, r.text)
		}
	}
	return t
}

func (c tally) report(t *testing.T, name string, tolerated float64) {
	t.Log(name, c.counts)
	for _, verdict := range slices.Sorted(maps.Keys(c.examples)) {
		examples := slices.Sorted(maps.Values(c.examples[verdict]))
		for _, example := range examples[:min(len(examples), 12)] {
			t.Logf("    %s: %s", verdict, example)
		}
	}
	if wrong := c.counts["unknown"] + c.counts["another form"] + c.counts["other text"]; float64(wrong) >= tolerated*float64(c.counts["the same text"]) {
		t.Errorf("%s: %d differ", name, wrong)
	}
}

// list returns the first three million lines of a file's listing.
func list(t *testing.T, path string) (Set, []row) {
	file, err := object.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
	set := sets[slices.IndexFunc(sets, func(s Set) bool { return s.Syntax() == file.Syntax })]
	// Given a folder of its own for debugging files, it does not list an installed one, which is empty.
	command := fmt.Sprintf("llvm-objdump-22 -d --debug-file-directory=. --mattr=%s %q | head -n 3000000", tools[set].features, path)
	return set, rows(set, judge.Run(t, command, "", nil))
}

func TestLibraries(t *testing.T) {
	for path := range strings.FieldsSeq(*binaries) {
		compare(list(t, path)).report(t, path, 1e-4) // some keep data among their code
	}
}

func TestRandomCode(t *testing.T) {
	code := make([]byte, 1<<20)
	rand.NewChaCha8([32]byte{}).Read(code)
	for _, set := range sets {
		listing := judge.Run(t, fmt.Sprintf("echo '.incbin \"a\"' | llvm-mc-22 -filetype=obj -triple=%s -o a.o && llvm-objcopy-22 -S a.o && llvm-objdump-22 -d --mattr=%s a.o",
			tools[set].triple, tools[set].features), "", judge.Files{"a": string(code)})
		compare(set, rows(set, listing)).report(t, string(set), cmp.Or(map[Set]float64{X86: 0.01}[set], 1e-5)) // x86 has APX
	}
}
