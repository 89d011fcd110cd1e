package predictor

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
)

func newPredictor(name string, targets int) Predictor {
	return New(&spec.Prediction{Predictor: name, Entries: 16, Initial: weaklyNotTaken, History: 2, TargetBuffer: targets}, 64)
}

// guesses runs a branch through outcomes, written T and N, and returns the guesses likewise.
func guesses(p *Predictor, b Branch, outcomes string) string {
	var guessed strings.Builder
	for _, outcome := range outcomes {
		guess := p.Predict(&b, true, outcome == 'T')
		guessed.WriteString(map[bool]string{true: "T", false: "N"}[guess.Taken])
		p.Learn(&b, guess, outcome == 'T', 0, 0)
	}
	return guessed.String()
}

func TestDirections(t *testing.T) {
	for _, c := range []struct{ predictor, outcomes, want string }{
		{"not-taken", "TTN", "NNN"},
		{"taken", "TNN", "TTT"},
		{"backward-taken", "TNN", "TTT"},
		{"perfect", "TNT", "TNT"},
		{"1-bit", "TTTNTTTN", "NTTTNTTT"},
		{"2-bit", "TTTNTTNNN", "NTTTTTTTN"},
		{"2-bit", "TNTNTNTN", "NTNTNTNT"},
		{"gshare", "TNTNTNTN", "NNNNTNTN"},
	} {
		p := newPredictor(c.predictor, 0)
		if got := guesses(&p, Branch{Conditional: true, Direct: true}, c.outcomes); got != c.want {
			t.Errorf("%s on %s guesses %s, want %s", c.predictor, c.outcomes, got, c.want)
		}
	}
}

func TestIndirectJumpNeedsATargetBuffer(t *testing.T) {
	for entries, want := range map[int]string{0: "NNN", 4: "NTT"} {
		p := newPredictor("2-bit", entries)
		if got := guesses(&p, Branch{Slot: 3}, "TTT"); got != want {
			t.Errorf("%d entries: guesses %s, want %s", entries, got, want)
		}
	}
}

func TestBranchesEvictEachOthersTargets(t *testing.T) {
	p := newPredictor("taken", 2)
	first, second := Branch{Address: 0, Slot: 0}, Branch{Address: 8, Slot: 2}
	if got := guesses(&p, first, "TT") + guesses(&p, second, "T") + guesses(&p, first, "T"); got != "NTNN" {
		t.Errorf("guesses %s, want NTNN", got)
	}
}
