//go:build judge

package cpp

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCasesAreGCCs(t *testing.T) {
	for _, c := range cases {
		gcc := exec.Command("gcc", "-E", "-P", "-x", "assembler-with-cpp", "-DON", "-DSIZE=8", "-DTWICE(x)=x x", "-")
		gcc.Stdin = strings.NewReader(c.text + "\n")
		output, err := gcc.Output()
		// gcc drops a # that stands alone, which is an empty comment to the assembler.
		if got, want := joinCode(strings.Split(string(output), "\n")), strings.Replace(c.want, " | # | ", " | ", 1); err != nil || got != want {
			t.Errorf("%s: %v\n gcc %s\nwant %s", c.name, err, got, want)
		}
	}
}
