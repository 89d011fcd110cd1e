package widget

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// Headline is the answer: what the run costs, and what limits it.
func Headline(s *session.Session) canvas.Line {
	extent, total := s.Frame.Extent, s.Frame.Total
	switch {
	case s.Fault() != nil && s.Simulated():
		message := s.Fault().Error()
		if placed, ok := errors.AsType[*syntax.Error](s.Fault()); ok {
			message = placed.Place() + ": " + placed.Message
		}
		return canvas.Line{Warning.Of("Stopped in cycle " + words.Thousands(max(0, extent.End-1))), Plain.Of(" · " + message)}
	case s.AwaitsInput():
		return canvas.Line{Changed.Of("Waiting for input in cycle " + words.Thousands(extent.End)), Plain.Of(" · press "), Keycap.Of("i"), Plain.Of(" to type it")}
	case s.Analysis.Ready:
		h := s.Analysis.Value.Headline()
		if len(h.Verdict) == 0 {
			return canvas.Line{Strong.Of(h.String())}
		}
		return append(canvas.Line{Strong.Of(strings.Join(h.Figures, " · ") + " · ")}, Verdict(s, true)...)
	}
	line := canvas.Line{
		Strong.Of(fmt.Sprintf("IPC %.2f", present.Ratio(total.Instructions(), total.To-total.From))),
		Plain.Of(" · " + present.Length(total)),
	}
	if extent.Err == nil {
		line = append(line, Muted.Of(" so far"))
	} else if s.Fault() != nil {
		line = append(line, Warning.Of(" · "+flawInBrief(s.Fault())))
	} else if total.Unfinished > 0 {
		line = append(line, Muted.Of(" · "+words.Thousands(total.Unfinished)+" left in flight"))
	}
	return line
}

// Verdict is the headline without its figures. It is nil if that names no limit.
func Verdict(s *session.Session, withLines bool) canvas.Line {
	if !s.Analysis.Ready || s.Fault() != nil || s.AwaitsInput() {
		return nil
	}
	if h := s.Analysis.Value.Headline(); len(h.Verdict) > 0 {
		limits := slices.Clone(h.Verdict)
		for i := range limits {
			if !withLines {
				limits[i].Lines = nil
			}
		}
		return canvas.Line{Plain.Of(h.Lead + " "), Limiting.Of(limits.List())}
	}
	return nil
}

// flawInBrief says what is wrong with a trace. The last cycle's Why has it in full.
func flawInBrief(flaw error) string {
	if placed, ok := errors.AsType[*syntax.Error](flaw); ok {
		return fmt.Sprintf("fault at line %d; press G", placed.Line)
	}
	return "only a part; press G"
}

// Title is what is simulated, and on what.
func Title(s *session.Session) canvas.Line {
	line := canvas.Line{Plain.Of(filepath.Base(s.Name))}
	if s.Unsaved() {
		line = append(line, Changed.Of(" (unsaved)"))
	}
	if !s.Simulated() {
		return append(line, Accent.Of("  "+s.Info.Machine))
	}
	if s.Setup.NamesPart() {
		line = append(line, Muted.Of(" › "), Plain.Of(s.Setup.Name))
	}
	line = append(line, Muted.Of(" on "), Accent.Of(s.Setup.Machine.Name))
	if changes := s.Options.Settings; len(changes) > 0 {
		line = append(line, Changed.Of(" "+strings.Join(changes, " ")))
	}
	return line
}

// LineName names a line at the start of a sentence.
func LineName(file *syntax.File, line int) string {
	return Capitalised(file.NameLines(line), file.IsIncluded(line) || file.HasPlaces() || file.OriginAt(line).Line > 0)
}

// Capitalised fits the name of a line to the start of a sentence. One that starts with a file's keeps its case.
func Capitalised(place string, inFile bool) string {
	if inFile {
		return place
	}
	return words.Capital(place)
}
