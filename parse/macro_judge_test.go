package parse

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// The statements that Read leaves assemble to the same bytes as the source.
func TestExpansionAgreesWithGNU(t *testing.T) {
	answers := judge.For(t)
	assemble := func(source string) string {
		return answers.Shell(t, "riscv64-linux-gnu-as && riscv64-linux-gnu-objcopy -O binary -j .text a.out && cat a.out", source+"\n", nil)
	}
	for _, source := range []string{
		".macro sys n, fd=1\nli a0,\\fd; li a7,\\n\n.endm\nsys 63, 0\nSYS 64\nsys fd=2, n=3\nsys 5,",
		".macro m a b c\n.byte \\a, \\b, \\c\n.endm\nm 1 2 3\nm 1 + 1, 2 3\nm (1 + 2), \"4 * 2\", 9",
		".macro m a, rest:vararg\n.byte \\a\n.ifnb \\rest\nm \\rest\n.endif\n.endm\nm 1, 2, 3, 4",
		".macro s t\n.asciz \"\\t\"\n.endm\ns hello\ns \"a, b\"",
		".macro spin r\nl\\@: addi \\r,\\r,-1\nbnez \\r,l\\@\n.endm\nspin a0\nspin a1",
		".macro op name size\n\\name\\().\\size fa0, fa1, fa2\n.endm\nop fadd s\nop fmul d",
		".macro down n\n.ifeq \\n\n.exitm\n.endif\n.byte \\n\ndown (\\n-1)\n.endm\ndown 5",
		".set i, 0\n.rept 4\nlw a0, i*4(a1)\n.if i & 1\n.byte i, -i\n.endif\n.set i, i+1\n.endr",
		".irp r, a0, a1\n.irpc n, 123\nli \\r, \\n\n.endr\n.endr",
		"N = 2\n.if N == 1\n.byte 1\n.elseif N > 1 && N <= 2\n.byte 2\n.else\n.byte 3\n.endif",
		".rept 1\n.set a, 1<<4+1\n.set b, 2+1|4\n.set c, 3 < 4\n.set d, 7-2*3%4^1\n.byte a, b, c, d\n.endr",
		"li a0, 1 /* one */ ; li /* x */ a1, ';' # two; three",
	} {
		var expanded strings.Builder
		for _, s := range mustRead(t, source, syntax.RISCV).Statements {
			expanded.WriteString([...]string{syntax.Label: s.Text + ":", syntax.Directive: s.Text, syntax.Operation: s.Text, syntax.Comment: ""}[s.Kind] + "\n")
		}
		if want, got := assemble(source), assemble(expanded.String()); got != want || want == "" {
			t.Errorf("%s\nexpands to\n%s\n got %x\nwant %x", source, &expanded, got, want)
		}
	}
}
