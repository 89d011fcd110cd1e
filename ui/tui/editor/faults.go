package editor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/draft"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// Errors, at their lines and in full.

func (e *Editor) faults() []*syntax.Error {
	if !e.IsOpen() {
		return nil
	}
	return e.trial.Faults()
}

// placeFaults ties the errors to their lines while the text is the one that was tried, so that they
// move with their lines until the next is.
func (e *Editor) placeFaults() {
	if e.trial.Busy() {
		return
	}
	e.faulty = map[draft.ID]*syntax.Error{}
	for _, fault := range slices.Backward(e.faults()) {
		if f := e.file; fault.File == f.name && fault.Line >= 1 && fault.Line <= f.Len() {
			e.faulty[f.ID(fault.Line-1)] = fault
		}
	}
}

// nextFault is the first error after the cursor's line, or else the first of all; nil if there is none.
func (e *Editor) nextFault() *syntax.Error {
	faults := e.faults()
	if len(faults) == 0 {
		return nil
	}
	return faults[max(0, slices.IndexFunc(faults, func(fault *syntax.Error) bool {
		return fault.File == e.file.name && fault.Line-1 > e.file.Cursor.Row
	}))]
}

// drawErr dims the last good run, and gives in full the error at the cursor or else the first. It
// leaves out the line that the error quotes, which the text shows.
func (e *Editor) drawErr(l layout) {
	message, hint := syntax.SplitHint(e.trial.Err)
	if faults := e.faults(); faults != nil {
		fault := cmp.Or(e.faulty[e.file.ID(e.file.Cursor.Row)], faults[0])
		if message, hint = fault.Place()+": "+fault.Message, fault.Hint; len(faults) > 1 {
			message += " (and " + words.Count(len(faults)-1, "other error") + ")"
		}
	}
	l.timeline.Emphasise(canvas.Faint)
	l.machine.Emphasise(canvas.Faint)
	text := canvas.Line{widget.Warning.Of(message), widget.Plain.Of("  " + hint)}
	if l.why.H > 0 {
		l.why.Fill(' ', widget.Plain)
		below := widget.Heading(l.why, widget.Warning.Of("The text does not run"))
		below.Lines(append(text[:1].Wrap(below.W, 0), canvas.Line{widget.Plain.Of(hint)}.Wrap(below.W, 0)...))
		return
	}
	lines := text.Wrap(l.timeline.W-2, 0)
	foot := l.timeline.Sub(0, max(0, l.timeline.H-len(lines)), l.timeline.W, len(lines)) // over the legend
	foot.Fill(' ', widget.Plain)
	foot.Inset(1, 0).Lines(lines)
}

// underline marks the word that an error points at, while the line is as it was then.
func underline(a canvas.Area, line string, left int, fault *syntax.Error) {
	from := fault.Column - 1
	if from < 0 || from >= len(line) || !strings.HasPrefix(fault.Source, syntax.Printable(line[:from+1])) {
		return
	}
	to := from + 1 + strings.IndexAny(line[from+1:]+" ", " \t,()")
	a.Sub(columnAt(line, from)-left, 0, columnAt(line, to)-columnAt(line, from), 1).Restyle(func(canvas.Style) canvas.Style {
		return widget.Warning.With(canvas.Underline)
	})
}
