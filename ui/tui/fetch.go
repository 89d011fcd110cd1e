package tui

import (
	"context"
	"slices"
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// grace is how long a key waits for its frame. Past that, the last frame is drawn with a
// seeking mark, and the new one when it comes. One fetch runs at a time, and motions queue
// behind it.
const grace = 5 * time.Millisecond

// errand is one side's part in a fetch.
type errand struct {
	*session
	wanted  seek.View
	motions []seek.Motion
}

// fetch brings the sides' frames up to date, if they are not.
func (m *model) fetch() {
	if m.fetching != nil || m.width == 0 {
		return
	}
	errands := m.errands()
	if errands == nil {
		m.investigate()
		return
	}
	ctx, cancel := context.WithCancel(errands[0].ctx)
	done := make(chan update, 1)
	go func() {
		defer m.rescue()
		defer cancel()
		done <- m.run(ctx, errands)
	}()
	select {
	case deliver := <-done:
		deliver()
		m.investigate()
	case <-time.After(grace):
		lead := errands[0].session
		m.fetching = &task{label: "seeking", cancel: cancel, started: time.Now(), progress: func() float64 {
			return present.Ratio(lead.cursor.Scanned(), lead.source.Extent().Records)
		}}
		go func() { m.send(<-done) }()
		m.beat()
	}
}

// errands takes the sides' motions, the side that leads first. It is nil if there is nothing
// to fetch.
func (m *model) errands() (errands []errand) {
	due, l := false, m.layout()
	for i, s := range m.sides {
		view := m.tab.needs(l.sides[i], m.sceneOf(s))
		view.Growing, view.Horizon = s.extending, m.sides[len(m.sides)-1-i].frame.Extent.End
		if s.filter != nil {
			view.Filter = s.filter
		}
		due = due || s.stale || view != s.viewed || len(s.pending) > 0
		errands = append(errands, errand{s, view, s.pending})
		s.pending, s.stale = nil, false
	}
	if !due {
		return nil
	}
	if len(errands) == 2 {
		if len(errands[m.focus].motions) == 0 && len(errands[1-m.focus].motions) > 0 {
			m.focus = 1 - m.focus // it was clicked on
		}
		errands[0], errands[1] = errands[m.focus], errands[1-m.focus]
		errands[1].motions = append(errands[1].motions, seek.Follow(errands[0].cursor))
	}
	return errands
}

// run does errands, off the drawing goroutine, and returns the update that shows the result.
func (m *model) run(ctx context.Context, errands []errand) update {
	frames, chains := make([]*seek.Frame, len(errands)), make([]explain.Chain, len(errands))
	for i, e := range errands {
		e.cursor.View = e.wanted
		for _, motion := range e.motions {
			motion(ctx, e.cursor)
		}
		frames[i] = e.cursor.Frame(ctx)
		if frames[i].Selected != sim.Nobody {
			chains[i] = explain.Why(e.source, frames[i].Selected, frames[i].Cycle)
		}
	}
	return func() {
		m.fetching = nil
		for i, e := range errands {
			if slices.Contains(m.sides, e.session) {
				m.deliver(e, frames[i], chains[i])
			}
		}
	}
}

func (m *model) deliver(e errand, frame *seek.Frame, why explain.Chain) {
	s := e.session
	s.frame, s.why, s.viewed = frame, why, e.wanted
	s.code.follow(frame.Record)
	if frame.Notice != "" {
		m.notice = frame.Notice
	}
	if arrived := s.arrived; arrived != nil && len(s.pending) == 0 {
		s.arrived = nil
		arrived()
	}
	if s.stale = s.stale || frame.Partial; s.stale || len(s.pending) > 0 {
		m.after(0, func() {})
	}
}
