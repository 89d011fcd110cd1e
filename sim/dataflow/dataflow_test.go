package dataflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

// load reads source in which | stands for a line end.
func load(t rapid.TB, source string, allowed ...syntax.Syntax) *program.Program {
	t.Helper()
	file, err := parse.Read("t.s", []byte(strings.ReplaceAll(source, "|", "\n")), allowed...)
	if err != nil {
		t.Fatal(err)
	}
	p, _ := program.Load(file)
	return p
}

func analyse(t rapid.TB, source string, stance dataflow.Stance, allowed ...syntax.Syntax) *dataflow.Liveness {
	t.Helper()
	p := load(t, source, allowed...)
	l := dataflow.New(p, stance).Liveness(p.Functions[0])
	if l.Err != nil {
		t.Fatal(l.Err)
	}
	return l
}

func TestLiveIn(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a write kills", "mv a0,a1|add a2,a0,a3", "a1 a3"},
		{"round a loop", "L: add a0,a0,a1|mv a1,a2|bnez a3,L", "a0 a1 a2 a3"},
		{"the user's spelling", "add x5,x6,x0", "x6"},
		{"a byte write keeps the rest", "movb $1,%al|mov %ax,%cx", "ah"},
		{"a 32-bit write clears the top", "movl $1,%eax|mov %rax,%rcx", ""},
		{"part of a register", "add %al,%bl|mov %esi,%ecx", "al bl esi"},
		{"zero idiom", "xor %eax,%eax|add %eax,%ebx", "ebx"},
		{"inc keeps the carry", "inc %eax|adc $0,%eax", "eax eflags"},
		{"SSE keeps the top of ymm", "movaps %xmm1,%xmm0|vmovaps %ymm0,%ymm2", "xmm1 ymm0"},
		{"VEX clears it", "vmovaps %xmm1,%xmm0|vmovaps %ymm0,%ymm2", "xmm1"},
		{"w and x", "mov w0,w1|add x2,x0,x0", "w1"},
		{"a lane keeps the others", "mov v0.s[1],w1|str q0,[x2]", "v0 w1 x2"},
		{"vector group", "vsetvli t0,a0,e32,m2,ta,ma|vmv1r.v v8,v2|vse32.v v8,(a1)", "a0 a1 v2 v9"},
		{"an undisturbed tail", "vsetvli t0,a0,e32,m1,tu,ma|vadd.vv v8,v2,v2|vse32.v v8,(a1)", "a0 a1 v2 v8"},
		{"a mask has no tail", "vsetvli t0,a0,e32,m1,tu,ma|vmseq.vv v8,v2,v2|vsm.v v8,(a1)", "a0 a1 v2"},
		{"a round key updates a group", "vsetvli t0,a0,e32,m2,ta,ma|vaesem.vs v8,v4", "a0 v4 v8 v9"},
		{"no policy is undisturbed", "vsetvli t0,a0,e32|vadd.vv v8,v2,v2", "a0 v2 v8"},
		{"pushes hide the x87 stack", "fld1|fldz|faddp|fadd %st(2),%st", "st(1)"},
		{"fxch round a loop", "fld1|L: fxch %st(3)|dec %eax|jne L|fstpl (%rdi)", "eax rdi st(2)"},
		{"mrs keeps the flags", "mrs x0,tpidr_el0|cset x1,eq", "nzcv"},
		{"Venus's exit", "li a0,10|ecall|mv t0,t1", ""},
		{"calls read what is set", "li a0,1|call g|add a1,a0,s1", "s1"},
		{"arguments pass through", ".globl f|f: li a0,1|li a2,0|tail g", "a1 sp"},
		{"a result is set on every path", ".globl f|f: test %edi,%edi|je L|mov $1,%eax|addsd %xmm0,%xmm0|L: ret", "edi rsp xmm0"},
		{"a delay slot runs before the call", ".set noreorder|jal g|move $a0,$t0|move $t1,$v0", "$t0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := analyse(t, c.source, dataflow.Conventional)
			names := l.Namer().Names(l.Blocks[0].In)
			if slices.Sort(names); strings.Join(names, " ") != c.want {
				t.Errorf("got %q, want %q", names, c.want)
			}
		})
	}
}

