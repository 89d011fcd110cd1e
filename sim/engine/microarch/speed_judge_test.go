//go:build judge && unix

package microarch_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
)

// Each loop is repeated for about this many instructions, and the faster of two runs counts.
const racedInstructions, races = 50_000, 2

// BenchmarkBesideLLVMMCA runs each of the project's loops in the engine and in llvm-mca, and
// compares CPU time with neither's start-up counted. Figures are geometric means over the
// loops: the engine's time for an instruction, and how many times as long llvm-mca takes,
// plain and with -bottleneck-analysis. The least ratio is against plain llvm-mca.
func BenchmarkBesideLLVMMCA(b *testing.B) {
	for _, target := range []struct{ file, triple, cpu string }{
		{"x86-64.s", "x86_64", "skylake"}, {"x86-64.s", "x86_64", "alderlake"}, {"x86-64.s", "x86_64", "znver4"},
		{"aarch64.s", "aarch64", "neoverse-v2"}, {"aarch64.s", "aarch64", "apple-m1"}, {"riscv.s", "riscv64", "sifive-p670"},
		{"aarch64.s", "aarch64", "cortex-a55"}, {"riscv.s", "riscv64", "sifive-u74"},
	} {
		judge := []string{"-mtriple=" + target.triple, "-mcpu=" + target.cpu}
		var plain, analysing []float64
		for _, mode := range []string{"like-llvm-mca", "refined"} {
			b.Run(target.cpu+"/"+mode, func(b *testing.B) {
				var own []float64
				for i, job := range loopsOf(b, target.file, job.Options{CPU: target.cpu, LikeLLVMMCA: mode != "refined"}) {
					if own = append(own, engineTime(b, job)); i == len(plain) {
						plain = append(plain, judgeTime(b, job.Path.Code, judge...))
						analysing = append(analysing, judgeTime(b, job.Path.Code, append(judge, "-bottleneck-analysis")...))
					}
				}
				b.ReportMetric(geometricMean(own), "ns/op")
				b.ReportMetric(geometricMean(ratios(plain, own)), "x-plain")
				b.ReportMetric(geometricMean(ratios(analysing, own)), "x-analysis")
				b.ReportMetric(slices.Min(ratios(plain, own)), "x-least")
			})
		}
	}
}

func loopsOf(b *testing.B, file string, options job.Options) (jobs []*job.Repetition) {
	source, err := os.ReadFile("../../../testdata/loops/" + file)
	if err != nil {
		b.Fatal(err)
	}
	w, err := job.Open(file, source, options)
	if err != nil {
		b.Fatal(err)
	}
	for _, region := range w.Regions {
		job, err := w.Repeat(region)
		if err != nil {
			b.Fatal(err)
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// engineTime returns the engine's nanoseconds for an instruction.
func engineTime(b *testing.B, job *job.Repetition) float64 {
	iterations := racedInstructions / len(job.Path.Code)
	least := time.Duration(math.MaxInt64)
	for range races {
		e := start(b, job.Repeated(int64(iterations)))
		before := processTime(b)
		e.Advance(forever, func(*sim.Record) {})
		least = min(least, processTime(b)-before)
	}
	return float64(least) / float64(iterations*len(job.Path.Code))
}

// judgeTime returns llvm-mca's nanoseconds for an instruction, less a run of one iteration.
func judgeTime(b *testing.B, code []*program.Instruction, flags ...string) float64 {
	var source strings.Builder
	for _, in := range code {
		fmt.Fprintln(&source, in.Text)
	}
	run := func(iterations int) time.Duration {
		least := time.Duration(math.MaxInt64)
		for range races {
			judge := exec.CommandContext(b.Context(), "llvm-mca-22", append(flags, fmt.Sprint("-iterations=", iterations))...)
			judge.Stdin = strings.NewReader(source.String())
			if output, err := judge.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, output)
			}
			least = min(least, judge.ProcessState.UserTime()+judge.ProcessState.SystemTime())
		}
		return least
	}
	iterations := racedInstructions / len(code)
	return float64(run(iterations+1)-run(1)) / float64(iterations*len(code))
}

func processTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func ratios(of, to []float64) []float64 {
	quotients := make([]float64, len(of))
	for i := range of {
		quotients[i] = of[i] / to[i]
	}
	return quotients
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
