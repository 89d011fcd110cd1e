package explain

import (
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
)

// everyMoment visits each instruction in each cycle of its life, and just outside it, on every kind of machine.
func everyMoment(t *testing.T, visit func(run *sim.Run, r *sim.Record, cycle sim.Cycle) (complaint string)) {
	lesson := string(must(os.ReadFile("../../ui/lessons/examples/11-speculation.s")))
	const loop = "li a0,4\nL: mul t1,a0,a0\nmul t2,t1,a0\naddi a0,a0,-1\nadd t3,t1,t2\nbnez a0,L\nadd t4,t3,t3\n"
	runs := jobsOf(lesson, job.Options{})
	for cpu := range strings.FieldsSeq("five-stage single-cycle scoreboard tomasulo tomasulo-rob sifive-u74 sifive-p670") {
		runs = append(runs, jobsOf(loop, job.Options{CPU: cpu})[0])
	}
	for _, w := range runs {
		run := finished(w)
		for _, r := range run.Records(0, 24) {
			for cycle := max(run.Info().FirstCycle, r.Begin()-1); cycle <= r.End; cycle++ {
				if complaint := visit(run, &r, cycle); complaint != "" {
					t.Fatalf("on %s, #%d in cycle %d: %s", run.Info().Machine, r.Seq, cycle, complaint)
				}
			}
		}
	}
}

func TestWhyPromisesOnlyWhatHappens(t *testing.T) {
	goesOn, squashed := regexp.MustCompile(`can go on in cycle (\d+)`), 0
	everyMoment(t, func(run *sim.Run, r *sim.Record, cycle sim.Cycle) string {
		text := Why(run, r.Seq, cycle).Links[0].Text
		if promise := goesOn.FindStringSubmatch(text); promise != nil {
			if then := sim.Cycle(must(strconv.Atoi(promise[1]))); then >= r.End || r.WaitAt(then) != nil {
				return "it does not go on: " + text
			}
		}
		if r.Squashed && r.WaitAt(cycle) != nil {
			if squashed++; !strings.Contains(text, "is squashed") {
				return "its fate is not told: " + text
			}
		}
		return ""
	})
	if squashed == 0 {
		t.Error("no squashed instruction waited")
	}
}

func TestWhySoFarKeepsTheFutureToItself(t *testing.T) {
	cycles, future := regexp.MustCompile(`cycle (-?\d+)`), regexp.MustCompile(`will|never|can go on|adds -`)
	everyMoment(t, func(run *sim.Run, r *sim.Record, cycle sim.Cycle) string {
		text := WhySoFar(run, r.Seq, cycle).String()
		for _, named := range cycles.FindAllStringSubmatch(text, -1) {
			if n := sim.Cycle(must(strconv.Atoi(named[1]))); n > cycle || n < 0 {
				return text
			}
		}
		if cycle < r.End-1 && (future.MatchString(text) || strings.Contains(text, "wrong path")) {
			return text
		}
		return ""
	})
}

func TestWhyUsesOnlyTheBooksStageNamesAsPlaces(t *testing.T) {
	isIn := regexp.MustCompile(`It is in [a-z]`)
	everyMoment(t, func(run *sim.Run, r *sim.Record, cycle sim.Cycle) string {
		return isIn.FindString(Why(run, r.Seq, cycle).String())
	})
}

func TestNoWhatIfIsListedTwice(t *testing.T) {
	w, a := analyse("L: movl (%rdi,%r8,4),%ecx; cmpl %eax,%ecx; cmovgl %ecx,%eax; incq %r8; cmpq %r8,%rsi; jne L", "alderlake")
	gains := map[string][]float64{}
	for _, e := range must(WhatIf(context.Background(), w, nil, a)) {
		gains[e.Label] = append(gains[e.Label], e.Gain)
	}
	if got := gains["break the eax chain"]; len(got) != 1 || got[0] < 0.4 {
		t.Errorf("want the chain once, with its greater gain; got %v", gains)
	}
}

func TestALineAddsWhatItCausesAndNotWhatItSuffers(t *testing.T) {
	for _, c := range []struct {
		cpu, code, setting, want string
	}{
		{"skylake", "L: movq (%rdi),%rdi; addq 8(%rdi),%rax; testq %rdi,%rdi; jne L", "line.1.latency=100", "[100 0 0 0]"},
		{"skylake", "L: vdivps %ymm1,%ymm2,%ymm3; vaddps %ymm3,%ymm3,%ymm4; jmp L", "line.2.latency=4", "[5 0 0]"},
		{"five-stage", "lw t0,0(sp); add t1,t0,t0; add t2,t1,t1", "forwarding=true", "[2 1 1]"},
	} {
		w, a := analyse(c.code, c.cpu, c.setting)
		path := must(CriticalPath(context.Background(), finished(w), nil))
		var adds []float64
		for slot := range a.Info.Code {
			adds = append(adds, math.Round(a.Adds(path)(slot)))
		}
		if got := fmt.Sprint(adds); got != c.want {
			t.Errorf("%s: the lines add %s, want %s", c.code, got, c.want)
		}
	}
}
