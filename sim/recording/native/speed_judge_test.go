//go:build judge && linux && amd64

package native

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// processorTime is that of this process, and of its children that have ended.
func processorTime() (own, children float64) {
	seconds := func(who int) float64 {
		var usage syscall.Rusage
		syscall.Getrusage(who, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return seconds(syscall.RUSAGE_SELF), seconds(syscall.RUSAGE_CHILDREN)
}

// BenchmarkBesideCachegrind runs each program under the recorder and under cachegrind by turns. It reports
// the least processor time of each, and how much of the recording's was the program's own process.
func BenchmarkBesideCachegrind(b *testing.B) {
	folder := b.TempDir()
	prepare := exec.Command("sh", "-ec", `cc1=$(gcc -print-prog-name=cc1); ln -s $cc1 $0; head -c 4000000 $cc1 > $0/bytes
		seq 200000 | rev > $0/lines; gcc -E testdata/antics.c > $0/antics.i`, folder)
	if output, err := prepare.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, c := range []struct{ name, function, command string }{
		{"call", "work", antics(b) + " ticks 0"},
		{"gzip", "", "gzip -c @/bytes"},
		{"sort", "", "sort --parallel=1 -n @/lines"},
		{"cc1", "", "@/cc1 -quiet -O2 @/antics.i -o -"},
		{"perl", "", `perl -e $h{$_%97}.=$_,for(1..1000000)`},
	} {
		command := strings.Fields(strings.ReplaceAll(c.command, "@/", folder+string(filepath.Separator)))
		b.Run(c.name, func(b *testing.B) {
			least := map[string]float64{}
			for b.Loop() {
				job, _ := newJob(b, capture.Options{Function: c.function}, command...)
				job.Out = io.Discard
				own, children := processorTime()
				if _, err := Record(b.Context(), job); err != nil {
					b.Fatal(err)
				}
				ownAfter, childrenAfter := processorTime()
				peer := exec.Command("valgrind", append([]string{"--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=" + os.DevNull}, command...)...)
				if err := peer.Run(); err != nil {
					b.Fatal(err)
				}
				for unit, seconds := range map[string]float64{
					"s": ownAfter - own + childrenAfter - children, "program-s": childrenAfter - children,
					"cachegrind-s": (peer.ProcessState.UserTime() + peer.ProcessState.SystemTime()).Seconds(),
				} {
					if old, ok := least[unit]; !ok || seconds < old {
						least[unit] = seconds
					}
				}
				b.ReportMetric(float64(job.Progress.Ran.Load())/1e6, "M-instructions")
			}
			for unit, seconds := range least {
				b.ReportMetric(seconds, unit)
			}
			b.ReportMetric(least["cachegrind-s"]/least["s"], "times-as-fast")
			b.ReportMetric(0, "ns/op")
		})
	}
}
