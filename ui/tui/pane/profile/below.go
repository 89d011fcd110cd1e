package profile

import (
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane/why"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// drawBelow explains a typical stall of the selected row's hottest instruction, and says what would mend it.
func drawBelow(a canvas.Area, s *session.Session) {
	r := current(s).selected()
	if r == nil || r.others {
		widget.Heading(a)
		return
	}
	found, fixed := s.Examine(r.Hottest)
	var advice canvas.Line
	if fixed != nil && fixed.Gain >= present.Worthwhile {
		advice = canvas.Line{widget.Muted.Of("What if: "), widget.Plain.Of(fixed.Label + " → "), widget.Better.Of(explain.Comparison{Before: s.Analysis.Value.Cost(), After: fixed.Cost}.Speedup()), widget.Plain.Of(". ")}
	}
	if found.Advice != "" {
		advice = append(advice, widget.Accent.Of("It is "+found.Advice+"."))
	}
	var lines []canvas.Line
	if advice != nil {
		lines = advice.Wrap(a.W-2, 0)
	}
	chain, _ := a.SplitY(max(2, a.H-len(lines)))
	_, rest := a.SplitY(chain.H - why.DrawLinks(chain, s, found.Why).H)
	rest.Inset(1, 0).Lines(lines)
}
