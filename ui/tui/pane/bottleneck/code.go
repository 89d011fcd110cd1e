package bottleneck

import (
	"strings"

	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// codeChanges is what the user can do, which comes before what another chip would.
func codeChanges(s *session.Session, width int) widget.Card {
	s.Advise()
	var lines []canvas.Line
	for _, c := range s.Advice.Value {
		lines = append(lines, canvas.Line{widget.Strong.Of(widget.Capitalised(c.What, false) + ": "), widget.Better.Of(c.Outcome()), widget.Plain.Of(". " + c.How)})
	}
	if lines == nil {
		return widget.Card{}
	}
	return widget.TextCard("Change the code", width, lines...)
}

func onOtherData(analysis *explain.Analysis, width int) widget.Card {
	caveats := analysis.Caveats()
	if caveats == nil {
		return widget.Card{}
	}
	return widget.TextCard("On other data", width, canvas.Line{
		widget.Plain.Of(strings.Join(caveats, " ") + " Select such a line and press "), widget.Keycap.Of("x"), widget.Plain.Of(" to watch it. " + explain.ToKnow + "."),
	})
}
