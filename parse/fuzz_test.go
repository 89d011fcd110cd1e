package parse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

func fuzzRead(t *testing.T, text string) {
	f, err := Read("f", []byte(text))
	if err != nil {
		if _, ok := errors.AsType[*syntax.Error](err); !ok || strings.Contains(err.Error(), "\x1b") {
			t.Fatalf("error %q", err)
		}
		return
	}
	checkFile(t, f)
	for _, s := range f.Statements[:min(len(f.Statements), 100)] {
		if s.Kind == syntax.Directive {
			grammar.Directive(s.Text)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range sourceCases {
		f.Add(c.text)
	}
	f.Fuzz(fuzzRead)
}

func FuzzListing(f *testing.F) {
	for _, c := range listingCases {
		f.Add(c.text)
	}
	f.Add("TEXT f(SB) f.go\n 0x0 00 JAL // jal 0 [0:4]R_RISCV_JAL :f")
	f.Fuzz(fuzzRead)
}

// repeated is a file of n lines, whose numbers all differ.
func repeated(format string, n int) []byte {
	var b strings.Builder
	for i := range n / strings.Count(format, "\n") {
		fmt.Fprintf(&b, format, 16*i, 16*i+5, 16*i+9)
	}
	return []byte(b.String())
}

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct{ name, format string }{
		{"source", ".L%d:\n\tmovss\t%d(%%rdi,%%rax,4), %%xmm0\t# a[i]\n\taddq\t$%d, %%rax\n\tjne\t.L%[1]d\n"},
		{"listing", "  %x:\tf3 0f 10 04 87       \tmovss  (%%rdi,%%rax,4),%%xmm0\n  %x:\t48 83 c0 01          \tadd    $0x1,%%rax\n" +
			"  %x:\t75 f5                \tjne    %[1]x <f+0x%[1]x>\n"},
	} {
		for _, lines := range []int{30, 30_000, 300_000} {
			b.Run(fmt.Sprint(c.name, "/", lines), func(b *testing.B) {
				data := repeated(c.format, lines)
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					if _, err := Read("f", data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
