package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var (
	binaries  = flag.String("binaries", "", "files to disassemble instead of the usual libraries, separated by spaces")
	llvmStyle = flag.Bool("llvm-objdump", false, "disassemble with llvm-objdump-22 instead of GNU objdump")
)

// corpus is installed libraries from which none of the generator's spellings came.
type corpus struct {
	name      string
	arch      *isa.Arch
	dialect   int
	objdump   []string
	folder    string
	libraries string
}

const x86Libraries = "libstdc++.so.6 libsqlite3.so.0 libzstd.so.1 libgmp.so.10 libjpeg.so.62 libpixman-1.so.0 libgcrypt.so.20 libdav1d.so.6"

var corpora = []corpus{
	{"att", x86.Arch, 0, []string{"objdump"}, "/usr/lib/x86_64-linux-gnu", x86Libraries},
	{"intel", x86.Arch, intelDialect, []string{"objdump", "-Mintel"}, "/usr/lib/x86_64-linux-gnu", x86Libraries},
	{"aarch64", aarch64.Arch, 0, []string{"aarch64-linux-gnu-objdump"}, "/usr/aarch64-linux-gnu/lib", "libstdc++.so.6 libasan.so.8 libtsan.so.2 libgomp.so.1 libitm.so.1"},
	{"riscv", riscv.Arch, 0, []string{"riscv64-linux-gnu-objdump"}, "/usr/riscv64-linux-gnu/lib", "libgomp.so.1 libgcc_s.so.1 libatomic.so.1 libresolv.so.2 libnsl.so.1 ld-linux-riscv64-lp64d.so.1"},
}

func (c corpus) syntax() syntax.Syntax { return c.arch.Syntaxes[c.dialect] }

func (c corpus) decode(line string) ([]*isa.Instruction, error) {
	in, err := grammar.Instruction(c.syntax(), line)
	if err != nil {
		return nil, err
	}
	return c.arch.Load().Decode(in)
}

// read counts each distinct instruction.
func (c corpus) read(t *testing.T) map[string]int {
	paths := strings.Fields(*binaries)
	if len(paths) == 0 {
		for library := range strings.FieldsSeq(c.libraries) {
			paths = append(paths, filepath.Join(c.folder, library))
		}
	}
	program := c.objdump[0]
	if *llvmStyle {
		program = "llvm-objdump-22"
	}
	counts := map[string]int{}
	for _, path := range paths {
		listing, err := exec.Command(program, slices.Concat(c.objdump[1:], []string{"-d", "--no-show-raw-insn", path})...).Output()
		if err != nil {
			t.Fatalf("%s %s: %v", program, path, err)
		}
		file, err := parse.Read(path, listing, c.syntax())
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range file.Statements {
			if statement.Kind == syntax.Operation {
				counts[strings.Join(strings.Fields(statement.Text), " ")]++
			}
		}
	}
	return counts
}

// faults tallies instructions by what is wrong with them.
type faults struct {
	total    int
	counts   map[string]int
	examples map[string]string
}

func (f *faults) add(count int, kind, example string) {
	if f.counts == nil {
		f.counts, f.examples = map[string]int{}, map[string]string{}
	}
	f.total += count
	f.counts[kind] += count
	f.examples[kind] = example
}

// check fails if more than one instruction in a thousand is at fault.
func (f *faults) check(t *testing.T, what string, of int) {
	t.Logf("%s: %.4f%% (all but %d of %d)", what, 100*float64(of-f.total)/float64(of), f.total, of)
	kinds := slices.SortedFunc(maps.Keys(f.counts), func(a, b string) int { return cmp.Or(f.counts[b]-f.counts[a], cmp.Compare(a, b)) })
	for _, kind := range kinds[:min(len(kinds), 40)] {
		t.Logf("  %d %s", f.counts[kind], f.examples[kind])
	}
	if of == 0 || f.total*1000 > of {
		t.Errorf("%s: below 99.9%%", what)
	}
}

func TestLibraries(t *testing.T) {
	if !judge.Full() {
		t.Skip("the libraries are not ours to keep")
	}
	for _, c := range corpora {
		t.Run(c.name, func(t *testing.T) {
			j := newOracle(t, c)
			c.compare(t, j.assemble(c.read(t)))
		})
	}
}

// TestEveryOpcode catches two opcodes that share a key when nothing tells them apart.
func TestEveryOpcode(t *testing.T) {
	// APX's default flags are not read; pseudo-opcodes print as several statements; and after a
	// load into the zero register, InstrBuilder gives later writes the wrong latency.
	skipped := regexp.MustCompile(`\{dfv|;|#eh|^ld\w+ (\w+, )?[wx]zr`)
	answers := judge.For(t)
	for _, c := range corpora {
		t.Run(c.name, func(t *testing.T) {
			c.compare(t, judge.Value(answers, t, c.name, func() []assembled {
				j, counts := newOracle(t, c), map[string]int{}
				for _, line := range j.synthesize(c.dialect) {
					if !skipped.MatchString(line) {
						counts[line] = 1
					}
				}
				return judge.Sample(j.assemble(counts), 11)
			}))
		})
	}
}

// assembled is what LLVM makes of a line that it accepts.
type assembled struct {
	Line, CPU      string
	Count, Size    int
	Opcode, Timing string // empty where LLVM makes a prefix an instruction of its own
}

