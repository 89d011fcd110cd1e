package amdgpu

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// TestGPUCoverage disassembles random words, a route that the generator does not take. Every
// line that LLVM's assembler then accepts must decode. One line of each mnemonic is kept.
func TestGPUCoverage(t *testing.T) {
	answers, words := judge.For(t), randomGPUWords(60_000)
	for _, name := range []string{"gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1200", "gfx1250"} {
		t.Run(name, func(t *testing.T) {
			gpu := usualMode(name)
			lines := judge.Value(answers, t, name+words, func() []string {
				lines := llvmMC(name, strings.Join(llvmMC(name, words, "--disassemble"), "\n"))
				if judge.Full() {
					return lines
				}
				slices.Sort(lines)
				return slices.CompactFunc(lines, func(a, b string) bool { return strings.Fields(a)[0] == strings.Fields(b)[0] })
			})
			if len(lines) < 500 || judge.Full() && len(lines) < 5000 {
				t.Fatalf("LLVM gave only %d instructions", len(lines))
			}
			mnemonics, failed := map[string]bool{}, map[string]bool{}
			for _, line := range lines {
				mnemonic := grammar.Mnemonic(syntax.AMDGPU, line)
				mnemonics[mnemonic] = true
				syntax, err := grammar.Instruction(syntax.AMDGPU, line)
				if err == nil {
					_, err = gpu.Decode(syntax, false)
				}
				if err != nil && !failed[mnemonic] {
					failed[mnemonic] = true
					t.Errorf("%s: %v", line, err)
				}
			}
			t.Logf("%d instructions of %d mnemonics", len(lines), len(mnemonics))
		})
	}
}

// randomGPUWords favours the long encodings, and zeros, without which most of those are invalid.
func randomGPUWords(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var b strings.Builder
	for i := range n {
		words := []uint32{random.Uint32(), random.Uint32() & random.Uint32(), random.Uint32() & random.Uint32()}
		if i%4 > 0 {
			words[0] = (words[0] | 0xc0000000) &^ (random.Uint32() & 0xffff)
		}
		b.WriteString("[")
		for _, word := range words {
			fmt.Fprintf(&b, "%d %d %d %d ", byte(word), byte(word>>8), byte(word>>16), word>>24)
		}
		b.WriteString("]\n")
	}
	return b.String()
}

// llvmMC returns the instructions that llvm-mc prints. It fails on the lines that it leaves out.
func llvmMC(cpu, input string, flags ...string) (lines []string) {
	command := exec.Command("llvm-mc-22", append(flags, "-triple=amdgcn", "-mcpu="+cpu)...)
	command.Stdin = strings.NewReader(input)
	output, _ := command.Output()
	for line := range strings.Lines(string(output)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '.' && !strings.Contains(line, "/*") {
			lines = append(lines, line)
		}
	}
	return lines
}