func TestAbridge(t *testing.T) {
	if got := dataflow.Abridge(strings.Fields("ra v0 v8 v9 v10 v11 a12 a13 a14")); got != "ra v0 v8-v11 a12 a13 a14" {
		t.Error(got)
	}
}

func TestCautious(t *testing.T) {
	for _, c := range []struct {
		name, source string
		stance       dataflow.Stance
		live         bool
	}{
		{"after a function", ".globl f|f: li t0,1|mv a0,t0|ret", dataflow.Cautious, false},
		{"after one that leaves it unread", ".globl f|f: nop|li t0,1|ret", dataflow.Cautious, true},
		{"after one with an alias", ".globl f|f: li t0,1|mv a0,t0|ret|.set g,f", dataflow.Cautious, true},
		{"after one whose address is taken", ".globl f|f: li t0,1|mv a0,t0|ret|.data|.quad f", dataflow.Cautious, true},
		{"after one that the file calls", ".globl f|f: li t0,1|mv a0,t0|ret|.globl g|g: call f|ret", dataflow.Cautious, true},
		{"before a call out", ".globl f|f: li t0,1|mv a0,t0|call puts|ret", dataflow.Cautious, false},
		{"before a call out that it is set for", ".globl f|f: nop|li t0,1|call probe|ret", dataflow.Cautious, true},
		{"before a call within", ".globl f|f: li t0,1|mv a0,t0|call g|ret|g: ret", dataflow.Cautious, true},
		{"after a fragment", "nop|li t1,1", dataflow.Cautious, true},
		{"after a program that never names it", "nop|li t1,1", dataflow.CautiousWhole, false},
		{"after a program that does", "nop|li t0,1", dataflow.CautiousWhole, true},
	} {
		isa, l := riscv.Arch.Load(), analyse(t, c.source, c.stance, syntax.RISCV)
		if got := l.Steps[1].After.Has(isa.Registers[isa.Names["t0"]].Units...); got != c.live {
			t.Errorf("%s: t0 live %v", c.name, got)
		}
	}
}

func TestChains(t *testing.T) {
	c := analyse(t, ".globl f|f: li t0,0|li t1,5|li t2,9|L: add t0,t0,t1|addi a1,a1,-1|bnez a1,L|mv a0,t0|ret", dataflow.Conventional).Chains()
	namer := c.Namer()
	var phis []string
	for _, phi := range c.Phis[1] {
		phis = append(phis, namer.Name(phi.Units))
	}
	if !slices.Equal(phis, []string{"t0", "a1"}) {
		t.Errorf("phis for %v", phis)
	}
	var lines []int
	for _, v := range c.Reads[3][0].Definitions() {
		lines = append(lines, c.Steps[v.Step].Line)
	}
	for _, use := range c.Writes[3][0].Reached() {
		lines = append(lines, c.Steps[use.Step].Line)
	}
	if !slices.Equal(lines, []int{2, 5, 5, 8}) {
		t.Errorf("t0 is defined and used on lines %v", lines)
	}
	if !c.Reads[3][0].Last || c.Reads[3][1].Last || !c.Reads[6][0].Last {
		t.Error("wrong last uses")
	}
	for step := range c.Steps {
		if dead := c.DeadWrites(step) != nil; dead != (step == 2) {
			t.Errorf("line %d: dead %v", c.Steps[step].Line, dead)
		}
	}
}

func TestSnippetResultsAreNotDead(t *testing.T) {
	c := analyse(t, "mov $1,%eax|cmp %eax,%ebx|mov $2,%eax|add %eax,%ebx", dataflow.Conventional).Chains()
	for step, want := range []int{0, 1, 0, 0} {
		if got := len(c.DeadWrites(step)); got != want {
			t.Errorf("line %d has %d dead writes", step+1, got)
		}
	}
}

