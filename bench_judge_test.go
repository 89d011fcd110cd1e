//go:build judge

package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipescope/pipescope/sim/job"
)

// markedLoops returns each of the project's x86 loops as a region that llvm-mca reads too.
func markedLoops(b *testing.B) (regions []string) {
	data, err := os.ReadFile("testdata/loops/x86-64.s")
	if err != nil {
		b.Fatal(err)
	}
	w, err := job.Open("x86-64.s", data, job.Options{CPU: "haswell"})
	if err != nil {
		b.Fatal(err)
	}
	for _, region := range w.Regions {
		lines := w.Program.File.Lines[region.FirstLine-1 : region.LastLine]
		regions = append(regions, "# LLVM-MCA-BEGIN\n"+strings.Join(lines, "\n")+"\n# LLVM-MCA-END\n")
	}
	return regions
}

// BenchmarkBesidePeers runs pipescope and llvm-mca or SPIM by turns on the same work, and
// reports the medians of their ratios.
func BenchmarkBesidePeers(b *testing.B) {
	w, loops := newWorkshop(b), markedLoops(b)
	many := w.file("many.s", strings.Join(loops, ""))
	slices.SortFunc(loops, func(x, y string) int { return len(x) - len(y) })
	one := w.file("one.s", loops[len(loops)/2])
	mips := w.file("sum.s", "main: li $s0,1500000\nL: sw $s0,0($sp)\nlw $t0,0($sp)\naddu $s1,$s1,$t0\naddiu $s0,$s0,-1\nbgtz $s0,L\nli $v0,10\nsyscall\n")
	mca := func(file, iterations string) [2][]string {
		return [2][]string{
			{w.binary, "report", file, "--cpu", "haswell", "--iterations", iterations},
			{"llvm-mca-22", "-mtriple=x86_64", "-mcpu=haswell", "-bottleneck-analysis", "-iterations=" + iterations, file},
		}
	}
	for _, race := range []struct {
		name     string
		commands [2][]string
	}{
		{"one-loop", mca(one, "100")},
		{"many-loops", mca(many, "1000")},
		{"long-run", mca(one, "100000")},
		{"run", [2][]string{{w.binary, "run", mips}, {"spim", "-file", mips}}},
	} {
		b.Run(race.name, func(b *testing.B) {
			figures := map[string][]float64{}
			for b.Loop() {
				var seconds [2]float64
				for side, command := range race.commands {
					start := time.Now()
					run(b, command...)
					seconds[side] = time.Since(start).Seconds()
				}
				for unit, value := range map[string]float64{"ms": 1000 * seconds[0], "peer-ms": 1000 * seconds[1], "times-as-fast": seconds[1] / seconds[0]} {
					figures[unit] = append(figures[unit], value)
				}
			}
			for unit, values := range figures {
				slices.Sort(values)
				b.ReportMetric(values[len(values)/2], unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
