package microarch_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
)

// wildProgram branches on random bits, calls, and touches memory all over 256 KiB.
func wildProgram(random *rand.Rand) string {
	var b strings.Builder
	b.WriteString(".data;heap: .space 262400;.text;main:;la s0,heap;li s1,12345;li s2,40;li s3,1103515245;li s4,0x3fffc;top:;")
	for i := range 4 + random.IntN(12) {
		r := func() string { return fmt.Sprint("a", random.IntN(6)) }
		b.WriteString([]string{
			"mul s1,s1,s3;addi s1,s1,77;srli t0,s1,9;and t0,t0,s4;add t1,s0,t0;lw " + r() + ",0(t1);",
			"mul s1,s1,s3;addi s1,s1,77;srli t0,s1,9;and t0,t0,s4;add t1,s0,t0;sw s1,0(t1);lb " + r() + ",1(t1);",
			fmt.Sprintf("mul s1,s1,s3;addi s1,s1,77;add t0,s1,%s;srli t0,t0,17;andi t0,t0,1;beqz t0,L%d;div %s,%s,s3;sw a1,8(s0);L%[2]d:;", r(), i, r(), r()),
			"add " + r() + "," + r() + "," + r() + ";mv " + r() + "," + r() + ";",
			"jal leaf;",
			"slli t0,s2,6;add t0,t0,s0;lw " + r() + ",0(t0);",
		}[random.IntN(6)])
	}
	return b.String() + "addi s2,s2,-1;bnez s2,top;mv a0,a1;li a7,1;ecall;li a7,10;ecall;leaf:;andi t2,s1,64;bnez t2,out;lw a2,8(s0);out:;ret"
}

func TestMissesAndWrongPathsKeepTheContract(t *testing.T) {
	var squashed, issuedAstray, missed int
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		cpu := []string{"sifive-p670", "sifive-u74", "tt-ascalon-d8", "xiangshan-nanhu", "spacemit-x60"}[seed%5]
		code := wildProgram(random)
		w := open(t, code, job.Options{CPU: cpu, Execute: true, Settings: []string{
			"l1d.size=1024", "l2.size=8192", "l3.size=65536", "dram.latency=80", "tlb.data=4", "tlb.second=16", "l1i.size=512",
			fmt.Sprint("l1d.misses=", 1+random.IntN(6)), fmt.Sprint("buffer.store=", 1+random.IntN(20)),
		}})
		t.Logf("%s: %s", cpu, code)
		records := simtest.Check(t, start(t, w))
		for i, r := range records {
			if r.Squashed && !records[i-1].Squashed && records[i-1].Marks&sim.Mispredicted == 0 {
				t.Fatalf("#%d is squashed, and follows no misprediction", i)
			}
			squashed += count(r.Squashed)
			issuedAstray += count(r.Squashed && r.Stages[1].At != sim.Never)
			missed += count(r.Served > sim.L1)
		}
		// Nothing done on a wrong path is seen.
		results := map[string]bool{}
		for _, predictor := range []string{"perfect", "tage"} {
			variant, _ := w.With("branch.predictor=" + predictor)
			stream := variant.Stream(nil).(*execute.Stream)
			e, _ := variant.About().StartOn(stream)
			e.Advance(forever, func(*sim.Record) {})
			results[fmt.Sprint(stream.Result())] = true
		}
		if len(results) != 1 {
			t.Fatalf("the result depends on the predictor: %v", results)
		}
	}
	if min(squashed, issuedAstray, missed) < 1000 {
		t.Errorf("only %d were squashed, %d of them after issuing, and %d missed", squashed, issuedAstray, missed)
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func TestALineCanMissOrBeMispredicted(t *testing.T) {
	const chase, branchy = "L: mov (%rax),%rax;jmp L", "L: test %rax,%rax;jne L"
	for _, c := range []struct {
		code     string
		settings []string
		want     float64
	}{
		{chase, []string{"line.1.served=L1"}, 4},
		{chase, []string{"line.1.served=L2", "l2.latency=12"}, 12},
		{chase, []string{"line.1.served=memory", "dram.latency=300", "tlb.data=0"}, 300},
		{"L: mov (%rbx),%rax;jmp L", []string{"line.1.served=memory", "dram.latency=203", "l1d.misses=10", "dram.cycles_per_line=1", "tlb.data=0"}, 20},
		{"L: mov (%rbx),%rax;jmp L", []string{"line.1.served=memory", "dram.cycles_per_line=40"}, 40},
		{branchy, []string{"line.2.mispredicted=1", "branch.penalty=15"}, 15},
		{branchy, []string{"line.2.mispredicted=0.5", "branch.penalty=15"}, 8},
	} {
		if got := pace(t, open(t, c.code, job.Options{CPU: "znver3", Settings: c.settings})); got < 0.97*c.want || got > 1.03*c.want {
			t.Errorf("%s with %s: %.2f cycles, want %v", c.code, c.settings, got, c.want)
		}
	}
}