func TestPressure(t *testing.T) {
	l := analyse(t, "mov (%rdi),%eax|mov 4(%rdi),%ecx|add %al,%cl|mov %ecx,(%rdi)|addps %xmm1,%xmm0", dataflow.Conventional)
	want := []dataflow.Pressure{
		{Class: isa.GeneralRegs, Name: "general", Registers: 16, InUse: []int{2, 3, 3, 2, 0}, Peak: 3, PeakStep: 1},
		{Class: isa.VectorRegs, Name: "vector", Registers: 16, InUse: []int{2, 2, 2, 2, 2}, Peak: 2},
	}
	if diff := cmp.Diff(want, l.Pressure()); diff != "" {
		t.Error(diff)
	}
	var ranges []string
	for _, r := range l.Ranges() {
		ranges = append(ranges, fmt.Sprint(r.From, r.End))
	}
	if slices.Sort(ranges); strings.Join(ranges, ",") != "0 2,0 3,0 4,0 4,1 3" {
		t.Errorf("ranges %q", ranges)
	}
}

func TestUnsetReads(t *testing.T) {
	for source, want := range map[string][]int{
		"main: add t1,t0,zero|add t2,t0,t1|add t2,t2,t3":      {1, 3},
		"main: beqz sp,L|li t0,1|L: mv t1,t0":                 nil,
		"main: sw s0,0(sp)|jal f|mv t1,t0|ret|f: li t0,1|ret": nil,
		"add t1,t0,t0":                     nil,
		"add t1,t0,t0|li a7,10|ecall":      {1},
		"main: li a7,5|ecall|add t0,a0,a0": nil,
	} {
		l := analyse(t, source, dataflow.Conventional)
		var got []int
		for _, read := range l.UnsetReads() {
			got = append(got, l.Steps[read.Step].Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got lines %v, want %v", source, got, want)
		}
	}
}

// The sets and chains agree with a search along every path from each write.
func TestAgainstPathSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, source := rapid.IntRange(1, 14).Draw(t, "n"), "li t0,0|li t1,0|li t2,0"
		pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") }
		for i := range n {
			source += fmt.Sprintf("|.L%d: ", i) + []string{fmt.Sprintf("addi t%d,t%d,1", pick(3), pick(3)), fmt.Sprintf("bnez t%d,.L%d", pick(3), pick(n))}[pick(2)]
		}
		c := analyse(t, source, dataflow.Conventional, syntax.RISCV).Chains()
		for step, values := range c.Writes {
			for _, v := range values {
				var got []int
				for _, use := range v.Reached() {
					if got = append(got, use.Step); !slices.Contains(use.Definitions(), v) {
						t.Fatalf("step %d reaches %d, which does not know it", step, use.Step)
					}
				}
				want := readsFrom(c, step, v.Reg)
				if !slices.Equal(got, want) || c.Steps[step].After.Has(v.Units...) != (want != nil) {
					t.Fatalf("step %d reaches %v, want %v", step, got, want)
				}
			}
		}
	})
}

func readsFrom(c *dataflow.Chains, from int, reg isa.Reg) (reads []int) {
	isReg := func(a isa.Access) bool { return a.Reg == reg }
	after := func(step int) (next []int) {
		block := c.Steps[step].Block
		if step+1 < c.Blocks[block].End {
			return []int{step + 1}
		}
		for _, b := range c.Function.Blocks[block].Succs {
			next = append(next, c.Blocks[b.Index].First)
		}
		return next
	}
	seen := map[int]bool{}
	for queue := after(from); len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !seen[step] {
			if seen[step] = true; slices.ContainsFunc(c.Steps[step].Reads, isReg) {
				reads = append(reads, step)
			}
			if !slices.ContainsFunc(c.Steps[step].Writes, isReg) {
				queue = append(queue, after(step)...)
			}
		}
	}
	slices.Sort(reads)
	return reads
}

func BenchmarkChains(b *testing.B) {
	for _, size := range []int{5_000, 50_000} {
		var source strings.Builder
		regs := strings.Fields("rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14")
		source.WriteString("f:|")
		for i := range size / 5 {
			r := func(k int) string { return "%" + regs[(i*7+k*3)%len(regs)] }
			fmt.Fprintf(&source, ".L%d: mov (%s),%s|add %s,%s|addps %%xmm%d,%%xmm%d|cmp %s,%s|jne .L%d|", i, r(0), r(1), r(2), r(3), i%16, i*5%16, r(4), r(1), max(0, i+[]int{2, -3, 1, -40}[i%4]))
		}
		p := load(b, source.String())
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				dataflow.New(p, dataflow.Conventional).Liveness(p.Functions[0]).Chains().Pressure()
			}
		})
	}
}
