package tui

import (
	"context"
	"sync/atomic"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/rewrite/schedule"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// findings are what is worked out about a session in the background. All but the analysis
// wait until a view shows them.
type findings struct {
	analysis    finding[*explain.Analysis]
	experiments finding[[]explain.Experiment]
	path        finding[criticalPath]
	rescheduled finding[*schedule.Result]
	remarks     finding[map[int][]job.Remark] // by line, of a program
	listing     finding[*listing]
	flow        finding[*flow] // of the function at Code's cursor
}

// finding is a result that is asked for once.
type finding[T any] struct {
	value        T
	asked, ready bool
	task         *task
	cancelled    bool
	cancelledAt  int // of the model's visits
}

// find starts working a finding out, unless that has been asked for already. One that was
// cancelled is taken up again when the user comes to it from another view.
func find[T any](m *model, s *session, f *finding[T], label string, work func(context.Context) (T, error)) {
	if f.asked && (!f.cancelled || f.cancelledAt == m.visits) {
		return
	}
	f.task.stop()
	var this *task
	this = m.start(s.ctx, label, func(ctx context.Context) update {
		value, err := work(ctx)
		return func() {
			switch {
			case f.task != this:
			case ctx.Err() != nil:
				f.cancelled, f.cancelledAt = true, m.visits
			case err != nil:
				m.err = err
			default:
				f.value, f.ready = value, true
			}
		}
	})
	f.asked, f.cancelled, f.task = true, false, this
}

// standIn is what a view says in place of a finding that is not ready.
func (f *finding[T]) standIn() canvas.Span {
	if f.cancelled {
		return muted.Of("Cancelled. Come back to this view to try again.")
	}
	return muted.Of("Working…")
}

func (m *model) analyse(s *session) {
	if s.job == nil {
		return
	}
	find(m, s, &s.analysis, "analysing", func(ctx context.Context) (*explain.Analysis, error) {
		return explain.Analyse(ctx, s.work, s.input)
	})
}

// quickRegion is the most instructions on which what-ifs are tried unasked.
const quickRegion = 256

// investigate starts the work whose results the view shows.
func (m *model) investigate() {
	for _, s := range m.sides {
		if m.tab == bottleneckTab {
			m.analyse(s)
		}
		// A loop's what-ifs are quick, so Why can end with the best of them.
		quick := !s.executes() && len(s.info.Code) <= quickRegion
		if analysis := s.analysis.value; s.analysis.ready && (m.tab == bottleneckTab || quick) {
			find(m, s, &s.experiments, "trying what-ifs", func(ctx context.Context) ([]explain.Experiment, error) {
				return explain.WhatIf(ctx, s.work, s.input, analysis)
			})
		}
		if (m.critical && m.tab == timelineTab || m.tab == bottleneckTab) && s.job != nil && !s.extending {
			m.tracePath(s)
		}
		if m.tab == scheduleTab {
			options := schedule.Options{PlainMemory: m.plainMemory}
			find(m, s, &s.rescheduled, "scheduling", func(ctx context.Context) (*schedule.Result, error) { return s.scheduled(ctx, options) })
		}
		if m.tab == codeTab {
			m.studyCode(s)
		}
	}
}

// criticalPath is the path's totals, and its edges near one cycle.
type criticalPath struct {
	explain.Path
	around sim.Cycle
	edges  []explain.Edge
}

// pathReach is how far from the cursor the critical path's edges are kept.
const pathReach = 8192

func (m *model) tracePath(s *session) {
	around, end := s.frame.Cycle, s.frame.Extent.End
	if away := around - s.path.value.around; s.path.ready && max(away, -away) > pathReach/2 {
		s.path.asked, s.path.ready = false, false
	}
	before := s.path.task
	var reached atomic.Int64
	find(m, s, &s.path, "following the critical path", func(ctx context.Context) (path criticalPath, err error) {
		path.around = around
		path.Path, err = explain.CriticalPath(ctx, s.source, func(edge explain.Edge) {
			reached.Store(int64(end - edge.From.At))
			if edge.To.At >= around-pathReach && edge.From.At <= around+pathReach {
				path.edges = append(path.edges, edge)
			}
		})
		return path, err
	})
	if s.path.task != before {
		s.path.task.progress = func() float64 { return present.Ratio(reached.Load(), end) }
	}
}

func (m *model) toggleCriticalPath() {
	m.critical, m.tab = !m.critical || m.tab != timelineTab, timelineTab
}