// assemble asks LLVM's assembler and llvm-mca's InstrBuilder. Each distinct line is timed on one
// model, in rotation.
func (j *oracle) assemble(counts map[string]int) (all []assembled) {
	lines := slices.Sorted(maps.Keys(counts))
	cpu := func(line int) string { return j.models[line%len(j.models)].cpu }
	var requests []string
	for i, line := range lines {
		requests = append(requests, cpu(i)+" "+line)
	}
	built := build(j.probe, j.dialect, requests)
	for i, insts := range j.probe.Assemble(j.dialect, lines) {
		// After a lone prefix, LLVM drops the rest of a line that it cannot read.
		if n := len(insts); n == 0 || strings.HasSuffix(insts[n-1].Opcode.Name, "_PREFIX") && strings.Contains(lines[i], " ") {
			continue
		}
		a := assembled{Line: lines[i], CPU: cpu(i), Count: counts[lines[i]]}
		if len(insts) == 1 {
			a.Size, a.Opcode, a.Timing = len(insts[0].Bytes), insts[0].Opcode.Name, j.describe(built[i][0])
		}
		all = append(all, a)
	}
	return all
}

// compare holds Decode and Timing to LLVM's answers.
func (c corpus) compare(t *testing.T, answers []assembled) {
	var accepted, compared int
	var refused, missized, mistimed faults
	cores := map[string]*spec.Core{}
	for _, want := range answers {
		accepted += want.Count
		mnemonic := grammar.Mnemonic(c.syntax(), want.Line)
		decoded, err := c.decode(want.Line)
		if err != nil {
			refused.add(want.Count, mnemonic, fmt.Sprintf("%s: %v", want.Line, err))
			continue
		}
		if len(decoded) != 1 || want.Opcode == "" {
			continue
		}
		compared += want.Count
		in := decoded[0]
		if in.Size != want.Size && in.Target == nil { // LLVM takes a listing's target for a distance.
			missized.add(want.Count, mnemonic, fmt.Sprintf("%s: %s in %d bytes, not %s in %d", want.Line, in.Opcode, in.Size, want.Opcode, want.Size))
		}
		if cores[want.CPU] == nil {
			m, err := machines.Load(want.CPU, true)
			if err != nil {
				t.Fatal(err)
			}
			cores[want.CPU] = m.Spec.(*spec.Core)
		}
		if got := describeTiming(c.arch.Load(), cores[want.CPU], in); got != want.Timing {
			mistimed.add(want.Count, mnemonic, fmt.Sprintf("%s on %s:\n%s %s\n%s %s", want.Line, want.CPU, in.Opcode, got, want.Opcode, want.Timing))
		}
	}
	refused.check(t, "decoded", accepted)
	missized.check(t, "same length", compared)
	mistimed.check(t, "same timing", compared)
}

// oracle is a running LLVM, asked in one syntax.
type oracle struct {
	*generator
	corpus
}

func newOracle(t *testing.T, c corpus) *oracle {
	g := newGenerator(instructionSets[strings.TrimSuffix(c.arch.Name, "-64")])
	t.Cleanup(g.probe.Close)
	return &oracle{g, c}
}

// describeTiming and describe put the product's answers and LLVM's in the same words.
func describeTiming(set *isa.ISA, core *spec.Core, in *isa.Instruction) string {
	in = in.Modelled()
	timing, err := core.Timing(in, isa.VectorType{})
	if err != nil {
		return "no figures"
	}
	var accesses []string
	for i, write := range timing.Writes {
		if !write.Ignored {
			accesses = append(accesses, fmt.Sprint("write ", set.Registers[in.Writes[i].Reg].Name, " ", write.Latency, write.ClearsSupers))
		}
	}
	for i, read := range timing.Reads {
		if !read.Ignored {
			accesses = append(accesses, fmt.Sprint("read ", set.Registers[in.Reads[i].Reg].Name, read.Advances))
		}
	}
	slices.Sort(accesses)
	return fmt.Sprint(timing.MicroOps, timing.Latency, timing.Uses, timing.Queues, timing.ZeroIdiom, timing.EliminableMove, accesses)
}

func (j *oracle) describe(built mcaInstruction) string {
	cost := built.Cost
	if cost == nil {
		return "no figures"
	}
	var accesses []string
	for _, write := range built.Writes {
		for _, reg := range j.regs.of[write.Reg] {
			accesses = append(accesses, fmt.Sprint("write ", j.regs.List[reg].Name, " ", write.Latency, write.Clears))
		}
	}
	for _, read := range built.Reads {
		var advances []spec.Advance
		for _, advance := range cost.Advances {
			if advance.Read == read.Index {
				advances = append(advances, spec.Advance{Resource: advance.Resource, Cycles: advance.Cycles})
			}
		}
		for _, reg := range j.regs.of[read.Reg] {
			if r := j.regs.List[reg]; !r.Constant && r.Shape != "rip" {
				accesses = append(accesses, fmt.Sprint("read ", r.Name, advances))
			}
		}
	}
	slices.Sort(accesses)
	return fmt.Sprint(cost.MicroOps, cost.Latency, cost.Uses, cost.Queues, cost.ZeroIdiom, cost.EliminableMove, accesses)
}

// mcaInstruction is an instruction as llvm-mca's InstrBuilder makes it.
type mcaInstruction struct {
	Cost   *table.Cost // nil if the model has no figures
	Writes []struct {
		Reg, Latency int
		Clears       bool
	}
	Reads []struct{ Reg, Index int } // those that carry a dependency
}

// build returns the instructions of each line, which starts with a CPU's name.
func build(p *llvm.Probe, dialect int, lines []string) [][]mcaInstruction {
	result := make([][]mcaInstruction, len(lines))
	for i, answer := range p.Ask("build", dialect, lines) {
		parts := strings.FieldsFunc(answer, func(r rune) bool { return r == ';' })
		llvm.Check(json.Unmarshal([]byte("["+strings.Join(parts, ",")+"]"), &result[i]))
	}
	return result
}
