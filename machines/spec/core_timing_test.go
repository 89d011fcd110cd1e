package spec

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

var archs = []*isa.Arch{x86.Arch, aarch64.Arch, riscv.Arch}

func allCPUs() []CPU {
	return slices.Concat(CPUsOf(x86.Arch), CPUsOf(aarch64.Arch), CPUsOf(riscv.Arch))
}

func llvmModelOf(t testing.TB, name string) *Machine {
	t.Helper()
	i := slices.IndexFunc(allCPUs(), func(cpu CPU) bool { return cpu.Name == name })
	if i < 0 {
		t.Fatalf("there is no CPU %s", name)
	}
	return LLVMMachine(allCPUs()[i])
}

func mustTime(t *testing.T, cpu string, syntax syntax.Syntax, text string, vtype isa.VectorType) *Timing {
	t.Helper()
	timing, err := llvmModelOf(t, cpu).Spec.(*Core).Timing(decoded(t, syntax, text), vtype)
	if err != nil {
		t.Fatal(err)
	}
	return timing
}

func TestEveryLLVMModelLoads(t *testing.T) {
	models := map[*isa.Arch]int{}
	for _, cpu := range allCPUs() {
		if cpu.Name != cpu.Model {
			continue
		}
		models[cpu.Arch]++
		core := LLVMMachine(cpu).Spec.(*Core)
		if err := core.Validate(); err != nil {
			t.Errorf("%s: %v", cpu.Name, err)
		}
		for i, unit := range core.Units {
			if slices.IndexFunc(core.Units, func(other Unit) bool { return other.Name == unit.Name }) != i {
				t.Errorf("%s has two units named %q", cpu.Name, unit.Name)
			}
		}
	}
	if models[x86.Arch] != 17 || models[aarch64.Arch] != 27 || models[riscv.Arch] != 21 {
		t.Errorf("the models number %v", models)
	}
}

func TestSourceNamesTheModelReallyUsed(t *testing.T) {
	if source := llvmModelOf(t, "apple-m1").Source; !strings.Contains(source, "LLVM 22") || !strings.Contains(source, "Apple A7") {
		t.Errorf("the source is %q", source)
	}
}

// The figures are those of llvm-mca -instruction-info, but a call takes its -call-latency.
func TestTiming(t *testing.T) {
	for _, c := range []struct {
		cpu               string
		syntax            syntax.Syntax
		text              string
		vtype             isa.VectorType
		microOps, latency int
	}{
		{"skylake", syntax.ATT, "mulss (%rsi), %xmm0", isa.VectorType{}, 2, 9},
		{"skylake", syntax.ATT, "sete %al", isa.VectorType{}, 1, 1},
		{"skylake", syntax.ATT, "seta %al", isa.VectorType{}, 2, 2},
		{"btver2", syntax.ATT, "lea (%rax,%rbx), %rcx", isa.VectorType{}, 1, 1},
		{"btver2", syntax.Intel, "lea rcx, [rax+rbx+8]", isa.VectorType{}, 1, 2},
		{"btver2", syntax.ATT, "lock incl (%rax)", isa.VectorType{}, 1, 19},
		{"neoverse-v2", syntax.AArch64, "add x0, x1, x2, lsl #4", isa.VectorType{}, 1, 1},
		{"neoverse-v2", syntax.AArch64, "add x0, x1, x2, lsl #5", isa.VectorType{}, 1, 2},
		{"neoverse-v1", syntax.AArch64, "mov x2, #0", isa.VectorType{}, 1, 0},
		{"neoverse-v1", syntax.AArch64, "mov x2, #0xfff8000000000000", isa.VectorType{}, 1, 1},
		{"sifive-p670", syntax.RISCV, "jal f", isa.VectorType{}, 1, 100},
		{"sifive-p670", syntax.RISCV, "jr 8(t2)", isa.VectorType{}, 1, 1},
		{"sifive-x280", syntax.RISCV, "vdiv.vv v8, v16, v24", isa.VectorType{Eighths: 8, SEW: 32}, 1, 128},
		{"sifive-x280", syntax.RISCV, "vdiv.vv v8, v16, v24", isa.VectorType{Eighths: 16, SEW: 32}, 1, 256},
	} {
		if got := mustTime(t, c.cpu, c.syntax, c.text, c.vtype); got.MicroOps != c.microOps || got.Latency != c.latency {
			t.Errorf("%s on %s: %d micro-ops, latency %d; want %d, %d", c.text, c.cpu, got.MicroOps, got.Latency, c.microOps, c.latency)
		}
	}
}

func TestTimingOfOperands(t *testing.T) {
	time := func(text string) *Timing { return mustTime(t, "skylake", syntax.ATT, text, isa.VectorType{}) }
	if idiom := time("xor %eax, %eax"); !idiom.ZeroIdiom || !idiom.Reads[0].Ignored || !idiom.Reads[1].Ignored || !idiom.Writes[0].ClearsSupers {
		t.Errorf("xor with itself: %+v", idiom)
	}
	if pop := time("pop %rax"); pop.Writes[0].Ignored || !pop.Writes[1].Ignored {
		t.Errorf("the model should leave out only pop's write of rsp: %+v", pop.Writes)
	}
	if reads := time("add (%rdi), %eax").Reads; !slices.Equal(reads[0].Advances, []Advance{{Cycles: 5}}) || reads[1].Advances != nil {
		t.Errorf("only eax may arrive after the load: %+v", reads)
	}
}

func TestUntimedInstructionNamesACPUThatHasIt(t *testing.T) {
	_, err := llvmModelOf(t, "skylake").Spec.(*Core).Timing(decoded(t, syntax.ATT, "vaddps %zmm0, %zmm1, %zmm2"), isa.VectorType{})
	if fault, ok := errors.AsType[*syntax.SpanError](err); !ok || !strings.Contains(fault.Hint, "skylake-avx512") {
		t.Errorf("got %#v", err)
	}
}

func BenchmarkLLVMMachine(b *testing.B) {
	for b.Loop() {
		llvmModelOf(b, "znver4")
	}
}

func decoded(t *testing.T, syntax syntax.Syntax, text string) *isa.Instruction {
	t.Helper()
	in, err := grammar.Instruction(syntax, text)
	if err != nil {
		t.Fatal(err)
	}
	parts, err := archs[slices.IndexFunc(archs, func(arch *isa.Arch) bool { return slices.Contains(arch.Syntaxes, syntax) })].Open().Decode(in)
	if err != nil {
		t.Fatal(err)
	}
	return parts[0]
}
