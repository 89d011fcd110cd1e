package explain

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
)

func weighed(code, cpu string, settings ...string) (job.Workload, *Analysis) {
	w, a := analyse(code, cpu, settings...)
	if err := a.WeighRisks(context.Background(), w); err != nil {
		panic(err)
	}
	return w, a
}

const (
	stepOn  = "; addq $8,%rdi; cmpq %rdi,%rsi; jne L"
	filter  = "L: movq (%rdi),%rax; testq %rax,%rax; js M; addq %rax,%rdx; M: nop" + stepOn
	cmoved  = "L: movq (%rdi),%rax; testq %rax,%rax; cmovs %rcx,%rax; addq %rax,%rdx" + stepOn
	chasing = "L: movq (%rdi),%rdi; testq %rdi,%rdi; jne L"
	lookups = "L: movq (%rdi),%rax; addq (%rcx,%rax,8),%rdx" + stepOn
)

func TestWhatHangsOnData(t *testing.T) {
	for _, c := range []struct{ name, cpu, code, want string }{
		{"a test of data", "skylake", filter, "branch[3]"},
		{"a conditional move", "skylake", cmoved, ""},
		{"a list, whose exit is no risk", "skylake", chasing, "cache[1] cache[1]"},
		{"a table", "skylake", lookups, "cache[2] cache[2]"},
		{"a search for a byte", "skylake", "L: incq %rdi; cmpb $0,(%rdi); jne L", ""},
		{"a test of the counter", "skylake", "L: addq (%rdi),%rax; testb $8,%dil; je M; incq %rdx; M: nop" + stepOn, ""},
		{"an invariant flag and base", "skylake", "L: movq 8(%rcx),%r8; addq (%r8,%rdi),%rax; cmpl $0,(%rcx); je M; incq %rdx; M: nop" + stepOn, ""},
		{"a spilled counter", "skylake", "L: movq -8(%rbp),%rax; addq (%rdi,%rax,8),%rdx; testb $1,%al; je M; incq %rcx; M: addq $1,-8(%rbp); cmpq %rsi,-8(%rbp); jl L", ""},
		{"spilled data", "skylake", "L: movq (%rdi),%rax; movq %rax,8(%rsp); cmpq $0,8(%rsp); js M; incq %rdx; M: nop" + stepOn, "branch[4]"},
		{"a base that steps itself", "neoverse-n1", "L: ldr x2,[x0],8; add x3,x3,x2; cmp x0,x1; b.ne L", ""},
		{"an in-order core", "cortex-a55", "L: ldr x2,[x0],8; cbz x2,M; add x3,x3,1; M: cmp x0,x1; b.ne L", "branch[2]"},
		{"a classroom machine", "five-stage", "L: lw a0,0(a0); bnez a0,L", ""},
	} {
		_, a := weighed(c.code, c.cpu)
		var got []string
		for _, risk := range a.Risks {
			got = append(got, fmt.Sprint(risk.Cause, risk.Lines))
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), " [", "["); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestARisksSettingsGiveItsPaceAndItsCause(t *testing.T) {
	for _, code := range []string{filter, chasing, lookups} {
		_, a := weighed(code, "znver3")
		for _, risk := range a.Risks {
			_, set := weighed(code, "znver3", risk.Settings...)
			if math.Abs(risk.Cost.Cycles/set.Pace-1) > 0.05 || set.Pace < 1.2*a.Pace {
				t.Errorf("%v: %.2f became %.2f, and the risk gave %.2f", risk.Settings, a.Pace, set.Pace, risk.Cost.Cycles)
			}
			if set.Total.Waited[risk.Cause] == 0 || set.Risks != nil {
				t.Errorf("%v: nothing waits for that, or it is still a risk", risk.Settings)
			}
		}
	}
}

func TestTheVerdictNamesASetOutcomeAndCanRelaxIt(t *testing.T) {
	for _, c := range []struct {
		code, setting string
		cause         sim.Cause
	}{{filter, "line.3.mispredicted=0.5", sim.Branch}, {chasing, "line.1.served=L3", sim.Cache}} {
		_, plain := analyse(c.code, "znver3")
		w, a := analyse(c.code, "znver3", c.setting)
		relaxed := must(Measure(context.Background(), must(w.With(a.Verdict[0].Relax...)), nil))
		if a.Verdict[0].Cause != c.cause || math.Abs(relaxed.Cycles-plain.Pace) > 0.05 {
			t.Errorf("%s: %v; relaxed, it takes %v and not %.2f", c.setting, a.Headline(), relaxed, plain.Pace)
		}
	}
}

func TestEachBranchIsMispredictedItsOwnShare(t *testing.T) {
	w, _ := analyse("L: testq %rax,%rax; js M; M: jp N; N: decq %rdi; jne L", "skylake", "line.2.mispredicted=0.5", "line.3.mispredicted=0.5")
	byLine := map[int]int{}
	for _, r := range finished(w).Records(0, 1000) {
		if r.Marks&sim.Mispredicted != 0 {
			byLine[r.Inst.Line]++
		}
	}
	if byLine[2] != 50 || byLine[3] != 50 {
		t.Errorf("mispredictions in 100 iterations, by line: %v", byLine)
	}
}

func TestAComparisonGivesTheOtherCase(t *testing.T) {
	_, branchy := weighed(filter, "znver3")
	_, branchless := weighed(cmoved, "znver3")
	c := Compare(branchy, branchless)
	if len(c.Cases) != 1 || c.Cases[0].After != c.After || c.Cases[0].Before.Cycles < 5*c.After.Cycles {
		t.Errorf("got %v", c.Cases)
	}
	if headline := branchy.Headline().String(); !strings.HasSuffix(headline, branchy.Risks[0].Cost.Number()+" if mispredicted") {
		t.Errorf("got %s", headline)
	}
}
