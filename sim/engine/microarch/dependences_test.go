package microarch_test

import (
	"math"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
)

// LLVM's descriptions leave these chains out, or invent them. Each pace is the sum of the
// model's latencies along the chain, or what the units allow where there is none.
func TestChainsThatLLVMLacks(t *testing.T) {
	const byteVectors = "vsetvli t0,a1,e8,m1,"
	for _, c := range []struct {
		name, cpu, code string
		pace            float64
	}{
		{"x87", "skylake", loop("fadd %st(1),%st"), 3},
		{"x87 from memory", "skylake", loop("faddl (%rdi)"), 3},
		{"x87 from memory, not split", "btver2", loop("faddl (%rdi)"), 3},
		{"x87 in order", "atom", loop("fldl (%rdi);fmul %st(2),%st;faddp"), 10},
		{"a push starts afresh", "skylake", loop("fldl (%rdi);fmul %st(0),%st;faddp"), 3},
		{"a pop uncovers the sum", "skylake", loop("fld %st(1);fmulp;fldl (%rdi);fstpl (%rsi)"), 5},
		{"fxch alternates two sums", "skylake", loop("fmul %st(2),%st;fxch"), 2.5},
		{"fxch rotates three", "znver3", loop("fadd %st(3),%st;fxch;fxch %st(2)"), 7. / 3},
		{"the stack grows", "skylake", loop("fld %st(1);fmul %st(0),%st"), 3},
		{"fcmov's flags", "skylake", "fucomi %st(1),%st;fcmovb %st(1),%st", 5},
		{"the status word", "skylake", "fcom;fnstsw %ax;sahf;fcmovb %st(1),%st", 8},
		{"mxcsr's flags", "skylake", "divsd %xmm1,%xmm0;stmxcsr (%rsp);ldmxcsr (%rsp)", 22},
		{"vldmxcsr stores nothing", "skylake", "vldmxcsr (%rsp)", 1},
		{"a masked store loads nothing", "skylake", "vmaskmovps %ymm0,%ymm1,(%rdi)", 1},
		{"an extract stores", "skylake-avx512", "vextractf32x8 $1,%zmm0,(%rdi);vmovups (%rdi),%ymm0", 5},
		{"cmpxchg's destination", "skylake", "cmpxchg %rbx,%rcx;imul %rcx,%rcx", 8},
		{"setc needs only the carry", "skylake", loop("cmp %rsi,%rdi;inc %eax;setc %bl;movzbl %bl,%eax;imul %eax,%eax"), 1.5},

		{"mrs of nzcv", "neoverse-n1", "cmp x0,x1;mrs x0,nzcv;mul x0,x0,x0", 6},
		{"msr of nzcv", "neoverse-n1", "msr nzcv,x0;cset x0,eq;mul x0,x0,x0", 6},
		{"mrs keeps the flags", "neoverse-n1", "cmp x0,x1;mrs x5,tpidr_el0;cset x0,eq;mul x0,x0,x0", 6},
		{"fpsr waits for all", "neoverse-n1", "fdiv d0,d1,d2;fadd d3,d4,d4;mrs x0,fpsr;fmov d1,x0", 19},
		{"the upper lane", "neoverse-v2", "fmov v0.d[1],x1;fmul v0.2d,v0.2d,v0.2d", 8},

		{"fault-only-first", "sifive-p670", byteVectors + "ta,ma;vle8ff.v v8,(a0);csrr a1,vl", 10},
		{"an undisturbed tail", "sifive-p670", byteVectors + "tu,ma;vmul.vv v8,v1,v2", 6},
		{"an undisturbed mask", "sifive-p670", byteVectors + "ta,mu;vmul.vv v8,v1,v2,v0.t", 6},
		{"an agnostic mask", "sifive-p670", byteVectors + "ta,ma;vmul.vv v8,v1,v2,v0.t", 1},
		{"fflags waits for all", "sifive-p670", "fdiv.d fa0,fa1,fa2;fadd.d fa3,fa4,fa4;frflags a0;fcvt.d.l fa1,a0", 14},
		{"the dynamic rounding mode", "sifive-p670", "fsrm a0;fcvt.l.d a0,fa1", 3},
		{"a static one", "sifive-p670", "fsrm a0;fcvt.l.d a0,fa1,rtz", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := pace(t, open(t, c.code, job.Options{CPU: c.cpu})); math.Abs(got-c.pace) > 0.01 {
				t.Errorf("%s takes %.2f cycles, want %.2f", c.code, got, c.pace)
			}
		})
	}
}
