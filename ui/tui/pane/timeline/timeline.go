// Package timeline is the view with a row for each instruction and a column for each cycle:
//
//	                             0         10    ▼16 20
//	╭  9  addss %xmm0, %xmm1      Drrrrrrrrrrrreeee✓        ◀ gives xmm1
//	▸ 15  addss %xmm0, %xmm1       Drrrrrrrrrrrrrrreeee✓
package timeline

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/why"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

const Name = "Timeline"

// view is one side's state.
type view struct {
	axis widget.Axis // as last drawn
}

// look is how the user has asked to see both sides.
type look struct {
	zoom     int
	critical bool // the critical path is lit
}

// scene is a side, and how to chart it.
type scene struct {
	*session.Session
	look
	Presenting bool
}

func sceneOf(s *session.Session) scene { return scene{s, *session.Shared[look](s), s.Presenting} }

// pathScene shows the critical path, whatever the user has asked for.
func pathScene(s *session.Session) scene { return scene{Session: s, look: look{critical: true}} }

func Pane() pane.Pane {
	return pane.Pane{
		Name: Name, Draw: draw, Below: why.Draw, Selects: true,
		Move: func(s *session.Session, rows int) { s.Do(seek.Move(rows)) },
		Step: func(s *session.Session, columns int) sim.Cycle { return sim.Cycle(columns) * max(1, Axis(s).Scale) },
		Keys: []pane.Binding{
			why.Culprit(),
			{Group: pane.Views, Back: widget.Keys("+ ="), Keys: widget.Keys("-"), Meaning: "Timeline: zoom in, out", Hint: "zoom", Rank: 7, Go: zoomBy},
			{Group: pane.Views, Keys: widget.Keys("z"), Meaning: "Timeline: the whole run, and back", Hint: "whole run", Rank: 9, Do: toggleWholeRun},
		},
	}
}

// Axis is the one last drawn.
func Axis(s *session.Session) widget.Axis { return session.Own[view](s).axis }

// ShowRows brings the view up, zoomed in.
func ShowRows(s *session.Session) {
	session.Shared[look](s).zoom = 0
	s.Show(Name)
}

// TogglePath brings the view up with the critical path lit or, if it is up, lights it or puts it out.
func TogglePath(s *session.Session) {
	l := session.Shared[look](s)
	l.critical = !l.critical || s.View() != Name
	s.Show(Name)
}

// Rows is what the view asks of a frame. It is fetched for every view, so that the rows do not
// shift when the user comes back to them.
func Rows(a canvas.Area, s *session.Session) seek.View { return chartNeeds(a, sceneOf(s)) }

// PathRows is what DrawPath asks of a frame.
func PathRows(a canvas.Area, s *session.Session) seek.View { return chartNeeds(a, pathScene(s)) }

func chartNeeds(a canvas.Area, s scene) seek.View {
	return seek.View{Rows: (a.H - 2) / rowPitch(a.H-2, s), Span: zoomed(a.W-labelWidth(a, s)-1, s).Span()}
}

func draw(a canvas.Area, s *session.Session) { session.Own[view](s).drawChart(a, sceneOf(s)) }

// DrawPath draws the chart with the critical path lit.
func DrawPath(a canvas.Area, s *session.Session) { session.Own[view](s).drawChart(a, pathScene(s)) }

func (t *view) drawChart(chart canvas.Area, s scene) {
	labels, rows := labelWidth(chart, s), s.Frame.Rows
	t.axis = zoomed(chart.W-labels-1, s)
	switch {
	case s.zoom > squeezes:
		t.axis = t.axis.From(s.Frame.Cycle-t.axis.Span()/2, s.Session)
		drawOverview(chart, s, labels, t.axis)
	case len(rows) > 0:
		t.axis = t.axis.From(rows[0].Begin(), s.Session)
		t.drawRows(chart, s, labels)
	case s.Frame.Partial:
		chart.Centre(chart.H/2, widget.Muted.Of("Searching…"))
	case s.Filter != nil:
		chart.Centre(chart.H/2, widget.Plain.Of("No instruction passes the filter."))
	}
}

const (
	// Zooming out halves the columns this many times, and then shows the overview.
	squeezes = 3
	// Each further step of zoom shows this many times as much.
	overviewStep = 4
	// This is enough zoom to show any run whole.
	wholeZoom = 32
	// From this width, named cells have a margin on both sides.
	roomyChart = 80
	// A trace's stage names are cut to this.
	widestStage = 8
)

// zoomed is the axis at the scene's zoom, not yet placed.
func zoomed(width int, s scene) widget.Axis {
	zoom := s.zoom
	if s.Info.NamedCells {
		if zoom--; zoom < 0 {
			pitch := 4
			if s.Presenting {
				pitch++
			}
			for _, stage := range s.Info.Stages {
				pitch = max(pitch, canvas.Width(stage.Cell)+1, canvas.Width(stage.Then)+1)
			}
			if width >= roomyChart {
				pitch = max(pitch, 5)
			}
			return widget.NewAxis(width, min(pitch, widestStage), 1)
		}
	}
	if s.zoom <= squeezes {
		return widget.NewAxis(width, 1, 1<<zoom)
	}
	x, scale := widget.WholeRun(width, s.Session), sim.Cycle(1<<squeezes)
	if len(s.Frame.Intervals) > 0 { // there is no detail finer than an interval
		scale = max(scale, (s.Frame.Intervals[0].To-s.Frame.Intervals[0].From)/overviewStep)
	}
	for i := squeezes; i < s.zoom && scale < x.Scale; i++ {
		scale *= overviewStep
	}
	x.Scale = min(x.Scale, scale)
	return x
}

// zoomBy zooms out, or in, to the next level that looks different.
func zoomBy(side *session.Session, way int) {
	s, l, width := sceneOf(side), session.Shared[look](side), Axis(side).Columns*Axis(side).Pitch
	was := zoomed(width, s)
	for s.zoom += way; s.zoom >= 0 && s.zoom <= wholeZoom; s.zoom += way {
		if zoomed(width, s) != was || (s.zoom > squeezes) != (l.zoom > squeezes) {
			l.zoom = s.zoom
			return
		}
	}
}

func toggleWholeRun(s *session.Session) {
	if l := session.Shared[look](s); l.zoom > squeezes {
		l.zoom = 0
	} else {
		l.zoom = wholeZoom
	}
}
