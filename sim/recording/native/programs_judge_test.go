//go:build judge && linux && amd64

package native

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

var (
	antics  = built("antics", []string{"gcc", "-O2"}, "testdata/antics.c")
	checked = built("checked", []string{"g++", "-O1", "-fsanitize=address"}, "testdata/throws.cc")
	throws  = built("throws", []string{"g++", "-O3", "-march=native", "-mtune=skylake-avx512"}, "testdata/throws.cc")
	static  = built("static", []string{"g++", "-O2", "-static", "-s"}, "testdata/throws.cc")
	merged  = built("merged", []string{"gcc", "-O2", "-g"}, "testdata/merged.c")
	counts  = built("counts", []string{"rustc", "-O"}, "testdata/counts.rs")
)

func needsRust(t *testing.T) {
	if _, err := exec.LookPath("rustc"); err != nil {
		t.Skip(err)
	}
}

func TestACProgramBehavesAsItDoesAlone(t *testing.T) {
	for mode, note := range map[string]string{
		"storm": "41 threads", "faults": "", "masks": "", "waits": "", "children": "4 other programs", "crowd": "past the first 512",
		"outlives": "", "replaces": "left out", "libraries": "", "aliased": "", "sandboxed": "",
		"steps":       "since the program single-steps",
		"restartable": "since the instruction at",
		"traced":      "since the program asks to be traced",
		"limited":     "since the program limits its memory",
	} {
		t.Run(mode, func(t *testing.T) {
			behavesAsAlone(t, capture.Options{}, note, antics(t), mode)
		})
	}
	behavesAsAlone(t, capture.Options{}, "since the program asks to be traced", checked(t))
}

// Signals split blocks, and add their handlers. Otherwise the path and addresses are as without them.
func TestSignalsLeaveACallAsItWas(t *testing.T) {
	withoutHandlers := func(microseconds string) (sum uint64, handled int) {
		got := behavesAsAlone(t, capture.Options{Function: "work"}, "", antics(t), "ticks", microseconds)
		own := slices.DeleteFunc(slices.Clone(got.Symbols), func(s recording.Symbol) bool { return s.Name != "work" && s.Name != "mix" })
		for r := range timed(t, got.File, got.Windows...) {
			if !slices.ContainsFunc(own, func(s recording.Symbol) bool { return holds(s.Range, r.Address) }) {
				handled++
				continue
			}
			sum = 31*sum + r.Address
			for _, access := range r.Touched {
				sum = 31*sum + access.Address
			}
		}
		return sum, handled
	}
	want, none := withoutHandlers("000")
	if got, some := withoutHandlers("400"); got != want || none != 0 || some == 0 {
		t.Errorf("with %d instructions of handlers the path sums to %v, and with %d to %v", some, got, none, want)
	}
}

func TestACallEndsWhereItIsLeft(t *testing.T) {
	for _, c := range []struct {
		function, note, has, lacks string
		command                    []string
	}{
		{"leaps", "did not return", "work", "printf", []string{antics(t), "leaps"}},
		{"switches", "", "mix", "main", []string{antics(t), "switches"}},
		{"shop::price", "did not return", "__cxa_throw", "shop::close", []string{throws(t)}},
		{"cbrt", "", "cbrt", "printf", []string{antics(t), "libraries"}},
		{"cos", "", "", "printf", []string{antics(t), "libraries"}}, // an IFUNC
		{"work", "", "mix", "tick", []string{"env", antics(t), "outlives"}},
	} {
		got := behavesAsAlone(t, capture.Options{Function: c.function}, c.note, c.command...)
		functions := fmt.Sprint(byFunction(t, got.File, got.Windows...))
		if !strings.Contains(functions, c.has) || strings.Contains(functions, c.lacks) || (c.note == "") != (got.Notes == nil) {
			t.Errorf("%s has %s, and the notes %q", c.function, functions, got.Notes)
		}
	}
}

func TestAFunctionIsFoundAgainInALibraryThatIsLoadedAgain(t *testing.T) {
	for _, function := range []string{"cos", "cbrt"} {
		if got := recorded(t, capture.Options{Function: function, Calls: 5}, antics(t), "libraries"); len(got.Windows) != 3 {
			t.Errorf("%s was called %d times", function, len(got.Windows))
		}
	}
}

func TestAFunctionThatLeftNoCodeIsKnownToBeInlined(t *testing.T) {
	for function, want := range map[string]string{"triple": "triple was inlined\n", "tripel": ", nor has any library that it loaded\n"} {
		if _, err := tryToRecord(t, capture.Options{Function: function}, merged(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", function, err)
		}
	}
}

func TestARustFunctionIsRecorded(t *testing.T) {
	needsRust(t)
	got := behavesAsAlone(t, capture.Options{Function: "tally"}, "", counts(t))
	if functions := fmt.Sprint(byFunction(t, got.File, got.Windows...)); !strings.Contains(functions, "counts::tally") || strings.Contains(functions, "panic") {
		t.Errorf("it has %s", functions)
	}
}

func TestHugePagesAreListed(t *testing.T) {
	got := recorded(t, capture.Options{Function: "fill"}, antics(t), "huge")
	var start, kibibytes uint64
	if fmt.Sscan(got.Stdout, &start, &kibibytes); kibibytes < 8<<10 {
		t.Skip("the kernel gave no huge pages")
	}
	if want := (recording.Range{From: start, To: start + 8<<20}); !slices.Contains(got.Windows[0].Huge, want) {
		t.Errorf("%x is not among %x", want, got.Windows[0].Huge)
	}
}
