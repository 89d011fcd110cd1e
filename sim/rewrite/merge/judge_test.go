//go:build judge

package merge

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/execute"
)

// judge runs a shell command in a folder that holds a text as merged.s.
func judge(t *testing.T, text, input, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(input)
	if err := os.WriteFile(filepath.Join(cmd.Dir, "merged.s"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// Merged compiler output is taken by its own assembler, and prints the same on other inputs.
func TestCompiledC(t *testing.T) {
	program, _ := filepath.Abs("testdata/checks.c")
	for _, compiler := range []string{"riscv64-linux-gnu-gcc", "clang-22 --target=riscv64-linux-gnu -march=rv64gc", "clang-22 --target=mipsel-linux-gnu"} {
		for _, level := range []string{"-O0", "-O1", "-O2"} {
			t.Run(compiler+" "+level, func(t *testing.T) {
				before := judge(t, "", "", compiler+" -w -S -o - "+level+" "+program)
				r, err := Rewrite(t.Context(), open(t, before, ""), execute.NewInput(strings.NewReader("397")), DefaultBias)
				if err != nil {
					t.Fatal(err)
				}
				t.Log(strings.Join(r.Summary(), "\n"))
				judge(t, r.Text, "", compiler+" -c merged.s")
				for _, input := range []string{"397", "7", "1"} {
					want := behaviour(t, before, input, execute.Options{})
					if got := behaviour(t, r.Text, input, execute.Options{}); got != want {
						t.Errorf("on %s, got %s, want %s", input, got, want)
					}
					if !strings.Contains(compiler, "riscv") {
						continue
					}
					got := judge(t, r.Text, input, compiler+" -c merged.s && riscv64-linux-gnu-gcc -static merged.o && qemu-riscv64 a.out")
					if !strings.Contains(want, strings.TrimSpace(got)) {
						t.Errorf("on %s, qemu printed %s, want %s", input, got, want)
					}
				}
			})
		}
	}
}

func TestSPIMRunsMergedPrograms(t *testing.T) {
	s := styles()[1]
	s.operations = strings.Replace(s.operations, "addu #,#|", "", 1) // which only MARS takes
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 2))
		before, usual := randomProgram(s, r), [3]int{0, 4, 1}
		after, guards := mergeAll(t, open(t, before, ""), randomInput(r, usual, 100))
		const spim = "spim -file merged.s 2>&1 | sed 's/PC=0x[0-9a-f]*//'" // an overflow is reported with its address
		if input := randomInput(r, usual, 20); guards > 0 && judge(t, after, input, spim) != judge(t, before, input, spim) {
			t.Errorf("seed %d prints something else:\n%s", seed, after)
		}
	}
}
