//go:build judge

package main

import (
	"cmp"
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
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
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

// read counts each distinct instruction.
func (c corpus) read(t *testing.T, notation syntax.Syntax) map[string]int {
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
		file, err := parse.Read(path, listing, notation)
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
	for _, c := range corpora {
		t.Run(c.name, func(t *testing.T) {
			j := newJudge(t, c)
			j.compare(t, c.read(t, j.syntax))
		})
	}
}

// TestEveryOpcode catches two opcodes that share a key when nothing tells them apart.
func TestEveryOpcode(t *testing.T) {
	// APX's default flags are not read; pseudo-opcodes print as several statements; and after a
	// load into the zero register, InstrBuilder gives later writes the wrong latency.
	skipped := regexp.MustCompile(`\{dfv|;|#eh|^ld\w+ (\w+, )?[wx]zr`)
	for _, c := range corpora {
		t.Run(c.name, func(t *testing.T) {
			j, counts := newJudge(t, c), map[string]int{}
			for _, line := range j.synthesize(c.dialect) {
				if !skipped.MatchString(line) {
					counts[line] = 1
				}
			}
			j.compare(t, counts)
		})
	}
}

// compare holds Decode to LLVM's assembler, and Timing to llvm-mca's InstrBuilder. Each distinct
// line is timed on one model, in rotation.
func (j *judge) compare(t *testing.T, counts map[string]int) {
	lines := slices.Sorted(maps.Keys(counts))
	var requests []string
	for i, line := range lines {
		requests = append(requests, j.cpu(i)+" "+line)
	}
	assembled, built := j.probe.Assemble(j.dialect, lines), j.probe.Build(j.dialect, requests)
	var accepted, compared int
	var refused, missized, mistimed faults
	for i, line := range lines {
		// After a lone prefix, LLVM drops the rest of a line that it cannot read.
		if n := len(assembled[i]); n == 0 || strings.HasSuffix(assembled[i][n-1].Opcode.Name, "_PREFIX") && strings.Contains(line, " ") {
			continue
		}
		accepted += counts[line]
		mnemonic := grammar.Mnemonic(j.syntax, line)
		decoded, err := j.decode(line)
		if err != nil {
			refused.add(counts[line], mnemonic, fmt.Sprintf("%s: %v", line, err))
			continue
		}
		if len(decoded) != 1 || len(assembled[i]) != 1 { // LLVM makes some prefixes instructions of their own.
			continue
		}
		compared += counts[line]
		in, want := decoded[0], assembled[i][0]
		if in.Size != len(want.Bytes) && in.Target == nil { // LLVM takes a listing's target for a distance.
			missized.add(counts[line], mnemonic, fmt.Sprintf("%s: %s in %d bytes, not %s in %d", line, in.Opcode, in.Size, want.Opcode.Name, len(want.Bytes)))
		}
		if got, wanted := j.timing(j.cpu(i), in), j.describe(built[i][0]); got != wanted {
			mistimed.add(counts[line], mnemonic, fmt.Sprintf("%s on %s:\n%s %s\n%s %s", line, j.cpu(i), in.Opcode, got, want.Opcode.Name, wanted))
		}
	}
	refused.check(t, "decoded", accepted)
	missized.check(t, "same length", compared)
	mistimed.check(t, "same timing", compared)
}

// judge puts the product's answers and LLVM's in the same words.
type judge struct {
	*generator
	isa     *isa.ISA
	dialect int
	syntax  syntax.Syntax
	cores   map[string]*spec.Core
}

func newJudge(t *testing.T, c corpus) *judge {
	g, err := newGenerator(instructionSets[strings.TrimSuffix(c.arch.Name, "-64")])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := g.probe.Close(); err != nil {
			t.Error(err)
		}
	})
	j := &judge{g, c.arch.Load(), c.dialect, g.Syntaxes[c.dialect], map[string]*spec.Core{}}
	for _, model := range g.models {
		m, err := machines.Load(model.cpu, true)
		if err != nil {
			t.Fatal(err)
		}
		j.cores[model.cpu] = m.Spec.(*spec.Core)
	}
	return j
}

func (j *judge) cpu(line int) string { return j.models[line%len(j.models)].cpu }

func (j *judge) decode(line string) ([]*isa.Instruction, error) {
	in, err := grammar.Instruction(j.syntax, line)
	if err != nil {
		return nil, err
	}
	return j.isa.Decode(in)
}

func (j *judge) timing(cpu string, in *isa.Instruction) string {
	in = in.Modelled()
	timing, err := j.cores[cpu].Timing(in, isa.VectorType{})
	if err != nil {
		return "no figures"
	}
	var accesses []string
	for i, write := range timing.Writes {
		if !write.Ignored {
			accesses = append(accesses, fmt.Sprint("write ", j.isa.Registers[in.Writes[i].Reg].Name, " ", write.Latency, write.ClearsSupers))
		}
	}
	for i, read := range timing.Reads {
		if !read.Ignored {
			accesses = append(accesses, fmt.Sprint("read ", j.isa.Registers[in.Reads[i].Reg].Name, read.Advances))
		}
	}
	slices.Sort(accesses)
	return fmt.Sprint(timing.MicroOps, timing.Latency, timing.Uses, timing.Queues, timing.ZeroIdiom, timing.EliminableMove, accesses)
}

func (j *judge) describe(built llvm.Built) string {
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
