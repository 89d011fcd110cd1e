package editor

import (
	"fmt"
	"math"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/spinner"

	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane/machine"
	"github.com/pipescope/pipescope/ui/tui/pane/timeline"
	"github.com/pipescope/pipescope/ui/tui/pane/why"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// layout is where the parts of the editor's screen go, between a header that has the verdict and the
// change in cycles, and a footer. The timeline is at the cursor's line.
//
//	text        text │ timeline      text │ timeline
//	timeline         │ why           why  │ machine
type layout struct {
	session.Screen
	header, text, rule, timeline, why, machine canvas.Area
}

func layOut(all canvas.Area) (l layout) {
	const (
		widestText, whyHeight   = 79, 7
		leastForRun             = 12      // lines of body
		largeWidth, largeHeight = 160, 40 // of the least screen that shows the machine
		machineHeight           = 21
	)
	l.All = all
	rest, footer := all.SplitY(max(1, all.H-1))
	l.header, l.Body = rest.SplitY(min(2, rest.H-1))
	l.Footer = footer
	_, body := l.Body.SplitY(l.Body.H / 30)
	none := body.Sub(0, 0, 0, 0)
	l.text, l.rule, l.timeline, l.why, l.machine = body, none, none, none, none
	switch {
	case all.W >= widget.WideScreen:
		l.text, l.timeline = body.SplitX(min(widestText, all.W*9/20))
		l.rule, l.timeline = l.timeline.SplitX(1)
	case body.H >= leastForRun:
		l.text, l.timeline = body.SplitY(body.H * 11 / 20)
		l.rule, l.timeline = l.timeline.SplitY(1)
	}
	switch {
	case all.W >= largeWidth && all.H >= largeHeight:
		l.text, l.why = l.text.SplitY(l.text.H - whyHeight)
		l.timeline, l.machine = l.timeline.SplitY(l.timeline.H - machineHeight)
	case l.timeline.H > 2*whyHeight:
		l.timeline, l.why = l.timeline.SplitY(l.timeline.H - whyHeight)
	}
	return l
}

// Needs is what a side's frame must have for the editor's screen.
func Needs(all canvas.Area, s *session.Session) seek.View {
	l := layOut(all)
	view := timeline.Rows(l.timeline, s)
	if l.machine.H > 0 {
		machine.Pane().Needs(l.machine, s, &view)
	}
	return view
}

// Draw fills the screen, and returns the places for a dialog.
func (e *Editor) Draw(all canvas.Area) session.Screen {
	l := layOut(all)
	e.placeFaults()
	e.drawHeader(l.header.Inset(1, 0))
	e.drawText(l.text)
	if l.rule.H == 1 {
		l.rule.Fill('─', widget.Border)
	} else {
		l.rule.Fill('│', widget.Border)
	}
	if len(e.desk.Sides) > 0 {
		drawRun(l, e.desk.Side())
	}
	if e.trial.Err != nil && !e.isBlank() {
		e.drawErr(l)
	}
	e.drawFooter(l)
	return l.Screen
}

func drawRun(l layout, s *session.Session) {
	if l.timeline.H > 0 {
		timeline.Pane().Draw(l.timeline, s)
	}
	if l.why.H > 0 {
		why.Draw(l.why, s)
	}
	if title, rest := l.machine.SplitY(1); rest.H > 0 {
		widget.Heading(title, widget.Strong.Of("Machine"), widget.Muted.Of(" in cycle "+words.Thousands(s.Frame.Cycle)))
		machine.Pane().Draw(rest, s)
	}
}

func (e *Editor) isBlank() bool {
	return len(e.desk.Sides) == 0 && e.file.IsEmpty()
}

func (e *Editor) drawHeader(a canvas.Area) {
	d, f := e.desk, e.file
	top, title := a.Row(0), a.Row(a.H-1)
	if a.H > 1 {
		if d.LongestTask() != nil {
			frames := spinner.MiniDot.Frames
			top = top.Sub(0, 0, top.Right(top.W, 0, widget.Accent.Of(" "+frames[d.Beats%len(frames)])), 1)
		}
		top.Text(0, 0, e.headline()...)
	}
	state := canvas.Line{widget.Chosen.Of(" Editing "), widget.Strong.Of(" " + f.title())}
	if f.modified() {
		state = append(state, widget.Changed.Of(" (unsaved)"))
	} else if f.readOnly {
		state = append(state, widget.Muted.Of(" (read-only)"))
	}
	change := e.change()
	if len(d.Sides) > 0 {
		s := d.Side()
		on := canvas.Line{widget.Muted.Of(" on "), widget.Accent.Of(s.Setup.Machine.Name)}
		if s.Setup.NamesPart() {
			on = slices.Concat(canvas.Line{widget.Muted.Of(" › "), widget.Plain.Of(s.Setup.Name)}, on)
		}
		for len(on) > 0 && state.Width()+on.Width()+change.Width()+2 > a.W {
			on = on[2:]
		}
		state = append(state, on...)
	}
	x := title.Text(0, 0, state...)
	title.Text(max(x+2, min(title.W-change.Width(), x+4)), 0, change...)
}

// headline keeps the last verdict while a quick analysis runs, so that it does not flicker.
func (e *Editor) headline() canvas.Line {
	d := e.desk
	if len(d.Sides) == 0 {
		return canvas.Line{widget.Muted.Of("The verdict shows here as soon as the code runs.")}
	}
	if s := d.Side(); e.verdict == nil || s.Analysis.Ready || s.Fault() != nil || s.AwaitsInput() || d.LongestTask() != nil {
		if e.verdict = widget.Headline(s); s.AwaitsInput() {
			e.verdict = append(e.verdict[:1], widget.Plain.Of(" · leave the editor to type it"))
		}
	}
	if e.trial.Err != nil {
		return slices.Concat(canvas.Line{widget.Warning.Of("Last good run: ")}, e.verdict)
	}
	return e.verdict
}

// change sets the run's cycles beside those from when the editor opened.
func (e *Editor) change() canvas.Line {
	before := e.trial.Before
	if before == nil || len(e.desk.Sides) == 0 {
		return nil
	}
	after := e.desk.Side().Analysis.Value
	if after == nil || after == before || after.Stopped != nil || before.Stopped != nil {
		return nil
	}
	was, is := before.Cost(), after.Cost()
	if was.PerIteration != is.PerIteration {
		return canvas.Line{widget.Muted.Of("was " + was.String())}
	}
	if was.Number() == is.Number() {
		return canvas.Line{widget.Muted.Of("no change in cycles")}
	}
	difference, sign, style := explain.Cost{Cycles: math.Abs(is.Cycles - was.Cycles), PerIteration: is.PerIteration}, "−", widget.Better
	if is.Cycles > was.Cycles {
		sign, style = "+", widget.Warning
	}
	return canvas.Line{widget.Plain.Of(fmt.Sprintf("%s → %s ", was.Number(), is)), style.Of("(" + sign + difference.Number() + ")")}
}

func (e *Editor) drawFooter(l layout) {
	if notice := e.desk.Notice; notice != "" {
		widget.Notice(l.All, l.Footer.W-2, notice)
		return
	}
	var hints []key.Binding
	for _, c := range e.offered() {
		hints = append(hints, widget.Hint(c.name(), c.hint))
	}
	widget.Hints(l.Footer.Inset(1, 0), hints...)
}
