package microarch_test

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
)

const (
	dotProduct = ".L:;movss (%rdi,%rax,4),%xmm0;mulss (%rsi,%rax,4),%xmm0;addq $1,%rax;addss %xmm0,%xmm1;cmpq %rax,%rdx;jne .L"
	saxpy      = "vmovups (%rsi,%rax),%ymm1;vfmadd213ps (%rdi,%rax),%ymm0,%ymm1;vmovups %ymm1,(%rdi,%rax);addq $32,%rax;"
	armSaxpy   = "ldr q1,[x0,x3];ldr q2,[x1,x3];fmla v2.4s,v1.4s,v0.4s;str q2,[x1,x3];add x3,x3,#16;"
)

var workloads = []struct{ name, cpu, code string }{
	{"chain", "skylake", dotProduct},
	{"stream", "haswell", ".L:;" + saxpy + "cmpq %rax,%rdx;jne .L"},
	{"port", "skylake", ".L:;vpshufb %ymm8,%ymm9,%ymm0;vpshufb %ymm8,%ymm10,%ymm1;vpshufb %ymm8,%ymm11,%ymm2;vmovups (%rsi),%ymm5;decq %rcx;jne .L"},
	{"large", "znver4", ".L:;" + strings.Repeat(saxpy, 250) + "cmpq %rax,%rdx;jne .L"},
	{"arm", "neoverse-v2", ".L:;" + armSaxpy + "cmp x3,x2;b.ne .L"},
	{"in-order", "cortex-a55", ".L:;" + armSaxpy + "cmp x3,x2;b.ne .L"},
	{"in-order-large", "cortex-a55", ".L:;" + strings.Repeat(armSaxpy, 200) + "cmp x3,x2;b.ne .L"},
}

// BenchmarkAdvance reports the time for one instruction, with every cycle simulated.
func BenchmarkAdvance(b *testing.B) {
	for _, load := range workloads {
		for _, mode := range []string{"like-llvm-mca", "refined"} {
			b.Run(load.name+"/"+mode, func(b *testing.B) {
				e := start(b, open(b, load.code, job.Options{CPU: load.cpu, Iterations: manyIterations, LikeLLVMMCA: mode != "refined"}))
				records := 0
				count := func(*sim.Record) { records++ }
				for b.ResetTimer(); records < b.N; {
					e.Advance(e.Now()+100, count)
				}
			})
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for _, load := range workloads {
		b.Run(load.name, func(b *testing.B) {
			job := open(b, load.code, job.Options{CPU: load.cpu})
			for b.Loop() {
				start(b, job)
			}
		})
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	e := start(b, open(b, dotProduct, job.Options{CPU: "skylake", Iterations: manyIterations}))
	e.Advance(1000, func(*sim.Record) {})
	b.Run("clone", func(b *testing.B) {
		for b.Loop() {
			e.Clone()
		}
		b.ReportMetric(float64(e.Footprint()), "footprint-B")
	})
	b.Run("fingerprint", func(b *testing.B) {
		for b.Loop() {
			e.(sim.Periodic).Fingerprint()
		}
	})
}
