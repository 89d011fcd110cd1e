// Package llvm asks the installed LLVM 22 about an instruction set, through a small C++ program
// that it compiles against libLLVM. The protocol is at the top of probe/probe.cpp.
package llvm

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/table"
)

//go:embed probe/probe.cpp
var source string

// batchLines bounds what one LLVM parser holds.
const batchLines = 20000

// Check ends the generator if a step has failed. It writes a table only when that is whole.
func Check(err error) {
	if err != nil {
		log.Fatal("gen: ", err)
	}
}

// Must is Check for a step that has a result.
func Must[T any](result T, err error) T {
	Check(err)
	return result
}

type Probe struct {
	Target
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// Start runs the probe with assemblers given as TRIPLE:FEATURES, which it tries in order.
func Start(assemblers ...string) *Probe {
	process := exec.Command(Must(Compile(source, nil)), assemblers...)
	p := &Probe{process: process, in: Must(process.StdinPipe()), out: bufio.NewReader(Must(process.StdoutPipe()))}
	Check(process.Start())
	Check(json.Unmarshal([]byte(p.line()), &p.Target))
	return p
}

// Compile builds a program against LLVM, unless the user's cache holds a build of the same
// source. Libraries are further arguments for llvm-config, and link for the linker.
func Compile(source string, libraries []string, link ...string) (string, error) {
	program := filepath.Join(Must(os.UserCacheDir()), "pipescope", fmt.Sprintf("probe-%.8x", sha256.Sum256([]byte(source))))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	flags, err := exec.Command("llvm-config-22", append([]string{"--cxxflags", "--ldflags", "--libs"}, libraries...)...).Output()
	if err != nil {
		return "", fmt.Errorf("the packages llvm-22-dev and clang-22 are needed: %w", err)
	}
	Check(os.MkdirAll(filepath.Dir(program), 0o755))
	partial := program + "." + strconv.Itoa(os.Getpid())
	compiler := exec.Command("clang++-22", slices.Concat([]string{"-O1", "-o", partial, "-x", "c++", "-"}, strings.Fields(string(flags)), link)...)
	compiler.Stdin = strings.NewReader(source)
	if output, err := compiler.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling the probe: %w\n%s", err, output)
	}
	return program, os.Rename(partial, program)
}

func (p *Probe) Close() {
	p.in.Close()
	Check(p.process.Wait())
}

func (p *Probe) line() string {
	line, err := p.out.ReadString('\n')
	if err != nil {
		log.Fatal("gen: the probe failed: ", p.process.Wait())
	}
	return line[:len(line)-1]
}

// Ask sends the lines after one of the protocol's verbs, and returns the answer to each.
func (p *Probe) Ask(verb string, dialect int, lines []string) []string {
	answers := make([]string, 0, len(lines))
	for batch := range slices.Chunk(lines, batchLines) {
		Must(fmt.Fprintf(p.in, "%s %d %d\n%s\n", verb, dialect, len(batch), strings.Join(batch, "\n")))
		for range batch {
			answers = append(answers, p.line())
		}
	}
	return answers
}

// Print returns the text of each instruction, or "" where LLVM cannot print it.
func (p *Probe) Print(dialect int, aliases bool, requests []string) []string {
	if aliases {
		return p.Ask("print", dialect, requests)
	}
	return p.Ask("plain", dialect, requests)
}

// Inst is an assembled instruction.
type Inst struct {
	Opcode   *Opcode
	Timing   int    // index into Timings.Timings
	Clears   int    // a bit for each write that clears its super-registers
	Dropped  int    // the register whose write llvm-mca leaves out
	Zeroes   bool   // some model knows it as a zero idiom
	Bytes    []byte // its encoding
	Operands []int  // registers; 0 for anything else
}

// Assemble returns the instructions of each line: none if LLVM refuses it.
func (p *Probe) Assemble(dialect int, lines []string) [][]Inst {
	result := make([][]Inst, len(lines))
	for i, answer := range p.Ask("assemble", dialect, lines) {
		for text := range strings.FieldsFuncSeq(answer, func(r rune) bool { return r == ';' }) {
			var inst Inst
			numbers := make([]int, 0, 12)
			for field := range strings.FieldsSeq(text) {
				if field[0] == 'x' {
					inst.Bytes, _ = hex.DecodeString(field[1:])
				} else {
					n, _ := strconv.Atoi(field)
					numbers = append(numbers, n)
				}
			}
			inst.Opcode, inst.Timing, inst.Clears, inst.Dropped = &p.Opcodes[numbers[0]], numbers[1], numbers[2], numbers[3]
			inst.Zeroes, inst.Operands = numbers[4] != 0, numbers[5:]
			result[i] = append(result[i], inst)
		}
	}
	return result
}

// Timings is the costs of everything assembled so far. See table.File.
type Timings struct {
	Costs         []*table.Cost // nil where a model has no figures
	Rows, Timings [][]int
}

// Timings returns what Inst.Timing refers to.
func (p *Probe) Timings() (t Timings) {
	Check(json.Unmarshal([]byte(p.Ask("timings", 0, []string{""})[0]), &t))
	return t
}
