package cpp

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/simtest/judge"
)

func TestCasesAreGCCs(t *testing.T) {
	answers := judge.For(t)
	for _, c := range cases {
		output := answers.Shell(t, "gcc -E -P -x assembler-with-cpp -DON -DSIZE=8 '-DTWICE(x)=x x' -", c.text+"\n", nil)
		// gcc drops a # that stands alone, which is an empty comment to the assembler.
		if got, want := joinCode(strings.Split(output, "\n")), strings.Replace(c.want, " | # | ", " | ", 1); got != want {
			t.Errorf("%s:\n gcc %s\nwant %s", c.name, got, want)
		}
	}
}
