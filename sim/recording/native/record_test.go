//go:build linux && amd64

package native

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/names"
)

// behavesAsAlone records a program, and checks the notes for one that has some words, or for none about stopping.
func behavesAsAlone(t *testing.T, options capture.Options, note string, command ...string) take {
	t.Helper()
	got := recorded(t, options, command...)
	if diff := cmp.Diff(alone(t, command...), got.behaviour); diff != "" {
		t.Error(diff)
	}
	notes := strings.Join(got.Notes, "\n")
	if !strings.Contains(notes, note) || strings.Contains(notes, "stops early") != strings.Contains(note, "since") {
		t.Errorf("want %q among the notes:\n%s", note, notes)
	}
	return got
}

func TestAProgramBehavesAsItDoesAlone(t *testing.T) {
	for mode, note := range map[string]string{
		"surroundings": "",
		"killed":       "",
		"recovers":     "",
		"stress":       "threads are recorded as if",
		"children":     "ran unrecorded",
		"exec":         "guest, which started it, is left out",
		"generates":    "",
		"segment":      "since the instruction at",
	} {
		t.Run(mode, func(t *testing.T) {
			behavesAsAlone(t, capture.Options{Limit: 3_000_000}, note, guest(t), mode, "", "two words")
		})
	}
}

func TestThreadsAreLetGoWhereverTheLimitFindsThem(t *testing.T) {
	for _, limit := range []int64{1000, 100_000, 1_000_000} {
		behavesAsAlone(t, capture.Options{Function: "main.spin", Calls: 20, Limit: limit}, "Only the first", guest(t), "stress")
	}
}

// spinLength returns how many instructions the guest's spin takes for each thousand turns, and besides.
func spinLength(t *testing.T) (each, besides int) {
	got := recorded(t, capture.Options{Function: "main.spin", Calls: 2}, guest(t), "calls")
	first, second := byFunction(t, got.File, got.Windows[0])["main.spin"], byFunction(t, got.File, got.Windows[1])["main.spin"]
	if each = second - first; each%1000 != 0 || each < 3000 {
		t.Fatalf("1,000 and 2,000 turns take %d and %d instructions", first, second)
	}
	return each, first - each
}

func TestChosenCallsAreWindows(t *testing.T) {
	each, besides := spinLength(t)
	for _, program := range []string{guest(t), stripped(t)} {
		got := behavesAsAlone(t, capture.Options{Function: "spin", Skip: 7, Calls: 5}, "3 calls, of the 5", program, "calls")
		for i, w := range got.Windows {
			if n := byFunction(t, got.File, w)["main.spin"]; n != (8+i)*each+besides || len(w.LeadIn) == 0 {
				t.Errorf("window %d has %d instructions, and %d parts of lead-in", i, n, len(w.LeadIn))
			}
		}
	}
}

func TestACallFollowsItsGoroutine(t *testing.T) {
	each, besides := spinLength(t)
	got := behavesAsAlone(t, capture.Options{Function: "main.migrate"}, "", guest(t), "migrates")
	counts := byFunction(t, got.File, got.Windows...)
	if counts["main.spin"] != 50*(each+besides) || counts["runtime.copystack"] == 0 || counts["main.bystander"]+counts["main.main"] > 0 || got.Notes != nil {
		t.Errorf("it has %v, and the notes %q", counts, got.Notes)
	}
}

func TestAPanicEndsACall(t *testing.T) {
	got := behavesAsAlone(t, capture.Options{Function: "main.faults"}, "did not return", guest(t), "recovers")
	if counts := byFunction(t, got.File, got.Windows...); counts["runtime.gopanic"] == 0 || counts["main.spin"] > 0 {
		t.Errorf("it has %v", counts)
	}
}

func TestWhatAnyThreadOrTheKernelWroteWarmsACall(t *testing.T) {
	got := recorded(t, capture.Options{Function: "main.spin"}, guest(t), "prepared")
	start, _ := strconv.ParseUint(strings.TrimSpace(got.Stdout), 10, 64)
	lines, err := got.Touched(&got.Windows[0])
	lines = slices.DeleteFunc(lines, func(line recording.Touch) bool { return line.Address()-start >= 4<<16 || line&recording.Written == 0 })
	if err != nil || len(lines) != 3<<16/recording.LineBytes || !slices.IsSorted(lines[:2<<16/recording.LineBytes]) {
		t.Errorf("%d of its lines were written (%v)", len(lines), err)
	}
	if got.Program != "guest" || got.Arch != "x86-64" || got.CPU == "" || len(got.Caches) != len(machines.HostCaches()) || got.Virtual != machines.HostIsVirtual() {
		t.Errorf("the header is %+v", got.Header)
	}
}

func TestAFunctionThatDoesNotRunIsExplained(t *testing.T) {
	for _, c := range []struct {
		function, mode string
		skip           int64
		is             error
		says           string
	}{
		{"main.spun", "calls", 0, names.ErrMissing, "did you mean"},
		{"main.inlined", "calls", 0, names.ErrInlined, "into main.spin"},
		{"main.spin", "surroundings", 0, nil, "main.spin was never called\nguest exited with status 3"},
		{"main.spin", "calls", math.MaxInt64, nil, "called only 10 times"},
		{"main.spin", "children", 0, nil, "other processes"},
	} {
		got, err := tryToRecord(t, capture.Options{Function: c.function, Skip: c.skip}, guest(t), c.mode)
		if err == nil || c.is != nil && (!errors.Is(err, c.is) || got.Stdout != "") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s printed %q, and gave: %v", c.function, got.Stdout, err)
		}
	}
}

func BenchmarkRecord(b *testing.B) {
	for name, options := range map[string]capture.Options{"timing": {}, "warming": {Function: "main.spin", Skip: 47}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				recorded(b, options, guest(b), "stress")
			}
		})
	}
}
