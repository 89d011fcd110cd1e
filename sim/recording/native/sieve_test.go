//go:build linux && amd64

package native

import (
	"maps"
	"slices"
	"testing"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

// dataLines adds the lines of the specimen's data that some windows' timed paths touch, with whether each is written.
func dataLines(t *testing.T, lines map[uint64]bool, f *recording.File, windows ...recording.Window) {
	for r := range timed(t, f, windows...) {
		for _, a := range r.Touched {
			for line := a.Address &^ (recording.LineBytes - 1); line < a.Address+a.Size && line>>28 == 1; line += recording.LineBytes {
				lines[line] = lines[line] || a.Mode&recording.Store != 0
			}
		}
	}
}

// What lies outside the windows is only sifted. It must leave the count and the lines of a recording that has it all.
func TestSiftingLosesNoInstructionAndNoLine(t *testing.T) {
	whole, want := recorded(t, capture.Options{}, lengthy(t)), map[uint64]bool{}
	dataLines(t, want, whole.File, whole.Windows...)
	if spread := recorded(t, capture.Options{Limit: 50_000}, lengthy(t)); spread.Ran != whole.Ran || len(spread.Windows) < 16 {
		t.Errorf("%d instructions are counted around %d windows, of %d", spread.Ran, len(spread.Windows), whole.Ran)
	}

	call, got := recorded(t, capture.Options{Function: "last"}, lengthy(t)), map[uint64]bool{}
	w := call.Windows[0]
	lines, err := call.Touched(&w)
	for _, line := range lines {
		if line.Address()>>28 == 1 {
			got[line.Address()] = line&recording.Written != 0
		}
	}
	before := len(got)
	dataLines(t, got, call.File, recording.Window{Timed: slices.Concat(w.LeadIn, w.Timed)})
	if err != nil || !maps.Equal(got, want) || before < len(want)/2 {
		t.Errorf("%d lines are listed and %d touched in all, of %d (%v)", before, len(got), len(want), err)
	}
	var leadIn int64
	for _, part := range w.LeadIn {
		leadIn += part.Instructions()
	}
	if leadIn < capture.LeadInWords {
		t.Errorf("the lead-in has %d instructions", leadIn)
	}
}
