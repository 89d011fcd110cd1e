package microarch_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// The random code names no constant register, so llvm-mca's bug with those stays out of it.
func TestRandomCodeAgreesWithLLVMMCA(t *testing.T) {
	answers := judge.For(t)
	for seed := range uint64(300) {
		d, cpu, code := randomCode(rand.New(rand.NewPCG(seed, 1)))
		const figures = " | grep -E '^Total Cycles|% ]'"
		report := answers.Shell(t, "llvm-mca-22 -bottleneck-analysis -mtriple="+d.triple+" -mcpu="+cpu+figures, strings.ReplaceAll(code, ";", "\n"), nil)
		figure := func(pattern string) string {
			if found := regexp.MustCompile(pattern).FindStringSubmatch(report); found != nil {
				return found[1]
			}
			return "0.00"
		}

		job := open(t, code, job.Options{CPU: cpu, LikeLLVMMCA: true})
		e := start(t, job)
		e.Advance(forever, func(*sim.Record) {})
		if got, want := fmt.Sprint(e.Now()), figure(`Total Cycles: +(\d+)`); got != want {
			t.Errorf("%s takes %s cycles, and %s in llvm-mca: %s", cpu, got, want, code)
			continue
		}
		counters := e.Counters()
		if counters.DispatchStalls == 0 || job.About().Machine.Spec.(*spec.Core).InOrder {
			continue
		}
		for name, cycles := range map[string]int64{
			"Resource Pressure": counters.ResourcePressure, "Register Dependencies": counters.RegisterPressure, "Memory Dependencies": counters.MemoryPressure,
		} {
			var want float64
			fmt.Sscan(figure(name+` +\[ ([\d.]+)%`), &want)
			if got := 100 * float64(cycles) / float64(e.Now()); got < want-0.01 || got > want+0.01 {
				t.Errorf("%s has %s in %.2f%% of cycles, and %.2f%% in llvm-mca: %s", cpu, name, got, want, code)
			}
		}
	}
}
