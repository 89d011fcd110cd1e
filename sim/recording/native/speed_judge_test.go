//go:build judge && linux && amd64

package native

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// processorTime is the seconds that this process, and its children that have ended, spend on some work.
func processorTime(b *testing.B, work func() error) float64 {
	total := func() (spent time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			syscall.Getrusage(who, &usage)
			spent += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return spent
	}
	before := total()
	if err := work(); err != nil {
		b.Fatal(err)
	}
	return (total() - before).Seconds()
}

// BenchmarkBesideCachegrind runs each program by turns under cachegrind, under the recorder, and under the
// recorder with a tenth of its usual limit. It reports the least processor time of each.
func BenchmarkBesideCachegrind(b *testing.B) {
	folder := b.TempDir()
	prepare := exec.Command("sh", "-ec", `cc1=$(gcc -print-prog-name=cc1); ln -s $cc1 $0; head -c 4000000 $cc1 > $0/bytes
		seq 200000 | rev > $0/lines; gcc -E testdata/antics.c > $0/antics.i`, folder)
	if output, err := prepare.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, c := range []struct{ name, function, command string }{
		{"early-call", "work", antics(b) + " masks"},
		{"late-call", "exit", "sort --parallel=1 -n @/lines"},
		{"gzip", "", "gzip -c @/bytes"},
		{"sort", "", "sort --parallel=1 -n @/lines"},
		{"cc1", "", "@/cc1 -quiet -O2 @/antics.i -o -"},
		{"perl", "", `perl -e $h{$_%97}.=$_,for(1..1000000)`},
	} {
		command := strings.Fields(strings.ReplaceAll(c.command, "@/", folder+string(filepath.Separator)))
		b.Run(c.name, func(b *testing.B) {
			peer := append([]string{"--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=" + os.DevNull}, command...)
			seconds := map[string][]float64{}
			for b.Loop() {
				seconds["cachegrind-s"] = append(seconds["cachegrind-s"], processorTime(b, exec.Command("valgrind", peer...).Run))
				for unit, limit := range map[string]int64{"s": capture.DefaultLimit, "tenth-s": capture.DefaultLimit / 10} {
					job, _ := newJob(b, capture.Options{Function: c.function, Limit: limit}, command...)
					job.Out = io.Discard
					seconds[unit] = append(seconds[unit], processorTime(b, func() error {
						_, err := Record(b.Context(), job)
						return err
					}))
					b.ReportMetric(float64(job.Progress.Ran.Load())/1e6, "M-instructions")
				}
			}
			for unit, all := range seconds {
				b.ReportMetric(slices.Min(all), unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
