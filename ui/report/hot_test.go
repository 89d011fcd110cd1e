package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/recording/rectest"
	"github.com/pipescope/pipescope/sim/recording/replay"
)

func recorded(t *testing.T, name string, loop rectest.Loop, o Options) *Subject {
	t.Helper()
	file := loop.Bytes()
	r, err := replay.Open(name, bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := job.Replaying(r, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err := plan.First()
	if err != nil {
		t.Fatal(err)
	}
	s, err := Prepare(t.Context(), w, nil, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAFilterForOneLineKeepsItsTotals(t *testing.T) {
	o := Options{Format: "text", Filter: "line:2"}
	if out := written(t, recorded(t, "a.rec", rectest.Loop{Passes: 10}, o), o); !strings.Contains(out, "if (*at(i) >= 128)") {
		t.Errorf("the line is not in the report:\n%s", out)
	}
}

func TestATableOfRecordingsHasTheCyclesOfTheirWholeRuns(t *testing.T) {
	sample, whole := recorded(t, "a.rec", rectest.Loop{Passes: 10, OneIn: 1000}, Options{}), recorded(t, "b.rec", rectest.Loop{Passes: 10}, Options{})
	var out strings.Builder
	if err := WriteComparison(&out, [][]*Subject{{sample, whole}}, Options{}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{whole.Analysis.Cost().Number() + ",000 ", "1000.00× as fast", "scaled"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in\n%s", want, &out)
		}
	}
}
