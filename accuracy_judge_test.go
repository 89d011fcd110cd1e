//go:build judge && linux && amd64

package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func output(t testing.TB, command ...string) string {
	t.Helper()
	var complaints strings.Builder
	process := exec.Command(command[0], command[1:]...)
	process.Stderr = &complaints
	printed, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, complaints.String())
	}
	return string(printed)
}

// buildFunctions returns the program in testdata/functions.c, and the names of its functions.
func buildFunctions(t testing.TB) (program string, names []string) {
	program = filepath.Join(t.TempDir(), "functions")
	output(t, "gcc", "-O2", "-o", program, "testdata/functions.c")
	return program, strings.Fields(output(t, program))
}

type simulated struct {
	Cycles float64
	Events map[string]float64
}

func recordAndReport(t testing.TB, program, function string, flags ...string) simulated {
	file := filepath.Join(t.TempDir(), "a.rec")
	output(t, "pipescope", "record", "--function", function, "-o", file, "--", program, function)
	var report struct{ Regions []simulated }
	if err := json.Unmarshal([]byte(output(t, append([]string{"pipescope", "report", file, "--format", "json"}, flags...)...)), &report); err != nil {
		t.Fatal(err)
	}
	return report.Regions[0]
}

// cachegrind returns a function's own events by name, with a first data cache of 32 KiB and a last of 1 MiB.
func cachegrind(t *testing.T, program, function string) map[string]float64 {
	file := filepath.Join(t.TempDir(), "counts")
	output(t, "valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64", "--LL=1048576,16,64", "--cachegrind-out-file="+file, program, function)
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	counts, events, inside := map[string]float64{}, []string(nil), false
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); {
		case fields[0] == "events:":
			events = fields[1:]
		case strings.HasPrefix(line, "fn="):
			inside = fields[0] == "fn="+function
		case inside && '0' <= line[0] && line[0] <= '9':
			for i, field := range fields[1:] {
				count, _ := strconv.ParseFloat(field, 64)
				counts[events[i]] += count
			}
		}
	}
	return counts
}

func TestMissesAreCachegrinds(t *testing.T) {
	program, _ := buildFunctions(t)
	flags := []string{"--cpu", "skylake"}
	for _, setting := range strings.Fields("l1d.size=32768 l1d.ways=8 l2.size=1048576 l2.ways=16 l3.size=0 tlb.data=0 prefetch.stride=0 prefetch.stream=0 prefetch.adjacent=false") {
		flags = append(flags, "--set", setting)
	}
	for _, function := range []string{"encode_base64", "find_repeats", "join_sets", "shuffle", "count_in_large_table", "sum_one_field", "dot_product"} {
		ours, theirs := recordAndReport(t, program, function, flags...).Events, cachegrind(t, program, function)
		for event, want := range map[string]float64{"L1 misses": theirs["D1mr"] + theirs["D1mw"], "L2 misses": theirs["DLmr"] + theirs["DLmw"]} {
			// The two place arrays at different addresses, and a recording keeps only the order of last uses before its lead-in.
			const share, lines = 0.005, 20
			if t.Logf("%s: %.0f %s, and cachegrind has %.0f", function, ours[event], event, want); math.Abs(ours[event]-want) > share*want+lines || theirs["Ir"] == 0 {
				t.Errorf("%s: the %s differ", function, event)
			}
		}
	}
}

// BenchmarkAccuracyOfRecordings reports how far each function's cycles on the calibrated machine are from
// the least of its timings here.
func BenchmarkAccuracyOfRecordings(b *testing.B) {
	program, names := buildFunctions(b)
	host := filepath.Join(b.TempDir(), "host.toml")
	for b.Loop() {
		if err := os.WriteFile(host, []byte(output(b, "pipescope", "calibrate")), 0o666); err != nil {
			b.Fatal(err)
		}
		timings := map[string][]float64{}
		for range 15 {
			for _, name := range names {
				cycles, _ := strconv.ParseFloat(strings.TrimSpace(output(b, program, name)), 64)
				timings[name] = append(timings[name], cycles)
			}
		}
		mean := 0.
		for _, name := range names {
			percent := 100 * (recordAndReport(b, program, name, "--cpu", host).Cycles/slices.Min(timings[name]) - 1)
			b.ReportMetric(percent, name+"-%")
			mean += math.Abs(percent) / float64(len(names))
		}
		b.ReportMetric(mean, "mean-error-%")
	}
}
